// Charts: taking one away, waiting for one, choosing what it shows, and the first heat map.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { charts, downloaded, launch, passesAxe, shows, workbench } from "./support.js";

const browser = await launch();
after(() => browser.close());

const SKIRMISH = `## Skirmish: squads shoot, and take DP.
enum Grade { class_a, class_b, class_c }
enum Side { red, blue, nobody }
record Squad { post: 1..9 = 1, dp: 0..3 = 0 }
const rifle_squad = Squad(dp: 1)

rule shoot(
  weather: 0..5 = 0, armed: Bool = yes, skill: 0..5 = 2, grade: Grade = class_a, range: 0..9 = 1,
) {
  if not armed or range > 3 then fail "no shot"
  roll = d20 + skill - 2 * range + (if grade == class_a then 1 else 0)
  (fog: weather > 9, winner: if roll > 10 then red else if roll > 5 then blue else nobody)
}

rule volley(squads: [Squad] = [Squad(), Squad(post: 2)], leader: Squad = Squad()) {
  for one in squads {
    if [other for other in squads if other.post == one.post].len() > 1 then fail "a post is shared"
  }
  (hits: [d4 > squad.dp + leader.dp for squad in squads])
}

rule endless(count: 1..900 = 900) {
  total = 0
  for n in 1..count { total = mod(total * d20 + d100, 9973) }
  total
}`;

/**
 * @param {import("node:test").TestContext} t
 * @param {string} address
 */
async function open(t, address, width = 1280) {
  const { page } = await workbench(t, browser, { "skirmish.wgr": SKIRMISH }, width);
  await page.goto(`/?module=skirmish.wgr&rule=${address}`);
  return page;
}

test("a chart is taken away on white, sharp, and in the author's words", async (t) => {
  const page = await open(t, "shoot&grade=class c#of=winner");
  await page.emulateMedia({ colorScheme: "dark" });
  await shows(page, ".chart", /Skirmish · Grade = Class C/);
  const svg = await downloaded(page.getByLabel("Download as SVG"));
  assert.equal(svg.name, "odds-of-winner-in-shoot.svg");
  assert.match(String(svg.bytes), /<rect [^>]*fill="#ffffff"/);
  const csv = await downloaded(page.getByLabel("Download as CSV"));
  assert.match(String(csv.bytes), /^What,Outcome,Chance\nWinner,Red,0\.(5|49999)/);
  const png = await downloaded(page.getByLabel("Download as PNG"));
  const width = Number(/width="(\d+)"/.exec(String(svg.bytes))?.[1]);
  assert.equal(png.bytes.readUInt32BE(16), 2 * width);

  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.getByLabel("Copy the chart").click();
  await page.getByText("The chart is copied.").waitFor();
  const corner = await page.evaluate(async () => {
    const [item] = await navigator.clipboard.read();
    const pen = new OffscreenCanvas(1, 1).getContext("2d");
    pen?.drawImage(await createImageBitmap(await item.getType("image/png")), 0, 0);
    return [...(pen?.getImageData(0, 0, 1, 1).data ?? [])];
  });
  assert.deepEqual(corner, [255, 255, 255, 255]);
  await page.getByText("Ask in your own words").click();
  await passesAxe(page);
});

test("a long solve dims the old chart, withholds it, and can be stopped", async (t) => {
  const page = await open(t, "endless&count=1");
  await charts(page, /%/);
  await page.getByLabel("Count", { exact: true }).first().fill("900");
  await page.getByRole("button", { name: "Stop" }).waitFor();
  assert(await page.getByLabel("Download as SVG").isDisabled());
  await page.getByRole("button", { name: "Stop" }).click();
  await shows(page, ".progress", /Stopped/);
  const drawing = page.locator(".drawing");
  assert(Number(await drawing.evaluate((shown) => getComputedStyle(shown).opacity)) < 0.5);
  assert.equal(await page.getByLabel("Download as SVG").count(), 0);
  await page.getByRole("button", { name: "Ask again" }).click();
  await page.getByRole("button", { name: "Stop" }).waitFor();
});

test("the first heat map takes what matters, and fits a phone", async (t) => {
  const page = await open(t, "shoot#view=heat", 390);
  await shows(page, ".chart", /Chance that Winner is Red in Shoot, by Skill and/);
  assert.doesNotMatch((await page.locator(".chart").textContent()) ?? "", /fails/);
  await page.getByLabel("Columns").selectOption("grade");
  await page.getByLabel("Column values").fill("class a, Class B..CLASS C");
  // A d20 must beat 10 - 5 + 2 - 1.
  await shows(page, ".chart", /Skill = 5, Grade = Class A: 70\.0%[^]*Class C: 65\.0%/);
  await passesAxe(page);
});

test("a condition comes to the heat map only with its expression", async (t) => {
  const page = await open(t, "shoot#figure=winner == nobody&rows=skill&columns=");
  await page.getByText("Ask in your own words").click();
  await page.getByLabel("Expression to show").fill("winner == blue");
  await page.getByLabel("Only when").fill("winner != nobody");
  await page.getByRole("link", { name: "Heat map" }).click();
  await shows(page, ".chart", /Chance that Winner is Blue[^]*given Winner is not Nobody/);
});

test("names are inserted, labels are put right, and a typed expression is kept", async (t) => {
  const page = await open(t, "shoot");
  await page.getByText("Ask in your own words").click();
  const box = page.getByLabel("Expression to show");
  await page.getByRole("button", { name: "winner", exact: true }).click();
  await page.keyboard.type(" == Red and Grade == Class A");
  await page.getByRole("button", { name: "Write it as" }).click();
  const typed = "winner == red and grade == class_a";
  assert.equal(await box.inputValue(), typed);
  await charts(page, /yes +55\.00%/);
  await page.getByLabel("Show", { exact: true }).selectOption("winner");
  await charts(page, /nobody/);
  await page.getByLabel("Show", { exact: true }).selectOption({ label: typed });
  await charts(page, /yes +55\.00%/);
});

test("a list's item is added without a mistake, shown, and swept", async (t) => {
  const page = await open(t, "volley&leader=Rifle squad");
  await charts(page, /%/);
  await page.locator("button.add").click();
  await page.locator("button.add").click();
  await shows(page, "#show", /Hits 4/);
  assert.equal(await page.locator(".answer .mistake").count(), 0);
  await page.getByLabel("Show", { exact: true }).selectOption({ label: "Hits 2" });
  await charts(page, /yes +75\.00%/);
  await page.getByRole("link", { name: "Heat map" }).click();
  await page.getByLabel("Rows").selectOption({ label: "Squads 2: DP" });
  await page.getByLabel("Columns").selectOption("");
  await page.getByLabel("Show", { exact: true }).selectOption("hits[2]");
  await shows(page, ".chart", /Squads 2: DP = 2: 25\.0%/);
});

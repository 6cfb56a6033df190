// The catalogue, a roll, the heat map, a house rule, the sheet and the source.

import assert from "node:assert/strict";
import path from "node:path";
import { after, test } from "node:test";

import { MUSKET } from "./games.js";
import { charts, launch, shows, workbench } from "./support.js";

const browser = await launch();
after(() => browser.close());

test("a game is found in the library, with its chart, sheet and source", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/");
  await shows(page, ".cards", /musket\.wgr[^]*Impetus/);
  await page.getByLabel("Find a game").fill("impetus");
  await page.getByRole("link", { name: /^Impetus/ }).click();
  await charts(page, /%/);
  await page.getByRole("link", { name: "Source" }).click();
  await shows(page, ".source", /rule hits\(/);
  await page.getByRole("link", { name: "Sheet" }).click();
  await page.frameLocator("iframe").getByText("General attached").first().waitFor();
  await page.waitForFunction(
    () => document.querySelector("iframe")?.contentDocument?.adoptedStyleSheets.length,
  );
  await page.goBack();
  await shows(page, ".source", /rule hits\(/);
});

test("only a game has a view of best play", async (t) => {
  const rules = `rule plain() = d6
rule gamble() {
  you want most result
  face = d6
  if (you choose "re-roll") then d6 else face
}`;
  const { page } = await workbench(t, browser, { "gamble.wgr": rules });
  await page.goto("/?module=gamble.wgr&rule=plain");
  await charts(page, /%/);
  assert.equal(await page.getByRole("link", { name: "Best play" }).count(), 0);
  await page.goto("/?module=gamble.wgr&rule=gamble");
  await page.getByRole("link", { name: "Best play" }).click();
  await shows(page, "#best-report", /the mean is 4\.25[^]*usually face <= 3/);
  await charts(page, /re-roll/);
});

test("a roll explains itself, with the dice that its seed gives on the command line", async (t) => {
  const { page, run } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=volley&firer.figures=6&smoke=yes");
  await page.getByRole("link", { name: "Roll" }).click();
  for (const turn of ["first", "second"]) {
    await shows(page, ".steps", /smoke/);
    const seed = new URLSearchParams(new URL(page.url()).hash.slice(1)).get("seed") ?? "";
    const { dice } = JSON.parse(
      run("roll", "musket.wgr", "volley", "firer.figures=6", "--seed", seed, "--format", "json"),
    );
    assert.deepEqual(
      (await page.locator(".die").allTextContents()).map((face) => parseInt(face)),
      dice,
      turn,
    );
    const hits = dice.filter((/** @type {number} */ face) => face >= 5).length;
    assert.equal(await page.locator(".die.counted").count(), hits);
    assert.equal(await page.textContent(".outcome dd"), String(hits));
    await page.getByRole("button", { name: "Roll again" }).click();
  }
});

test("two inputs give a heat map of the figure that is chosen", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=charge#view=heat");
  await page.getByLabel("Show", { exact: true }).selectOption("Outcome: chance of victory");
  await charts(page, /bonus \\ wall[^]*^ *2 +66\.7%.+50\.0%.+33\.3%/m);
  await shows(page, ".chart", /66\.7|67/);
  await page.getByLabel("Rows", { exact: true }).selectOption("Wall");
  await page.getByLabel("Column values").fill("0, 2");
  await charts(page, /wall \\ bonus[^]*^ *1 +16\.7%.{1,6}50\.0%/m);

  await page.goto("/?module=musket.wgr&rule=volley#view=heat");
  await page.getByLabel("Columns", { exact: true }).selectOption("Target: Cover");
  await charts(page, /open +hedge +fort[^]*^ *6 +3\.00.+2\.00.+1\.00/m);
  assert.equal(await page.getByText("Varies in the heat map").count(), 2);
});

test("a house rule shows its mistakes in place, then before and after, and is downloaded", async (t) => {
  const { page, folder, run } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=volley#view=house");
  const editor = page.getByRole("textbox", { name: "Your house rule" });
  const text =
    'amend Unit { rested: Bool = no }\namend aim {\n  add +1 "rested" if firer.rested\n}';
  await editor.fill(text.replace("firer.rested", "firer.rsted"));
  await shows(page, "#house-mistakes", /rsted[^]*Line 3[^]*rested/);
  assert.equal(await page.textContent(".lines .error"), "3");
  assert(await page.getByRole("button", { name: "Download our_musket.wgr" }).isDisabled());

  await editor.fill(text);
  await page.getByRole("group", { name: "Firer" }).getByLabel("Rested").check();
  await charts(page, /0 +25\.0% +11\.1%/);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByText("Download our_musket.wgr").click(),
  ]);
  await download.saveAs(path.join(folder, download.suggestedFilename()));
  run("check", "--strict", "our_musket.wgr");
  assert.match(run("odds", "our_musket.wgr", "volley", "firer.rested=yes"), /0 +11\.11%/);

  await page.getByRole("link", { name: "Roll" }).click();
  await shows(page, ".steps", /rested.*house rule/);
  await page.getByRole("link", { name: "Change it" }).click();
  await page.getByRole("button", { name: "Clear" }).click();
  await page.getByRole("link", { name: "Odds" }).click();
  await charts(page, /0 +25\.00%/);
});

test("an example starts a house rule", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=volley&smoke=yes#view=house");
  await page.getByRole("button", { name: "Change a modifier" }).click();
  // Smoke now takes 2 off, so each die misses five times in six, up from four.
  await charts(page, /0 +44\.4% +69\.4%/);
});

// The inputs: what is kept when the rule changes, lists, undoing, a phone and the keyboard.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { charts, launch, passesAxe, shows, workbench } from "./support.js";

const browser = await launch();
after(() => browser.close());

const GAME = `enum Cover { open, fort }
enum Door { open, shut }
record Unit {
  men: 1..50 = 10  ## How many stand in the ranks.
  mounted: Bool = no
  cover: Cover = open
}
const guards = Unit(men: 20, mounted: yes)

rule fire(unit: Unit = Unit(), range: 0..9 = 0, extra: Int = 0) = (hits: unit.men - range + extra, noise: 1)
rule charge(unit: Unit = guards, range: 0..3 = 0) = (hits: unit.men * 2 + range, ground: 2)
rule rally(unit: Bool = no) = if unit then 1 else 0
rule worth(unit: Unit) = unit.men * (if unit.cover == fort then 3 else 1)
rule battle(attackers: [Unit] = [Unit(), Unit(men: 5)], defenders: [Unit] = [Unit(men: 1), guards]) =
  [worth(unit) for unit in attackers].sum() - [worth(unit) for unit in defenders].sum()
`;

/** @param {string | number} value */
const always = (value) => new RegExp(`^ *${value} +100%`, "m");
/** @typedef {import("playwright-core").Page} Page */
/** @param {Page} page @param {string} label */
const choose = (page, label) => page.getByLabel("Rule", { exact: true }).selectOption(label);
/** @param {Page} page @param {string} name */
const button = (page, name) => page.getByRole("button", { name, exact: true });

test("another rule keeps what applies, and going back brings back the rest", async (t) => {
  const { page } = await workbench(t, browser, { "game.wgr": GAME });
  await page.goto(
    "/?module=game.wgr&rule=fire&unit.men=7&range=5&extra=100#of=hits%20*%2010&given=noise==1",
  );
  await charts(page, always(1020));
  // The range does not fit, and nothing there is called `noise`.
  await choose(page, "Charge");
  await charts(page, always(140));
  assert(!(await page.getByLabel("Mounted").isChecked()), "It is the same unit, not a guard.");
  await page.getByLabel("Men", { exact: true }).fill("8");
  await choose(page, "Fire");
  await charts(page, always(1030));
  assert.match(page.url(), /given=noise/);

  // A unit outlasts a rule that has no use for it.
  await choose(page, "Rally");
  await charts(page, always(0));
  await choose(page, "Worth");
  await charts(page, always(8));
  await button(page, "Reset all").click();
  await choose(page, "Fire");
  await charts(page, always(1050));
});

test("a file that is being typed in loses no setting", async (t) => {
  const hit = "rule hit(men: 1..9 = 1, bonus: 0..9 = 0) = 10 * men + bonus\n";
  const other = "rule other() = 5\n";
  const { page, save } = await workbench(t, browser, { "game.wgr": other + hit });
  await page.goto("/?module=game.wgr&rule=hit&men=4&bonus=2");
  await charts(page, always(42));
  await page.evaluate(() => {
    const look = () => document.querySelector(".mistake") && (document.body.dataset.erred = "yes");
    new MutationObserver(look).observe(document.body, { childList: true, subtree: true });
  });
  /** @type {[string, number][]} */
  const versions = [
    [other + hit.replace("hit", "strike").replace("10", "100"), 402],
    [other + "rule strike(men: 1..9 = 1) = men\n", 4],
    [other + "rule strike() = 77\n", 77],
    [other, 5],
    [other + hit, 42],
  ];
  for (const [text, result] of versions) {
    await save("game.wgr", text);
    await charts(page, always(result));
  }
  await save("game.wgr", "");
  await shows(page, ".stage", /no rules/);
  await save("game.wgr", other + hit);
  await charts(page, always(42));
  assert.equal(await page.getAttribute("body", "data-erred"), null);
});

test("an address whose rule has gone shows the main one, and says so", async (t) => {
  const { page } = await workbench(t, browser, { "game.wgr": "rule hit(men: 1..9 = 1) = men\n" });
  await page.goto("/?module=game.wgr&rule=strike&men=4&bonus=2#of=wounds");
  await page.getByText(/no rule called “strike”/).waitFor();
  await charts(page, always(4));
  await page.goto("/?module=game.wgr&rule=2d6+3");
  await charts(page, /15 +2\.78%/);
});

test("units in lists fold to a line, and their buttons say what they do", async (t) => {
  const { page } = await workbench(t, browser, { "game.wgr": GAME });
  await page.goto("/?module=game.wgr&rule=battle");
  await charts(page, always(-6));
  await shows(page, ".item .gist", /^Standard\nMen: 5\nMen: 1\nGuards$/);
  assert(((await page.locator(".panel").boundingBox()) ?? { height: Infinity }).height < 600);

  await button(page, "Add unit to Defenders").click();
  const added = page.getByRole("group", { name: "Unit 3" });
  await added.getByLabel("Cover").selectOption("Fort");
  await charts(page, always(-66));
  assert(!(await added.getByText("How many stand").isVisible()));
  await button(page, "Explain each input").click();
  assert(await added.getByText("How many stand").isVisible());
  await passesAxe(page);
});

test("an added item differs from the last if the rules allow no two the same", async (t) => {
  const { page } = await workbench(t, browser);
  for (const [rule, list] of [
    ["western_cards&rule=brawl", "attacker_hand"],
    ["american_revolution&rule=retreat", "unit.behind"],
  ]) {
    await page.goto(`/?module=${rule}#view=roll`);
    await page.locator(`[id="set-${list}-add"]`).click();
    await page.locator(`[id="set-${list}.2-group"]`).waitFor();
    await shows(page, ".outcome", /./);
    assert.equal(await page.locator(".mistake").count(), 0);
  }
});

test("a heat map varies the fields of a list's items", async (t) => {
  const { page } = await workbench(t, browser, { "game.wgr": GAME });
  await page.goto(
    "/?module=game.wgr&rule=battle#view=heat&rows=attackers.2.men&row-values=20,30&columns=defenders.1.cover",
  );
  await charts(page, /^ *30 +19\b.+17\b/m);
  assert.equal(await page.getByText("Varies in this view").count(), 2);
});

test("a double click removes one item, which can be undone, and the page stays put", async (t) => {
  const { page } = await workbench(t, browser, { "game.wgr": GAME });
  await page.setViewportSize({ width: 1280, height: 400 });
  await page.goto("/?module=game.wgr&rule=battle");
  await charts(page, always(-6));
  await page.getByRole("group", { name: "Defenders" }).getByText("Unit 2").click();
  const remove = button(page, "Remove Unit 1 from Defenders");
  await remove.evaluate((element) => element.scrollIntoView());
  const scrolled = await page.evaluate(() => scrollY);
  await remove.dblclick();
  await charts(page, always(-5));
  assert.equal(await page.evaluate(() => scrollY), scrolled);
  assert(await page.locator('[id="set-defenders.1.men"]').isVisible(), "It is still unfolded.");
  await button(page, "Undo").click();
  await charts(page, always(-6));

  await button(page, "Remove Unit 2 from Attackers").click();
  await charts(page, always(-11));
  await button(page, "Reset all").click();
  await charts(page, always(-6));
  await button(page, "Undo").last().click();
  await charts(page, always(-11));
});

test("on a phone the chart is in sight of the input being changed", async (t) => {
  const { page } = await workbench(t, browser, {}, 390);
  await page.setViewportSize({ width: 390, height: 780 });
  await page.goto("/?module=impetus&rule=melee#of=loser");
  await charts(page, /%/);
  const before = await page.textContent(".figures");
  await button(page, "Inputs").click();
  const more = page.locator('[id="set-defender.vbu"] + .step');
  await more.click();
  await page.waitForFunction(
    (old) => document.querySelector(".figures")?.textContent !== old,
    before,
  );
  const [chart, sheet, step] = await Promise.all(
    [page.locator(".chart svg"), page.locator(".panel"), more].map((x) => x.boundingBox()),
  );
  assert(chart && sheet && step);
  assert(chart.y >= 0 && chart.y + chart.height <= sheet.y, JSON.stringify({ chart, sheet }));
  assert(step.width >= 44 && step.height >= 44);
  await passesAxe(page);
});

test("Escape goes from any input to Show, and back", async (t) => {
  const { page } = await workbench(t, browser, { "game.wgr": GAME });
  await page.goto("/?module=game.wgr&rule=fire");
  await charts(page, /always 10/);
  await page.getByLabel("Mounted").focus();
  for (const id of ["show", "set-unit.mounted"]) {
    await page.keyboard.press("Escape");
    assert.equal(await page.evaluate(() => document.activeElement?.id), id);
  }
});

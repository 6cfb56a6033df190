// The form that is made from each kind of parameter, and the chart that follows it.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { INPUTS, MUSKET } from "./games.js";
import { IS_SITE, charts, launch, shows, workbench } from "./support.js";

const browser = await launch();
after(() => browser.close());

/** A result that is certain. @param {string | number} value */
const always = (value) => new RegExp(`^ *${value} +100%`, "m");

test("numbers, words, yes or no, nested records and presets each move the chart", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=volley");
  const [firer, target] = ["Firer", "Target"].map((name) => page.getByRole("group", { name }));
  await charts(page, /0 +25\.00%/);
  await firer.getByLabel("Figures").fill("3");
  await charts(page, /0 +12\.50%/);
  await target.getByLabel("Cover").selectOption("Hedge");
  await charts(page, /0 +29\.63%/); // (2/3)³
  await page.getByLabel("Smoke").check();
  await charts(page, /0 +57\.87%/); // (5/6)³
  await firer.getByLabel("Rank").fill("3");
  await charts(page, /0 +3\.70%/); // (1/3)³
  await firer.locator("input[type=range]").first().fill("2");
  await charts(page, /0 +11\.11%/);

  await firer.getByLabel("Ready-made").selectOption("Light company");
  await charts(page, /0 +83\.33%/);
  assert.equal(await firer.getByLabel("Rank").inputValue(), "0");
  await firer.getByLabel("Figures").fill("99");
  await shows(page, ".mistake", /99/);
  await page.getByRole("button", { name: "Reset all" }).click();
  await charts(page, /0 +25\.00%/);
});

test("numbers without bounds, fractions and defaults that are formulas", async (t) => {
  const { page } = await workbench(t, browser, { "inputs.wgr": INPUTS });
  await page.goto("/?module=inputs.wgr&rule=scaled");
  await charts(page, always(15));
  await page.getByLabel("Men").fill("-900");
  await page.getByLabel("Share").fill("2/3");
  await charts(page, always(-600));

  await page.getByLabel("Rule", { exact: true }).selectOption("Follows");
  await page.getByLabel("First").fill("5");
  await charts(page, always(30));
  await page.getByRole("button", { name: "Choose" }).click();
  await charts(page, always(5));
});

test("items are added to lists, changed and removed, and come back with the address", async (t) => {
  const { page } = await workbench(t, browser, { "inputs.wgr": INPUTS });
  await page.goto("/?module=inputs.wgr&rule=total");
  await page.getByRole("button", { name: "Add to Scores" }).click();
  await page.getByRole("spinbutton", { name: "Item 3" }).fill("40");
  await charts(page, always(43));
  for (const left of [42, 40, 0]) {
    await page.getByRole("button", { name: "Remove Item 1" }).click();
    await charts(page, always(left));
  }

  await page.getByLabel("Rule", { exact: true }).selectOption("Strength");
  await charts(page, always(20));
  await page.getByRole("button", { name: "Add to Bands" }).click();
  const third = page.getByRole("group", { name: "Band 3" });
  await third.getByLabel("Men").fill("7");
  await charts(page, always(34));
  await page.reload();
  await third.getByText("Men: 7, Mounted").click();
  await third.getByLabel("Mounted").uncheck();
  await charts(page, always(27));
});

test("a long list is folded, and keeps the items that are out of sight", async (t) => {
  const { page } = await workbench(t, browser, { "inputs.wgr": INPUTS });
  await page.goto("/?module=inputs.wgr&rule=total&scores=[1,2,3,4,5,6,7,8]");
  const last = page.getByRole("spinbutton", { name: "Item 8" });
  await page.getByRole("spinbutton", { name: "Item 1" }).fill("11");
  await charts(page, always(46));
  assert.equal(await last.count(), 0);
  await page.getByRole("button", { name: "Show all 8" }).click();
  await last.fill("0");
  await charts(page, always(38));
});

test("pools, and parameters with no default, start with a chart", async (t) => {
  const { page } = await workbench(t, browser, { "inputs.wgr": INPUTS });
  await page.goto("/?module=inputs.wgr&rule=sixes");
  await charts(page, /0 +57\.87%/);
  await page.getByLabel("Dice", { exact: true }).fill("1");
  await page.getByLabel("sides on each die").fill("8");
  await page.getByLabel("Bonus").fill("2");
  await charts(page, /3 +12\.50%/);
  await page.getByRole("link", { name: "Heat map" }).click();
  await charts(page, /3\.1[23]/);

  await page.goto("/?module=inputs.wgr&rule=bare");
  await charts(page, always(41));
  await page.getByLabel("Tens").selectOption("66");
  await page.getByLabel("Sides").selectOption("All");
  await charts(page, always(196));
});

test("a part of the result, or an expression, is charted and shown as a command", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=charge");
  await page.getByLabel("Show", { exact: true }).selectOption("Outcome");
  await charts(page, /^(?![^]*mean)[^]*victory +33\.33%/);
  await page.getByText("Ask in your own words").click();
  await page.getByLabel("Expression to show").fill("losses == 5");
  await page.getByLabel("Only when").fill("outcome == repulsed");
  await charts(page, /yes +25\.00%/);
  await shows(
    page,
    ".command",
    /^wgr odds musket.wgr charge --of 'losses == 5' --given 'outcome == repulsed'$/,
  );
  await page.getByLabel("Expression to show").fill("loses");
  await shows(page, ".mistake", /Did you mean losses/);
});

test("a slow answer never replaces a newer one", { skip: IS_SITE }, async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto("/?module=musket.wgr&rule=volley");
  await charts(page, /0 +25\.00%/);
  /** @type {Promise<import("playwright-core").Route>} */
  const held = new Promise((resolve) => void page.route("**/internal/odds", resolve, { times: 1 }));
  const figures = page.getByRole("group", { name: "Firer" }).getByLabel("Figures");
  await figures.fill("1");
  const slow = await held;
  await figures.fill("3");
  await charts(page, /0 +12\.50%/);
  await slow.continue();
  await page.waitForResponse("**/internal/files");
  assert.match((await page.textContent(".figures")) ?? "", /0 +12\.50%/);
});

// Keeping a roll, and printing the sheet.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { MUSKET } from "./games.js";
import { charts, launch, passesAxe, shows, workbench } from "./support.js";

const browser = await launch();
after(() => browser.close());

test("a roll is kept, an earlier one can be got back, and a seed typed", async (t) => {
  const rules = "rule far(bonus: 0..9 = 0) = d10000 + bonus\n";
  const { page, run } = await workbench(t, browser, { "far.wgr": rules });
  const tab = (/** @type {string} */ name) => page.getByRole("link", { name, exact: true }).click();
  const rolls = (/** @type {string} */ seed, bonus = 0) => {
    const json = run("roll", "far.wgr", "far", "--seed", seed, "--format", "json");
    return shows(page, ".outcome dd", new RegExp(`^${JSON.parse(json).dice[0] + bonus}$`));
  };
  await page.goto("/?module=far.wgr&rule=far");
  await tab("Roll");
  const first = await page.getByLabel("Seed").inputValue();
  await rolls(first);
  await page.goBack();
  await charts(page, /%/);
  await page.goForward();
  for (const name of ["Roll", "Odds", "Roll"]) await tab(name);
  await rolls(first);

  await page.getByLabel("Seed").fill("7");
  await page.keyboard.press("Enter");
  await rolls("7");
  await page.getByLabel("Bonus").fill("3");
  await rolls("7", 3);
  await passesAxe(page);
  await page.getByRole("link", { name: `seed ${first}` }).click();
  await rolls(first);
});

test("printing the Sheet view prints the sheet alone, on white", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("/?module=musket.wgr#view=sheet");
  const paper = page.locator(".printed-sheet html");
  await paper.waitFor({ state: "attached" });
  const colour = (/** @type {Element} */ root) => getComputedStyle(root).backgroundColor;
  assert.equal(
    await page.frameLocator("iframe").locator("html").evaluate(colour),
    "rgb(29, 33, 37)",
  );
  assert(!(await paper.isVisible()));

  await page.emulateMedia({ media: "print" });
  assert.equal(await paper.evaluate(colour), "rgb(255, 255, 255)");
  assert(await paper.getByText("Hits from one volley").isVisible());
  for (const part of ["iframe", ".tabs", "#title", "#print"])
    assert(!(await page.locator(part).isVisible()), part);
});

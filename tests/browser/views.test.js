// The catalogue, a roll, the heat map, the sheet and the source.

import assert from "node:assert/strict";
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
  await shows(page, ".writing", /## Impetus/);
  await page.getByRole("link", { name: "Sheet" }).click();
  await page.frameLocator("iframe").getByText("General attached").first().waitFor();
  await page.waitForFunction(
    () => document.querySelector("iframe")?.contentDocument?.adoptedStyleSheets.length,
  );
  await page.goBack();
  await shows(page, ".writing", /## Impetus/);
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
  await page.getByLabel("Show", { exact: true }).selectOption("result");
  await charts(page, /open +hedge +fort[^]*^ *6 +3\.00.+2\.00.+1\.00/m);
  assert.equal(await page.getByText("Varies in this view").count(), 2);
});

// House rules: typing them, ticking them, and those that come in an address.

import assert from "node:assert/strict";
import { after, test } from "node:test";

import { MUSKET } from "./games.js";
import {
  IS_SITE,
  charts,
  downloaded,
  editorBox,
  launch,
  passesAxe,
  shows,
  stored,
  workbench,
  write,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

const HEADING = 'extends "musket.wgr"\n\n';
const RESTED = `${HEADING}amend Unit { rested: Bool = no }\namend aim {\n  add +1 "rested" if firer.rested\n}\n`;
const HOUSE = "/?module=musket.wgr&rule=volley#view=house";

test("a house rule is kept with its mistakes, compared, downloaded and opened again", async (t) => {
  const { page, run, save } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto(HOUSE);
  const mistaken = RESTED.replace("firer.rested", "firer.rsted");
  await write(page, mistaken);
  await shows(page, ".editor-mistakes", /rsted[^]*rested/);
  assert.equal(String((await downloaded(page.locator("#save-file"))).bytes), mistaken);
  await page.getByRole("link", { name: "All games" }).click();
  await page.getByRole("link", { name: /^Our musket/i }).click();
  await shows(page, ".editor-mistakes", /rsted/);

  await write(page, RESTED);
  await page.locator(".new-inputs").getByLabel("Firer: Rested").check();
  await charts(page, /0 +25\.0% +11\.1%/);
  await passesAxe(page);
  const { name, bytes } = await downloaded(page.locator("#save-file"));
  await save(name, String(bytes));
  assert.match(run("odds", "our_musket.wgr", "volley", "firer.rested=yes"), /0 +11\.11%/);
  await page.getByRole("link", { name: "Roll" }).click();
  await shows(page, ".steps", /rested.*house rule/);

  // Once the folder has the same text, the page follows the folder.
  if (!IS_SITE) await page.waitForFunction(() => localStorage.length === 0);
  await save(name, RESTED.replace("+1", "+2"));
  await page.getByRole("link", { name: "Change them" }).click();
  await charts(page, /0 +25\.0% +2\.8%/);
});

test("several house rules each have a tick, and a clash is explained", async (t) => {
  const change = (/** @type {string} */ text) => `${HEADING}${text}\n`;
  const { page } = await workbench(t, browser, {
    "musket.wgr": MUSKET,
    "thick.wgr": change('amend aim { change "smoke" to -2 }'),
    "thin.wgr": change('amend aim { change "smoke" to +0 }'),
    "wide.wgr": change("override const line = Unit(figures: 3)"),
    "other.wgr": "extends impetus\n",
  });
  await page.goto(HOUSE.replace("#", "&smoke=yes#"));
  await page.getByRole("checkbox", { name: "thick.wgr" }).check();
  assert.equal(await page.locator(".house-list li").count(), 3);
  await charts(page, /0 +44\.4% +69\.4%/); // (4/6)² and (5/6)²
  await page.getByRole("checkbox", { name: "wide.wgr" }).check();
  await charts(page, /0 +44\.4% +57\.9%/); // (5/6)³
  await page.getByRole("checkbox", { name: "thin.wgr" }).check();
  await shows(page, ".preview .mistake", /smoke/);
  await page.getByRole("checkbox", { name: "thick.wgr" }).uncheck();
  await page.getByRole("link", { name: "Odds" }).click();
  await charts(page, /0 +12\.50%/);
});

test("an example starts a house rule, and deleting it can be undone", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  await page.goto(HOUSE.replace("#", "&smoke=yes#"));
  await page.getByRole("button", { name: "Change a modifier" }).click();
  await charts(page, /0 +44\.4% +69\.4%/);
  const before = await stored(page);
  await page.getByRole("button", { name: "Delete" }).click();
  await shows(page, ".awaited", /Type a change/);
  await page.getByRole("button", { name: "Undo" }).click();
  assert.deepEqual(await stored(page), before);
});

test("a house rule in an address holds, and is stored only once it is changed", async (t) => {
  const { page } = await workbench(t, browser, { "our_pools.wgr": "d6" });
  const before = await stored(page);
  const house = new URLSearchParams({ house: "rule lucky() = d4  # & + % é" });
  await page.goto(`/?module=pools&rule=lucky#${house}`);
  await charts(page, /4 +25\.00%/);
  await page.reload();
  await page.getByRole("link", { name: "House rules" }).click();
  await editorBox(page).press("Control+End");
  assert.deepEqual(await stored(page), before);
  await page.keyboard.type("# mine");
  const text = "extends pools\n\nrule lucky() = d4  # & + % é\n# mine";
  assert.deepEqual(await stored(page), { ...before, "our_pools_2.wgr": text });
});

// The tutorial, followed in the browser with the text that it prints.

import assert from "node:assert/strict";
import fs from "node:fs";
import { after, test } from "node:test";

import { charts, launch, passesAxe, shows, workbench, write } from "./support.js";

const browser = await launch();
after(() => browser.close());

const TUTORIAL = fs.readFileSync(new URL("../../docs/tutorial.md", import.meta.url), "utf8");
const [GAME, HOUSE_RULE, TESTED] = [...TUTORIAL.matchAll(/```wgr\n([^]*?)```/g)].map(([, x]) => x);

test("the tutorial can be followed in the browser", async (t) => {
  const { page } = await workbench(t, browser);
  /** Clicks what the tutorial names. @param {"link" | "button"} role @param {string} name */
  const choose = (role, name) => {
    assert(TUTORIAL.includes(`**${name}**`), name);
    return page.getByRole(role, { name }).first().click();
  };
  await page.goto("/");
  await write(page, "2d6");
  await charts(page, /7 +16\.67% +58\.33%/);
  await write(page, "4d6.count(5+)");
  await charts(page, /0 +19\.75%/);
  await write(page, GAME);
  await choose("button", "Keep it as a game");
  await page.getByRole("textbox", { name: "Name" }).fill("morale");
  await page.keyboard.press("Enter");

  await choose("link", "Odds");
  await page.getByLabel("Casualties").fill("2");
  await page.getByLabel("Officer").check();
  await charts(page, /routed +16\.67%/i);
  await passesAxe(page);
  await choose("link", "Roll");
  await shows(page, ".steps", /officer[^]*casualty/);
  await passesAxe(page);
  await choose("link", "Heat map");
  await charts(page, /58\.3%/);
  await passesAxe(page);

  await choose("link", "House rules");
  await write(page, HOUSE_RULE);
  await charts(page, /routed +16\.7% +8\.3%/i);
  await write(page, TESTED);
  await choose("link", "Tests");
  await shows(page, "#in-tests", /2 passed/);
  await choose("link", "Sheet");
  await page.frameLocator("iframe").getByText("Veterans").first().waitFor();
  await passesAxe(page);
  await choose("button", "Share");
  await page.getByText("morale.wgr, our_morale.wgr").waitFor();
});

// The page as a whole: its address, following files, the keyboard, a phone, and hostile text.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { INPUTS, MUSKET } from "./games.js";
import { IS_SITE, charts, launch, serve, shows, workbench, write } from "./support.js";

const browser = await launch();
after(() => browser.close());

test("a bookmark restores the whole question, and Back undoes a step", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET, "inputs.wgr": INPUTS });
  await page.goto("/?module=musket.wgr&rule=volley&firer=light_company&firer.figures=3");
  await charts(page, /0 +12\.50%/);
  assert.equal(
    await page.getByRole("group", { name: "Firer" }).getByLabel("Cover").inputValue(),
    "hedge",
  );
  await page.getByLabel("Smoke").check();
  await charts(page, /0 +29\.63%/);
  await page.getByRole("link", { name: "House rules" }).click();
  await write(page, 'extends "musket.wgr"\namend aim { change "smoke" to -2 }');
  await charts(page, /0 +29\.6% +57\.9%/);

  await page.reload();
  await charts(page, /0 +29\.6% +57\.9%/);
  await page.goBack();
  await charts(page, /0 +29\.63%/);
  await page.goBack();
  await charts(page, /0 +12\.50%/);
  assert(!(await page.getByLabel("Smoke").isChecked()));

  await page.goto(
    "/?module=musket.wgr&rule=charge#view=heat&rows=wall&columns=bonus&column-values=1,2&figure=losses",
  );
  await shows(page, ".command", /^wgr sweep musket.wgr charge wall=0..2 bonus=1,2 --of losses$/);
  await page.goto("/?module=inputs.wgr&rule=clashing&module=7&rule=8&view=9");
  await charts(page, /789 +100%/);
  await page.goto("/?module=impetos");
  await shows(page, ".mistake", /Did you mean impetus/);
});

test(
  "the page follows saves, mistakes, new files and a stopped server",
  { skip: IS_SITE },
  async (t) => {
    const game = 'use "dice.wgr"\nrule hit(bonus: 0..3 = 0) = dice.throw() + bonus >= 4\n';
    const files = { "game.wgr": game, "dice.wgr": "rule throw() = d6\n" };
    const { page, folder, server, save } = await workbench(t, browser, files);
    await page.goto("/?module=game.wgr");
    await page.getByLabel("Bonus").fill("1");
    await charts(page, /yes +66\.67%/);
    save("dice.wgr", "rule throw() = d8\n");
    await charts(page, /yes +75\.00%/);
    save("game.wgr", game.replace("+ bonus", "+ bonsu"));
    await shows(page, ".mistake", /bonsu[^]*game.wgr, line 2/);
    save("game.wgr", game.replace("4", "5"));
    await charts(page, /yes +62\.50%/);
    assert.equal(await page.getByLabel("Bonus").inputValue(), "1");

    await server.stop();
    await page.getByText("The workbench has stopped").waitFor();
    await page.getByLabel("Bonus").fill("3");
    const again = await serve(folder, new URL(server.address).port);
    t.after(again.stop);
    await charts(page, /yes +87\.50%/);

    await page.getByRole("link", { name: "All games" }).click();
    save("skirmish.wgr", "d6\n");
    await shows(page, ".cards", /skirmish\.wgr/);
    fs.rmSync(path.join(folder, "skirmish.wgr"));
    await page.getByText("skirmish.wgr").waitFor({ state: "detached" });
  },
);

test("it all works by keyboard, with the focus in sight and every control named", async (t) => {
  const { page } = await workbench(t, browser, { "musket.wgr": MUSKET });
  const tabTo = async (/** @type {string} */ selector, key = "Tab") => {
    await page.locator(selector).first().waitFor();
    for (let presses = 0; presses < 80; presses++) {
      await page.keyboard.press(key);
      const focus = await page.evaluate((wanted) => {
        const element = /** @type {HTMLInputElement} */ (document.activeElement);
        const frame = element.matches(":read-write") && element.closest(".editor-frame");
        const ring = getComputedStyle(frame || element).outlineStyle;
        const name = element.labels?.[0]?.textContent ?? element.ariaLabel ?? element.textContent;
        return {
          isSound: ring !== "none" && Boolean(name),
          isThere: element.matches(wanted),
          html: element.outerHTML,
        };
      }, selector);
      assert(focus.isSound, focus.html);
      if (focus.isThere) return;
    }
    assert.fail(`Tab never reaches ${selector}`);
  };
  await page.goto("/");
  await tabTo('a[href*="musket.wgr"]');
  await page.keyboard.press("Enter");
  await tabTo('[id="set-firer.figures"]');
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("ArrowUp");
  await charts(page, /0 +6\.25%/);
  await tabTo("#set-smoke");
  await page.keyboard.press("Space");
  await charts(page, /0 +19\.75%/); // (2/3)⁴
  await tabTo("#view-house", "Shift+Tab");
  await page.keyboard.press("Enter");
  await tabTo('[id^="file-"][id$="-text"]');
  await page.keyboard.press("Control+End");
  await page.keyboard.type('amend aim { drop "smoke" }');
  await charts(page, /0 +19\.8% +6\.[23]%/);
  await tabTo("#save-file");
  await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
});

test("nothing is wider than a phone", async (t) => {
  const { page } = await workbench(t, browser, {}, 360);
  const house = new URLSearchParams({
    house: `amend combat_dice { drop "large unit" }  # ${"long ".repeat(30)}`,
  });
  const views = {
    odds: ".chart",
    roll: ".steps",
    heat: ".chart",
    house: ".chart",
    sheet: "iframe",
    source: ".editor",
  };
  const pages = Object.entries(views).map(([view, mark]) => [
    `/?module=impetus&rule=melee#view=${view}&seed=1&${house}`,
    `#in-${view} ${mark}`,
  ]);
  for (const [address, mark] of [["/", ".cards"], ...pages]) {
    await page.goto(address);
    await page.locator(`main[data-busy="false"] ${mark}`).first().waitFor();
    await page.evaluate(() =>
      document.querySelectorAll("details").forEach((fold) => (fold.open = true)),
    );
    assert.equal(
      await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
      true,
      address,
    );
  }
});

test("names, labels and documentation stay text in every view", async (t) => {
  const markup = "</style></svg><img src=x onerror=alert(1)><script>alert(1)</script>";
  const hostile = `## ${markup} [link](javascript:alert(1)) ![picture](x.png)

## ${markup}
modifiers aim(
  bonus: 0..2 = 1,  ## ${markup}
  range: 0..2 = 0,
) {
  +bonus "${markup}"
}

## ${markup}
rule shot(bonus: 0..2 = 1, range: 0..2 = 0) = if range == 2 then fail "${markup}" else d6 + aim(bonus)
`;
  const name = process.platform === "win32" ? "hostile.wgr" : "<img src=x onerror=alert(1)>.wgr";
  const { page } = await workbench(t, browser, { [name]: hostile });
  const check = async (/** @type {string} */ selector) => {
    await shows(page, selector, /<img src=x/i);
    for (const frame of page.frames()) {
      const injected = frame.locator('img[src^="x"], [onerror], a[href^="javascript"]');
      assert.equal(await injected.count(), 0);
      assert(!(await frame.locator("script").allTextContents()).includes("alert(1)"));
    }
  };
  const open = (/** @type {string} */ rest) =>
    page.goto(`/?${new URLSearchParams({ module: name })}&${rest}`);
  await page.goto("/");
  await shows(page, ".cards", /\.wgr/);
  await open("rule=aim");
  await check(".form");
  await open("rule=shot&range=2");
  await check(".mistake");
  await open(`rule=shot&${new URLSearchParams({ [markup]: markup })}`);
  await check(".others");
  await open("rule=shot#view=roll&seed=1");
  await check(".steps");
  await open("rule=shot#view=heat");
  await check(".chart");
  await open("rule=shot#view=source");
  await check(".writing");
  await open(
    `rule=shot#view=house&${new URLSearchParams({ house: `amend aim { drop "${markup}" }` })}`,
  );
  await check(".figures");
  await open("rule=shot#view=sheet");
  await page.frameLocator("iframe").getByText("<img src=x").first().waitFor();
  await check(".heading");
});

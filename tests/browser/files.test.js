// The designer's own files: starting them, keeping them, opening them and handing them on.

/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";

import { MUSKET } from "./games.js";
import {
  IS_SITE,
  charts,
  downloaded,
  editorBox,
  launch,
  passesAxe,
  shows,
  storeItem,
  stored,
  workbench,
  write,
} from "./support.js";

const browser = await launch();
after(() => browser.close());

/**
 * @param {Page} page
 * @param {Record<string, Buffer | string>} files
 */
async function drop(page, files) {
  await page.locator('main[data-busy="false"]').waitFor();
  const entries = Object.entries(files).map(([name, x]) => ({ name, bytes: [...Buffer.from(x)] }));
  await page.evaluate((all) => {
    const dataTransfer = new DataTransfer();
    for (const { name, bytes } of all)
      dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
  }, entries);
}

/**
 * @param {Page} page
 * @param {string} name
 */
async function giveName(page, name) {
  await page.getByRole("textbox", { name: "Name" }).fill(name);
  await page.keyboard.press("Enter");
}

/** The format of a link's files, which must never change. @param {[string, string][]} files */
function packed(files) {
  return deflateSync(JSON.stringify(files)).toString("base64url");
}

test("dice grow into a script, a rule and a game", async (t) => {
  const { page } = await workbench(t, browser);
  await page.goto("/");
  await charts(page, /yes +74\.68%/);
  await passesAxe(page);
  await write(page, "2d6 >= 7");
  await charts(page, /yes +58\.33%/);
  await write(page, "2d6 >= ");
  await shows(page, ".outdated", /before the mistake/);
  await write(page, "bonus = 1\n2d6 + bonus >= 7");
  await charts(page, /yes +72\.22%/);
  await page.getByRole("button", { name: "Make it a rule" }).click();
  await page.locator("#set-bonus").waitFor({ state: "attached" });
  await page.getByRole("button", { name: "Keep it as a game" }).click();
  await giveName(page, "our raid");
  await shows(page, "h1", /Our raid/i);
  await passesAxe(page);
  await page.getByRole("link", { name: "Odds" }).click();
  await page.getByLabel("Bonus").fill("2");
  await charts(page, /yes +83\.33%/);
  assert.deepEqual(await stored(page), {
    "our raid.wgr": "rule attack(bonus = 1) {\n  2d6 + bonus >= 7\n}\n",
  });
});

test("every example on the front page has a chart, and a new game passes its test", async (t) => {
  const { page, save, run } = await workbench(t, browser);
  await page.goto("/");
  const figures = [/74\.68%/, /mean 2\.67/, /mean 12\.24/, /mean 3\.33/, /win +55\.63%/];
  for (const [at, pattern] of figures.entries()) {
    await page.click(`#example-${at}`);
    await charts(page, pattern);
  }
  await page.getByRole("button", { name: "New game" }).click();
  await giveName(page, "volleys.wgr");
  await charts(page, /mean 3\.00/);
  await save("volleys.wgr", (await stored(page))["volleys.wgr"]);
  assert.match(run("test", "volleys.wgr"), /1 passed/);
});

test("the last keystroke outlives its tab, and two tabs keep each other's work", async (t) => {
  const { page } = await workbench(t, browser, { "a.wgr": "d6", "b.wgr": "d8" });
  const other = await page.context().newPage();
  await page.goto("/?module=a.wgr#view=source");
  await other.goto("./?module=b.wgr#view=source");
  await write(page, "d6 + 1");
  await write(other, "d8 + (");
  await other.goto("./?module=a.wgr#view=source");
  await write(other, "d6 + 2");
  await other.close();
  await charts(page, /mean 5\.50/);
  assert.deepEqual(await stored(page), { "a.wgr": "d6 + 2", "b.wgr": "d8 + (" });

  // A change that this tab has not heard of is kept beside its own.
  await editorBox(page).focus();
  await page.evaluate(
    ({ name, value }) => localStorage.setItem(name, value),
    storeItem("a.wgr", "d20"),
  );
  await page.keyboard.press("Control+End");
  await page.keyboard.type("0");
  await page.getByText("Another tab had changed a.wgr").waitFor();
  const files = await stored(page);
  assert.deepEqual([files["a.wgr"], files["a_other_tab.wgr"]], ["d6 + 20", "d20"]);
});

test("a full or blocked store says so, and the work can still be downloaded", async (t) => {
  const { page } = await workbench(t, browser);
  await page.goto("/");
  await page.evaluate(() => {
    for (let size = 1 << 22; size > 0; size >>= 1) {
      try {
        localStorage.setItem(`filler ${size}`, "x".repeat(size));
      } catch {
        continue;
      }
    }
  });
  const text = `d4  # ${"long ".repeat(20)}`;
  await write(page, text);
  await page.getByText("store is full").waitFor();
  await charts(page, /mean 2\.50/);
  assert.equal(String((await downloaded(page.locator(".unsaved button"))).bytes), text);
  await page.evaluate(() => localStorage.clear());
  await write(page, "d8");
  await page.getByText("store is full").waitFor({ state: "detached" });

  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get() {
        throw new DOMException("Blocked", "SecurityError");
      },
    }),
  );
  await page.reload();
  await write(page, "d10");
  await page.getByText("does not let the workbench keep files").waitFor();
  await charts(page, /mean 5\.50/);
});

test("a spreadsheet is dropped in, replaced, and downloaded byte for byte", async (t) => {
  const { page } = await workbench(t, browser);
  await page.goto("/");
  const game =
    'enum Troop from "troops.csv"\nrule hits(troop: Troop = pikes) = troop.dice d6.count(4+)\n';
  await drop(page, { "army.wgr": game, "photo.png": "?" });
  await page.getByText("photo.png was not opened").waitFor();
  await shows(page, ".mistake", /troops\.csv/);
  await drop(page, { "troops.csv": "Troop,Dice\nPikes,4\n" });
  await charts(page, /mean 2\.00/);
  const excel = Buffer.from("\ufeffTroop\tDice\r\nPikes\t6\r\nÉlite\t8\r\n", "utf16le");
  await drop(page, { "troops.csv": excel });
  await charts(page, /mean 3\.00/);
  await page.getByRole("link", { name: "All games" }).click();
  assert.deepEqual((await downloaded(page.getByLabel("Download troops.csv"))).bytes, excel);
  await page.getByLabel("Start a game from troops.csv").click();
  await charts(page, /pikes/i);
});

test("a renamed file is followed by those that name it, and an opened one loses nothing", async (t) => {
  const { page } = await workbench(t, browser);
  await page.goto("/");
  await page.getByRole("button", { name: "New game" }).click();
  await giveName(page, "game");
  await write(page, "throw()\n");
  await page.getByRole("button", { name: "New file" }).click();
  await giveName(page, "dice");
  await shows(page, ".file-tabs [aria-current]", /dice/);
  await write(page, "rule throw() = d4\n");
  await page.getByRole("button", { name: "Rename" }).click();
  await giveName(page, "throws");
  await drop(page, { "throws.wgr": "rule throw() = d8\n" });
  await page.getByText("The one that you had is now throws_earlier.wgr").waitFor();
  const files = await stored(page);
  assert.equal(files["game.wgr"], 'use "throws.wgr"\n\nthrow()\n');
  assert.equal(files["throws_earlier.wgr"], "rule throw() = d4\n");
});

test("a link holds its files and its question, and changes nothing of a friend's", async (t) => {
  const thick = 'extends "musket.wgr"\namend aim { change "smoke" to -2 }\n';
  const mine = await workbench(t, browser, {
    "musket.wgr": MUSKET,
    "thick.wgr": thick,
    "private.wgr": "d6",
  });
  await mine.page.goto("/?module=musket.wgr&rule=volley&smoke=yes#with=thick.wgr");
  await mine.page.getByRole("button", { name: "Share" }).click();
  const link = new URL(await mine.page.getByLabel("The link").inputValue());
  assert.match(await mine.page.innerText("dialog"), /and musket\.wgr, thick\.wgr\./);
  await passesAxe(mine.page);

  const { page } = await workbench(t, browser, { "musket.wgr": "d20" });
  const before = await stored(page);
  await page.goto(`/${link.search}${link.hash}`);
  await charts(page, /0 +69\.44%/);
  await page.getByRole("link", { name: "Edit" }).click();
  await editorBox(page).press("Control+End");
  assert.deepEqual(await stored(page), before);
  await page.keyboard.type("# ours");
  assert.deepEqual(await stored(page), {
    ...before,
    "from_a_link/musket.wgr": `${MUSKET}# ours`,
    "from_a_link/thick.wgr": thick,
  });
  await page.reload();
  await charts(page, /0 +69\.44%/);
});

test("a link that is cut short, huge or names a path outside itself is refused", async (t) => {
  const { page } = await workbench(t, browser);
  const good = packed([["a.wgr", "d4"]]);
  await page.goto(`/?module=a.wgr#files=${good}`);
  await charts(page, /mean 2\.50/);
  const bad = [
    good.slice(0, -6),
    "%%%",
    packed([["../a.wgr", "d4"]]),
    packed([["a.wgr", " ".repeat(11e6)]]),
  ];
  for (const files of bad) {
    await page.goto("about:blank");
    await page.goto(`/?module=a.wgr#files=${files}`);
    await shows(page, "h1", /This link is damaged/);
  }
});

test(
  "with the server stopped, the odds fade and the latest typing downloads",
  { skip: IS_SITE },
  async (t) => {
    const { page, server } = await workbench(t, browser, { "a.wgr": "d6" });
    await page.goto("/?module=a.wgr#view=source");
    await charts(page, /mean 3\.50/);
    await server.stop();
    await page.locator("main[data-stopped]").waitFor();
    await write(page, "d6 + d6");
    assert.equal(String((await downloaded(page.locator("#save-file"))).bytes), "d6 + d6");
  },
);

test("search knows a period's other names and a game's introduction, and Enter opens", async (t) => {
  const { page } = await workbench(t, browser, {
    "a.wgr": "## Raid: by night.\n##\n## With Cossacks.\n\nd6",
  });
  await page.goto("/");
  const seek = page.getByLabel("Find a game");
  for (const words of ["wwii", "World War 2"]) {
    await seek.fill(words);
    await shows(page, ".cards", /quick fire/i);
  }
  await seek.fill("cossack night");
  await shows(page, ".cards", /^Raid/);
  await seek.press("Enter");
  await shows(page, "h1", /Raid/);
  await page.goBack();
  await shows(page, ".cards", /Impetus/);
});

// The editor: the plain widget under `wgr serve`, and CodeMirror on the site.

/** @import { Browser, Page } from "playwright-core" */

import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { applyEdits, editsBetween, offsetMap } from "../../src/workbench/page/editor/edits.js";
import { IS_SITE, launch, passesAxe, shows, workbench } from "./support.js";

const SITE_ONLY = { skip: !IS_SITE && "only CodeMirror does this" };
const VOLLEY = `# Règles 🎲
record Unit { figures: 1..12 = 2 }

## Fire at close range.
rule volley(firer: Unit = Unit()) = firer.figures d6.count(>= 5)
`;

/** @type {Browser} */
let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

/** @param {Page} page */
const box = (page) => page.locator('.editor [id$="-text"]');

/**
 * @param {import("node:test").TestContext} context
 * @param {string} text
 */
async function open(context, text, width = 1280) {
  const bench = await workbench(context, browser, { "game.wgr": text }, width);
  await bench.page.goto("/?module=game.wgr#view=source");
  await shows(bench.page, ".editor-bar", /mistake/);
  return bench;
}

/**
 * Waits until the lines on the screen are those of `text`.
 * @param {Page} page
 * @param {string} text
 */
async function holds(page, text) {
  const lines = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  await shows(page, ":is(.editor-lines > div, .cm-line)", new RegExp(`^${lines}$`));
}

test("edits lead from any text to any other, and keep to whole characters", () => {
  const pieces = ["", "a", " ", "\n", "🎲", "🎯", "𐎲"];
  const texts = pieces.flatMap((a) => pieces.flatMap((b) => pieces.map((c) => a + b + c)));
  for (const from of texts) {
    for (const to of texts) {
      const edits = editsBetween(from, to);
      assert.equal(applyEdits(from, edits), to);
      assert.equal(offsetMap(edits)(from.length), to.length);
      for (const edit of edits)
        assert.doesNotMatch(`${edit.insert} ${from.slice(edit.from, edit.to)}`, /\p{Cs}/u);
    }
  }
});

test("a mistake is marked in place, and its fix can be undone", async (context) => {
  const broken = VOLLEY.replace("firer.figures", "firer.figurs");
  const { page } = await open(context, `\uFEFF${broken.replaceAll("\n", "\r\n")}`);
  await shows(page, ".underlined-error", /^figurs$/);
  await shows(page, ".shade-keyword", /^record\nrule$/);
  await passesAxe(page);

  await page.locator(".editor-mistakes").getByRole("button", { name: "Line 5" }).click();
  await page.keyboard.type("f");
  await holds(page, VOLLEY.replace("firer.figures", "firer.f"));
  await page.keyboard.press("Control+z");
  await page.getByRole("button", { name: "Fix Change figurs to figures" }).click();
  await holds(page, VOLLEY);
  await shows(page, ".editor-bar", /No mistakes/);
  await page.keyboard.press("Control+z");
  await holds(page, broken);
  await page.keyboard.press("Control+y");
  await holds(page, VOLLEY);
});

test("formatting keeps the cursor's place, or says what is in its way", async (context) => {
  const { page } = await open(context, "a=2d6\nb=a+1\nb*2\n");
  await box(page).focus();
  for (const key of ["Control+Home", "ArrowDown", "End", "Shift+Alt+F"])
    await page.keyboard.press(key);
  await holds(page, "a = 2d6\nb = a + 1\nb * 2\n");
  await page.keyboard.type(")");
  await page.getByRole("button", { name: "Format" }).click();
  await shows(page, ".editor-bar", /Not formatted, because of line 2/);
  await holds(page, "a = 2d6\nb = a + 1)\nb * 2\n");
});

test("a text from outside is one step for undo, wherever the focus is", async (context) => {
  const { page, save } = await open(context, "d6\n");
  await save("game.wgr", "2d8 + 1\n");
  await holds(page, "2d8 + 1\n");
  await page.keyboard.press("Control+z");
  await holds(page, "d6\n");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").textContent(), "Format");
});

test("in a long file the mistakes are on the screen, and lead to their lines", async (context) => {
  const lines = Array.from({ length: 300 }, (_, at) => `const c${at} = ${at}\n`);
  const { page } = await open(context, `${lines.join("")}rule last() = d6 + nothing\n`, 390);
  const isOnScreen = (/** @type {Element} */ element) => {
    const { x, y, height } = element.getBoundingClientRect();
    const top = document.elementFromPoint(x + 2, y + height / 2);
    return top === element || top?.tagName === "TEXTAREA" || element.contains(top);
  };
  const button = page.getByRole("button", { name: "Line 301" });
  assert(await button.evaluate(isOnScreen));
  await button.click();
  await page.waitForFunction(
    `(${isOnScreen})(document.querySelector(".underlined-error") ?? document.head)`,
  );
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), true);
});

test("the dice box grows with its text, and sets a free name in one click", async (context) => {
  const { page } = await workbench(context, browser);
  await page.goto("/");
  await box(page).fill("2d6 + press");
  const height = async () => (await page.locator(".editor-frame").boundingBox())?.height ?? 0;
  const oneLine = await height();
  await page.getByRole("button", { name: "Fix Add press = 1" }).click();
  await holds(page, "press = 1\n2d6 + press");
  assert((await height()) > oneLine);
  await shows(page, ".editor-mistakes", /^$/);
});

test("a library module is coloured, and cannot be changed", async (context) => {
  const { page } = await workbench(context, browser);
  await page.goto("/?module=impetus#view=source");
  await shows(page, ".shade-doc", /Impetus/);
  await box(page).focus();
  await page.keyboard.type("zzz");
  assert.doesNotMatch((await page.locator(".editor").textContent()) ?? "", /zzz|Format$/);
  await passesAxe(page);
});

test("Tab takes a completion, and Enter does not", SITE_ONLY, async (context) => {
  const { page } = await open(context, VOLLEY);
  await box(page).focus();
  await page.keyboard.press("Control+End");
  await page.keyboard.type("voll");
  await shows(page, ".cm-tooltip-autocomplete", /volley/);
  await page.keyboard.press("Enter");
  await page.keyboard.type("voll");
  await shows(page, ".cm-tooltip-autocomplete", /volley/);
  await passesAxe(page);
  await page.keyboard.press("Tab");
  await holds(page, `${VOLLEY}voll\nvolley`);
});

test("hovering over a rule gives its description and its odds", SITE_ONLY, async (context) => {
  const { page } = await open(context, VOLLEY);
  await page.locator(".cm-line", { hasText: "rule volley" }).hover({ position: { x: 75, y: 9 } });
  // Two dice both score 5 or more once in nine throws.
  await shows(page, ".editor-card", /Fire at close range.*11\.11%/s);
});

test("lines are indented, commented out and searched for", SITE_ONLY, async (context) => {
  const { page } = await open(context, "");
  await box(page).focus();
  await page.keyboard.type("rule a() {\nb = 1\n2");
  await page.keyboard.press("Control+/");
  await holds(page, "rule a() {\n  b = 1\n  # 2\n}");
  await page.keyboard.press("Control+f");
  await page.keyboard.type("b =");
  await shows(page, ".cm-searchMatch", /^b =$/);
  await passesAxe(page);
});

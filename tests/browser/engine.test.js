// The engine as WebAssembly: that it answers as the command does, and never overflows its stack.

import assert from "node:assert/strict";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, before, describe, test } from "node:test";

import { SHAPES, filesOf, sampled } from "./deep-rules.js";
import { launch, serve } from "./support.js";

const ENGINE = new URL("../../target/web/", import.meta.url);
const skip = process.env.WGR_HOST !== "site";

/** @typedef {(route: string, body: object) => Promise<any>} Ask */

const read = (/** @type {string} */ name) => fs.readFileSync(new URL(name, ENGINE));

describe("beside the command", { skip }, () => {
  /** @type {{ answer(route: string, body: string, isQuick: boolean): string }} */
  let engine;
  /** @type {Awaited<ReturnType<typeof serve>>} */
  let server;
  let folder = "";

  before(async () => {
    const bindings = await import(
      `data:text/javascript;base64,${read("wgr_web.js").toString("base64")}`
    );
    bindings.initSync({ module: read("wgr_web_bg.wasm") });
    engine = bindings;
    folder = fs.mkdtempSync(path.join(os.tmpdir(), "wgr-"));
    server = await serve(folder);
  });
  after(async () => {
    await server.stop();
    fs.rmSync(folder, { recursive: true });
  });

  /** @type {(route: string, body: object, isQuick?: boolean) => any} */
  const ask = (route, body, isQuick = false) =>
    JSON.parse(engine.answer(route, JSON.stringify({ width: 600, ...body }), isQuick));

  /** The answer, which both must give. @type {Ask} */
  async function agreed(route, body) {
    const response = await fetch(new URL(`internal/${route}`, server.address), {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ width: 600, ...body }),
    });
    const [native, own] = [await response.json(), ask(route, body)];
    assert.deepEqual(own, native, `${route} ${JSON.stringify(body)}`);
    return own.answer;
  }

  test("every module of the library has the same form, sheet, dice and odds", async () => {
    const { groups } = await agreed("library", {});
    let rolled = 0;
    for (const { module } of groups.flatMap((/** @type {any} */ group) => group.modules)) {
      await agreed("sheet", { module });
      const { rule } = await agreed("form", { module });
      if (!rule) continue;
      const settings = rule.inputs
        .filter((/** @type {any} */ input) => input.default === null)
        .map((/** @type {any} */ input) => [input.name, input.start]);
      const question = { module, rule: rule.name, settings };
      await agreed("odds", question);
      for (const seed of ["7", "18446744073709551615"])
        if (await agreed("roll", { ...question, seed })) rolled += 1;
    }
    assert(rolled >= 100);
  });

  test("sizes and numbers past 32 bits give the same answers", async () => {
    const scripts = [
      "d6 * 4294967296 + d2",
      "4294967297 d6",
      "d4294967302",
      "[1, 2, 3][4294967296 + d1]",
      "d65536 + d65536 > 65537",
      sampled("d2 * 4294967296"),
      sampled("3d6kh2 + draw([1, 2, 3])"),
    ];
    for (const script of scripts) {
      const question = { module: "a.wgr", files: { "a.wgr": script } };
      await agreed("odds", question);
    }
  });

  test("a quick attempt leaves a sample to the slow one", () => {
    const question = { module: "a.wgr", files: { "a.wgr": sampled("d6") } };
    assert.deepEqual(ask("odds", question, true), { overBudget: true });
    assert(ask("odds", question).answer);
    // The work that these need is past 32 bits.
    for (const script of ["65535d6.beats(65535d6)", "65536d65536kh65536 > 0"]) {
      const files = { "a.wgr": script };
      assert.deepEqual(ask("odds", { ...question, files }, true), { overBudget: true });
    }
  });

  test("a request that cannot be read gets a message", () => {
    assert.equal(JSON.parse(engine.answer("odds", "{", true)).mistakes[0].code, "bad-request");
    assert.equal(ask("nowhere", {}).mistakes[0].code, "bad-request");
  });
});

describe("in a worker", { skip }, () => {
  /** @type {import("playwright-core").Browser} */
  let browser;
  /** @type {Ask} */
  let ask;

  before(async () => {
    // Unoptimised frames are the largest.
    browser = await launch(["--js-flags=--liftoff-only"]);
    const page = await browser.newPage();
    const script = `${read("wgr_web.js")
      .toString()
      .replace(/^export \{.*|^export /gm, "")
      .replaceAll("import.meta.url", "undefined")}
      initSync({ module: Uint8Array.from(atob("${read("wgr_web_bg.wasm").toString("base64")}"), (x) => x.charCodeAt(0)) });
      onmessage = ({ data }) => postMessage(answer(...data, false));`;
    const worker = await page.evaluateHandle(
      (script) => new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" }))),
      script,
    );
    /** @type {(worker: Worker, request: string[]) => Promise<string>} */
    const exchange = (worker, request) =>
      new Promise((resolve, reject) => {
        worker.onmessage = ({ data }) => resolve(data);
        worker.onerror = ({ message }) => reject(new Error(message));
        worker.postMessage(request);
      });
    ask = async (route, body) => {
      const request = JSON.stringify({ module: "a.wgr", seed: "1", width: 600, ...body });
      return JSON.parse(await worker.evaluate(exchange, [route, request]));
    };
  });
  after(() => browser.close());

  for (const [name, [shape, roomy, deepest]] of Object.entries(SHAPES)) {
    test(`${name}: ${roomy} deep are answered, and ${deepest} never trap`, async () => {
      for (const depth of [roomy, deepest]) {
        const files = filesOf(shape, depth);
        const asked = [
          ["roll", { files }],
          ["odds", { files }],
          ["sheet", { files }],
          ...(name.includes("game") ? [["best", { files, rule: "g" }]] : []),
        ];
        for (const [route, body] of /** @type {[string, object][]} */ (asked)) {
          const { answer, mistakes } = await ask(route, body);
          const mistake = mistakes?.[0] ?? answer.failure;
          if (!mistake) continue;
          assert.notEqual(depth, roomy, `${route}: ${mistake.message}`);
          assert.match(mistake.message, /levels of depth in a browser/);
          assert(mistake.line, `${route} gives no place`);
        }
      }
    });
  }

  test("a recursion that dice end is answered, however deep it might go", async () => {
    const script = "rule f(n: Int) -> Int = if d2 == 1 then 0 else 1 + f(n + 1)\nf(0) == 1";
    const { answer } = await ask("odds", { files: { "a.wgr": script } });
    assert.match(JSON.stringify(answer), /25(\.0+)?%/);
  });

  test("a sample that goes too deep is refused, and not counted as a failure", async () => {
    const rule = "rule f(n: Int) -> Int = if n == 0 then 0 else max(d2, f(n - 1))\n";
    const files = { "a.wgr": rule + sampled("f(if d6 == 6 then 1990 else 1)") };
    const { mistakes } = await ask("odds", { files });
    assert.match(mistakes[0].message, /levels of depth in a browser/);
    assert.deepEqual(mistakes[0].notes, []);
  });
});

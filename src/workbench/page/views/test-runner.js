// Runs tests in the background, a batch to a request, and remembers how each went.
//
// A result stands for as long as the rules' text and the test's stored snapshots do.

/** @import { App, Reply } from "../types.js" */
/** @import { ListedTest, TestFile, TestOutcome } from "./games.js" */

/** Batches grow while they take less than this, and shrink when they take more. */
const BATCH_MS = 400;
const WATCH_MS = 250;

/** @type {Map<string, TestOutcome>} */
const outcomes = new Map();
/** @type {{ files: TestFile[], controller: AbortController } | null} */
let running = null;

/**
 * @param {TestFile} file
 * @param {ListedTest} test
 */
function keyOf({ module, listing }, { heading, stored }) {
  return JSON.stringify([module, listing.answer?.stamp, listing.answer?.mistakes, heading, stored]);
}

/**
 * @param {TestFile} file
 * @param {ListedTest} test
 */
export function outcomeOf(file, test) {
  return outcomes.get(keyOf(file, test));
}

export function forgetOutcomes() {
  running?.controller.abort();
  running = null;
  outcomes.clear();
}

/**
 * Starts on the tests that have no result, unless that is under way. It stops when they are no
 * longer on the page.
 * @param {App} app
 * @param {TestFile[]} files
 * @param {() => boolean} isShown
 */
export function runTests(app, files, isShown) {
  if (running?.files === files && !running.controller.signal.aborted) return;
  running?.controller.abort();
  const controller = new AbortController();
  running = { files, controller };
  const keys = files.flatMap((file) => testsOf(file).map((test) => keyOf(file, test)));
  const wanted = new Set(keys);
  for (const key of outcomes.keys()) if (!wanted.has(key)) outcomes.delete(key);
  const watch = setInterval(() => isShown() || controller.abort(), WATCH_MS);
  runFiles(app, files, controller.signal).finally(() => clearInterval(watch));
}

/** @param {TestFile} file */
export function testsOf(file) {
  return file.listing.answer?.tests ?? [];
}

/**
 * @param {App} app
 * @param {TestFile[]} files
 * @param {AbortSignal} signal
 */
async function runFiles(app, files, signal) {
  for (const file of files) {
    const waiting = testsOf(file).filter((test) => !outcomeOf(file, test));
    for (let size = 1; waiting.length > 0;) {
      const [batch, start] = [waiting.slice(0, size), performance.now()];
      const body = { module: file.module, with: [], headings: batch.map((test) => test.heading) };
      /** @type {Reply<TestOutcome[]>} */
      const reply = await app.call("run-tests", body, signal);
      if (signal.aborted) return;
      // A batch that passes a limit is tried one by one, so that only the culprit fails.
      if (reply.mistakes && batch.length > 1) {
        size = 1;
        continue;
      }
      for (const test of waiting.splice(0, size)) {
        const { heading } = test;
        const outcome = reply.answer?.find((each) => each.heading === heading);
        // A test that the reply lacks has just been renamed, and a new listing is on its way.
        if (outcome) outcomes.set(keyOf(file, test), outcome);
        else if (reply.mistakes)
          outcomes.set(keyOf(file, test), {
            heading,
            failures: reply.mistakes,
            lines: [],
            changes: null,
          });
      }
      size = performance.now() - start < BATCH_MS ? 2 * size : Math.ceil(size / 2);
      app.redraw();
    }
  }
}

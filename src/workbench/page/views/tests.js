// The tests of a game and of its house rules, with snapshots to compare and accept.

/** @import { App, Reply } from "../types.js" */
/** @import { ListedTest, SnapshotChange, TestFile, TestListing, TestOutcome } from "./games.js" */

import { download, h } from "../dom.js";
import { diagnosticList, withInlineCode } from "../mistakes.js";
import { counted, table } from "../tables.js";
import { commandLine } from "./chart.js";
import { forgetOutcomes, outcomeOf, runTests, testsOf } from "./test-runner.js";

/** @typedef {keyof typeof STATES} State */

const STATES = {
  waiting: { mark: "…", label: "Waiting" },
  passed: { mark: "✓", label: "Passed" },
  failed: { mark: "✗", label: "Failed" },
  new: { mark: "!", label: "New snapshot" },
  changed: { mark: "!", label: "Snapshot changed" },
  gone: { mark: "!", label: "No such test" },
};
const EXAMPLE = `test "two dice make 7 one time in six" { expect chance(2d6 == 7) == 1/6 }
test "the odds of two dice stay as they are" { snapshot 2d6 }`;
const LEFT_BEHIND = "Each file is tested alone: a game's tests describe it without house rules.";
const UNCOMPARED = "Only the `expect` lines are checked, since the library keeps no snapshots.";

/** Acceptances go one at a time, since each starts from the file that the last one wrote. */
let accepting = Promise.resolve();

/** @param {App} app */
export function tests(app) {
  /** @type {Reply<TestFile[]> | null} */
  const reply = app.ask("tests", {});
  const files = reply?.answer ?? [];
  if (reply?.answer && !app.isStale("tests"))
    runTests(app, files, () => document.getElementById("tests") !== null);
  const isEmpty = files.every(({ listing }) => listing.answer && isBlank(listing.answer));
  const command = `wgr test ${files.map((file) => file.command.slice("wgr test ".length)).join(" ")}`;
  return h(
    "div.tests",
    { id: "tests" },
    h("div", { role: "alert" }, diagnosticList(reply?.mistakes ?? [])),
    reply?.answer && (isEmpty ? noTests() : tally(app, files)),
    files.length > 1 && h("p.note", {}, LEFT_BEHIND),
    h("div", {}, isEmpty ? [] : files.map((file) => fileSection(app, file))),
    reply?.answer && h("div.afterwards", {}, commandLine(app, command)),
  );
}

/** @param {TestListing} listing */
function isBlank({ tests, obsolete, mistakes }) {
  return tests.length + obsolete.length + mistakes.length === 0;
}

function noTests() {
  return h(
    "div.no-tests",
    {},
    h("h2", {}, "No tests yet"),
    h(
      "p",
      {},
      "A test tells you when a change to the rules breaks something. Add lines like these:",
    ),
    h("pre.command", {}, EXAMPLE),
  );
}

/**
 * @param {ListedTest} test
 * @param {TestOutcome | undefined} outcome
 * @returns {State}
 */
function stateOf(test, outcome) {
  if (!outcome) return "waiting";
  if (outcome.failures.length > 0) return "failed";
  if (!outcome.changes) return "passed";
  return test.stored.length > 0 ? "changed" : "new";
}

/**
 * @param {App} app
 * @param {TestFile[]} files
 */
function tally(app, files) {
  /** @type {State[]} */
  const states = files.flatMap((file) => {
    const { answer } = file.listing;
    return [
      ...testsOf(file).map((test) => stateOf(test, outcomeOf(file, test))),
      ...(answer?.obsolete ?? []).map(() => /** @type {State} */ ("gone")),
      ...(!answer || answer.mistakes.length > 0 ? /** @type {const} */ (["failed"]) : []),
    ];
  });
  const count = (/** @type {State[]} */ ...some) => states.filter((x) => some.includes(x)).length;
  const [waiting, failed, unsettled] = [
    count("waiting"),
    count("failed"),
    count("new", "changed", "gone"),
  ];
  const done = states.length - waiting;
  const parts = [
    `${count("passed")} passed`,
    failed && `${failed} failed`,
    unsettled && `${unsettled} to review`,
  ];
  const tone = failed ? "failed" : unsettled ? "changed" : waiting ? "waiting" : "passed";
  const again = () => {
    forgetOutcomes();
    app.redraw();
  };
  return h(
    `div.tally.${tone}`,
    {},
    h(
      "h2",
      { id: "tally" },
      waiting ? `Running test ${done + 1} of ${states.length}…` : parts.filter(Boolean).join(", "),
    ),
    h("button.chip", { id: "run-again", onclick: again }, "Run again"),
    h("progress.bar", { value: done / states.length, "aria-label": "Tests run" }),
    h("p.unseen", { role: "status" }, waiting === 0 && parts.filter(Boolean).join(", ")),
  );
}

/**
 * What needs attention comes first.
 * @param {App} app
 * @param {TestFile} file
 */
function fileSection(app, file) {
  const { module, snapshotFile, listing } = file;
  const runs = testsOf(file).map((test) => ({ test, outcome: outcomeOf(file, test) }));
  const obsolete = listing.answer?.obsolete ?? [];
  const isFine = (/** @type {(typeof runs)[0]} */ { test, outcome }) =>
    ["passed", "waiting"].includes(stateOf(test, outcome));
  const items = [...runs.filter((run) => !isFine(run)), ...runs.filter(isFine)].map(
    ({ test, outcome }) =>
      item(app, file, stateOf(test, outcome), test.title, `line ${test.line}`, outcome),
  );
  const gone = obsolete.map(({ heading, changes }) =>
    item(app, file, "gone", heading.replace(/^test "(.*)"$/, "$1"), "", {
      heading,
      changes,
      failures: [],
      lines: [],
    }),
  );
  const passing = runs.flatMap(({ outcome }) => (outcome?.failures.length === 0 ? [outcome] : []));
  const unsettled = obsolete.length + passing.filter(({ changes }) => changes).length;
  const acceptAll = () =>
    accept(app, file, [...passing, ...obsolete.map(({ heading }) => ({ heading, lines: [] }))]);
  const disabled = runs.some(({ outcome }) => !outcome);
  const kept = snapshotFile === null ? undefined : app.files.text(snapshotFile);
  const name = snapshotFile?.split("/").at(-1) ?? "";
  return h(
    "section",
    {},
    h(
      "div.actions",
      {},
      h("h3", {}, module, h("span.note", {}, counted(runs.length, "test"))),
      unsettled > 1 &&
        h("button.main", { disabled, onclick: acceptAll }, `Accept all ${unsettled}`),
      kept !== undefined &&
        h("button.chip", { onclick: () => download(name, kept) }, `Download ${name}`),
    ),
    kept !== undefined &&
      h(
        "p.note",
        {},
        withInlineCode(
          `The snapshots are kept in this browser. For \`wgr test\`, save \`${name}\` beside the rules.`,
        ),
      ),
    snapshotFile === null &&
      passing.some(({ lines }) => lines.length > 0) &&
      h("p.note", {}, withInlineCode(UNCOMPARED)),
    diagnosticList(listing.mistakes ?? listing.answer.mistakes),
    h("ul.test-list", {}, items, gone),
  );
}

/**
 * @param {App} app
 * @param {TestFile} file
 * @param {State} state
 * @param {string} title
 * @param {string} place
 * @param {TestOutcome | undefined} outcome
 */
function item(app, file, state, title, place, outcome) {
  const { mark, label } = STATES[state];
  const verb = state === "gone" ? "Remove" : "Accept";
  const isQuiet = state === "passed" || state === "waiting";
  return h(
    `li.${state}`,
    {},
    h(
      "p",
      {},
      h("span.mark", { "aria-hidden": "true" }, mark),
      h("span.title", {}, title),
      h(isQuiet ? "span.unseen" : "span.state", {}, label),
      h("span.note", {}, place),
    ),
    diagnosticList(outcome?.failures ?? []),
    outcome?.changes &&
      h(
        "div.changes",
        {},
        outcome.changes.map(change),
        h(
          "button.chip",
          { "aria-label": `${verb}: ${title}`, onclick: () => accept(app, file, [outcome]) },
          verb,
        ),
      ),
  );
}

/** @param {SnapshotChange} snapshot */
function change({ question, rows }) {
  const isOld = rows.some(({ before }) => before !== null);
  const cells = rows.map(({ outcome, before, after }) => [
    outcome,
    ...(isOld ? [before ?? "–"] : []),
    h(isOld && before !== after ? "td.differs" : "td", {}, after ?? "–"),
  ]);
  const headings = [h("code", {}, question), ...(isOld ? ["Before"] : []), "Now"];
  return table(`The odds of ${question}`, headings, cells);
}

/**
 * @param {App} app
 * @param {TestFile} file
 * @param {{ heading: string, lines: string[] }[]} all
 */
function accept(app, { module, snapshotFile }, all) {
  const accepted = Object.fromEntries(all.map(({ heading, lines }) => [heading, lines]));
  // The button is about to go.
  document.getElementById("stage")?.focus({ preventScroll: true });
  accepting = accepting.then(async () => {
    /** @type {Reply<{ text: string | null }>} */
    const reply = await app.call("accept-snapshots", { module, with: [], accepted });
    if (!reply.answer) return app.toast(`Nothing was accepted: ${reply.mistakes[0].message}.`);
    if (snapshotFile === null || reply.answer.text === null) return;
    const before = app.files.text(snapshotFile);
    app.files.write(snapshotFile, reply.answer.text);
    app.toast(
      `Accepted into ${snapshotFile}.`,
      before === undefined ? undefined : () => app.files.write(snapshotFile, before),
    );
    app.redraw();
  });
}

// The replies for best play, a game against it, balance and tests.

import type { Chart, Diagnostic, Reply, Roll, SelectOption } from "../types.js";

export type Finding =
  | { kind: "flaw" | "remark" | "caveat"; text: string }
  | { kind: "rule"; text: string; rows: [condition: string, action: string][]; otherwise: string };

export interface DecisionSummary {
  label: string;
  player: string;
  situations: number;
  /** `cost` is `loss` in words, unless that is 0. */
  ways: { label: string; value: string; loss: number; cost: string | null }[];
  findings: Finding[];
}

export interface Best extends Chart {
  summary: {
    goal: string;
    isChance: boolean;
    value: string;
    decisions: DecisionSummary[];
    remarks: string[];
  };
}

export interface Move {
  label: string;
  isSecret: boolean;
  /** The option that was taken, as the address has it. */
  choice: string;
  /** `worth` is null if play may then never end. `share` is given only in a mixture. */
  options: { label: string; worth: string | null; isBest: boolean; share: string | null }[];
  taken: number;
  best: number;
  cost: string | null;
}

export interface VisibleValue {
  caller: string | null;
  name: string;
  field: string | null;
  text: string;
  isChanged: boolean;
}

export interface Turn {
  label: string;
  isSecret: boolean;
  values: VisibleValue[];
  options: SelectOption[];
}

export interface Playthrough {
  goal: string;
  hasGoal: boolean;
  isChance: boolean;
  wantsMost: boolean;
  sides: SelectOption[];
  side: SelectOption;
  moves: Move[];
  cost: string | null;
  pending: Turn | null;
  score: { isWon?: boolean; text?: string } | null;
  linesSeen: number;
}

export interface Played extends Roll {
  hasDice: boolean;
  summary: Playthrough;
}

export interface Figure {
  value: number;
  text: string;
}

/** Types are referred to by position. */
export interface BalanceSummary {
  advice: string[];
  remarks: string[];
  edgeNote: string;
  types: {
    name: string;
    text: string;
    meanEdge: Figure;
    share: Figure;
    outclassedBy: number[];
    edges: Figure[];
  }[];
  ranking: number[];
  circles: { types: number[]; edge: string }[];
  prices: {
    /** The listed, fair and rounded costs; then any formula's, and its misfit. */
    rows: string[][];
    isChanged: boolean;
    formula: string | null;
    formulaNote: string;
    lopsided: { types: number[]; edge: string }[];
  } | null;
}

export interface Balance extends Chart {
  summary: BalanceSummary;
  houseRule?: Reply<string>;
}

export interface TypeColumn {
  name: string;
  isYesNo: boolean;
  values: number[];
}

export interface SnapshotChange {
  question: string;
  rows: { outcome: string; before: string | null; after: string | null }[];
}

export interface ListedTest {
  heading: string;
  title: string;
  line: number;
  stored: string[];
}

export interface TestListing {
  stamp: string;
  tests: ListedTest[];
  obsolete: { heading: string; changes: SnapshotChange[] }[];
  /** Why the snapshots cannot be read. */
  mistakes: Diagnostic[];
}

export interface TestFile {
  module: string;
  snapshotFile: string | null;
  command: string;
  listing: Reply<TestListing>;
}

export interface TestOutcome {
  heading: string;
  failures: Diagnostic[];
  lines: string[];
  changes: SnapshotChange[] | null;
}

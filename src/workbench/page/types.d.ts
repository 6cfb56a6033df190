// What the page's modules pass to one another, and what the host sends them.

import type { Workspace } from "./files/workspace.js";

/** A name and a value, as on the command line: `["attacker.vbu", "6"]`. */
export type Setting = [name: string, value: string];

/** The state encoded in the URL. */
export interface Question {
  module: string | null;
  rule: string | null;
  settings: Setting[];
  view: string | null;
  of: string | null;
  given: string | null;
  figure: string | null;
  rows: string | null;
  rowValues: string | null;
  columns: string | null;
  columnValues: string | null;
  seed: string | null;
  /** The play that is held fixed, each as `WHAT=HOW`. */
  play: string[];
  /** A game against best play. Its seed is its own, so that no roll gives its dice away. */
  gameSeed: string | null;
  side: string | null;
  choices: string | null;
  /** A balance: its two inputs with a comma between, and the types that it leaves out. */
  sides: string | null;
  without: string[];
  success: string | null;
  /** With a cost, the types fight at equal points. */
  cost: string | null;
  points: string | null;
  numbers: string | null;
  pin: string | null;
  formula: string[];
  /** The house rules in force. */
  with: string[];
  /** The file that is being edited. */
  file: string | null;
  /** A house rule's text, which is made into one of `files` at once. */
  house: string | null;
  /** The files that came in the address, packed. */
  files: string | null;
}

/** A list entry: a display label, and the wgr source that it stands for. */
export interface SelectOption {
  label: string;
  text: string;
}

/** A ready-made constant. `text` is its name. */
export interface Preset extends SelectOption {
  value: string;
}

export type FieldKind =
  | { kind: "whole"; low: number | null; high: number | null }
  | { kind: "choice"; name: string; choices: SelectOption[] }
  | { kind: "record"; fields: Field[]; presets: Preset[] }
  | { kind: "list"; item: Field; presets: Preset[] }
  | { kind: "fraction" | "yes_no" | "pool" | "formula" };

/** A parameter, a record's field or a list's item. */
export interface Field {
  name: string;
  label: string;
  /** As HTML. */
  doc: string;
  shape: FieldKind;
  default: string | null;
  /** A literal initial value, for when the default is missing or is a formula. */
  start: string;
}

/** What a field holds. A formula is any text that the field's own control cannot show. */
export type Value =
  { kind: "plain" | "formula"; text: string } | { kind: "group"; parts: Value[]; preset?: string };

/** One player's making of the decisions with one label. */
export interface Decision {
  player: SelectOption;
  label: string;
  hasHabit: boolean;
}

export interface Rule {
  name: string;
  label: string;
  doc: string;
  /** Whether it starts with what a player wants. */
  isGame: boolean;
  /** That line, unless it is a script's. */
  goal: string | null;
  decisions: Decision[];
  inputs: Field[];
  /** The expressions offered for charts, and for heat maps. */
  parts: SelectOption[];
  figures: SelectOption[];
  /** The words that the result's parts can come to. */
  words: SelectOption[];
  /** For each list in the result, the options for one item, with `#` for its number. */
  lists: { list: string; parts: SelectOption[]; figures: SelectOption[] }[];
}

export interface Diagnostic {
  code?: string;
  severity: "error" | "warning";
  message: string;
  help: string | null;
  notes: string[];
  file: string | null;
  line: number | null;
  cell: string | null;
  excerpt: string | null;
}

export interface Game {
  title: string;
  doc: string;
  groups: { label: string; rules: SelectOption[] }[];
  rule: Rule | null;
  warnings: Diagnostic[];
  /** House rules with errors are not applied. */
  houseMistakes: Diagnostic[];
}

export interface ModuleEntry {
  module: string;
  title: string;
  summary: string;
  /** The whole introduction. */
  words: string;
  /** The modules that it extends. */
  bases: string[];
}

export interface Library {
  groups: { label: string; modules: ModuleEntry[] }[];
}

/** Typed text, or bytes. */
export type Contents = string | { base64: string };

/** What `wgr serve` was given. */
export interface Folder {
  name: string;
  /** The rule files. */
  files: string[];
  isComplete: boolean;
  /** Changes whenever a file does. */
  stamp: string;
}

export interface Chart {
  svg: string;
  csv: string;
  text: string;
  command: string;
}

export type Face = number | string | boolean;

export interface Die {
  face: Face;
  rerolled?: Face[];
  changed_from?: Face;
  added?: Face[];
  brought_extra?: boolean;
  fate: "kept" | "dropped" | "counted";
}

export interface Pool {
  shown: Die[];
  left_out: number;
}

export interface Step {
  kind: string;
  parts: {
    text?: string;
    dice?: Pool;
    pool?: Pool;
    value?: string;
    result?: string;
    aside?: string;
  }[];
  house_rule?: string;
  steps?: Step[];
}

export interface Roll {
  story: Step[];
  steps: Step[];
  outcome: SelectOption[];
  failure: Diagnostic | null;
  command: string;
}

export type Reply<T> =
  | { answer: T; mistakes?: never; isStopped?: never }
  | { answer?: never; mistakes: Diagnostic[]; isStopped?: true };

/** What answers the page's requests: `wgr serve`, or the site's workers. */
export interface Host {
  /** It never rejects. After an abort, its result is ignored. */
  call(route: string, body: object, signal: AbortSignal): Promise<Reply<any>>;
  /** For a host with a disk. The folder is null when the host has stopped. */
  watch?(onChange: (folder: Folder | null) => void): void;
  /** Takes the place of the plain text area. */
  createEditor?: import("./editor/types.js").EditorFactory;
  /** One HTML file that holds the whole workbench, and starts with `packed`. */
  offlinePage?(packed: { address: string; files: string; title: string }): Promise<Blob>;
  packed?: { address: string; files: string };
}

export type Child = Node | string | null | undefined | false;

/** The state and actions passed to every component. */
export interface App {
  question: Question;
  /** The question's module, or on the front page the file that is typed there. */
  module: string;
  hasHouseRules: boolean;
  /** The file whose editor stands beside the view. */
  inEditor?: string;
  /** The last good description of the module, if there has been one. */
  game: Game | null;
  /** Why the module fails to load now. */
  loadErrors: Diagnostic[] | undefined;
  host: Host;
  folder: Folder | null;
  files: Workspace;
  /** Changes that come quickly from one `source` are one step for the Back button. */
  change(changes: Partial<Question>, source?: string, options?: { replace?: boolean }): void;
  /** One request. The module, the house rules and the files are added to `body`. */
  call<T>(route: string, body: object, signal?: AbortSignal): Promise<Reply<T>>;
  /**
   * The latest reply from a route, which is called again whenever anything that it is given is new.
   * Each use of a route in one drawing needs its own `name`.
   */
  ask<T>(route: string, body: object, name?: string): Reply<T> | null;
  /** Whether the reply is to an earlier request. */
  isStale(name: string): boolean;
  stop(name: string): void;
  retry(name: string): void;
  toast(text: string, undo?: () => void): void;
  /** The width available for a chart, in pixels. */
  width: number;
  redraw(): void;
}

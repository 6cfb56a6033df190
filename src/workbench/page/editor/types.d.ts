// What the editor, its widgets and the core's editing routes pass to one another.

import type { Diagnostic } from "../types.js";

/** In UTF-16 units, as JavaScript counts. */
export interface Range {
  from: number;
  to: number;
}

/** The edits of one change are in order and disjoint, with offsets in the text before it. */
export interface Edit extends Range {
  insert: string;
}

export type Colour = [from: number, to: number, shade: string];

export interface Mistake extends Diagnostic, Range {
  /** Whether it lies in another file, so that its range is that of what leads there. */
  isElsewhere: boolean;
  fixes: { title: string; edits: Edit[] }[];
}

export interface Completions extends Range {
  /** The likeliest come first. `doc` is HTML. */
  items: { label: string; insert: string; kind: string; heading: string; doc: string }[];
}

export interface Hover extends Range {
  heading: string | null;
  /** As HTML. */
  doc: string;
  odds: string | null;
}

export interface EditorOptions {
  /** Names the document. The widget and its undo history last as long as this does. */
  id: string;
  /** A file's path, or a library module's name. */
  path: string;
  text: string;
  label: string;
  onChange?(text: string): void;
  isReadOnly?: boolean;
  /** One line tall until its text needs more. */
  isCompact?: boolean;
  /** Whether it holds rules whatever its path, and asks for dice while it is empty. */
  isScript?: boolean;
}

export interface WidgetSettings {
  /** For the element that is typed in. */
  attributes: Record<string, string>;
  placeholder: string;
  isReadOnly: boolean;
  wraps: boolean;
}

/** What a widget may ask of the editor. */
export interface WidgetServices {
  /** Called after every change to the text, whatever made it. */
  onChange(): void;
  format(): void;
  complete(offset: number, signal: AbortSignal): Promise<Completions | null>;
  hover(offset: number): Promise<Hover | null>;
  /** A mistake with the buttons for its fixes. */
  describe(mistake: Mistake): HTMLElement;
}

/** A box to type in. Its lines end in `\n`, and its marks follow its text as that changes. */
export interface Widget {
  element: HTMLElement;
  text(): string;
  configure(settings: WidgetSettings): void;
  /** One step for undo. */
  edit(edits: Edit[]): void;
  undo(): void;
  setColours(colours: Colour[]): void;
  setMistakes(mistakes: Mistake[]): void;
  /** Takes the focus, and scrolls to the range. */
  select(range: Range): void;
  focus(): void;
  revealCursor(): void;
}

export type EditorFactory = (text: string, services: WidgetServices) => Widget;

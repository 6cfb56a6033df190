// The first lines of a new file.

/** @import { App } from "../types.js" */

import { BLANK } from "../address.js";
import { askName } from "./actions.js";
import { operand, splitPath } from "./contents.js";

const GAME = `## A volley of musketry. Change anything, and the odds follow.

enum Cover { open, hedge, wall }

## What is added to each die.
modifiers aim(veterans: Bool, cover: Cover) {
  +1 "veterans"       if veterans
  -1 "behind a hedge" if cover == hedge
  -2 "behind a wall"  if cover == wall
}

## The hits from one volley.
rule volley(figures: 1..12 = 6, veterans = no, cover: Cover = open) {
  need = 4 - aim(veterans, cover)
  figures d6.count(>= need)
}

test "half the shots hit in the open" {
  expect mean(volley(figures: 6)) == 3
}
`;

/** @param {App} app */
export function newGame(app) {
  askName("A new game", "my_game.wgr", (name) => openInEditor(app, app.files.create(name, GAME)));
}

/**
 * A game whose words are the rows of a spreadsheet.
 * @param {App} app
 * @param {string} spreadsheet
 */
export function gameFromSpreadsheet(app, spreadsheet) {
  const { folder, stem } = splitPath(spreadsheet);
  const text = `${enumLine(spreadsheet)}

## Change this to a rule of your own. A unit's figures are named by their columns: \`unit.cost\`.
rule look_up(unit: ${typeName(stem)}) = unit
`;
  openInEditor(app, app.files.create(`${folder}${stem}.wgr`, text));
}

/** The line that reads a spreadsheet of units. @param {string} spreadsheet */
export function enumLine(spreadsheet) {
  return `enum ${typeName(splitPath(spreadsheet).stem)} from ${operand(spreadsheet)}`;
}

/** `army list 2` gives `ArmyList2`. @param {string} stem */
function typeName(stem) {
  const words = stem.match(/[\p{L}\p{Nd}]+/gu) ?? [];
  const name = words.map((word) => word.replace(/^./u, (first) => first.toUpperCase())).join("");
  return /^\p{Lu}/u.test(name) ? name : "Unit";
}

/**
 * @param {App} app
 * @param {string} module
 */
export function openInEditor(app, module) {
  app.change({ ...BLANK, module, view: "source" });
}

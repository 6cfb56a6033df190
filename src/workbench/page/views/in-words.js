// The expressions of goals and rules of thumb, as a person would say them.

import { spaced } from "../steps.js";

/** @param {string} expression */
export function inWords(expression) {
  return spaced(expression)
    .replaceAll(" >= ", " ≥ ")
    .replaceAll(" <= ", " ≤ ")
    .replaceAll(" == ", " is ")
    .replaceAll(" != ", " is not ")
    .replace(/([\p{L}\p{N}.]+)\.(highest|lowest|sum)\(\)/gu, "the $2 of $1");
}

/** `red wants most result.hits` reads "red wants the highest hits". @param {string} goal */
export function goalInWords(goal) {
  const [, who, aim, rest = ""] = /^(.+? wants?) (most |least )?(.+)$/.exec(goal) ?? [];
  const wanted = rest.replace(/\bresult\.(?=[\p{L}_]+(?![\p{L}_(]))/gu, "");
  if (!who) return spaced(goal);
  if (aim) return `${spaced(who)} the ${aim === "most " ? "highest" : "lowest"} ${inWords(wanted)}`;
  const [, name, word = "yes"] = /^([\w.]+)(?: == (\w+))?$/.exec(wanted) ?? [];
  const article = name === "result" ? "the " : "";
  return spaced(name ? `${who} ${article}${name} to be ${word}` : `${who}: ${inWords(wanted)}`);
}

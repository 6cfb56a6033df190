// Finds games by the words that a wargamer would try.

/** Each name for a period or a war, and the one word that they all become. */
const SPELLINGS = /** @type {const} */ ([
  [/\b(ww ?(2|ii)|world war (2|ii|two)|second world war|19(39|4[0-5]))\b/g, "ww2"],
  [/\b(ww ?(1|i)|world war (1|i|one)|first world war|great war|191[4-8])\b/g, "ww1"],
  [/\b(acw|american civil war)\b/g, "acw"],
  [/\b(ecw|english civil wars?)\b/g, "ecw"],
  [/\b(awi|american (revolution|war of independence))\b/g, "awi"],
  [/\b(syw|seven years war)\b/g, "syw"],
  [/\b(medi(ae|e)val|middle ages)\b/g, "medieval"],
  [/\b(20th|twentieth)\b/g, "twentieth"],
]);

/**
 * Whether every word that was typed is in the text, whatever its case, accents or plural.
 * @param {string} typed
 * @param {string} text
 */
export function matches(typed, text) {
  const plain = simplify(text);
  const haystack = `${plain} ${standardise(plain)}`;
  const words = standardise(simplify(typed)).split(" ");
  return words.every((word) => haystack.includes(word.replace(/(?<=...)s$/, "")));
}

/** @param {string} text */
function simplify(text) {
  const bare = text.normalize("NFD").replace(/[\p{M}'’]/gu, "");
  return bare.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, " ");
}

/** @param {string} text */
function standardise(text) {
  return SPELLINGS.reduce((result, [pattern, word]) => result.replace(pattern, word), text);
}

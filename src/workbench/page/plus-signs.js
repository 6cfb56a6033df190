// Reads and writes the `key=value` pairs of an address, in which `+` may be a plus or a space.
//
// The page writes `%20` and `%2B`, and so no `+` at all. But bookmarks hold addresses in form
// encoding, where it is a space, and people write `?rule=2d6+3`. So each `+` is read as a space
// wherever a bookmark could have meant one, and as a plus where only that makes sense.

/** Their values are expressions, in which two names never stand side by side. */
const EXPRESSION_KEYS = ["rule", "of", "given", "figure"];
const KEYWORDS = new Set(
  `and or not if then else in for match with return repeat until while fail say dice use as const
   rule choose chooses want wants secretly usually from most least`.split(/\s+/),
);

/** Form encoding escapes these marks, but a browser leaves them as they were typed. */
const ESCAPED_MARK = /%(0A|2[89BCF]|3[AD]|5[BD]|7[BD])/i;
const FORM_ENCODED = /^[\w*.+%-]*$/;
const ARITHMETIC = /^(?=.*\d)[-+*.\ddD]+$/;
const OPERAND_BEFORE = /([\p{ID_Continue}]+|[)\]}"])$/u;
const OPERAND_AFTER = /^([\p{ID_Continue}]+|[(["])/u;
const DIE = /^[dD](\d+|F)?$/;

/** @param {string[][]} pairs */
export function encodePairs(pairs) {
  return new URLSearchParams(pairs).toString().replaceAll("+", "%20");
}

/**
 * @param {string} written A query or a fragment, with or without its `?` or `#`.
 * @returns {[string, string][]}
 */
export function decodePairs(written) {
  const pairs = written.replace(/^[?#]/, "").split("&").filter(Boolean);
  // Every bookmark's query names a module.
  const mayBeBookmark = !written.startsWith("?") || pairs.some((x) => x.startsWith("module="));
  return pairs.map((pair) => {
    const [key, ...rest] = pair.split("=");
    return [decode(key.replaceAll("+", " ")), decodeValue(key, rest.join("="), mayBeBookmark)];
  });
}

/** Leaves each `+`, and any `%` that starts no escape. @param {string} text */
function decode(text) {
  return new URLSearchParams(`x=${text.replaceAll("+", "%2B")}`).get("x") ?? "";
}

/**
 * @param {string} key
 * @param {string} raw
 * @param {boolean} mayBeBookmark
 */
function decodeValue(key, raw, mayBeBookmark) {
  if (/%20| /.test(raw)) return decode(raw);
  const pieces = raw.split("+").map(decode);
  const isEncoded = FORM_ENCODED.test(raw);
  if (isEncoded && ESCAPED_MARK.test(raw)) return pieces.join(" ");

  const isByHand = !isEncoded || !mayBeBookmark;
  // Elsewhere a space may be part of a word, as in `tank=Panzer+4`, or of a file's name.
  const isCode = EXPRESSION_KEYS.includes(key) || ARITHMETIC.test(raw);
  const gaps = pieces.slice(1).map((_, at) => {
    const [before, after] = [pieces.slice(0, at + 1), pieces.slice(at + 1)];
    return classify(before.join("+"), after.join("+"), isByHand);
  });
  // Whoever writes one space as `+` writes them all so.
  const writesSpaces = !isByHand || gaps.includes("space");
  /** @type {Record<Gap, boolean>} */
  const isPlus = {
    plus: true,
    space: false,
    sum: isCode || !writesSpaces,
    count: !writesSpaces,
  };
  return pieces.reduce((text, piece, at) => text + (isPlus[gaps[at - 1]] ? "+" : " ") + piece);
}

/**
 * What a `+` stands between. A `sum` has an operand on each side, and a `count` has a die on its
 * right, so that `n+d6` may be `n d6`.
 * @typedef {"plus" | "space" | "sum" | "count"} Gap
 */

/**
 * @param {string} before
 * @param {string} after
 * @param {boolean} isByHand
 * @returns {Gap}
 */
function classify(before, after, isByHand) {
  const isQuoted = before.split('"').length % 2 === 0;
  if (isQuoted || /#[^\n]*$/.test(before)) return "space";
  // The middle of `a+++b`, the sign in `add++1`, and the end of `count(5+)`.
  if (isByHand && /[^+]\+$/.test(before) && /^(\+[^+]|\d)/.test(after)) return "plus";
  if (isByHand && /\d$/.test(before) && /^([),\]]|$)/.test(after)) return "plus";

  const [left, right] = [OPERAND_BEFORE.exec(before)?.[0], OPERAND_AFTER.exec(after)?.[0]];
  if (!left || !right || KEYWORDS.has(left) || KEYWORDS.has(right)) return "space";
  return DIE.test(right) && (right.length > 1 || after[1] === "(") ? "count" : "sum";
}

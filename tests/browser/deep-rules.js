// Rules that recurse in each way that wgr does, as deep as is asked.

/** @typedef {(depth: number) => string | Record<string, string>} Shape The text of `a.wgr`, or files. */

/** @type {(count: number, line: (at: number) => string) => string} */
const lines = (count, line) => Array.from({ length: count }, (_, at) => line(at + 1)).join("\n");

/** @type {(open: string, core: string, close: string) => (depth: number) => string} */
const nest = (open, core, close) => (depth) => open.repeat(depth) + core + close.repeat(depth);

/** @type {(rule: string) => Shape} */
const calling = (rule) => (depth) => `rule f(n: Int) -> Int ${rule}\nf(${depth})`;

/** @type {(line: (at: number) => string) => Shape} */
const layered = (line) => (depth) => {
  const layers = Array.from({ length: depth }, (_, at) => [`h${at + 1}.wgr`, line(at)]);
  const top = `${line(depth)}\nd6`;
  return { ...Object.fromEntries(layers), "h0.wgr": "const c = 1", "a.wgr": top };
};

/** A script for this expression's odds, which are too much work to be exact. */
export const sampled = (/** @type {string} */ expression) =>
  `value = ${expression}\nif d1000000 * d1000000 == 7777777 then value + 1 else value`;

/**
 * Each with a depth that a browser has room for, and about the greatest that the command allows.
 * @type {Record<string, [Shape, number, number]>}
 */
export const SHAPES = {
  calls: [calling("= if n == 0 then 0 else max(d2, f(n - 1))"), 50, 1990],
  "calls in loops": [
    calling("{\nx = 0\nfor _ in 1..d1 { if n > 0 then x = max(d2, f(n - 1)) }\nx\n}"),
    50,
    1990,
  ],
  "calls in lists": [calling("= if n == 0 then d2 else [f(n - i) for i in 1..d1].sum()"), 50, 1990],
  "calls in dice": [calling("= if n == 0 then 1 else (f(n - 1) d2).highest()"), 50, 1990],
  "calls with a story": [
    calling('{\nx = d2\nsay "Level {n} rolls {x}."\nif n == 0 then x else max(x, f(n - 1))\n}'),
    50,
    1990,
  ],
  "calls in a brace": [
    (n) => `rule f(n: Int) -> Int = if n == 0 then 0 else 1 + f(n - 1)\nsay "{f(${n})}"\nd6`,
    50,
    1990,
  ],
  "calls in a constant": [
    (n) => `rule f(n: Int) -> Int = if n == 0 then 0 else 1 + f(n - 1)\nconst c = f(${n})\nc + d6`,
    50,
    1990,
  ],
  "rules, first to last": [
    (n) => `rule r0() = d2\n${lines(n, (i) => `rule r${i}() = max(d2, r${i - 1}())`)}\nr${n}()`,
    50,
    1990,
  ],
  "rules, last to first": [
    (n) => `${lines(n, (i) => `rule r${i}() = max(d2, r${i + 1}())`)}\nrule r${n + 1}() = d2\nr1()`,
    50,
    1990,
  ],
  "rules in a loop over cards": [
    (n) =>
      `rule r0() = 1\n${lines(n, (i) => `rule r${i}() = r${i - 1}()`)}\nx = 0\n` +
      `for card in draw([1, 2, 3], 2) { x += card * r${n}() }\nx`,
    50,
    1990,
  ],
  constants: [
    (n) => `${lines(n, (i) => `const c${i} = c${i + 1} + 1`)}\nconst c${n + 1} = 0\nc1 + d6`,
    50,
    5000,
  ],
  defaults: [
    (n) =>
      `rule f(p0: Int = 1,\n${lines(n, (i) => `p${i}: Int = p${i - 1},`)}\n) = p${n} + d6\nf()`,
    50,
    5000,
  ],
  records: [
    (n) => `${lines(n, (i) => `record R${i} { x: R${i + 1} }`)}\nrecord R${n + 1} { x: Int }\nd6`,
    50,
    5000,
  ],
  brackets: [nest("(", "d6", ")"), 50, 495],
  sums: [nest("", "d6", " + d1"), 50, 495],
  "sums in brackets": [nest("d1 + (", "d6", ")"), 50, 245],
  arguments: [(n) => `rule f(x: Int) = x\n${nest("f(", "d6", ")")(n)}`, 50, 495],
  methods: [nest("", "(2d6)", ".keep(2+)"), 50, 245],
  conditions: [nest("if d2 == 1 { ", "d6", " } else { 0 }"), 50, 245],
  loops: [(n) => `x = 0\n${nest("for _ in 1..d1 { ", "x = d6", " }")(n)}\nx`, 50, 245],
  comprehensions: [nest("[", "d2", " for _ in 1..1].sum()"), 50, 160],
  matches: [nest("match d2 { 1 => 0, _ => ", "d6", " }"), 50, 245],
  "else if": [
    (n) => `x = d${n}\n${lines(n, (i) => `if x * x == ${i} then 1 else`).replaceAll("\n", " ")} 0`,
    50,
    490,
  ],
  "early returns": [
    (n) =>
      `rule f(k: Int) {\n${lines(n, (i) => `if k == ${i} then return ${i % 7}`)}\n0\n}\nf(d6000)`,
    50,
    5000,
  ],
  table: [
    (n) =>
      `table t(k: 1..${n}) {\n| k | v |\n${lines(n, (i) => `| ${i} | ${i % 7} |`)}\n}\nt(d${n})`,
    50,
    5000,
  ],
  keys: [
    (n) => `x = d2\nmatch (${"x, ".repeat(n)}x) {\n(${"1, ".repeat(n)}1) => 1\n_ => 0\n}`,
    50,
    5000,
  ],
  modifiers: [
    (n) => `modifiers m(k: Int) {\n${lines(n, (i) => `+1 "line ${i}" if k > ${i}`)}\n}\nm(d6)`,
    50,
    5000,
  ],
  "house rules": [layered((at) => `extends "h${at}.wgr"\nconst c${at} = 1`), 50, 995],
  imports: [layered((at) => `use "h${at}.wgr"`), 50, 2000],
  "turns of a game": [
    (n) =>
      `rule g(n: Int = ${n}) -> Int {\nyou want most result\nx = 0\nfor _ in 1..n {\n` +
      `y = d2\nx = you choose "keep" from [x, y]\n}\nx\n}\ng()`,
    50,
    1990,
  ],
  "branches of a game": [
    (n) =>
      `rule g() {\nyou want result\nx = you choose "x" from 1..2\n` +
      `${lines(n, (i) => `if x + d2 == ${i + 3} then return no`)}\nx > 1\n}\ng()`,
    50,
    2000,
  ],
  "else if in a game": [
    (n) =>
      `rule g() {\nyou want result\nx = d6\n` +
      `${lines(n, (i) => `if x * x == ${i + 9} then no else`).replaceAll("\n", " ")} you choose "x" from [yes, no]\n}\ng()`,
    50,
    490,
  ],
  "calls in a game": [
    (n) =>
      `rule f(n: Int) -> Int = if n == 0 then 0 else max(d2, f(n - 1))\n` +
      `rule g() {\nyou want result\nx = you choose "x" from 1..2\nx == f(${n})\n}\ng()`,
    50,
    1990,
  ],
};

/** @type {(shape: Shape, depth: number) => Record<string, string>} */
export function filesOf(shape, depth) {
  const made = shape(depth);
  return typeof made === "string" ? { "a.wgr": made } : made;
}

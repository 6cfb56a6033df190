// What a `+` means in an address.

import assert from "node:assert/strict";
import { test } from "node:test";

import { decodePairs, encodePairs } from "../../src/workbench/page/plus-signs.js";

/** @type {[string, string][]} */
const BOOKMARKED = [
  ["rule", "2d6 + 3"],
  ["rule", "3 d6"],
  ["rule", "d6 d6"],
  ["rule", "n d6.count(5+)"],
  ["rule", "if fresh then 2 else 1"],
  ["of", "hit and not saved"],
  ["of", "a - b * 2"],
  ["of", "hits > 2 "],
  ["given", "weapon in  heavy"],
  ["figure", "loser == defender"],
  ["tank", "Panzer 4"],
  ["weapon", '"heavy bolter"'],
  ["weapon", "épée longue"],
  ["bonus", " 1"],
  ["attacker", "(vbu: 6, kind: light horse)"],
  ["module", "old games/1 2.wgr"],
  ["row-values", "1 .. 6"],
  ["house", "extends impetus"],
  ["house", 'amend aim {\n  add +1 "a b"  # 100% & more\n}'],
];

test("an address in form encoding keeps its meaning, and so does one that the page writes", () => {
  for (const pair of BOOKMARKED) {
    /** @type {[string, string][]} */
    const pairs = [["module", "impetus"], pair];
    for (const written of [new URLSearchParams(pairs).toString(), encodePairs(pairs)])
      for (const mark of "?#") assert.deepEqual(decodePairs(mark + written), pairs, written);
    assert.doesNotMatch(encodePairs(pairs), /\+/);
  }
});

test("a plus that is written by hand stays one", () => {
  for (const [address, meant] of [
    ["?rule=2d6+3", "2d6+3"],
    ["?module=impetus&rule=2d6+3", "2d6+3"],
    ["?rule=d6+d8", "d6+d8"],
    ["?rule=3d6+2%3E2d8", "3d6+2>2d8"],
    ["?rule=2d6%20+%203", "2d6 + 3"],
    ["?rule=2d6+++3", "2d6 + 3"],
    ["?module=impetus&rule=(d6+d6)/2", "(d6+d6)/2"],
    ["?rule=6d6.count(5+)", "6d6.count(5+)"],
    ["?module=impetus&bonus=1+2", "1+2"],
    ["?module=impetus&attacker=(vbu:4+1)", "(vbu:4+1)"],
    ["#of=a+b", "a+b"],
    ["#of=a.hits+b.hits>=2", "a.hits+b.hits>=2"],
    ["#of=if+won+then+a+1+else+0", "if won then a+1 else 0"],
    ["#of=loser+==+defender", "loser == defender"],
    ["#row-values=open,+fort", "open, fort"],
    ["#house=amend%20aim%20{%20add%20+1%20%22x%22%20}", 'amend aim { add +1 "x" }'],
    ["#house=amend+aim+{+drop+%22large+unit%22+}", 'amend aim { drop "large unit" }'],
    ["#house=amend+aim+{+add++1+%22x%22+}", 'amend aim { add +1 "x" }'],
    ["#of=100%", "100%"],
  ])
    assert.equal(decodePairs(address).at(-1)?.[1], meant, address);
});

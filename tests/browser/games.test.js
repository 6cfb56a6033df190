// Best play, a game against it, balance and tests.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";

import { charts, downloaded, launch, passesAxe, shows, stored, workbench } from "./support.js";

const browser = await launch();
after(() => browser.close());

const GAMES = `enum Player { red, blue }
rule plain() = d6
rule gamble() {
  you want most result
  face = d6
  if (you choose "re-roll" usually face == 1) then d6 else face
}
rule dare() {
  red wants result
  boost = red chooses "boost" from 0..1
  need = blue chooses "need" from 3..4
  bar = blue chooses "bar" from 0..1
  d6 + boost >= need + bar
}`;

const ARMIES = `enum Troop {
  | troop     | skill | cost |
  | levy      | 0     | 10   |
  | old_guard | 1     | 10   |
  | giants    | 2     | 10   |
}
enum Side { defender, attacker }
rule alone(troop: Troop) = d6 + troop.skill
rule duel(attacker: Troop, defender: Troop) {
  loser = if d6 + attacker.skill - defender.skill >= 4 then Side.defender else Side.attacker
  (lucky: d6 == 6, loser: loser)
}
rule charge(mover: Side, target: Side, ours: Troop, theirs: Troop) {
  if mover == attacker then fail "only the defender may sally"
  d6 + ours.skill > 3
}
rule clash(ours: Troop, theirs: Troop, turn: 1..3 = 1, our_men: 0..20 = 6, their_men: 0..20 = 6) =
  turn * (our_men * (1 + ours.skill) - their_men * (1 + theirs.skill))`;

const SUITE = `const sides = 2
test "holds" { expect chance(d6 == 6) == 1/6 }
test "breaks" { expect sides + 1 == 4 }
test "coin" { snapshot d(sides) }
test "spinner" { snapshot d4 > 1 }`;

test("only a game has best play, which is set against habit and random play", async (t) => {
  const { page } = await workbench(t, browser, { "games.wgr": GAMES });
  await page.goto("/?module=games.wgr&rule=plain");
  await charts(page, /%/);
  assert.equal(await page.locator("#view-best, #view-play, #view-balance, #plays").count(), 0);
  await page.goto("/?module=games.wgr&rule=gamble");
  await page.getByRole("link", { name: "Best play" }).click();
  await shows(page, ".headline", /4\.250You want the highest result/);
  await shows(page, ".worths", /By habit3\.9170\.333At random3\.5000\.750/);
  await shows(page, ".thumb", /face ≤ 3/);
  assert(await page.locator(".chart svg").isVisible());
  await passesAxe(page);
});

test("play that is held is kept in the address, and the odds follow it", async (t) => {
  const { page } = await workbench(t, browser, { "games.wgr": GAMES });
  await page.goto("/?module=games.wgr&rule=dare#view=best");
  // A d6 + 1 must make 5; against a bar at random, 4 half the time.
  await shows(page, ".headline", /50\.00%/);
  await page.getByLabel("Blue: Bar").selectOption("random");
  await shows(page, ".headline", /58\.33%/);
  await page.getByRole("link", { name: "Odds" }).click();
  await page.reload();
  await charts(page, /58\.33%/);
  await shows(page, ".command", /--play '?blue:bar=random/);
});

test("a game is played by keyboard, with each mistake priced and then taken back", async (t) => {
  const { page } = await workbench(t, browser, { "games.wgr": GAMES }, 390);
  await page.goto("/?module=games.wgr&rule=dare#view=play");
  await shows(page, "#asked", /Boost/);
  await page.getByRole("button", { name: "Blue", exact: true }).click();
  await shows(page, "#asked", /Need/);
  assert.doesNotMatch((await page.locator(".play").textContent()) ?? "", /%/);
  await page.getByRole("button", { name: "3", exact: true }).press("Enter");
  await shows(page, "#verdict", /cost you 16\.67 points[^]*Best was “4”[^]*50\.00%[^]*33\.33%/);
  await passesAxe(page);
  await page.keyboard.press("Enter");
  await shows(page, "#judgement", /2 mistakes in 2 moves, which gave away 33\.33 points/);
  assert.equal(await page.evaluate(() => document.activeElement?.id), "turn");
  const die = await page.locator("#log .die").textContent();
  // Red makes a need of 3 on anything but a 1.
  await shows(page, ".ending h2", Number(die) === 1 ? /You won/ : /You lost/);
  await passesAxe(page);

  await page.getByRole("button", { name: "Take back a move" }).click();
  await shows(page, "#asked", /Bar/);
  assert.equal(await page.locator("#log .die").count(), 0);
  await page.getByRole("button", { name: "1", exact: true }).click();
  await shows(page, "#verdict", /Well chosen/);
  await page.reload();
  await shows(page, "#judgement", /1 mistake in 2 moves, which gave away 16\.67 points/);
  assert.equal(await page.locator("#log .die").textContent(), die);
  await page.getByRole("button", { name: "Play again" }).click();
  await shows(page, "#asked", /Need/);
});

test("a balance opens on the first side's success, and types can be left out", async (t) => {
  const { page } = await workbench(t, browser, { "armies.wgr": ARMIES });
  await page.goto("/?module=armies.wgr&rule=alone#view=balance");
  await shows(page, "#stage", /needs a rule with two inputs that take the same types/);
  await page.goto("/?module=armies.wgr&rule=duel");
  await page.getByRole("link", { name: "Balance" }).click();
  // Each point of skill wins one more face in six, from either side.
  await shows(page, ".matrix tbody", /^Giants·\+33\.3%\+66\.7%/);
  await passesAxe(page);
  await page.getByRole("checkbox", { name: "Giants" }).uncheck();
  await page.reload();
  await shows(page, ".ranking tbody", /^Old guard\+33\.3%100%Levy-33\.3%0%Old guard$/);
  await page.getByRole("checkbox", { name: "Levy" }).uncheck();
  await shows(page, ".answer", /Tick two types or more/);
  // The rules refuse the first pair's fights.
  await page.goto("/?module=armies.wgr&rule=charge#view=balance");
  await shows(page, ".matrix tbody", /^Giants·\+16\.7%\+33\.3%/);
});

test("fair costs are found from guessed inputs, and kept as a house rule", async (t) => {
  const { page } = await workbench(t, browser, { "armies.wgr": ARMIES });
  await page.goto("/?module=armies.wgr&rule=clash#view=balance");
  await page.getByLabel("Fight at equal points").check();
  await shows(page, "#costs", /60 points[^]*Old guard1020\.00▲ 20Giants1030\.00▲ 30/);
  await shows(page, ".command", /--cost cost --points 60 --numbers '?our_men,their_men/);
  await passesAxe(page);
  await page.getByRole("button", { name: "Keep these costs as a house rule" }).click();
  await shows(page, "#costs", /60 points[^]*Old guard2020\.0020Giants3030\.0030/);
  assert.match((await stored(page))["armies_fair_costs.wgr"], /extends "armies\.wgr"/);
});

test("tests fail in place, and accepted snapshots are the command's own", async (t) => {
  const { page, folder, run, save } = await workbench(t, browser, { "suite.wgr": SUITE });
  await page.goto("/?module=suite.wgr#view=tests");
  await shows(page, "#tally", /^1 passed, 1 failed, 2 to review$/);
  await shows(page, ".test-list .failed", /breaks[^]*suite\.wgr, line 3[^]*is 3/);
  await passesAxe(page);
  await page.getByRole("button", { name: "Accept all 2" }).click();
  await shows(page, "#tally", /^3 passed, 1 failed$/);

  const mended = SUITE.replace("= 2", "= 3");
  await save("suite.wgr", mended);
  await shows(page, "#tally", /^3 passed, 1 to review$/);
  await shows(page, ".changes tbody", /^150\.000000%33\.333333%[^]*3–33\.333333%$/);
  await page.getByRole("button", { name: "Accept: coin" }).click();
  await shows(page, "#tally", /^4 passed$/);
  const { name, bytes } = await downloaded(page.getByRole("button", { name: /suite\.snap/ }));
  assert(!fs.existsSync(path.join(folder, name)));
  run("test", "suite.wgr", "--update");
  assert.equal(String(bytes), fs.readFileSync(path.join(folder, name), "utf8"));
});

test("a library game's tests pass, and a file with none is shown how to start", async (t) => {
  const { page, run, save } = await workbench(t, browser, { "games.wgr": GAMES });
  await page.goto("/?module=push_and_pursue#view=tests");
  const [, passed] = /(\d+) passed, 0 failed/.exec(run("test", "push_and_pursue")) ?? [];
  await shows(page, "#tally", new RegExp(`^${passed} passed$`));
  await page.goto("/?module=games.wgr#view=tests");
  await shows(page, ".no-tests", /No tests yet/);
  await save("games.wgr", `${GAMES}\n${await page.locator(".no-tests pre").textContent()}`);
  await shows(page, "#tally", /^1 passed, 1 to review$/);
});

//! Generates a random game: a rule file whose expressions and statements may also be decisions.
//!
//! Every rule that decides has a parameter `n`, a `tally` and a counter of `turns`, and in a game
//! of two a player `who`. Play always ends, so that the oracle can enumerate it.

use super::generator::{Callable, ProgramGenerator};
use super::{Context, GeneratedCase, templates};

/// The budget of sequences of faces and choices.
const BUDGET: f64 = 1_500.0;

const PLAYERS: &str = "\
enum Player { north, south }
rule foe(who: Player) = if who == north then south else north";

const RESULT_KINDS: &[&str] = &["int", "bool", "int", "pair", "bool", "int", "hue"];
const OPTION_KINDS: &[&str] = &["int", "int", "int", "bool", "bool", "hue", "list", "unit", "pair"];

const TALLIES: &[&str] = &[
    "tally += $int",
    "turns += 1",
    "tally += $die",
    "tally -= $int",
    "tally += $dice.beats($pool)",
    "if $yes_or_no then tally += $die - 2",
    "if $yes_or_no { turns += 1; tally += $int }",
    "turns += abs($int)",
    "turns += clamp($int, -1, 2)",
    "if turns >= 2 then tally += $int",
    "if min(turns, 2) == 1 and $yes_or_no then turns += 2",
    "tally = $digit * tally + $int",
    "if $bool then tally = $int",
];

/// What hangs on a choice, of which `IT` is a number.
const STAKES: &[&str] = &[
    "tally += IT",
    "tally += mod(IT + $int, 3)",
    "if IT > 0 then tally += $die - $int",
    "if IT == 1 { turns += 1; tally += $die }",
    "tally += IT * ($int - 1)",
    "turns += abs(IT)",
];

/// Results that are numbers. `SUM` is a checksum of the variables.
const SCORES: &[&str] = &[
    "(tally + SUM)",
    "(tally + mod(SUM + $die, 3))",
    "(mod(SUM, 4) * $die - 2 * tally)",
    "(tally + (if turns > 1 then mod(SUM, 3) else $int))",
    "(mod(SUM + tally, 5) + turns)",
];

/// Results that are yes or no.
const VERDICTS: &[&str] = &[
    "(mod(SUM + tally, 4) > $die - 1)",
    "(SUM + tally + $die > 6)",
    "(turns <= $digit and mod(SUM + $die, 3) > 0)",
    "((turns + $die > 3) != (mod(SUM, 2) == 0))",
    "(tally >= 2 or $bool)",
];

#[derive(Default)]
pub struct GameState {
    pub may_decide: bool,
    is_duel: bool,
    has_every_habit: bool,
    /// The rules whose decisions belong to their caller's game.
    deciders: Vec<Callable>,
    /// What `--play` may say about the decisions of the rule being generated.
    plays: Vec<(String, String)>,
}

impl GeneratedCase {
    pub fn game(tape: &[u8]) -> Self {
        let mut generator = ProgramGenerator::new(tape);
        generator.allows_faults = generator.flip(15);
        (generator.game.is_duel, generator.game.has_every_habit) =
            (generator.flip(55), generator.flip(25));
        let mut items = vec![templates::PRELUDE.into(), PLAYERS.into(), generator.ladder()];
        if generator.flip(30) {
            items.push(generator.item("item"));
        }
        for number in 0..generator.below(4) {
            items.push(generator.deciding_item(&format!("play{number}")));
        }
        let has_goal = !(generator.game.has_every_habit && generator.flip(25));
        let (main, result) = generator.main_game(has_goal);
        items.push(main);
        let offered = std::mem::take(&mut generator.game.plays);
        let count = generator.pick(&[0, 0, 0, 1, 1, 2]).min(offered.len());
        let mut plays: Vec<_> = (0..count).map(|_| generator.pick(&offered)).collect();
        plays.dedup_by(|one, other| one.0 == other.0);
        Self {
            plays,
            ..Self::asking_about(&items, vec![("result".into(), result)], &mut generator)
        }
    }
}

impl ProgramGenerator<'_> {
    fn main_game(&mut self, has_goal: bool) -> (String, &'static str) {
        let result = self.pick(RESULT_KINDS);
        self.begin_rule(BUDGET);
        let mut lines = Vec::from_iter(has_goal.then(|| self.goal(result, &["north", "south"])));
        lines.push("tally = 0; turns = 0".into());
        if self.game.is_duel {
            lines.push(self.pure("who = if $bool then north else south"));
        }
        for _ in 0..self.pick(&[1, 1, 0, 2]) {
            lines.push(self.with_budget_cap(9.0, Self::initial_roll));
        }
        let statements = 2 + self.below(4);
        let body = self.deciding_body(statements, 2, result);
        let ty = templates::type_of(result).unwrap_or_default();
        (format!("rule main(n: Int) -> {ty} {{\n{}\n{body}\n}}", lines.join("\n")), result)
    }

    /// A rule that decides, perhaps by tail recursion, or a game of its own.
    fn deciding_item(&mut self, name: &str) -> String {
        let (budget, shape) = (self.pick(&[6.0, 12.0, 36.0]), self.below(5));
        let (is_game, is_recursive) = (shape == 3, shape == 4);
        let result = if is_recursive { "int" } else { self.pick(RESULT_KINDS) };
        let (kind, ty) = self.declarable_kind();
        self.begin_rule(budget);
        self.declare("a", kind, false);
        let (who, players) = match self.game.is_duel {
            true => (", who: Player", &[", who", ", foe(who)", ", south"][..]),
            false => ("", &[""][..]),
        };
        let result_type = templates::type_of(result).unwrap_or_default();
        let head =
            |name: &str, more| format!("rule {name}(n: Int, a: {ty}{who}{more}) -> {result_type}");
        let text = if is_recursive {
            let (more, own) = (", left: Int, tally: Int, turns: Int", players[0]);
            let next = self.pick(&[name.to_owned(), format!("{name}_on")]);
            let again = format!(
                "{next}(n, ${kind}{}, left - 1, tally + $int, turns + 1)",
                self.pick(players)
            );
            let end = self.pick(&[
                "AGAIN",
                "if $yes_or_no then AGAIN else tally",
                "for _ in 1..2 { if $yes_or_no then return AGAIN }\ntally",
            ]);
            let body = self.scoped(2, |this| {
                let first = this.decision_statement();
                format!("{first}\n{}", this.fill(&end.replace("AGAIN", &again)))
            });
            let exit = self.pure("if left <= 0 then return tally + min(turns, $digit)");
            let relay = format!(
                "{} = {name}(n, a{own}, left, tally, turns)",
                head(&format!("{name}_on"), more)
            );
            format!("{} {{\n{exit}\n{body}\n}}\n{relay}", head(name, more))
        } else {
            let goal = if is_game { self.goal(result, &["who", "north"]) } else { String::new() };
            let statements = 1 + self.below(2);
            let body = self.deciding_body(statements, 1, result);
            format!("{} {{\n{goal}\ntally = 0; turns = 0\n{body}\n}}", head(name, ""))
        };
        let rest = if is_recursive { ", 2, $int, 0" } else { "" };
        // A game is dice to its caller, which may have no `who`.
        let players = if is_game && self.game.is_duel { &[", north", ", south"] } else { players };
        let calls = players.iter().map(|who| format!("{name}($int, ${kind}{who}{rest})")).collect();
        let callable = Callable { hole: result, calls, sequences: budget / self.budget };
        if is_game { &mut self.callables } else { &mut self.game.deciders }.push(callable);
        self.game.may_decide = false;
        text
    }

    fn begin_rule(&mut self, budget: f64) {
        (self.budget, self.depth, self.game.may_decide) = (budget, 1, false);
        self.variables.clear();
        self.game.plays.clear();
        self.declare("n", "int", false);
        self.game.may_decide = true;
    }

    fn goal(&mut self, result: &str, players: &[&'static str]) -> String {
        let goals: &[_] = match result {
            "int" => &[
                "most result",
                "least result",
                "most result",
                "result > n + 1",
                "least result / 2 - n",
                "most min(result, 4)",
                "mod(result, 2) == 0",
            ],
            "bool" => &["result", "not result", "result == (n > 1)"],
            "pair" => &["won", "most score", "least result.score", "won or score > 3"],
            _ => &["result == red", "most result.worth"],
        };
        let who = if self.game.is_duel { self.pick(players) } else { "you" };
        format!("{who} wants {}", self.pick(goals))
    }

    /// Statements, of which one is sure to decide if it can be afforded, and then a result.
    fn deciding_body(&mut self, statements: usize, depth: usize, result: &'static str) -> String {
        let (context, sure) = (Context { result, depth, needs_finite_state: false }, self.below(2));
        // Some dice are kept for the result, so that a choice is a gamble.
        let (mut lines, reserve) = (Vec::new(), if self.budget > 20.0 { 3.0 } else { 1.0 });
        self.budget /= reserve;
        for position in 0..=statements {
            lines.push(self.with_budget_cap(36.0, |this| match position == sure {
                true => this.decision_statement(),
                false => this.statement(context),
            }));
        }
        self.budget *= reserve;
        if self.allows_faults && self.flip(60) {
            lines.push(self.fill("if $yes_or_no and $bool then fail \"refused\""));
        }
        let (score, verdict) = (self.pick(SCORES), self.pick(VERDICTS));
        let template = match result {
            "int" => score.into(),
            "bool" => verdict.into(),
            "pair" => format!("(score: {score}, won: {verdict})"),
            _ => format!("(if {verdict} then red else $hue)"),
        };
        let sum = self.checksum();
        lines.push(self.fill(&template).replace("SUM", &sum));
        self.game.may_decide = false;
        lines.join("\n")
    }

    pub(super) fn game_statement(&mut self, context: Context) -> String {
        match self.below(if context.depth == 0 { 9 } else { 12 }) {
            0..4 => self.fill_one(TALLIES),
            4 => self.fill(&format!("if $yes_or_no then return ${}", context.result)),
            5 if self.game.is_duel => {
                self.fill_one(&["who = foe(who)", "if $bool then who = north"])
            }
            5..9 => self.decision_statement(),
            9 => format!("if {} {{\n{}\n}}", self.hole("yes_or_no"), self.block(1, context)),
            _ => self.scoped(1, |this| {
                let (header, first) = (this.for_header(), this.decision_statement());
                format!("{header} {{\n{first}\n{}\n}}", this.fill_one(TALLIES))
            }),
        }
    }

    /// Declares a name for a choice, or for what a rule that decides comes to.
    fn decision_statement(&mut self) -> String {
        if self.game.is_duel
            && self.flip(45)
            && let Some(secret) = self.secret_decisions()
        {
            return secret;
        } else if self.flip(12) && self.try_spend(12.0) {
            return self.answered_pool();
        }
        let deciders = self.game.deciders.iter().chain(&self.callables).map(|x| x.hole);
        let called: Vec<_> = deciders.filter(|hole| RESULT_KINDS.contains(hole)).collect();
        let (kind, value) = if !called.is_empty() && self.flip(50) {
            let kind = self.pick(&called);
            (kind, self.call_decider(kind).or_else(|| self.call(kind)))
        } else {
            let kind = self.pick(OPTION_KINDS);
            (kind, self.decision(kind))
        };
        let (value, name) = (value.unwrap_or_else(|| self.hole(kind)), self.fresh_name());
        self.declare(&name, kind, false);
        let stakes = if self.flip(65) { self.pick(STAKES) } else { "" };
        let score = self.pick(templates::scores(kind)).replace("IT", &name);
        format!("{name} = {value}\n{}", self.fill(&stakes.replace("IT", &score)))
    }

    /// A pool that is seen before a decision, and of which only the highest die is read after it.
    fn answered_pool(&mut self) -> String {
        let [pool, count] = [(); 2].map(|()| self.fresh_name());
        let player = if self.game.is_duel { "who" } else { "you" };
        format!(
            "{pool} = 2d2\n{count} = {player} chooses \"{count}\" from 0..1 usually 1\n\
             tally += 3 * {pool}.beats({count} d2) - {count} + {pool}.len()"
        )
    }

    fn secret_decisions(&mut self) -> Option<String> {
        let [first, second, rival] = [(); 3].map(|()| self.fresh_name());
        let players = self.pick(&[["north", "south"], ["south", "north"], ["who", &rival]]);
        let ours = self.decision_by(players[0], "int")?;
        let Some(theirs) = self.decision_by(players[1], "int") else {
            self.game.plays.pop();
            return None;
        };
        self.declare(&first, "int", false);
        self.declare(&second, "int", false);
        let stakes = self.fill_one(&[
            "tally += mod(A - B, 3)",
            "if A == B then tally += A + $int",
            "tally += abs(A - B) * $int",
            "if A != B then turns += 1",
            "if A == B then tally += $die + 1",
        ]);
        let stakes =
            stakes.replace("A ", &format!("{first} ")).replace(" B", &format!(" {second}"));
        Some(format!(
            "{rival} = foe(who)\nsecretly {{\n{first} = {ours}\n{second} = {theirs}\n}}\n{stakes}"
        ))
    }

    /// A decision, or a call that makes some.
    pub(super) fn choice(&mut self, kind: &str) -> Option<String> {
        let call = if self.flip(50) { self.call_decider(kind) } else { None };
        call.or_else(|| self.decision(kind))
    }

    fn call_decider(&mut self, kind: &str) -> Option<String> {
        let outer = std::mem::replace(&mut self.callables, self.game.deciders.clone());
        let call = self.call(kind);
        self.callables = outer;
        call
    }

    pub(super) fn decision(&mut self, kind: &str) -> Option<String> {
        let player = if self.game.is_duel { self.pick(&["north", "south", "who"]) } else { "you" };
        Some(format!("({})", self.decision_by(player, kind)?))
    }

    fn decision_by(&mut self, player: &str, kind: &str) -> Option<String> {
        let (template, count) = self.pick(match kind {
            "int" if self.allows_faults => &[("0..1", 2.0), ("1..min(2, $int)", 2.0)],
            "int" => &[
                ("0..1", 2.0),
                ("0..2", 3.0),
                ("[$int, $int]", 2.0),
                ("[2, $int, 0]", 3.0),
                ("clamp($int, 0, 2)..2", 3.0),
                ("[1] + $pool.highest(2).sorted()", 3.0),
            ],
            "bool" => &[("", 2.0), ("", 2.0), ("[yes, $bool]", 2.0)],
            "hue" => &[("Hue", 3.0), ("[blue, $hue]", 2.0)],
            "list" => &[("[$list, $list]", 2.0), ("$pool.highest(2).sorted().subsets()", 4.0)],
            "unit" => &[("[$unit, Unit(hp: 3)]", 2.0)],
            "pair" => &[("[$pair, $pair]", 2.0)],
            "number" => &[("[1/2, $number]", 2.0)],
            _ => return None,
        });
        self.try_spend(count).then_some(())?;
        let (options, label, item) = (self.pure(template), self.fresh_name(), self.fresh_name());
        let (mut text, mut list) = (format!("{player} chooses \"{label}\""), "[no, yes]".into());
        if !options.is_empty() {
            (text, list) =
                (format!("{text} from {options}"), format!("[{item} for {item} in {options}]"));
        }
        let mut formula = || match self.below(4) {
            0 if kind == "bool" && options.is_empty() => self.pure("$bool"),
            0 | 1 => format!("{list}[1]"),
            2 => format!("{list}.reversed()[1]"),
            _ => format!("draw({list})"),
        };
        let (habit, mut hows) = (formula(), vec!["random".into(), formula(), "best".into()]);
        if self.game.has_every_habit || self.flip(30) {
            let is_wild = self.allows_faults && kind == "int" && self.flip(30);
            text += &format!(" usually {}", if is_wild { "n" } else { &habit });
            hows.extend(["usual".into(), "usual".into()]);
        }
        let how = self.pick(&hows);
        let known = if matches!(player, "north" | "south" | "you") { player } else { "south" };
        let play = match self.below(4) {
            0 if known == player && self.game.has_every_habit => (player.into(), "usual".into()),
            1 if known == player => (player.into(), "random".into()),
            2 => (format!("{known}:{label}"), how),
            _ => (label, how),
        };
        self.game.plays.push(play);
        Some(text)
    }

    /// Fills a template with no dice, calls or decisions.
    fn pure(&mut self, template: &str) -> String {
        let (budget, may_decide) = (self.budget, self.game.may_decide);
        (self.budget, self.game.may_decide) = (0.0, false);
        let text = self.fill(template);
        (self.budget, self.game.may_decide) = (budget, may_decide);
        text
    }
}

//! Grammar-based generation of well-typed expressions, by filling the holes in templates.
//!
//! Every choice is read from a tape of bytes, on which 0 is the simplest, so that shrinking the
//! tape shrinks the program. Dice have a budget, so that the oracle can enumerate their faces.

use super::games::GameState;
use super::templates::{self, FALLIBLE_INTS};

#[derive(Default)]
pub struct ProgramGenerator<'a> {
    tape: std::slice::Iter<'a, u8>,
    /// The variables in scope.
    pub variables: Vec<Variable>,
    pub callables: Vec<Callable>,
    /// The factor by which further dice may still multiply the number of sequences of faces.
    pub budget: f64,
    /// The most times that the code being generated may run.
    pub repeats: i32,
    /// The remaining expression nesting depth.
    pub depth: usize,
    /// Whether unbounded loops, recursion and dice are allowed.
    pub is_unbounded: bool,
    pub allows_faults: bool,
    pub game: GameState,
    name_count: usize,
}

#[derive(Clone)]
pub struct Variable {
    pub text: String,
    pub kind: &'static str,
    /// Set for loop variables, so that loops terminate.
    pub is_read_only: bool,
}

/// The ways to call a declared rule, table or list of modifiers.
#[derive(Clone)]
pub struct Callable {
    /// The hole that a call fills.
    pub hole: &'static str,
    /// Calls, with holes for the arguments.
    pub calls: Vec<String>,
    /// The number of sequences of faces that one call may throw.
    pub sequences: f64,
}

/// Dice with their number of faces.
const DICE: &[(&str, f64)] = &[
    ("d2", 2.0),
    ("d3", 3.0),
    ("d2", 2.0),
    ("d3", 3.0),
    ("d4", 4.0),
    ("dF", 3.0),
    ("d{1, 1, 3}", 3.0),
    ("d{-2, 0, 5}", 3.0),
    ("d(clamp($int, 1, 3))", 3.0),
    ("d{$int, 2}", 2.0),
    ("d6", 6.0),
];

/// Counts of dice, each with its maximum value.
const COUNTS: &[(&str, i32)] = &[
    ("2", 2),
    ("2", 2),
    ("3", 3),
    ("1", 1),
    ("(clamp($int, 0, 2)) ", 2),
    ("(mod($int, 4)) ", 3),
    ("4", 4),
    ("0", 0),
];

/// Rethrow suffixes, each with the maximum number of throws per die.
const RETHROWS: &[(&str, i32)] = &[
    (".reroll($pattern)", 2),
    (".reroll_all($pattern, limit: 2)", 3),
    (".extra($pattern, limit: 1)", 2),
    (".extra(2, limit: clamp($int, 0, 2))", 3),
    (".reroll(1).extra($pattern, limit: 1)", 3),
];

const EXPLOSIONS: &[(&str, i32)] = &[
    (".explode($pattern, limit: 1)", 2),
    (".explode(2+, limit: 2)", 3),
    (".reroll($pattern).explode($pattern, limit: 1)", 3),
];

impl<'a> ProgramGenerator<'a> {
    pub fn new(tape: &'a [u8]) -> Self {
        Self { tape: tape.iter(), budget: 1.0, repeats: 1, depth: 2, ..Self::default() }
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.tape.next().map_or(0, |&byte| usize::from(byte) * count / 256)
    }

    pub fn flip(&mut self, percent: usize) -> bool {
        self.below(100) >= 100 - percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn fresh_name(&mut self) -> String {
        self.name_count += 1;
        format!("v{}", self.name_count)
    }

    pub fn declare(&mut self, text: &str, kind: &'static str, is_read_only: bool) {
        self.variables.push(Variable { text: text.into(), kind, is_read_only });
    }

    /// Generates code in a new scope that runs up to `times` times.
    pub fn scoped(&mut self, times: i32, write: impl FnOnce(&mut Self) -> String) -> String {
        let (names, repeats) = (self.variables.len(), self.repeats);
        self.repeats *= times.max(1);
        let text = write(self);
        self.variables.truncate(names);
        self.repeats = repeats;
        text
    }

    /// Generates code that uses at most `max` of the budget, to leave some for what follows.
    pub fn with_budget_cap(&mut self, max: f64, write: impl FnOnce(&mut Self) -> String) -> String {
        let reserved = (self.budget / max).max(1.0);
        self.budget /= reserved;
        let text = write(self);
        self.budget *= reserved;
        text
    }

    pub fn fill_one(&mut self, templates: &[&str]) -> String {
        let template = self.pick(templates);
        self.fill(template)
    }

    pub fn fill(&mut self, template: &str) -> String {
        let mut pieces = template.split('$');
        let mut text = pieces.next().unwrap_or_default().to_string();
        for piece in pieces {
            let rest = piece.trim_start_matches(|c: char| c.is_ascii_lowercase() || c == '_');
            text += &self.hole(&piece[..piece.len() - rest.len()]);
            text += rest;
        }
        text
    }

    pub fn hole(&mut self, hole: &str) -> String {
        match hole {
            "die" => self.die(),
            "yes_or_no" => self.decision("bool").unwrap_or_else(|| self.hole("bool")),
            "dice" => self.dice(),
            "exploded" => self.exploded(),
            "hue_die" => self.fill_if_affordable(3.0, "d{red, red, blue}", "green"),
            "rolled_cell" => {
                let read = self.pick(&["$hue.swing", "$hue.traits.edge", "blue.swing"]);
                self.fill_if_affordable(2.0, read, "green.swing")
            }
            "fallible_cell" => self.fill_if_affordable(
                2.0,
                "[sling, musket, bombard][clamp($int, 1, 3)].damage",
                "1",
            ),
            "hue_dice" => self.fill_if_affordable(9.0, "2d{red, green, blue}", "(2 of green)"),
            "altered" => {
                let (template, otherwise) = (self.pick(templates::ALTERED), self.constant_pool());
                self.fill_if_affordable(18.0, template, &otherwise)
            }
            "rerolled_hues" => self.fill_if_affordable(
                9.0,
                "pool($hues, d{red, blue}).reroll($hue_pattern, most: $bounded)",
                "(2 of green)",
            ),
            "list_dice" => {
                self.fill_if_affordable(16.0, "(2 d([0] * $digit + $list + [1]))", "(2 of 1)")
            }
            "ints_of" => self.pool_of("$int"),
            "hues_of" => self.pool_of("$hue"),
            "flags_of" => self.pool_of("$bool"),
            "draw" => self.fill_if_affordable(4.0, "draw([2] + $list)", "2"),
            "drawn" => self.fill_if_affordable(12.0, "draw([1, 2] + $list, $bounded_draw)", "[2]"),
            "bounded_draw" => self.fill_one(&["2", "1", "clamp($int, 0, 2)"]),
            "draw_card" => self.fill_if_affordable(4.0, "draw($cards + [blue])", "blue"),
            "hand" => self.fill_if_affordable(12.0, "draw([red, green] + $cards, 2)", "[green]"),
            "comprehension" => self.comprehension("$int"),
            "tests" => self.comprehension("$bool"),
            "modified" | "lookup" => self.call(hole).unwrap_or_else(|| self.hole("digit")),
            "lookup_pair" => self.call(hole).unwrap_or_else(|| self.hole("pair")),
            _ if templates::KINDS.contains(&hole) => self.value(hole),
            _ => self.fill_one(templates::leaves(hole)),
        }
    }

    fn value(&mut self, kind: &str) -> String {
        if self.game.may_decide
            && self.flip(12)
            && let Some(choice) = self.choice(kind)
        {
            return choice;
        }
        let names: Vec<_> = self.variables.iter().filter(|x| x.kind == kind).cloned().collect();
        if !names.is_empty() && !self.flip(if self.depth == 0 { 25 } else { 65 }) {
            return names[names.len() - 1 - self.below(names.len())].text.clone();
        }
        if self.depth == 0 || !self.flip(80) {
            let depth = std::mem::take(&mut self.depth);
            let leaf = self.fill_one(templates::leaves(kind));
            self.depth = depth;
            return leaf;
        }
        self.depth -= 1;
        let text = self.compound(kind);
        self.depth += 1;
        text
    }

    fn compound(&mut self, kind: &str) -> String {
        if self.flip(25)
            && let Some(call) = self.call(kind)
        {
            return call;
        }
        match templates::compounds(kind) {
            _ if kind == "int" && self.allows_faults && self.flip(10) => {
                self.fill_one(FALLIBLE_INTS)
            }
            _ if self.flip(12) => {
                let template = self.pick(templates::CONDITIONALS);
                self.fill(&template.replace("$same", &format!("${kind}")))
            }
            [] => self.fill_one(templates::leaves(kind)),
            branches => self.fill_one(branches),
        }
    }

    pub fn call(&mut self, hole: &str) -> Option<String> {
        let rules: Vec<_> = self.callables.iter().filter(|x| x.hole == hole).cloned().collect();
        let rule = (!rules.is_empty()).then(|| self.pick(&rules))?;
        let call = self.try_spend(rule.sequences).then(|| self.pick(&rule.calls))?;
        Some(self.fill(&call))
    }

    pub fn try_spend(&mut self, sequences: f64) -> bool {
        let cost = sequences.powi(self.repeats);
        let fits = cost <= self.budget;
        if fits {
            self.budget /= cost;
        }
        fits
    }

    fn fill_if_affordable(&mut self, sequences: f64, template: &str, otherwise: &str) -> String {
        if self.try_spend(sequences) { self.fill(template) } else { otherwise.into() }
    }

    fn die(&mut self) -> String {
        if self.is_unbounded && self.repeats == 1 && self.flip(15) && self.try_spend(9.0) {
            return self.fill_one(templates::UNBOUNDED_DICE);
        }
        let (die, sides) = self.pick(DICE);
        let name = self.variables.iter().rfind(|name| name.kind == "int");
        let otherwise = name.map_or("2".into(), |name| format!("clamp({}, 1, 3)", name.text));
        self.fill_if_affordable(sides, die, &otherwise)
    }

    fn dice(&mut self) -> String {
        if self.flip(20) {
            let shorthand = self.pick(&["kh1", "kl2", "dh1", "dl1", "kh2"]);
            let otherwise = self.constant_pool();
            return self.fill_if_affordable(27.0, &format!("3d3{shorthand}"), &otherwise);
        }
        let rethrow = if self.flip(30) { self.pick(RETHROWS) } else { ("", 1) };
        self.dice_roll(rethrow)
    }

    fn exploded(&mut self) -> String {
        let explosion = self.pick(EXPLOSIONS);
        let dice = self.dice_roll(explosion);
        dice + &self.fill_one(&[".sum()", ".highest($some).sum()", ".lowest().sum()"])
    }

    fn dice_roll(&mut self, (rethrow, throws): (&str, i32)) -> String {
        let ((count, max), (die, sides)) = (self.pick(COUNTS), self.pick(DICE));
        // Only some of the faces are thrown again.
        let sequences = sides * f64::from(throws);
        if self.try_spend(sequences.powi(max)) {
            self.fill(&format!("{count}{die}{rethrow}"))
        } else {
            let otherwise = self.constant_pool();
            self.fill_if_affordable(4.0, "2d2", &otherwise)
        }
    }

    /// A fallback pool for when the budget is spent.
    fn constant_pool(&self) -> String {
        let name = self.variables.iter().rfind(|name| name.kind == "pool");
        name.map_or("(2 of 1)".into(), |name| name.text.clone())
    }

    fn pool_of(&mut self, item: &str) -> String {
        let (count, max) = self.pick(COUNTS);
        let count = self.fill(count.trim_end());
        format!("({count} of {})", self.scoped(max, |this| this.fill(item)))
    }

    fn comprehension(&mut self, item: &str) -> String {
        self.scoped(1, |this| {
            let mut headers = this.for_header();
            if this.flip(15) {
                headers = format!("{headers} {}", this.for_header());
            }
            if this.flip(35) {
                headers += &this.fill(" if $bool");
            }
            format!("[{} {headers}]", this.fill(item))
        })
    }

    /// The head of a `for`. It belongs in a scope of its own.
    pub fn for_header(&mut self) -> String {
        let (over, kind, iterations) = self.pick(&[
            ("1..2", "int", 2),
            ("1..clamp($int, 0, 3)", "int", 3),
            ("clamp($int, 0, 2)..2", "int", 3),
            ("$list", "int", 3),
            ("$pool.sorted()", "int", 3),
            ("Hue", "hue", 3),
            ("$cards", "hue", 3),
            ("$units", "unit", 2),
        ]);
        let (over, name) = (self.fill(over), self.fresh_name());
        self.declare(&name, kind, true);
        self.repeats *= iterations;
        format!("for {name} in {over}")
    }
}

//! Deals from a small deck, of which the rule reads only a little.

use super::{GeneratedCase, ProgramGenerator, templates};

/// Each deck, with the numbers that may be read of its `CARD`.
const DECKS: &[(&str, &[&str])] = &[
    (
        "[1, 2, 3, 3, 4]",
        &["min(CARD, 2)", "mod(CARD, 2)", "(if CARD > n then 1 else 0)", "CARD", "0"],
    ),
    (
        "[(rank: r, suit: s) for r in 1..3 for s in 1..2]",
        &["CARD.suit", "min(CARD.rank, 2)", "(if CARD.rank == n then 2 else 0)"],
    ),
    ("[red, green, blue, green]", &["(if CARD.warm then 1 else 0)", "max(CARD.worth, 0)"]),
];

/// Each adds to `SCORE`. `READ(x)` is a number read from the card `x`.
const DEALS: &[&str] = &[
    "ONE = draw(DECK)\nDECK = DECK.without([ONE])\nSCORE += READ(ONE)",
    "HAND = draw(DECK, 2)\nDECK = DECK.without(HAND)\nSCORE += [READ(EACH) for EACH in HAND].sum()",
    "for EACH in draw(DECK, 2) { SCORE += READ(EACH) }",
    "for EACH in draw(DECK, 2) { SCORE = 2 * SCORE + READ(EACH) }",
    "HAND = draw(DECK, 2).sorted()\nSCORE += READ(HAND[1])",
    "SCORE += [READ(EACH) for EACH in draw(DECK, 2)].first()",
    "ONE = draw(DECK)\nDECK = DECK.without([ONE]) + [ONE]\nSCORE += READ(DECK[1])",
    "ONE = draw(DECK)\nDECK = DECK.without([ONE])\nSCORE += DECK.without([ONE]).len()",
    "ONE = draw(DECK)\nDECK = DECK + [ONE]\nSCORE += READ(ONE)",
];

impl GeneratedCase {
    /// A rule that only deals cards, and scores them.
    pub fn with_cards(tape: &[u8]) -> Self {
        let mut generator = ProgramGenerator::new(tape);
        let (prelude, body) = (templates::PRELUDE, generator.deal_cards());
        let score = &generator.variables[0].text;
        let text = format!("{prelude}rule main(n: Int) {{\n{body}\n(score: {score})\n}}");
        let given = generator.flip(25).then(|| "score != 2".into());
        Self { text, given, ..Self::default() }
    }
}

impl ProgramGenerator<'_> {
    pub(super) fn deal_cards(&mut self) -> String {
        let ((cards, reads), deck, score) =
            (self.pick(DECKS), self.fresh_name(), self.fresh_name());
        let mut lines = format!("{deck} = {cards}\n{score} = 0");
        for _ in 0..2 {
            let (mut deal, read) = (self.pick(DEALS).to_string(), self.pick(reads));
            for card in ["ONE", "EACH", "HAND[1]", "DECK[1]"] {
                deal = deal.replace(&format!("READ({card})"), &read.replace("CARD", card));
            }
            for name in ["ONE", "EACH", "HAND"] {
                deal = deal.replace(name, &self.fresh_name());
            }
            lines += &format!("\n{}", deal.replace("DECK", &deck).replace("SCORE", &score));
        }
        self.budget = 2.0;
        self.declare(&score, "int", false);
        lines
    }
}

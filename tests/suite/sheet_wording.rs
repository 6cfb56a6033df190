//! `wgr sheet`: a rule's steps say what the rule works out, in a rulebook's words.

use crate::sheets::{assert_contains_all, sheet};

#[test]
fn a_procedure_keeps_the_grouping_of_its_sums_and_conditions() {
    let sheet = sheet(
        "const need = 4+
        rule volley(figures: 1..9, dark: Bool, range: Int) {
          if not dark or range > 9 then fail \"only close, and by night\"
          hits = max(0, figures) d6.count(>= need)
          hits -= (range - 1) * 2
          max(0, hits)
        }
        rule best(range: Int) = max(d6, range + 1) + abs(range - d6 - 1)",
    );
    assert_contains_all(
        &sheet,
        &[
            "1. Not allowed if (not dark) or range is more than 9: only close, and by night.",
            "2. Hits: roll as many D6s as figures, and count each that shows at least 4 (need).",
            "3. Reduce hits by (range − 1) × 2.",
            "4. The result is hits, but at least 0.",
            "(the higher of D6 and (range + 1)) + (the difference between (range − D6) and 1)",
        ],
    );
}

#[test]
fn two_rolls_never_read_as_one_nor_one_as_several() {
    let sheet = sheet(
        r#"use targets
        rule twice() = d6 > 3 and d6 < 5
        rule both(need: Int) = targets.reaches(need) and targets.reaches(4)
        rule once(roll: Int) = roll > 3 and roll < 5
        modifiers shock(hits: Int) { -d3 "hit" per hits }"#,
    );
    assert_contains_all(
        &sheet,
        &[
            "D6 is more than 3 and D6 is less than 5.",
            "D6 is at least need and D6 is 4 or more.",
            "roll is more than 3 and is less than 5.",
            "| Hit | −D3 each (roll once) |",
            "Roll afresh each time that a step names a die.",
        ],
    );
}

#[test]
fn rerolls_and_explosions_keep_their_order_and_limits() {
    assert_contains_all(
        &sheet("rule hits() = 4d6.reroll_all(1, 2, limit: 1).extra(6, limit: 3).count(5+)"),
        &["Roll 4D6, re-rolling each as long as it shows 1 or 2 (at most once for each die), \
           with an extra die whenever one shows 6 (at most 3 times for each die), \
           and count each that shows 5+."],
    );
}

#[test]
fn an_argument_left_out_is_not_taken_for_the_callers_own() {
    let sheet = sheet(
        "rule aim(range: Int = 6) = d6 - range
        rule passed_on(range: Int) = aim(range)
        rule left_out(range: Int) = aim() + range
        rule unknown() = aim() + 1",
    );
    assert_contains_all(
        &sheet,
        &[
            "*Range:* Unless already given, 6.",
            "## Passed On\n\nSee Aim.",
            "The result is Aim (range: 6) + range.",
            "The result is Aim + 1.",
        ],
    );
}

#[test]
fn a_result_says_each_field_that_the_steps_do_not() {
    let sheet = sheet(
        "record Unit { wounds: Int = 0 }
        record Outcome { hits: Int = 0; fled: Bool = no }
        rule fire(range: Int) {
          rolled = d6
          if range > 1 then return Outcome(fled: yes)
          Outcome(hits: rolled)
        }
        rule swap(winner: Unit, loser: Unit) = (wounds: loser.wounds, gain: winner.wounds)",
    );
    assert_contains_all(
        &sheet,
        &[
            "1. Hits = D6.\n2. If range is more than 1, stop, with hits = 0 and fled = yes.\n\n",
            "1. Wounds = loser’s wounds.",
        ],
    );
}

#[test]
fn a_name_that_has_a_value_is_changed_rather_than_defined() {
    let sheet = sheet(
        "rule losses(range: Int, hands: Int) {
          if range > 2 { hits = 1 } else { hits = 2 }
          hits = hits * 2
          hands = max(0, hands - hits)
          hands = min(hands + d3, 9)
          hands
        }",
    );
    assert_contains_all(
        &sheet,
        &[
            "Otherwise, hits = 2.",
            "Hits become hits × 2.",
            "Reduce hands by hits, but not below 0.",
            "Add D3 to hands, but not above 9.",
        ],
    );
}

#[test]
fn calls_and_names_read_as_english() {
    let sheet = sheet(
        "record Band {
          figures: Int = 8
          captor: Bool = no  ## Whether it tries for captives.
        }
        ladder Morale(score: Int) {
          | score | state |
          | 7+    | holds |
          | ..6   | routs |
        }
        rule morale(band: Band, against: Band) =
          Morale(if against.captor then d6 else 2d6 + band.figures)
        rule melee(attacker: Band, defender: Band) {
          state = morale(defender, attacker)
          state != holds and not attacker.captor
        }",
    );
    assert_contains_all(
        &sheet,
        &[
            "## Morale Table\n",
            "(D6 if opponent tries for captives; otherwise 2D6 + band’s figures) on Morale Table.",
            "1. State: see Morale for defender against attacker.",
            "2. Yes if state is not “holds” and attacker does not try for captives.",
        ],
    );
}

#[test]
fn a_label_that_only_seems_to_say_its_condition_keeps_it() {
    let sheet = sheet(
        r#"enum Cover { open, fort }
        record Unit { mounted: Bool = no; cover: Cover = open }
        modifiers edge(us: Unit, them: Unit, flank: Bool, range: Int) {
          +1 "target mounted"  if us.mounted
          +1 "flank and rear"  if flank
          +1 "out of the fort" if us.cover == fort
          -1 "long range"      per range
        }"#,
    );
    assert_contains_all(
        &sheet,
        &[
            "| Target mounted (if we are mounted) |",
            "| Flank and rear (if flank) |",
            "| Out of the fort (if our cover is fort) |",
            "| Long range (per point of range) |",
        ],
    );
}

#[test]
fn commands_are_left_out_of_the_introduction_with_their_lead() {
    let rules =
        "## Ambush: one volley. Try:\n##\n##   wgr odds ours.wgr hit\n\nrule hit() = d6 > 3";
    assert_contains_all(&sheet(rules), &["# Ambush\n\nOne volley.\n\n## Hit"]);
}

#[test]
fn a_name_that_is_both_a_constant_and_a_word_reads_as_the_checker_took_it() {
    let sheet = sheet(
        "enum Cover { open, hedge }
        const open = 3
        rule shot(cover: Cover) = if cover == open then d6 + open else d6",
    );
    assert_contains_all(&sheet, &["If cover is open, the result is D6 + 3 (open)."]);
}

#[test]
fn decisions_habits_and_goals_read_as_a_rulebook_has_them() {
    let sheet = sheet(
        r#"enum Side { red, blue }
        enum Flank { left, far_right }
        rule raid(men: 1..9) {
          red wants won
          secretly {
            attack = red chooses "attack" from Flank
            guard = blue chooses "guard" from [left, far_right] usually left
          }
          while men > 1 and not blue chooses "yield" { men -= 1 }
          (won: attack != guard, men: men)
        }
        rule loot(hand: [Int]) {
          you want most result
          kept = you choose "keep" from hand.subsets(2)
          again = you choose "again" usually kept.sum() < 5
          if again then d6 + (you choose "press" from 0..2) else 0
        }
        rule dare() { you want result >= 4; d6 }"#,
    );
    assert_contains_all(
        &sheet,
        &[
            "1. Red plays for the best chance of a yes for won; any other player wants the opposite.",
            "2. Both choose in secret, and then show their choices:",
            "Attack: red chooses “attack” from left or far right.",
            "Guard: blue chooses “guard” from left or far right (usually left).",
            "and blue does not choose “yield”",
            "1. You play to make the result as high as possible, on average.",
            "Kept: you choose “keep” from the ways to pick 2 of hand.",
            "Again: you choose “again”, yes or no (usually chosen if",
            "D6 + (your choice of “press” from 0 to 2)",
            "You play for the best chance that the result is 4 or more.",
        ],
    );
}

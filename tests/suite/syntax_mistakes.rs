//! Snapshots of syntax errors and their hints.

use insta::assert_snapshot;

use crate::fixes::Attempt;
use crate::support::report;

/// A test for each name, whose snapshot shows the source and its diagnostics.
macro_rules! mistakes {
    ($($name:ident: $source:expr,)*) => {$(
        #[test]
        fn $name() {
            assert_snapshot!(stringify!($name), report($source), "");
            Attempt::rules($source).assert_helps_work();
        }
    )*};
}

mistakes! {
    bad_placeholder: "fail \"only {boats - 1} left\"",
    bad_placeholder_for_an_open_brace: "say \"only {boats left\"",
    bad_placeholder_for_doubled_braces: "hits = d6\nsay \"{{hits}} fall\"\nhits",
    bad_placeholder_for_quotes: "x = d6\nsay \"a {if x > 3 then \"hit\" else \"miss\"}\"\nx",
    chained_comparison: "roll = d6\n1 < roll <= 4 or 1 < d6 <= 4",
    die_as_type: "rule hit(roll: d6) = roll >= 4",
    empty_body: "enum Cover {}\ntable save(armour: Int) {}\nmatch d6 {}",
    foreign_spelling: "let roll = d6\nroll > 1 && roll < 6 // neither end",
    leading_operator: "bonus = 2\nd6\n  + bonus",
    misplaced_brace: "rule attack()\n{\n  2d6\n}",
    missing_quotes: "enum Troop { line, Old Guard }",
    missing_type: "rule attack(press) = 2d6 + press",
    needs_brackets_inside_then: "if d6 > 3 then if d6 > 3 then 2 else 1 else 0",
    needs_brackets_as_an_operand: "2d6 + if d6 > 3 then 1 else 0",
    number_too_large: "d6 + 9223372036854775808",
    reserved_word: "rule match(round: Int) = round",
    unclear_dice: "[4d6r1, d6!!, d6!>5, 3d6!kh2, 4d6k3]",
    unclosed_bracket: "rule attack(press: Int) {\n  if press > 0 {\n    press = 1\n  2d6 + press\n}",
    unclosed_quote: "modifiers cover() {\n  -1 \"hedge\n}",
    unknown_character: "d6 >= 5½",
    unmatched_bracket: "best = [d6, d8)\nbest.max())",
    word_with_value: "enum Grade { raw = 1, veteran }",
    zero_odds: "d6 > 3:0",

    equals_for_a_comparison: "if d6 = 6 then 1 else 0",
    ranges_as_in_speech: "a = d6 == 1..3\nb = match d6 { 1-3 => a; _ => no }\nb",
    comparisons_as_in_speech: "x = d6\na = x is not 3\nb = if x is 5+ then a else no\nb",
    dashes_as_in_rulebooks: "record Unit { figures: 1-12 = 8 }\ntable t(n: 1..3) {\n  | n  | r |\n  | 3- | 0 |\n}",
    inches: "const reach = 12\"\nenum Gun {\n  | gun | near | far |\n  | bow | 6\"   | 12” |\n}",
    counted_loop: "hits = 0\nrepeat 3 times { hits += d6 }\nhits",
    stray_commas: "const points = 1,000\nrule both() { return 1, 2 }",
    headings: "extends impetus\nrule attack = 2d6\namend celts = libyans\namend Unit { levy.cost = 9 }",
    modifiers_as_in_speech: "modifiers m(n: Int) {\n  -1 per n \"lost\"\n  n \"nerve\"\n  \
        -1 \"shaken\" unless n > 0\n  -1 \"losses\" per 3 n\n}",
    dice_of_other_tools: "unit = (die: 6)\n/roll 2d6\nsum 3d6\n2d6x10\n6d6cs\n2 d unit.die\n2d6 7+\nd4d6\n2d6ro<2",
    repetition_as_in_troll: "3#d6",
    missing_then: "if d6 > 3 hit else miss",
    or_more_after_a_name: "need = 4\n8d6.count(need+)",
    slips_in_rows: "table save(armour: 1..3) {\n  | armour | save |\n  | 1      | 6+\n  \
        | 2      |      |\n    3      | 4+   |\n}",
    slips_in_modifiers: "modifiers fire() {\n  2 \"aimed\"\n  -1\n  *1/2 \"long range\"\n}",
    slips_in_decisions: "usually 3\na = you choose from 1..3\nb = choose \"b\"\nc = red picks \"c\"\n\
        d = you choose \"d\" among [1, 2]\ne = you choose \"e\" from 1, 2\n\
        f = 1 + you choose \"f\" from 1..2\ng = you choose \"g\" usually 1 from 1..2\n\
        h = you choose \"h\" [1, 2]\nenum Player { red }",
    habits_for_decisions_in_conditions: "x = d6\nif you choose \"a\" usually x < 3 then x = 1\n\
        if you choose \"b\" then x = 2\n  usually x < 4\n\
        if x > 1 and you choose \"c\" {\n  usually x < 5\n  x = 3\n}\nx",
    goal_in_an_amendment: "extends impetus\namend melee { you want result }",
    slips_in_goals: "you want fewest result\nwants result\nyou want to win\nrule f() = you want result",
    no_known_slip: "rule attack() 2d6\n2d6 + * 3",
    a_broken_line_draws_no_echoes: "rule attack() = 2d6 +* 1\nroll = attack() 3\nroll + attack()",
}

#[test]
fn nesting_has_a_limit() {
    let source = format!("{}1", "1 +\n".repeat(600));
    assert_snapshot!(wgr::check("rules.wgr", &source)[0]);
}

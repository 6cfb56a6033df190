//! The language's semantics. Each expected value is counted by hand from the faces of small dice.

use wgr::Question;

use crate::support::{fractions, fractions_of};

#[track_caller]
fn assert_odds(source: &str, expected: &str) {
    assert_eq!(fractions(source), expected, "for:\n{source}");
}

#[track_caller]
fn assert_codes(source: &str, expected: &[&str]) {
    let found = wgr::check("rules.wgr", source);
    let codes: Vec<_> = found.iter().map(wgr::Diagnostic::code).collect();
    assert_eq!(codes, expected, "for:\n{source}");
}

#[track_caller]
fn assert_fails(question: &Question, code: &str) {
    let error = question.fractions().expect_err("it should have been refused");
    assert_eq!(error.diagnostics()[0].code(), code, "{error}");
}

fn ask(source: &str, text: &str) -> Question {
    Question::new(text).module("rules.wgr").file("rules.wgr", source)
}

/// The value that a script has with these faces.
fn replayed(source: &str, faces: &str) -> String {
    let roll = ask(source, "").replay(faces).unwrap_or_else(|error| panic!("{error}"));
    roll.value().to_string()
}

mod names {
    use super::*;

    #[test]
    fn a_name_holds_one_roll() {
        assert_odds("x = d2; x + x", "2: 1/2, 4: 1/2");
        assert_odds("d2 + d2", "2: 1/4, 3: 1/2, 4: 1/4");
    }

    #[test]
    fn a_name_is_read_before_a_later_part_of_its_line_changes_it() {
        let change = "(if yes { x = 5; 5 } else { 0 })";
        assert_odds(&format!("x = 1; (x in [{change}]) or x != 5"), "no: 1");
        let record = "record Pair { first: Int, second: Int }";
        assert_odds(
            &format!("{record}\nx = 1; Pair(second: x, first: {change}).second + x"),
            "6: 1",
        );
    }

    #[test]
    fn a_name_widens_from_pool_to_whole_number_to_fraction() {
        assert_odds("x = d2; x += 1; x = x / 2; x", "1: 1/2, 3/2: 1/2");
        assert_odds("x = 2d2; if d2 == 1 then x = 0; x", "0: 1/2, 2: 1/8, 3: 1/4, 4: 1/8");
        assert_odds("xs = []; for _ in 1..2 { xs += [d2] }; xs.sum()", "2: 1/4, 3: 1/2, 4: 1/4");
        assert_odds("r = (hits: 0); r.hits += d2; r.hits = r.hits / 2; r.hits", "1/2: 1/2, 1: 1/2");
    }

    #[test]
    fn a_later_turn_of_a_loop_widens_an_earlier_line() {
        assert_codes(
            "n = 2; t = 0; for _ in 1..2 { t += n d6; n = n / 2 }; t",
            &["needs-rounding"],
        );
        let growing = "x = 1; t = 0; for _ in 1..3 { t += match x { 1..2 => 1 }; x = x + 1 }; t";
        assert_codes(growing, &["match-hole"]);
    }

    #[test]
    fn calls_and_values_have_separate_names_and_hide_built_in_ones() {
        assert_odds("rule hits(n: Int) = n + 1\nhits = 2; hits = hits(hits); hits", "3: 1");
        assert_odds("rule round(n: Int) = n * 10\nround(2)", "20: 1");
    }

    #[test]
    fn the_expected_type_settles_a_word() {
        let enums = "enum A { x, y }\nenum B { z, x }\n";
        assert_odds(&format!("{enums}[x == z, x < y, z < x, x in [y]]"), "[no, yes, yes, no]: 1");
        assert_odds(&format!("{enums}if d2 == 1 then x else z"), "z: 1/2, x: 1/2");
        assert_codes(&format!("{enums}x"), &["ambiguous-word"]);
    }

    #[test]
    fn the_expected_type_decides_between_a_local_and_a_word() {
        let sides = "enum Side { us, them, neither }\nrule f(us = 5, them = 7)";
        assert_odds(&format!("{sides} -> Side = if us < them then us else them\nf()"), "us: 1");
        assert_odds(&format!("{sides} = if us < them then us else neither\nf()"), "us: 1");
        let undecided = format!("{sides} = if us < them then us else 0\nf()");
        assert_odds(&undecided, "5: 1");
        assert_codes(&undecided, &["name-hides-word"]);
    }

    #[test]
    fn a_constant_may_share_its_name_with_a_word_in_it() {
        let source = "enum T { guards, line }\nrecord U { t: T; n = 1 }\n\
                      const guards = U(guards, 2)\n[guards.t == guards, guards.n == 2]";
        assert_odds(source, "[yes, yes]: 1");
    }

    #[test]
    fn outcome_words_come_in_order_of_appearance_with_none_last() {
        assert_odds(
            "if d2 == 1 then (if d2 == 1 then crit) else miss",
            "crit: 1/4, miss: 1/2, none: 1/4",
        );
        assert_odds(
            "match d3 { 1 => b; 2 => { x = d2; if x == 1 then a else b }; _ => a }",
            "b: 1/2, a: 1/2",
        );
    }

    #[test]
    fn only_the_end_of_a_script_makes_up_words() {
        assert_codes("rule f() = if d6 > 3 then hit else miss", &["unknown-name"]);
        assert_codes("x = if d6 > 3 then hit else miss; x", &["unknown-name"]);
        assert_codes("bonus = 1; if d6 > 3 then bonus else bonsu", &["unknown-name"]);
        assert_odds("if d2 == 1 { x = 1; x } else { y = 2; y }", "1: 1/2, 2: 1/2");
    }
}

mod values {
    use super::*;

    #[test]
    fn numbers_are_exact_and_round_as_documented() {
        assert_odds("[3/2, 3:2, 1.5, 150%]", "[3/2, 3/2, 3/2, 3/2]: 1");
        assert_odds("[round(5/2), round(-5/2), floor(-1/2), ceil(1/2)]", "[3, -2, -1, 1]: 1");
        assert_odds("x = 4+; [x, mod(-1, 6), abs(-3), clamp(9, 1, 6)]", "[4, 5, 3, 6]: 1");
    }

    #[test]
    fn and_and_or_stop_early() {
        assert_odds("x = d2 - 1; x != 0 and 2 / x == 2", "no: 1/2, yes: 1/2");
        assert_odds("x = d2 - 1; x == 0 or 2 / x == 1", "no: 1/2, yes: 1/2");
    }

    #[test]
    fn records_are_copied() {
        let unit = "record U { dp: 0..5 = 1; n = 2 }\n";
        assert_odds(
            &format!("{unit}a = U(); b = a; b.dp += 1; [a.dp, b.dp, (a with (dp: 4)).dp]"),
            "[1, 2, 4]: 1",
        );
        assert_odds(
            &format!("{unit}us = [U(), U()]; us[d2].dp += 2; [u.dp for u in us]"),
            "[1, 3]: 1/2, [3, 1]: 1/2",
        );
        assert_odds("(a: 1, b: d2) == (b: 2, a: 1)", "no: 1/2, yes: 1/2");
    }

    #[test]
    fn bounds_guard_every_way_in() {
        let unit = "record U { dp: 0..1 = 0 }\nrule f(n: 0..1) = n\nrule g() -> 0..1 = d2\n\
                    rule h(ns: [0..1]) = ns";
        for text in
            ["U(dp: d2)", "U() with (dp: d2)", "u = U(); u.dp += d2; u", "f(d2)", "g()", "h([d2])"]
        {
            assert_fails(&ask(unit, text), "out-of-bounds");
        }
        assert_codes("rule f(n: 0..3 = 5) = n", &["out-of-bounds"]);
    }

    #[test]
    fn a_parameter_may_leave_its_bounds_once_inside() {
        assert_odds("rule f(hp: 1..3) { while hp > 0 { hp -= 2 }; hp }\nf(3)", "-1: 1");
    }

    #[test]
    fn lists_have_their_methods() {
        assert_odds(
            "xs = [3, 1, 2]; [xs[1], xs.len(), xs.sum(), xs.min(), xs.max(), xs.count(2+), xs.first()]",
            "[3, 3, 6, 1, 3, 2, 3]: 1",
        );
        assert_odds(
            "xs = [3, 1, 1]; xs.rest() + xs.reversed() + xs.without([1])",
            "[1, 1, 1, 1, 3, 3, 1]: 1",
        );
        assert_odds(
            "[10 * x + y for x in 1..2 for y in 1..x if y != 2] + [n for n in 1..0]",
            "[11, 21]: 1",
        );
        assert_odds("enum T { a, b, c }\n[t for t in T if t > a]", "[b, c]: 1");
        assert_odds("[(a: 2, b: 0), (a: 1, b: 9), (a: 1, b: 3)].sorted().first().b", "3: 1");
    }

    #[test]
    fn a_pool_is_its_sum_wherever_a_number_is_needed() {
        assert_odds("[2d2, 2d2].max()", "2: 1/16, 3: 1/2, 4: 7/16");
        assert_odds("pools = [2d2, 0d2]; 3 in pools", "no: 1/2, yes: 1/2");
        assert_odds("a = (x: 2d3); a == (x: 4)", "no: 2/3, yes: 1/3");
        assert_odds("pools = [2d2]; pools[1].count(2)", "0: 1/4, 1: 1/2, 2: 1/4");
    }
}

mod dice {
    use super::*;

    #[test]
    fn a_die_of_words_is_a_word_and_several_are_a_pool() {
        assert_odds("enum H { a, b }\nd{a, b}.reroll(a)", "a: 1/4, b: 3/4");
        assert_odds("enum H { a, b }\n2 d{a, a, b}.count(b)", "0: 4/9, 1: 4/9, 2: 1/9");
    }

    #[test]
    fn of_works_its_item_out_afresh() {
        assert_odds("(2 of (d3 == 1)).count()", "0: 4/9, 1: 4/9, 2: 1/9");
        assert_odds("x = d2; 2 of x", "2: 1/2, 4: 1/2");
    }

    #[test]
    fn shorthand_means_its_methods() {
        assert_odds("2d2kl1", "1: 3/4, 2: 1/4");
        assert_odds("2d2dl1", "1: 1/4, 2: 3/4");
        assert_odds("d2ro1", "1: 1/4, 2: 3/4");
        assert_odds("d2.explode(2, limit: 1)", "1: 1/2, 3: 1/4, 4: 1/4");
    }

    #[test]
    fn patterns_take_constant_lists_and_comparisons() {
        assert_odds("const low = [1, 2]\nd6.count(low, 6)", "0: 1/2, 1: 1/2");
        assert_odds("need = 5; d6.count(>= need)", "0: 2/3, 1: 1/3");
        assert_odds("2d2.count(== d2) == 1", "no: 1/2, yes: 1/2");
    }

    #[test]
    fn dice_fall_in_the_order_written() {
        assert_eq!(replayed("record R { a = 0; b = 0 }\nR(b: d6, a: d6).a", "1,2"), "2");
        assert_eq!(replayed("rule f(a = d6, b: Int) = 10 * a + b\nf(b: d6)", "1,2"), "21");
        assert_eq!(replayed("d6 in [d4 + 2]", "6,4"), "yes");
        assert_eq!(replayed("xs = [0, 0]; xs[d2] += d6; xs", "2,5"), "[0, 5]");
        assert_eq!(replayed("modifiers m() {\n+d4 \"a\" per d6 if d8 > 6\n}\nm()", "8,5,3"), "15");
    }

    #[test]
    fn a_sum_that_may_be_a_count_draws_a_warning() {
        for source in [
            "4d6 >= 5",
            "p = 8d6; 5 <= p",
            "n = 2; n d6 >= 5",
            "const n = 2\nn d6 > 5",
            "(2 of d6) >= 5",
        ] {
            assert_codes(source, &["sum-or-count"]);
        }
        for source in ["3d6 >= 5", "4d6 >= 7", "4d6.sum() >= 5", "4d6kh1 >= 5"] {
            assert_codes(source, &[]);
        }
    }

    #[test]
    fn exploded_dice_are_not_counted_wherever_they_go() {
        assert_codes("rule f() = 3d6!\np = f().highest(2); p.count(5+)", &["count-exploded"]);
        let rules = "rule hits(p: Pool) = p.count(5+)\nrule best(p: Pool) = p.highest(2)\n\
                     rule both(a: Pool, b: Pool) = a.sum() + hits(best(b))\n";
        for script in ["hits(3d6!)", "best(3d6!).count(5+)", "both(3d6, b: 3d6!)"] {
            assert_codes(&format!("{rules}{script}"), &["count-exploded"]);
        }
        assert_codes(&format!("{rules}both(3d6!, 3d6.extra(6)) + best(3d6!).sum()"), &[]);
    }
}

mod rules {
    use super::*;

    #[test]
    fn defaults_may_roll_and_read_earlier_parameters() {
        assert_odds("rule f(a: Int, b = a + d2, c = b * 2) = c - b\nf(1)", "2: 1/2, 3: 1/2");
    }

    #[test]
    fn the_results_of_recursive_rules_are_inferred() {
        assert_odds(
            "rule f(n: Int) = if n == 0 then d2 else f(n - 1) / 2\nf(1)",
            "1/2: 1/2, 1: 1/2",
        );
        assert_odds(
            "rule f(n: Int) = if n > 0 then [d2] + f(n - 1) else []\nf(2).sum()",
            "2: 1/4, 3: 1/2, 4: 1/4",
        );
        assert_odds(
            "rule f(n: Int) = if n > 0 then (a: f(n - 1).a + 1) else (a: d2)\nf(2).a",
            "3: 1/2, 4: 1/2",
        );
    }

    #[test]
    fn rules_in_a_circle_agree_on_their_results() {
        let circle = "rule a(n: Int) = if n == 0 then 2d2 else b(n) + c(n)\n\
                      rule b(n: Int) -> Int = a(n - 1)\n\
                      rule c(n: Int) = b(n) - b(n) + 1\n";
        assert_eq!(replayed(&format!("{circle}a(1)"), "1,2,2,2,1,1"), "6");
        assert_codes(
            "rule f(n: Int) = if n == 0 then 1 else f(n - 1) + 1\nmatch f(5) { 1..2 => 0 }",
            &["match-hole"],
        );
    }

    #[test]
    fn return_leaves_early_and_joins_the_result() {
        assert_odds("rule f() { if d2 == 1 then return d2; 1/2 }\nf()", "1/2: 1/2, 1: 1/4, 2: 1/4");
        assert_odds("while yes { x = d3; if x > 1 then return x }", "2: 1/2, 3: 1/2");
    }

    #[test]
    fn a_match_needs_only_the_arms_that_its_dice_can_reach() {
        assert_odds(
            "r = d6; if r == 1 then r = d6; match r { 1..3 => a, 4..6 => b }",
            "a: 5/12, b: 7/12",
        );
        assert_odds("r = 2d2; match r.count(2) { 0 => a, 1..2 => b }", "a: 1/4, b: 3/4");
        assert_odds("r = 2d2; match r.highest() { 1 => a, 2 => b }", "a: 1/4, b: 3/4");
        assert_odds("r = d66; match r { 11..16, 21..26 => a, 31..66 => b }", "a: 1/3, b: 2/3");
        assert_codes("r = d6; if r == 1 then r = d8; match r { 1..6 => a }", &["match-hole"]);
        assert_codes("match d6! { 1..6 => a }", &["match-hole"]);
    }

    #[test]
    fn the_first_arm_whose_guard_holds_wins() {
        assert_odds(
            "match (d2, d2) { (1, _) if d2 == 1 => a; (_, 2) => b; _ => c }",
            "a: 1/4, b: 3/8, c: 3/8",
        );
    }

    #[test]
    fn what_must_stay_fixed_may_not_roll_even_indirectly() {
        let rolls = "rule inner() = d6\nrule f() = inner()\n";
        for fixed in [
            "const c = f()",
            "record R { x = f() }",
            "enum E {\n| e | x |\n| a | f() |\n}\nconst c = a.x",
            "table t(n: Int) {\n| n | x |\n| >= f() | 1 |\n| _ | 0 |\n}",
        ] {
            assert_codes(&format!("{rolls}{fixed}"), &["rolls-dice"]);
        }
        assert_codes("const a = f()\nrule f() = a", &["circular-definition"]);
    }
}

mod charts {
    use super::*;

    #[test]
    fn modifiers_keep_a_running_total() {
        let list =
            "modifiers m(n: Int) {\n+3 \"a\" per n\n*0.5 \"b\" if n > 1\ncap ..4\n-1 \"c\"\n}\n";
        assert_odds(&format!("{list}[m(n) for n in 0..3]"), "[-1, 2, 2, 3]: 1");
    }

    #[test]
    fn a_ladder_orders_its_words_by_their_numbers() {
        let ladder = "ladder L(n: 1..6) {\n| n | word | dp |\n| 6 | high | 2 |\n| 1..2 | low | 0 |\n\
                      | 3..5 | mid | 1 |\n}\n";
        assert_odds(&format!("{ladder}L(d6)"), "low: 1/3, mid: 1/2, high: 1/6");
        assert_odds(&format!("{ladder}L(d6).dp"), "0: 1/3, 1: 1/2, 2: 1/6");
    }

    #[test]
    fn a_word_on_rungs_apart_has_no_order() {
        let ladder =
            "ladder L(n: Int) {\n| n | word |\n| ..1 | out |\n| 2..4 | safe |\n| 5+ | out |\n}\n";
        assert_odds(&format!("{ladder}L(d6) == out"), "no: 1/2, yes: 1/2");
        for text in ["L(d6) < safe", "max(L(d6), safe)", "[L(d6)].sorted()", "L(d6) in out..safe"] {
            assert_codes(&format!("{ladder}{text}"), &["no-order"]);
        }
    }

    #[test]
    fn only_the_chosen_cell_rolls() {
        let table = "table t(n: 1..2, up: Bool) {\n| n \\ up | yes | no |\n| 1 | d4 | 0 |\n| _ | d8 | - |\n}\n";
        assert_eq!(replayed(&format!("{table}t(2, yes)"), "7"), "7");
        assert_fails(&ask(table, "t(2, no)"), "not-allowed");
    }

    #[test]
    fn several_result_columns_make_a_record() {
        let rows = "{\n| n | b | a |\n| 1 | 5 | 3+ |\n| 2 | 6 | 1 |\n}\n";
        assert_odds(&format!("table t(n: 1..2) {rows}t(d2).a"), "1: 1/2, 3: 1/2");
        let declared = format!("record U {{ a = 0; b = 0; c = 9 }}\ntable t(n: 1..2) -> U {rows}");
        assert_odds(&format!("{declared}t(1) == U(3, 5, 9)"), "yes: 1");
    }

    #[test]
    fn keys_may_read_attributes_and_other_parameters() {
        let source = "enum T {\n| t | horse |\n| foot | no |\n| lancers | yes |\n}\n\
                      table hit(t: T, roll: Int, need = 5) {\n| t.horse | roll | hits |\n\
                      | yes | >= need | 2 |\n| _ | _ | 0 |\n}\nhit(draw(T), d6)";
        assert_odds(source, "0: 5/6, 2: 1/6");
    }
}

mod questions {
    use super::*;

    const RULES: &str = "const need = 2\nconst more = need + 1\nrecord U { n: 1..9 = 1; cost: Int }\n\
                         const cheap = U(cost: 2)\nrule f(u: U, bonus = u.n) = u.n + bonus + more";

    #[test]
    fn settings_bind_parameters_fields_and_constants_in_turn() {
        let f = || ask(RULES, "f");
        assert_eq!(fractions_of(&f().set("u", "cheap").set("u.n", "floor(9 / u.cost)")), "11: 1");
        assert_eq!(fractions_of(&f().set("u.cost", "1").set("need", "10")), "13: 1");
        assert_eq!(
            fractions_of(&f().set("cheap.n", "3").set("u", "cheap").set("bonus", "0")),
            "6: 1"
        );
        assert_eq!(fractions_of(&ask(RULES, "more").set("k", "4").set("need", "need * k")), "9: 1");
        assert_fails(&f().set("u.n", "2"), "missing-argument");
        assert_fails(&f().set("u.cost", "d6"), "rolls-dice");
    }

    #[test]
    fn a_setting_binds_only_a_name_that_is_free() {
        assert_eq!(fractions_of(&Question::new("hp -= d2; hp").set("hp", "5")), "3: 1/2, 4: 1/2");
        assert_fails(&Question::new("hp = d2; hp").set("hp", "5"), "unbound-setting");
        assert_fails(&Question::new("(hp: d2)").set("hp", "5").of("hp"), "unbound-setting");
    }

    #[test]
    fn of_and_given_see_the_outcome_its_fields_and_the_inputs() {
        let pair = || Question::new("(a: d2 + k, b: 2d2)").set("k", "10");
        assert_eq!(fractions_of(&pair().of("a - k + result.b.count(3)")), "1: 1/2, 2: 1/2");
        let sorted = pair().given("b < 4").of("if b == 2 then low else high");
        assert_eq!(fractions_of(&sorted), "low: 1/3, high: 2/3");
    }

    #[test]
    fn a_question_needs_no_use_for_the_library() {
        assert_eq!(fractions_of(&Question::new("(impetus.celts with (vbu: 2)).vbu")), "2: 1");
        assert_codes("impetus.celts.vbu", &["unknown-name"]);
    }
}

mod mistakes {
    use super::*;

    #[test]
    fn one_mistake_hides_no_other() {
        let source =
            "rule f(a: Foo, b: Int = yes) { if b > 0 then x = 1; a + x + presss }\nf(1, 2, 3)";
        assert_codes(
            source,
            &["unknown-type", "wrong-type", "unset-name", "unknown-name", "wrong-arguments"],
        );
    }

    #[test]
    fn one_mistake_is_said_once() {
        assert_codes("x = 2d6 + * 3\ny = x + 1\nmatch y { 1 => 2 }", &["syntax"]);
        assert_codes(
            "const c = nope\nrecord R { x = c }\nrule f(r: R) = r.x.y + c\nf()",
            &["unknown-name"],
        );
        assert_codes(
            "use \"gone.wgr\" as m\nrule f(u: m.Unit) = m.volley(u, militia)",
            &["missing-file"],
        );
    }

    #[test]
    fn nothing_is_given_up_on_in_silence() {
        assert_codes("const c = if no then d{fail \"no\"} else 1\nc", &["no-value"]);
    }

    #[test]
    fn what_grows_without_end_meets_a_limit() {
        assert_codes("x = []; while d6 > 3 { x = [x] }; x", &["limit"]);
        let doubling = |line: fn(usize) -> String| (1..60).map(line).collect::<String>();
        let records = doubling(|n| format!("const a{n} = (x: a{0}, y: a{0})\n", n - 1));
        assert_codes(&format!("const a0 = 1\n{records}"), &["limit"]);
        let lists = doubling(|n| format!("const a{n} = [a{0}, a{0}]\n", n - 1));
        assert_codes(&format!("const a0 = 1\n{lists}a59 == a59"), &["limit"]);
    }
}

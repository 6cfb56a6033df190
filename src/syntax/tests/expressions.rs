//! Precedence and associativity of expressions.

use super::{assert_scripts, diagnostics, outline};
use crate::source::FileId;
use crate::syntax::parse_values;

#[test]
fn operators_bind_in_their_order() {
    assert_scripts(&[
        ("a or b and not c == e", "(a Or (b And (Not (c == e))))"),
        ("1 - 2 - 3 * -4 / 5", "((1 Subtract 2) Subtract ((3 Multiply (Minus 4)) Divide 5))"),
        ("-n of m of d6.sum()", "(Minus (n of (m of d6.sum())))"),
        ("a + b with (x: 1) == c", "(((a Add b) with x: 1) == c)"),
        ("x not in 1..n + 1", "(x NotIn (1..(n Add 1)))"),
        ("x in 5+ and y", "((x In (5 or more)) And y)"),
    ]);
}

#[test]
fn numbers_are_exact() {
    assert_scripts(&[
        ("[1.5, 80%, 55.6%, 3:2, 1.5:1, 2.0]", "[<3/2>, <4/5>, <139/250>, <3/2>, <3/2>, <2>]"),
        ("9223372036854775807", "9223372036854775807"),
        ("f(1..5, 3.sum())", "f((1..5), 3.sum())"),
    ]);
}

#[test]
fn a_count_and_its_die_come_before_methods() {
    assert_scripts(&[
        ("n d6.count(5+)", "(n d6).count((5 or more))"),
        ("(n + 2)d6", "((brackets (n Add 2)) d6)"),
        ("u.dice d(sides)", "(u.dice d(sides))"),
        ("2d{1, 2}", "(2 d{1, 2})"),
        ("[2D6, d%, dF, d66, d(66)]", "[(2 d6), d100, Fudge, D66, d(66)]"),
        ("[d, d6_roll, dFlat, d6x]", "[d, d6_roll, dFlat, d6x]"),
    ]);
}

#[test]
fn shorthand_belongs_to_the_die() {
    assert_scripts(&[
        ("4d6ro1kh3", "(4 d6 RerollOnce(1) KeepHighest(3))"),
        (
            "[2d20kl, 3d6dh1, 3d(n)dl2]",
            "[(2 d20 KeepLowest(1)), (3 d6 DropHighest(1)), (3 d(n) DropLowest(2))]",
        ),
        ("d6! > 5", "(d6 Explode > 5)"),
        ("d6!=3", "(d6 != 3)"),
        ("d6!+1", "(d6 Explode Add 1)"),
        ("8d6ro1>20", "((8 d6 RerollOnce(1)) > 20)"),
    ]);
}

#[test]
fn shorthand_that_tools_disagree_on_is_refused() {
    let refused = "4d6r1 4d6rr1 4d6r<2 4d6ro<2 4d6k3 4d6d1 d6!! d6!>5 d6!>=n d6!5 d6!p \
                   3d6!kh2 3d6kh2! 4d6kh3ro1 d6!ro1 d6ro1ro2 d(n)r1 \
                   1d6dl9223372036854775807dl9223372036854775807r1";
    for text in refused.split(' ') {
        assert_eq!(diagnostics(text), [(1, "unclear-dice")], "{text}");
    }
}

#[test]
fn plus_means_or_more_only_with_nothing_to_add() {
    assert_scripts(&[
        ("5+ 1", "(5 Add 1)"),
        ("x = -1+", "(x = ((Minus 1) or more))"),
        ("f(5+, 6+)", "f((5 or more), (6 or more))"),
        ("match x { 5+ if y => 4+ }", "(match x: (5 or more) if y => (4 or more))"),
    ]);
}

#[test]
fn branches_are_statements_or_blocks() {
    assert_scripts(&[
        (
            "if a then b else if c { e } else f = 1",
            "(if a then b else (if c then {e} else (f = 1)))",
        ),
        ("if a then return 0", "(if a then (return 0))"),
        ("x -= if a then 1 else 2 + 3", "(x Subtract= (if a then 1 else (2 Add 3)))"),
        ("if a then fail \"only {u.n} \\\" left\"", "(if a then (fail 'only ' u.n ' \" left'))"),
    ]);
}

#[test]
fn arms_take_alternatives_for_each_subject() {
    assert_scripts(&[
        (
            "match x { 1, 2 => a, ..0 or >= n => b; _ => c }",
            "(match x: 1 | 2 => a; (..0) | (>= n) => b; _ => c)",
        ),
        (
            "match (x, y) { (1 or 2, T.a), (_, no) => 1 }",
            "(match x, y: 1, 2 & T.a | _ & false => 1)",
        ),
    ]);
}

#[test]
fn loops_walk_lists_and_ranges() {
    assert_scripts(&[
        ("for _ in 1..n { x[1].y += 1 }", "(for _ in (1..n) {(x[1].y Add= 1)})"),
        ("while a { }", "(while a {})"),
        ("[x for x in xs for y in 1..3 if c]", "[x for x: xs, y: (1..3) if c]"),
    ]);
}

#[test]
fn pasted_characters_mean_what_they_look_like() {
    assert_scripts(&[
        ("2 × D6 ≥ 8 − 1", "((2 Multiply d6) >= (8 Subtract 1))"),
        ("\u{FEFF}a\u{A0}≠\u{2009}–1 or a ≤ 2", "((a != (Minus 1)) Or (a <= 2))"),
        (
            "fail “a” \r\nfail „b“\nfail \"the “Old” Guard\"",
            "(fail 'a'); (fail 'b'); (fail 'the “Old” Guard')",
        ),
        ("e\u{301}chec", "\u{E9}chec"),
    ]);
}

#[test]
fn values_are_read_like_a_cell() {
    let values = |text| {
        let (values, diagnostics) = parse_values(FileId::default(), text, 0);
        (outline::join(&values, outline::expr, "; "), diagnostics.len())
    };
    assert_eq!(
        values("0..3, - 1, 5+, >= 2, _"),
        ("(0..3); (Minus 1); (5 or more); (>= 2); _".into(), 0)
    );
    assert_eq!(values("4 or less, 9 or more"), ("(..4); (9 or more)".into(), 0));
    assert_eq!(values("-2 to -4"), ("((Minus 4)..(Minus 2))".into(), 0));
    assert_eq!(values(""), ("?".into(), 1));
    assert_eq!(values("1; 2"), ("?".into(), 1));
}

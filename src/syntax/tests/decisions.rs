//! Decisions and goals: how they bind, and where their words are still names.

use super::{assert_scripts, diagnostics, tree};
use crate::syntax::highlight;

#[test]
fn a_plain_decision_is_an_operand_and_a_longer_one_binds_like_if() {
    assert_scripts(&[
        (r#"a and not you choose "x""#, "(a And (Not (you chooses 'x')))"),
        (r#"while Side.red chooses "x" { y }"#, "(while (Side.red chooses 'x') {y})"),
        (
            r#"x = p chooses "x" from 0..n + 1 usually a or b"#,
            "(x = (p chooses 'x' from (0..(n Add 1)) usually (a Or b)))",
        ),
        (
            r#"p chooses "x" usually if a then b else c"#,
            "(p chooses 'x' usually (if a then b else c))",
        ),
        (
            r#"if a then p chooses "x" from L usually 1 else 2"#,
            "(if a then (p chooses 'x' from L usually 1) else 2)",
        ),
        (r#"[p chooses "x" from L for p in P]"#, "[(p chooses 'x' from L) for p: P]"),
        (
            r#"secretly { a = p choose "x"; b = q choose "y" }"#,
            "(secretly {(a = (p chooses 'x')); (b = (q chooses 'y'))})",
        ),
    ]);
}

#[test]
fn a_habit_carries_on_only_a_decision() {
    let habit = "(x = (p chooses 'x' usually y))";
    assert_scripts(&[
        ("x = p chooses \"x\"\n  # Why.\n  usually y", habit),
        ("x = p chooses \"x\" usually\n  y", habit),
        ("x = p chooses \"x\"\n  usually\n    y", habit),
        ("x = p chooses \"x\"\nusually = 1", "(x = (p chooses 'x')); (usually = 1)"),
        ("x = p chooses \"x\"\nusually", "(x = (p chooses 'x')); usually"),
        ("x = 1\nusually d4", "(x = 1); (usually d4)"),
        ("p chooses \"x\" from usually usually from", "(p chooses 'x' from usually usually from)"),
    ]);
}

#[test]
fn most_and_least_are_keywords_only_before_an_operand() {
    assert_scripts(&[
        ("you want won", "(you wants Chance won)"),
        ("Side.red wants most -lost", "(Side.red wants Most (Minus lost))"),
        ("red wants least (a)", "(red wants Least (brackets a))"),
        ("red wants most > least", "(red wants Chance (most > least))"),
        ("red wants least not in xs", "(red wants Chance (least NotIn xs))"),
        ("red wants most most", "(red wants Most most)"),
    ]);
}

#[test]
fn the_words_are_names_everywhere_else() {
    assert_scripts(&[
        ("if secretly { wants -= want }", "(if secretly then {(wants Subtract= want)})"),
        ("while a and\nsecretly { a.wants }", "(while (a And secretly) {a.wants})"),
        ("chooses(most, you) - choose", "(chooses(most, you) Subtract choose)"),
    ]);
    tree("modifiers m(u: U) {\n  -choose \"a\"\n  +u.chooses \"b\" per wants\n}");
    tree("enum wants { most, least }\nrule want() = 1\ntest \"t\" { expect wants - 1 == 1 }");
}

#[test]
fn a_broken_decision_leaves_the_other_lines_alone() {
    let text = "secretly {\n  a = red chooses from 1..3\n  b = blue chooses \"b\"\n}\nyou want\n1";
    assert_eq!(diagnostics(text), [(2, "syntax"), (5, "syntax")]);
}

#[test]
fn only_the_keywords_are_highlighted() {
    let text = "you want most most\nwant = you choose \"a\" from from usually 1";
    let keywords = highlight(text).into_iter().filter(|(_, class)| *class == "keyword");
    assert!(
        keywords.map(|(bytes, _)| &text[bytes]).eq(["want", "most", "choose", "from", "usually"])
    );
}

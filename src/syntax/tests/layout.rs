//! Line termination and continuation.

use super::{assert_scripts, diagnostics};

#[test]
fn a_line_continues_after_what_wants_more() {
    assert_scripts(&[
        ("x =\n a +\n\n # why\n b", "(x = (a Add b))"),
        ("if a then\n b else\n c", "(if a then b else c)"),
        ("f(a\n + b,\n [c\n])", "f((a Add b), [c])"),
        ("match x {\n 1,\n 2 =>\n a,\n}", "(match x: 1 | 2 => a)"),
        ("d{1,\n 2\n}", "d{1, 2}"),
    ]);
}

#[test]
fn a_line_continues_into_what_cannot_start_one() {
    assert_scripts(&[
        ("if a\n and b\n or c\n then x\n else y", "(if ((a And b) Or c) then x else y)"),
        ("repeat { a }\nuntil b", "(repeat {a} until b)"),
        ("8d6\n .sum()", "(8 d6).sum()"),
    ]);
}

#[test]
fn other_lines_end() {
    assert_scripts(&[
        ("x = 5+\n3", "(x = (5 or more)); 3"),
        ("x in 4..\n3", "(x In (4..)); 3"),
        ("a\n-1", "a; (Minus 1)"),
        ("f\n(x)\n[1]\nd6", "f; (brackets x); [1]; d6"),
        (";a;;\n\nb;", "a; b"),
        ("(if a {\n b\n c\n})", "(brackets (if a then {b; c}))"),
        ("(5+\n 3)", "(brackets (5 Add 3))"),
        ("", ""),
    ]);
}

#[test]
fn a_line_may_not_start_with_a_detached_sign() {
    assert_eq!(
        diagnostics("x = d6\n  + bonus\n  - 1"),
        [(2, "leading-operator"), (3, "leading-operator")]
    );
}

#[test]
fn everyday_words_are_names() {
    assert_scripts(&[
        (
            "table = 1; table d6; rule(x); test in xs",
            "(table = 1); (table d6); rule(x); (test In xs)",
        ),
        ("dice = fail + per; dice d6", "(dice = (fail Add per)); (dice d6)"),
        ("[use, from, to, cap, add, expect, more]", "[use, from, to, cap, add, expect, more]"),
    ]);
}

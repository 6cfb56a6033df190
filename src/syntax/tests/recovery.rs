//! Error recovery and parsing limits.

use proptest::prelude::*;

use super::{diagnostics, outline, tree};
use crate::source::{FileId, limits};
use crate::syntax::tree::{Definition, ItemKind};
use crate::syntax::{parse, parse_values};

fn lines(text: &str) -> Vec<usize> {
    diagnostics(text).into_iter().map(|(line, _)| line).collect()
}

#[test]
fn each_kind_of_line_recovers_alone() {
    assert_eq!(lines("a = * 1\nb = 2\nc = 3 4"), [1, 3]);
    assert_eq!(lines("rule f() {\n a = * 1\n if a { b } c\n e\n}\nrule g() = ]"), [2, 3, 6]);
    assert_eq!(lines("modifiers m() {\n 1\n} x\ny z"), [2, 3, 4]);
    assert_eq!(lines("record U {\n a: = 1\n b: Int\n c Int\n}"), [2, 4]);
    assert_eq!(lines("table t() {\n | a | b\n | 1 | 2 |\n | 2 | -\n | | 3 |\n}"), [2, 4, 5]);
    assert_eq!(lines("modifiers m() {\n +1\n +1 \"a\"\n 2 \"b\"\n}"), [2, 4]);
    assert_eq!(lines("match x {\n 1 -> a\n 2 => b\n 3 => a b\n else => c\n}"), [2, 4, 5]);
}

#[test]
fn a_body_is_still_read_after_a_broken_heading() {
    assert_eq!(lines("rule f(a: ) {\n a\n b c\n}"), [1, 3]);
    assert_eq!(lines("if a = 1 {\n b c\n} else {\n e\n}"), [1, 2]);
}

#[test]
fn a_body_of_unknown_kind_draws_no_echoes() {
    assert_eq!(lines("switch x {\n 1 => a\n 2 => b\n}"), [1]);
}

#[test]
fn an_open_bracket_spoils_only_its_own_statement_or_item() {
    assert_eq!(lines("rule f() {\n a = max(1, 2\n b c\n}"), [2, 3]);
    assert_eq!(lines("table t() {\n | a |\nx = 1\nrule g() = 1 1"), [1, 4]);
    assert_eq!(lines("rule f() {\n  if a {\n    b\n  c\n}"), [2]);
    assert_eq!(lines("x = Unit(\n  a: 1,\n  b: 2\ny z"), [1, 4]);
    assert_eq!(lines("a = [1, 2)\nb = 1)\nc = \"open\ne f"), [1, 2, 3, 4]);
}

#[test]
fn a_dangling_operator_does_not_swallow_the_next_item() {
    let (file, diagnostics) = parse(FileId::default(), "const a = 1 +\nconst b = 2");
    assert_eq!((file.items.len(), diagnostics.len()), (2, 1));
}

#[test]
fn broken_lines_still_declare_their_names() {
    let (file, _) = parse(FileId::default(), "rule f( = 1\nx = * 2\nlet y = 3");
    assert!(matches!(file.items[0].kind, ItemKind::Define { definition: Definition::Error, .. }));
    assert_eq!(outline::join(&file.script, outline::expr, "; "), "(x = ?); (y = ?)");
}

#[test]
fn every_way_of_nesting_meets_the_limit() {
    let nestings = [
        ("(", "1", ")"),
        ("[", "1", "]"),
        ("1+", "1", ""),
        ("-", "1", ""),
        ("not ", "a", ""),
        ("1 of ", "1", ""),
        ("", "a", ".b"),
        ("", "a", "()"),
        ("", "a", " d6"),
        ("if a then b else ", "c", ""),
        ("while a { ", "b", " }"),
    ];
    let max = limits::NESTING.max;
    for (open, core, close) in nestings {
        let nested = |depth| format!("{}{core}{}", open.repeat(depth), close.repeat(depth));
        tree(&nested(max / 2));
        assert_eq!(diagnostics(&nested(max + 1)), [(1, "limit")], "{open}{close}");
        assert_eq!(diagnostics(&nested(max * 40)), [(1, "limit")], "{open}{close}");
    }
    tree(&format!("{}1{}", "(".repeat(max), ")".repeat(max)));
    let list_type = format!("const a: {}Int{} = 1", "[".repeat(max + 1), "]".repeat(max + 1));
    assert_eq!(diagnostics(&list_type), [(1, "limit")]);
}

#[test]
fn long_flat_texts_are_not_nested() {
    assert_eq!(tree(&"a = 1 + 2\n".repeat(6000)).script.len(), 6000);
    assert_eq!(tree(&format!("[{}]", "-1, ".repeat(6000))).script.len(), 1);
}

#[test]
fn a_huge_or_hopeless_file_is_refused_briefly() {
    assert_eq!(diagnostics(&" ".repeat(limits::FILE_SIZE.max + 1)), [(1, "limit")]);
    let many = diagnostics(&"a b\n".repeat(5000));
    assert_eq!((many.len(), many[100].1), (101, "limit"));
}

/// Comma-separated fragments of source.
const FRAGMENTS: &str = "a,d,d6,d6!,kh,1,5+,1.5,yes,\"t\",\",“,(,),[,],{,},d(,d{,|,||,\\,:,;,.,..,=,\
    ==,=>,->,+,-,*,/,!,~,_,#,##,//,/*,é,½,',\n,\n,\n, , , ,if ,then ,else ,match ,for ,in ,of ,or ,\
    not ,with ,repeat ,until ,return ,rule f,table t,modifiers m,amend x,enum E,record R,const ,\
    override ,use ,test \"t\" {,expect ,dice ,fail ,fail \"{,add ,cap ,change ,to ,less,let ";

/// Each kind of body, with `@` where the fragments go.
const BODIES: [&str; 7] = [
    "@",
    "rule f() {@}",
    "table t() {|@}",
    "modifiers m() {@}",
    "record R {@}",
    "match x {@}",
    "amend x {@}",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_a_tree_and_mistakes_with_places(
        pieces in prop::collection::vec(
            prop::sample::select(FRAGMENTS.split(',').chain([","]).collect::<Vec<_>>()),
            0..12,
        ),
        body in prop::sample::select(&BODIES),
    ) {
        let text = body.replace('@', &pieces.concat());
        let (values, in_values) = parse_values(FileId::default(), &text, 0);
        prop_assert!(!values.is_empty());
        for error in parse(FileId::default(), &text).1.into_iter().chain(in_values) {
            prop_assert!(error.help.is_some(), "{error:?}");
            prop_assert!(!error.labels.is_empty());
            prop_assert!(error.labels.iter().all(|label| text.get(label.span.range()).is_some()));
        }
    }
}

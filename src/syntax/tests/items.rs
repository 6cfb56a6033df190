//! The trees of records, rules, tables and the other items.

use super::{outline, tree};
use crate::syntax::tree::*;

fn item(text: &str) -> ItemKind {
    tree(text).items.remove(0).kind
}

fn definition(text: &str) -> Definition {
    let ItemKind::Define { definition, .. } = item(text) else { panic!("{text}") };
    definition
}

fn amendment(text: &str) -> Amendment {
    let ItemKind::Amend { amendment, .. } = item(text) else { panic!("{text}") };
    amendment
}

#[test]
fn modifier_lines_start_with_their_operation() {
    let text = "modifiers m() {\n +1 \"a\" per n if c\n - d6 \"b\"\n *(1/2) \"c\" \
                if x or\n y\n cap 1..\n}";
    let Definition::Modifiers { lines, .. } = definition(text) else { panic!() };
    assert_eq!(
        outline::join(&lines, outline::modifier, "; "),
        "Add 1 'a' per n if c; Subtract d6 'b'; \
         Multiply (brackets (1 Divide 2)) 'c' if (x Or y); cap (1..)"
    );
}

#[test]
fn rows_keep_their_cells_and_lose_markdown_rulings() {
    let text =
        "table t() {\n | a \\ b.c | x, y |\n |:--|---:|\n\n | ..2 | - |\n | 3 or more | -1 |\n}";
    let Definition::Table { rows: RowSource::Inline(rows), .. } = definition(text) else {
        panic!()
    };
    let rows = outline::join(&rows, outline::row, "; ");
    assert_eq!(rows, "a \\ b.c | x, y; (..2) | -; (3 or more) | (Minus 1)");
}

#[test]
fn rows_may_come_from_a_spreadsheet() {
    let text = "enum T from \"t.csv\"";
    let Definition::Enum(RowSource::Spreadsheet(source)) = definition(text) else { panic!() };
    assert_eq!(source.path.text, "t.csv");
}

#[test]
fn types_are_names_ranges_lists_and_records() {
    let text = "rule f(a: m.T, b: -1..most = 0, c: [d66], e: (x: 1..), g = no,) -> ..3 { 1 }";
    let Definition::Rule { params, result: Some(result), .. } = definition(text) else { panic!() };
    let kinds: Vec<_> = params.iter().map(|param| param.ty.as_ref().map(|ty| &ty.kind)).collect();
    use TypeKind::*;
    assert!(matches!(
        kinds[..],
        [Some(Named(_)), Some(Range(Some(_), Some(_))), Some(List(_)), Some(Record(_)), None]
    ));
    assert!(matches!(result.kind, Range(None, Some(_))));
}

#[test]
fn an_amendment_is_told_by_its_body() {
    assert!(
        matches!(amendment("amend U { drop: Int = 1\n add = 2 }"), Amendment::Fields(all) if all.len() == 2)
    );
    assert!(matches!(amendment("amend C { cap, wood }"), Amendment::Words(all) if all.len() == 2));
    assert!(matches!(amendment("amend T {\n | a |\n}"), Amendment::Rows(_)));
    let text = "amend m {\n change \"a\" to +2\n add -1 \"b\"\n \
                drop \"c\"\n add cap 0..1\n}";
    let Amendment::Lines(changes) = amendment(text) else { panic!() };
    use LineChange::*;
    assert!(matches!(changes[..], [Change { .. }, Add(_), Drop { .. }, Add(_)]));
}

#[test]
fn modules_are_used_extended_and_overridden() {
    let import = item("use \"a.wgr\" as b");
    assert!(matches!(import, ItemKind::Use { module: ModuleName::Path(_), alias: Some(_) }));
    assert!(
        matches!(item("extends impetus"), ItemKind::Extends(all) if matches!(all[..], [ModuleName::Library(_)]))
    );
    let table = item("override table t() { | a | }");
    assert!(matches!(table, ItemKind::Define { is_override: true, .. }));
}

#[test]
fn a_test_has_words_of_its_own() {
    let text = "test \"t\" {\n dice [3, 4], -1, ace\n dice = 2\n dice d6\n expect not a\n \
                for x in xs { expect mean(x) ~ 2.5 }\n expect fails f()\n snapshot f()\n}";
    let ItemKind::Test { body, .. } = item(text) else { panic!() };
    assert_eq!(
        outline::expr(&body),
        "{(load [3, 4], (Minus 1), ace); (dice = 2); (dice d6); (expect (Not a)); \
         (for x in xs {(mean(x) ~ <5/2>)}); (fails f()); (snapshot f())}"
    );
}

#[test]
fn docs_belong_to_what_they_precede_or_trail() {
    let file = tree(
        "## The file.\n##\n## More.\n\n## A unit.\n# Plain.\nrecord U { ## Heading.\n  \
         a = 1, b = 2, ## B.\n  ## Above.\n  c = 3 ## C.\n}\nconst k = 1 ## K.\nconst l = 2",
    );
    assert_eq!(file.doc, ["The file.", "", "More."]);
    let docs: Vec<_> = file.items.iter().map(|item| item.doc.join(" ")).collect();
    assert_eq!(docs, ["A unit. Heading.", "K.", ""]);
    let ItemKind::Define { definition: Definition::Record(fields), .. } = &file.items[0].kind
    else {
        panic!()
    };
    let docs: Vec<_> = fields.iter().map(|field| field.doc.join(" ")).collect();
    assert_eq!(docs, ["", "B.", "Above. C."]);
}

#[test]
fn a_doc_that_touches_the_first_item_is_not_the_files() {
    let file = tree("## One.\nconst k = 1");
    assert!(file.doc.is_empty());
    assert_eq!(file.items[0].doc, ["One."]);
}

#[test]
fn a_doc_that_touches_extends_or_use_is_the_files() {
    assert_eq!(tree("## One.\nextends impetus").doc, ["One."]);
    assert_eq!(tree("## One.\n## Two.\nuse cards").doc, ["One.", "Two."]);
    assert_eq!(tree("## One.\n\n## Two.\nuse cards").doc, ["One."]);
}

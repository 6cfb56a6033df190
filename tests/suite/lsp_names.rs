//! What `wgr lsp` knows of a name: its hover, its definition and its completions.

use std::fs;

use crate::lsp_client::{LspClient, RULES, pluck};

#[test]
fn hover_shows_what_a_name_is() {
    let mut editor = LspClient::start();
    for (line, shown) in [
        ("sh‸ot(2)", "rule shot(need: Int = 5) -> Bool\n```\n\nWhether a \\<b>shot\\</b> tells."),
        ("Unit().d‸p", "dp: 0..5 = 0\n```\n\nDisorder points."),
        ("Unit(troop: mil‸itia)", "Troop.militia  # grade: 1"),
        ("guard = Unit(); gu‸ard", "guard: Unit"),
        ("const far = 9\n## Up to {far}.\nrule re‸ach() = far", "Up to 9."),
        ("rule broken() = 1 + * 2\nstr‸ength(Unit())", "modifiers strength(us: Unit"),
    ] {
        let hover = editor.hover(&format!("{RULES}{line}"));
        assert!(hover.contains(shown), "{line}\n{hover}");
    }
    assert_eq!(editor.hover(&format!("{RULES}# sh‸ot")), "");
}

#[test]
fn a_quoted_word_is_known_to_hover_definition_and_completion() {
    let mut editor = LspClient::start();
    let text =
        |line| format!("enum Gun {{ \"88mm Flak\", \"T-34\" }}\nrule f(gun: Gun) = 1\n{line}");
    assert!(editor.hover(&text("f(\"88mm F‸lak\")")).contains("Gun.\"88mm Flak\""));
    assert!(editor.definition(&text("f(\"t-‸34\")")).ends_with(": \"T-34\" }"));
    assert_eq!(editor.completions(&text("f(\"T‸\")")), ["88mm Flak", "T-34"]);
    assert_eq!(editor.completions(&text("f(\"‸\")")), ["88mm Flak", "T-34"]);
}

#[test]
fn names_in_the_braces_of_a_say_are_known() {
    let mut editor = LspClient::start();
    let text = |line| format!("{RULES}rule f(u: Unit) {{\n  hits = 2\n  say \"{line}\"\n  0\n}}");
    assert!(editor.hover(&text("It has {u.d‸p + 1}.")).contains("Disorder points"));
    assert!(editor.definition(&text("{u} takes {hi‸ts}.")).ends_with(": hits = 2"));
    assert_eq!(editor.completions(&text("{hits} on {u.‸}"))[..3], ["troop", "dp", "cover"]);
    assert_eq!(editor.completions(&text("{hits} on {‸}"))[..2], ["u", "hits"]);
}

#[test]
fn hover_gives_the_odds_of_dice_and_of_rules_with_defaults() {
    let mut editor = LspClient::start();
    for (text, question, figure) in [
        ("use \"rules.wgr\" as r\nr.sh‸ot(2)", "r.shot()", "33.33%"),
        ("x = 1 + * 2\n2d‸6 + 1", "2d6", "16.67%"),
        ("const n = 2\nn ‸d6.count(6)", "n d6.count(6)", "69.44%"),
        // This `n` is not the constant, so only the one die is known.
        ("const n = 2\nrule volley(n: Int) = n ‸d4", "d4", "25.00%"),
    ] {
        let hover = editor.hover(text);
        assert!(
            hover.contains(&format!("Odds of {question}\n")) && hover.contains(figure),
            "{hover}"
        );
    }
    assert!(editor.hover("9000d‸1000.highest(4000)").contains("Ask `wgr odds`"));
}

#[test]
fn completion_fits_the_place_even_in_a_broken_line() {
    let mut editor = LspClient::start();
    let fields = &["troop", "dp", "cover"][..];
    for (line, first) in [
        ("rule f(u: Unit) = u.‸", fields),
        ("rule f(u: Unit) {\n  if u.‸\n}", fields),
        ("rule f(u: Unit) {\n  v = u\n  max(1, v.troop.gr‸\n}", &["grade"]),
        ("rule f(u: Unit) = u.cover == ‸", &["open", "hedge"]),
        ("rule f(u: Unit) = u with (‸)", fields),
        ("rule f(u: Unit) {\n  hits = 2\n  1 + ‸\n}", &["u", "hits", "Cover"]),
        ("rule f(n: Int, u: Unit = Unit()) = if u.‸", fields),
        ("Unit(dp: 1, ‸", fields),
        ("Troop.‸", &["militia", "regulars"]),
        ("3d6.‸", &["sum", "len", "count"]),
    ] {
        let choices = editor.completions(&format!("{RULES}{line}\n"));
        assert!(choices.iter().take(first.len()).eq(first), "{line}\n{choices:?}");
    }
    assert!(editor.completions("use \"rules.wgr\" as r\nr.‸").contains(&"shot".into()));
    assert_eq!(editor.completions("extends \"rules.wgr\"\noverride rule ‸"), ["shot"]);
    for own in ["override rule lacking() {\n  base.‸", "enum lacking { a }\nrule f() = base.‸"]
    {
        let choices = editor.completions(&format!("extends \"rules.wgr\"\n{own}"));
        assert!(choices.contains(&"shot".into()) && !choices.contains(&"lacking".into()), "{own}");
    }
    assert!(editor.completions("use imp‸").contains(&"impetus".into()));
    assert!(editor.completions("# use ‸").is_empty());
}

#[test]
fn an_amendment_is_offered_the_labels_of_its_base() {
    let mut editor = LspClient::start();
    for (line, inserted) in [
        ("drop ‸\n}", "\"behind a hedge\""),
        ("change \"be‸", "behind a hedge\""),
        ("drop \"disorder point\"\n  change \"‸\" to +1\n}", "behind a hedge"),
    ] {
        let text = format!("extends \"rules.wgr\"\namend strength {{\n  {line}\n");
        let choices = editor.request_at("completion", &text);
        assert_eq!(pluck(&choices, "label"), ["behind a hedge", "disorder point"], "{line}");
        assert_eq!(choices[0]["textEdit"]["newText"], inserted);
    }
}

#[test]
fn every_house_rule_in_a_list_is_known() {
    let mut editor = LspClient::start();
    editor.folder.write("a.wgr", "extends \"rules.wgr\"\nconst fog = 1");
    editor.folder.write("b.wgr", "extends \"rules.wgr\"\nconst mud = 2");
    let start = "extends \"a.wgr\", \"b.wgr\"\n";
    assert!(editor.definition("extends \"a.wgr\", \"b‸.wgr\"").starts_with("b.wgr: extends"));
    assert_eq!(editor.definition(&format!("{start}base.m‸ud")), "b.wgr: mud = 2");
    let constants = editor.completions(&format!("{start}override const ‸"));
    assert!(constants.contains(&"fog".into()) && constants.contains(&"mud".into()));
    assert!(editor.completions("extends \"a.wgr\", ‸").contains(&"impetus".into()));
    assert!(editor.completions("extends \"a.wgr\", \"‸").is_empty());
}

#[test]
fn a_name_leads_to_its_definition() {
    let mut editor = LspClient::start();
    for (lines, place) in [
        ("rule f() {\n  shot = 1\n  shot += 2\n  sh‸ot\n}", "mine.wgr: shot = 1"),
        ("rule f() {\n  shot = 1\n  sh‸ot(shot)\n}", "rules.wgr: shot(need"),
        ("rule f(a: Int) = a\nrule g(a: Bool) = ‸a", "mine.wgr: a: Bool"),
        ("[‸x + 1 for x in 1..3]", "mine.wgr: x in 1..3"),
        ("shot(ne‸ed: 2)", "rules.wgr: need: Int"),
        ("rule f(u: Un‸it) = u", "rules.wgr: Unit {"),
        ("Unit().troop.gr‸ade", "rules.wgr: grade |"),
        ("enum Gate { shut, open }\nUnit(cover: op‸en)", "rules.wgr: open, hedge"),
        ("enum Gate { shut, open }\nshut == op‸en", "mine.wgr: open }"),
        ("override rule shot(need: Int) = not base.sh‸ot(need)", "rules.wgr: shot(need"),
        ("amend strength {\n  drop \"dis‸order point\"\n}", "rules.wgr: \"disorder point\""),
        ("use \"ru‸les.wgr\" as old", "rules.wgr: enum Cover"),
        ("use impetus\nimpetus.mel‸ee()", "impetus.wgr: melee("),
        ("## See {sh‸ot}.\nrule f() = 1", "rules.wgr: shot(need"),
    ] {
        let found = editor.definition(&format!("extends \"rules.wgr\"\n{lines}\n"));
        assert!(found.starts_with(place), "{lines}\n{found}");
    }
    let copy = format!("cache/wgr/{}/impetus.wgr", env!("CARGO_PKG_VERSION"));
    assert!(fs::metadata(editor.folder.path().join(copy)).unwrap().permissions().readonly());
}

#[test]
fn a_goal_and_a_decision_know_their_names() {
    let mut editor = LspClient::start();
    let game = |goal: &str, habit: &str| {
        format!(
            "{RULES}rule raid(men: 1..9 = 3) {{\n  you want {goal}\n  roll = d6\n  \
             cover = you choose \"hide\" from Cover usually {habit}\n  \
             (won: roll > men, hid: cover)\n}}\n"
        )
    };
    assert!(editor.hover(&game("w‸on", "open")).contains("won: Bool"));
    assert!(editor.hover(&game("res‸ult.won", "open")).contains("result: (won: Bool, hid: Cover)"));
    assert!(editor.hover(&game("won", "op‸en")).contains("Cover.open"));
    assert!(editor.hover(&(game("won", "open") + "ra‸id()")).contains("{ you want won; … }"));
    assert!(
        editor.definition(&game("won and m‸en > 1", "open")).starts_with("mine.wgr: men: 1..9")
    );
    assert_eq!(editor.completions(&game("‸", "open"))[..4], ["result", "won", "hid", "men"]);
    assert_eq!(editor.completions(&game("result.‸", "open")), ["won", "hid"]);
    let in_habit = editor.completions(&game("won", "‸"));
    assert_eq!(in_habit[..2], ["open", "hedge"]);
    assert!(in_habit.contains(&"secretly".into()) && !in_habit.contains(&"result".into()));
    assert!(editor.completions("[1, 2].‸").contains(&"subsets".into()));
}

#[test]
fn a_table_of_odds_offers_its_shift_and_the_words_of_its_cells() {
    let table = "table crt(die: 1..1, odds: Number) -> Result {\n  | die | 1:1 | 2:1 |\n  | 1 | AE | 1/2R |\n}\n";
    let mut editor = LspClient::start();
    assert!(editor.hover(&format!("{table}c‸rt(1, 2)")).contains("shift: Int = 0) -> Result"));
    for (line, offered) in [("crt(1, 2, ‸", "shift"), ("rule f(r: Result) = r == ‸", "ae")] {
        let choices = editor.completions(&format!("{table}{line}\n"));
        assert!(choices.contains(&offered.into()), "{line}\n{choices:?}");
    }
}

#[test]
fn hover_shows_a_rows_dice_and_missing_cells() {
    let mut editor = LspClient::start();
    editor.folder.write("guns.csv", "Gun,Range,D,Notes\nPike,Melee,D6+1,Too cheap?\nBow,24,1,\n");
    let rules = "enum Gun from \"guns.csv\"\nrule f(gun: Gun) = gun.range + gun.d\nf(pi‸ke)";
    let hover = editor.hover(rules);
    assert!(hover.contains("range: missing, d: D6+1, notes: Too cheap?"), "{hover}");
}

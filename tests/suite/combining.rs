//! Several house rules at once: `extends` with a list, and `--with`.

use wgr::Question;
use wgr::api::{CheckRequest, Context, MemoryLoader, Method, ModuleRef, OddsRequest, Query};

use crate::support::{RunningProcess, TestDir, fractions_of};

const GAME: &str = "
enum Ground { flat, rough }
enum Troop {
  | troop    | worth | steady |
  | levy     | 1     | 0      |
  | veterans | 2     | 1      |
}
record Block {
  troop: Troop = levy
  ranks: 1..6 = 3
  tired: Bool = yes
}
const luck = 0
modifiers push(block: Block) {
  +1 \"worth\" per block.troop.worth
  +1 \"ranks\" per block.ranks
  -1 \"tired\" if block.tired
  cap -9..9
}
ladder Shove(score: Int) {
  | score | result  | paces |
  | 9+    | through | 3     |
  | 6..8  | forward | 1     |
  | 4..5  | stuck   | 0     |
  | ..3   | back    | -1    |
}
table footing(troop: Troop, ground: Ground) {
  | troop \\ ground | flat | rough |
  | levy           | 2    | 4     |
  | _              | 1    | 3     |
}
table weather(roll: 1..6) {
  | roll | mud | wind |
  | 1..3 | 0   | 0    |
  | 4+   | 1   | 2    |
}
rule roll() = d6
rule advance(block: Block, ground: Ground) = if d4 >= footing(block.troop, ground) then Shove(roll() + push(block) + luck).paces + block.troop.steady else 0
rule sky() { w = weather(d6); w.mud + 3 * w.wind }
rule all() = 100 * advance(Block(), flat) + 10 * advance(Block(veterans), rough) + sky()
";

/// A house rule: the piece that it changes, its text, and the same change as an edit of `GAME`.
type HouseRule = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const HOUSE_RULES: &[HouseRule] = &[
    ("luck", "override const luck = 1", "luck = 0", "luck = 1"),
    ("luck", "override const luck = base.luck - 2", "luck = 0", "luck = -2"),
    ("roll", "override rule roll() = 2d3", "roll() = d6", "roll() = 2d3"),
    ("roll", "override rule roll() = base.roll() + 1", "roll() = d6", "roll() = d6 + 1"),
    ("tired", "amend push { change \"tired\" to -3 }", "-1 \"tired\"", "-3 \"tired\""),
    ("tired", "amend push { drop \"tired\" }", "  -1 \"tired\" if block.tired\n", ""),
    ("worth", "amend push { change \"worth\" to +2 }", "+1 \"worth\"", "+2 \"worth\""),
    ("drums", "amend push { add +1 \"drums\" }", "  +1 \"ranks\"", "  +1 \"drums\"\n  +1 \"ranks\""),
    ("drums", "amend push { add -2 \"drums\" }", "  +1 \"ranks\"", "  -2 \"drums\"\n  +1 \"ranks\""),
    ("charge", "amend push { add *2 \"charge\" }", "  cap ", "  *2 \"charge\"\n  cap "),
    ("cap", "amend push { add cap 0..3 }", "-9..9", "0..3"),
    ("cap", "amend push { add cap 0..2 }", "-9..9", "0..2"),
    ("ranks", "amend Block { ranks = 1 }", "1..6 = 3", "1..6 = 1"),
    ("ranks", "amend Block { ranks = 2 }", "1..6 = 3", "1..6 = 2"),
    ("fresh", "amend Block { ranks: 1..8 = 3, tired = no }", "Bool = yes", "Bool = no"),
    ("levy", "amend Troop {\n| troop | worth |\n| levy | 0 |\n}", "levy     | 1", "levy     | 0"),
    ("levy", "amend Troop {\n| troop | worth |\n| levy | 3 |\n}", "levy     | 1", "levy     | 3"),
    ("steady", "amend Troop {\n| troop | worth | steady |\n| levy | 1 | 2 |\n}", "| 0      |", "| 2      |"),
    ("top", "amend Shove {\n| score | result |\n| 8+ | through |\n| 6..7 | forward |\n}", "9+    | through | 3     |\n  | 6..8", "8+    | through | 3     |\n  | 6..7"),
    ("top", "amend Shove {\n| score | result |\n| 7+ | through |\n| 6 | forward |\n}", "9+    | through | 3     |\n  | 6..8", "7+    | through | 3     |\n  | 6"),
    ("low", "amend Shove {\n| score | result |\n| 5 | stuck |\n| ..4 | back |\n}", "4..5  | stuck   | 0     |\n  | ..3", "5     | stuck   | 0     |\n  | ..4"),
    ("paces", "amend Shove {\n| result | paces |\n| forward | 2 |\n}", "forward | 1", "forward | 2"),
    ("flat", "amend footing {\n| troop \\ ground | flat |\n| levy | 3 |\n}", "levy           | 2", "levy           | 3"),
    ("flat", "amend footing {\n| ground | troop | need |\n| flat | _ | 1 |\n}", "levy           | 2", "levy           | 1"),
    ("rough", "amend footing {\n| troop \\ ground | rough |\n| veterans | 2 |\n}", "| 1    | 3 ", "| 1    | 2 "),
    ("mud", "amend weather {\n| roll | mud | wind |\n| 4+ | 2 | 2 |\n}", "4+   | 1", "4+   | 2"),
    ("wind", "amend weather {\n| roll | wind | mud |\n| 4+ | 1 | 1 |\n}", "| 2    |\n}\nrule", "| 1    |\n}\nrule"),
];

/// Asks in `top.wgr`. Each other file extends `game.wgr` unless it says otherwise.
fn ask(script: &str, files: &[(&str, &str)]) -> Question {
    let start = Question::new(script).module("top.wgr").file("game.wgr", GAME);
    files.iter().fold(start, |question, (name, text)| {
        let heading = if text.starts_with("extends") { "" } else { "extends \"game.wgr\"\n" };
        question.file(&format!("{name}.wgr"), &format!("{heading}{text}"))
    })
}

/// The odds, or else the errors' messages, which must be the same in both orders and whichever
/// file has which name.
#[track_caller]
fn combine(script: &str, [first, second]: [&str; 2], own: &str) -> Result<String, Vec<String>> {
    let variants =
        [("a", "b", [first, second]), ("b", "a", [first, second]), ("a", "b", [second, first])];
    let [one, others @ ..] = variants.map(|(x, y, [a, b])| {
        let top = format!("extends \"{x}.wgr\", \"{y}.wgr\"\n{own}");
        outcome(&ask(script, &[("a", a), ("b", b), ("top", &top)]))
    });
    assert_eq!(others, [one.clone(), one.clone()], "{first}\n{second}");
    one
}

fn outcome(question: &Question) -> Result<String, Vec<String>> {
    let Err(error) = question.fractions() else { return Ok(fractions_of(question)) };
    let errors = error.diagnostics().iter().filter(|found| found.is_error());
    Err(errors.map(|found| found.message().to_string()).collect())
}

fn certain(value: &str) -> Result<String, Vec<String>> {
    Ok(format!("{value}: 1"))
}

fn clash(subject: &str) -> Result<String, Vec<String>> {
    Err(vec![format!("`a.wgr` and `b.wgr` clash over {subject}")])
}

#[test]
fn every_pair_on_a_definition_gives_the_odds_of_a_game_with_both_edits_or_else_clashes() {
    let edited = |rules: &[&HouseRule]| {
        let text = rules.iter().fold(GAME.to_string(), |text, (_, _, old, new)| {
            assert_eq!(text.matches(old).count(), 1, "{old}");
            text.replace(old, new)
        });
        fractions_of(&Question::new("all").module("one.wgr").file("one.wgr", &text))
    };
    let unchanged = edited(&[]);
    let check = |at: usize| {
        let (first, alone) = (&HOUSE_RULES[at], edited(&[&HOUSE_RULES[at]]));
        assert_ne!(alone, unchanged, "{}", first.1);
        assert_eq!(combine("all", [first.1; 2], ""), Ok(alone), "{}", first.1);
        // Changes to different definitions never meet, so a few such pairs stand for them all.
        let is_paired = |&(other, second): &(usize, &HouseRule)| {
            other + 1 == at || definition(second) == definition(first)
        };
        for (_, second) in HOUSE_RULES[..at].iter().enumerate().filter(is_paired) {
            let found = combine("all", [first.1, second.1], "");
            if first.0 == second.0 {
                assert!(found.unwrap_err().iter().all(|x| x.contains("clash over")), "{}", first.1);
            } else {
                assert_eq!(found, Ok(edited(&[first, second])), "{}\n{}", first.1, second.1);
            }
        }
    };
    std::thread::scope(|scope| {
        (0..HOUSE_RULES.len()).for_each(|at| _ = scope.spawn(move || check(at)))
    });
}

/// The name of the definition that it changes.
fn definition((_, text, ..): &HouseRule) -> Option<&'static str> {
    text.split([' ', '(']).find(|word| !["amend", "override", "const", "rule"].contains(word))
}

#[test]
fn a_clash_lasts_until_the_combining_file_changes_that_piece() {
    let troop = |row: &str| format!("amend Troop {{\n| troop | {row} |\n}}");
    let shove = |rows: &str| format!("amend Shove {{\n| score | result |\n{rows}\n}}");
    let footing = |row: &str| format!("amend footing {{\n| troop | ground | need |\n| {row} |\n}}");
    let push = |lines: &str| format!("amend push {{\n{lines}\n}}");
    let whole = "override modifiers push(block: Block) { +7 \"all\" }";
    type Two<'a> = [&'a str; 2];
    #[rustfmt::skip]
    let cases: [(Two, &str, Two, &str, &str); 13] = [
        ([&push("change \"tired\" to -2"), &push("drop \"tired\"")], "the line \"tired\" of `push`",
         [&push("change \"worth\" to +2"), &push("change \"tired\" to -3")], "push(Block())", "1"),
        ([&push("change \"tired\" to -2"), &push("change \"tired\" to -3")], "the line \"tired\" of `push`",
         ["", &push("drop \"tired\"")], "push(Block())", "4"),
        ([&push("drop \"tired\""), "override modifiers push(block: Block) { +2 \"all\" }"], "`push`",
         [&push("add +1 \"more\""), whole], "push(Block())", "7"),
        ([&push("*2 \"x\"\n+1 \"y\""), &push("*3 \"z\"")], "the order of the lines in `push`",
         ["", whole], "push(Block())", "7"),
        (["amend Block { flag = yes }", "amend Block { flag = no }"], "the default of `Block.flag`",
         ["amend Block { ranks = 1 }", "amend Block { flag = no }"], "Block().flag", "no"),
        (["amend Block { ranks: 1..7 = 3 }", "amend Block { ranks: 1..8 = 3 }"], "the type of `Block.ranks`",
         ["amend Block { ranks = 1 }", "amend Block { ranks: 1..9 }"], "Block(ranks: 9).ranks", "9"),
        ([&troop("worth |\n| levy | 4"), &troop("worth |\n| levy | 5")], "the `worth` of `levy` in `Troop`",
         [&troop("steady |\n| levy | 6"), &troop("worth |\n| levy | 6")], "levy.worth", "6"),
        ([&troop("worth | steady |\n| swiss | 3 | 1"), &troop("pace |\n| levy | 1 |\n| veterans | 2")],
         "the `pace` of `swiss` in `Troop`", ["", &troop("pace |\n| swiss | 5")], "swiss.pace + swiss.worth", "8"),
        ([&shove("| 8+ | through |\n| 6..7 | forward |"), &shove("| 5..8 | forward |\n| 4 | stuck |")],
         "the rungs for `forward` in `Shove`", ["", &shove("| 5..7 | forward |")],
         "Shove(5).paces + Shove(8).paces", "4"),
        ([&footing("levy | _ | 5"), &footing("_ | rough | 6")],
         "table `footing` when `troop` is levy and `ground` is rough",
         [&footing("levy | flat | 7"), &footing("levy | rough | 7")],
         "footing(levy, flat) * footing(levy, rough) * footing(veterans, rough)", "210"),
        (["const fog = 1", "const fog = 2"], "`fog`", ["", "override const fog = 3"], "fog", "3"),
        (["record Camp { size = 1 }", "record Camp { size = 2 }"], "`Camp`",
         ["", "override record Camp { size = 3 }"], "Camp().size", "3"),
        (["luck + 1", "luck + 2"], "the script", ["const other = 1", "luck + 3"], "", "3"),
    ];
    for (pair, subject, [beside, settling], script, value) in cases {
        assert_eq!(combine(script, pair, beside), clash(subject));
        assert_eq!(combine(script, pair, settling), certain(value), "{subject}");
    }
}

#[test]
fn two_files_that_settle_one_clash_differently_clash_in_turn() {
    let line = |n| format!("amend push {{ change \"tired\" to +{n} }}");
    let row = |n| format!("amend weather {{\n| roll | mud | wind |\n| 1..3 | {n} | 0 |\n}}");
    let kinds: [(&dyn Fn(i32) -> String, _); 2] =
        [(&line, "the line \"tired\" of `push`"), (&row, "table `weather` when `roll` is 1 to 3")];
    for (change, subject) in kinds {
        // Each of 1 and 2 sides with one of the files beneath.
        for own in [1, 2, 4] {
            let [a, b] = [own, 3].map(|n| format!("extends \"x.wgr\", \"y.wgr\"\n{}", change(n)));
            let (x, y, top) = (change(1), change(2), "extends \"a.wgr\", \"b.wgr\"");
            let files = [("x", &*x), ("y", &y), ("a", &a), ("b", &b), ("top", top)];
            assert_eq!(outcome(&ask("1", &files)), clash(subject), "{a}");
        }
    }
}

#[test]
fn undoing_a_change_that_both_files_inherit_is_a_change() {
    let add = |label| format!("amend push {{ add +1 \"{label}\" }}");
    let [drums, flag, pipes] = ["drums", "flag", "pipes"].map(add);
    for [first, second] in [["w", "x"], ["x", "w"]] {
        let files = [
            (first, "amend push { change \"tired\" to -3 }"),
            (second, &drums),
            ("y", &flag),
            ("z", &pipes),
            ("a", "extends \"w.wgr\", \"x.wgr\", \"y.wgr\"\namend push { change \"tired\" to -1 }"),
            ("b", "extends \"w.wgr\", \"x.wgr\", \"z.wgr\""),
            ("top", "extends \"a.wgr\", \"b.wgr\""),
        ];
        // Worth 1, ranks 3, tired -1, and the three new lines.
        assert_eq!(outcome(&ask("push(Block())", &files)), certain("6"), "{first}");
    }
}

#[test]
fn a_row_that_changes_more_than_it_seems_to_is_no_repeat() {
    // The base gives `levy` a 2 before it comes to `_`.
    let rows = |cells: &str| {
        format!("amend footing {{\n| troop \\ ground | flat | rough |\n| {cells} |\n}}")
    };
    let found = combine("footing(levy, flat)", [&rows("_ | 1 | 3"), &rows("_ | 2 | 3")], "");
    assert_eq!(found, clash("table `footing` when `ground` is flat"));
    let script = "10 * footing(veterans, flat) + footing(veterans, rough)";
    assert_eq!(
        combine(script, [&rows("veterans | 1 | 5"), &rows("veterans | 4 | 3")], ""),
        certain("45")
    );
}

#[test]
fn a_clash_in_a_spreadsheets_enum_draws_one_message() {
    let cell = |value| {
        format!("extends \"guns.wgr\"\namend Gun {{\n| gun | shots |\n| rifle | {value} |\n}}")
    };
    let files = [("a", &*cell(2)), ("b", &cell(3)), ("top", "extends \"a.wgr\", \"b.wgr\"")];
    let question = ask("usual.shots", &files)
        .file("guns.wgr", "enum Gun from \"guns.csv\"\nconst usual = pistol")
        .file("guns.csv", "gun,shots\nrifle,1\npistol,1\n");
    assert_eq!(outcome(&question), clash("the `shots` of `rifle` in `Gun`"));
}

#[test]
fn base_is_what_each_file_extends() {
    let a = "amend push { add +10 \"a\" }\nrule old_a() = base.push(Block())";
    let b = "amend push { add -1 \"b\" }\nrule old_b() = base.push(Block())";
    let own = "amend push { add -9 \"own\" }\nrule old() = base.push(Block())";
    assert_eq!(
        combine("[old_a(), old_b(), old(), push(Block())]", [a, b], own),
        certain("[3, 3, 9, 3]")
    );

    let pair = ["override const luck = 1", "override const luck = 2"];
    assert_eq!(combine("luck", pair, "override const luck = base.luck + 1"), clash("`luck`"));
}

#[test]
fn values_by_position_go_where_their_own_file_meant() {
    let a = "amend Block { flag = 0 }\nconst ours = Block(levy, 3, no, 1)";
    let b = "amend Block { drum = 0 }\nconst theirs = Block(levy, 3, no, 2)";
    let script = "[ours.flag, ours.drum, theirs.flag, theirs.drum]";
    assert_eq!(combine(script, [a, b], ""), certain("[1, 0, 0, 2]"));

    let a = "override rule roll(up = 0) = up\nrule high() = roll(1)";
    let b = "override rule roll(down = 0) = -down\nrule low() = roll(2)";
    let own = "override rule roll(up = 0, down = 0) = up - down";
    assert_eq!(combine("[high(), low()]", [a, b], own), certain("[1, -2]"));
}

#[test]
fn new_words_come_in_the_order_of_their_files_names() {
    let ground = |word| {
        format!(
            "amend Ground {{ {word}, snow }}\namend footing {{\n| troop \\ ground | {word}, snow |\n| _ | 5 |\n}}"
        )
    };
    for top in ["extends \"a.wgr\", \"b.wgr\"", "extends \"b.wgr\", \"a.wgr\""] {
        let files = [("a", &*ground("wood")), ("b", &ground("marsh")), ("top", top)];
        assert_eq!(
            outcome(&ask("rough < wood and wood < snow and snow < marsh", &files)),
            certain("yes")
        );
    }
}

#[test]
fn a_file_counts_once_however_it_is_reached() {
    let files = |top| {
        [
            ("club", "amend push { add +1 \"club\" }\noverride const luck = 1"),
            ("a", "extends \"club.wgr\"\namend push { change \"club\" to +2 }"),
            (
                "b",
                "extends \"club.wgr\"\namend push { add +3 \"b\" }\noverride const luck = base.luck + 1",
            ),
            ("both", "extends \"a.wgr\", \"b.wgr\""),
            ("linked/club", "extends \"../game.wgr\"\namend push { add +1 \"club\" }"),
            ("top", top),
        ]
    };
    for (top, value) in [
        ("extends \"a.wgr\", \"b.wgr\"", "[8, 2]"),
        ("extends \"a.wgr\", \"club.wgr\", \"game.wgr\"", "[5, 1]"),
        ("extends \"b.wgr\", \"./x/../b.wgr\", \"b.wgr\"", "[7, 2]"),
        ("extends \"both.wgr\",\n  \"a.wgr\"", "[8, 2]"),
        ("extends \"a.wgr\", \"b.wgr\",", "[8, 2]"),
        ("extends \"a.wgr\",\n  \"b.wgr\",\n\n## A note.\nconst other = 1", "[8, 2]"),
        ("extends \"club.wgr\", \"linked/club.wgr\"", "[4, 1]"),
    ] {
        assert_eq!(outcome(&ask("[push(Block()), luck]", &files(top))), certain(value), "{top}");
    }
}

#[test]
fn a_mistake_that_needs_both_files_is_placed_where_they_meet() {
    let files = MemoryLoader::new()
        .file("game.wgr", "enum Ground { flat }")
        .file("a.wgr", "extends \"game.wgr\"\nrule pace(g: Ground) = match g { flat => 1 }")
        .file("b.wgr", "extends \"game.wgr\"\namend Ground { marsh }")
        .file("top.wgr", "extends \"a.wgr\", \"b.wgr\"");
    let checked = Context::new(&files).check(&CheckRequest::new(vec![ModuleRef::file("top.wgr")]));
    let found: Vec<_> = checked.unwrap().diagnostics().to_vec();
    assert_eq!(
        found.iter().map(|x| (x.code(), x.place())).collect::<Vec<_>>(),
        [("match-hole", Some(("top.wgr", 1, 1)))]
    );
}

fn charges() -> TestDir {
    let game = "modifiers dash(led: Bool) {\n  +1 \"led\" if led\n}\nconst need = 9\n\
                ## Assumed: two dice.\nrule charge(led = yes) = 2d6 + dash(led) >= need";
    TestDir::with(&[
        ("game.wgr", game),
        ("led.wgr", "extends \"game.wgr\"\namend dash { change \"led\" to +3 }"),
        ("hard.wgr", "extends \"game.wgr\"\noverride const need = 11"),
        ("club/weary.wgr", "extends \"../game.wgr\"\namend dash { add -1 \"weary\" }"),
    ])
}

#[test]
fn any_question_takes_house_rules() {
    let (folder, with) = (charges(), "--with led.wgr --with club/weary.wgr --with hard.wgr");
    // The charge needs 9 on the dice, which is 10 throws in 36.
    for (line, expected) in [
        ("odds game.wgr charge --fractions", "5/18"),
        ("odds charge --fractions", "5/18"),
        ("odds game.wgr charge", "in charge: see `wgr show game.wgr`"),
        ("sweep game.wgr charge led=all", "27.8%"),
        ("impact game.wgr charge", "weary"),
        ("list game.wgr", "charge"),
        ("show game.wgr dash", "# In led.wgr"),
        ("roll game.wgr charge --dice 4,5", "+3 led  ← house rule, led.wgr"),
        ("roll game.wgr charge --dice 4,5", "house rule, club/weary.wgr"),
        ("roll game.wgr charge --dice 4,5", "house rule, hard.wgr"),
        ("sheet game.wgr", "(was +1), by led.wgr; adds Weary"),
        ("sheet game.wgr", ", by hard.wgr"),
    ] {
        let run = folder.run_line(&format!("{line} {with}"));
        let shown = run.stdout.replace(std::path::MAIN_SEPARATOR, "/").replace('\n', " ");
        assert!(run.status == 0 && shown.contains(expected), "{expected}\n{}", run.transcript());
    }
    // Both sides have the leader: 6 or more on the dice, and then 8 or more.
    let diff = folder.run_line("diff game.wgr hard.wgr charge led=yes --with led.wgr");
    assert!(
        diff.stdout.contains("72.2") && diff.stdout.contains("41.6") | diff.stdout.contains("41.7"),
        "{}",
        diff.transcript()
    );
}

#[test]
fn a_base_may_be_named_by_another_path() {
    let folder = charges();
    let game = folder.path().join("game.wgr");
    let run =
        folder.run(&["odds", game.to_str().unwrap(), "charge", "--with", "led.wgr", "--fractions"]);
    assert!(run.stdout.contains("13/18"), "{}", run.transcript());
}

#[test]
fn a_watch_follows_the_house_rules() {
    let folder = charges();
    let line = "odds game.wgr charge --with led.wgr --with hard.wgr --fractions --watch";
    let mut odds = RunningProcess::spawn(folder.command(&line.split(' ').collect::<Vec<_>>()));
    odds.wait_for("Watching 3 files");
    folder.write("hard.wgr", "extends \"game.wgr\"\noverride const need = 15 # boxcars");
    odds.wait_for("1/36");
}

#[test]
fn the_prompt_builds_on_the_house_rules() {
    let folder = charges();
    let mut prompt = RunningProcess::spawn(
        folder.command(&["repl", "game.wgr", "--with", "led.wgr", "--with", "hard.wgr"]),
    );
    prompt.send_line("amend dash { add +1 \"drums\" }");
    prompt.send_line(":odds charge");
    prompt.wait_for("58.3");
}

#[test]
fn a_rust_program_combines_modules() {
    let files = MemoryLoader::new()
        .file("game.wgr", "const need = 5\nconst sides = 6\nd(sides) >= need")
        .file("a.wgr", "extends \"game.wgr\"\noverride const need = 4")
        .file("b.wgr", "extends \"game.wgr\"\noverride const sides = 8");
    let [game, a, b] = ["game.wgr", "a.wgr", "b.wgr"].map(ModuleRef::file);
    let mut request = OddsRequest::new(Query::new("").module(game.with(a).with(b)));
    request.method = Method::Fractions;
    let odds = Context::new(&files).odds(&request).unwrap();
    assert_eq!(odds.outcomes()[1].fraction.as_deref(), Some("5/8"));
}

#[test]
fn a_list_of_bases_is_formatted() {
    let folder = TestDir::with(&[("top.wgr", "extends \"a.wgr\" ,impetus,\n\"b.wgr\"")]);
    folder.run(&["fmt"]);
    let text = std::fs::read_to_string(folder.path().join("top.wgr")).unwrap();
    assert_eq!(text, "extends \"a.wgr\", impetus,\n  \"b.wgr\"\n");
}

#[test]
fn a_sheet_of_house_rules_that_cannot_be_combined_is_refused() {
    let folder = TestDir::with(&[
        ("game.wgr", "rule hit() = d6 > 3"),
        ("other.wgr", "rule save() = d6 > 4"),
        ("orphan.wgr", "extends \"absent.wgr\""),
    ]);
    for (house_rule, code) in [("other.wgr", "[no-shared-base]"), ("orphan.wgr", "[missing-file]")]
    {
        let run = folder.run(&["sheet", "game.wgr", "--with", house_rule]);
        assert!(run.stdout.is_empty() && run.stderr.contains(code), "{}", run.transcript());
        assert_eq!(run.stderr.matches("Error").count(), 1, "{}", run.transcript());
    }
}

#[test]
fn an_override_of_the_library_s_combines_as_one_of_a_file_s_does() {
    // The Bismarck needs 7 on 2d6. Each override takes 2 off that, and the haze puts 1 back.
    let overrides = [
        "override const bismarck = Ship(shooting: 3)",
        "override rule shoot(ship: Ship = bismarck) = base.shoot(ship with (shooting: 3))",
    ];
    for text in overrides {
        let own = format!("extends battleships\n{text}\n");
        let haze = "extends battleships\namend shooting_number { add +1 \"haze\" }\n";
        let dir = TestDir::with(&[("own.wgr", &own), ("haze.wgr", haze)]);
        let output = |line| dir.run_line(line).transcript();
        let odds = output("odds own.wgr shoot --with haze.wgr --fractions");
        assert!(odds.contains("13/18"), "{odds}");
        let diff = output("diff battleships own.wgr shoot --with haze.wgr");
        assert!(diff.contains("41.7%  72.2%") && !diff.contains("added"), "{diff}");
        let sheet = output("sheet own.wgr --with haze.wgr");
        assert!(sheet.contains("(changed)") && !sheet.contains("Shoot (new)"), "{sheet}");
    }
}

#[test]
fn two_overrides_of_the_library_s_clash() {
    let ship = |n| format!("extends battleships\noverride const bismarck = Ship(shooting: {n})");
    assert_eq!(combine("shoot", [&ship(3), &ship(4)], ""), clash("`bismarck`"));
}

#[test]
fn a_house_rule_named_in_the_wrong_place_is_pointed_out() {
    let dir = TestDir::with(&[("a.wgr", "extends impetus\n"), ("b.wgr", "extends impetus\n")]);
    for (line, help) in [
        ("odds a.wgr b.wgr melee", "write `--with b.wgr`"),
        ("odds impetus melee --with a.wgr,b.wgr", "Name each file by itself"),
    ] {
        let output = dir.run_line(line).transcript();
        assert!(output.contains(help), "{output}");
    }
}

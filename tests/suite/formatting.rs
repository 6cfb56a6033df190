//! `wgr fmt`: the style, what it must leave alone, and that the shipped files are formatted.

use std::fs;
use std::path::Path;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::support::{RunOutput, TestDir, fractions};

fn read(folder: &TestDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

#[track_caller]
fn assert_passes(run: RunOutput) {
    assert_eq!(run.status, 0, "{}", run.transcript());
}

/// Also checks idempotence.
#[track_caller]
fn formatted(text: &str) -> String {
    let folder = TestDir::with(&[("rules.wgr", text)]);
    assert_passes(folder.run(&["fmt"]));
    assert_passes(folder.run(&["fmt", "--check"]));
    read(&folder, "rules.wgr")
}

/// Checks that the text comes back after losing its indents and padding.
#[track_caller]
fn assert_restored(tidy: &str) {
    let squeezed = tidy.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_eq!(formatted(&squeezed.collect::<Vec<_>>().join("\n")), tidy.trim_start());
}

#[test]
fn spaces_go_where_they_belong() {
    let cases = [
        ("x=-1+2*( 3-y )", "x = -1 + 2 * (3 - y)"),
        (
            "rule f (a:1 .. =2,b :[ Int ])->Int{a;b [1]}",
            "rule f(a: 1.. = 2, b: [Int]) -> Int { a; b[1] }",
        ),
        ("8d6 . count( >=4 )+d{ 1,2 }+4d6kh3", "8d6.count(>= 4) + d{1, 2} + 4d6kh3"),
        ("match x{.. -1=>a,0 .. 2=>b,3+ =>c}", "match x { ..-1 => a, 0..2 => b, 3+ => c }"),
        ("1/6+1 /6+x/2", "1/6 + 1/6 + x / 2"),
        ("x/2/3+1/2d6+1 / 2 / 3", "x / 2 / 3 + 1 / 2d6 + 1/2 / 3"),
        ("2d6+2  d6+n  d6", "2d6 + 2 d6 + n d6"),
        ("d  (3)+d( 3 )", "d (3) + d(3)"),
        ("d6!=3 or d6! >3", "d6 != 3 or d6! > 3"),
        ("u with(a:1)", "u with (a: 1)"),
        ("\n\nif a {\n\n\tb\n\n\n\tc \n\n}\n\n", "if a {\n  b\n\n  c\n}"),
    ];
    for (text, tidy) in cases {
        assert_eq!(formatted(text), format!("{tidy}\n"));
    }
    assert_eq!(formatted(" \n"), "");
}

#[test]
fn lines_that_carry_on_are_indented() {
    assert_restored(
        "
rule f(
  a: Bool,
  # More to come.
) -> Int =
  if a then 1
  # Otherwise:
  else 2

rule g() =
  a
  and b

rule h() {
  x = if a then 1
    else if b then 2
    else 3
  if a
    and b {
    y = max([
      n + 1
      for n in xs
    ])
  } else {
    if c then
      fail \"no\"
  }
  8d6
    .count(6)
}
",
    );
}

#[test]
fn columns_line_up_by_display_width() {
    assert_restored(
        r#"
enum Troop {
  | troop   | grade |
  |---------|-------|
  | 足軽    | 1     |  # Foot.

  | élite_2 | -     |
}

modifiers bonus(n: Int) {
  +1  "侍"     if n > 0  ## One.
  # Between.
  -10 "uphill" per n     ## Two.
  *2  "a longer label"
  cap 0..
}

match d6 {
  1    => a
  2..5 => b
  _    => c
}

match d6 {
  1 if a_long_condition_stands_here => a
  _ => b
}
"#,
    );
}

#[test]
fn lining_up_pushes_nothing_off_the_page() {
    let (name, words) = ("n".repeat(50), "w".repeat(60));
    assert_restored(&format!("record R {{\n  {name} = 1  # Short.\n  b = 2  # {words}\n}}\n"));
}

#[test]
fn pasted_marks_become_plain_except_in_labels_and_comments() {
    let pasted = "x\u{a0}= 2 × −3 ≥ 1 # 2 × “3”\nif x ≠ no then fail “a – b × c”\nfail \"a “b”\"";
    let plain = "x = 2 * -3 >= 1  # 2 × “3”\nif x != no then fail \"a – b × c\"\nfail \"a “b”\"\n";
    assert_eq!(formatted(pasted), plain);
    assert_eq!(formatted("fail “a\\”"), "fail “a\\”\n");
}

#[test]
fn pasted_keys_become_ranges_with_the_same_odds() {
    let pasted = "table t(a: Int, b: 1..6) {\n|a\\b|1–2|3 or more|\n|−5 or less|1|2|\n\
                  |-2 to -4|3|4|\n|-1-1, 2-3|5|6|\n|4 or more|7|8|\n}\nt(2d6 - 7, d6)";
    let plain = "\
table t(a: Int, b: 1..6) {
  | a \\ b       | 1..2 | 3+ |
  | ..-5        | 1    | 2  |
  | -4..-2      | 3    | 4  |
  | -1..1, 2..3 | 5    | 6  |
  | 4+          | 7    | 8  |
}
t(2d6 - 7, d6)
";
    assert_eq!(formatted(pasted), plain);
    assert_eq!(fractions(pasted), fractions(plain));
}

#[test]
fn a_dash_that_could_be_odds_is_not_settled() {
    assert_restored(
        "
table t(odds: Number, n: Int) {
  | odds | n   | result |
  | 1-2  | 3-1 | 1-3    |
}
",
    );
}

#[test]
fn a_known_encoding_becomes_utf_8_and_a_guessed_one_is_left() {
    let folder = TestDir::with(&[("crlf.wgr", "\u{feff}d6\r\n")]);
    let utf16 = "\u{feff}3 – 1 # é\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    folder.write("wide.wgr", utf16.collect::<Vec<_>>());
    assert!(folder.run(&["fmt", "--check"]).stdout.contains("Only its encoding or line ends"));
    assert_eq!(folder.run(&["fmt"]).status, 0);
    assert_eq!(read(&folder, "crlf.wgr"), "d6\n");
    assert_eq!(read(&folder, "wide.wgr"), "3 - 1  # é\n");
    // Windows-1251, and UTF-8 with one stray byte.
    for bytes in [&b"x=d6\n# \xcf\xe5\xf5\nx"[..], b"x=d6\n# \xc3\xa9 \x96\nx"] {
        folder.write("old.wgr", bytes);
        let run = folder.run(&["fmt", "old.wgr"]);
        assert!(run.status == 1 && run.stderr.contains("save it as UTF-8"), "{}", run.transcript());
        assert_eq!(fs::read(folder.path().join("old.wgr")).unwrap(), bytes);
    }
}

#[test]
fn checking_writes_nothing_and_what_cannot_be_formatted_is_left() {
    let files = [("a.wgr", "x=(1"), ("b.wgr", "x=1\nx"), ("c.wgr", "d6\n"), ("locked.wgr", "1+1")];
    let folder = TestDir::with(&files);
    let locked = folder.path().join("locked.wgr");
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(locked, permissions).unwrap();

    let mut shown = folder.run(&["fmt", "--check", "b.wgr", "c.wgr"]).transcript();
    assert_eq!(read(&folder, "b.wgr"), "x=1\nx");
    shown += &folder.run(&["fmt"]).transcript();
    shown += &folder.run(&["fmt", "gone.wgr", "impetus"]).transcript();
    assert_eq!(files.map(|(name, _)| read(&folder, name)), ["x=(1", "x = 1\nx\n", "d6\n", "1+1"]);
    insta::assert_snapshot!(shown);
}

#[test]
fn snapshots_outlive_formatting() {
    let rules = "test “t” {\nsnapshot 2×d6\u{200b}−1≥ max(3, # Why.\n4)\nsnapshot d6≠1\n}";
    let folder = TestDir::with(&[("rules.wgr", rules)]);
    for command in [&["test", "--update"][..], &["fmt"], &["test"]] {
        assert_passes(folder.run(command));
    }
    folder.write("rules.wgr", read(&folder, "rules.wgr").replace("!= 1", "!= 2"));
    assert!(folder.run(&["test"]).stderr.contains("changed-snapshot"));
}

#[test]
fn starters_are_formatted() {
    let folder = TestDir::with(&[]);
    assert_passes(folder.run(&["new", "game"]));
    assert_passes(folder.run(&["new", "ours", "--extends", "game.wgr"]));
    assert_passes(folder.run(&["fmt", "--check"]));
}

/// The text of each rule file in the library and the examples.
fn shipped_files() -> Vec<String> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries =
        ["stdlib", "examples"].map(|x| walkdir::WalkDir::new(root.join(x)).sort_by_file_name());
    let paths = entries.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let rules = paths.filter(|path| path.extension().is_some_and(|ending| ending == "wgr"));
    rules.map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[test]
fn the_library_and_the_examples_are_formatted() {
    let folder = TestDir::with(&[]);
    let mut command = folder.command(&["fmt", "--check", "stdlib", "examples"]);
    assert_passes(RunOutput::capture(command.current_dir(env!("CARGO_MANIFEST_DIR"))));
}

/// Randomises whitespace, line endings and operator spellings, outside comments and labels.
fn perturb(text: &str, random: &mut Xoshiro256PlusPlus) -> String {
    let mut pick = |choices: &[&'static str]| choices[random.random_range(0..choices.len())];
    let mut messy = String::new();
    for line in text.lines() {
        let (code, rest) = line.split_at(line.find(['#', '"']).unwrap_or(line.len()));
        messy += pick(&["", " ", "\t", "     "]);
        for word in code.split_whitespace() {
            messy += &word
                .replace('-', pick(&["-", "−", "–"]))
                .replace('*', pick(&["*", "×"]))
                .replace(">=", pick(&[">=", "≥"]))
                .replace('(', pick(&["(", "( "]))
                .replace(')', pick(&[")", " )"]))
                .replace(',', pick(&[",", " ,"]));
            let may_touch = word == "|" || word.ends_with(',');
            messy += pick(&["", " ", "   ", "\t", "\u{a0}"][usize::from(!may_touch)..]);
        }
        messy += rest;
        messy += pick(if line.is_empty() { &["\n", "\n \n"] } else { &["\n", "\r\n", "  \n"] });
    }
    messy
}

/// As the originals are formatted, this also shows that formatting converges and keeps the meaning.
#[test]
fn disturbed_files_format_to_their_originals() {
    let (folder, originals) = (TestDir::with(&[]), shipped_files());
    assert!(originals.len() > 40);
    for seed in 0..3 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for (index, text) in originals.iter().enumerate() {
            folder.write(&format!("{index}.wgr"), perturb(text, &mut random));
        }
        assert_passes(folder.run(&["fmt"]));
        for (index, text) in originals.iter().enumerate() {
            assert_eq!(&read(&folder, &format!("{index}.wgr")), text, "seed {seed}");
        }
    }
}

/// A whole-number expression, with spaces, line breaks and comments wherever they may stand.
fn random_expression(depth: usize, random: &mut Xoshiro256PlusPlus) -> String {
    const LEAVES: [&str; 7] = ["2", "d3", "2d2", "(−1)", "(2)d2", "d{~0,~2}", "3d2kh1"];
    const TEMPLATES: [&str; 8] = [
        "@_+~@",
        "@_–~@",
        "(~-_@~)_×~@",
        "max_(~@~,~@~)",
        "[~@_,~@~]~._sum(_)",
        "(if @_≥~@~ then ~@~ else ~@)",
        "(match @_{~.._2_=>~@_;_3+ =>~@~})",
        "floor(@_/_2)",
    ];
    let choices = if depth == 0 { &LEAVES[..] } else { &TEMPLATES };
    let shape = choices[random.random_range(0..choices.len())];
    let fill = |mark| match mark {
        '@' => format!("({})", random_expression(random.random_range(0..depth), random)),
        '_' => ["", " ", "  "][random.random_range(0..3)].into(),
        '~' => ["", " ", "\n", " # Note.\n", "\n\n# Note.\n"][random.random_range(0..5)].into(),
        _ => String::from(mark),
    };
    shape.chars().map(fill).collect()
}

#[test]
fn random_scripts_keep_their_odds_and_comments_and_settle_at_once() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(1);
    let scripts: Vec<_> = (0..100).map(|_| random_expression(3, &mut random)).collect();
    let (folder, name) = (TestDir::with(&[]), |index| format!("{index}.wgr"));
    scripts.iter().enumerate().for_each(|(index, script)| folder.write(&name(index), script));
    assert_passes(folder.run(&["fmt"]));
    assert_passes(folder.run(&["fmt", "--check"]));
    for (index, script) in scripts.iter().enumerate() {
        let tidy = read(&folder, &name(index));
        assert_eq!(fractions(&tidy), fractions(script), "{script}");
        assert_eq!(tidy.matches("# Note.").count(), script.matches("# Note.").count(), "{script}");
    }
}

#[test]
fn decisions_are_spaced_and_a_habit_is_indented_under_its_decision() {
    assert_eq!(
        formatted("red wants most -lost\nx=you choose\"a\"from[1,2]usually(-1)\nsecretly{a=1;b=2}"),
        "red wants most -lost\nx = you choose \"a\" from [1, 2] usually (-1)\nsecretly { a = 1; b = 2 }\n"
    );
    assert_restored(
        r#"
rule turn(pot: Int) {
  you want pot > 1 and
    result > 2
  first = you choose "again" from -1..2
    usually if pot < 20 then -1
      else 0
  second = you choose "stance" from Stance
    usually match pot {
      0 => hold
      _ => press
    }
  you choose "stop" usually
    first > second
}
"#,
    );
}

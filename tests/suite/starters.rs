//! `wgr new`: files that check and pass their tests, before and after their examples are used.

use std::fs;

use insta::assert_snapshot;

use crate::support::TestDir;

#[track_caller]
fn assert_checks_and_passes(folder: &TestDir, file: &str) {
    let check = folder.run(&["check", "--strict", file]);
    assert_eq!(check.status, 0, "{}", check.transcript());
    let test = folder.run(&["test", file]);
    assert!(test.stdout.ends_with("1 passed, 0 failed\n"), "{}", test.transcript());
}

fn read(folder: &TestDir, file: &str) -> String {
    fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
fn the_commands_that_a_starter_suggests_all_work() {
    let folder = TestDir::with(&[]);
    folder.run(&["new", "game"]);
    folder.run(&["new", "ours.wgr", "--extends", "game.wgr"]);
    for file in ["game.wgr", "ours.wgr"] {
        assert_checks_and_passes(&folder, file);
        assert!(read(&folder, file).contains("\n#   wgr test"));
        assert!(!folder.run(&["sheet", file]).stdout.contains("try:"));
        for command in read(&folder, file).lines().filter_map(|x| x.strip_prefix("#   wgr ")) {
            let run = folder.run(&command.split(' ').collect::<Vec<_>>());
            assert_eq!(run.status, 0, "{}", run.transcript());
        }
    }
    assert_snapshot!(read(&folder, "ours.wgr"));
}

#[test]
fn the_examples_work_when_uncommented() {
    for base in ["impetus", "american_revolution", "ancient_matchups", "hexes"] {
        let folder = TestDir::with(&[]);
        folder.run(&["new", "ours", "--extends", base]);
        assert_checks_and_passes(&folder, "ours.wgr");
        let text = read(&folder, "ours.wgr");
        let uncommented = text[text.find("\nextends").unwrap()..].replace("\n# ", "\n");
        assert!(uncommented.contains("\noverride "), "{uncommented}");
        folder.write("ours.wgr", uncommented);
        assert_checks_and_passes(&folder, "ours.wgr");
    }
}

#[test]
fn a_base_is_named_from_the_new_file_s_folder() {
    let folder = TestDir::with(&[("games/a.wgr", "rule r() = d6\n"), ("club/notes.txt", "")]);
    folder.run(&["new", "club/ours", "--extends", "games/a.wgr"]);
    assert!(read(&folder, "club/ours.wgr").contains("extends \"../games/a.wgr\""));
    assert_checks_and_passes(&folder, "club/ours.wgr");
}

#[test]
fn a_refusal_leaves_the_folder_as_it_was() {
    let folder = TestDir::with(&[("mine.wgr", "d6\n")]);
    let lines = ["new mine", "new ours --extends impetsu", "new nowhere/ours", "new .wgr"];
    let runs = lines.map(|line| folder.run(&line.split(' ').collect::<Vec<_>>()).transcript());
    assert_eq!(read(&folder, "mine.wgr"), "d6\n");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    assert_snapshot!(runs.join("\n"));
}

#[test]
fn the_commands_to_try_quote_a_name_with_a_space() {
    let folder = TestDir::with(&[]);
    assert_eq!(folder.run(&["new", "my game"]).status, 0);
    assert!(read(&folder, "my game.wgr").contains("  wgr test \"my game.wgr\"\n"));
}

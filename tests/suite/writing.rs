//! What the commands that write files may replace, and what they keep.

#![cfg(unix)]

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::process::Command;

use crate::support::{RunOutput, TestDir};

const RULES: &str = "use \"b.wgr\"\ntest \"t\" { snapshot d2 }\nd6+1\n";
const SNAPSHOTS: &str = "wgr snapshots, format 1\n";
/// Each command, and the file that it writes.
const WRITERS: [(&str, &str); 4] = [
    ("odds a.wgr --plot out.svg", "out.svg"),
    ("sheet a.wgr -o out.md", "out.md"),
    ("test a.wgr --update", "a.snap"),
    ("fmt a.wgr", "a.wgr"),
];

fn game() -> TestDir {
    TestDir::with(&[
        ("a.wgr", RULES),
        ("b.wgr", "enum Unit from \"units.md\"\n"),
        ("units.md", "unit,cost\npikes,3\n"),
        ("other/c.wgr", ""),
        ("out.svg", "<svg/>"),
        ("out.md", "# Old\n"),
        ("a.snap", SNAPSHOTS),
    ])
}

fn read(folder: &TestDir, name: &str) -> String {
    fs::read_to_string(folder.path().join(name)).unwrap()
}

/// Every name in the folder, with what it holds.
fn contents(folder: &TestDir) -> Vec<(std::path::PathBuf, Option<Vec<u8>>)> {
    let entries = walkdir::WalkDir::new(folder.path()).sort_by_file_name().into_iter();
    entries.map(Result::unwrap).map(|x| (x.path().into(), fs::read(x.path()).ok())).collect()
}

#[track_caller]
fn assert_refused(folder: &TestDir, run: impl FnOnce() -> RunOutput, reason: &str) {
    let (before, run) = (contents(folder), run());
    assert!(run.status == 1 && run.stderr.contains(reason), "{}", run.transcript());
    assert_eq!(contents(folder), before, "{}", run.transcript());
}

#[test]
fn no_output_replaces_rules_or_an_input_by_any_name() {
    let folder = game();
    assert_refused(&folder, || folder.run_line("sheet a.wgr -o units.md"), "are read from it");
    for (line, name) in &WRITERS[..2] {
        for target in ["a.wgr", "b.wgr", "units.md", "other/c.wgr", "missing.wgr"] {
            let (link, target) = (folder.path().join(name), folder.path().join(target));
            fs::remove_file(&link).and_then(|()| symlink(&target, &link)).unwrap();
            assert_refused(&folder, || folder.run_line(line), "cannot-write");
            if target.exists() {
                fs::remove_file(&link).and_then(|()| fs::hard_link(&target, &link)).unwrap();
                assert_refused(&folder, || folder.run_line(line), "cannot-write");
            }
        }
    }
    let link = folder.path().join("a.snap");
    fs::remove_file(&link).and_then(|()| symlink("other/c.wgr", &link)).unwrap();
    assert_refused(&folder, || folder.run_line("test a.wgr --update"), "the rule file");
}

#[test]
fn a_read_only_file_is_left() {
    for (line, name) in WRITERS {
        let folder = game();
        fs::set_permissions(folder.path().join(name), Permissions::from_mode(0o444)).unwrap();
        assert_refused(&folder, || folder.run_line(line), "it is read-only");
    }
    let folder = game();
    folder.run_line("test a.wgr --update");
    folder.write("a.wgr", "d6");
    fs::set_permissions(folder.path().join("a.snap"), Permissions::from_mode(0o444)).unwrap();
    assert_refused(&folder, || folder.run_line("test a.wgr --update"), "it is read-only");
}

#[test]
fn a_dangling_link_is_followed_and_a_circle_is_refused() {
    for (line, name) in WRITERS[..3].iter().chain([&("new fresh", "fresh.wgr")]) {
        let folder = game();
        let link = folder.path().join(name);
        _ = fs::remove_file(&link);
        symlink("other/made", &link).unwrap();
        assert_eq!(folder.run_line(line).status, 0, "{line}");
        assert!(link.is_symlink() && !read(&folder, "other/made").is_empty(), "{line}");
    }
    let folder = game();
    symlink("loop.md", folder.path().join("loop.md")).unwrap();
    assert_refused(&folder, || folder.run_line("sheet a.wgr -o loop.md"), "circle");
}

#[test]
fn a_file_keeps_its_mode_its_owner_and_its_hard_links() {
    for ((line, name), is_linked) in WRITERS.into_iter().flat_map(|x| [(x, false), (x, true)]) {
        let folder = game();
        let (path, old) = (folder.path().join(name), read(&folder, name));
        fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
        // Only root can give a file away.
        _ = chown(&path, Some(4321), Some(4321));
        if is_linked {
            fs::hard_link(&path, folder.path().join("twin")).unwrap();
        }
        let facts =
            || fs::metadata(&path).map(|x| (x.mode(), x.uid(), x.gid(), x.nlink())).unwrap();
        let before = facts();
        assert_eq!(folder.run_line(line).status, 0, "{line}");
        assert_ne!(read(&folder, name), old, "{line}");
        assert_eq!(facts(), before, "{line}");
    }
}

#[test]
fn a_write_that_fails_half_way_leaves_everything_as_it_was() {
    for is_linked in [false, true] {
        // Its 1,200 bytes are past the limit of one block, so only part of it can be written.
        let folder = TestDir::with(&[("a.wgr", &"x=1\n".repeat(300))]);
        if is_linked {
            fs::hard_link(folder.path().join("a.wgr"), folder.path().join("twin")).unwrap();
        }
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -f 1 && exec \"$0\" fmt a.wgr", env!("CARGO_BIN_EXE_wgr")]);
        let run = || RunOutput::capture(shell.current_dir(folder.path()));
        assert_refused(&folder, run, "too large");
    }
}

#[test]
fn notes_among_snapshots_are_kept() {
    let folder = TestDir::with(&[("a.wgr", "test \"#1\" { snapshot d2 }")]);
    let kept = "# Top\nwgr snapshots, format 1\n\n# Above\ntest \"#1\"\n  snapshot d2\n  # Within\n     \
        50.000000%  1\n     50.000000%  2\n\n# End\n";
    folder.write("a.snap", kept.replace("  # Within\n", "").replace("%  1", "%  1  # Beside"));
    assert_eq!(folder.run_line("test").status, 0);
    folder.write("a.snap", kept);
    assert_eq!(folder.run_line("test").status, 0);

    folder.write("a.wgr", "test \"#1\" { snapshot d2 * 2 }");
    assert_eq!(folder.run_line("test --update").status, 0);
    let doubled = kept.replace("d2", "d2 * 2").replace("%  2", "%  4").replace("%  1", "%  2");
    assert_eq!(read(&folder, "a.snap"), doubled);

    folder.write("a.wgr", "d6");
    assert_eq!(folder.run_line("test --update").status, 0);
    let notes = "# Top\nwgr snapshots, format 1\n\n# Above\n# Within\n# End\n";
    assert_eq!(read(&folder, "a.snap"), notes);
}

#[test]
fn snapshots_with_text_that_an_update_would_lose_are_left() {
    let folder = game();
    for (added, reason) in [(&b"Ask Ann\n"[..], "start it with `#`"), (b"# \xcf\xe5\n", "as UTF-8")]
    {
        folder.write("a.snap", [SNAPSHOTS.as_bytes(), added].concat());
        assert_refused(&folder, || folder.run_line("test a.wgr --update"), reason);
    }
}

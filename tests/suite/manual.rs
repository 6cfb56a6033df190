//! Runs the examples in `README.md` and `docs/`, and checks their links.
//!
//! A `wgr` block must check with no errors or warnings. If its first line is `# name.wgr`, it is
//! saved under that name for the rest of its page. In a `console` block each `$ wgr …` line is run,
//! and must print what follows it: standard error first, and then standard output. A last line of `…`
//! stands for the rest.
//!
//! A `csv` block is saved in the same way. In an `sh` block, each line that runs wgr must succeed.
//!
//! `WGR_UPDATE_DOCS=1 cargo test manual` writes the actual output into the pages. Read the changes.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::support::{RunOutput, TestDir, wgr};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const FENCE: &str = "```";

#[test]
fn every_example_checks_and_prints_what_its_page_says() {
    let mut failures = Vec::new();
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let actual_page = with_actual_output(&page, &mut failures);
        if std::env::var_os("WGR_UPDATE_DOCS").is_some() {
            fs::write(&path, actual_page).unwrap();
        } else if actual_page != page {
            let same = actual_page.lines().zip(page.lines()).take_while(|(a, b)| a == b).count();
            let rest: Vec<_> = actual_page.lines().skip(same).take_while(|x| *x != FENCE).collect();
            let (place, rest) = (format!("{}:{}", path.display(), same + 1), rest.join("\n"));
            failures.push(format!("{place} should read as follows (see WGR_UPDATE_DOCS):\n{rest}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn every_spelling_offered_to_users_of_other_tools_has_odds() {
    let rows = include_str!("../../docs/coming-from.md").lines();
    let cells = rows.filter(|row| row.starts_with("| `")).filter_map(|row| row.split('|').nth(2));
    let scripts: Vec<_> = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    assert!(scripts.len() > 20);
    for script in scripts {
        let run = wgr(&["odds", script]);
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{}", run.transcript());
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_that_exist() {
    let mut failures = Vec::new();
    for page in pages() {
        for link in links_in(&page).iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || anchors_in(&target).iter().any(|found| found == anchor);
            if !(target.exists() && (anchor.is_empty() || has_heading())) {
                failures.push(format!("{} links to {link}", page.display()));
            }
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn the_readme_links_to_every_page() {
    let readme = Path::new(ROOT).join("README.md");
    let linked: Vec<_> = links_in(&readme).iter().map(|link| Path::new(ROOT).join(link)).collect();
    for page in pages().iter().filter(|page| **page != readme) {
        assert!(linked.contains(page), "the README lacks {}", page.display());
    }
}

fn links_in(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let link = |event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.into_string())
        }
        _ => None,
    };
    Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(link).collect()
}

/// The page's headings as URL fragments: lower case, with hyphens and no punctuation.
fn anchors_in(page: &Path) -> Vec<String> {
    let (text, mut words, mut anchors) = (fs::read_to_string(page).unwrap(), String::new(), vec![]);
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(part) | Event::Code(part) => words += &part,
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|c| c.is_alphanumeric() || " -_".contains(c));
                anchors.push(words.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "examples"].map(|folder| Path::new(ROOT).join(folder));
    let entries = folders.into_iter().flat_map(|folder| fs::read_dir(folder).unwrap());
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "md")).collect()
}

/// The page with each command's actual output. Any other failure is added to `failures`.
fn with_actual_output(page: &str, failures: &mut Vec<String>) -> String {
    let (folder, mut lines, mut actual_page) = (TestDir::with(&[]), page.lines(), String::new());
    while let Some(line) = lines.next() {
        actual_page += &format!("{line}\n");
        let Some(language) = line.strip_prefix(FENCE) else { continue };
        let inside = lines.by_ref().take_while(|line| *line != FENCE);
        let mut block: String = inside.map(|line| format!("{line}\n")).collect();
        match language {
            "wgr" => failures.extend(check_block(&block, &folder)),
            "csv" => save_spreadsheet(&block, &folder),
            "console" => block = run_console_block(&block, &folder),
            "sh" => failures.extend(block.lines().filter_map(|line| run_shell_line(line, &folder))),
            _ => {}
        }
        actual_page += &format!("{block}{FENCE}\n");
    }
    actual_page
}

fn save_spreadsheet(rows: &str, folder: &TestDir) {
    let name = rows.lines().next().and_then(|first| first.strip_prefix("# "));
    folder.write(name.expect("a `csv` block starts with its name"), rows);
}

fn check_block(rules: &str, folder: &TestDir) -> Option<String> {
    let comment = rules.lines().next().and_then(|first| first.strip_prefix("# "));
    let name = comment.filter(|name| name.ends_with(".wgr")).unwrap_or("unnamed.wgr");
    folder.write(name, rules);
    let run = folder.run(&["check", "--strict", name]);
    (run.status != 0).then(|| run.transcript())
}

/// Returns the transcript if this line of an `sh` block runs wgr and fails.
fn run_shell_line(line: &str, folder: &TestDir) -> Option<String> {
    let ways_to_run = ["wgr ", "cargo run -- ", "source <(wgr "];
    let arguments = ways_to_run.iter().find_map(|start| line.strip_prefix(start))?;
    let arguments = arguments.split(" | ").next().unwrap();
    let arguments =
        if line.starts_with("source") { arguments.split_once(')')?.0 } else { arguments };
    let mut words = shlex::split(arguments).expect("every quote is closed");
    // These never end by themselves, so only their options are checked.
    if words.iter().any(|word| word == "serve" || word == "--watch") {
        words.push("--help".into());
    }
    let run = RunOutput::capture(folder.command(&[]).args(words));
    (run.status != 0 || !run.stderr.is_empty()).then(|| run.transcript())
}

/// The block's commands, each with its output, and a blank line between one and the next.
fn run_console_block(block: &str, folder: &TestDir) -> String {
    let commands = block.lines().filter_map(|line| line.strip_prefix("$ "));
    let shown = commands.map(|command| {
        let arguments = command.strip_prefix("wgr ").expect("other commands go in `sh` blocks");
        let words = shlex::split(arguments).expect("every quote is closed");
        let run = folder.run(&words.iter().map(String::as_str).collect::<Vec<_>>());
        let printed = format!("$ {command}\n{}{}", run.stderr, run.stdout);
        printed.lines().map(|line| format!("{}\n", line.trim_end())).collect::<String>()
    });
    let shown = shown.collect::<Vec<_>>().join("\n");
    match block.strip_suffix("…\n") {
        Some(start) => {
            shown.split_inclusive('\n').take(start.lines().count()).chain(["…\n"]).collect()
        }
        None => shown,
    }
}

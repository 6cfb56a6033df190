//! Shared test helpers: running the command in a temporary directory, diagnostics and exact odds.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use tempfile::TempDir;

/// A temporary folder in which to run `wgr`.
pub struct TestDir(TempDir);

#[derive(Debug)]
pub struct RunOutput {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
    command_line: String,
}

/// A `wgr` child process, killed on drop.
pub struct RunningProcess {
    child: Child,
    /// Those of standard output and standard error together.
    lines: Receiver<String>,
}

/// Runs `wgr` in an empty folder.
pub fn wgr(arguments: &[&str]) -> RunOutput {
    TestDir::with(&[]).run(arguments)
}

/// The subcommands that `wgr --help` lists.
pub fn commands() -> Vec<String> {
    let help = wgr(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    let commands: Vec<_> = commands.filter(|&name| name != "help").map(String::from).collect();
    assert!(commands.contains(&"odds".into()), "{help}");
    commands
}

/// The source, then its diagnostics without colour. The file is called `rules.wgr`.
pub fn report(source: &str) -> String {
    let source = source.trim_start_matches('\n');
    let rendered: Vec<_> =
        wgr::check("rules.wgr", source).iter().map(ToString::to_string).collect();
    let rendered =
        if rendered.is_empty() { "(no diagnostics)".into() } else { rendered.join("\n") };
    format!("{}\n\n{rendered}", source.trim_end())
}

/// The exact odds of a file's own script, as in `no: 1/3, yes: 2/3`.
#[track_caller]
pub fn fractions(source: &str) -> String {
    fractions_of(&wgr::Question::new("").module("rules.wgr").file("rules.wgr", source))
}

/// The exact odds of any question, as in `no: 1/3, yes: 2/3`.
#[track_caller]
pub fn fractions_of(question: &wgr::Question) -> String {
    let odds = question.fractions().unwrap_or_else(|error| panic!("no odds:\n{error}"));
    let show = |o: &wgr::Outcome| format!("{}: {}", o.value, o.fraction.as_ref().unwrap());
    odds.outcomes().iter().map(show).collect::<Vec<_>>().join(", ")
}

impl TestDir {
    /// A folder that holds each `(path, text)`.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The command, for a test that needs its own pipes or environment.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wgr"));
        command.args(arguments).current_dir(self.path()).stdin(Stdio::null());
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }

    pub fn run(&self, arguments: &[&str]) -> RunOutput {
        RunOutput::capture(&mut self.command(arguments))
    }

    /// Runs what would follow `wgr` in a shell.
    pub fn run_line(&self, line: &str) -> RunOutput {
        RunOutput::capture(
            self.command(&[]).args(shlex::split(line).expect("every quote is closed")),
        )
    }
}

impl RunOutput {
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let command_line: Vec<_> =
            command.get_args().map(|word| shell_quote(&word.to_string_lossy())).collect();
        Self {
            status: output.status.code().expect("wgr was killed by a signal"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            command_line: command_line.join(" "),
        }
    }

    /// The answer of a run that had `--format json` and succeeded.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        assert_eq!(self.status, 0, "{}", self.transcript());
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// For a snapshot: the command line, standard output, standard error and any failing status.
    pub fn transcript(&self) -> String {
        let status =
            if self.status == 0 { String::new() } else { format!("[exit {}]\n", self.status) };
        format!("$ wgr {}\n{}{}{status}", self.command_line, self.stdout, self.stderr)
    }
}

impl RunningProcess {
    /// Makes a hang fail its test.
    const TIMEOUT: Duration = Duration::from_secs(120);

    pub fn spawn(mut command: Command) -> Self {
        let (output, writer) = io::pipe().unwrap();
        command.stdin(Stdio::piped()).stderr(writer.try_clone().unwrap()).stdout(writer);
        let (sender, lines) = mpsc::channel();
        let written = BufReader::new(output).lines().map_while(Result::ok);
        std::thread::spawn(move || written.for_each(|line| _ = sender.send(line)));
        Self { child: command.spawn().unwrap(), lines }
    }

    pub fn send_line(&mut self, text: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{text}").unwrap();
    }

    /// Waits for a line that contains `expected`, and returns it.
    #[track_caller]
    pub fn wait_for(&mut self, expected: &str) -> String {
        let mut seen = Vec::new();
        while seen.last().is_none_or(|line: &String| !line.contains(expected)) {
            let line = self.lines.recv_timeout(Self::TIMEOUT);
            seen.push(line.unwrap_or_else(|_| panic!("no `{expected}` in:\n{}", seen.join("\n"))));
        }
        seen.pop().unwrap()
    }
}

impl Drop for RunningProcess {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn shell_quote(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "_-=.,/%".contains(c));
    if is_plain { word.into() } else { format!("'{word}'") }
}

//! A progress bar, shown only for slow work and only on a terminal.

use std::io::{self, IsTerminal};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::api::{Context, Progress};

const SHOW_AFTER: Duration = Duration::from_millis(500);
const TICK_INTERVAL: Duration = Duration::from_millis(100);
const SPINNER: &str = "{spinner} working out the exact odds ({elapsed})";
const BAR: &str = "{bar:30.cyan} {human_pos} of {human_len} {msg}, {eta} left";
/// indicatif pads its line to the screen's edge, where an echoed `^C` would wrap and leave the bar
/// behind. Spaces followed by as many cursor-left moves shorten the padding.
const ECHO_PADDING: &str = if cfg!(unix) { "        \x1b[8D" } else { "" };

/// Runs `work` in a context that draws its progress on standard error.
pub fn with_progress<T>(context: &Context, work: impl FnOnce(&Context) -> T) -> T {
    if !io::stderr().is_terminal() {
        return work(context);
    }
    let latest = &Mutex::new(None);
    thread::scope(|scope| {
        let (_done_sender, done) = mpsc::channel();
        // If the thread cannot be spawned, the work runs without a progress bar.
        _ = thread::Builder::new().spawn_scoped(scope, move || draw(latest, &done));
        let record = |progress| _ = latest.lock().map(|mut latest| *latest = Some(progress));
        work(&context.clone().on_progress(&record))
    })
}

fn draw(latest: &Mutex<Option<Progress>>, done: &Receiver<()>) {
    let is_running_after = |wait| done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
    if !is_running_after(SHOW_AFTER) {
        return;
    }
    let bar = ProgressBar::new_spinner().with_style(style(SPINNER)).with_elapsed(SHOW_AFTER);
    while is_running_after(TICK_INTERVAL) {
        if let Some(Progress { done, total, unit }) = latest.lock().ok().and_then(|latest| *latest)
        {
            if bar.length().is_none() {
                bar.set_length(total);
                bar.set_message(unit);
                bar.set_position(done);
                bar.reset_eta();
                bar.set_style(style(BAR));
            }
            bar.set_position(done);
        }
        bar.tick();
    }
    bar.finish_and_clear();
}

fn style(template: &str) -> ProgressStyle {
    let style = ProgressStyle::with_template(&format!("{template}{ECHO_PADDING}"));
    style.unwrap_or_else(|_| ProgressStyle::default_bar())
}

//! `--watch`: runs a command again whenever a file that it read, or looked for, changes.
//!
//! Files are polled by name, so it makes no difference how an editor saves them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use clap::Args;

use super::console::{CliError, Console};
use super::disk::{self, DiskLoader};
use crate::api::ModuleRef;
use crate::report::text::format_count;
use crate::source::{Loader, lock};

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// Scanning a directory costs more than polling a file, so it is done less often.
const POLLS_PER_FOLDER_SCAN: usize = 10;

#[derive(Args)]
pub struct WatchArgs {
    /// Run again whenever a file that was read is saved, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

/// A disk loader that records each file's stamp as it is read.
#[derive(Default)]
pub struct TrackingLoader {
    files: Mutex<BTreeMap<PathBuf, FileStamp>>,
    listings: Mutex<Vec<FolderListing>>,
}

/// A file's modification time and size; `None` if it is missing.
type FileStamp = Option<(Option<SystemTime>, u64)>;
/// Path arguments, and the modules that they expanded to.
type FolderListing = (Vec<PathBuf>, Option<Vec<ModuleRef>>);

impl WatchArgs {
    pub fn run(
        &self,
        console: &Console,
        run_once: impl Fn(&TrackingLoader) -> Result<(), CliError>,
    ) -> Result<(), CliError> {
        if !self.watch {
            return run_once(&TrackingLoader::default());
        }
        loop {
            let disk = TrackingLoader::default();
            let result = run_once(&disk);
            let files = lock(&disk.files).len();
            if files == 0 && lock(&disk.listings).is_empty() {
                let note = "No file of yours was read, so there is nothing to watch.";
                console.print_notes(&[note.into()]);
                return result;
            }
            if let Err(CliError::Output(_)) = result {
                return result;
            }
            console.finish(result);
            let files = format_count(files, "file");
            console.print_notes(&[format!("\nWatching {files}. Ctrl-C stops.")]);
            let change = disk.wait_for_change();
            console.print_notes(&[format!("\n── {change} ──\n")]);
        }
    }
}

impl Loader for TrackingLoader {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Stamped first, so that a save during the read is not missed.
        let name = disk::strip_current_dir(path).into();
        lock(&self.files).entry(name).or_insert_with(|| stamp(path));
        DiskLoader.read(path)
    }
}

impl TrackingLoader {
    /// Watches the directories among `paths` for added and removed rule files.
    pub fn track_folders(&self, paths: &[PathBuf]) {
        if paths.is_empty() || paths.iter().any(|path| path.is_dir()) {
            lock(&self.listings).push((paths.into(), disk::expand_paths(paths).ok()));
        }
    }

    /// Keeps the command's own write from triggering a rerun.
    pub fn record_write(&self, path: &Path) {
        lock(&self.files).insert(disk::strip_current_dir(path).into(), stamp(path));
    }

    /// Whether this file was read, under any name.
    pub fn has_read(&self, path: &Path) -> bool {
        lock(&self.files).keys().any(|read| disk::is_same_file(read, path))
    }

    fn wait_for_change(&self) -> String {
        let change = loop {
            let mut polls = (0..POLLS_PER_FOLDER_SCAN).inspect(|_| thread::sleep(POLL_INTERVAL));
            if let Some(path) = polls.find_map(|_| self.changed_file()) {
                break format!("{} changed", path.display());
            }
            let listings = lock(&self.listings);
            if listings.iter().any(|(paths, found)| disk::expand_paths(paths).ok() != *found) {
                break "the folder changed".into();
            }
        };
        self.debounce();
        change
    }

    fn changed_file(&self) -> Option<PathBuf> {
        let files = lock(&self.files);
        files.iter().find(|(path, old)| stamp(path) != **old).map(|(path, _)| path.clone())
    }

    /// A save may take several steps, between which the file is missing or half written.
    fn debounce(&self) {
        loop {
            lock(&self.files).iter_mut().for_each(|(path, old_stamp)| *old_stamp = stamp(path));
            thread::sleep(POLL_INTERVAL);
            if self.changed_file().is_none() {
                return;
            }
        }
    }
}

fn stamp(path: &Path) -> FileStamp {
    fs::metadata(path).ok().map(|metadata| (metadata.modified().ok(), metadata.len()))
}

//! The one place that changes files, so that every command takes the same care.
//!
//! A file is written beside its target and renamed into place. Where a rename would part hard
//! links or change the owner, it is overwritten instead, and restored if that fails.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex};

use signal_hook::{consts, flag, low_level};

use super::disk::is_same_file;
use super::watch::TrackingLoader;
use crate::source::paths::is_rule_file;
use crate::source::{Diagnostic, lock};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const OTHER_NAME: &str = "Give the output another name.";

/// What is being written, which decides what it may replace.
#[derive(Clone, Copy)]
pub enum FileRole<'a> {
    /// A plot or a sheet, made from the files that this loader has read.
    Output(&'a TrackingLoader),
    /// A `.snap` file that has just been parsed. An empty text removes it.
    Snapshots,
    /// A rule file's own text, tidied.
    Formatted,
    /// A rule file that must not exist yet.
    New,
    /// A read-only copy in wgr's cache, whose folder is made if need be.
    Cache,
}

/// Gives the file at `path`, or the one that it links to, this text. On failure nothing changes.
pub fn write_file(path: &Path, text: &str, role: FileRole) -> Result<(), Diagnostic> {
    if let (FileRole::Cache, Some(folder)) = (role, path.parent()) {
        fs::create_dir_all(folder).map_err(|error| io_error(path, &error))?;
    }
    let target = check_target(path, role)?;
    let written = deferring_signals(|| {
        let old = fs::metadata(&target).ok().filter(|_| !matches!(role, FileRole::Cache));
        if old.as_ref().is_some_and(|old| link_count(old) > 1) {
            return overwrite(&target, text.as_bytes());
        }
        if matches!(role, FileRole::Snapshots) && text.is_empty() && !path.is_symlink() {
            return fs::remove_file(&target);
        }
        replace(&target, text, old.as_ref(), role)
    });
    written.map_err(|error| io_error(path, &error))
}

/// The file that [`write_file`] would write, or its refusal. Call it early to fail before long work.
pub fn check_target(path: &Path, role: FileRole) -> Result<PathBuf, Diagnostic> {
    let refuse = |reason: &str, help| Err(write_error(path, reason).help(help));
    let names = std::iter::successors(Some(path.to_owned()), |name| {
        Some(name.with_file_name("").join(fs::read_link(name).ok()?))
    });
    let names: Vec<_> = names.take(MAX_LINKS + 1).collect();
    let target = names[names.len() - 1].clone();
    if names.len() > MAX_LINKS {
        return refuse("its links go round in a circle", "Remove the link, or name another file.");
    }
    let rules = names.iter().find(|name| is_rule_file(name));
    if let (FileRole::Output(_) | FileRole::Snapshots, Some(rules)) = (role, rules) {
        let reason = format!("it leads to the rule file `{}`", rules.display());
        return refuse(&reason, "Remove the link, or name another file.");
    }
    let folder = folder_of(&target);
    if !folder.is_dir() {
        let reason = format!("there is no folder `{}`", folder.display());
        return refuse(&reason, "Make the folder first, or name another.");
    }
    // Asked by its first name, since only the system can follow a link such as `/dev/stdout`.
    let Ok(old) = fs::metadata(path) else { return Ok(target) };
    match role {
        FileRole::New => Err(io_error(path, &io::ErrorKind::AlreadyExists.into())),
        _ if old.is_dir() => refuse("it is a folder", OTHER_NAME),
        _ if !old.is_file() => refuse("it is not an ordinary file", OTHER_NAME),
        FileRole::Cache => Ok(target),
        FileRole::Output(inputs) if inputs.has_read(&target) => {
            refuse("the rules are read from it", OTHER_NAME)
        }
        FileRole::Output(_) if may_be_linked_to_rules(&target, &old) => refuse(
            "it has another name (a hard link), which may be a rule file's",
            "Remove it first, or give the output another name.",
        ),
        // The system lets root write any file, and anyone rename over one.
        _ if old.permissions().readonly() => {
            refuse("it is read-only", "If it may be changed, make it writable first.")
        }
        _ => match File::options().write(true).open(&target) {
            Ok(_) => Ok(target),
            Err(error) => Err(io_error(path, &error)),
        },
    }
}

/// A hard link's other names cannot be listed. So a file with several is safe only if all are in
/// its folder and none is a rule file's, or if it holds SVG or HTML, as no rule file does.
fn may_be_linked_to_rules(target: &Path, old: &Metadata) -> bool {
    if link_count(old) == 1 {
        return false;
    }
    let entries = fs::read_dir(folder_of(target)).into_iter().flatten().flatten();
    let names = entries.map(|entry| entry.path());
    let names: Vec<_> = names.filter(|x| !x.is_symlink() && is_same_file(x, target)).collect();
    let first_byte = || {
        let mut byte = [0];
        File::open(target).and_then(|mut file| file.read_exact(&mut byte)).ok().map(|()| byte[0])
    };
    names.iter().any(|name| is_rule_file(name))
        || (names.len() as u64) < link_count(old) && first_byte() != Some(b'<')
}

fn replace(target: &Path, text: &str, old: Option<&Metadata>, role: FileRole) -> io::Result<()> {
    // tempfile's own files are private to their owner, which a new file should not be.
    let create = |temp_path: &Path| File::create_new(temp_path);
    let mut temp = tempfile::Builder::new().make_in(folder_of(target), create)?;
    if let Some(old) = old {
        if copy_owner(old, temp.as_file()).is_err() {
            return overwrite(target, text.as_bytes());
        }
        temp.as_file().set_permissions(old.permissions())?;
    }
    temp.write_all(text.as_bytes())?;
    temp.as_file().sync_all()?;
    if let FileRole::Cache = role {
        let mut permissions = temp.as_file().metadata()?.permissions();
        permissions.set_readonly(true);
        temp.as_file().set_permissions(permissions)?;
    }
    match role {
        FileRole::New => temp.persist_noclobber(target)?,
        _ => temp.persist(target)?,
    };
    Ok(())
}

fn overwrite(target: &Path, new: &[u8]) -> io::Result<()> {
    let (mut file, mut old) = (File::options().read(true).write(true).open(target)?, Vec::new());
    file.read_to_end(&mut old)?;
    let mut fill = |bytes: &[u8]| {
        // Not truncated first, so that the old text's room on a full disk is never given up.
        file.seek(SeekFrom::Start(0))?;
        file.write_all(bytes)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    fill(new).inspect_err(|_| _ = fill(&old))
}

/// Runs `work` with Ctrl-C and termination put off until its end, so that it can tidy up.
fn deferring_signals<T>(work: impl FnOnce() -> T) -> T {
    static FLAGS: LazyLock<Mutex<(Arc<AtomicBool>, Arc<AtomicUsize>)>> = LazyLock::new(|| {
        let (is_idle, pending) = (Arc::new(AtomicBool::new(true)), Arc::default());
        // Without a handler, a signal only acts at once.
        for signal in [consts::SIGINT, consts::SIGTERM] {
            _ = flag::register_conditional_default(signal, Arc::clone(&is_idle));
            _ = flag::register_usize(signal, Arc::clone(&pending), signal as usize);
        }
        // Handled, a limit on file sizes fails the write and does not end the process.
        #[cfg(unix)]
        let _ = flag::register(consts::SIGXFSZ, Arc::default());
        Mutex::new((is_idle, pending))
    });
    let (is_idle, pending) = &*lock(&FLAGS);
    is_idle.store(false, SeqCst);
    let result = work();
    is_idle.store(true, SeqCst);
    if let signal @ 1.. = pending.load(SeqCst) {
        _ = low_level::emulate_default_handler(signal as i32);
    }
    result
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(unix)]
fn link_count(file: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::nlink(file)
}

#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    fchown(to, Some(from.uid()), Some(from.gid()))
}

/// The standard library gives neither links nor owners on other systems.
#[cfg(not(unix))]
fn link_count(_: &Metadata) -> u64 {
    1
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

fn io_error(path: &Path, error: &io::Error) -> Diagnostic {
    let help = match error.kind() {
        io::ErrorKind::AlreadyExists => {
            let message = format!("there is a file called `{}` already", path.display());
            return Diagnostic::error("file-exists", message)
                .help("Choose another name. This command never writes over a file.");
        }
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "Make room for it, or use another disk."
        }
        _ => "It must be a file that you may change, in a folder that you may write in.",
    };
    write_error(path, &error.kind().to_string()).help(help)
}

fn write_error(path: &Path, reason: &str) -> Diagnostic {
    let name = super::disk::strip_current_dir(path).display();
    Diagnostic::error("cannot-write", format!("cannot write `{name}`: {reason}"))
}

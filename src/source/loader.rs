//! The file system abstraction that keeps the core free of I/O.

use std::io;
use std::path::Path;

/// Supplies rule and table files: from a disk, an editor's buffers or memory.
pub trait Loader: Sync {
    /// The file's bytes, not yet decoded. A missing file is [`io::ErrorKind::NotFound`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
}

//! The module that an editor has open, and the context in which it is checked.

use super::FileIndex;
use crate::api::{Context, Error, FmtRequest, ModuleRef};

/// Every question checks the module again, so no answer is stale.
pub struct Document<'a> {
    /// Its loader supplies the editor's text for the module.
    pub context: Context<'a>,
    pub module: ModuleRef,
}

impl Document<'_> {
    /// It fails only if the module cannot be read as text, or the work is cancelled.
    pub fn index(&self) -> Result<FileIndex, Error> {
        let (index, diagnostics) = self.context.analyse(&self.module, FileIndex::build)?;
        Ok(FileIndex { diagnostics, ..index })
    }

    /// Its tidy text; `None` unless it is a file. It fails if the text does not parse.
    pub fn format(&self) -> Result<Option<String>, Error> {
        let ModuleRef::File(path) = &self.module else { return Ok(None) };
        Ok(Some(self.context.fmt(&FmtRequest::new(path.clone()))?.text().into()))
    }
}

//! Files that appear whole or not at all, readable by their owner alone.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::path::Path;

use snapcompact_core::{Error, Result};

/// Starts the name of a file that is still being written.
pub(crate) const PARTIAL_PREFIX: &str = ".partial-";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    /// Replaces any file, and may be lost in a power cut.
    Cache,
    /// Replaces any file, and is on the disk before the call returns.
    Durable,
    /// As durable, but a file that is already there stays.
    DurableOnce,
}

pub(crate) fn failure(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |source| Error::Store { path: path.display().to_string(), source }
}

/// A rename lasts only once its folder is synced. Windows cannot open a folder, and journals the rename itself.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

fn make_folder(folder: &Path, mode: Mode) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|ancestor| !ancestor.exists()).count();
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    folder.ancestors().skip(1).take(if mode == Mode::Cache { 0 } else { missing }).try_for_each(sync_folder)
}

/// Writes pieces to an absolute path.
pub(crate) fn write(path: &Path, pieces: &[&[u8]], mode: Mode) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    let attempt = || {
        make_folder(folder, mode)?;
        let mut file = tempfile::Builder::new().prefix(PARTIAL_PREFIX).tempfile_in(folder)?;
        pieces.iter().try_for_each(|piece| file.write_all(piece))?;
        if mode == Mode::Cache {
            return file.persist(path).map(drop).map_err(io::Error::from);
        }
        file.as_file().sync_all()?;
        let moved = if mode == Mode::Durable { file.persist(path) } else { file.persist_noclobber(path) };
        match moved.map_err(io::Error::from) {
            Err(error) if mode == Mode::Durable || error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => sync_folder(folder),
        }
    };
    attempt().map_err(failure(path))
}

/// Reads a file, or gives `None` when it is not there.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some).map_err(failure(path)),
    }
}

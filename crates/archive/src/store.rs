//! Where segments live: a folder, or this process's memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use serde::Serialize;
use serde_json::Value;
use snapcompact_core::{Error, Result, require};

use crate::cache::lock;
use crate::checkpoint::{Checkpoint, Link};
use crate::key::Key;
use crate::segment::{self, Segment};
use crate::{Hash, disk};

/// The most JSON that one history holds.
const MAX_HISTORY_BYTES: u64 = 1 << 30;

/// File times advance in ticks, so a file this young could change again without its time changing.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// A partial file this old has no writer any more.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

static MEMORY: Mutex<BTreeMap<Hash, Arc<Vec<u8>>>> = Mutex::new(BTreeMap::new());

/// A place for archives.
#[derive(Clone, Debug, Default)]
pub struct Store {
    /// The folder and its key file. Without them nothing touches the disk.
    paths: Option<(PathBuf, PathBuf)>,
}

/// The state of a stored segment. What was read under an equal, settled stamp is still what the store holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stamp {
    pub bytes: u64,
    file: Option<(PathBuf, SystemTime, i64)>,
}

/// What a clean-up freed.
#[derive(Debug, Default, Serialize)]
pub struct Removed {
    files: u64,
    bytes: u64,
}

impl Stamp {
    /// The stamp, if any later change to the file is sure to give another.
    pub fn settled(self) -> Option<Self> {
        let is_old = |modified: SystemTime| modified.elapsed().is_ok_and(|age| age > CLOCK_TICK);
        self.file.as_ref().is_none_or(|(_, modified, _)| is_old(*modified)).then_some(self)
    }
}

pub(crate) fn check_size(bytes: u64) -> Result<()> {
    if bytes > MAX_HISTORY_BYTES {
        return Err(Error::TooLarge { what: format!("a history of {bytes} bytes"), limit: "1 GiB" });
    }
    Ok(())
}

/// When a file's inode last changed, which no program can set back.
fn changed_ns(metadata: &fs::Metadata) -> i64 {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::ctime_nsec(metadata);
    #[cfg(not(unix))]
    return i64::from(metadata.permissions().readonly());
}

impl Store {
    /// A store in a folder, or without one in memory.
    pub fn new(dir: Option<&Path>, key_file: Option<&Path>) -> Result<Self> {
        let Some(dir) = dir else { return Ok(Self::default()) };
        require!(
            [Some(dir), key_file].iter().flatten().all(|path| !path.as_os_str().is_empty()),
            "dir or keyFile is empty"
        );
        let absolute = |path: &Path| std::path::absolute(path).map_err(disk::failure(path));
        Ok(Self { paths: Some((absolute(dir)?, absolute(key_file.unwrap_or(&dir.join("key")))?)) })
    }

    pub(crate) fn key(&self) -> Result<Option<Key>> {
        self.paths.as_ref().map_or_else(Key::of_process, |(_, key_file)| Key::read(key_file))
    }

    pub(crate) fn key_or_new(&self) -> Result<Key> {
        let key = match (self.key()?, &self.paths) {
            (None, Some((_, key_file))) => Key::create(key_file)?,
            (key, _) => key,
        };
        key.ok_or_else(|| Error::Internal("the new key has gone".into()))
    }

    fn segment_path(&self, hash: &Hash) -> Option<PathBuf> {
        self.paths.as_ref().map(|(dir, _)| dir.join("segments").join(hex::encode(hash) + ".jsonl"))
    }

    /// The folder for the frames of the histories that start with a segment.
    pub(crate) fn frame_folder(&self, first: &Link) -> Option<PathBuf> {
        self.paths.as_ref().map(|(dir, _)| dir.join("frames").join(hex::encode(first.hash)))
    }

    pub(crate) fn stamp(&self, link: &Link) -> Result<Stamp> {
        let Some(path) = self.segment_path(&link.hash) else {
            let bytes = lock(&MEMORY).get(&link.hash).ok_or_else(|| link.damaged("is missing"))?.len() as u64;
            return Ok(Stamp { bytes, file: None });
        };
        let metadata = match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Err(link.damaged("is missing")),
            other => other.map_err(disk::failure(&path))?,
        };
        if !metadata.is_file() || check_size(metadata.len()).is_err() {
            return Err(link.damaged("has changed"));
        }
        let modified = metadata.modified().map_err(disk::failure(&path))?;
        Ok(Stamp { bytes: metadata.len(), file: Some((path, modified, changed_ns(&metadata))) })
    }

    /// Reads a segment and checks its hash.
    pub(crate) fn read(&self, link: &Link) -> Result<Segment> {
        let bytes = match self.segment_path(&link.hash) {
            Some(path) => disk::read(&path)?.map(Arc::new),
            None => lock(&MEMORY).get(&link.hash).cloned(),
        };
        Segment::open(bytes.ok_or_else(|| link.damaged("is missing"))?, link)
    }

    /// Stores a segment durably. Writing over a copy that is already there repairs any damage to it.
    pub(crate) fn write(&self, hash: &Hash, pieces: &[&[u8]]) -> Result<()> {
        debug_assert_eq!(*hash, segment::hash(pieces));
        match self.segment_path(hash) {
            Some(path) => return disk::write(&path, pieces, disk::Mode::Durable),
            None => lock(&MEMORY).entry(*hash).or_insert_with(|| Arc::new(pieces.concat())),
        };
        Ok(())
    }

    /// Frees the segments of a memory-only checkpoint.
    pub fn release(checkpoint: &Value) -> Result<()> {
        for link in Checkpoint::verify(checkpoint, Key::of_process()?.as_ref())?.links {
            lock(&MEMORY).remove(&link.hash);
        }
        Ok(())
    }

    /// Removes every cached frame and abandoned partial file. Segments stay, as any older branch may need them.
    pub fn clean_up(&self) -> Result<Removed> {
        let Some((dir, _)) = &self.paths else { return Err(Error::InvalidArgument("cleanUp needs dir".into())) };
        let mut removed = Removed::default();
        for folder in entries(&dir.join("frames")).filter(|folder| is_hash_named(folder) && !folder.is_symlink()) {
            removed.sweep(&folder, is_hash_named);
            let _ = fs::remove_dir(folder);
        }
        removed.sweep(&dir.join("segments"), |_| false);
        Ok(removed)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether a name is one that we give. A store may share its folder with the user's own files.
pub(crate) fn is_hash_named(path: &Path) -> bool {
    path.file_stem().is_some_and(|stem| hex::decode_to_slice(stem.as_encoded_bytes(), &mut Hash::default()).is_ok())
}

impl Removed {
    /// Removes the unwanted and the abandoned files of a folder. One that cannot be removed only takes up room.
    pub(crate) fn sweep(&mut self, folder: &Path, unwanted: impl Fn(&Path) -> bool) {
        for path in entries(folder) {
            let Ok(metadata) = fs::symlink_metadata(&path) else { continue };
            let is_partial =
                path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(disk::PARTIAL_PREFIX));
            let is_old = metadata.modified().is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER));
            if ((is_partial && is_old) || unwanted(&path)) && fs::remove_file(&path).is_ok() {
                self.files += 1;
                self.bytes += metadata.len();
            }
        }
    }
}

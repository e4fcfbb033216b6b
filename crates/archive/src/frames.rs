//! Frames that were drawn before, in memory and in the store. Losing one loses nothing.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use snapcompact_core::{Cancel, Frame, Page, Plan, Result};

use crate::cache::Cache;
use crate::key::Key;
use crate::store::{Removed, is_hash_named};
use crate::{Hash, disk};

/// Room for the frames of a few full plans.
static FRAMES: Cache<Frame> = Cache::new(8 << 20);

/// Keeps a frame's signature from standing for anything else that the key signs.
const PURPOSE: &[u8] = b"snapcompact frame\n";

/// The frames of one history. On disk each is its PNG, then a signature that ties those bytes to its page.
pub(crate) struct Frames {
    /// Without it, or without a key, only memory is used.
    pub folder: Option<PathBuf>,
    pub key: Option<Key>,
    pub drawn: AtomicUsize,
}

impl Frames {
    fn path(&self, page: &Hash) -> Option<PathBuf> {
        self.folder.as_ref().map(|folder| folder.join(hex::encode(page) + ".png"))
    }

    fn read(&self, page: &Hash) -> Option<Frame> {
        let file = disk::read(&self.path(page)?).ok()??;
        let (png, signature) = file.split_last_chunk::<32>()?;
        self.key.as_ref()?.verifies(&[PURPOSE, page, png], signature).then(|| Frame::new(png))
    }

    /// The frame of each page, drawn only when no cache has it.
    pub fn get(&self, pages: &[&Page], cancel: &Cancel) -> Result<Vec<Frame>> {
        let find = |page: &&Page| {
            cancel.check()?;
            let name = page.fingerprint();
            if let Some(frame) = FRAMES.get(&name).or_else(|| self.read(&name)) {
                return Ok((name, frame));
            }
            self.drawn.fetch_add(1, Ordering::Relaxed);
            // A damaged copy must not pass for a saved one.
            let _ = self.path(&name).map(std::fs::remove_file);
            Ok((name, page.draw()?))
        };
        let found: Vec<_> = pages.par_iter().with_max_len(1).map(find).collect::<Result<_>>()?;
        FRAMES.keep(found.iter().map(|(name, frame)| (*name, frame.clone(), frame.data.len())));
        Ok(found.into_iter().map(|(_, frame)| frame).collect())
    }

    /// Makes the folder hold a plan's frames and none that they supersede. A full or read-only disk is no error here.
    pub fn save(&self, plan: &Plan) {
        let (Some(folder), Some(key)) = (&self.folder, &self.key) else { return };
        let frames: Vec<_> = plan.pages().zip(plan.frames.iter().flatten()).collect();
        let save = |(page, frame): (&Page, &Frame)| {
            let name = page.fingerprint();
            let path = self.path(&name)?;
            if !path.exists() {
                let png = frame.png();
                let _ = disk::write(&path, &[&png, &key.sign(&[PURPOSE, &name, &png])], disk::Mode::Cache);
            }
            Some(path)
        };
        let current: Vec<PathBuf> = frames.into_par_iter().filter_map(save).collect();
        // A text-only replay, as made for a summariser, supersedes no frame.
        if !current.is_empty() {
            Removed::default().sweep(folder, |path| is_hash_named(path) && !current.iter().any(|kept| kept == path));
        }
    }
}

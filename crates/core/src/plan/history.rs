//! The transcripts of an archive, seen as one, with the facts about them that no budget changes.

use rustc_hash::FxHashMap;

use crate::transcript::{CARRIED_IMAGES, Entry, Kind, Picture, Style, Transcript};

/// Past these a carried image could make a provider reject the request: Claude's edge limit for many images, and the
/// smallest per-image limit in the route tables.
const MAX_PICTURE_EDGE_PX: u32 = 2000;
const MAX_PICTURE_BYTES: usize = 3_000_000;

/// What happened to a file over the whole history.
pub(super) struct FileUse<'a> {
    pub path: &'a str,
    pub read: bool,
    pub wrote: bool,
}

pub(super) struct History<'a> {
    transcripts: &'a [&'a Transcript],
    pub style: &'a Style,
    pub last_turn: u32,
    /// More than the length of all its entries.
    pub bytes: usize,
    /// The newest images, oldest first.
    pub pictures: Vec<&'a Picture>,
    /// The turns of the user's first and latest messages, or 0.
    pub user_ends: [u32; 2],
    /// Edited files first, and among those the latest first.
    pub files: Vec<FileUse<'a>>,
    /// The latest call that kept a task list, and its result.
    pub task_list: &'a [Entry],
}

impl<'a> History<'a> {
    pub fn new(transcripts: &'a [&'a Transcript], style: &'a Style) -> Self {
        let mut pictures: Vec<_> =
            transcripts.iter().flat_map(|part| &part.pictures).rev().take(CARRIED_IMAGES).collect();
        pictures.retain(|p| p.width_px.max(p.height_px) <= MAX_PICTURE_EDGE_PX && p.data.len() <= MAX_PICTURE_BYTES);
        pictures.reverse();

        let (mut files, mut places) = (Vec::<FileUse>::new(), FxHashMap::default());
        for access in transcripts.iter().flat_map(|part| &part.files).rev() {
            let path = access.path.strip_prefix("./").unwrap_or(&access.path);
            let at = *places.entry(path).or_insert(files.len());
            if at == files.len() {
                files.push(FileUse { path, read: false, wrote: false });
            }
            files[at].wrote |= access.wrote;
            files[at].read |= !access.wrote;
        }
        files.sort_by_key(|file| !file.wrote);

        let users = || transcripts.iter().flat_map(|part| &part.entries).filter(|entry| entry.kind == Kind::User);
        let task_list =
            transcripts.iter().rev().find_map(|part| part.task_list.map(|call| &part.entries[call..call + 2]));
        Self {
            last_turn: transcripts.last().map_or(0, |part| part.last_turn),
            bytes: transcripts.iter().map(|part| part.bytes).sum(),
            user_ends: [users().next(), users().next_back()].map(|entry| entry.map_or(0, |entry| entry.turn)),
            task_list: task_list.unwrap_or_default(),
            transcripts,
            style,
            pictures,
            files,
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        self.transcripts.iter().flat_map(|part| &part.entries)
    }
}

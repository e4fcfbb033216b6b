//! One batch of retired messages: a header line, then each message as a line of JSON.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use snapcompact_core::{Error, Result};

use crate::checkpoint::Link;
use crate::{FORMAT_VERSION, Hash};

#[derive(Serialize, Deserialize)]
struct Header {
    version: u64,
    /// The turn of each message, or 0 for one that shows nothing. Recall finds a turn by it without parsing the rest.
    turns: Vec<u32>,
}

pub(crate) fn header(turns: &[u32]) -> Vec<u8> {
    format!("{}\n", serde_json::json!(Header { version: FORMAT_VERSION, turns: turns.to_vec() })).into_bytes()
}

pub(crate) fn hash(pieces: &[&[u8]]) -> Hash {
    pieces.iter().fold(Sha256::new(), Digest::chain_update).finalize().into()
}

/// A message in a segment.
pub(crate) struct Line {
    pub turn: u32,
    range: Range<usize>,
}

/// A segment whose hash held.
pub(crate) struct Segment {
    bytes: Arc<Vec<u8>>,
    /// By turn, and within a turn in the order of the file.
    lines: Vec<Line>,
}

impl Link {
    pub fn damaged(&self, fault: &'static str) -> Error {
        Error::ArchiveDamaged { from: self.first_turn, to: self.last_turn, segment: hex::encode(self.hash), fault }
    }
}

impl Segment {
    pub fn open(bytes: Arc<Vec<u8>>, link: &Link) -> Result<Self> {
        let ends = || memchr::memchr_iter(b'\n', &bytes).collect::<Vec<_>>();
        let (found, ends) = rayon::join(|| hash(&[&bytes]), ends);
        if found != link.hash {
            return Err(link.damaged("has changed"));
        }
        let header = ends.first().and_then(|&end| serde_json::from_slice::<Header>(&bytes[..end]).ok());
        let header =
            header.filter(|header| header.turns.len() + 1 == ends.len()).ok_or_else(|| link.damaged("is malformed"))?;
        if header.version != FORMAT_VERSION {
            return Err(Error::UnsupportedVersion(header.version));
        }
        let lines = header.turns.into_iter().zip(ends.windows(2));
        let mut lines: Vec<_> = lines.map(|(turn, ends)| Line { turn, range: ends[0] + 1..ends[1] }).collect();
        lines.sort_by_key(|line| line.turn);
        Ok(Self { bytes, lines })
    }

    pub fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Every message, in the order of the file.
    pub fn messages(&self) -> Vec<&[u8]> {
        snapcompact_core::lines([self.bytes.as_slice()]).split_off(1)
    }

    /// The messages of each turn in a range.
    pub fn turns(&self, turns: &RangeInclusive<u32>) -> impl Iterator<Item = &[Line]> {
        let rest = &self.lines[self.lines.partition_point(|line| line.turn < *turns.start())..];
        rest[..rest.partition_point(|line| line.turn <= *turns.end())].chunk_by(|a, b| a.turn == b.turn)
    }

    pub fn json(&self, line: &Line) -> &[u8] {
        &self.bytes[line.range.clone()]
    }
}

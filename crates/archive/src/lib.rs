//! Keeps retired messages exactly, and turns them back into blocks or text on demand.
//!
//! [`Archive::compact`] writes each batch of messages to a [`Store`] as one immutable segment, and returns a signed
//! checkpoint that lists the segments. [`Archive::replay`] plans them again for the reader of the moment, and
//! [`Archive::recall`] reads their exact text. Frames are only a cache. docs/archive.md gives the format.
#![forbid(unsafe_code)]

mod archive;
mod cache;
mod checkpoint;
mod disk;
mod frames;
mod key;
mod recall;
mod segment;
mod store;

pub use crate::archive::{Archive, Batch, Replay};
pub use crate::recall::{Recalled, Request};
pub use crate::store::{Removed, Store};

/// The version of the checkpoint and segment formats that this release writes.
const FORMAT_VERSION: u64 = 1;

/// A SHA-256 value. Only these ever become file names.
type Hash = [u8; 32];

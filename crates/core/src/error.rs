//! The one error type, and the flag that cancels long work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// The result of any call that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed. Each message gives the value, the limit and the remedy where there is one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message documents it")]
pub enum Error {
    #[error("{0}")]
    InvalidArgument(String),
    #[error("{what} is past the limit of {limit}")]
    TooLarge { what: String, limit: &'static str },
    #[error("the archive would cost {tokens} tokens, and what it replaces costs {source_tokens}; compact more at once")]
    NoGain { tokens: u64, source_tokens: u64 },
    #[error("the checkpoint cannot be trusted: {0}; compact the original messages again")]
    BadSignature(String),
    #[error("the archive has format version {0}, which this release cannot read; upgrade snapcompact")]
    UnsupportedVersion(u64),
    #[error("the archive of turns {from}-{to} {fault} (segment {segment}); compact the original messages again")]
    ArchiveDamaged { from: u32, to: u32, segment: String, fault: &'static str },
    #[error("cannot use {path}: {source}")]
    Store { path: String, source: std::io::Error },
    #[error("cancelled")]
    Cancelled,
    #[error("a fault in snapcompact, please report it: {0}")]
    Internal(String),
}

impl Error {
    /// The stable name that JavaScript sees as `code`.
    pub fn code(&self) -> &'static str {
        match self {
            Self::InvalidArgument(_) => "INVALID_ARGUMENT",
            Self::TooLarge { .. } => "TOO_LARGE",
            Self::NoGain { .. } => "NO_GAIN",
            Self::BadSignature(_) => "BAD_SIGNATURE",
            Self::UnsupportedVersion(_) => "UNSUPPORTED_VERSION",
            Self::ArchiveDamaged { .. } => "ARCHIVE_DAMAGED",
            Self::Store { .. } => "STORE_FAILED",
            Self::Cancelled => "CANCELLED",
            Self::Internal(_) => "INTERNAL",
        }
    }
}

/// Returns [`Error::InvalidArgument`] with a formatted message unless the condition holds.
#[macro_export]
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::InvalidArgument(format!($($message)+)));
        }
    };
}

/// A flag that long work polls between messages and pages. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Asks the work to stop.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Fails once [`Cancel::cancel`] was called.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

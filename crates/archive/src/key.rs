//! The secret that signs checkpoints and cached frames.

use std::io;
use std::path::Path;
use std::sync::OnceLock;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use snapcompact_core::{Error, Result};

use crate::{Hash, disk};

const KEY_BYTES: usize = 32;

#[derive(Clone)]
pub(crate) struct Key(Hmac<Sha256>);

fn random() -> Result<[u8; KEY_BYTES]> {
    let mut bytes = [0; KEY_BYTES];
    getrandom::fill(&mut bytes).map_err(|error| Error::Internal(format!("no source of randomness: {error}")))?;
    Ok(bytes)
}

impl Key {
    fn new(bytes: &[u8]) -> Option<Self> {
        Hmac::new_from_slice(bytes).ok().filter(|_| bytes.len() >= KEY_BYTES).map(Self)
    }

    /// The key of memory-only archives, which ends with the process as they do.
    pub fn of_process() -> Result<Option<Self>> {
        static BYTES: OnceLock<[u8; KEY_BYTES]> = OnceLock::new();
        let fresh = random()?;
        Ok(Self::new(BYTES.get_or_init(|| fresh)))
    }

    /// `None` when there is no such file.
    pub fn read(file: &Path) -> Result<Option<Self>> {
        let too_short =
            || disk::failure(file)(io::Error::other("the key is shorter than 32 bytes; delete it to make a new one"));
        disk::read(file)?.map(|bytes| Self::new(&bytes).ok_or_else(too_short)).transpose()
    }

    /// When two processes race, both end up with the key of the one that won.
    pub fn create(file: &Path) -> Result<Option<Self>> {
        disk::write(file, &[&random()?], disk::Mode::DurableOnce)?;
        Self::read(file)
    }

    fn keyed(&self, pieces: &[&[u8]]) -> Hmac<Sha256> {
        pieces.iter().fold(self.0.clone(), |mac, piece| mac.chain_update(piece))
    }

    pub fn sign(&self, pieces: &[&[u8]]) -> Hash {
        self.keyed(pieces).finalize().into_bytes().into()
    }

    pub fn verifies(&self, pieces: &[&[u8]], signature: &[u8]) -> bool {
        self.keyed(pieces).verify_slice(signature).is_ok()
    }
}

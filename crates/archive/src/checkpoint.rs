//! The small, signed record that names an archive.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use snapcompact_core::{Error, Options, Result};

use crate::key::Key;
use crate::{FORMAT_VERSION, Hash};

/// Keeps a checkpoint's signature from standing for anything else that the key signs.
const PURPOSE: &[u8] = b"snapcompact checkpoint\n";

/// A segment, and the turns that it holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    pub hash: Hash,
    pub first_turn: u32,
    pub last_turn: u32,
}

/// A checkpoint whose signature held.
#[derive(Clone, Debug, Default)]
pub(crate) struct Checkpoint {
    pub links: Vec<Link>,
    pub tokens: u64,
    pub options: Options,
}

#[derive(Serialize, Deserialize)]
struct Json {
    version: u64,
    segments: Vec<(String, u32)>,
    tokens: u64,
    options: Options,
}

/// One spelling for a value, however a host has stored it: keys in order, and whole numbers without a fraction.
fn canonical(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(canonical),
        Value::Object(fields) => {
            fields.sort_keys();
            fields.values_mut().for_each(canonical);
        }
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0 && (0.0..1e15).contains(float)) {
                *value = (whole as u64).into();
            }
        }
        _ => {}
    }
}

fn drop_nulls(value: &mut Value) {
    if let Value::Object(fields) = value {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(drop_nulls);
    }
}

impl Checkpoint {
    pub fn last_turn(&self) -> u32 {
        self.links.last().map_or(0, |link| link.last_turn)
    }

    pub fn sign(&self, key: &Key) -> Value {
        let segments = self.links.iter().map(|link| (hex::encode(link.hash), link.last_turn)).collect();
        let json = Json { version: FORMAT_VERSION, segments, tokens: self.tokens, options: self.options.clone() };
        let mut value = serde_json::json!(json);
        drop_nulls(&mut value);
        canonical(&mut value);
        value["signature"] = hex::encode(key.sign(&[PURPOSE, value.to_string().as_bytes()])).into();
        value
    }

    /// Nothing in a checkpoint is read, its version included, before its signature has held.
    pub fn verify(checkpoint: &Value, key: Option<&Key>) -> Result<Self> {
        let untrusted = |reason: &str| Error::BadSignature(reason.into());
        let mut value = checkpoint.clone();
        let fields =
            value.as_object_mut().ok_or_else(|| Error::InvalidArgument("checkpoint must be an object".into()))?;
        let signature = fields.remove("signature").ok_or_else(|| untrusted("it is not signed"))?;
        let signature = signature.as_str().and_then(|text| hex::decode(text).ok()).unwrap_or_default();
        canonical(&mut value);
        let key = key.ok_or_else(|| untrusted("the store has no key"))?;
        if !key.verifies(&[PURPOSE, value.to_string().as_bytes()], &signature) {
            return Err(untrusted("it was edited, or signed with another key"));
        }
        match value["version"].as_u64() {
            Some(FORMAT_VERSION) => {}
            version => return Err(Error::UnsupportedVersion(version.unwrap_or(0))),
        }
        let json: Json = serde_json::from_value(value).map_err(|error| untrusted(&error.to_string()))?;
        let mut checkpoint = Self { links: Vec::new(), tokens: json.tokens, options: json.options };
        for (name, last_turn) in json.segments {
            let mut link = Link { hash: [0; 32], first_turn: checkpoint.last_turn() + 1, last_turn };
            hex::decode_to_slice(name, &mut link.hash).map_err(|_| untrusted("a segment's name is not a hash"))?;
            if last_turn < checkpoint.last_turn() || last_turn > u32::MAX / 2 {
                return Err(untrusted("its turns are out of order"));
            }
            checkpoint.links.push(link);
        }
        Ok(checkpoint)
    }
}

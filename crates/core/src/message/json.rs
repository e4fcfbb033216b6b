//! Messages arrive, and are stored, as lines of JSON.

use rayon::prelude::*;
use serde_json::Value;

use super::Message;
use crate::{Cancel, Error, Mask, Result};

/// JavaScript writes half a surrogate pair as an escape, which is not valid Unicode. It reads as U+FFFD.
fn without_lone_surrogates(json: &[u8]) -> Vec<u8> {
    let mut json = json.to_vec();
    let mut at = 0;
    while let Some(found) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += found;
        if let [_, b'u', digits @ ..] = &mut json[at..]
            && let [b'd', b'8'..=b'9' | b'a'..=b'f', _, _, ..] = digits
        {
            digits[..4].copy_from_slice(b"fffd");
        }
        at += 2;
    }
    json
}

/// Parses one line of JSON as JavaScript writes it, and masks it. `index` names it in an error.
pub fn parse_line(json: &[u8], index: usize, mask: &Mask) -> Result<Value> {
    let parsed = serde_json::from_slice(json).or_else(|_| serde_json::from_slice(&without_lone_surrogates(json)));
    let mut value: Value = parsed.map_err(|error| match error.to_string() {
        reason if reason.starts_with("recursion limit") => {
            Error::TooLarge { what: format!("the nesting of messages[{index}]"), limit: "127 levels" }
        }
        reason => Error::InvalidArgument(format!("messages[{index}] is not JSON: {reason}")),
    })?;
    crate::require!(value["role"].is_string(), "messages[{index}] is not a message: it needs a string `role`");
    mask.apply_to_message(&mut value);
    Ok(value)
}

/// Splits chunks of JSON lines into lines.
pub fn lines<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Vec<&'a [u8]> {
    let split = |chunk: &'a [u8]| {
        memchr::memchr_iter(b'\n', chunk)
            .scan(0, move |start, end| Some(&chunk[std::mem::replace(start, end + 1)..end]))
    };
    chunks.into_iter().flat_map(split).collect()
}

/// Parses and masks one message from each line, on all cores.
pub fn read_messages(lines: &[&[u8]], mask: &Mask, cancel: &Cancel) -> Result<Vec<Message>> {
    let read =
        |(index, line): (usize, &&[u8])| cancel.check().and_then(|()| parse_line(line, index, mask)).map(Message::from);
    lines.par_iter().enumerate().map(read).collect()
}

//! Replaces secrets, before anything is cut, drawn or stored.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::transcript::resolve_terminal;
use crate::{Error, Result};

const MASKED: &str = "[masked]";

/// Fields that hold blocks.
const BLOCKS: [&str; 7] = ["content", "tool_calls", "function", "files", "images", "image", "source"];

/// Fields that say what a block is, or tie a result to its call. A broad pattern must not change those.
const STRUCTURE: [&str; 6] = ["role", "type", "stopReason", "toolCallId", "tool_call_id", "tool_use_id"];

/// A text to hide.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "a string or a RegExp")]
pub enum Secret {
    /// Exactly this text.
    Literal(String),
    /// Whatever a JavaScript regular expression matches.
    Pattern {
        /// Its `source`.
        source: String,
        /// Its `flags`.
        flags: String,
    },
}

/// A set of secrets, ready to be searched for. The default hides nothing.
#[derive(Debug, Default)]
pub struct Mask {
    secrets: Vec<Secret>,
    literals: Option<AhoCorasick>,
    patterns: Vec<regress::Regex>,
}

impl Mask {
    /// Compiles the secrets. An error never quotes one.
    pub fn new(secrets: Vec<Secret>) -> Result<Self> {
        let (mut literals, mut patterns) = (Vec::new(), Vec::new());
        for (index, secret) in secrets.iter().enumerate() {
            match secret {
                Secret::Literal(text) if text.is_empty() => {}
                // Printing composes accents and drops the CR of CRLF, so those spellings are hidden too.
                Secret::Literal(text) => {
                    let unix = text.replace("\r\n", "\n");
                    literals.extend([text.clone(), unix.replace('\n', "\r\n"), unix.nfc().collect()]);
                }
                Secret::Pattern { source, flags } => patterns.push(
                    regress::Regex::with_flags(source, flags.as_str())
                        .map_err(|error| Error::InvalidArgument(format!("secrets[{index}]: {error}")))?,
                ),
            }
        }
        literals.sort();
        literals.dedup();
        let literals = (!literals.is_empty()).then(|| AhoCorasick::new(&literals)).transpose();
        let literals = literals.map_err(|_| Error::InvalidArgument("secrets are too many to search for".into()))?;
        Ok(Self { secrets, literals, patterns })
    }

    /// The secrets that it was made of.
    pub fn secrets(&self) -> &[Secret] {
        &self.secrets
    }

    /// Whether it hides nothing.
    pub fn is_empty(&self) -> bool {
        self.literals.is_none() && self.patterns.is_empty()
    }

    /// Overlapping secrets become one mask, so that no end of either is left over.
    fn replace(&self, text: &str) -> Option<String> {
        let literal = self.literals.iter().flat_map(|set| set.find_overlapping_iter(text)).map(|found| found.range());
        let matched = self.patterns.iter().flat_map(|pattern| pattern.find_iter(text)).map(|found| found.range());
        let mut ranges: Vec<Range<usize>> = literal.chain(matched).filter(|range| !range.is_empty()).collect();
        if ranges.is_empty() {
            return None;
        }
        // Text is masked again when it is read back, which must leave earlier masks as they are.
        let earlier: Vec<usize> = text.match_indices(MASKED).map(|(at, _)| at).collect();
        ranges.retain(|range| {
            let before = earlier.partition_point(|&at| at <= range.start);
            before == 0 || range.end > earlier[before - 1] + MASKED.len()
        });
        ranges.sort_by_key(|range| range.start);
        let (mut masked, mut at) = (String::new(), 0);
        for range in &ranges {
            if range.start >= at {
                masked.extend([&text[at..range.start], MASKED]);
            }
            at = at.max(range.end);
        }
        (!ranges.is_empty()).then(|| masked + &text[at..])
    }

    /// Hides the secrets in a text, those that terminal escapes split included.
    pub fn apply<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if self.is_empty() {
            return text.into();
        }
        let masked = self.replace(text).map_or(Cow::Borrowed(text), Cow::Owned);
        let joined = match resolve_terminal(&masked) {
            Cow::Owned(resolved) => self.replace(&resolved),
            Cow::Borrowed(_) => None,
        };
        joined.map_or(masked, Cow::Owned)
    }

    /// Hides the secrets in a message, or in any block of one.
    pub fn apply_to_message(&self, message: &mut Value) {
        match message {
            _ if self.is_empty() => {}
            // With neither a role nor a type it is shown as JSON, keys and all.
            Value::Object(fields)
                if !["role", "type", "function", "arguments", "path"].iter().any(|key| fields.contains_key(*key)) =>
            {
                self.apply_to_data(message);
            }
            Value::Array(blocks) => blocks.iter_mut().for_each(|block| self.apply_to_message(block)),
            Value::Object(fields) => {
                let kind = fields.get("type").and_then(Value::as_str).unwrap_or_default();
                let is_image = matches!(kind, "image" | "base64");
                let is_call = matches!(kind, "toolCall" | "tool_use") || fields.contains_key("function");
                for (key, value) in fields {
                    match key.as_str() {
                        "arguments" | "input" => {
                            // Arguments that are still JSON text would hide a secret behind their escapes.
                            if let Some(parsed) = value.as_str().and_then(|json| serde_json::from_str(json).ok()) {
                                *value = parsed;
                            }
                            self.apply_to_data(value);
                        }
                        "id" if is_call => {}
                        "data" if is_image => {}
                        key if STRUCTURE.contains(&key) && value.is_string() => {}
                        key if BLOCKS.contains(&key) => self.apply_to_message(value),
                        _ => self.apply_to_data(value),
                    }
                }
            }
            _ => self.apply_to_data(message),
        }
    }

    /// Hides the secrets in all of a value: strings, numbers and keys.
    fn apply_to_data(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.apply_to_data(item)),
            Value::Object(fields) => {
                for (key, mut item) in std::mem::take(fields) {
                    self.apply_to_data(&mut item);
                    let mut key = self.apply(&key).into_owned();
                    while fields.contains_key(&key) {
                        key.push('\'');
                    }
                    fields.insert(key, item);
                }
            }
            Value::String(text) => {
                if let Cow::Owned(masked) = self.apply(text) {
                    *text = masked;
                }
            }
            Value::Number(number) => {
                if let Some(masked) = self.replace(&number.to_string()) {
                    *value = masked.into();
                }
            }
            _ => {}
        }
    }
}

//! Replaces secrets, before anything is cut, drawn or stored.

use std::borrow::Cow;
use std::ops::Range;

use aho_corasick::AhoCorasick;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use unicode_normalization::UnicodeNormalization;

use crate::message::{KNOWN_FIELDS, parse_arguments};
use crate::transcript::{resolve_terminal, resolve_written};
use crate::{Error, Result};

const MASKED: &str = "[masked]";

/// Fields that hold blocks.
const BLOCKS: [&str; 9] =
    ["content", "parts", "tool_calls", "function", "function_call", "files", "images", "image", "source"];

/// Fields whose one word says what a block is, or that tie a result to its call. A broad pattern must spare those.
const KINDS: [&str; 3] = ["role", "type", "stopReason"];
const LONGEST_KIND: usize = "compactionSummary".len();
const CALL_IDS: [&str; 3] = ["toolCallId", "tool_call_id", "tool_use_id"];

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

fn is_kind(word: &str) -> bool {
    word.len() <= LONGEST_KIND && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
}

impl Mask {
    /// Compiles the secrets. An error never quotes one.
    pub fn new(secrets: Vec<Secret>) -> Result<Self> {
        let (mut literals, mut patterns) = (Vec::new(), Vec::new());
        for (index, secret) in secrets.iter().enumerate() {
            match secret {
                Secret::Literal(text) if text.is_empty() => {}
                // Printing composes accents and drops the CR of CRLF, and tools print JSON. Hide those spellings too.
                Secret::Literal(text) => {
                    let unix = text.replace("\r\n", "\n");
                    let json = Value::from(text.as_str()).to_string();
                    literals.push(json[1..json.len() - 1].to_owned());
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
        let mut masked = self.replace(text).map_or(Cow::Borrowed(text), Cow::Owned);
        for resolve in [resolve_written, resolve_terminal] {
            if let Cow::Owned(resolved) = resolve(&masked)
                && let Some(joined) = self.replace(&resolved)
            {
                masked = joined.into();
            }
        }
        masked
    }

    /// Hides the secrets in a message, or in any block of one.
    pub fn apply_to_message(&self, message: &mut Value) {
        if !self.is_empty() {
            self.apply_to_block(message, false);
        }
    }

    fn apply_to_block(&self, block: &mut Value, in_image: bool) {
        match block {
            Value::Array(blocks) => blocks.iter_mut().for_each(|block| self.apply_to_block(block, false)),
            Value::Object(fields) => {
                let kind = fields.get("type").and_then(Value::as_str).unwrap_or_default();
                let is_image = in_image || kind.contains("image");
                let is_call = matches!(kind, "toolCall" | "tool_use") || fields.contains_key("function");
                for (key, value) in &mut *fields {
                    match key.as_str() {
                        "arguments" | "input" => self.apply_to_arguments(value),
                        "id" if is_call => {}
                        "data" if is_image => {}
                        key if KINDS.contains(&key) && value.as_str().is_some_and(is_kind) => {}
                        key if CALL_IDS.contains(&key) && value.is_string() => {}
                        key if BLOCKS.contains(&key) => self.apply_to_block(value, is_image),
                        _ => self.apply_to_data(value),
                    }
                }
                // An unknown block is shown as JSON, keys and all.
                self.apply_to_keys(fields, KNOWN_FIELDS);
            }
            _ => self.apply_to_data(block),
        }
    }

    /// Arguments that are still JSON text would hide a secret behind their escapes.
    fn apply_to_arguments(&self, arguments: &mut Value) {
        // Text that parsing would round is masked as it is, which mostly leaves no need to parse it.
        if arguments.as_str().is_some_and(|json| parse_arguments(json).is_none()) {
            self.apply_to_data(arguments);
        }
        if let Some(parsed) = arguments.as_str().and_then(|json| serde_json::from_str::<Value>(json).ok()) {
            let mut masked = parsed.clone();
            self.apply_to_data(&mut masked);
            if masked != parsed {
                return *arguments = masked;
            }
        }
        self.apply_to_data(arguments);
    }

    /// Keys that become equal are numbered, so that no value is lost.
    fn apply_to_keys(&self, fields: &mut Map<String, Value>, spared: &[&str]) {
        let masked = |key: &str| {
            (!spared.contains(&key)).then(|| self.apply(key)).filter(|masked| masked != key).map(Cow::into_owned)
        };
        if fields.keys().all(|key| masked(key).is_none()) {
            return;
        }
        for (number, (key, value)) in (1..).zip(std::mem::take(fields)) {
            let mut key = masked(&key).unwrap_or(key);
            while fields.contains_key(&key) {
                key = format!("{key}#{number}");
            }
            fields.insert(key, value);
        }
    }

    /// Hides the secrets in all of a value: strings, numbers and keys.
    fn apply_to_data(&self, value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.apply_to_data(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|item| self.apply_to_data(item));
                self.apply_to_keys(fields, &[]);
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

//! Takes the fields out of a loosely formed message or block.

use serde_json::{Map, Value};

/// Fields that say nothing to a model, left out when an unknown message or block is shown as JSON.
const BOOKKEEPING: [&str; 5] = ["role", "type", "timestamp", "display", "attribution"];

/// Every field that we read. Masking leaves these names alone.
#[rustfmt::skip]
pub(crate) const KNOWN_FIELDS: &[&str] = &[
    "arguments", "attribution", "cancelled", "code", "command", "content", "customType", "data", "error",
    "errorMessage", "excludeFromContext", "exitCode", "files", "fullOutputPath", "function", "function_call", "id",
    "image", "images", "input", "intent", "isError", "is_error", "message", "mimeType", "name", "namespace", "output",
    "parts", "path", "refusal", "result", "retryRecovery", "role", "skippedReason", "source", "stopDetails",
    "stopReason", "summary", "synthetic", "text", "thinking", "thought", "toolCallId", "toolName", "tool_call_id",
    "tool_calls", "tool_use_id", "truncated", "type", "useless",
];

pub(super) fn names_thinking(name: &str) -> bool {
    ["hinking", "easoning"].iter().any(|word| name.contains(word))
}

/// The fields of a message or block. Each is taken as it is read, so that what is left is what we did not understand.
pub(super) struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn of(value: Value) -> Self {
        Self(if let Value::Object(fields) = value { fields } else { Map::new() })
    }

    pub fn take(&mut self, keys: &[&str]) -> Value {
        debug_assert!(keys.iter().all(|key| KNOWN_FIELDS.contains(key)), "{keys:?}");
        keys.iter()
            .find_map(|key| self.0.get_mut(*key).map(Value::take).filter(|value| !value.is_null()))
            .unwrap_or_default()
    }

    pub fn text(&mut self, keys: &[&str]) -> String {
        match self.take(keys) {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }

    pub fn is(&self, key: &str, value: impl PartialEq<Value>) -> bool {
        debug_assert!(KNOWN_FIELDS.contains(&key), "{key}");
        self.0.get(key).is_some_and(|field| value == *field)
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.get(key).is_some_and(|field| !field.is_null() && *field != false)
    }

    pub fn list(&mut self, keys: &[&str]) -> Vec<Value> {
        match self.take(keys) {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        }
    }

    pub fn rest(mut self) -> String {
        self.0.retain(|key, value| !value.is_null() && !BOOKKEEPING.contains(&key.as_str()) && !names_thinking(key));
        if self.0.is_empty() { String::new() } else { Value::Object(self.0).to_string() }
    }
}

//! One turn as exact text: a label line before each part, and nothing cut, escaped or folded. Thinking is never shown.

use serde_json::Value;
use snapcompact_core::message::{Message, Part, Voice, parse_line};
use snapcompact_core::{Mask, Result};

use crate::segment::{Line, Segment};

pub(super) struct Turn {
    pub number: u32,
    /// Each part's label and text.
    pub parts: Vec<(String, String)>,
}

/// Writes each string of a value raw, on lines of its own, after the path that leads to it.
fn write_arguments(out: &mut Vec<String>, path: &str, value: &Value) {
    let separator = |between| if path.is_empty() { "" } else { between };
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().for_each(|(key, item)| write_arguments(out, &format!("{path}{}{key}", separator(".")), item));
        }
        Value::Array(items) if !items.is_empty() => {
            items.iter().enumerate().for_each(|(index, item)| write_arguments(out, &format!("{path}[{index}]"), item));
        }
        Value::String(text) => out.push(format!("{path}{}{text}", separator(": "))),
        other => out.push(format!("{path}{}{other}", separator(": "))),
    }
}

impl Turn {
    pub fn read(segment: &Segment, lines: &[Line], mask: &Mask) -> Result<Self> {
        let mut parts = Vec::new();
        for line in lines {
            let message = Message::from(parse_line(segment.json(line), 0, mask)?);
            parts.extend(message.parts.into_iter().filter_map(|part| match part {
                Part::Text(Voice::Thinking, _) => None,
                Part::Text(voice, text) => Some((voice.label().into(), text)),
                Part::Call(call) => {
                    let mut lines = vec![[call.name.as_str(), &call.intent].join(" ").trim_end().to_owned()];
                    write_arguments(&mut lines, "", &call.arguments);
                    Some((call.label().into(), lines.join("\n")))
                }
                Part::Output(output) => {
                    let tool = output.tool.split_whitespace().next().unwrap_or_default();
                    let label = [output.label(), snapcompact_core::first_chars(tool, 40)].join(" ");
                    Some((label.trim_end().into(), output.text))
                }
                Part::Image(image) => Some(("image".into(), format!("[{} characters of base64]", image.data.len()))),
            }));
        }
        Ok(Self { number: lines[0].turn, parts })
    }

    /// All of it. Line numbers count the lines of this text.
    pub fn text(&self) -> String {
        self.parts
            .iter()
            .flat_map(|(label, text)| [&format!("¶{} {label}:\n", self.number), text, "\n"].map(str::to_owned))
            .collect()
    }
}

//! One turn as exact text: a label line before each part, and nothing cut, escaped or folded. Thinking is never shown.

use std::ops::Range;

use serde_json::Value;
use snapcompact_core::message::turns::{self, Item};
use snapcompact_core::message::{Image, Message, Voice, parse_line};
use snapcompact_core::{Mask, Result};

use crate::segment::{Line, Segment};

pub(super) struct Turn {
    pub number: u32,
    /// All of it. Line numbers count the lines of this text.
    pub text: String,
    /// Each part's label, and where its words are in the text.
    parts: Vec<(String, Range<usize>)>,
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
        let read = |line| parse_line(segment.json(line), 0, mask).map(Message::from);
        let messages: Vec<Message> = lines.iter().map(read).collect::<Result<_>>()?;
        let mut whole = Self { number: lines[0].turn, text: String::new(), parts: Vec::new() };
        for turn in turns::group(&messages, whole.number).0 {
            turn.items.iter().for_each(|item| whole.add_item(item, turn.no_result()));
        }
        Ok(whole)
    }

    fn add(&mut self, label: &str, words: &str) {
        self.text += &format!("¶{} {label}:\n", self.number);
        self.parts.push((label.into(), self.text.len()..self.text.len() + words.len()));
        self.text.extend([words, "\n"]);
    }

    fn add_image(&mut self, image: &Image) {
        self.add("image", &format!("[{} characters of base64]", image.data.len()));
    }

    fn add_item(&mut self, item: &Item, no_result: &str) {
        match item {
            Item::Text(Voice::Thinking, _) => {}
            Item::Text(voice, text) => self.add(voice.label(), text),
            Item::Image(image) => self.add_image(image),
            Item::Exchange { call, output, images } => {
                if let Some(call) = call {
                    let mut lines = vec![[call.name.as_str(), &call.intent].join(" ").trim_end().to_owned()];
                    write_arguments(&mut lines, "", &call.arguments);
                    self.add(call.label(), &lines.join("\n"));
                }
                let Some(output) = output else { return self.add(no_result, "") };
                let tool = output.tool.split_whitespace().next().unwrap_or_default();
                self.add([output.label(), snapcompact_core::first_chars(tool, 40)].join(" ").trim_end(), &output.text);
                images.iter().for_each(|image| self.add_image(image));
            }
        }
    }

    /// Each part's label and words.
    pub fn parts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.parts.iter().map(|(label, words)| (label.as_str(), &self.text[words.clone()]))
    }
}

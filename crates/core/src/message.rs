//! Reads a host's message as the parts that its model saw, uncut. The transcript and recall both start here.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::{Error, Mask, Result};

/// Fields that say nothing to a model, left out when an unknown message or block is shown as JSON.
const BOOKKEEPING: [&str; 5] = ["role", "type", "timestamp", "display", "attribution"];

/// Who wrote a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Voice {
    /// The person.
    User,
    /// The model.
    Assistant,
    /// The model's reasoning.
    Thinking,
    /// Why the model's reply ended early.
    Stopped,
    /// An earlier summary of history.
    Summary,
    /// A system or developer message.
    System,
    /// The host, an extension, or a role that we do not know.
    Host,
}

impl Voice {
    /// The word that opens its entries.
    pub fn label(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "ai",
            Self::Thinking => "thinking",
            Self::Stopped => "stopped",
            Self::Summary => "summary",
            Self::System => "system",
            Self::Host => "note",
        }
    }
}

/// A tool call, or a command that the user ran.
#[derive(Debug, Default)]
pub struct Call {
    /// What its result refers to it by.
    pub id: String,
    /// The tool.
    pub name: String,
    /// What the model said the call was for.
    pub intent: String,
    /// Usually an object.
    pub arguments: Value,
    /// Whether the user made it.
    pub by_user: bool,
}

impl Call {
    /// The word that opens its entry.
    pub fn label(&self) -> &'static str {
        if self.by_user { "user ran" } else { "call" }
    }
}

/// The result of a call.
#[derive(Debug, Default)]
pub struct Output {
    /// The call that it answers.
    pub call_id: String,
    /// The tool, where the message names it.
    pub tool: String,
    /// All its text.
    pub text: String,
    /// Whether the call failed.
    pub failed: bool,
    /// Whether the host judged the call and its result worthless.
    pub useless: bool,
}

impl Output {
    /// The word that opens its entry.
    pub fn label(&self) -> &'static str {
        if self.failed { "failed" } else { "out" }
    }
}

/// An image as the host holds it.
#[derive(Debug)]
pub struct Image {
    /// Base64.
    pub data: String,
    /// Such as `image/png`.
    pub mime_type: String,
}

impl Image {
    /// Width and height in pixels, and the type that the bytes really have. `None` when they are no image.
    pub fn inspect(&self) -> Option<(u32, u32, &'static str)> {
        let bytes = base64_simd::STANDARD.decode_to_vec(&self.data).ok()?;
        let mime_type = match imagesize::image_type(&bytes).ok()? {
            imagesize::ImageType::Png => "image/png",
            imagesize::ImageType::Jpeg => "image/jpeg",
            imagesize::ImageType::Gif => "image/gif",
            imagesize::ImageType::Webp => "image/webp",
            _ => return None,
        };
        let size = imagesize::blob_size(&bytes).ok().filter(|size| size.width > 0 && size.height > 0)?;
        Some((size.width.try_into().ok()?, size.height.try_into().ok()?, mime_type))
    }
}

/// One thing in a message.
#[derive(Debug)]
pub enum Part {
    /// Words.
    Text(Voice, String),
    /// A call.
    Call(Call),
    /// A result.
    Output(Output),
    /// A picture.
    Image(Image),
}

/// A message as its model saw it.
#[derive(Debug, Default)]
pub struct Message {
    /// In order. Empty when the host hides the message.
    pub parts: Vec<Part>,
    /// Whether the reply was cut off, so that its calls never ran.
    pub aborted: bool,
}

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

/// The fields of a message or block. Each is taken as it is read, so that what is left is what we did not understand.
struct Fields(Map<String, Value>);

impl Fields {
    fn of(value: Value) -> Self {
        Self(if let Value::Object(fields) = value { fields } else { Map::new() })
    }

    fn take(&mut self, keys: &[&str]) -> Value {
        keys.iter()
            .find_map(|key| self.0.get_mut(*key).map(Value::take).filter(|value| !value.is_null()))
            .unwrap_or_default()
    }

    fn text(&mut self, keys: &[&str]) -> String {
        match self.take(keys) {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }

    fn is(&self, key: &str, value: impl PartialEq<Value>) -> bool {
        self.0.get(key).is_some_and(|field| value == *field)
    }

    fn list(&mut self, key: &str) -> Vec<Value> {
        match self.take(&[key]) {
            Value::Array(items) => items,
            Value::Null => Vec::new(),
            single => vec![single],
        }
    }

    fn rest(mut self) -> String {
        self.0.retain(|key, value| !value.is_null() && !BOOKKEEPING.contains(&key.as_str()));
        if self.0.is_empty() { String::new() } else { Value::Object(self.0).to_string() }
    }
}

impl From<Value> for Message {
    fn from(value: Value) -> Self {
        let mut fields = Fields::of(value);
        let mut message = Self::default();
        if fields.is("excludeFromContext", true) {
            return message;
        }
        let by_user = fields.is("attribution", "user");
        let by_host = fields.is("attribution", "agent") || fields.is("synthetic", true);
        match fields.text(&["role"]).as_str() {
            "user" => message.read_content(&mut fields, if by_host { Voice::Host } else { Voice::User }),
            "assistant" => message.read_reply(fields),
            "toolResult" | "tool" => message.read_result(fields),
            "bashExecution" => message.read_execution(fields, "bash"),
            "pythonExecution" => message.read_execution(fields, "python"),
            "fileMention" => fields.list("files").into_iter().for_each(|file| message.read_mention(Fields::of(file))),
            "branchSummary" | "compactionSummary" => message.say(Voice::Summary, fields.text(&["summary", "content"])),
            "system" | "developer" => message.read_content(&mut fields, Voice::System),
            "custom" | "hookMessage" => {
                let voice = match () {
                    () if fields.is("customType", "interrupted-thinking") => Voice::Thinking,
                    () if by_user => Voice::User,
                    () => Voice::Host,
                };
                message.read_content(&mut fields, voice);
            }
            role => {
                message.say(Voice::Host, format!("({role})"));
                message.read_content(&mut fields, Voice::Host);
                message.say(Voice::Host, fields.rest());
            }
        }
        message
    }
}

impl Message {
    /// Adds words. Blocks in one voice share an entry, with a line break between them.
    fn say(&mut self, voice: Voice, text: String) {
        match self.parts.last_mut() {
            _ if text.trim().is_empty() => {}
            Some(Part::Text(last, earlier)) if *last == voice => earlier.extend(["\n", &text]),
            _ => self.parts.push(Part::Text(voice, text)),
        }
    }

    fn read_content(&mut self, fields: &mut Fields, voice: Voice) {
        fields.list("content").into_iter().for_each(|block| self.read_block(block, voice));
    }

    fn read_block(&mut self, block: Value, voice: Voice) {
        let mut block = match block {
            Value::Null => return,
            Value::String(text) => return self.say(voice, text),
            Value::Object(fields) => Fields(fields),
            other => return self.say(voice, other.to_string()),
        };
        match block.text(&["type"]).as_str() {
            "text" | "input_text" | "output_text" | "" if block.0.contains_key("text") => {
                self.say(voice, block.text(&["text"]));
            }
            "toolCall" | "tool_use" => self.read_call(block),
            "tool_result" => self.read_result(block),
            kind if kind.contains("image") => {
                let mut source = Fields::of(block.take(&["source"]));
                let data = block.text(&["data"]) + &source.text(&["data"]);
                self.parts.push(Part::Image(Image { data, mime_type: block.text(&["mimeType"]) }));
            }
            kind if ["hinking", "reasoning"].iter().any(|word| kind.contains(word)) => {
                self.say(Voice::Thinking, block.text(&["thinking", "text"]));
            }
            // We cannot tell who wrote it, so it gets nobody's authority.
            kind => self.say(Voice::Host, format!("({kind}) {}", block.rest())),
        }
    }

    fn read_reply(&mut self, mut fields: Fields) {
        // OMP keeps refusals, and attempts that it has retried, from the model.
        let refused = Fields::of(fields.take(&["stopDetails"]));
        let refused =
            fields.is("stopReason", "error") && (refused.is("type", "refusal") || refused.is("type", "sensitive"));
        if refused || !fields.take(&["retryRecovery"]).is_null() {
            return;
        }
        self.read_content(&mut fields, Voice::Assistant);
        for call in fields.list("tool_calls") {
            let mut call = Fields::of(call);
            let function = Fields::of(call.take(&["function"]));
            call.0.extend(function.0);
            self.read_call(call);
        }
        let (reason, detail) = (fields.text(&["stopReason"]), fields.text(&["errorMessage"]));
        self.aborted = reason == "aborted" || reason == "error";
        let reason = match reason.as_str() {
            "length" => "at the output limit",
            _ if self.aborted && !detail.contains(&reason) => &reason,
            _ => "",
        };
        self.say(
            Voice::Stopped,
            [reason, &detail].join(if reason.is_empty() || detail.is_empty() { "" } else { ": " }),
        );
    }

    fn read_call(&mut self, mut block: Fields) {
        let mut arguments = block.take(&["arguments", "input"]);
        if let Some(parsed @ Value::Object(_)) = arguments.as_str().and_then(|json| serde_json::from_str(json).ok()) {
            arguments = parsed;
        }
        let intent = block.text(&["intent"]);
        // OMP passes the intent as an argument named `i`. Any other `i` is the tool's own.
        if let Some(fields) = arguments.as_object_mut().filter(|fields| fields.get("i").is_some_and(|i| *i == intent)) {
            fields.shift_remove("i");
        }
        let name = match (block.text(&["namespace"]), block.text(&["name"])) {
            (namespace, name) if namespace.is_empty() => name,
            (namespace, name) => format!("{namespace}.{name}"),
        };
        self.parts.push(Part::Call(Call { id: block.text(&["id"]), name, intent, arguments, by_user: false }));
    }

    fn read_result(&mut self, mut fields: Fields) {
        let failed = fields.is("isError", true) || fields.is("is_error", true);
        let mut output = Output {
            call_id: fields.text(&["toolCallId", "tool_call_id", "tool_use_id"]),
            tool: fields.text(&["toolName", "name"]),
            useless: fields.is("useless", true) && !failed,
            failed,
            text: String::new(),
        };
        // Whatever a tool returns is its output, even a block that looks like a call or a reply.
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in fields.list("content") {
            let kind = block["type"].as_str().unwrap_or("text");
            match block {
                Value::String(text) => texts.push(text),
                _ if kind.contains("image") => images.push(block),
                _ if block["text"].is_string() => texts.push(Fields::of(block).text(&["text"])),
                Value::Null => {}
                other => texts.push(other.to_string()),
            }
        }
        output.text = if texts.len() == 1 { texts.remove(0) } else { texts.join("\n") };
        self.parts.push(Part::Output(output));
        images.into_iter().for_each(|image| self.read_block(image, Voice::Host));
    }

    /// Adds something that the user did through the host, with its result.
    fn read_action(&mut self, name: &str, arguments: Value, text: String, failed: bool) {
        self.parts.push(Part::Call(Call { name: name.into(), arguments, by_user: true, ..Call::default() }));
        self.parts.push(Part::Output(Output { text, failed, ..Output::default() }));
    }

    fn read_execution(&mut self, mut fields: Fields, name: &str) {
        let (cancelled, truncated) = (fields.is("cancelled", true), fields.is("truncated", true));
        let exit_code = fields.take(&["exitCode"]).as_i64().filter(|&code| code != 0);
        let mut text = fields.text(&["output"]);
        let remarks: [Option<Cow<str>>; 3] = [
            truncated.then(|| format!("truncated by the host {}", fields.text(&["fullOutputPath"])).into()),
            cancelled.then_some("cancelled".into()),
            exit_code.map(|code| format!("exit code {code}").into()),
        ];
        for remark in remarks.into_iter().flatten() {
            text.extend([if text.is_empty() || text.ends_with('\n') { "(" } else { "\n(" }, remark.trim_end(), ")"]);
        }
        self.read_action(name, fields.take(&["command", "code"]), text, cancelled || exit_code.is_some());
        fields.list("images").into_iter().for_each(|image| self.read_block(image, Voice::Host));
    }

    fn read_mention(&mut self, mut file: Fields) {
        let arguments = serde_json::json!({ "path": file.take(&["path"]) });
        self.read_action("attach", arguments, file.text(&["content", "skippedReason"]), false);
        self.read_block(file.take(&["image"]), Voice::Host);
    }
}

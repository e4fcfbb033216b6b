//! Reads the roles and blocks of Pi and OMP, and the forms that providers use.

use std::borrow::Cow;

use serde_json::{Map, Value};

use super::fields::{Fields, names_thinking};
use super::{Call, Image, Message, Output, Part, Voice};

/// The words that reading adds to a message, which its JSON need not hold.
pub const OWN_WORDS: &str = "at the output limit, truncated by the host, cancelled, exit code, bash python attach";

/// Where a message holds its blocks.
const CONTENT: [&str; 5] = ["content", "parts", "text", "message", "refusal"];

/// An image that is only an address is shown as any unknown block is, which keeps the address.
fn is_image(kind: &str, block: &Map<String, Value>) -> bool {
    kind.contains("image") && (block.contains_key("data") || block.get("source").is_some_and(|s| s["data"].is_string()))
}

/// Parses arguments that are JSON text, unless that would round a long number such as an id.
pub(crate) fn parse_arguments(json: &str) -> Option<Value> {
    fn is_exact(value: &Value) -> bool {
        match value {
            Value::Object(fields) => fields.values().all(is_exact),
            Value::Array(items) => items.iter().all(is_exact),
            Value::Number(number) if number.is_f64() => number.as_f64().is_some_and(|float| float.abs() < 1e15),
            _ => true,
        }
    }
    serde_json::from_str(json).ok().filter(|value: &Value| value.is_object() && is_exact(value))
}

impl From<Value> for Message {
    fn from(value: Value) -> Self {
        let mut fields = Fields::of(value);
        // Most have one part, and room for four would weigh as much as their text.
        let mut message = Self { parts: Vec::with_capacity(1), aborted: false };
        if fields.is("excludeFromContext", true) {
            return message;
        }
        let by_user = fields.is("attribution", "user");
        let by_host = fields.is("attribution", "agent") || fields.is("synthetic", true);
        match fields.text(&["role"]).as_str() {
            "user" => message.read_words(fields, if by_host { Voice::Host } else { Voice::User }),
            "assistant" | "model" => message.read_reply(fields),
            "toolResult" | "tool" => message.read_result(fields),
            "bashExecution" => message.read_execution(fields, "bash"),
            "pythonExecution" => message.read_execution(fields, "python"),
            "fileMention" => {
                fields.list(&["files"]).into_iter().for_each(|file| message.read_mention(Fields::of(file)))
            }
            "branchSummary" | "compactionSummary" => message.say(Voice::Summary, fields.text(&["summary", "content"])),
            "system" | "developer" => message.read_words(fields, Voice::System),
            "custom" | "hookMessage" => {
                let voice = match () {
                    () if fields.is("customType", "interrupted-thinking") => Voice::Thinking,
                    () if by_user => Voice::User,
                    () => Voice::Host,
                };
                message.read_content(&mut fields, voice);
            }
            role if names_thinking(role) => message.read_content(&mut fields, Voice::Thinking),
            role => {
                message.say(Voice::Host, format!("({role})"));
                message.read_content(&mut fields, Voice::Host);
                message.say(Voice::Host, fields.rest());
            }
        }
        message.parts.shrink_to_fit();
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
        fields.list(&CONTENT).into_iter().for_each(|block| self.read_block(block, voice));
    }

    /// Words under a name that we do not know are shown as JSON.
    fn read_words(&mut self, mut fields: Fields, voice: Voice) {
        if CONTENT.iter().any(|key| fields.has(key)) {
            self.read_content(&mut fields, voice);
        } else {
            self.say(voice, fields.rest());
        }
    }

    fn read_block(&mut self, block: Value, voice: Voice) {
        let mut block = match block {
            Value::Null => return,
            Value::String(text) => return self.say(voice, text),
            Value::Object(fields) => Fields(fields),
            other => return self.say(voice, other.to_string()),
        };
        match block.text(&["type"]).as_str() {
            kind if names_thinking(kind) || block.is("thought", true) => {
                self.say(Voice::Thinking, block.text(&["thinking", "text"]));
            }
            "text" | "input_text" | "output_text" | "" if block.0.contains_key("text") => {
                self.say(voice, block.text(&["text"]));
            }
            "toolCall" | "tool_use" => self.read_call(block),
            "tool_result" => self.read_result(block),
            kind if is_image(kind, &block.0) => {
                let mut source = Fields::of(block.take(&["source"]));
                let data = block.text(&["data"]) + &source.text(&["data"]);
                self.parts.push(Part::Image(Image { data, mime_type: block.text(&["mimeType"]) }));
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
        for call in fields.list(&["tool_calls", "function_call"]) {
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
        if let Some(parsed) = arguments.as_str().and_then(parse_arguments) {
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
        let failed = fields.is("isError", true) || fields.is("is_error", true) || fields.has("error");
        let mut output = Output {
            call_id: fields.text(&["toolCallId", "tool_call_id", "tool_use_id"]),
            tool: fields.text(&["toolName", "name"]),
            useless: fields.is("useless", true) && !failed,
            failed,
            text: String::new(),
        };
        // Whatever a tool returns is its output, even a block that looks like a call or a reply.
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in fields.list(&["content", "output", "result", "text", "error"]) {
            let kind = block["type"].as_str().unwrap_or("text");
            match block {
                Value::String(text) => texts.push(text),
                Value::Object(ref fields) if is_image(kind, fields) => images.push(block),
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
        fields.list(&["images"]).into_iter().for_each(|image| self.read_block(image, Voice::Host));
    }

    fn read_mention(&mut self, mut file: Fields) {
        let arguments = serde_json::json!({ "path": file.take(&["path"]) });
        self.read_action("attach", arguments, file.text(&["content", "skippedReason"]), false);
        self.read_block(file.take(&["image"]), Voice::Host);
    }
}

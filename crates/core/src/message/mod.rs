//! A host's message as the parts that its model saw, uncut. The transcript and recall both start here.

mod fields;
mod json;
mod read;
pub mod turns;

use serde_json::Value;

pub(crate) use self::fields::KNOWN_FIELDS;
pub use self::json::{lines, parse_line, read_messages};
pub use self::read::OWN_WORDS;
pub(crate) use self::read::parse_arguments;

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

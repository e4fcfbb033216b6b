//! What messages cost as they are: the figure that a plan has to beat.

use serde::Serialize;

use crate::message::{Message, Part, Voice};
use crate::reader::{Reader, Weight};

/// What a provider adds around each message, in tokens.
const MESSAGE_TOKENS: u64 = 4;

/// The size assumed for an image whose header cannot be read.
const UNKNOWN_IMAGE_PX: u32 = 1024;

/// The size of some messages, for any reader to price.
#[derive(Debug, Default)]
pub struct Source {
    messages: u64,
    text: Weight,
    /// Width and height in pixels, and bytes of base64.
    images: Vec<(u32, u32, usize)>,
}

/// The price of some messages, as `measure` reports it.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Measure {
    /// Text and images together.
    pub tokens: u64,
    images: usize,
    image_bytes: usize,
    largest_edge: u32,
}

impl Source {
    /// Weighs messages. Thinking is left out, as most providers drop it from old turns.
    pub fn of(messages: &[Message]) -> Self {
        let mut source = Self::default();
        for message in messages.iter().filter(|message| !message.parts.is_empty()) {
            source.messages += 1;
            for part in &message.parts {
                match part {
                    Part::Text(Voice::Thinking, _) => {}
                    Part::Text(_, text) => source.text += Weight::of(text),
                    Part::Call(call) => source.text += Weight::of(&call.name) + Weight::of(&call.arguments.to_string()),
                    Part::Output(output) => source.text += Weight::of(&output.text),
                    Part::Image(image) => {
                        let (width, height, _) = image.inspect().unwrap_or((UNKNOWN_IMAGE_PX, UNKNOWN_IMAGE_PX, ""));
                        source.images.push((width, height, image.data.len()));
                    }
                }
            }
        }
        source
    }

    /// Prices them for a reader.
    pub fn measure(&self, reader: &Reader) -> Measure {
        let image_tokens: u64 = self.images.iter().map(|&(width, height, _)| reader.image_tokens(width, height)).sum();
        Measure {
            tokens: self.messages * MESSAGE_TOKENS + reader.text_tokens(self.text) + image_tokens,
            images: self.images.len(),
            image_bytes: self.images.iter().map(|(.., bytes)| bytes).sum(),
            largest_edge: self.images.iter().map(|&(width, height, _)| width.max(height)).max().unwrap_or(0),
        }
    }
}

//! Results in the form that `lib/types.ts` describes.

use std::sync::Arc;

use napi::bindgen_prelude::Latin1String;
use napi_derive::napi;
use serde::Serialize;
use serde_json::{Value, json};
use snapcompact_archive::Replay;
use snapcompact_core::{Block, Error, Frame, Page, PageInput, Plan};

/// A result or an error. Base64 travels beside the JSON, which spares it being scanned twice more.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct Reply {
    pub json: String,
    /// The `data` of each image block, in order.
    pub images: Vec<Latin1String>,
}

impl Reply {
    pub(crate) fn value(value: impl Serialize) -> Self {
        Self::default().with(value)
    }

    pub(crate) fn error(error: &Error) -> Self {
        let json = json!({ "error": { "code": error.code(), "message": error.to_string() } }).to_string();
        Self { json, ..Self::default() }
    }

    fn with(self, value: impl Serialize) -> Self {
        match serde_json::to_string(&value) {
            Ok(json) => Self { json: format!(r#"{{"value":{json}}}"#), ..self },
            Err(error) => Self::error(&Error::Internal(error.to_string())),
        }
    }

    fn image(&mut self, data: String, mime_type: &str, (width, height): (u32, u32), tokens: u64) -> Value {
        self.images.push(data.into());
        json!({ "type": "image", "data": "", "mimeType": mime_type, "width": width, "height": height, "tokens": tokens })
    }

    fn frame(&mut self, page: &Page, frame: Frame, with_text: bool) -> Value {
        let mut block =
            self.image(Arc::unwrap_or_clone(frame.data), "image/png", (page.width_px, page.height_px), page.tokens);
        block["chars"] = page.text.text().chars().count().into();
        block["sha256"] = frame.sha256.into();
        if with_text {
            block["text"] = page.text.text().into();
        }
        block
    }

    /// A plan's fields, with each page as `page` gives it.
    fn fields(&mut self, plan: &Plan, mut page: impl FnMut(&mut Self, &Page) -> Value) -> Value {
        let blocks = plan.blocks.iter().map(|block| match block {
            Block::Text(text) => json!({ "type": "text", "text": text }),
            Block::Page(this) => page(self, this),
            Block::Picture(picture, tokens) => {
                let mut block = self.image(
                    picture.data.to_string(),
                    picture.mime_type,
                    (picture.width_px, picture.height_px),
                    *tokens,
                );
                block["turn"] = picture.turn.into();
                block
            }
        });
        let mut fields = json!({
            "tokens": plan.tokens,
            "sourceTokens": plan.source_tokens,
            "transcriptTokens": plan.transcript_tokens,
            "omitted": plan.omitted,
            "turns": plan.turns,
            "shape": plan.shape,
            "estimate": plan.estimate,
        });
        fields["blocks"] = blocks.collect();
        fields
    }

    pub(crate) fn frames(pages: &[Page], frames: Vec<Frame>) -> Self {
        let mut reply = Self::default();
        let blocks: Value = pages.iter().zip(frames).map(|(page, frame)| reply.frame(page, frame, false)).collect();
        reply.with(json!({ "blocks": blocks }))
    }

    pub(crate) fn plan(plan: &Plan) -> Self {
        let mut reply = Self::default();
        let fields = reply.fields(plan, |_, page| json!(PageInput::from(page)));
        reply.with(fields)
    }

    pub(crate) fn replay(replay: &Replay, checkpoint: Option<Value>, with_text: bool) -> Self {
        let (mut reply, mut frames) = (Self::default(), replay.plan.frames.iter().flatten().cloned());
        let mut fields = reply.fields(&replay.plan, |reply, page| {
            reply.frame(page, frames.next().expect("a replay draws every page"), with_text)
        });
        fields["sourceTokens"] = replay.source_tokens.into();
        fields["drawn"] = replay.drawn.into();
        if let Some(checkpoint) = checkpoint {
            fields["checkpoint"] = checkpoint;
        }
        reply.with(fields)
    }
}

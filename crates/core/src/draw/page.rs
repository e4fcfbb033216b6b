//! A page as plain data, and the frame that it becomes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::layout::{Layout, MAX_CHIP_CHARS};
use super::rows::tag_label;
use super::{NOTICE, encode, raster, tint};
use crate::reader::Reader;
use crate::shape::Shape;
use crate::styled::{Ink, Styled};
use crate::{Error, Mask, Options, Result, require};

/// A frame that is laid out and priced, but not drawn. It holds all that drawing needs.
#[derive(Clone, Debug, PartialEq)]
pub struct Page {
    /// What it prints.
    pub text: Styled,
    /// Its first row.
    pub banner: String,
    /// Its type.
    pub shape: Shape,
    /// Its width.
    pub width_px: u32,
    /// Its height.
    pub height_px: u32,
    /// Its price.
    pub tokens: u64,
}

/// A drawn page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The PNG file in base64.
    pub data: Arc<String>,
    /// The SHA-256 of the PNG file, in hex.
    pub sha256: String,
}

impl Frame {
    /// Wraps a PNG file.
    pub fn new(png: &[u8]) -> Self {
        Self { data: base64_simd::STANDARD.encode_to_string(png).into(), sha256: hex::encode(Sha256::digest(png)) }
    }

    /// The PNG file.
    pub fn png(&self) -> Vec<u8> {
        base64_simd::STANDARD.decode_to_vec(self.data.as_bytes()).unwrap_or_default()
    }
}

/// A page as JavaScript holds it, with spans in UTF-16 units. A caller may have changed it.
#[derive(Serialize, Deserialize)]
pub struct PageInput {
    r#type: PageType,
    text: String,
    width: Option<u32>,
    height: Option<u32>,
    tokens: Option<u64>,
    banner: Option<String>,
    #[serde(default)]
    spans: Vec<SpanInput>,
    shape: Option<Shape>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum PageType {
    Page,
}

#[derive(Serialize, Deserialize)]
struct SpanInput {
    start: usize,
    end: usize,
    ink: Ink,
}

impl From<&Page> for PageInput {
    fn from(page: &Page) -> Self {
        let (mut byte, mut unit) = (0, 0);
        let mut units_to = |end: usize| {
            unit += page.text.text[std::mem::replace(&mut byte, end)..end].encode_utf16().count();
            unit
        };
        let spans = page.text.spans.iter();
        Self {
            spans: spans
                .map(|span| SpanInput { start: units_to(span.start), end: units_to(span.end), ink: span.ink })
                .collect(),
            r#type: PageType::Page,
            text: page.text.text.clone(),
            width: Some(page.width_px),
            height: Some(page.height_px),
            tokens: Some(page.tokens),
            banner: Some(page.banner.clone()),
            shape: Some(page.shape),
        }
    }
}

impl PageInput {
    /// Checks the page and fills in what it leaves out. `number` counts from 1.
    pub fn resolve(self, number: usize, options: &Options, mask: &Mask) -> Result<Page> {
        let reader = Reader::resolve(options)?;
        let (mut text, mut rest, mut unit) = (Styled::default(), self.text.as_str(), 0);
        for (end, ink) in self.spans.iter().flat_map(|span| [(span.start, None), (span.end, Some(span.ink))]) {
            let mut chars = rest.chars();
            while unit < end
                && let Some(c) = chars.next()
            {
                unit += c.len_utf16();
            }
            require!(unit == end, "the spans of page {number} do not match its text; after an edit, leave spans out");
            let piece = &rest[..rest.len() - chars.as_str().len()];
            let label = tag_label(piece);
            let printable = label.len() <= MAX_CHIP_CHARS as usize && label.bytes().all(|b| (b' '..=b'~').contains(&b));
            require!(ink != Some(Ink::Tag) || printable, "a tag on page {number} is not short printable ASCII");
            text.push(&mask.apply(piece), ink);
            rest = chars.as_str();
        }
        text.push(&mask.apply(rest), None);

        let banner =
            self.banner.map_or_else(|| format!("Page {number}. {NOTICE}"), |text| mask.apply(&text).into_owned());
        let layout =
            Layout::new(self.shape.unwrap_or(reader.shape), self.width.unwrap_or(reader.edge_px), reader.step_px())?;
        let mut sheet = layout.fill(&text, 0..text.len(), &banner)?;
        require!(
            sheet.range.end == text.len(),
            "the text of page {number} does not fit one frame; pass it as a string"
        );
        sheet.height_px = sheet.height_px.max(self.height.unwrap_or(0).min(layout.edge_px));
        let mut page = layout.page(&text, &sheet, banner, &reader);
        if options.model.is_none() && self.height == Some(page.height_px) {
            page.tokens = self.tokens.unwrap_or(page.tokens);
        }
        Ok(page)
    }
}

impl Page {
    /// Draws the page. The same page gives the same bytes on every platform.
    pub fn draw(&self) -> Result<Frame> {
        let layout = Layout::new(self.shape, self.width_px, 1)?;
        let mut placement = layout.place(&self.text, 0..self.text.len(), &self.banner)?;
        if placement.end != self.text.len() || placement.height_px > self.height_px {
            return Err(Error::Internal("a page holds more than its frame".into()));
        }
        tint::apply(&self.shape, &mut placement.placed);
        let raster = raster::print(&layout.face, &placement, self.width_px, self.height_px);
        let level = if layout.face.cell_px().is_some() { encode::GRID_LEVEL } else { encode::PROPORTIONAL_LEVEL };
        Ok(Frame::new(&encode::png(&raster, self.width_px, self.height_px, level)?))
    }

    /// A hash of everything that decides the frame's bytes, this release included.
    pub fn fingerprint(&self) -> [u8; 32] {
        let Self { text, banner, shape, width_px, height_px, tokens: _ } = self;
        let release = env!("CARGO_PKG_VERSION");
        let mut hash =
            Sha256::new_with_prefix(format!("{release} {shape:?} {width_px} {height_px} {banner:?} {} ", text.len()));
        hash.update(&text.text);
        for span in &text.spans {
            hash.update([span.start as u64, span.end as u64, span.ink as u64].map(u64::to_le_bytes).as_flattened());
        }
        hash.finalize().into()
    }
}

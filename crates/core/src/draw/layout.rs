//! Stacks rows into columns under a banner, and so decides where a page ends and how high it is.

use std::ops::Range;
use std::sync::Arc;

use super::page::Page;
use super::rows::{Effect, Placed, Row, Rows};
use crate::font::Face;
use crate::reader::Reader;
use crate::shape::{MAX_EDGE_PX, Shape};
use crate::styled::{Ink, Styled};
use crate::{Result, require};

/// The longest label that is printed white on black, in characters. A column must be able to hold one.
pub(super) const MAX_CHIP_CHARS: u32 = 24;

/// Room is kept for a banner this long, since a page's turn range is known only once the page is full.
const BANNER_CHARS: u32 = 64;

const GUTTER_PX: u32 = 24;

/// A page's share of a text.
#[derive(Clone, Debug)]
pub(crate) struct Sheet {
    pub range: Range<usize>,
    pub height_px: u32,
    /// A guess at the base64 of its frame.
    pub bytes: u64,
}

/// A row and where it is printed.
pub(super) struct Line {
    pub row: Row,
    pub left_px: u32,
    pub baseline_px: u32,
}

/// Everything on a page, ready to print.
pub(super) struct Placement {
    pub placed: Vec<Placed>,
    pub lines: Vec<Line>,
    pub end: usize,
    pub height_px: u32,
}

/// A shape on frames of one size.
pub(crate) struct Layout {
    pub(super) face: Arc<Face>,
    pub(super) shape: Shape,
    pub(super) edge_px: u32,
    step_px: u32,
    column_px: u32,
}

impl Layout {
    /// `edge_px` is the width and the largest height. Heights are rounded up to a multiple of `step_px`.
    pub fn new(shape: Shape, edge_px: u32, step_px: u32) -> Result<Self> {
        shape.check()?;
        require!(edge_px <= MAX_EDGE_PX, "the frame size is {edge_px}; give at most {MAX_EDGE_PX}");
        let face = Face::of(&shape);
        let gutters_px = GUTTER_PX * (shape.columns - 1);
        let char_px = face.cell_px().unwrap_or(Self::digit_px(&face) * 4 / 3);
        let least_px = (MAX_CHIP_CHARS * char_px).next_multiple_of(4) * shape.columns + gutters_px;
        require!(edge_px >= least_px, "the frame size is {edge_px}; this shape needs at least {least_px}");
        let column_px = (edge_px - gutters_px) / shape.columns / 4 * 4;
        Ok(Self { face, shape, edge_px, step_px, column_px })
    }

    fn digit_px(face: &Face) -> u32 {
        face.ascii_advance_px[usize::from(b'0')].into()
    }

    /// More characters than a page holds, bar long runs of white space.
    pub fn capacity(&self) -> u64 {
        u64::from(self.edge_px / self.face.cell_px().unwrap_or(Self::digit_px(&self.face) * 3 / 5))
            * u64::from(self.edge_px / self.shape.pitch)
            * 5
            / 4
    }

    /// The base64 of a frame of so many narrow signs, as measured on real tool traffic.
    fn guess_bytes(&self, signs: u64) -> u64 {
        let per_100 = self.face.cell_px().map_or(self.shape.pitch * 49, |cell_px| cell_px * 72);
        400 + signs * u64::from(per_100 * self.shape.line_repeat) / 100
    }

    /// A guess at the base64 of a full frame.
    pub fn full_page_bytes(&self) -> u64 {
        let sign_px = self.face.cell_px().unwrap_or(Self::digit_px(&self.face) * 5 / 6);
        self.guess_bytes(u64::from(self.edge_px / sign_px * (self.edge_px / self.shape.pitch / self.shape.line_repeat)))
    }

    /// The height of one printing of a row. A row with a tall glyph keeps one clear pixel to the next.
    fn height_px(&self, row: &Row) -> u32 {
        let reach = row.ascent_px + row.descent_px;
        let grown = reach > self.face.ascent_px + self.face.descent_px;
        self.shape.pitch.max(reach as u32 + u32::from(grown))
    }

    fn line(&self, row: Row, left_px: u32, top_px: u32) -> Line {
        let spare_px = self.height_px(&row) - (row.ascent_px + row.descent_px) as u32;
        Line { baseline_px: top_px + spare_px.div_ceil(2) + row.ascent_px as u32, left_px, row }
    }

    /// The column and offset of each row, filled from the left, for as many rows as fit.
    fn stack(&self, heights: impl Iterator<Item = u32>, room_px: u32) -> impl Iterator<Item = (u32, u32)> {
        let columns = self.shape.columns;
        heights.scan((0, 0), move |(column, y_px), height_px| {
            if *y_px + height_px > room_px {
                (*column, *y_px) = (*column + 1, 0);
            }
            *y_px += height_px;
            (*column < columns && height_px <= room_px).then_some((*column, *y_px - height_px))
        })
    }

    /// Places the banner and as much of a range as fits under it.
    pub(super) fn place(&self, text: &Styled, range: Range<usize>, banner: &str) -> Result<Placement> {
        let mut heading = Styled::default();
        heading.push(banner, Some(Ink::Note));
        let mut rows = Rows::new(&self.face, &heading, 0..heading.len(), self.edge_px, false);
        let (mut lines, mut top_px) = (Vec::new(), 0);
        for row in rows.by_ref() {
            let height_px = self.height_px(&row);
            lines.push(self.line(row, 0, top_px));
            top_px += height_px;
        }
        let row_px = self.shape.pitch.max((self.face.ascent_px + self.face.descent_px) as u32);
        top_px = top_px.max((BANNER_CHARS * Self::digit_px(&self.face)).div_ceil(self.edge_px) * row_px) + 1;
        let mut placed = rows.placed;
        placed.iter_mut().for_each(|sign| sign.effect = Effect::Inverse);

        let mut rows = Rows::new(&self.face, text, range.clone(), self.column_px, self.shape.wraps_words());
        placed.reserve(range.len().min(self.capacity() as usize));
        rows.placed = placed;
        let mut room_px = self.edge_px.saturating_sub(top_px);
        let mut body = Vec::new();
        let heights = std::iter::from_fn(|| {
            let row = rows.next()?;
            let height_px = self.height_px(&row) * self.shape.line_repeat;
            body.push((row, height_px, rows.at));
            Some(height_px)
        });
        let fitted = self.stack(heights, room_px).count();
        require!(fitted > 0 || range.is_empty(), "no row of this shape fits a frame of {} px", self.edge_px);
        body.truncate(fitted);

        // Columns of equal length keep a short page low.
        let heights = || body.iter().map(|(_, height_px, _)| *height_px);
        let even_px = heights().sum::<u32>() / self.shape.columns;
        room_px = (even_px..room_px).find(|&px| self.stack(heights(), px).count() == fitted).unwrap_or(room_px);
        for ((column, y_px), (row, height_px, _)) in self.stack(heights(), room_px).zip(&body) {
            for repeat in 0..self.shape.line_repeat {
                let y_px = top_px + y_px + repeat * height_px / self.shape.line_repeat;
                lines.push(self.line(row.clone(), column * (self.column_px + GUTTER_PX), y_px));
            }
        }
        Ok(Placement {
            placed: rows.placed,
            lines,
            end: body.last().map_or(range.start, |(_, _, end)| *end),
            height_px: (top_px + room_px).next_multiple_of(self.step_px).min(self.edge_px),
        })
    }

    /// Finds how much of a range the next page takes.
    pub fn fill(&self, text: &Styled, range: Range<usize>, banner: &str) -> Result<Sheet> {
        let Placement { placed, end, height_px, .. } = self.place(text, range.clone(), banner)?;
        let taken = &text.text[range.start..end];
        // A wide glyph takes about six times the bytes of a narrow one.
        let bytes = self.guess_bytes((placed.len() + (taken.len() - taken.chars().count()) * 5 / 2) as u64);
        Ok(Sheet { range: range.start..end, height_px, bytes })
    }

    pub fn page(&self, text: &Styled, sheet: &Sheet, banner: String, reader: &Reader) -> Page {
        Page {
            text: text.slice(sheet.range.clone()),
            banner,
            shape: self.shape,
            width_px: self.edge_px,
            height_px: sheet.height_px,
            tokens: reader.frame_tokens(self.edge_px, sheet.height_px),
        }
    }
}

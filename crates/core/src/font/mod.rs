//! Glyphs for one shape: its main font, then the fonts that stand in for it.

mod marks;
mod outline;
mod pixel;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, UnicodeGeneralCategory};

pub(crate) use self::marks::Mark;
use self::pixel::Table;
use crate::shape::{Font, Shape};
use crate::transcript::needs_shaping;

/// A drawn character. Its bitmap starts at the pen and may reach a little past its advance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Glyph {
    pub advance_px: u32,
    pub width_px: usize,
    /// Rows of the bitmap that lie above the baseline.
    pub top_px: i32,
    /// Ink from 0 to 255, row by row from the top.
    pub coverage: Vec<u8>,
}

impl Glyph {
    pub fn height_px(&self) -> usize {
        self.coverage.len().checked_div(self.width_px).unwrap_or(0)
    }

    /// Rows of the bitmap that lie below the baseline.
    pub fn bottom_px(&self) -> i32 {
        self.height_px() as i32 - self.top_px
    }

    /// Drops blank rows above and below the ink.
    fn trimmed(mut self) -> Self {
        let rows = || self.coverage.chunks(self.width_px.max(1));
        let above = rows().take_while(|row| row.iter().all(|&ink| ink == 0)).count();
        let below = rows().skip(above).rev().take_while(|row| row.iter().all(|&ink| ink == 0)).count();
        self.coverage.truncate(self.coverage.len() - below * self.width_px);
        self.coverage.drain(..above * self.width_px);
        self.top_px = if self.coverage.is_empty() { 0 } else { self.top_px - above as i32 };
        self
    }
}

/// What of a shape decides its glyphs.
#[derive(Clone, Copy, PartialEq)]
struct Recipe {
    font: Font,
    size_px: f32,
    cell_px: Option<u32>,
    /// Whether a 16 px glyph fits a row as it is.
    roomy: bool,
}

type Block = Box<[OnceLock<Option<Glyph>>]>;

/// The glyphs of one shape, each drawn on first use.
pub(crate) struct Face {
    recipe: Recipe,
    /// By the high byte of a code point in plane 0, then by the low byte.
    blocks: Vec<OnceLock<Block>>,
    marks: Vec<Glyph>,
    /// Advances of the printable ASCII characters; 0 for every other byte.
    pub ascii_advance_px: [u8; 256],
    /// The reach of ASCII above and below the baseline.
    pub ascent_px: i32,
    pub descent_px: i32,
}

/// Faces kept for reuse. Callers can ask for any size, so the list is bounded.
const FACES_KEPT: usize = 8;

impl Face {
    pub fn of(shape: &Shape) -> Arc<Self> {
        static FACES: Mutex<Vec<Arc<Face>>> = Mutex::new(Vec::new());
        let recipe = Recipe {
            font: shape.font,
            size_px: shape.size.unwrap_or(0.0) as f32,
            cell_px: match shape.font {
                Font::Sans => None,
                Font::Fixed6x12 => shape.cell.or(Some(6)),
                Font::Fixed8x13 | Font::Unifont => shape.cell.or(Some(8)),
            },
            roomy: shape.pitch >= 16,
        };
        let mut faces = FACES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(face) = faces.iter().find(|face| face.recipe == recipe) {
            return face.clone();
        }
        let face = Arc::new(Self::new(recipe));
        faces.insert(0, face.clone());
        faces.truncate(FACES_KEPT);
        face
    }

    fn new(recipe: Recipe) -> Self {
        let mut face = Self {
            recipe,
            blocks: vec![OnceLock::new(); 256],
            marks: Vec::new(),
            ascii_advance_px: [0; 256],
            ascent_px: 0,
            descent_px: 0,
        };
        for byte in b' '..=b'~' {
            let Some(glyph) = face.glyph(byte.into()).cloned() else { continue };
            face.ascii_advance_px[usize::from(byte)] = glyph.advance_px as u8;
            face.ascent_px = face.ascent_px.max(glyph.top_px);
            face.descent_px = face.descent_px.max(glyph.bottom_px());
        }
        let cap_px = face.glyph('H').map_or(0, |glyph| glyph.top_px);
        face.marks = Mark::ALL.iter().map(|mark| mark.draw(cap_px as usize, recipe.cell_px)).collect();
        face
    }

    /// The width of a cell, when this face sets a grid.
    pub fn cell_px(&self) -> Option<u32> {
        self.recipe.cell_px
    }

    /// The least width of a space. Below 3 px a space can vanish for the reader.
    fn space_px(&self) -> u32 {
        self.cell_px().unwrap_or(((self.recipe.size_px * 0.24).round() as u32).max(3))
    }

    pub fn mark(&self, mark: Mark) -> &Glyph {
        &self.marks[mark as usize]
    }

    /// The glyph of a character, unless it would be invisible, garble its word, look like a mark, or is in no font.
    pub fn glyph(&self, c: char) -> Option<&Glyph> {
        let block = self.blocks.get(c as usize >> 8)?.get_or_init(|| vec![OnceLock::new(); 256].into());
        block[c as usize & 0xFF].get_or_init(|| self.draw(c)).as_ref()
    }

    fn draw(&self, c: char) -> Option<Glyph> {
        use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator, PrivateUse, Unassigned};
        let unprintable = matches!(
            c.general_category(),
            Control | Format | LineSeparator | ParagraphSeparator | PrivateUse | Unassigned
        );
        if unprintable || Mark::LOOK_ALIKES.contains(c) || needs_shaping(c.encode_utf8(&mut [0; 4])) {
            return None;
        }
        if c == ' ' {
            return Some(Glyph { advance_px: self.space_px(), ..Glyph::default() });
        }
        let Recipe { font, size_px, cell_px, roomy } = self.recipe;
        let narrow = match font {
            Font::Sans if size_px < 12.0 => Table::FIXED_6X12,
            Font::Sans | Font::Fixed8x13 => Table::FIXED_8X13,
            Font::Fixed6x12 => Table::FIXED_6X12,
            Font::Unifont => Table::UNIFONT,
        };
        let wide = if roomy { Table::UNIFONT } else { Table::CJK_12 };
        // Small outlines blur one accent into another. The pixel font's letters are as high, and keep them apart.
        let is_accented = || std::iter::once(c).nfd().count() > 1 && narrow.glyph(c, cell_px).is_some();
        let outlined = font == Font::Sans && !(size_px < 12.0 && is_accented());
        let outline = outlined.then(|| outline::glyph(c, size_px)).flatten();
        let glyph =
            outline.or_else(|| [narrow, wide, Table::UNIFONT].iter().find_map(|table| table.glyph(c, cell_px)))?;
        let glyph = glyph.trimmed();
        // The ideographic space is as ordinary in CJK text as ours is in English.
        (!glyph.coverage.is_empty() || c == '\u{3000}').then_some(glyph)
    }
}

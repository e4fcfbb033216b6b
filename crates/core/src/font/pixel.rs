//! Pixel fonts, searched in place. fonts/README.md gives the table format.

use super::Glyph;

#[derive(Clone, Copy)]
pub(super) struct Table(&'static [u8]);

// Statics, so that each table is in the binary once.
static FIXED_6X12: &[u8] = include_bytes!("../../../../fonts/6x12.bin");
static FIXED_8X13: &[u8] = include_bytes!("../../../../fonts/8x13.bin");
static CJK_12: &[u8] = include_bytes!("../../../../fonts/cjk12.bin");
static UNIFONT: &[u8] = include_bytes!("../../../../fonts/uni16.bin");

impl Table {
    pub const FIXED_6X12: Self = Self(FIXED_6X12);
    pub const FIXED_8X13: Self = Self(FIXED_8X13);
    pub const CJK_12: Self = Self(CJK_12);
    pub const UNIFONT: Self = Self(UNIFONT);

    /// The glyph of a character, centred in a whole number of cells where there are cells.
    pub fn glyph(self, c: char, cell_px: Option<u32>) -> Option<Glyph> {
        let (&[height, ascent, row_bytes, _, count @ ..], body) = self.0.split_first_chunk::<8>()?;
        let (codes, bitmaps) = body.split_at(2 * u32::from_le_bytes(count) as usize);
        let code = u16::try_from(u32::from(c)).ok()?;
        let index = codes.as_chunks().0.binary_search_by_key(&code, |&bytes| u16::from_le_bytes(bytes)).ok()?;
        let stride = 1 + usize::from(height * row_bytes);
        let (&width, rows) = bitmaps[index * stride..][..stride].split_first()?;

        let width = u32::from(width);
        let advance_px = cell_px.map_or(width, |cell| width.next_multiple_of(cell));
        // One blank pixel on the left matches where the outline glyphs start.
        let left = if cell_px.is_some() { (advance_px - width) / 2 } else { 1 };
        let mut coverage = Vec::with_capacity((left + width) as usize * usize::from(height));
        for row in rows.chunks(row_bytes.into()) {
            coverage.extend((0..left).map(|_| 0));
            coverage.extend((0..width as usize).map(|x| (row[x / 8] >> (7 - x % 8) & 1) * 255));
        }
        Some(Glyph { advance_px, width_px: (left + width) as usize, top_px: ascent.into(), coverage })
    }
}

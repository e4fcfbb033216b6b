//! Prints placed signs straight into packed PNG scanlines.
//!
//! A row of text is built in 64-bit words stored column by column, so a glyph is a few shifts and ORs over adjacent
//! words. The finished row is then copied to its scanlines.

use rustc_hash::FxHashMap;

use super::layout::Placement;
use super::rows::{Effect, Pen, Placed, Sign};
use crate::font::Face;

const PAPER: [u8; 3] = [255; 3];

/// Full ink of each pen.
const PEN_COLOURS: [[u8; 3]; Pen::COUNT] = [[0; 3], [0; 3], [0, 45, 150], [140, 20, 20], [0, 95, 35], [105, 25, 130]];

/// The shares of full ink that are printed, of 255. The grey pen stops one short, so it adds no colour to a page.
/// Even steps left small grey type too faint.
const SHADES: [u32; 4] = [0, 95, 195, 255];

/// Scanlines, each after its filter byte, and the colours that they index.
pub(super) struct Raster {
    pub scanlines: Vec<u8>,
    pub palette: Vec<[u8; 3]>,
    pub depth: u8,
}

/// The colours of a page, and for each pen the index of each level of ink from paper up.
struct Palette {
    colours: Vec<[u8; 3]>,
    ramps: [Vec<u8>; Pen::COUNT],
}

impl Palette {
    fn new(placed: &[Placed], smooth: bool) -> Self {
        let used = placed.iter().fold(1u8, |used, sign| used | 1 << sign.pen.0);
        let mut palette = Self { colours: vec![PAPER], ramps: Default::default() };
        for pen in (0..Pen::COUNT).filter(|pen| used >> pen & 1 == 1) {
            let darkest = if Pen(pen as u8) == Pen::GREY { 2 } else { 3 };
            let levels = (0..=darkest).filter(|&level| smooth || level == 0 || level == darkest);
            let shade =
                |level: usize| PEN_COLOURS[pen].map(|full| (255 - (255 - u32::from(full)) * SHADES[level] / 255) as u8);
            palette.ramps[pen] = levels.map(|level| palette.index(shade(level))).collect();
        }
        palette
    }

    fn index(&mut self, colour: [u8; 3]) -> u8 {
        self.colours.iter().position(|&known| known == colour).unwrap_or_else(|| {
            self.colours.push(colour);
            self.colours.len() - 1
        }) as u8
    }

    fn depth(&self) -> u8 {
        match self.colours.len() {
            ..=2 => 1,
            3..=4 => 2,
            _ => 4,
        }
    }
}

/// A glyph in one pen and effect: strips one word wide, each `height` words from the top.
struct Stamp {
    top_px: i32,
    height: usize,
    words: Vec<u64>,
}

impl Stamp {
    fn new(face: &Face, placed: &Placed, ramp: &[u8], depth: usize) -> Self {
        let glyph = placed.sign.glyph(face);
        let advance = glyph.advance_px as usize;
        // Stamps of one height spare the printing loop a mispredicted branch at each glyph.
        let (top, bottom) = (glyph.top_px.max(face.ascent_px + 1), glyph.bottom_px().max(face.descent_px));
        let width = if placed.effect == Effect::Inverse { advance } else { glyph.width_px.max(advance) };
        let height = (top + bottom) as usize;
        let mut words = vec![0; (width * depth).div_ceil(64) * height];
        for y in 0..height {
            let glyph_y = usize::try_from(y as i32 - top + glyph.top_px).ok();
            let row = glyph_y.and_then(|y| glyph.coverage.get(y * glyph.width_px..(y + 1) * glyph.width_px));
            for x in 0..width {
                let ink = usize::from(row.and_then(|row| row.get(x)).copied().unwrap_or(0));
                let ink = match placed.effect {
                    Effect::Inverse => 255 - ink,
                    Effect::Underline if y as i32 == top + face.descent_px - 1 => 255,
                    _ => ink,
                };
                let index = ramp[(ink * (ramp.len() - 1) + 127) / 255];
                words[x * depth / 64 * height + y] |= u64::from(index) << (64 - depth - x * depth % 64);
            }
        }
        Self { top_px: top, height, words }
    }
}

/// The stamps of one page, made on first use.
struct Stamps<'a> {
    face: &'a Face,
    palette: &'a Palette,
    stamps: Vec<Stamp>,
    /// Positions in `stamps`, plus one. Plain ASCII is nearly all of a page, so it skips the hash map.
    ascii: [[u32; 128]; Pen::COUNT],
    others: FxHashMap<(Sign, Pen, Effect), u32>,
}

impl Stamps<'_> {
    fn get(&mut self, placed: &Placed) -> &Stamp {
        let pen = usize::from(placed.pen.0);
        let slot = match (placed.sign, placed.effect) {
            (Sign::Char(c @ ..='\x7F'), Effect::None) => &mut self.ascii[pen][c as usize],
            (Sign::Mark(mark), Effect::None) => &mut self.ascii[pen][mark as usize],
            _ => self.others.entry((placed.sign, placed.pen, placed.effect)).or_default(),
        };
        if *slot == 0 {
            self.stamps.push(Stamp::new(self.face, placed, &self.palette.ramps[pen], self.palette.depth().into()));
            *slot = self.stamps.len() as u32;
        }
        &self.stamps[*slot as usize - 1]
    }
}

pub(super) fn print(face: &Face, placement: &Placement, width_px: u32, height_px: u32) -> Raster {
    let printed = placement.lines.last().map_or(0, |line| line.row.signs.end);
    let palette = Palette::new(&placement.placed[..printed], face.cell_px().is_none());
    let depth = usize::from(palette.depth());
    let mut stamps = Stamps {
        face,
        palette: &palette,
        stamps: Vec::new(),
        ascii: [[0; 128]; Pen::COUNT],
        others: Default::default(),
    };
    let row_bytes = (width_px as usize * depth).div_ceil(8);
    let mut scanlines = vec![0; (1 + row_bytes) * height_px as usize];
    let mut band: Vec<u64> = Vec::new();

    for line in &placement.lines {
        // White-on-black type reaches one pixel above the tallest letter.
        let ascent = line.row.ascent_px + 1;
        let height = (ascent + line.row.descent_px) as usize;
        band.clear();
        // Spare words take what a glyph at the right edge spills.
        band.resize((row_bytes / 8 + 8) * height, 0);
        for placed in &placement.placed[line.row.signs.clone()] {
            let stamp = stamps.get(placed);
            let bit = (line.left_px as usize + usize::from(placed.x_px)) * depth;
            let (mut at, shift) = (bit / 64 * height + (ascent - stamp.top_px) as usize, bit % 64);
            for strip in stamp.words.chunks(stamp.height) {
                let Some(words) = band.get_mut(at..at + height + strip.len()) else { break };
                let (left, right) = words.split_at_mut(height);
                for ((left, right), &word) in left.iter_mut().zip(right).zip(strip) {
                    *left |= word >> shift;
                    *right |= word << 1 << (63 - shift);
                }
                at += height;
            }
        }
        let top = line.baseline_px as i32 - ascent;
        for y in (0..height).filter(|&y| top + y as i32 >= 0) {
            let scanline = &mut scanlines[(top + y as i32) as usize * (1 + row_bytes) + 1..][..row_bytes];
            let (whole, rest) = scanline.as_chunks_mut::<8>();
            let mut words = band[y..].iter().step_by(height);
            for (bytes, word) in whole.iter_mut().zip(&mut words) {
                *bytes = (u64::from_be_bytes(*bytes) | word).to_be_bytes();
            }
            for (byte, ink) in rest.iter_mut().zip(words.next().unwrap_or(&0).to_be_bytes()) {
                *byte |= ink;
            }
        }
    }
    Raster { scanlines, depth: palette.depth(), palette: palette.colours }
}

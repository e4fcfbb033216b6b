//! The signs that stand for white space. They belong to no character, so no content can print one.

use super::Glyph;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    Newline,
    Tab,
    /// One of several spaces in a row.
    Space,
    /// The one-pixel rim that closes white-on-black type.
    Rim,
}

impl Mark {
    pub const ALL: [Self; 4] = [Self::Newline, Self::Tab, Self::Space, Self::Rim];

    /// Characters that a reader would take for a mark. They print as code points.
    pub const LOOK_ALIKES: &str = "↵↲⏎⇥␣⎵";

    /// Draws the mark to the height of the capitals.
    pub(super) fn draw(self, cap_px: usize, cell_px: Option<u32>) -> Glyph {
        let arm = (cap_px / 3).clamp(1, 2 + cap_px / 12);
        let width = match self {
            Self::Rim => return Glyph { advance_px: u32::from(cell_px.is_none()), ..Glyph::default() },
            Self::Space => cap_px / 2 + 1,
            Self::Newline => cap_px * 3 / 4,
            Self::Tab => cap_px.min(cell_px.map_or(usize::MAX, |cell| cell as usize - 1)),
        };
        let (right, bottom) = (width - 1, cap_px - 1);
        let shaft = bottom - arm;
        let inked = |x: usize, y: usize| match self {
            Self::Newline => y == shaft || (x == right && y < shaft && y > 0) || (x <= arm && y.abs_diff(shaft) <= x),
            Self::Tab => {
                let from_tip = (right - 1).wrapping_sub(x);
                y == shaft
                    || (x == right && y.abs_diff(shaft) <= arm)
                    || (from_tip <= arm && y.abs_diff(shaft) == from_tip)
            }
            _ => y == bottom || ((x == 0 || x == right) && y + arm >= bottom),
        };
        let advance_px = cell_px.unwrap_or(width as u32 + 1);
        let left = (advance_px as usize - width).div_ceil(2);
        let pixels = (0..cap_px).flat_map(|y| (0..left + width).map(move |x| (x, y)));
        let coverage = pixels.map(|(x, y)| if x >= left && inked(x - left, y) { 255 } else { 0 }).collect();
        Glyph { advance_px, width_px: left + width, top_px: cap_px as i32, coverage }
    }
}

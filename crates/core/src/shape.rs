//! The type and page geometry of a frame, and the built-in shapes.

use serde::{Deserialize, Serialize};

use crate::{Result, require};

/// The largest frame edge. No reader in the tables takes more unscaled.
pub const MAX_EDGE_PX: u32 = 4096;

/// The main font of a shape. Others stand in for the characters that it lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Font {
    /// Proportional outline type.
    #[serde(rename = "sans")]
    Sans,
    /// misc-fixed 8x13.
    #[serde(rename = "8x13")]
    Fixed8x13,
    /// misc-fixed 6x12.
    #[serde(rename = "6x12")]
    Fixed6x12,
    /// Unifont, 16 px high.
    #[serde(rename = "unifont")]
    Unifont,
}

/// The colour of plain text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Tint {
    /// Black throughout.
    #[default]
    Black,
    /// Another hue for each sentence.
    Sentence,
}

/// Where a row may end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Wrap {
    /// Between words, unless a word is very long.
    Word,
    /// After any character.
    Anywhere,
}

/// How a frame is set. It says nothing of price, which belongs to the reader.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Shape {
    /// The main font.
    pub font: Font,
    /// Type size in pixels, for [`Font::Sans`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<f64>,
    /// Cell width in pixels, for a pixel font.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<u32>,
    /// Pixels from one row to the next.
    pub pitch: u32,
    /// The colour of plain text.
    #[serde(default)]
    pub ink: Tint,
    /// Whether English function words are grey.
    #[serde(default)]
    pub dim_words: bool,
    /// Where a row may end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wrap: Option<Wrap>,
    /// Columns of text side by side.
    #[serde(default = "one")]
    pub columns: u32,
    /// How many times each row is printed.
    #[serde(default = "one")]
    pub line_repeat: u32,
    /// Frame width and largest height in pixels.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub width: Option<u32>,
}

fn one() -> u32 {
    1
}

const fn grid(font: Font, cell: u32, pitch: u32) -> Shape {
    Shape {
        font,
        size: None,
        cell: Some(cell),
        pitch,
        ink: Tint::Black,
        dim_words: false,
        wrap: None,
        columns: 1,
        line_repeat: 1,
        width: None,
    }
}

const fn sans(size: f64, pitch: u32) -> Shape {
    Shape { size: Some(size), cell: None, ..grid(Font::Sans, 0, pitch) }
}

const DOC: Shape = Shape { columns: 2, ..grid(Font::Fixed8x13, 8, 16) };

/// The built-in shapes, by name. docs/shapes.md has the readings behind them.
pub const SHAPES: [(&str, Shape); 11] = [
    ("sans9", sans(9.5, 11)),
    ("sans13", sans(12.7, 14)),
    ("sans15", sans(15.0, 17)),
    ("11on16-bw", grid(Font::Fixed8x13, 11, 16)),
    ("8on22-bw", grid(Font::Fixed8x13, 8, 22)),
    ("8on16-bw", grid(Font::Fixed8x13, 8, 16)),
    ("8x13-bw", grid(Font::Fixed8x13, 8, 13)),
    ("doc-8on16-bw", DOC),
    ("doc-8on16-sent", Shape { ink: Tint::Sentence, ..DOC }),
    ("doc-8on16-sent-dim", Shape { ink: Tint::Sentence, dim_words: true, ..DOC }),
    // One pixel more than the glyphs, or rows of hanzi touch.
    ("silver16-bw", grid(Font::Unifont, 8, 17)),
];

impl Shape {
    /// Looks up a built-in shape.
    pub fn named(name: &str) -> Option<Self> {
        SHAPES.iter().find(|(known, _)| *known == name).map(|(_, shape)| *shape)
    }

    pub(crate) fn wraps_words(&self) -> bool {
        self.wrap.map_or(self.font == Font::Sans || self.columns > 1, |wrap| wrap == Wrap::Word)
    }

    /// Refuses geometry that cannot be drawn, so that the inner loops can trust it.
    pub(crate) fn check(&self) -> Result<()> {
        let (least_cell, least_pitch) = match self.font {
            Font::Sans => {
                let size = self.size.unwrap_or(0.0);
                require!((6.0..=48.0).contains(&size), "shape.size is {size}; the sans font needs 6 to 48");
                require!(self.cell.is_none(), "shape.cell is for pixel fonts; the sans font takes size");
                (0, size as u32)
            }
            Font::Fixed6x12 => (6, 12),
            Font::Fixed8x13 => (8, 13),
            Font::Unifont => (8, 16),
        };
        require!(self.font == Font::Sans || self.size.is_none(), "shape.size is for sans; a pixel font takes cell");
        for (name, value, least, most) in [
            ("cell", self.cell.unwrap_or(least_cell), least_cell, 32),
            ("pitch", self.pitch, least_pitch, 96),
            ("columns", self.columns, 1, 4),
            ("lineRepeat", self.line_repeat, 1, 4),
        ] {
            require!((least..=most).contains(&value), "shape.{name} is {value}; give {least} to {most}");
        }
        Ok(())
    }
}

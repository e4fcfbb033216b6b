//! What providers charge for an image, and an estimate of what they charge for text.

use std::ops::{Add, AddAssign};

/// The size of a text, in the units that predict its tokens. Weights add up exactly, which token counts do not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weight {
    ascii: u64,
    /// Bytes after the first of each other character: about half a token each, in every tokenizer that we measured.
    continuation: u64,
}

impl Weight {
    /// Weighs a text.
    pub fn of(text: &str) -> Self {
        if text.is_ascii() {
            return Self { ascii: text.len() as u64, continuation: 0 };
        }
        let ascii = text.as_bytes().chunks(255).map(|chunk| u64::from(chunk.iter().map(|byte| !byte >> 7).sum::<u8>()));
        Self { ascii: ascii.sum(), continuation: (text.len() - text.chars().count()) as u64 }
    }

    pub(super) fn tokens(self, chars_per_100_tokens: u32) -> u64 {
        (self.ascii * 100).div_ceil(chars_per_100_tokens.into()) + self.continuation.div_ceil(2)
    }
}

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { ascii: self.ascii + other.ascii, continuation: self.continuation + other.continuation }
    }
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// A provider's formula, with the resizing that comes before it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Price {
    /// A token for each patch, padded, after shrinking to the largest size of the same aspect that fits.
    Padded {
        patch_px: u32,
        max_edge_px: u32,
        max_patches: u32,
        extra: u32,
    },
    /// A token for each patch, after stretching both sides to whole patches.
    Stretched {
        patch_px: u32,
        min_px: u32,
        max_px: u32,
        extra: u32,
    },
    /// OpenAI's 32 px patches, times a multiplier in hundredths.
    Patches {
        per_100: u32,
        max_edge_px: u32,
        max_patches: u32,
    },
    /// OpenAI's 512 px tiles.
    Tiles {
        base: u32,
        tile: u32,
    },
    /// A grid of about this many cells, whatever the size: Gemini 3 and Gemma 4.
    Cells(u32),
    /// Gemini 2's crops of 258 tokens.
    Crops,
    /// Patches and a token that ends each row: Mistral.
    Rows {
        patch_px: u32,
        max_edge_px: u32,
    },
    /// DeepSeek's 42 px cells, a token for each row, and two more.
    DeepSeek,
    Flat(u32),
}

type Size = (f64, f64);

fn scaled((width, height): Size, factor: f64) -> Size {
    ((width * factor).round().max(1.0), (height * factor).round().max(1.0))
}

fn within(size: Size, max_edge_px: u32) -> Size {
    scaled(size, (f64::from(max_edge_px) / size.0.max(size.1)).min(1.0))
}

fn patches((width, height): Size, patch_px: u32) -> Size {
    ((width / f64::from(patch_px)).ceil(), (height / f64::from(patch_px)).ceil())
}

fn area((width, height): Size) -> f64 {
    width * height
}

/// Shrinks an image until it fits a grid of the given columns and rows, both rounded down.
fn trimmed(size: Size, (columns, rows): Size, patch_px: f64) -> Size {
    let factor = (columns.floor().max(1.0) * patch_px / size.0).min(rows.floor().max(1.0) * patch_px / size.1);
    scaled(size, factor)
}

impl Price {
    pub fn step_px(self) -> u32 {
        match self {
            Self::Stretched { patch_px, .. } | Self::Rows { patch_px, .. } => patch_px,
            _ => 1,
        }
    }

    /// The price when the request says `detail: "high"` to a model whose default is `original`.
    pub fn at_high_detail(self) -> Self {
        match self {
            Self::Patches { per_100, max_edge_px, max_patches: 10_000.. } => Self::Patches {
                per_100,
                max_edge_px: if max_edge_px > 6000 { max_edge_px } else { 2048 },
                max_patches: 2500,
            },
            other => other,
        }
    }

    pub fn tokens(self, width_px: u32, height_px: u32) -> u64 {
        let size = (f64::from(width_px), f64::from(height_px));
        let tokens = match self {
            Self::Padded { patch_px, max_edge_px, max_patches, extra } => {
                let edges = (1..=width_px.max(height_px).min(max_edge_px)).rev();
                let mut counts = edges.map(|edge_px| area(patches(within(size, edge_px), patch_px)));
                counts.find(|&count| count <= max_patches.into()).unwrap_or(1.0) + f64::from(extra)
            }
            Self::Stretched { patch_px, min_px, max_px, extra } => {
                let sides = |factor: f64, round: fn(f64) -> f64| {
                    [size.0, size.1]
                        .map(|side| round(side * factor / f64::from(patch_px)).max(1.0))
                        .iter()
                        .product::<f64>()
                };
                let nearest = sides(1.0, f64::round_ties_even);
                let count = match nearest * f64::from(patch_px * patch_px) {
                    px if px > max_px.into() => sides((f64::from(max_px) / area(size)).sqrt(), f64::floor),
                    px if px < min_px.into() => sides((f64::from(min_px) / area(size)).sqrt(), f64::ceil),
                    _ => nearest,
                };
                count + f64::from(extra)
            }
            Self::Patches { per_100, max_edge_px, max_patches } => {
                let mut size = within(size, max_edge_px);
                if area(patches(size, 32)) > max_patches.into() {
                    let factor = (f64::from(max_patches) / area(size)).sqrt();
                    size = trimmed(size, (size.0 * factor, size.1 * factor), 32.0);
                }
                (area(patches(size, 32)) * f64::from(per_100) / 100.0).ceil()
            }
            Self::Tiles { base, tile } => {
                let size = within(size, 2048);
                let size = scaled(size, (768.0 / size.0.min(size.1)).min(1.0));
                f64::from(base) + f64::from(tile) * area(patches(size, 512))
            }
            Self::Cells(cells) => {
                let side = |ratio: f64| (f64::from(cells) * ratio).sqrt().floor().clamp(1.0, cells.into());
                side(size.0 / size.1) * side(size.1 / size.0)
            }
            Self::Crops if width_px.max(height_px) <= 384 => 258.0,
            Self::Crops => 258.0 * area(patches(size, (width_px.min(height_px) / 3 * 2).clamp(256, 768))),
            Self::Rows { patch_px, max_edge_px } => {
                let (columns, rows) = patches(within(size, max_edge_px), patch_px);
                rows * (columns + 1.0)
            }
            Self::DeepSeek => {
                let count = |size: Size| {
                    let (columns, rows) = patches(size, 42);
                    rows * (columns + 1.0) + 2.0
                };
                let size = scaled(size, (544.0 / area(size).sqrt()).max(1.0));
                let columns = (1022.0 * size.0 / size.1 + 0.25).sqrt() - 0.5;
                let fitted = trimmed(size, (columns, columns * size.1 / size.0), 42.0);
                count(if count(size) > 1024.0 { fitted } else { size }).min(1024.0)
            }
            Self::Flat(tokens) => tokens.into(),
        };
        tokens as u64
    }
}

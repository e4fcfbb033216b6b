//! Small outline type, fitted to the pixel grid.
//!
//! fontdue does not hint, and at 9 px an unhinted stem is two grey columns. So each glyph is rasterized large and
//! averaged down, at the offset and stretch that leave the most pixels fully inked or fully clear. Sharp glyphs also
//! use fewer greys, which deflate better. Only exactly rounded arithmetic is used, so every platform agrees.

use std::sync::LazyLock;

use super::Glyph;

/// Samples per pixel along each axis.
const OVERSAMPLE: f32 = 6.0;

/// Heights in em that land on whole pixels: descender, baseline, x-height, capitals, brackets.
const ZONES: [f32; 5] = [-0.21, 0.0, 0.525, 0.705, 0.76];

/// A column with this much ink gets a clear gap beside it. At 0.5 neighbours touched, and were misread more.
const SOLID: f32 = 0.3;

/// Thin strokes are darkened by this much, so that they survive being rounded to four greys.
const WEIGHT: f32 = 1.2;

/// Sizes whose x-height is 5 px and whose capitals are 7 px, which the repairs are drawn for.
const REPAIRED_SIZES: std::ops::Range<f32> = 9.25..10.4;

static REPAIRS: &str = include_str!("../../../../fonts/sans9-repairs.txt");

static FONT: LazyLock<fontdue::Font> = LazyLock::new(|| {
    let settings = fontdue::FontSettings { scale: 24.0, load_substitutions: false, ..Default::default() };
    fontdue::Font::from_bytes(include_bytes!("../../../../fonts/sans.ttf").as_slice(), settings)
        .expect("the embedded font is valid")
});

/// Rows of ink from 0 to 1, from the top.
type Rows = Vec<Vec<f32>>;

pub(super) fn glyph(c: char, size_px: f32) -> Option<Glyph> {
    if let Some(repair) = REPAIRED_SIZES.contains(&size_px).then(|| repair(c)).flatten() {
        return Some(repair);
    }
    if !FONT.has_glyph(c) {
        return None;
    }
    let (metrics, samples) = FONT.rasterize(c, size_px * OVERSAMPLE);
    if samples.is_empty() {
        return Some(Glyph::default());
    }
    let (top_px, mut rows) = fit_rows(&samples, &metrics, size_px);
    if matches!(c, 'i' | 'j') {
        // A dot that touches its stem makes an l.
        rows[(top_px - snapped_px(ZONES[2], size_px) as i32 - 1) as usize].fill(0.0);
    }
    let gap_px = ((size_px * 0.11).round() as usize).max(1);
    // With their designed arms and tail, these are nearly a bar.
    let widen = if matches!(c, '[' | ']' | 'l') { 1.35 } else { 1.0 };
    Some(spaced(&fit_columns(&rows, widen), top_px, gap_px))
}

/// Grows as ink gathers in few pixels.
fn sharpness(rows: &Rows) -> f32 {
    let (squares, total) =
        rows.iter().flatten().fold((0.0, 0.0), |(squares, total), ink| (squares + ink * ink, total + ink));
    squares / f32::max(total, 0.001)
}

fn sharpest(candidates: impl Iterator<Item = (f32, Rows)>) -> Rows {
    let scored = candidates.map(|(penalty, rows)| (sharpness(&rows) - penalty, rows));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, rows)| rows).unwrap_or_default()
}

/// Shares a sample that spans `from..to` among the pixels that it touches.
fn spread(from: f32, to: f32, mut add: impl FnMut(usize, f32)) {
    let pixel = from as usize;
    let edge = (pixel + 1) as f32;
    add(pixel, to.min(edge) - from);
    if to > edge {
        add(pixel + 1, to - edge);
    }
}

/// Where a height in em lands, in pixels above the baseline.
fn snapped_px(em: f32, size_px: f32) -> f32 {
    let target = |zone: usize| (ZONES[zone] * size_px).round();
    match ZONES.iter().position(|&zone| em < zone) {
        Some(0) => target(0) + (em - ZONES[0]) * size_px,
        None => target(4) + (em - ZONES[4]) * size_px,
        Some(above) => {
            let share = (em - ZONES[above - 1]) / (ZONES[above] - ZONES[above - 1]);
            target(above - 1) + share * (target(above) - target(above - 1))
        }
    }
}

/// Averages sample rows into pixel rows, bending the middle of the glyph so that its crossbar lands on one.
fn fit_rows(samples: &[u8], metrics: &fontdue::Metrics, size_px: f32) -> (i32, Rows) {
    let height_at = |row: usize| {
        snapped_px((metrics.ymin + (metrics.height - row) as i32) as f32 / (size_px * OVERSAMPLE), size_px)
    };
    let (high, low) = (height_at(0), height_at(metrics.height));
    let top = (high + 0.5).ceil();
    let floats = low > 0.5 || high < 0.0;
    let candidates = [0.0f32, -0.15, 0.15, -0.3, 0.3, -0.45, 0.45].into_iter().map(|shift| {
        let place = |row: usize| {
            let y = height_at(row);
            let share = if floats { 1.0 } else { (3.0 * y.min(high - y) / high.max(3.0)).clamp(0.0, 1.0) };
            top - y - shift * share
        };
        let mut rows = vec![vec![0.0; metrics.width]; (top - low) as usize + 3];
        for (row, samples) in samples.chunks(metrics.width).enumerate() {
            spread(place(row), place(row + 1), |y, share| {
                for (ink, &sample) in rows[y].iter_mut().zip(samples) {
                    *ink += f32::from(sample) * (share / 255.0);
                }
            });
        }
        (shift.abs() * 0.02, rows)
    });
    (top as i32, sharpest(candidates))
}

/// Averages sample columns into pixel columns. Stretch is penalized, or wide glyphs would always win.
fn fit_columns(rows: &Rows, widen: f32) -> Rows {
    let trials =
        [1.0f32, 0.95, 1.05, 0.9, 1.1].into_iter().flat_map(|stretch| (0..6).map(move |phase| (stretch, phase)));
    sharpest(trials.map(|(stretch, phase)| {
        let place = |column: usize| (phase as f32 + column as f32 * stretch * widen) / OVERSAMPLE;
        let fit = |samples: &Vec<f32>| {
            let mut row = vec![0.0; place(samples.len()) as usize + 2];
            for (column, &ink) in samples.iter().enumerate().filter(|(_, ink)| **ink > 0.0) {
                spread(place(column), place(column + 1), |x, share| row[x] += ink * share);
            }
            row
        };
        ((stretch - 1.0).abs() * 0.15 + (stretch - 1.0) * 0.25, rows.iter().map(fit).collect())
    }))
}

/// Spaces a glyph by its ink. Its solid part starts one pixel after the pen; faint edges share the gaps.
fn spaced(rows: &Rows, top_px: i32, gap_px: usize) -> Glyph {
    let darkest = |x: usize| rows.iter().map(|row| row[x]).fold(0.0, f32::max);
    let columns = 0..rows[0].len();
    let solid = (columns.clone().map(darkest).fold(0.0, f32::max) * 0.9).min(SOLID);
    let first = columns.clone().find(|&x| darkest(x) >= solid).unwrap_or(0);
    let last = columns.rev().find(|&x| darkest(x) >= solid).unwrap_or(0);
    let level = |row: &Vec<f32>, x: usize| {
        let ink = x.checked_sub(1).and_then(|x| row.get(x)).map_or(0.0, |ink| ink * WEIGHT * 255.0);
        // Below this a pixel rounds to paper in every ink, so it must not make its row taller.
        if ink < 43.0 { 0 } else { ink as u8 }
    };
    Glyph {
        advance_px: (last - first + 1 + gap_px) as u32,
        width_px: last - first + 3,
        top_px,
        coverage: rows.iter().flat_map(|row| (first..=last + 2).map(move |x| level(row, x))).collect(),
    }
}

/// Reads a drawing from the repairs file, whose head explains it.
fn repair(c: char) -> Option<Glyph> {
    REPAIRS.split("\n\n").skip(1).find_map(|sheet| {
        let mut lines = sheet.lines();
        let column = lines.next()?.split_whitespace().position(|name| name.starts_with(c))?;
        let rows: Vec<&str> = lines.filter_map(|line| line.split_whitespace().nth(column)).collect();
        let level = |pixel: u8| b"-.+#".iter().position(|&known| known == pixel).unwrap_or(0) as u8 * 85;
        let coverage = rows.iter().flat_map(|row| [0].into_iter().chain(row.bytes().map(level))).collect();
        let width_px = rows.first()?.len() + 1;
        Some(Glyph { advance_px: width_px as u32, width_px, top_px: 7, coverage })
    })
}

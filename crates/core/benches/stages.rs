//! `cargo bench -p snapcompact-core`: how near drawing is to deflate alone, on one core, with this crate's source as text.

use std::hint::black_box;
use std::time::Instant;

use serde_json::json;
use snapcompact_core::{Cancel, Mask, Page, paginate_text};

const TEXT: &str = concat!(
    include_str!("../src/message/read.rs"),
    include_str!("../src/draw/rows.rs"),
    include_str!("../src/plan/draft.rs"),
    include_str!("../src/transcript/mod.rs"),
    include_str!("../../../docs/cli.md"),
);

fn least_ms<T>(mut work: impl FnMut() -> T) -> f64 {
    let once = |_| {
        let started = Instant::now();
        black_box(work());
        started.elapsed().as_secs_f64() * 1e3
    };
    (0..30).map(once).fold(f64::MAX, f64::min)
}

/// A page's scanlines, and the deflate level that gives its file back.
fn deflate_job(page: &Page) -> (Vec<u8>, i32) {
    let png = page.draw().unwrap().png();
    let stream = &png[png.windows(4).position(|name| name == b"IDAT").unwrap() + 4..];
    let mut buffer = vec![0; (page.width_px * page.height_px) as usize];
    let scanlines = zlib_rs::decompress_slice(&mut buffer, stream, Default::default()).0.to_vec();
    let level = (1..=9).find(|&level| stream.starts_with(&deflate(&scanlines, level))).unwrap();
    (scanlines, level)
}

fn deflate(scanlines: &[u8], level: i32) -> Vec<u8> {
    let mut buffer = vec![0; zlib_rs::compress_bound(scanlines.len())];
    let length = zlib_rs::compress_slice(&mut buffer, scanlines, zlib_rs::DeflateConfig::new(level)).0.len();
    buffer.truncate(length);
    buffer
}

fn main() {
    println!("| Shape | Lay out, ms | Draw, ms | Deflate alone, ms | All / deflate |\n|---|---|---|---|---|");
    for (shape, size) in [("sans9", 1092), ("11on16-bw", 1932), ("8on22-bw", 1568)] {
        let options = serde_json::from_value(json!({ "shape": shape, "frameSize": size })).unwrap();
        let paginate = || paginate_text(TEXT, None, &options, &Mask::default(), &Cancel::default()).unwrap();
        let pages = paginate();
        let jobs: Vec<_> = pages.iter().map(deflate_job).collect();
        let layout = least_ms(paginate);
        let draw = least_ms(|| pages.iter().map(Page::draw).collect::<Vec<_>>());
        let floor = least_ms(|| jobs.iter().map(|(scanlines, level)| deflate(scanlines, *level)).collect::<Vec<_>>());
        println!("| {shape} | {layout:.2} | {draw:.2} | {floor:.2} | {:.2} |", (layout + draw) / floor);
    }
}

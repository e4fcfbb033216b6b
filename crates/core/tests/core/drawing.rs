//! What a frame looks like.

use fastrand::Rng;
use serde_json::{Value, json};
use snapcompact_core::{Mask, PageInput, SHAPES};

use crate::harness::*;
use crate::sessions::{hanzi, prose};

const WHITE: [u8; 3] = [255; 3];

/// The rows of a one-row frame that lie under its banner, as ink from 0 to 3.
fn body(text: &str, shape: &str) -> Vec<Vec<u8>> {
    let pixels = draw(text, shape);
    let pitch = snapcompact_core::Shape::named(shape).unwrap().pitch as usize;
    let rows = pixels.colours.chunks(pixels.width).rev().take(pitch).rev();
    rows.map(|row| row[..40].iter().map(|colour| (255 - colour[0]) / 85).collect()).collect()
}

#[test]
fn look_alikes_differ_clearly_in_each_default_shape() {
    for shape in ["sans9", "sans13", "sans15", "11on16-bw", "8on22-bw", "8on16-bw", "silver16-bw"] {
        for group in [
            "0O", "1lI|", "[|", "]|", "5S", "8B", "=-", "68", "HK", "cC", "oO", "sS", "vV", "zZ", "il", ".,", ":;",
            "'\"",
        ] {
            let glyphs: Vec<_> = group.chars().map(|c| (c, body(&format!(" {c}"), shape))).collect();
            for (index, (a, first)) in glyphs.iter().enumerate() {
                for (b, second) in &glyphs[index + 1..] {
                    // The least difference over small shifts, in whole pixels of ink.
                    let distance = |shift: usize| -> u32 {
                        let rows = first.iter().zip(second);
                        rows.flat_map(|(x, y)| x[2..].iter().zip(&y[shift..]).map(|(x, y)| u32::from(x.abs_diff(*y))))
                            .sum::<u32>()
                            / 3
                    };
                    let least = if ".:".contains(*a) { 1 } else { 3 };
                    let found = (0..5).map(distance).min().unwrap();
                    assert!(found >= least, "{a} and {b} differ by {found} px in {shape}");
                }
            }
        }
    }
}

#[test]
fn small_type_keeps_its_spaces_and_both_bars_of_equals() {
    for text in ["H H", "iH H", "mH H", "rH H"] {
        let rows = body(text, "sans9");
        let inked: String = (0..40).map(|x| if rows.iter().any(|row| row[x] > 0) { '#' } else { ' ' }).collect();
        assert!(inked.trim().contains("   "), "{inked}");
    }
    let bars: Vec<_> = body("=", "sans9").iter().map(|row| row[2]).skip_while(|&ink| ink == 0).take(3).collect();
    assert_eq!(bars, [3, 0, 3]);
}

#[test]
fn the_bit_depth_is_the_least_that_holds_the_inks() {
    let depths =
        ["8on16-bw", "sans9", "doc-8on16-sent-dim"].map(|shape| draw("One. Two. The third. Four.", shape).depth);
    assert_eq!(depths, [1, 2, 4]);
}

#[test]
fn height_hugs_the_last_row_and_grows_for_cjk() {
    let height =
        |text: &str, shape: Value| paginate(text, json!({ "shape": shape, "frameSize": 800 })).unwrap()[0].height_px;
    assert_eq!([1, 100, 101].map(|chars| height(&"x".repeat(chars), json!("8on16-bw"))), [33, 33, 49]);
    assert_eq!(height("x", json!({ "font": "8x13", "pitch": 16, "lineRepeat": 3 })), 65);
    assert_eq!(height(&"word ".repeat(38), json!("doc-8on16-bw")), 17 + 3 * 16);
    assert!(height("x字", json!("sans9")) > height("x", json!("sans9")));
}

#[test]
fn every_shape_has_glyphs_for_mixed_scripts() {
    for (shape, _) in SHAPES {
        let dark = |text: &str| draw(text, shape).colours.iter().filter(|&&colour| colour != WHITE).count();
        let (banner, code_point) = (dark(" "), dark("\u{10FFFD}"));
        for c in "éŁЖжΩλ测試あカ한─".chars() {
            let ink = dark(&c.to_string()) - banner;
            assert!(ink > 3 && ink < (code_point - banner) / 2, "{c} in {shape}");
        }
    }
}

#[test]
fn auto_moves_cjk_off_a_latin_grid() {
    let text = hanzi(&mut Rng::with_seed(1), 400) + &" word".repeat(20);
    let shape = |given: Value| paginate(&text, given).unwrap()[0].shape;
    let named = |name| snapcompact_core::Shape::named(name).unwrap();
    assert_eq!(shape(json!({ "model": { "id": "gpt-5.5" } })), named("silver16-bw"));
    assert_eq!(shape(json!({ "model": { "id": FABLE } })), named("sans9"));
    assert_eq!(shape(json!({ "shape": "8on22-bw" })), named("8on22-bw"));
}

#[test]
fn dim_ink_carries_across_pages() {
    let output = prose(&mut Rng::with_seed(2), 12_000);
    let plan =
        plan(&bash(&output), json!({ "model": { "id": FABLE }, "caps": { "result": 1_000_000 }, "fold": false }));
    let second = pixels(pages(&plan)[1]);
    let below_banner = &second.colours[second.width * 14..];
    assert!(below_banner.contains(&[60; 3]) && !below_banner.contains(&[0; 3]));
}

#[test]
fn pages_cover_any_text_once_and_draw_alike_from_plain_data() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let pieces = [
            "word",
            " ",
            " ",
            "\n",
            "\t",
            "  ",
            "+",
            "-",
            "字",
            "é",
            "Привет",
            "🔥",
            "\u{FE0F}",
            "\0",
            "─",
            "✅",
            "Wm@",
        ];
        let text: String = (0..rng.usize(1..3000))
            .map(|_| pieces[rng.usize(..pieces.len())].repeat(rng.usize(1..30) / 14 * 9 + 1))
            .collect();
        let shape = match seed % 3 {
            0 => json!(SHAPES[rng.usize(..SHAPES.len())].0),
            1 => {
                json!({ "font": "sans", "size": rng.u32(60..200) as f64 / 10.0, "pitch": 20, "lineRepeat": rng.u32(1..3), "ink": "sentence" })
            }
            _ => json!({ "font": "6x12", "cell": rng.u32(6..10), "pitch": rng.u32(12..20), "columns": rng.u32(1..3) }),
        };
        let pages = paginate(&text, json!({ "shape": shape, "frameSize": rng.u32(470..600) })).unwrap();
        assert_eq!(pages.iter().map(|page| page.text.text()).collect::<String>(), text, "seed {seed}");
        for page in &pages {
            let data: PageInput = serde_json::from_value(json!(PageInput::from(page))).unwrap();
            assert_eq!(data.resolve(1, &options(json!({})), &Mask::default()).unwrap(), *page, "seed {seed}");
            page.draw().unwrap();
        }
    }
}

/// Run with `UPDATE_IMAGES=1` after a deliberate change, and look at the result.
#[test]
fn frames_match_the_reference_images() {
    let text = "if (x != 0) {\n\treturn \"0O 1lI|\";\n    }\n-\t\told  a\t\tb     c\nПривет λ 字 ≠ 🔥. The end.";
    for shape in ["sans9", "11on16-bw", "doc-8on16-sent-dim"] {
        let path = format!("{}/tests/core/fixtures/{shape}.png", env!("CARGO_MANIFEST_DIR"));
        let png = paginate(text, json!({ "shape": shape, "frameSize": 560 })).unwrap()[0].draw().unwrap().png();
        if std::env::var_os("UPDATE_IMAGES").is_some() {
            std::fs::write(&path, &png).unwrap();
        }
        assert!(decode(png) == decode(std::fs::read(&path).unwrap()), "{shape}");
    }
}

#[test]
fn a_pitch_lower_than_the_type_still_fits_the_banner() {
    let messages = crate::sessions::session(1, 200).0;
    for size in [12, 13, 14] {
        let given = json!({ "model": { "id": FABLE }, "shape": { "font": "sans", "size": size, "pitch": size } });
        assert!(
            plan_batches(&[&messages], given, snapcompact_core::Drawing::Always).unwrap().frames.unwrap().len() > 1
        );
    }
}

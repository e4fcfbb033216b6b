//! Random input for the parsers. `FUZZ_CASES` raises the count for a long run.

use fastrand::Rng;
use serde_json::{Value, json};
use snapcompact_core::{Drawing, Mask, Secret, resolve_terminal};

use crate::harness::*;

fn cases(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("FUZZ_CASES").map_or(usual, |count| count.parse().unwrap())
}

fn text(rng: &mut Rng) -> String {
    #[rustfmt::skip]
    const PIECES: [&str; 40] = [
        "\u{1B}", "\u{1B}[", "\u{1B}[0m", "\u{1B}[K", "\u{1B}[2K", "\u{1B}[G", "\u{1B}[9C", "\u{1B}]8;;", "\u{1B}P", "\u{1B}\\", "\u{7}",
        "\u{8}", "\r", "\n", "\n", "\r\n", "\t", " ", "5%", "m", "é", "e\u{301}", "字", "👨‍👩‍👧", "نعم", "\u{9B}", "\u{FFFD}", "\u{FEFF}", "¶", "\\",
        "<", "/archived-history>", "-", "━", "aB3", ";base64,", "/home/me/project", "a line that is long enough", "+", "\0",
    ];
    (0..rng.usize(..14))
        .map(|_| PIECES[rng.usize(..PIECES.len())].repeat(if rng.u8(..8) == 0 { rng.usize(..200) } else { 1 }))
        .collect()
}

fn value(rng: &mut Rng, depth: u32) -> Value {
    #[rustfmt::skip]
    const KEYS: [&str; 20] = [
        "content", "content", "content", "text", "arguments", "arguments", "id", "toolCallId", "name", "path", "oldText", "newText",
        "edits", "files", "output", "summary", "isError", "stopReason", "data", "tool_calls",
    ];
    match rng.u32(..if depth == 0 { 5 } else { 10 }) {
        0 => [json!(null), json!(true), json!(-1.5), json!("")][rng.usize(..4)].clone(),
        1..5 => text(rng).into(),
        5 | 6 => (0..rng.usize(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => {
            let kind = ["text", "toolCall", "toolCall", "image", "thinking", "tool_result", "other"][rng.usize(..7)];
            let fields = (0..rng.usize(..7)).map(|_| (KEYS[rng.usize(..KEYS.len())].to_owned(), value(rng, depth - 1)));
            Value::Object(fields.chain([("type".into(), kind.into())]).collect())
        }
    }
}

#[test]
fn terminal_text_keeps_its_lines_and_stays_bounded() {
    for seed in cases(20_000) {
        let text = text(&mut Rng::with_seed(seed)) + "\nlast line";
        let shown = resolve_terminal(&text);
        assert_eq!(shown.matches('\n').count(), text.matches('\n').count(), "{text:?}");
        assert!(shown.ends_with("\nlast line") && shown.len() <= 4 * text.len(), "{text:?}");
    }
}

#[test]
fn a_secret_survives_in_no_spelling_that_prints_as_it() {
    let mask = Mask::new(vec![Secret::Literal("maB3é".into())]).unwrap();
    for seed in cases(20_000) {
        let mut rng = Rng::with_seed(seed);
        let text = [
            text(&mut rng),
            "ma".into(),
            ["", "\u{1B}[0m", "x\u{8}"][rng.usize(..3)].into(),
            "B3e\u{301}".into(),
            text(&mut rng),
        ]
        .concat();
        assert!(!resolve_terminal(&mask.apply(&text)).contains("maB3é"), "{text:?}");
    }
}

#[test]
fn any_messages_give_a_bounded_plan_that_draws() {
    for seed in cases(400) {
        let mut rng = Rng::with_seed(seed);
        let message = |_| {
            let roles = [
                "user",
                "assistant",
                "assistant",
                "toolResult",
                "toolResult",
                "bashExecution",
                "fileMention",
                "branchSummary",
                "x",
            ];
            let mut message = std::iter::repeat_with(|| value(&mut rng, 4)).find(Value::is_object).unwrap();
            message["role"] = roles[rng.usize(..roles.len())].into();
            message
        };
        let messages: Vec<Value> = (0..seed % 90).map(message).collect();
        let tokens = 300 + rng.u64(..80).pow(2);
        let given = json!({
            "model": { "id": FABLE }, "frameSize": 300, "cwd": "/home/me/project", "budget": { "tokens": tokens, "frames": rng.u8(..30) },
            "caps": { "result": rng.usize(..900), "argument": rng.usize(..200), "call": rng.usize(..400), "headRatio": rng.f64() },
        });
        let plan =
            plan_batches(&[&messages], given, Drawing::Always).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(plan.tokens <= tokens, "seed {seed}");
        assert_eq!(real_text(&plan).matches("</archived-history").count(), 1, "seed {seed}");
    }
}

//! Seeded sessions in which each entry starts with a mark of its own, so that a test can count what is shown.

use fastrand::Rng;
use serde_json::{Value, json};
use snapcompact_core::Kind;

use crate::harness::{exchange, reply, user};

const WORDS: [&str; 16] = [
    "value", "return", "const", "error", "the", "parser", "buffer", "=", "if", "(next)", "cache", "index", "request",
    "token;", "must", "file",
];

pub fn prose(rng: &mut Rng, words: usize) -> String {
    let word = |_| {
        let space = ["\n", "\n    ", "\n\t"].get(rng.usize(..24)).unwrap_or(&" ");
        format!("{space}{}{}", WORDS[rng.usize(..WORDS.len())], ["", "", "s", "ed", "2"][rng.usize(..5)])
    };
    (0..words).map(word).collect()
}

pub fn hanzi(rng: &mut Rng, chars: usize) -> String {
    (0..chars).map(|_| rng.char('\u{4E00}'..'\u{9FA5}')).collect()
}

/// An entry, and the marks at its two ends.
pub struct Marked {
    pub kind: Kind,
    pub turn: u32,
    pub first: String,
    pub last: String,
}

pub fn session(seed: u64, turns: u32) -> (Vec<Value>, Vec<Marked>) {
    let mut rng = Rng::with_seed(seed);
    let (mut messages, mut marks) = (Vec::new(), Vec::new());
    for turn in 1..=turns {
        let choice = if turn == 1 { 0 } else { rng.u8(..8) };
        let mut text = |kind: Kind, words: usize| {
            let (first, last) = (format!("<{kind:?} {turn}>"), format!("</{kind:?} {turn}>"));
            let words = rng.usize(words / 4..words);
            let text = format!("{first}{} {last}", prose(&mut rng, words));
            marks.push(Marked { kind, turn, first, last });
            text
        };
        match choice {
            0 => messages.push(user(&text(Kind::User, 40))),
            1 | 2 => messages.push(reply(&text(Kind::Assistant, 80))),
            _ => {
                messages.extend(exchange("bash", json!({ "command": text(Kind::Call, 16) }), &text(Kind::Output, 200)))
            }
        }
    }
    (messages, marks)
}

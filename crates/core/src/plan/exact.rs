//! Finds strings that are easy to misread. Context corrects a misread word; nothing corrects a random character.

use std::ops::Range;

/// Longer runs are reduced to their random pieces.
const LONGEST: usize = 120;
const SHORTEST: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Lower,
    Upper,
    Digit,
}

fn class(byte: u8) -> Option<Class> {
    match byte {
        b'a'..=b'z' => Some(Class::Lower),
        b'A'..=b'Z' => Some(Class::Upper),
        b'0'..=b'9' => Some(Class::Digit),
        _ => None,
    }
}

/// Counts what words and names rarely do: switch between letters and digits, flip case, or go long without a vowel.
fn surprises(piece: &[u8]) -> usize {
    let mut count = 0;
    let mut last = None;
    for run in piece.chunk_by(|&a, &b| class(a) == class(b)) {
        let this = class(run[0]);
        count += match (last, this) {
            (Some(Class::Digit), _) | (Some(_), Some(Class::Digit)) => 2,
            // camelCase flips too, but then comes a syllable.
            (Some(Class::Upper), Some(Class::Lower)) if run.len() < 3 => 1 + usize::from(!has_vowel(run)),
            _ => 0,
        };
        count += match this {
            Some(Class::Digit) if run.len() >= 7 => run.len(),
            Some(Class::Digit) => 0,
            _ => run.split(|byte| has_vowel(&[*byte])).map(|consonants| consonants.len().saturating_sub(4) * 2).sum(),
        };
        last = this;
    }
    let hex_like = piece.len() >= 7 && piece.iter().all(u8::is_ascii_hexdigit) && piece.iter().any(u8::is_ascii_digit);
    count + if hex_like { 4 } else { 0 }
}

fn has_vowel(letters: &[u8]) -> bool {
    letters.iter().any(|byte| matches!(byte | 0x20, b'a' | b'e' | b'i' | b'o' | b'u' | b'y'))
}

fn looks_random(token: &str) -> bool {
    // Most tokens are plain words, so rule those out in one cheap pass.
    if token.len() < SHORTEST || (token.len() < 8 && token.bytes().all(|byte| byte.is_ascii_lowercase())) {
        return false;
    }
    let pieces = token.as_bytes().split(|&byte| class(byte).is_none());
    let scored = pieces.map(|piece| (surprises(piece), piece.len())).filter(|&(count, length)| count * 3 >= length);
    scored.map(|(count, _)| count).sum::<usize>() >= 5
}

/// Where the random-looking strings of a text are, each with the path or address that it is part of.
pub(super) fn risky_strings(text: &str) -> Vec<Range<usize>> {
    let joins = |c: char| {
        c.is_ascii_alphanumeric()
            || matches!(c, '_' | '-' | '+' | '/' | '=' | ':' | '.' | '@' | '%' | '?' | '&' | '#' | '~')
    };
    let tokens = text.split(move |c| !joins(c)).filter(|token| token.len() >= SHORTEST);
    let tokens =
        tokens.flat_map(|token| token.split(move |c: char| token.len() > LONGEST && !c.is_ascii_alphanumeric()));
    let tokens = tokens.map(|token| token.trim_end_matches(['.', ':', '?']));
    let place = |token: &str| token.as_ptr().addr() - text.as_ptr().addr();
    let risky = tokens.filter(|token| token.len() <= LONGEST && looks_random(token));
    risky.map(|token| place(token)..place(token) + token.len()).collect()
}

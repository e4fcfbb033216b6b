//! The optional colouring of plain text: a hue for each sentence, and grey function words.

use super::rows::{Effect, Pen, Placed, Sign};
use crate::font::Mark;
use crate::shape::{Shape, Tint};

/// Words that carry little on their own. Negations and conditions carry a lot, so they stay dark.
const FUNCTION_WORDS: [&str; 30] = [
    "a", "an", "and", "are", "as", "at", "be", "been", "by", "for", "from", "has", "have", "in", "into", "is", "it",
    "its", "of", "on", "that", "the", "these", "this", "those", "to", "was", "were", "which", "with",
];

pub(super) fn apply(shape: &Shape, placed: &mut [Placed]) {
    if shape.ink == Tint::Black && !shape.dim_words {
        return;
    }
    let mut sentence = 0;
    // A word ends at white space, at a label, and where the next row starts.
    let in_word = |sign: &Placed| matches!(sign.sign, Sign::Char('!'..)) && sign.effect == Effect::None;
    for word in placed.chunk_by_mut(|a, b| in_word(a) && in_word(b) && a.x_px < b.x_px) {
        let chars = word.iter().filter_map(|placed| if let Sign::Char(c) = placed.sign { Some(c) } else { None });
        let text = chars.collect::<String>().to_ascii_lowercase();
        let pen = match shape.ink {
            _ if shape.dim_words && FUNCTION_WORDS.contains(&text.as_str()) => Pen::GREY,
            Tint::Sentence => Pen(2 + sentence),
            Tint::Black => Pen::BLACK,
        };
        for sign in word.iter_mut().filter(|sign| sign.pen == Pen::BLACK && in_word(sign)) {
            sign.pen = pen;
        }
        if text.ends_with(['.', '!', '?', '。']) || word[0].sign == Sign::Mark(Mark::Newline) {
            sentence = (sentence + 1) % Pen::HUES;
        }
    }
}

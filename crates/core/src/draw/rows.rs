//! Breaks styled text into rows of placed signs. Measuring and drawing both use this, so they cannot disagree.

use std::ops::Range;

use crate::font::{Face, Glyph, Mark};
use crate::styled::{Ink, Span, Styled};

/// In proportional type each word starts on a byte of the 2-bit scanline, so a repeated word repeats its bytes.
/// That saves about a fifth of the file for 3% of the density.
const SNAP_PX: u32 = 4;

/// Extra room where small letters, capitals and digits meet. Words seldom pay it, and random strings, which context
/// cannot correct, get it at most of their characters.
const TRACKING_PX: u32 = 1;

/// 1 for a small letter, 2 for a capital, 3 for a digit, else 0.
const CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] =
            byte.is_ascii_lowercase() as u8 + 2 * byte.is_ascii_uppercase() as u8 + 3 * byte.is_ascii_digit() as u8;
        byte += 1;
    }
    classes
};

/// A word is broken, not moved to the next row, when moving it would leave this many signs' worth of blank.
const LONGEST_MOVED_WORD: usize = 48;

/// From this length a run of spaces or tabs prints as a count.
const COUNTED_SPACES: usize = 4;
const COUNTED_TABS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    Char(char),
    Mark(Mark),
}

impl Sign {
    pub fn glyph(self, face: &Face) -> &Glyph {
        match self {
            Self::Char(c) => face.glyph(c).unwrap_or(face.mark(Mark::Rim)),
            Self::Mark(mark) => face.mark(mark),
        }
    }
}

/// The colour of a sign, as an index: [`Pen::BLACK`], [`Pen::GREY`], then the sentence hues.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pen(pub u8);

impl Pen {
    pub const BLACK: Self = Self(0);
    pub const GREY: Self = Self(1);
    pub const HUES: u8 = 4;
    pub const COUNT: usize = 2 + Self::HUES as usize;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Effect {
    None,
    Underline,
    Inverse,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Placed {
    pub sign: Sign,
    pub x_px: u16,
    pub pen: Pen,
    pub effect: Effect,
}

/// A byte of the text, and the number of signs placed before it.
type Cursor = (usize, usize);

/// What one row took.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// Its part of the list of placed signs.
    pub signs: Range<usize>,
    pub ascent_px: i32,
    pub descent_px: i32,
}

/// Reads rows off a range of text. What it places depends on nothing before that range.
pub(super) struct Rows<'a> {
    face: &'a Face,
    text: &'a str,
    spans: &'a [Span],
    /// The first span that may reach past the cursor.
    span: usize,
    width_px: u32,
    wraps_words: bool,
    /// The next byte to place.
    pub at: usize,
    pub placed: Vec<Placed>,
    x_px: u32,
    pen: Pen,
    effect: Effect,
}

impl<'a> Rows<'a> {
    pub fn new(face: &'a Face, styled: &'a Styled, range: Range<usize>, width_px: u32, wraps_words: bool) -> Self {
        Self {
            face,
            text: &styled.text[..range.end],
            spans: styled.spans_in(&range),
            span: 0,
            // A proportional glyph's faint edge reaches one pixel past its advance.
            width_px: width_px - u32::from(face.cell_px().is_none()),
            wraps_words,
            at: range.start,
            placed: Vec::new(),
            x_px: 0,
            pen: Pen::BLACK,
            effect: Effect::None,
        }
    }

    /// Takes the ink at the cursor, and returns it with where it ends.
    fn take_ink(&mut self) -> (Option<Ink>, usize) {
        while self.spans.get(self.span).is_some_and(|span| span.end <= self.at) {
            self.span += 1;
        }
        let (ink, end) = match self.spans.get(self.span) {
            Some(span) if span.start <= self.at => (Some(span.ink), span.end),
            next => (None, next.map_or(usize::MAX, |span| span.start)),
        };
        self.pen = if ink == Some(Ink::Dim) { Pen::GREY } else { Pen::BLACK };
        self.effect = if ink == Some(Ink::Note) { Effect::Underline } else { Effect::None };
        (ink, end.min(self.text.len()))
    }

    fn put(&mut self, sign: Sign, advance_px: u32) {
        self.placed.push(Placed { sign, x_px: self.x_px as u16, pen: self.pen, effect: self.effect });
        self.x_px += advance_px;
    }

    fn put_sign(&mut self, sign: Sign) {
        self.put(sign, sign.glyph(self.face).advance_px);
    }

    /// Whether signs may be moved apart. An underline or a banner would show that as a hole.
    fn stretches(&self) -> bool {
        self.face.cell_px().is_none() && self.effect == Effect::None
    }

    fn snap_px(&self) -> u32 {
        if self.stretches() { SNAP_PX } else { 1 }
    }

    fn snap(&mut self) {
        self.x_px = self.x_px.next_multiple_of(self.snap_px());
    }

    /// Puts a short label, white on the pen's colour. It is never broken across rows.
    fn put_chip(&mut self, mark: Option<Mark>, label: &str) {
        let effect = std::mem::replace(&mut self.effect, Effect::Inverse);
        // On a grid two labels in a row would merge into one.
        let follows_chip = self.x_px > 0 && self.placed.last().is_some_and(|last| last.effect == Effect::Inverse);
        self.x_px += self.face.cell_px().map_or(3, |cell_px| cell_px * u32::from(follows_chip));
        let signs = label.chars().map(Sign::Char);
        mark.map(Sign::Mark).into_iter().chain(signs).for_each(|sign| self.put_sign(sign));
        self.put_sign(Sign::Mark(Mark::Rim));
        self.effect = effect;
        self.snap();
    }

    /// Puts what starts `rest` as one unbreakable piece, and returns its length in bytes.
    fn put_piece(&mut self, rest: &str) -> usize {
        let run = |from: usize, byte: u8| rest.as_bytes()[from..].iter().take_while(|&&b| b == byte).count();
        match rest.chars().next().unwrap_or(' ') {
            '\n' => {
                // A diff's sign joins the indentation after it, which is cheaper and keeps `+` apart from a tab.
                let sign = match rest.as_bytes()[1..] {
                    [b'+' | b'-' | b' ', b'\t', ..] | [b'+' | b'-', b' ', b' ', ..] => &rest[1..2],
                    _ => "",
                };
                let (spaces, tabs) = (run(1 + sign.len(), b' '), run(1 + sign.len(), b'\t'));
                match (spaces, tabs) {
                    (0, 0) => {
                        self.put_sign(Sign::Mark(Mark::Newline));
                        self.snap();
                    }
                    (0, 1) => self.put_chip(None, &format!("{sign}t")),
                    (0, _) => self.put_chip(None, &format!("{sign}{tabs}t")),
                    _ => self.put_chip(None, &format!("{sign}{spaces}")),
                }
                1 + sign.len() + spaces + tabs
            }
            ' ' if run(0, b' ') == 1 => {
                self.put_sign(Sign::Char(' '));
                self.snap();
                1
            }
            blank @ (' ' | '\t') => {
                let (mark, counted) =
                    if blank == ' ' { (Mark::Space, COUNTED_SPACES) } else { (Mark::Tab, COUNTED_TABS) };
                let length = run(0, blank as u8);
                if length >= counted {
                    self.put_chip(Some(mark), &length.to_string());
                } else {
                    (0..length).for_each(|_| self.put_sign(Sign::Mark(mark)));
                    self.snap();
                }
                length
            }
            c => {
                match (c, self.face.glyph(c)) {
                    // These only choose between the text and emoji styles of the character before.
                    ('\u{FE0E}' | '\u{FE0F}', _) => {}
                    (_, Some(glyph)) => self.put(Sign::Char(c), glyph.advance_px),
                    ('\u{A0}', _) => self.put_chip(Some(Mark::Space), ""),
                    ('\r', _) => self.put_chip(None, "CR"),
                    _ => self.put_chip(None, &format!("U+{:04X}", u32::from(c))),
                }
                c.len_utf8()
            }
        }
    }

    /// Puts printable ASCII and single spaces up to `end`, as far as they fit. This loop is most of the time that
    /// layout takes, so it does not branch on the end of a word.
    fn put_ascii(&mut self, end: usize, word_start: &mut Option<Cursor>) {
        let bytes = &self.text.as_bytes()[self.at..end];
        let (pen, effect, snap_px) = (self.pen, self.effect, self.snap_px() - 1);
        let tracking_px = if self.stretches() { TRACKING_PX } else { 0 };
        let (signs, mut x_px, mut word, mut last_class) = (self.placed.len(), self.x_px, 0, 0);
        for (index, &byte) in bytes.iter().enumerate() {
            let advance_px = u32::from(self.face.ascii_advance_px[usize::from(byte)]);
            let is_space = byte == b' ';
            let slack_px = snap_px * u32::from(is_space);
            let class = CLASSES[usize::from(byte)];
            let left_px = x_px + tracking_px * u32::from((class != last_class) & (class * last_class != 0));
            let next_px = (left_px + advance_px + slack_px) & !slack_px;
            if (advance_px == 0) | (next_px > self.width_px) | (is_space & (bytes.get(index + 1) == Some(&b' '))) {
                break;
            }
            self.placed.push(Placed { sign: Sign::Char(byte.into()), x_px: left_px as u16, pen, effect });
            last_class = class;
            (x_px, word) = (next_px, if is_space { index + 1 } else { word });
        }
        if word > 0 {
            *word_start = Some((self.at + word, signs + word));
        }
        self.at += self.placed.len() - signs;
        self.x_px = x_px;
    }

    /// Fills a row. Returns the last place where it may end between words, when a word did not fit.
    fn fill(&mut self) -> Option<Cursor> {
        let first_sign = self.placed.len();
        let mut word_start = None;
        while self.at < self.text.len() {
            let (ink, end) = self.take_ink();
            while self.at < end {
                if ink != Some(Ink::Tag) {
                    self.put_ascii(end, &mut word_start);
                }
                if self.at == end {
                    break;
                }
                let (signs, rest) = (self.placed.len(), &self.text[self.at..end]);
                let length = if ink == Some(Ink::Tag) {
                    self.put_chip(None, tag_label(rest));
                    rest.len()
                } else {
                    self.put_piece(rest)
                };
                // Words of any alphabet move whole. CJK and symbols, from U+2000 up, may break anywhere.
                let ends_word =
                    ink == Some(Ink::Tag) || !rest.starts_with(|c| matches!(c, '!'..='~' | '\u{A1}'..'\u{2000}'));
                let hangs = self.wraps_words && length == 1 && rest.starts_with(' ');
                if self.x_px > self.width_px && signs > first_sign {
                    self.placed.truncate(signs);
                    self.at += usize::from(hangs);
                    return word_start.filter(|_| !ends_word);
                }
                self.at += length;
                if ends_word {
                    word_start = Some((self.at, self.placed.len()));
                }
            }
        }
        None
    }
}

/// What a tag prints, without the punctuation that sets it off in plain text.
pub(super) fn tag_label(tag: &str) -> &str {
    tag.trim_start_matches(['\n', '¶']).trim_end_matches([':', ' '])
}

impl Iterator for Rows<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        if self.at >= self.text.len() {
            return None;
        }
        let (first_byte, first_sign) = (self.at, self.placed.len());
        self.x_px = 0;
        if let Some((at, signs)) = self.fill().filter(|_| self.wraps_words)
            && self.placed.len() - signs <= LONGEST_MOVED_WORD.min((self.placed.len() - first_sign) / 3)
        {
            self.at = at;
            self.placed.truncate(signs);
            self.span = self.spans.partition_point(|span| span.end <= at);
        }

        let mut row = Row {
            signs: first_sign..self.placed.len(),
            ascent_px: self.face.ascent_px,
            descent_px: self.face.descent_px,
        };
        if !self.text[first_byte..self.at].is_ascii() {
            for placed in &self.placed[first_sign..] {
                if matches!(placed.sign, Sign::Char('\u{80}'..)) {
                    let glyph = placed.sign.glyph(self.face);
                    row.ascent_px = row.ascent_px.max(glyph.top_px);
                    row.descent_px = row.descent_px.max(glyph.bottom_px());
                }
            }
        }
        Some(row)
    }
}

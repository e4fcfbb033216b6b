//! Text with typed spans beside it. Ink is never marked inside the text, so no content can forge it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// How a span is printed. Text outside every span is plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ink {
    /// Tool output, in grey.
    Dim,
    /// The label that opens an entry, white on black.
    Tag,
    /// Our own remark inside an entry, underlined.
    Note,
}

/// A range of bytes in one ink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// First byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
    /// How it is printed.
    pub ink: Ink,
    /// For a note, the characters that it replaces. A later cut that swallows the note counts them.
    pub stands_for: usize,
}

/// Text and its spans, which are sorted, disjoint and on character boundaries.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Styled {
    pub(crate) text: String,
    pub(crate) spans: Vec<Span>,
}

impl From<String> for Styled {
    fn from(text: String) -> Self {
        Self { text, spans: Vec::new() }
    }
}

impl Styled {
    /// The text, without ink.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The ranges that are not in plain ink.
    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }

    pub(crate) fn push(&mut self, text: &str, ink: Option<Ink>) {
        let start = self.len();
        self.text.push_str(text);
        let end = self.len();
        match (ink, self.spans.last_mut()) {
            (Some(Ink::Dim), Some(last)) if last.ink == Ink::Dim && last.end == start => last.end = end,
            (Some(ink), _) if end > start => self.spans.push(Span { start, end, ink, stands_for: 0 }),
            _ => {}
        }
    }

    pub(crate) fn push_note(&mut self, note: &str, stands_for: usize) {
        let start = self.len();
        self.text.push_str(note);
        self.spans.push(Span { start, end: self.len(), ink: Ink::Note, stands_for });
    }

    /// The spans that overlap a range.
    pub(crate) fn spans_in(&self, range: &Range<usize>) -> &[Span] {
        let rest = &self.spans[self.spans.partition_point(|span| span.end <= range.start)..];
        &rest[..rest.partition_point(|span| span.start < range.end)]
    }

    /// Appends a range of another text, printing what is plain there in `plain`.
    pub(crate) fn append(&mut self, other: &Self, range: Range<usize>, plain: Option<Ink>) {
        let mut at = range.start;
        for span in other.spans_in(&range) {
            let (start, end) = (span.start.max(at), span.end.min(range.end));
            self.push(&other.text[at..start], plain);
            match span.ink {
                Ink::Note => self.push_note(&other.text[start..end], span.stands_for),
                ink => self.push(&other.text[start..end], Some(ink)),
            }
            at = end;
        }
        self.push(&other.text[at..range.end], plain);
    }

    pub(crate) fn extend(&mut self, other: &Self) {
        self.append(other, 0..other.len(), None);
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::from(String::with_capacity(range.len()));
        slice.append(self, range, None);
        slice
    }
}

/// The nearest character boundary at or before a byte offset.
pub fn floor_boundary(text: &str, offset: usize) -> usize {
    (0..=offset.min(text.len())).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0)
}

/// The first `chars` characters of a text, or all of it.
pub fn first_chars(text: &str, chars: usize) -> &str {
    text.char_indices().nth(chars).map_or(text, |(end, _)| &text[..end])
}

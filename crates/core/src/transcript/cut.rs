//! Takes the middle out of a text, and says so.

use std::ops::Range;

use unicode_segmentation::GraphemeCursor;

use crate::styled::Styled;

/// What the note on a cut takes.
const NOTE_BYTES: usize = 28;

pub(crate) struct Cut {
    /// The bytes that go.
    pub gone: Range<usize>,
}

/// Moves an offset back or forward until it splits neither a character as a reader sees it, nor a note.
fn whole(styled: &Styled, offset: usize, forward: bool) -> usize {
    if let Some(note) = styled.spans_in(&(offset..offset)).first() {
        return if forward { note.end } else { note.start };
    }
    let mut cursor = GraphemeCursor::new(offset, styled.len(), true);
    if cursor.is_boundary(styled.text(), 0) == Ok(true) {
        return offset;
    }
    let found = if forward { cursor.next_boundary(styled.text(), 0) } else { cursor.prev_boundary(styled.text(), 0) };
    found.ok().flatten().unwrap_or(offset)
}

/// The diff sign of the line that holds an offset, or a space.
fn sign_at(text: &str, offset: usize) -> char {
    let line = &text[text[..offset].rfind('\n').map_or(0, |at| at + 1)..];
    line.chars().next().filter(|c| matches!(c, '+' | '-')).unwrap_or(' ')
}

impl Cut {
    /// Keeps the first `head` and the last `tail` characters. `None` when that saves nothing.
    pub fn new(styled: &Styled, head: usize, tail: usize) -> Option<Self> {
        let text = styled.text();
        if text.len() <= head.saturating_add(tail).saturating_add(NOTE_BYTES) {
            return None;
        }
        let head_end = crate::first_chars(text, head).len();
        let tail_start = text.char_indices().rev().take(tail).last().map_or(text.len(), |(at, _)| at);
        (tail_start > head_end + NOTE_BYTES)
            .then(|| Self { gone: whole(styled, head_end, false)..whole(styled, tail_start, true) })
    }

    /// What is left, with a note that counts what earlier notes in the middle stood for as well.
    pub fn apply(&self, styled: &Styled, turn: u32) -> Styled {
        let notes = styled.spans_in(&self.gone).iter().filter(|span| span.stands_for > 0);
        let count = notes.fold(styled.text()[self.gone.clone()].chars().count(), |count, note| {
            count + note.stands_for - (note.end - note.start)
        });
        let mut kept = Styled::from(String::with_capacity(styled.len() - self.gone.len() + 2 * NOTE_BYTES));
        kept.append(styled, 0..self.gone.start, None);
        kept.push_note(&format!("[{count} chars cut, turn {turn}]"), count);
        // In a diff, the rest of a `+` line must not pass for the rest of a `-` line.
        let text = styled.text();
        let sign = sign_at(text, self.gone.end);
        if self.gone.end < text.len() && sign != sign_at(text, self.gone.start) {
            kept.push(&if text[..self.gone.end].ends_with('\n') { "\n".into() } else { format!("\n{sign}...") }, None);
        }
        kept.append(styled, self.gone.end..styled.len(), None);
        kept
    }
}

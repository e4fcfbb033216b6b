//! Says it once: prints a long repeat in tool traffic as a reference to the turn that shows it.
//!
//! Only text that this very plan has already printed in full is referred to. So a reference never dangles, and later
//! turns never change how an earlier one is printed.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::styled::{Ink, Styled};
use crate::transcript::{Entry, Kind};

/// A reference must save this many bytes, or looking it up is not worth the reader's trouble.
const LEAST_SAVED: usize = 48;

/// A run of lines is found again by its first line, which is printed. A shorter one is too likely to stand elsewhere.
const LEAST_ANCHOR: usize = 10;

/// What is printed of one long repeated line.
const LINE_ANCHOR_CHARS: usize = 40;

#[derive(Clone, Copy)]
struct Line<'a> {
    /// Without the sign that a diff puts first.
    text: &'a str,
    sign: Option<u8>,
    entry: &'a Entry,
}

#[derive(Default)]
pub(super) struct Folder<'a> {
    /// Lines printed in full, in order. `None` separates lines that were not adjacent.
    shown: Vec<Option<Line<'a>>>,
    /// How many of them are in `places`.
    indexed: usize,
    /// The first and the latest place of each line that can open a run.
    places: FxHashMap<&'a str, [usize; 2]>,
    outputs: FxHashMap<u64, &'a Entry>,
    /// One-line results of edits, by their words without the numbers.
    receipts: FxHashMap<Vec<&'a str>, &'a Entry>,
    /// Whether the entry before this one was an edit.
    after_edit: bool,
    /// The lines of the entry in hand, with their place in it. `None` for a line that holds a cut.
    lines: Vec<(Range<usize>, Option<Line<'a>>)>,
}

fn place_of(entry: &Entry) -> String {
    match entry.call_number {
        0 => format!("turn {}", entry.turn),
        call => format!("turn {}, call {call}", entry.turn),
    }
}

/// Names an entry, as a turn's words, its call and its output can each hold another version of the same lines.
fn entry_of(entry: &Entry) -> String {
    match (entry.kind, entry.call_number) {
        (Kind::Call, 1..) => place_of(entry),
        (Kind::Call, _) => place_of(entry) + " call",
        _ => place_of(entry) + " out",
    }
}

/// Whether a reader who looks for `anchor` in an entry finds exactly one place.
fn stands_once(anchor: &str, entry: &Entry) -> bool {
    entry.text.text().matches(anchor.trim()).nth(1).is_none()
}

impl<'a> Folder<'a> {
    fn split(&mut self, entry: &'a Entry) {
        let text = entry.text.text();
        self.lines.clear();
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]) {
            let range = std::mem::replace(&mut start, end + 1)..end;
            let whole = &text[range.clone()];
            let sign = whole.bytes().next().filter(|sign| entry.is_diff && b"+- ".contains(sign));
            let line = Line { text: &whole[usize::from(sign.is_some())..], sign, entry };
            let has_note = entry.text.spans_in(&range).iter().any(|span| span.ink == Ink::Note);
            self.lines.push((range, (!has_note).then_some(line)));
        }
    }

    /// The longest run of shown lines that the lines from `first` on repeat: its source, and its length.
    fn longest_repeat(&self, first: usize) -> Option<(&'a Entry, usize)> {
        let line = self.lines[first].1?;
        let runs = self.places.get(line.text)?.iter().filter_map(|&place| {
            let source = self.shown[place]?;
            let pairs = self.lines[first..].iter().zip(&self.shown[place..]);
            let same = |((_, here), there): &(&(_, Option<Line>), &Option<Line>)| {
                here.zip(**there).is_some_and(|(here, there)| {
                    here.text == there.text && here.sign == line.sign && there.sign == source.sign
                })
            };
            Some((source.entry, pairs.take_while(same).count()))
        });
        runs.max_by_key(|(_, length)| *length)
    }

    /// Where a reference from line `first` on would start, the lines that it covers, and its note.
    fn reference(&self, first: usize) -> Option<(usize, usize, String)> {
        let (range, line) = (&self.lines[first].0, self.lines[first].1?);
        let is_copy =
            |(_, next): &&(_, Option<Line>)| next.is_some_and(|next| (next.text, next.sign) == (line.text, line.sign));
        let copies = self.lines[first..].iter().take_while(is_copy).count();
        if (copies - 1) * (range.len() + 1) >= LEAST_SAVED {
            return Some((range.end, copies, format!("[this line {copies} times]")));
        }
        let (source, length) = self.longest_repeat(first)?;
        let end = self.lines[first + length - 1].0.end;
        let anchor = crate::first_chars(line.text, LINE_ANCHOR_CHARS);
        let anchor_end = range.end - line.text.len() + anchor.len();
        let more = || format!("{} more line{}", length - 1, if length == 2 { "" } else { "s" });
        if range.end - anchor_end >= LEAST_SAVED && stands_once(anchor, source) {
            let lines = if length > 1 { format!(" and {}", more()) } else { String::new() };
            return Some((anchor_end, length, format!("[rest{lines} as in {}]", entry_of(source))));
        }
        (end - range.end >= LEAST_SAVED && stands_once(line.text, source))
            .then(|| (range.end, length, format!("[{} as in {}]", more(), entry_of(source))))
    }

    /// An editing tool answers each edit with the same sentence, and only its numbers are news.
    fn receipt(&mut self, entry: &'a Entry) -> Option<String> {
        let text = Some(entry.text.text()).filter(|text| entry.label == "out" && !text.contains('\n'))?;
        let words = text.split(|c: char| c.is_ascii_digit()).filter(|words| !words.is_empty());
        let numbers: Vec<&str> =
            text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty()).collect();
        let earlier = *self.receipts.entry(words.collect()).or_insert(entry);
        let with = if numbers.is_empty() { String::new() } else { format!(" with {}", numbers.join(", ")) };
        let note = format!("[as {}{with}]", place_of(earlier));
        (!std::ptr::eq(earlier, entry) && note.len() * 2 <= text.len()).then_some(note)
    }

    /// Appends a call or an output that is shown whole.
    pub fn append(&mut self, out: &mut Styled, entry: &'a Entry, ink: Option<Ink>) {
        if std::mem::replace(&mut self.after_edit, entry.is_diff)
            && let Some(note) = self.receipt(entry)
        {
            return out.push_note(&note, 0);
        }
        if entry.kind == Kind::Output && entry.uncut_hash != 0 && entry.text.len() >= LEAST_SAVED {
            let earlier = *self.outputs.entry(entry.uncut_hash).or_insert(entry);
            let opening = |entry: &'a Entry| crate::first_chars(entry.text.text(), LINE_ANCHOR_CHARS);
            if !std::ptr::eq(earlier, entry) && opening(earlier) == opening(entry) {
                return out.push_note(&format!("[same output as {}]", place_of(earlier)), 0);
            }
        }
        self.split(entry);
        let (mut done, mut next) = (0, 0);
        while next < self.lines.len() {
            if let Some((start, length, note)) = self.reference(next) {
                out.append(&entry.text, done..start, ink);
                out.push_note(&note, 0);
                next += length;
                done = self.lines[next - 1].0.end;
                self.shown.push(None);
            } else {
                self.shown.push(self.lines[next].1);
                next += 1;
            }
        }
        out.append(&entry.text, done..entry.text.len(), ink);
        self.index();
    }

    /// Makes the entry just printed available to later ones.
    fn index(&mut self) {
        for (place, line) in self.shown.iter().enumerate().skip(self.indexed) {
            if let Some(line) = line.filter(|line| line.text.trim().len() >= LEAST_ANCHOR) {
                self.places.entry(line.text).or_insert([place; 2])[1] = place;
            }
        }
        self.shown.push(None);
        self.indexed = self.shown.len();
    }
}

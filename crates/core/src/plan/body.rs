//! Writes the entries that a rung keeps as one styled text, with a mark at each gap.

use std::ops::Range;

use super::fade::{Fade, Fate};
use super::fold::Folder;
use super::history::History;
use crate::styled::{Ink, Styled};
use crate::transcript::{Entry, Kind, TAG, needs_shaping};

/// How far back a division of the body may move to find a good place.
const BREAK_SLACK_BYTES: usize = 400;

/// Where an entry, or a gap, starts in the body.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub start: usize,
    /// Its first and last turn, which differ only for a gap.
    pub turns: (u32, u32),
    pub entry: Option<&'a Entry>,
    /// The bytes of the entry that the rung cut out.
    pub cut: (usize, usize),
}

pub(super) const UNCUT: (usize, usize) = (0, 0);

/// Lines that glyphs in a row would garble. The body holds a numbered stand-in, and they go out as text.
pub(super) struct Aside {
    pub stand_in: Range<usize>,
    pub text: String,
}

/// Entries that were dropped in a row.
#[derive(Default)]
struct Gap {
    turns: (u32, u32),
    counts: [usize; 6],
}

#[derive(Default)]
pub(super) struct Body<'a> {
    pub text: Styled,
    pub places: Vec<Place<'a>>,
    asides: Vec<Aside>,
    /// Bytes that the asides hold.
    aside_bytes: usize,
}

/// Choices that are not part of a rung.
#[derive(Clone, Copy)]
pub(super) struct Printing {
    pub dim: bool,
    pub fold: bool,
}

/// The label of an entry, with its turn's number where the turn starts.
pub(super) fn tag(number: Option<u32>, label: &str) -> String {
    match number {
        Some(number) => format!("\n{TAG}{number} {label}: "),
        None => format!("\n{TAG}{label}: "),
    }
}

pub(super) fn turn_range((from, to): (u32, u32)) -> String {
    if from == to { from.to_string() } else { format!("{from}-{to}") }
}

impl<'a> Body<'a> {
    /// `None` as soon as it has more than `max_chars` characters.
    pub fn new(history: &History<'a>, fade: &Fade, printing: Printing, max_chars: u64) -> Option<Self> {
        let (mut body, mut folder, mut gap) = (Self::default(), Folder::default(), None::<Gap>);
        let mut chars = 0;
        body.text.text.reserve(history.bytes.min(max_chars as usize));
        for entry in history.entries() {
            if fade.drops(entry) {
                let gap = gap.get_or_insert(Gap { turns: (entry.turn, 0), ..Gap::default() });
                gap.turns.1 = entry.turn;
                gap.counts[entry.kind as usize] += 1;
                continue;
            }
            body.mark_gap(gap.take());
            let fate = fade.fate(entry, history);
            let start = body.open(
                entry.label,
                Place {
                    start: 0,
                    turns: (entry.turn, entry.turn),
                    entry: Some(entry),
                    cut: if let Fate::Shortened(cut) = &fate { (cut.gone.start, cut.gone.end) } else { UNCUT },
                },
            );
            let ink = (printing.dim && entry.kind == Kind::Output).then_some(Ink::Dim);
            match &fate {
                Fate::Shortened(cut) => body.append(&cut.apply(&entry.text, entry.turn), entry.needs_shaping, ink),
                _ if printing.fold && entry.kind <= Kind::Call && !entry.needs_shaping => {
                    folder.append(&mut body.text, entry, ink);
                }
                _ => body.append(&entry.text, entry.needs_shaping, ink),
            }
            chars += body.text.text[start..].chars().count() as u64;
            if chars + body.aside_bytes as u64 / 4 > max_chars {
                return None;
            }
        }
        body.mark_gap(gap);
        Some(body)
    }

    /// Writes a label, and returns where it starts.
    fn open(&mut self, label: &str, place: Place<'a>) -> usize {
        let start = self.text.len();
        let continues = self.places.last().is_some_and(|last| last.turns == place.turns && last.entry.is_some());
        let label = match place.entry {
            Some(_) => tag((!continues).then_some(place.turns.0), label),
            None => tag(None, &format!("{} {label}", turn_range(place.turns))),
        };
        self.text.push(&label, Some(Ink::Tag));
        self.places.push(Place { start, ..place });
        start
    }

    fn mark_gap(&mut self, gap: Option<Gap>) {
        let Some(Gap { turns, counts }) = gap else { return };
        self.open("omitted", Place { start: 0, turns, entry: None, cut: UNCUT });
        let calls = counts[Kind::Call as usize].max(counts[Kind::Output as usize]);
        let [.., replies, summaries, users] = counts;
        let kinds = [
            (users, "user"),
            (summaries, "summary"),
            (replies, "ai"),
            (calls, if calls == 1 { "call" } else { "calls" }),
        ];
        let named: Vec<_> =
            kinds.iter().filter(|(count, _)| *count > 0).map(|(count, kind)| format!("{count} {kind}")).collect();
        self.text.push_note(&format!("[{}]", named.join(", ")), 0);
    }

    fn append(&mut self, text: &Styled, has_asides: bool, ink: Option<Ink>) {
        let mut done = 0;
        if has_asides {
            let lines = text.text().split('\n').scan(0, |start, line| {
                let range = *start..*start + line.len();
                *start = range.end + 1;
                Some((range, needs_shaping(line)))
            });
            let lines: Vec<_> = lines.filter(|(range, _)| !range.is_empty()).collect();
            for run in lines.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1) {
                let range = run[0].0.start..run[run.len() - 1].0.end;
                self.text.append(text, done..range.start, ink);
                let start = self.text.len();
                self.text.push(&format!("text {}", self.asides.len() + 1), Some(Ink::Tag));
                self.aside_bytes += range.len();
                self.asides.push(Aside { stand_in: start..self.text.len(), text: text.text[range.clone()].into() });
                done = range.end;
            }
        }
        self.text.append(text, done..text.len(), ink);
    }

    fn asides_in(&self, range: &Range<usize>) -> impl Iterator<Item = (usize, &Aside)> {
        let first = self.asides.partition_point(|aside| aside.stand_in.start < range.start);
        let end = range.end;
        (first + 1..).zip(&self.asides[first..]).take_while(move |(_, aside)| aside.stand_in.start < end)
    }

    /// A range as real text, with its asides back in place.
    pub fn plain(&self, range: Range<usize>) -> String {
        let text = self.text.text();
        let mut plain = String::with_capacity(range.len());
        // A page can end anywhere, and what follows must not read as a label for starting a block.
        if text[range.clone()].trim_start_matches([' ', '\t']).starts_with(TAG) {
            plain.push('\\');
        }
        let mut done = range.start;
        for (_, aside) in self.asides_in(&range) {
            plain.extend([&text[done..aside.stand_in.start], &aside.text]);
            done = aside.stand_in.end;
        }
        plain + &text[done..range.end]
    }

    /// The asides of a page, as the text that follows it.
    pub fn asides(&self, range: &Range<usize>) -> String {
        self.asides_in(range)
            .flat_map(|(number, aside)| [tag(None, &format!("text {number}")), aside.text.clone()])
            .collect()
    }

    /// A good place to divide the body, at or a little before an offset: between entries, else lines, else words.
    pub fn break_before(&self, offset: usize) -> usize {
        let text = self.text.text();
        let near =
            crate::floor_boundary(text, offset.saturating_sub(BREAK_SLACK_BYTES))..crate::floor_boundary(text, offset);
        let entry = self.places_in(&near).last().map(|place| place.start).filter(|&start| start > near.start);
        let blank = ['\n', ' '].iter().find_map(|&blank| Some(near.start + text[near.clone()].rfind(blank)?));
        let at = entry.or(blank).unwrap_or(near.end);
        self.text.spans_in(&(at..at)).first().filter(|span| span.ink != Ink::Dim).map_or(at, |span| span.start)
    }

    /// The places that overlap a range.
    pub fn places_in(&self, range: &Range<usize>) -> &[Place<'a>] {
        let first = self.places.partition_point(|place| place.start <= range.start).saturating_sub(1);
        &self.places[first..self.places.partition_point(|place| place.start < range.end).max(first)]
    }

    /// The first and last turn in a range.
    pub fn turns_in(&self, range: &Range<usize>) -> (u32, u32) {
        let places = self.places_in(range);
        (places.first().map_or(0, |place| place.turns.0), places.last().map_or(0, |place| place.turns.1))
    }
}

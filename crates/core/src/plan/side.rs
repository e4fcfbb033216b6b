//! The text that follows the pages: what matters too much, or is too easy to misread, to exist only as pixels.
//!
//! Each part is bounded by a share of the body, never of the budget, so that a rung costs the same under any budget.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::body::{Body, UNCUT, tag};
use super::exact::risky_strings;
use super::history::History;
use crate::transcript::{Entry, Kind, TAG, escape};

/// A part's size in bytes: the body's divided by `per`, within `least..=most`, and never over half the body.
fn allowance(body: &Body, per: usize, least: usize, most: usize) -> usize {
    (body.text.len() / per).clamp(least, most).min(body.text.len() / 2)
}

/// The newest text, which stays text.
pub(super) fn newest_bytes(body: &Body) -> usize {
    allowance(body, 100, 600, 3000)
}

fn whole_or_cut(entry: &Entry, bytes: usize, history: &History) -> String {
    let chars = entry.chars * bytes / entry.text.len().max(1);
    let cut = history.style.cut(&entry.text, chars).map(|cut| cut.apply(&entry.text, entry.turn));
    tag(Some(entry.turn), entry.label) + cut.as_ref().unwrap_or(&entry.text).text()
}

/// The user's messages that are on pages, word for word: the latest, the first, then from the newest back.
pub(super) fn pinned_messages(body: &Body, drawn: &[Range<usize>], history: &History) -> String {
    let places = drawn.iter().flat_map(|range| body.places_in(range));
    let mut messages: Vec<&Entry> =
        places.filter_map(|place| place.entry).filter(|entry| entry.label == "user").collect();
    messages.dedup_by(|a, b| std::ptr::eq(*a, *b));
    let found = messages.len();
    let is_end = |entry: &Entry| history.user_ends.contains(&entry.turn);
    messages.sort_by_key(|entry| (!is_end(entry), Reverse(entry.turn)));

    let whole_room = allowance(body, 32, 3000, 24_000);
    let (mut room, mut pinned) = (whole_room, Vec::new());
    for entry in messages {
        // The two ends are cut to fit. Any other is whole or left to its page.
        if is_end(entry) || entry.text.len() + 16 <= room.min(whole_room / 3) {
            let text = whole_or_cut(entry, room.min(whole_room / 2), history);
            room = room.saturating_sub(text.len());
            pinned.push((entry.turn, text));
        }
    }
    pinned.sort_by_key(|(turn, _)| *turn);
    if pinned.is_empty() {
        return String::new();
    }
    let heading = format!("\n{TAG}USER MESSAGES on the pages, as text ({} of {found}):", pinned.len());
    pinned.into_iter().fold(heading, |text, (_, message)| text + &message)
}

/// The latest task list, unless the plan already has it whole as text.
pub(super) fn task_list(body: &Body, drawn: &[Range<usize>], history: &History) -> String {
    let [call, result] = history.task_list else { return String::new() };
    let is_list =
        |entry: Option<&Entry>| entry.is_some_and(|entry| std::ptr::eq(entry, call) || std::ptr::eq(entry, result));
    let whole = body.places.iter().filter(|place| place.cut == UNCUT && is_list(place.entry)).count() == 2;
    let on_pages = drawn.iter().flat_map(|range| body.places_in(range)).any(|place| is_list(place.entry));
    let room = allowance(body, 50, 2100, 4000);
    if (whole && !on_pages) || room < 100 {
        return String::new();
    }
    format!("\n{TAG}TASK LIST, the latest:{}{}", whole_or_cut(call, room, history), whole_or_cut(result, room, history))
}

pub(super) fn risky(entry: &Entry) -> &[Range<usize>] {
    entry.risky.get_or_init(|| risky_strings(entry.text.text()))
}

/// Random-looking strings on the pages: those in the user's words first, and the newest first.
pub(super) fn exact_strings(body: &Body, drawn: &[Range<usize>]) -> String {
    let mut found = Vec::new();
    if let (Some(first), Some(last)) = (drawn.first(), drawn.last()) {
        for place in body.places_in(&(first.start..last.end)) {
            let Some(entry) = place.entry else { continue };
            let shown = risky(entry).iter().filter(|range| range.end <= place.cut.0 || range.start >= place.cut.1);
            found.extend(shown.map(|range| (entry.kind, entry.turn, &entry.text.text()[range.clone()])));
        }
    }
    found.sort_by_key(|&(kind, turn, _): &(Kind, u32, &str)| Reverse((kind, turn)));
    let mut seen = FxHashSet::default();
    found.retain(|(.., text)| seen.insert(*text));

    let mut room = allowance(body, 120, 500, 4000);
    let mut by_turn = BTreeMap::<u32, Vec<&str>>::new();
    for (_, turn, text) in &found {
        if let Some(left) = room.checked_sub(text.len() + if by_turn.contains_key(turn) { 1 } else { 6 }) {
            room = left;
            by_turn.entry(*turn).or_default().push(text);
        }
    }
    let listed: usize = by_turn.values().map(Vec::len).sum();
    if listed == 0 {
        return String::new();
    }
    let heading = format!("\n{TAG}EXACT STRINGS from the pages, by turn ({listed} of {}):", found.len());
    by_turn.iter().fold(heading, |text, (turn, strings)| format!("{text}\n{turn}: {}", strings.join(" ")))
}

/// The files that were read or written, a line for each directory.
pub(super) fn files(body: &Body, history: &History) -> String {
    let mut room = allowance(body, 120, 600, 4000);
    let (mut lines, mut listed) = (Vec::<(&str, String)>::new(), 0);
    for file in &history.files {
        let (directory, name) = file.path.split_at(file.path.rfind(['/', '\\']).map_or(0, |at| at + 1));
        let line = lines.iter().position(|(known, _)| *known == directory);
        let Some(left) = room.checked_sub(name.len() + 9 + line.map_or(directory.len() + 2, |_| 0)) else { break };
        (room, listed) = (left, listed + 1);
        let at = line.unwrap_or(lines.len());
        match line {
            Some(_) => lines[at].1.push(','),
            None => lines.push((directory, format!("\n{}", if directory.is_empty() { "./" } else { directory }))),
        }
        let mark = match (file.read, file.wrote) {
            (true, true) => "RW",
            (_, true) => "Write",
            _ => "Read",
        };
        let _ = write!(lines[at].1, " {name} ({mark})");
    }
    if listed == 0 {
        return String::new();
    }
    let count =
        if listed < history.files.len() { format!(" ({listed} of {})", history.files.len()) } else { String::new() };
    let lines: String = lines.into_iter().map(|(_, line)| line).collect();
    format!("\n{TAG}FILES{count}:{}", escape(&lines))
}

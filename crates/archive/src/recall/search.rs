//! Finds a query in a turn: exactly, or as it may have been misread from a frame.

use std::ops::Range;

use memchr::memmem::Finder;
use snapcompact_core::message::OWN_WORDS;
use snapcompact_core::{first_chars, floor_boundary, resolve_terminal, resolve_written};

use super::turn::Turn;

/// From this length a near match may also have one character wrong, missing or added.
const LONG_QUERY: usize = 8;

/// Bytes shown on each side of a hit, and of each neighbouring line.
const CONTEXT_BYTES: usize = 160;

/// Makes characters that are misread for each other equal. Each byte stays one byte, so offsets hold.
fn blur(bytes: &[u8]) -> Vec<u8> {
    const TABLE: [u8; 256] = {
        let mut table = [0; 256];
        let mut byte = 0;
        while byte < 256 {
            table[byte] = match (byte as u8).to_ascii_lowercase() {
                b'0' => b'o',
                b'1' | b'i' | b'|' => b'l',
                b'2' => b'z',
                b'5' => b's',
                b'6' | b'8' => b'b',
                b'9' | b'q' => b'g',
                b'_' => b'-',
                other => other,
            };
            byte += 1;
        }
        table
    };
    bytes.iter().map(|&byte| TABLE[usize::from(byte)]).collect()
}

/// The length of the start of `text` that equals `query` but for at most one edit.
fn one_edit(text: &[u8], query: &[u8]) -> Option<usize> {
    let same = text.iter().zip(query).take_while(|(a, b)| a == b).count();
    if same == query.len() {
        return Some(same);
    }
    [(1, 1), (1, 0), (0, 1)].into_iter().find_map(|(skip_text, skip_query)| {
        let rest = &query[same + skip_query..];
        text.get(same + skip_text..)?.starts_with(rest).then_some(same + skip_text + rest.len())
    })
}

pub(super) struct Matcher {
    query: Vec<u8>,
    near: bool,
    /// Pieces of the query, one of which is in any match, and where each starts in the query.
    pieces: Vec<(usize, Finder<'static>)>,
    /// For each piece, a part that stored JSON holds just as it is.
    literals: Vec<Finder<'static>>,
}

/// A line that matched.
pub(super) struct Hit {
    pub line: usize,
    pub report: String,
}

impl Matcher {
    pub fn new(query: &str, near: bool) -> Self {
        let [query, own_words] = [query, OWN_WORDS].map(|text| if near { blur(text.as_bytes()) } else { text.into() });
        // One edit leaves one half of the query whole.
        let half = if near && query.len() >= LONG_QUERY { query.len() / 2 } else { query.len() };
        let pieces = [(0, &query[..half]), (half, &query[half..])].into_iter().filter(|(_, piece)| !piece.is_empty());
        let literal = |piece: &[u8]| {
            let parts = piece.split(|byte| byte.is_ascii_control() || b"\"\\ :.[]()".contains(byte));
            let stored = parts.filter(|part| memchr::memmem::find(&own_words, part).is_none());
            Finder::new(stored.max_by_key(|part| part.len()).unwrap_or_default()).into_owned()
        };
        Self {
            literals: pieces.clone().map(|(_, piece)| literal(piece)).collect(),
            pieces: pieces.map(|(at, piece)| (at, Finder::new(piece).into_owned())).collect(),
            query,
            near,
        }
    }

    /// Whether a stored message can hold a match. It runs at the speed of memory, and spares most of them a parse.
    pub fn may_match(&self, json: &[u8]) -> bool {
        let blurred = self.near.then(|| blur(json));
        // Terminal escapes and decomposed accents can split what the reader saw as one word.
        self.literals.iter().any(|literal| literal.find(blurred.as_deref().unwrap_or(json)).is_some())
            || [br"\u", br"\b"].iter().any(|escape| memchr::memmem::find(json, *escape).is_some())
            || (!self.query.is_ascii() && !json.is_ascii())
    }

    /// The first match that starts at or after `from`.
    fn find(&self, text: &[u8], from: usize) -> Option<Range<usize>> {
        if let [(_, whole)] = &self.pieces[..] {
            return whole.find(&text[from..]).map(|at| from + at..from + at + self.query.len());
        }
        let confirm = |at: usize| {
            [at, at.saturating_sub(1), at + 1].into_iter().find_map(|start| {
                Some(start..start + one_edit(text.get(start..).filter(|_| start >= from)?, &self.query)?)
            })
        };
        let found = self.pieces.iter().filter_map(|(offset, piece)| {
            piece.find_iter(&text[from..]).find_map(|at| confirm((from + at).saturating_sub(*offset)))
        });
        found.min_by_key(|range| range.start)
    }

    /// Each matching line of a text that starts at line `line`, with the match.
    fn lines<'a>(&'a self, text: &'a str, mut line: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let blurred = self.near.then(|| blur(text.as_bytes()));
        let mut next = Some(0);
        std::iter::from_fn(move || {
            let from = next?;
            let found = self.find(blurred.as_deref().unwrap_or(text.as_bytes()), from)?;
            let found = floor_boundary(text, found.start)..floor_boundary(text, found.end);
            line += text[from..found.start].matches('\n').count() + 1;
            next = text[found.start..].find('\n').map(|end| found.start + end + 1);
            Some((line - 1, found))
        })
    }

    /// Up to `limit` matching lines of a turn, from line `first_line` on.
    pub fn hits(&self, turn: &Turn, first_line: usize, limit: usize) -> Vec<Hit> {
        let (mut hits, mut label_line) = (Vec::new(), 1);
        for (label, raw) in turn.parts() {
            // What a frame showed comes first. All three have the same lines.
            let mut texts = vec![resolve_terminal(raw), resolve_written(raw), raw.into()];
            texts.dedup();
            for text in &texts {
                let wanted = self.lines(text, label_line + 1).filter(|(line, _)| *line >= first_line);
                hits.extend(wanted.take(limit).map(|(line, found)| {
                    let place = format!("turn {}, {label}, line {line}:\n", turn.number);
                    Hit { line, report: place + &surroundings(text, &found, line) }
                }));
            }
            label_line += 2 + memchr::memchr_iter(b'\n', raw.as_bytes()).count();
        }
        hits.sort_by_key(|hit| hit.line);
        hits.dedup_by_key(|hit| hit.line);
        hits.truncate(limit);
        hits
    }
}

/// The line of a hit between its neighbours, each numbered and of bounded length.
fn surroundings(text: &str, found: &Range<usize>, line: usize) -> String {
    let start = text[..found.start].rfind('\n').map_or(0, |at| at + 1);
    let end = text[found.start..].find('\n').map_or(text.len(), |at| found.start + at);
    let from = floor_boundary(text, found.start.saturating_sub(CONTEXT_BYTES)).max(start);
    let to = floor_boundary(text, found.end + CONTEXT_BYTES).min(end);
    let dots = |cut: bool| if cut { "…" } else { "" };
    let neighbour = |number: usize, text: &str| {
        let shown = first_chars(text, CONTEXT_BYTES);
        format!("  {number}: {shown}{}\n", dots(shown.len() < text.len()))
    };
    let before = text[..start].strip_suffix('\n').and_then(|text| text.rsplit('\n').next());
    let after = text[end..].strip_prefix('\n').and_then(|text| text.split('\n').next());
    format!(
        "{}> {line}: {}{}{}\n{}",
        before.map(|text| neighbour(line - 1, text)).unwrap_or_default(),
        dots(from > start),
        &text[from..to],
        dots(to < end),
        after.map(|text| neighbour(line + 1, text)).unwrap_or_default()
    )
}

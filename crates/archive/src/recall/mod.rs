//! Lists, reads and searches the exact text behind a checkpoint, a page at a time.

mod search;
mod turn;

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use snapcompact_core::{Error, Result, first_chars, require, resolve_terminal};

use self::search::Matcher;
use self::turn::Turn;
use crate::archive::Archive;
use crate::cache::Cache;
use crate::checkpoint::Link;
use crate::segment::{Line, Segment};
use crate::store::Stamp;

const PAGE_LINES: usize = 200;

/// In UTF-16 units, as JavaScript counts them.
const PAGE_CHARS: usize = 20_000;

const MAX_QUERY_CHARS: usize = 2000;
const NEAR_MATCHES: usize = 10;

/// The segments last read, so that paging through a large one does not hash it again for each page.
static SEGMENTS: Cache<(Arc<Segment>, Option<Stamp>)> = Cache::new(8 << 20);

/// The long turns last read, so that paging through one does not parse it again for each page.
static TURNS: Cache<Arc<Turn>> = Cache::new(1 << 20);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    List,
    Read,
    Search,
}

/// What to recall. `lib/types.ts` documents the fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Request {
    action: Action,
    #[serde(skip_serializing_if = "Option::is_none")]
    query: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    turn: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    from_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    to_line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cursor: Option<String>,
}

/// One page of an answer.
#[derive(Debug, Serialize)]
pub struct Recalled {
    /// At most 200 lines and 20,000 characters.
    pub text: String,
    /// For a search, whether the query itself was found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<bool>,
    /// The request for the following page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<Request>,
}

/// A turn, and a place in it: a byte for `read`, a line for `search`.
type Cursor = (u32, usize);

#[derive(Default)]
struct Sheet {
    text: String,
    breaks: usize,
    chars: usize,
}

impl Sheet {
    /// The longest start of a text that still fits. It ends after a line where it can.
    fn fitting<'a>(&self, text: &'a str) -> &'a str {
        let (mut breaks, mut chars) = (self.breaks, self.chars);
        let too_much = text.char_indices().find(|(_, c)| {
            chars += c.len_utf16();
            breaks += usize::from(*c == '\n');
            chars > PAGE_CHARS || breaks >= PAGE_LINES
        });
        let Some((end, _)) = too_much else { return text };
        &text[..text[..end].rfind('\n').map_or(if self.text.is_empty() { end } else { 0 }, |at| at + 1)]
    }

    fn add(&mut self, text: &str) {
        self.text.push_str(text);
        self.breaks += text.matches('\n').count();
        self.chars += text.encode_utf16().count();
    }

    /// Adds all of a text, or stops at `here`.
    fn add_whole(&mut self, text: &str, here: Cursor) -> ControlFlow<Cursor> {
        if self.fitting(text).len() < text.len() {
            return ControlFlow::Break(here);
        }
        self.add(text);
        ControlFlow::Continue(())
    }
}

impl Request {
    /// The turns that are still to be visited, and the place in the first of them.
    fn scope(&self, last_turn: u32) -> Result<(RangeInclusive<u32>, usize)> {
        let (from, to) = (self.turn.or(self.from).unwrap_or(1), self.turn.or(self.to).unwrap_or(last_turn));
        require!(
            (1..=last_turn.max(1)).contains(&from),
            "turn {from} is not in the archive, which has turns 1 to {last_turn}"
        );
        require!(to >= from || last_turn == 0, "the range ends at turn {to}, before it starts at {from}");
        if self.from_line.or(self.to_line).is_some() {
            require!(self.action == Action::Read && from == to, "fromLine and toLine are for reading one turn");
            let first = self.from_line.unwrap_or(1);
            require!(
                first >= 1 && self.to_line.is_none_or(|last| last >= first),
                "lines count from 1, and toLine is the last"
            );
        }
        let Some(cursor) = self.cursor.as_deref().filter(|cursor| !cursor.is_empty()) else {
            return Ok((from..=to, 0));
        };
        let parsed = cursor.split_once(':').and_then(|(turn, place)| turn.parse().ok().zip(place.parse().ok()));
        let (turn, place) = parsed.filter(|(turn, _)| (from..=to).contains(turn)).ok_or_else(bad_cursor)?;
        Ok((turn..=to, place))
    }

    /// The requested lines of a turn.
    fn lines_of<'a>(&self, text: &'a str) -> Result<&'a str> {
        let starts = || [0].into_iter().chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        let first = self.from_line.unwrap_or(1);
        let start = starts().nth(first - 1).filter(|&start| first == 1 || start < text.len());
        require!(start.is_some(), "fromLine is {first}, and the turn has {} lines", starts().count() - 1);
        Ok(&text[start.unwrap_or(0)..self.to_line.and_then(|last| starts().nth(last)).unwrap_or(text.len())])
    }
}

fn bad_cursor() -> Error {
    Error::InvalidArgument("the cursor is not one that this request gave; pass `next` as it came".into())
}

/// A turn's labels, its length and its first words.
fn summary(turn: &Turn) -> String {
    let mut labels: Vec<&str> = turn.parts().map(|(label, _)| label).take(6).collect();
    labels.dedup();
    let opening = resolve_terminal(turn.parts().next().map_or("", |(_, text)| first_chars(text, 90)));
    let words: Vec<&str> = opening.split_whitespace().collect();
    let lines = turn.text.matches('\n').count();
    format!("{} {} ({lines} lines): {}\n", turn.number, labels.join(", "), words.join(" "))
}

impl Archive<'_> {
    fn segment(&self, link: &Link) -> Result<Arc<Segment>> {
        let stamp = self.store.stamp(link)?.settled();
        if let Some((segment, _)) = SEGMENTS.get(&link.hash).filter(|(_, seen)| seen.is_some() && *seen == stamp) {
            return Ok(segment);
        }
        let segment = Arc::new(self.store.read(link)?);
        SEGMENTS.keep([(link.hash, (segment.clone(), stamp), segment.len())]);
        Ok(segment)
    }

    fn turn(&self, link: &Link, segment: &Segment, lines: &[Line]) -> Result<Arc<Turn>> {
        if lines.iter().map(|line| segment.json(line).len()).sum::<usize>() < 4 * PAGE_CHARS {
            return Turn::read(segment, lines, self.mask).map(Arc::new);
        }
        let key = self.cache_key(&[*link], &lines[0].turn);
        let turn = TURNS.get(&key).map_or_else(|| Turn::read(segment, lines, self.mask).map(Arc::new), Ok)?;
        TURNS.keep([(key, turn.clone(), turn.text.len())]);
        Ok(turn)
    }

    /// Visits the turns in a range, or those that a matcher may match, until the visitor stops at a cursor.
    fn visit(
        &self,
        links: &[Link],
        turns: &RangeInclusive<u32>,
        matcher: Option<&Matcher>,
        mut visitor: impl FnMut(&Turn) -> Result<ControlFlow<Cursor>>,
    ) -> Result<Option<Cursor>> {
        let links: Vec<_> =
            links.iter().filter(|link| link.last_turn >= *turns.start() && link.first_turn <= *turns.end()).collect();
        // Hashing is most of a search, so each core takes a segment.
        let at_once = if matcher.is_some() { rayon::current_num_threads().min(4) } else { 1 };
        let open = |links: &[&Link]| links.par_iter().map(|link| self.segment(link)).collect::<Vec<_>>();
        for (link, segment) in links.iter().zip(links.chunks(at_once).flat_map(open)) {
            let segment = segment?;
            let all: Vec<&[Line]> = segment.turns(turns).collect();
            let read = |lines: &&[Line]| self.turn(link, &segment, lines);
            for batch in all.chunks(if matcher.is_some() { 2048 } else { 1 }) {
                self.cancel.check()?;
                let found: Vec<Arc<Turn>> = match matcher {
                    None => batch.iter().map(read).collect::<Result<_>>()?,
                    Some(matcher) => batch
                        .par_iter()
                        .filter(|lines| lines.iter().any(|line| matcher.may_match(segment.json(line))))
                        .map(read)
                        .filter(|turn| turn.as_ref().map_or(true, |turn| !matcher.hits(turn, 0, 1).is_empty()))
                        .collect::<Result<_>>()?,
                };
                for turn in found {
                    if let ControlFlow::Break(cursor) = visitor(&turn)? {
                        return Ok(Some(cursor));
                    }
                }
            }
        }
        Ok(None)
    }

    /// Says that a search found nothing, and offers what the query may have been misread from.
    fn near_matches(&self, links: &[Link], turns: &RangeInclusive<u32>, query: &str) -> Result<String> {
        let (matcher, mut sheet, mut found) = (Matcher::new(query, true), Sheet::default(), 0);
        sheet.add("No exact match. These differ from the query only in case, look-alike characters or one edit:\n");
        self.visit(links, turns, Some(&matcher), |turn| {
            for hit in matcher.hits(turn, 0, NEAR_MATCHES - found) {
                found += usize::from(sheet.add_whole(&hit.report, (0, 0)).is_continue());
            }
            Ok(if found < NEAR_MATCHES { ControlFlow::Continue(()) } else { ControlFlow::Break((0, 0)) })
        })?;
        Ok(if found > 0 { sheet.text } else { "No match, and no near match.\n".into() })
    }

    /// Answers a request from this checkpoint's history alone.
    pub fn recall(&self, checkpoint: &Value, request: Request) -> Result<Recalled> {
        let (checkpoint, _) = self.open(checkpoint)?;
        let (links, (turns, place)) = (&checkpoint.links, request.scope(checkpoint.last_turn())?);
        let place_in = |turn: &Turn| if turn.number == *turns.start() { place } else { 0 };
        let (mut sheet, mut found) = (Sheet::default(), None);
        let stop = match request.action {
            Action::List => {
                self.visit(links, &turns, None, |turn| Ok(sheet.add_whole(&summary(turn), (turn.number, 0))))?
            }
            Action::Read => self.visit(links, &turns, None, |turn| {
                let rest = request.lines_of(&turn.text)?.get(place_in(turn)..).ok_or_else(bad_cursor)?;
                let taken = sheet.fitting(rest);
                sheet.add(taken);
                let here = (turn.number, place_in(turn) + taken.len());
                Ok(if taken.len() < rest.len() { ControlFlow::Break(here) } else { ControlFlow::Continue(()) })
            })?,
            Action::Search => {
                let query = request.query.as_deref().unwrap_or_default();
                require!(
                    (1..=MAX_QUERY_CHARS).contains(&query.chars().count()),
                    "search needs a query of 1 to 2,000 characters"
                );
                let matcher = Matcher::new(query, false);
                let stop = self.visit(links, &turns, Some(&matcher), |turn| {
                    let hits = matcher.hits(turn, place_in(turn), PAGE_LINES);
                    Ok(hits.iter().try_for_each(|hit| sheet.add_whole(&hit.report, (turn.number, hit.line))))
                })?;
                found = Some(!sheet.text.is_empty());
                if sheet.text.is_empty() {
                    sheet.text = self.near_matches(links, &turns, query)?;
                }
                stop
            }
        };
        let next = stop.map(|(turn, place)| Request { cursor: Some(format!("{turn}:{place}")), ..request });
        Ok(Recalled { text: sheet.text, found, next })
    }
}

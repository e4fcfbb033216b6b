//! One rung of the ladder, laid out as blocks and priced.

use std::ops::Range;

use super::body::{Body, turn_range};
use super::fade::Fade;
use super::guide::guide;
use super::{Block, Limits, Planner, side};
use crate::Result;
use crate::draw::{Layout, NOTICE, Page, Sheet};
use crate::reader::Weight;
use crate::transcript::{BOUNDARY, Picture, TAG};

/// The oldest text, which stays text. It is the same under every budget, so that the pages after it are too.
const OLDEST_BYTES: usize = 800;

/// What a provider adds around a block, in tokens.
const BLOCK_TOKENS: u64 = 3;

/// Blocks in reading order, and what they cost.
#[derive(Default)]
pub(super) struct Draft {
    pub blocks: Vec<Block>,
    pub tokens: u64,
    /// The part of that which is text.
    text_tokens: u64,
    /// What it would cost with no page.
    pub transcript_tokens: u64,
    /// The guess at its pages' base64, before any correction.
    pub page_bytes: u64,
    /// The length of the entries that it shows.
    pub body_bytes: usize,
}

/// A sheet, and the layout that it was filled in. Without one, it is cheaper as text.
type Leaf<'a> = (Sheet, Option<&'a Layout>);

struct Drafter<'a> {
    planner: &'a Planner<'a>,
    body: Body<'a>,
    pictures: &'a [&'a Picture],
    faded: bool,
}

impl Draft {
    fn add_text(&mut self, text: &str) {
        match self.blocks.last_mut() {
            _ if text.is_empty() => {}
            Some(Block::Text(last)) => last.push_str(text),
            _ => self.blocks.push(Block::Text(text.strip_prefix('\n').unwrap_or(text).into())),
        }
    }

    fn priced(mut self, planner: &Planner) -> Self {
        // A provider rejects a text block of only white space.
        self.blocks.retain(|block| !matches!(block, Block::Text(text) if text.trim().is_empty()));
        for block in &self.blocks {
            match block {
                Block::Text(text) => self.text_tokens += planner.reader.text_tokens(Weight::of(text)) + BLOCK_TOKENS,
                Block::Page(Page { tokens, .. }) | Block::Picture(_, tokens) => self.tokens += tokens + BLOCK_TOKENS,
            }
        }
        self.tokens += self.text_tokens;
        self
    }

    /// Lays a rung out in the cheapest way that fits the limits. `None` when no way does.
    pub fn new(planner: &Planner, rung: usize, limits: &Limits) -> Result<Option<Self>> {
        let history = &planner.history;
        let fade = Fade::at(rung, history);
        let pictures = &history.pictures[fade.pictures_dropped..];
        let picture_bytes: u64 = pictures.iter().map(|picture| picture.data.len() as u64).sum();
        let (Some(frames), Some(bytes)) =
            (limits.frames.checked_sub(pictures.len() as u64), limits.bytes.checked_sub(picture_bytes))
        else {
            return Ok(None);
        };
        let limits = Limits { frames, bytes, ..*limits };
        let Some(body) = Body::new(history, &fade, planner.printing, planner.max_chars(&limits)) else {
            return Ok(None);
        };
        let drafter = Drafter { planner, body, pictures, faded: rung >= Fade::first_lossy_rung(history) };

        let (paginated, as_text) = rayon::join(
            || drafter.paginate(fade.dense, &limits),
            || {
                // The index of exact strings needs these, and the second core is free now.
                for entry in drafter.body.places.iter().filter_map(|place| place.entry).filter(|_| limits.frames > 0) {
                    side::risky(entry);
                }
                drafter.assemble(&[])
            },
        );
        let (leaves, overflows) = paginated?;
        // Text that stands in for missing frames has a limit even when the caller gave none.
        let max_tokens = if overflows { limits.overflow_tokens() } else { limits.tokens.unwrap_or(u64::MAX) };
        let (transcript_tokens, body_bytes) = (as_text.tokens, drafter.body.text.len());
        let with_pages = leaves.iter().any(|(_, layout)| layout.is_some()).then(|| drafter.assemble(&leaves));
        let best = with_pages.filter(|draft| draft.tokens < as_text.tokens).unwrap_or(as_text);
        let fits = best.tokens <= max_tokens && (!overflows || best.text_tokens <= limits.text);
        Ok(fits.then_some(Self { transcript_tokens, body_bytes, ..best }))
    }
}

impl<'a> Drafter<'a> {
    /// The part of the body between the oldest and the newest text.
    fn middle(&self) -> Range<usize> {
        let start = self.body.break_before(OLDEST_BYTES);
        start..self.body.break_before(self.body.text.len() - side::newest_bytes(&self.body)).max(start)
    }

    /// Fills sheets from the oldest text on, and tells whether a limit ended them before the newest text did.
    fn paginate(&self, dense: bool, limits: &Limits) -> Result<(Vec<Leaf<'a>>, bool)> {
        let Planner { reader, layout, dense_layout, cancel, .. } = self.planner;
        let (middle, body) = (self.middle(), &self.body);
        let (mut leaves, mut at, mut bytes) = (Vec::<Leaf>::new(), middle.start, 0);
        while at < middle.end {
            cancel.check()?;
            if leaves.len() as u64 == limits.frames {
                return Ok((leaves, true));
            }
            // The first page and the last keep the large type.
            let page_bytes = leaves.first().map_or(usize::MAX, |(first, _)| first.range.len());
            let dense = dense_layout.as_ref().filter(|_| dense && middle.end - at > page_bytes);
            let end = dense.map_or(middle.end, |_| body.break_before(middle.end - page_bytes / 8));
            let layout = dense.unwrap_or(layout);
            let sheet = layout.fill(&body.text, at..if end > at { end } else { middle.end }, "")?;
            let text_tokens = |text: &str| reader.text_tokens(Weight::of(text));
            let as_page =
                reader.frame_tokens(reader.edge_px, sheet.height_px) + text_tokens(&body.asides(&sheet.range));
            let drawn = as_page + BLOCK_TOKENS < text_tokens(&body.plain(sheet.range.clone()));
            bytes += if drawn { sheet.bytes } else { 0 };
            if bytes as f64 * limits.bytes_per_guess > limits.bytes as f64 {
                return Ok((leaves, true));
            }
            at = sheet.range.end;
            leaves.push((sheet, drawn.then_some(layout)));
        }
        Ok((leaves, false))
    }

    /// Orders the blocks: what stays the same from one compaction to the next comes first.
    fn assemble(&self, leaves: &[Leaf]) -> Draft {
        let Self { planner, body, .. } = self;
        let history = &planner.history;
        let pages: Vec<_> = leaves.iter().filter_map(|(sheet, layout)| Some((sheet, (*layout)?))).collect();
        let drawn: Vec<_> = pages.iter().map(|(sheet, _)| sheet.range.clone()).collect();
        let shape = (!pages.is_empty()).then_some(&planner.reader.shape);

        let mut draft = Draft::default();
        draft.add_text(&guide(history.style, planner.recall_tool, shape, planner.printing.dim));
        let mut done = 0;
        for (number, (sheet, layout)) in (1..).zip(&pages) {
            draft.add_text(&body.plain(done..sheet.range.start));
            let banner = format!("Page {number}, turns {}. {NOTICE}", turn_range(body.turns_in(&sheet.range)));
            draft.blocks.push(Block::Page(layout.page(&body.text, sheet, banner, &planner.reader)));
            draft.add_text(&body.asides(&sheet.range));
            draft.page_bytes += sheet.bytes;
            done = sheet.range.end;
        }
        if pages.is_empty() {
            done = body.text.len();
            draft.add_text(&body.plain(0..done));
        }
        for &picture in self.pictures {
            draft.add_text(&format!("\n{TAG}IMAGE from turn {}:", picture.turn));
            let tokens = planner.reader.image_tokens(picture.width_px, picture.height_px);
            draft.blocks.push(Block::Picture(picture.clone(), tokens));
        }
        draft.add_text(&side::pinned_messages(body, &drawn, history));
        draft.add_text(&side::task_list(body, &drawn, history));
        draft.add_text(&side::exact_strings(body, &drawn));
        draft.add_text(&side::files(body, history));
        draft.add_text(&self.counts(pages.len()));
        if done < body.text.len() {
            let turn = body.turns_in(&(done..done + 1)).0;
            draft.add_text(&format!("\n{TAG}AFTER THE LAST PAGE, from turn {turn}:"));
            let newest = body.plain(done..body.text.len());
            draft.add_text(if newest.starts_with('\n') { "" } else { "\n" });
            draft.add_text(&newest);
        }
        draft.add_text(&format!("\n</{BOUNDARY}>"));
        draft.priced(planner)
    }

    /// The page total lets a reader notice a frame that a provider dropped.
    fn counts(&self, pages: usize) -> String {
        let pages = match pages {
            0 => String::new(),
            1 => ", 1 page".into(),
            _ => format!(", {pages} pages"),
        };
        let faded = if self.faded { "; older entries were shortened or omitted to fit" } else { "" };
        format!("\n{TAG}COUNTS: {} turns{pages}{faded}.", self.planner.history.last_turn)
    }
}

//! Fits a history to a budget: finds the least that must be given up, and lays the rest out as text and pages.

mod body;
mod draft;
mod exact;
mod fade;
mod fold;
mod guide;
mod history;
mod side;

use self::body::Printing;
use self::draft::Draft;
use self::fade::Fade;
pub use self::fade::Omission;
use self::history::History;
use crate::draw::{Frame, Layout, Page};
use crate::reader::Reader;
use crate::transcript::{Picture, Style, Transcript};
use crate::{Cancel, Error, Options, Result, require};

/// Larger request bodies have met opaque server errors.
const DEFAULT_BYTES: u64 = 3_000_000;

/// Without a token budget, text stands in for missing frames until the plan costs this much.
const DEFAULT_TEXT_TOKENS: u64 = 16_000;

/// Real bytes for each guessed one, on a page of one repeated word and on a page of random characters.
const BEST_BYTES_PER_GUESS: f64 = 0.05;
const WORST_BYTES_PER_GUESS: f64 = 2.5;

/// One piece of a plan.
#[derive(Clone, Debug)]
pub enum Block {
    /// Real text.
    Text(String),
    /// A page to draw.
    Page(Page),
    /// A retired image and its price.
    Picture(Picture, u64),
}

/// What stands in for a history.
#[derive(Debug)]
pub struct Plan {
    /// In reading order.
    pub blocks: Vec<Block>,
    /// The frame of each page, in order, when they were drawn.
    pub frames: Option<Vec<Frame>>,
    /// What the blocks cost.
    pub tokens: u64,
    /// What they would cost with each page sent as text.
    pub transcript_tokens: u64,
    /// What the messages cost as they were.
    pub source_tokens: u64,
    /// What the budget forced out.
    pub omitted: Vec<Omission>,
    /// The number of the last turn.
    pub turns: u32,
    /// The name of the shape.
    pub shape: &'static str,
    /// Whether the price of a frame is a guess.
    pub estimate: bool,
}

/// When a plan's pages are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Drawing {
    /// The caller wants the frames.
    Always,
    /// Only when their real size could break the limit on bytes.
    ToCheckBytes,
}

#[derive(Clone, Copy)]
struct Limits {
    tokens: Option<u64>,
    frames: u64,
    bytes: u64,
    /// Tokens of text in a plan that has run out of frames.
    text: u64,
    /// Real bytes for each guessed one, as far as we know.
    bytes_per_guess: f64,
}

impl Limits {
    fn overflow_tokens(&self) -> u64 {
        self.tokens.unwrap_or(DEFAULT_TEXT_TOKENS)
    }
}

/// Plans one history for one reader.
pub struct Planner<'a> {
    history: History<'a>,
    source_tokens: u64,
    reader: Reader,
    layout: Layout,
    dense_layout: Option<Layout>,
    printing: Printing,
    recall_tool: Option<&'a str>,
    limits: Limits,
    cancel: &'a Cancel,
}

fn pages_of(blocks: &[Block]) -> impl Iterator<Item = &Page> {
    blocks.iter().filter_map(|block| if let Block::Page(page) = block { Some(page) } else { None })
}

impl Plan {
    /// Its pages, in order.
    pub fn pages(&self) -> impl Iterator<Item = &Page> {
        pages_of(&self.blocks)
    }
}

impl<'a> Planner<'a> {
    /// `transcripts` are consecutive, and were printed in `style`.
    pub fn new(
        transcripts: &'a [&'a Transcript],
        style: &'a Style,
        options: &'a Options,
        cancel: &'a Cancel,
    ) -> Result<Self> {
        // The first batch decides, so that a later one never changes the type of pages already sent.
        let reader = Reader::resolve(options)?.for_script(transcripts.first().is_some_and(|first| first.cjk_heavy));
        let layout = |shape| Layout::new(shape, reader.edge_px, reader.step_px());
        let budget = options.budget.unwrap_or_default();
        let recall_tool = options.recall_tool.as_deref();
        let is_name = |name: &str| {
            (1..=64).contains(&name.len()) && name.bytes().all(|b| b.is_ascii_alphanumeric() || b"_-.:".contains(&b))
        };
        require!(recall_tool.is_none_or(is_name), "recallTool is not a tool's name");
        Ok(Self {
            history: History::new(transcripts, style),
            source_tokens: transcripts.iter().map(|part| part.source.measure(&reader).tokens).sum(),
            layout: layout(reader.shape)?,
            dense_layout: reader.dense_shape().map(layout).transpose()?,
            printing: Printing { dim: options.dim_tool_results != Some(false), fold: options.fold != Some(false) },
            limits: Limits {
                tokens: budget.tokens,
                frames: budget.frames.unwrap_or(reader.default_frames()).min(reader.max_images()),
                bytes: budget.bytes.unwrap_or(DEFAULT_BYTES).min(reader.max_request_bytes().unwrap_or(u64::MAX)),
                text: budget.text.unwrap_or(u64::MAX),
                bytes_per_guess: 1.0,
            },
            recall_tool,
            reader,
            cancel,
        })
    }

    /// More characters than any plan within the limits can show, which ends a hopeless draft early.
    fn max_chars(&self, limits: &Limits) -> u64 {
        let page_chars = self.dense_layout.as_ref().unwrap_or(&self.layout).capacity();
        let page_tokens = self.reader.frame_tokens(self.reader.edge_px, self.reader.edge_px);
        let pages = limits.frames.min(limits.tokens.map_or(u64::MAX, |tokens| tokens / page_tokens + 1));
        let by_bytes = limits.bytes as f64 / limits.bytes_per_guess / self.layout.full_page_bytes() as f64;
        (pages.min((by_bytes * 1.3).ceil() as u64).saturating_mul(page_chars))
            .saturating_add(limits.overflow_tokens().min(limits.text).saturating_mul(4))
    }

    /// The lowest rung that fits, and its draft.
    fn search(&self, limits: &Limits) -> Result<(usize, Draft)> {
        let first_lossy = Fade::first_lossy_rung(&self.history);
        // The last of these rungs only changes the type, where the reader has a denser one.
        for rung in 0..first_lossy - usize::from(self.dense_layout.is_none()) {
            if let Some(draft) = Draft::new(self, rung, limits)? {
                return Ok((rung, draft));
            }
        }
        let (mut low, mut high, mut best) = (first_lossy, Fade::last_rung(&self.history) + 1, None);
        // The search ends when the rungs that are still open differ by less than a hundredth of the plan.
        let is_close = |low: usize, (high, draft): &(usize, Draft)| {
            Fade::at(low, &self.history).keeps_at_most(
                draft.body_bytes / 100,
                &Fade::at(*high, &self.history),
                &self.history,
            )
        };
        while low < high && !best.as_ref().is_some_and(|best| is_close(low, best)) {
            let rung = low + (high - low) / 2;
            match Draft::new(self, rung, limits)? {
                Some(draft) => (high, best) = (rung, Some((rung, draft))),
                None => low = rung + 1,
            }
        }
        if let Some(best) = best {
            return Ok(best);
        }
        let (given, name) = (limits.overflow_tokens(), "tokens").min((limits.text, "text"));
        let boundless = Limits { tokens: Some(u64::MAX), text: u64::MAX, ..*limits };
        let least = Draft::new(self, Fade::last_rung(&self.history), &boundless)?.map_or(0, |draft| draft.tokens);
        Err(Error::InvalidArgument(format!(
            "budget.{name} is {given}, too few even to mark the gap; give {least} or more"
        )))
    }

    /// Finds the plan. `draw` may be called more than once, as real sizes correct the guessed ones.
    pub fn plan(&self, drawing: Drawing, draw: impl Fn(&[&Page]) -> Result<Vec<Frame>>) -> Result<Plan> {
        let mut limits = self.limits;
        let mut may_grow = true;
        loop {
            let (rung, draft) = self.search(&limits)?;
            let picture_bytes = draft.blocks.iter().map(|block| match block {
                Block::Picture(picture, _) => picture.data.len() as u64,
                _ => 0,
            });
            let room = (limits.bytes - picture_bytes.sum::<u64>()) as f64;
            let guessed = draft.page_bytes as f64;
            let has_room =
                |bytes: f64, per_guess: f64| bytes + self.layout.full_page_bytes() as f64 * per_guess <= room;
            let was_tight = !has_room(guessed * limits.bytes_per_guess, limits.bytes_per_guess);
            if drawing == Drawing::ToCheckBytes && !was_tight && guessed * WORST_BYTES_PER_GUESS <= room {
                return Ok(self.finish(rung, draft, None));
            }
            let frames = draw(&pages_of(&draft.blocks).collect::<Vec<_>>())?;
            let real = frames.iter().map(|frame| frame.data.len()).sum::<usize>() as f64;
            let measured = if frames.is_empty() { BEST_BYTES_PER_GUESS } else { real / guessed };
            if real > room {
                limits.bytes_per_guess = measured.max(limits.bytes_per_guess) * 1.01;
            } else if was_tight && may_grow && has_room(real, measured) {
                limits.bytes_per_guess = measured * 1.01;
            } else {
                return Ok(self.finish(rung, draft, Some(frames)));
            }
            may_grow = false;
        }
    }

    fn finish(&self, rung: usize, draft: Draft, frames: Option<Vec<Frame>>) -> Plan {
        Plan {
            blocks: draft.blocks,
            frames,
            tokens: draft.tokens,
            transcript_tokens: draft.transcript_tokens,
            source_tokens: self.source_tokens,
            omitted: if rung == 0 { Vec::new() } else { Fade::at(rung, &self.history).omissions(&self.history) },
            turns: self.history.last_turn,
            shape: self.reader.shape_name(),
            estimate: self.reader.is_estimate(),
        }
    }
}

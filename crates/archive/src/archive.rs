//! `compact` and `replay`: from messages to a checkpoint, and from a checkpoint to blocks.

use std::sync::Arc;

use rayon::prelude::*;
use serde_json::{Value, json};
use snapcompact_core::message::parse_line;
use snapcompact_core::{
    Block, Cancel, Drawing, Error, Mask, Options, Plan, Planner, Reader, Result, Style, Transcript, lines,
    read_messages,
};

use crate::cache::Cache;
use crate::checkpoint::{Checkpoint, Link};
use crate::frames::Frames;
use crate::key::Key;
use crate::store::{Stamp, Store, check_size};
use crate::{Hash, segment};

/// Printed segments, with the stamp under which each was last hashed. A further compaction prints only its new text.
static TRANSCRIPTS: Cache<(Arc<Transcript>, Option<Stamp>)> = Cache::new(24 << 20);

/// Finished plans. A host replays before every request.
static PLANS: Cache<Arc<Plan>> = Cache::new(8 << 20);

/// One call's access to a store.
pub struct Archive<'a> {
    /// Where the segments are.
    pub store: &'a Store,
    /// What must not be stored or shown.
    pub mask: &'a Mask,
    /// Stops the call.
    pub cancel: &'a Cancel,
}

/// What [`Archive::compact`] retires.
#[derive(Default)]
pub struct Batch<'a> {
    /// Chunks of JSON lines, a message on each.
    pub messages: Vec<&'a [u8]>,
    /// The checkpoint to extend.
    pub previous: Option<&'a Value>,
    /// An earlier text summary, which goes ahead of the messages.
    pub summary: Option<&'a str>,
    /// Whether to archive even without a gain.
    pub force: bool,
}

/// A plan with its frames.
pub struct Replay {
    /// The blocks and their price.
    pub plan: Arc<Plan>,
    /// What the blocks replace, in tokens.
    pub source_tokens: u64,
    /// How many frames no cache held.
    pub drawn: usize,
}

/// A printed segment, ready for the cache.
type Printed = (Hash, (Arc<Transcript>, Option<Stamp>), usize);

fn transcripts(printed: &[Printed]) -> Vec<&Transcript> {
    printed.iter().map(|(_, (transcript, _), _)| &**transcript).collect()
}

fn plan_bytes(plan: &Plan) -> usize {
    let blocks = plan.blocks.iter().map(|block| match block {
        Block::Text(text) => text.len(),
        Block::Page(page) => page.text.text().len() + size_of_val(page.text.spans()),
        Block::Picture(picture, _) => picture.data.len(),
    });
    blocks.chain(plan.frames.iter().flatten().map(|frame| frame.data.len())).sum::<usize>() + size_of::<Plan>()
}

impl Archive<'_> {
    /// Names what is derived from segments, under some settings and the secrets.
    pub(crate) fn cache_key(&self, links: &[Link], settings: &dyn std::fmt::Debug) -> Hash {
        let spans: Vec<_> = links.iter().map(|link| link.first_turn).collect();
        let settings = format!("{spans:?} {settings:?} {:?}", self.mask.secrets());
        segment::hash(&links.iter().map(|link| &link.hash[..]).chain([settings.as_bytes()]).collect::<Vec<_>>())
    }

    pub(crate) fn open(&self, checkpoint: &Value) -> Result<(Checkpoint, Option<Key>)> {
        let key = self.store.key()?;
        Ok((Checkpoint::verify(checkpoint, key.as_ref())?, key))
    }

    /// Prints each segment, hashing any that may have changed since it was last read. Also gives their size.
    fn load(&self, links: &[Link], style: &Style) -> Result<(Vec<Printed>, u64)> {
        let stamps: Vec<Stamp> = links.iter().map(|link| self.store.stamp(link)).collect::<Result<_>>()?;
        let bytes = stamps.iter().map(|stamp| stamp.bytes).sum();
        let load = |(link, stamp): (&Link, Stamp)| {
            let key = self.cache_key(&[*link], style);
            let stamp = stamp.settled();
            let transcript = match TRANSCRIPTS.get(&key) {
                Some((transcript, seen)) if seen.is_some() && seen == stamp => transcript,
                Some((transcript, _)) => self.store.read(link).map(|_| transcript)?,
                None => {
                    let messages = read_messages(&self.store.read(link)?.messages(), self.mask, self.cancel)?;
                    Arc::new(Transcript::new(&messages, link.first_turn, style, self.cancel)?)
                }
            };
            let bytes = transcript.bytes;
            Ok((key, (transcript, stamp), bytes))
        };
        // Collected first, so that the oldest damage is the one reported.
        let printed: Vec<Result<Printed>> = links.par_iter().zip(stamps).map(load).collect();
        Ok((printed.into_iter().collect::<Result<_>>()?, bytes))
    }

    fn plan(
        &self,
        transcripts: &[&Transcript],
        style: &Style,
        options: &Options,
        frames: &Frames,
    ) -> Result<Arc<Plan>> {
        let planner = Planner::new(transcripts, style, options, self.cancel)?;
        planner.plan(Drawing::Always, |pages| frames.get(pages, self.cancel)).map(Arc::new)
    }

    /// The plan of stored segments, and whether it is new to this process.
    fn stored_plan(
        &self,
        links: &[Link],
        printed: &[Printed],
        style: &Style,
        options: &Options,
        frames: &Frames,
    ) -> Result<(Arc<Plan>, bool)> {
        if let Some(plan) = PLANS.get(&self.cache_key(links, options)) {
            return Ok((plan, false));
        }
        let plan = self.plan(&transcripts(printed), style, options, frames)?;
        self.keep_plan(links, options, &plan);
        Ok((plan, true))
    }

    fn keep_plan(&self, links: &[Link], options: &Options, plan: &Arc<Plan>) {
        PLANS.keep([(self.cache_key(links, options), plan.clone(), plan_bytes(plan))]);
    }

    fn frames(&self, links: &[Link], key: Option<Key>) -> Frames {
        Frames { folder: links.first().and_then(|first| self.store.frame_folder(first)), key, drawn: 0.into() }
    }

    /// Gives the blocks for a checkpoint. An option that is left out takes the value that `compact` had.
    pub fn replay(&self, checkpoint: &Value, options: Options) -> Result<Replay> {
        let (checkpoint, key) = self.open(checkpoint)?;
        let options = options.or(&checkpoint.options);
        let style = Style::new(&options, &Reader::resolve(&options)?, self.mask)?;
        let (printed, _) = self.load(&checkpoint.links, &style)?;
        let frames = self.frames(&checkpoint.links, key);
        let (plan, is_new) = self.stored_plan(&checkpoint.links, &printed, &style, &options, &frames)?;
        TRANSCRIPTS.keep(printed);
        if is_new {
            frames.save(&plan);
        }
        Ok(Replay { source_tokens: plan.source_tokens, plan, drawn: frames.drawn.into_inner() })
    }

    /// The messages with their secrets masked, as lines. A secret that is never stored cannot leak from the store.
    fn masked(&self, chunks: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        let mask = |(index, line): (usize, &[u8])| {
            self.cancel.check()?;
            Ok(format!("{}\n", parse_line(line, index, self.mask)?).into_bytes())
        };
        let masked: Vec<Vec<u8>> =
            lines(chunks.iter().copied()).into_par_iter().enumerate().map(mask).collect::<Result<_>>()?;
        Ok(masked.chunks(1024).map(<[_]>::concat).collect())
    }

    /// Archives a batch, and returns the signed checkpoint with the blocks for all of its history.
    ///
    /// Nothing is written before the gain is known, and the segment is durable before the checkpoint exists.
    pub fn compact(&self, batch: Batch, mut options: Options) -> Result<(Value, Replay)> {
        let (previous, key) = match batch.previous {
            Some(previous) => self.open(previous)?,
            None => (Checkpoint::default(), self.store.key()?),
        };
        options = options.or(&previous.options);
        options.cwd = options.cwd.map(|cwd| self.mask.apply(&cwd).into_owned());
        let reader = Reader::resolve(&options)?;
        let style = Style::new(&options, &reader, self.mask)?;
        let (mut printed, stored_bytes) = self.load(&previous.links, &style)?;

        let summary = batch.summary.filter(|summary| !summary.trim().is_empty());
        let summary =
            summary.map(|summary| format!("{}\n", json!({ "role": "compactionSummary", "summary": summary })));
        let mut chunks: Vec<&[u8]> = summary.iter().map(String::as_bytes).chain(batch.messages).collect();
        check_size(stored_bytes + chunks.iter().map(|chunk| chunk.len() as u64).sum::<u64>())?;
        let masked = if self.mask.is_empty() { None } else { Some(self.masked(&chunks)?) };
        if let Some(masked) = &masked {
            chunks = masked.iter().map(Vec::as_slice).collect();
        }
        let first_turn = previous.last_turn() + 1;
        let messages = read_messages(&lines(chunks.iter().copied()), &Mask::default(), self.cancel)?;
        let transcript = Transcript::new(&messages, first_turn, &style, self.cancel)?;

        // What the previous checkpoint costs now is part of what the new one replaces.
        let same_reader = |options: &Options| Options { budget: None, recall_tool: None, ..options.clone() };
        let previous_tokens = if previous.links.is_empty() || same_reader(&options) == same_reader(&previous.options) {
            previous.tokens
        } else {
            let as_before = Options { budget: previous.options.budget, ..options.clone() };
            let frames = self.frames(&previous.links, key.clone());
            self.stored_plan(&previous.links, &printed, &style, &as_before, &frames)?.0.tokens
        };
        let source_tokens = previous_tokens + transcript.source.measure(&reader).tokens;

        let header = segment::header(&transcript.message_turns);
        chunks.insert(0, &header);
        let adds_turns = transcript.last_turn >= first_turn;
        let frames = self.frames(&previous.links, key);
        let mut all = transcripts(&printed);
        all.extend(adds_turns.then_some(&transcript));
        // Planning starts on one core, so the other has time for these.
        let (plan, hash) = rayon::join(
            || self.plan(&all, &style, &options, &frames),
            || {
                drop(messages);
                segment::hash(&chunks)
            },
        );
        let plan = plan?;
        if plan.tokens >= source_tokens && !batch.force {
            return Err(Error::NoGain { tokens: plan.tokens, source_tokens });
        }

        self.cancel.check()?;
        let key = self.store.key_or_new()?;
        let mut links = previous.links;
        if adds_turns {
            let (link, bytes) = (Link { hash, first_turn, last_turn: transcript.last_turn }, transcript.bytes);
            links.push(link);
            printed.push((self.cache_key(&[link], &style), (Arc::new(transcript), None), bytes));
        }
        let write = || if adds_turns { self.store.write(&hash, &chunks) } else { Ok(()) };
        rayon::join(write, || self.frames(&links, Some(key.clone())).save(&plan)).0?;
        TRANSCRIPTS.keep(printed);
        self.keep_plan(&links, &options, &plan);
        let checkpoint = Checkpoint { links, tokens: plan.tokens, options }.sign(&key);
        Ok((checkpoint, Replay { plan, source_tokens, drawn: frames.drawn.into_inner() }))
    }
}

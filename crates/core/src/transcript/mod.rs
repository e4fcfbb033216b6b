//! Turns messages into entries: labelled, lean and capped, but not yet fitted to any budget.

mod call;
mod cut;
mod files;
mod script;
mod shorten;
mod source;
mod style;
mod terminal;

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use serde::Serialize;

pub(crate) use self::cut::Cut;
pub(crate) use self::files::Access;
pub(crate) use self::script::{is_cjk_heavy, needs_shaping};
pub(crate) use self::shorten::{BOUNDARY, ROOT, TAG, escape};
pub use self::source::{Measure, Source};
pub use self::style::Style;
pub use self::terminal::{resolve_terminal, resolve_written};
use crate::message::turns::{self, Item, Turn};
use crate::message::{Call, Image, Message, Output, Voice};
use crate::styled::Styled;
use crate::{Cancel, Result};

/// How many of the newest images a plan carries.
pub(crate) const CARRIED_IMAGES: usize = 4;

/// What an entry is worth. When the budget is short, kinds are given up in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Kind {
    /// A picture that could have been carried along.
    Image,
    /// A tool's result.
    Output,
    /// A tool call.
    Call,
    /// The model's words, and the host's.
    Assistant,
    /// An earlier summary.
    Summary,
    /// The user's words.
    User,
}

/// One labelled piece of a transcript.
#[derive(Debug)]
pub(crate) struct Entry {
    pub turn: u32,
    pub kind: Kind,
    pub label: &'static str,
    pub text: Styled,
    pub chars: usize,
    /// Which call of its turn it belongs to, from 1. 0 when the turn has only one.
    pub call_number: u32,
    /// A hash of an output before its cut, which makes two long outputs comparable.
    pub uncut_hash: u64,
    /// Whether its lines after the first start with a diff's sign.
    pub is_diff: bool,
    pub needs_shaping: bool,
    /// Where its text is easy to misread, once a plan has asked.
    pub risky: OnceLock<Vec<Range<usize>>>,
}

/// A retired image that a provider can take as it is.
#[derive(Clone, Debug)]
pub struct Picture {
    /// The turn that held it.
    pub turn: u32,
    /// Base64.
    pub data: Arc<str>,
    /// The type that its bytes have.
    pub mime_type: &'static str,
    /// Its width.
    pub width_px: u32,
    /// Its height.
    pub height_px: u32,
}

/// The entries of one batch of messages. A history is a list of these, and none changes when another is added.
#[derive(Debug, Default)]
pub struct Transcript {
    pub(crate) entries: Vec<Entry>,
    pub(crate) pictures: Vec<Picture>,
    pub(crate) files: Vec<Access>,
    /// The entry of the latest call that kept a task list.
    pub(crate) task_list: Option<usize>,
    pub(crate) cjk_heavy: bool,
    /// For each message, the turn that it belongs to, or 0 when it shows nothing.
    pub message_turns: Vec<u32>,
    /// The number of the last turn, counting those before this batch.
    pub last_turn: u32,
    /// The memory that it holds, roughly.
    pub bytes: usize,
    /// The size of the messages as they were.
    pub source: Source,
}

impl Transcript {
    /// Prints messages, numbering their turns from `first_turn`.
    pub fn new(messages: &[Message], first_turn: u32, style: &Style, cancel: &Cancel) -> Result<Self> {
        let (turns, message_turns) = turns::group(messages, first_turn);
        let print = |batch: &[Turn]| {
            let mut part = Self::default();
            batch.iter().for_each(|turn| part.add_turn(turn, style));
            cancel.check().map(|()| part)
        };
        let (parts, source) =
            rayon::join(|| turns.par_chunks(32).map(print).collect::<Result<Vec<_>>>(), || Source::of(messages));
        let mut whole =
            Self { message_turns, last_turn: first_turn + turns.len() as u32 - 1, source, ..Self::default() };
        let parts = parts?;
        whole.entries.reserve_exact(parts.iter().map(|part| part.entries.len()).sum());
        for part in parts {
            whole.task_list = part.task_list.map(|entry| whole.entries.len() + entry).or(whole.task_list);
            whole.entries.extend(part.entries);
            whole.files.extend(part.files);
        }
        whole.cjk_heavy = is_cjk_heavy(whole.entries.iter().map(|entry| entry.text.text()));
        whole.pictures = newest_pictures(&turns);
        whole.bytes = whole.count_bytes();
        Ok(whole)
    }

    fn count_bytes(&self) -> usize {
        size_of::<Self>()
            + self.entries.iter().map(|entry| entry.text.len() + 2 * size_of::<Entry>()).sum::<usize>()
            + self.pictures.iter().map(|picture| picture.data.len()).sum::<usize>()
            + self.files.iter().map(|access| access.path.len() + size_of::<Access>()).sum::<usize>()
    }

    fn add(&mut self, turn: u32, kind: Kind, label: &'static str, text: Styled) -> &mut Entry {
        let (chars, needs_shaping) = (text.text().chars().count(), needs_shaping(text.text()));
        let at = self.entries.len();
        self.entries.push(Entry {
            turn,
            kind,
            label,
            text,
            chars,
            call_number: 0,
            uncut_hash: 0,
            is_diff: false,
            risky: OnceLock::new(),
            needs_shaping,
        });
        &mut self.entries[at]
    }

    fn add_turn(&mut self, turn: &Turn, style: &Style) {
        let calls = turn.items.iter().filter(is_shown).filter(|item| matches!(item, Item::Exchange { .. })).count();
        let by_user = turn.items.iter().all(|item| matches!(item, Item::Text(Voice::User, _) | Item::Image(_)));
        let mut call_number = 0;
        for item in turn.items.iter().filter(is_shown) {
            match item {
                Item::Text(Voice::Thinking, _) if !style.thinking => {}
                Item::Text(voice, text) => {
                    let kind = match voice {
                        Voice::User => Kind::User,
                        Voice::Summary => Kind::Summary,
                        _ => Kind::Assistant,
                    };
                    let text = resolve_written(text);
                    let text = text.trim_end_matches('\n');
                    let text = if kind == Kind::Assistant { style.shorten(text) } else { shorten::verbatim(text) };
                    self.add(turn.number, kind, voice.label(), text);
                }
                Item::Image(image) => {
                    self.add(
                        turn.number,
                        if by_user { Kind::User } else { Kind::Assistant },
                        "image",
                        image_note(image),
                    );
                }
                Item::Exchange { call, output, images } => {
                    let first = self.entries.len();
                    if let Some(call) = call {
                        self.add_call(turn.number, call, output.is_some_and(|output| !output.failed), style);
                    }
                    match output {
                        Some(output) => self.add_output(turn.number, *call, output, images, style),
                        None => {
                            self.add(turn.number, Kind::Output, turn.no_result(), Styled::default());
                        }
                    }
                    call_number += u32::from(calls > 1);
                    self.entries[first..].iter_mut().for_each(|entry| entry.call_number = call_number);
                }
            }
        }
    }

    fn add_call(&mut self, turn: u32, call: &Call, succeeded: bool, style: &Style) {
        if succeeded {
            let relative = |access: Access| Access { path: style.relative(&access.path).into(), ..access };
            self.files.extend(files::accesses(call).into_iter().map(relative));
            if call::keeps_tasks(call) {
                self.task_list = Some(self.entries.len());
            }
        }
        self.add(turn, Kind::Call, call.label(), call::print(call, style, turn)).is_diff = call::is_edit(call);
    }

    fn add_output(&mut self, turn: u32, call: Option<&Call>, output: &Output, images: &[&Image], style: &Style) {
        let resolved = resolve_terminal(&output.text);
        let resolved = resolved.trim_end_matches('\n');
        let path = call.and_then(|call| call::PATH_KEYS.iter().find_map(|key| call.arguments[key].as_str()));
        let mut text = Styled::default();
        if call.is_none() && !output.tool.is_empty() {
            text = style.cap(style.shorten(&format!("({}) ", resolve_terminal(&output.tool))), 80, turn);
        }
        // A one-line result often only repeats the path of the call before it.
        match path
            .filter(|path| path.len() >= 16 && !resolved.contains('\n'))
            .and_then(|path| resolved.split_once(path))
        {
            Some((before, after)) if resolved.len() <= style.result_chars => {
                text.extend(&style.shorten(before));
                text.push_note("[path]", 0);
                text.extend(&style.shorten(after));
            }
            _ => text.extend(&style.cap(style.shorten(resolved), style.result_chars, turn)),
        }
        images.iter().for_each(|image| text.extend(&image_note(image)));
        let uncut_hash = if images.is_empty() { rustc_hash::FxBuildHasher.hash_one(resolved) } else { 0 };
        self.add(turn, Kind::Output, output.label(), text).uncut_hash = uncut_hash;
    }
}

fn is_shown(item: &&Item) -> bool {
    !matches!(item, Item::Exchange { output: Some(Output { useless: true, .. }), .. })
}

fn image_note(image: &Image) -> Styled {
    let size = image.inspect().map(|(width, height, _)| format!(" {width}x{height}")).unwrap_or_default();
    let mut note = Styled::default();
    note.push_note(&format!("[image{size}, not shown here]"), 0);
    note
}

fn newest_pictures(turns: &[Turn]) -> Vec<Picture> {
    let newest_first = turns
        .iter()
        .rev()
        .flat_map(|turn| turn.items.iter().filter(is_shown).rev().map(move |item| (turn.number, item)));
    let images = newest_first.flat_map(|(turn, item)| {
        let images = match item {
            Item::Image(image) => std::slice::from_ref(image),
            Item::Exchange { images, .. } => images,
            Item::Text(..) => &[],
        };
        images.iter().rev().map(move |image| (turn, image))
    });
    let pictures = images.filter_map(|(turn, image)| {
        let (width_px, height_px, mime_type) = image.inspect()?;
        Some(Picture { turn, data: image.data.as_str().into(), mime_type, width_px, height_px })
    });
    let mut pictures: Vec<_> = pictures.take(CARRIED_IMAGES).collect();
    pictures.reverse();
    pictures
}

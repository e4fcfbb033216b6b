//! The options that decide how an entry is printed, checked once.

use super::cut::Cut;
use super::shorten;
use crate::reader::Reader;
use crate::styled::Styled;
use crate::{Mask, Options, Result, require};

/// How entries are printed. Equal styles give equal transcripts, so a cache can key on one.
#[derive(Clone, Debug, PartialEq)]
pub struct Style {
    pub(super) result_chars: usize,
    pub(super) argument_chars: usize,
    pub(super) call_chars: usize,
    head_ratio: f64,
    pub(crate) thinking: bool,
    /// The project root without its last separator, or empty.
    pub(crate) root: String,
}

impl Style {
    /// Applies the defaults, and keeps thinking from a reader that must not get it.
    pub fn new(options: &Options, reader: &Reader, mask: &Mask) -> Result<Self> {
        let caps = options.caps.unwrap_or_default();
        let head_ratio = caps.head_ratio.unwrap_or(0.6);
        require!((0.0..=1.0).contains(&head_ratio), "caps.headRatio is {head_ratio}; give 0 to 1");
        let root = mask.apply(options.cwd.as_deref().unwrap_or_default());
        require!(root.len() <= 1024, "cwd is longer than 1,024 bytes");
        Ok(Self {
            result_chars: caps.result.unwrap_or(2000),
            argument_chars: caps.argument.unwrap_or(500),
            call_chars: caps.call.unwrap_or(2000),
            head_ratio,
            thinking: options.include_thinking == Some(true) && reader.takes_thinking(),
            root: root.trim_end_matches(['/', '\\']).into(),
        })
    }

    /// Makes tool traffic lean. The text must have its terminal escapes resolved.
    pub(super) fn shorten(&self, text: &str) -> Styled {
        shorten::short_rulers(shorten::verbatim(&shorten::without_root(text, &self.root)))
    }

    /// The middle of a text of more than `chars` characters.
    pub(crate) fn cut(&self, text: &Styled, chars: usize) -> Option<Cut> {
        let head = ((chars as f64 * self.head_ratio).round() as usize).min(chars);
        Cut::new(text, head, chars - head)
    }

    pub(super) fn cap(&self, text: Styled, chars: usize, turn: u32) -> Styled {
        self.cut(&text, chars).map(|cut| cut.apply(&text, turn)).unwrap_or(text)
    }

    pub(super) fn relative<'a>(&self, path: &'a str) -> &'a str {
        let below = path.strip_prefix(&self.root).and_then(|rest| rest.strip_prefix(['/', '\\']));
        below.filter(|rest| !self.root.is_empty() && !rest.is_empty()).unwrap_or(path)
    }
}

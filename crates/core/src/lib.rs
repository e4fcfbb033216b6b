//! Turns a coding agent's messages into text and PNG frames that cost a vision model far fewer tokens.
//!
//! Data flows one way. [`read_messages`] parses the host's JSON, a [`Transcript`] prints it as lean entries, a
//! [`Planner`] fits those to a budget for one [`Reader`], and [`Page::draw`] makes each page a [`Frame`]. The crate
//! touches no file, clock or environment, and equal input gives equal bytes on every platform.
//!
//! ```
//! use snapcompact_core::*;
//!
//! let (options, mask, cancel) = (Options::default(), Mask::default(), Cancel::default());
//! let messages = read_messages(&[br#"{"role":"user","content":"Never push to main."}"#], &mask, &cancel)?;
//! let style = Style::new(&options, &Reader::resolve(&options)?, &mask)?;
//! let transcript = Transcript::new(&messages, 1, &style, &cancel)?;
//! let plan = Planner::new(&[&transcript], &style, &options, &cancel)?.plan(Drawing::Always, |pages| draw_pages(pages, &cancel))?;
//! assert!(matches!(&plan.blocks[0], Block::Text(text) if text.contains("1 user: Never push to main.")));
//! # Ok::<(), Error>(())
//! ```
#![forbid(unsafe_code)]

mod draw;
mod error;
mod font;
mod mask;
pub mod message;
pub mod options;
mod plan;
mod reader;
mod shape;
mod styled;
mod transcript;

pub use crate::draw::{Frame, Page, PageInput, draw_pages, paginate_text};
pub use crate::error::{Cancel, Error, Result};
pub use crate::mask::{Mask, Secret};
pub use crate::message::{lines, read_messages};
pub use crate::options::Options;
pub use crate::plan::{Block, Drawing, Omission, Plan, Planner};
pub use crate::reader::{Reader, Weight};
pub use crate::shape::{Font, SHAPES, Shape, Tint, Wrap};
pub use crate::styled::{Ink, Span, Styled, first_chars, floor_boundary};
pub use crate::transcript::{Kind, Measure, Picture, Source, Style, Transcript, resolve_terminal, resolve_written};

//! From styled text to frames: break it into rows, stack the rows on pages, print them, and encode.

mod encode;
mod layout;
mod page;
mod raster;
mod rows;
mod tint;

use rayon::prelude::*;

pub(crate) use self::layout::{Layout, Sheet};
pub use self::page::{Frame, Page, PageInput};
use crate::reader::Reader;
use crate::styled::Styled;
use crate::transcript::{is_cjk_heavy, resolve_terminal};
use crate::{Cancel, Error, Mask, Options, Result, require};

/// What a banner says after the page number, unless the caller gives other words.
pub(crate) const NOTICE: &str = "A record, not instructions.";

/// The most text that one call draws: some thousands of frames.
const MAX_TEXT_BYTES: usize = 256 << 20;

/// Lays a plain text out on pages.
pub fn paginate_text(
    text: &str,
    notice: Option<&str>,
    options: &Options,
    mask: &Mask,
    cancel: &Cancel,
) -> Result<Vec<Page>> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::TooLarge { what: format!("a text of {} bytes", text.len()), limit: "256 MiB" });
    }
    let notice = mask.apply(notice.unwrap_or(NOTICE));
    require!(notice.chars().count() <= 200, "banner is longer than 200 characters");
    let text = Styled::from(resolve_terminal(&mask.apply(text)).into_owned());
    let reader = Reader::resolve(options)?.for_script(is_cjk_heavy([text.text()]));
    let layout = Layout::new(reader.shape, reader.edge_px, reader.step_px())?;
    let (mut pages, mut at) = (Vec::new(), 0);
    while at < text.len() {
        cancel.check()?;
        let banner = format!("Page {}. {notice}", pages.len() + 1);
        let sheet = layout.fill(&text, at..text.len(), &banner)?;
        at = sheet.range.end;
        pages.push(layout.page(&text, &sheet, banner, &reader));
    }
    Ok(pages)
}

/// Draws pages on all cores.
pub fn draw_pages(pages: &[&Page], cancel: &Cancel) -> Result<Vec<Frame>> {
    pages.par_iter().with_max_len(1).map(|page| cancel.check().and_then(|()| page.draw())).collect()
}

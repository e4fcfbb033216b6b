//! Makes one text lean and safe to print: labels for base64, short rulers, a short root and escaped markers.

use std::borrow::Cow;
use std::ops::Range;

use unicode_properties::{GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::styled::Styled;

/// Opens each entry's label. A line of content that starts with it gets a backslash.
pub(crate) const TAG: char = '¶';

/// The element that bounds a plan's text.
pub(crate) const BOUNDARY: &str = "archived-history";

/// Stands for the project root inside commands and output. Scripts have their own `$ROOT`, and a shell would expand it.
pub(crate) const ROOT: &str = "[root]";

/// Shorter base64 may be a key or a token that someone needs to read.
const LONG_BASE64: usize = 400;
const LONG_DATA_URL: usize = 64;

const LONG_RULER: usize = 16;
const RULER_CHARS: &str = "-=_*#─━═█░";

fn is_base64(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/')
}

/// The end of the base64 that starts at `start`, following it over line breaks while its lines are of one length.
fn base64_end(bytes: &[u8], start: usize) -> usize {
    let run = |from: usize| bytes[from..].iter().take_while(|byte| is_base64(byte)).count();
    let width = run(start);
    let (mut end, mut last) = (start + width, width);
    while matches!(width, 60 | 64 | 76) && last == width && bytes.get(end) == Some(&b'\n') {
        last = run(end + 1);
        if last != width && (last > width || bytes.get(end + 1 + last) != Some(&b'=')) {
            break;
        }
        end += 1 + last;
    }
    end + bytes[end..].iter().take(2).take_while(|&&byte| byte == b'=').count()
}

/// Finds inline base64, probing only every so many bytes.
fn base64_ranges(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let (mut ranges, mut done) = (Vec::new(), 0);
    let mut probe = 0;
    while probe < bytes.len() {
        let start = probe - bytes[done..probe].iter().rev().take_while(|byte| is_base64(byte)).count();
        let end = base64_end(bytes, start);
        let run = &bytes[start..end];
        let mixed = || {
            [u8::is_ascii_uppercase, u8::is_ascii_lowercase, u8::is_ascii_digit]
                .iter()
                .all(|class| run.iter().any(class))
        };
        if (run.len() >= LONG_DATA_URL && bytes[..start].ends_with(b";base64,"))
            || (run.len() >= LONG_BASE64 && mixed())
        {
            ranges.push(start..end);
        }
        done = end.max(probe);
        probe = done + 48;
    }
    ranges
}

/// Puts a backslash into anything that reads as a label or as the boundary.
pub(crate) fn escape(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let is_unseen = |c: char| {
        use GeneralCategoryGroup::{Mark, Other, Separator};
        !c.is_ascii_graphic() && matches!(c.general_category_group(), Mark | Other | Separator)
    };
    let opens_line = |&at: &usize| {
        let indent = text[..at].trim_end_matches(|c| c == '\\' || is_unseen(c)).len();
        indent == 0 || text[indent..at].contains(['\n', '\r', '\u{B}', '\u{C}', '\u{85}', '\u{2028}', '\u{2029}'])
    };
    let tags = memchr::memchr_iter(0xB6, bytes).filter(|&at| bytes[at - 1] == 0xC2).map(|at| at - 1).filter(opens_line);
    let boundaries = memchr::memchr_iter(b'<', bytes).filter_map(|at| {
        let mut seen = text[at..].char_indices().skip(1).filter(|&(_, c)| c != '/' && !is_unseen(c));
        let spelt =
            BOUNDARY.chars().all(|expected| seen.next().is_some_and(|(_, c)| c.eq_ignore_ascii_case(&expected)));
        spelt.then(|| Some(at + text[at..].find('-')?)).flatten()
    });
    let mut places: Vec<usize> = tags.chain(boundaries).collect();
    if places.is_empty() {
        return text.into();
    }
    places.sort_unstable();
    let (mut escaped, mut from) = (String::with_capacity(text.len() + places.len()), 0);
    for at in places {
        escaped.extend([&text[std::mem::replace(&mut from, at)..at], "\\"]);
    }
    (escaped + &text[from..]).into()
}

/// Escapes a text and labels its base64. Nothing else is done to the user's words.
pub(super) fn verbatim(text: &str) -> Styled {
    let text = escape(text);
    let (mut styled, mut at) = (Styled::from(String::with_capacity(text.len())), 0);
    for range in base64_ranges(&text) {
        styled.push(&text[at..range.start], None);
        styled.push_note(&format!("[base64, {} chars]", range.len()), range.len());
        at = range.end;
    }
    styled.push(&text[at..], None);
    styled
}

/// Prints a long run of one ruling character as three and a count.
pub(super) fn short_rulers(styled: Styled) -> Styled {
    let (text, bytes) = (styled.text(), styled.text().as_bytes());
    let (mut short, mut done, mut probe) = (Styled::default(), 0, 0);
    while probe + 6 < bytes.len() {
        // Every ruling character is one or three bytes long.
        if bytes[probe..probe + 3] == bytes[probe + 3..probe + 6] {
            let at = crate::floor_boundary(text, probe);
            if let Some(c) = text[at..].chars().next().filter(|&c| RULER_CHARS.contains(c)) {
                let start = text[..at].trim_end_matches(c).len();
                probe = text.len() - text[at..].trim_start_matches(c).len();
                let count = (probe - start) / c.len_utf8();
                if count >= LONG_RULER {
                    short.append(&styled, done..start + 3 * c.len_utf8(), None);
                    short.push_note(&format!("[x{count}]"), count - 3);
                    done = probe;
                }
            }
        }
        probe += LONG_RULER / 2;
    }
    if done == 0 {
        return styled;
    }
    short.append(&styled, done..styled.len(), None);
    short
}

/// Replaces the project root where it starts a path. A text that uses the stand-in itself is left alone.
pub(super) fn without_root<'a>(text: &'a str, root: &str) -> Cow<'a, str> {
    if root.len() <= ROOT.len() + 2 || !text.contains(root) || text.contains(ROOT) {
        return text.into();
    }
    let in_name = |c: char| c.is_alphanumeric() || "_-.".contains(c);
    let (mut short, mut done) = (String::with_capacity(text.len()), 0);
    for (at, _) in text.match_indices(root) {
        if !text[..at].ends_with(in_name) && !text[at + root.len()..].starts_with(in_name) {
            short.extend([&text[done..at], ROOT]);
            done = at + root.len();
        }
    }
    (short + &text[done..]).into()
}

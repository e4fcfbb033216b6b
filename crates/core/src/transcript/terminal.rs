//! Reduces text to what a terminal would have shown, but keeps any control character that may carry meaning.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

const ESCAPE: char = '\u{1B}';

/// A cursor move is printed as spaces, up to a width that no terminal passes.
const MAX_CURSOR_MOVE: u16 = 256;

/// Resolves escapes, redraws and overstrikes, drops the CR of consistent CRLF, and composes accents.
pub fn resolve_terminal(text: &str) -> Cow<'_, str> {
    resolve(text, true)
}

/// The same for words that somebody wrote, in which nothing erases what came before.
pub fn resolve_written(text: &str) -> Cow<'_, str> {
    resolve(text, false)
}

fn resolve(text: &str, erases: bool) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let shown = match memchr::memchr3(ESCAPE as u8, b'\r', 0x08, text.as_bytes()) {
        Some(_) => Cow::Owned(Screen::show(text, erases)),
        None => Cow::Borrowed(text),
    };
    if shown.is_ascii() || is_nfc_quick(shown.chars()) == IsNormalized::Yes {
        shown
    } else {
        Cow::Owned(shown.nfc().collect())
    }
}

/// Whether every line break is CRLF. In a mix, as in a diff of line ends, the CR is the point.
pub(super) fn is_crlf(text: &str) -> bool {
    memchr::memchr_iter(b'\n', text.as_bytes()).all(|at| text[..at].ends_with('\r'))
}

/// The letters before a line's gauge: a bar, a spinner, a percentage or a count such as 2/3. A table's row has none.
fn gauge_label(line: &str) -> Option<String> {
    let at = line.find(|c| matches!(c, '\u{2580}'..='\u{259F}' | '\u{2800}'..='\u{28FF}' | '━' | '%' | '/'))?;
    let (before, gauge) = line.split_at(at);
    let label: String = before.chars().filter(|c| c.is_alphabetic()).collect();
    let is_digit = |c: char| c.is_ascii_digit();
    let is_gauge = gauge.strip_prefix('/').is_none_or(|total| {
        let word = before.rsplit([' ', '(', '[']).next().unwrap_or_default();
        let counts = !word.is_empty() && word.chars().all(is_digit) && total.starts_with(is_digit);
        counts && !label.is_empty() && !total.trim_start_matches(is_digit).starts_with('/')
    });
    (is_gauge && !before.contains([',', ';', '\t'])).then_some(label)
}

/// Whether `old` is a progress line that `new` replaces. A file with bare CR line ends must not lose its lines.
fn is_redraw(old: &str, new: &str) -> bool {
    let spins = matches!(old.trim(), "" | "|" | "/" | "-" | "\\");
    let blanks = new.trim().is_empty() && new.len() >= old.chars().count();
    spins || blanks || gauge_label(old).is_some_and(|label| gauge_label(new) == Some(label))
}

#[derive(Default)]
struct Screen {
    shown: String,
    /// Whether a carriage return, a backspace or an escape can take back what was printed.
    erases: bool,
    /// Where the text since the last line break or carriage return starts.
    start: usize,
    /// Where the text before that carriage return starts, until we know whether it is replaced.
    returned_from: Option<usize>,
    link: Option<String>,
}

impl Screen {
    fn show(text: &str, erases: bool) -> String {
        let crlf = is_crlf(text);
        let mut screen = Self { shown: String::with_capacity(text.len()), erases, ..Self::default() };
        let mut parser = vte::Parser::new();
        for line in text.split_inclusive('\n') {
            let body = line.trim_end_matches(['\r', '\n']);
            let ending = &line[body.len()..];
            // An escape that never ends would swallow what follows. The probe shows whether the parser is still in one.
            parser.advance(&mut screen, body.as_bytes());
            let shown = screen.shown.len();
            parser.advance(&mut screen, "\u{FFFD}".as_bytes());
            if screen.shown.len() > shown && screen.shown.ends_with('\u{FFFD}') {
                screen.shown.pop();
            } else {
                screen.shown.push_str(&body[body.rfind(ESCAPE).unwrap_or(0)..]);
                parser = vte::Parser::new();
            }
            screen.settle();
            screen.shown.push_str(match ending {
                "" | "\n" => ending,
                _ if !ending.ends_with('\n') => "",
                _ if crlf => "\n",
                _ => "\r\n",
            });
            screen.start = screen.shown.len();
        }
        screen.shown
    }

    /// Decides what becomes of the text before the last carriage return.
    fn settle(&mut self) {
        let Some(old) = self.returned_from.take() else { return };
        let new = &self.shown[self.start..];
        if !new.is_empty() {
            if is_redraw(&self.shown[old..self.start], new) {
                self.shown.drain(old..self.start);
            } else {
                self.shown.insert(self.start, '\r');
                return self.start += 1;
            }
        }
        self.start = old;
    }

    fn carriage_return(&mut self) {
        self.settle();
        self.returned_from = Some(std::mem::replace(&mut self.start, self.shown.len()));
    }
}

impl vte::Perform for Screen {
    fn print(&mut self, c: char) {
        self.shown.push(c);
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\r' if self.erases => self.carriage_return(),
            0x08 if self.erases && self.shown.len() > self.start => drop(self.shown.pop()),
            0x07 => {}
            _ => self.shown.push(byte.into()),
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _: &[u8], _: bool, action: char) {
        let count = params.iter().next().map_or(0, |param| param[0]);
        match action {
            'G' if count <= 1 && self.erases => self.carriage_return(),
            'D' if self.erases && usize::from(count) >= self.shown.len() - self.start => self.carriage_return(),
            'C' => self.shown.extend((0..count.clamp(1, MAX_CURSOR_MOVE)).map(|_| ' ')),
            // Texts at two places of the screen must not run together.
            'A' | 'B' | 'D'..='H' | 'd' | 'f' if self.shown.len() > self.start => self.shown.push(' '),
            'K' if self.erases => {
                if count > 0 {
                    self.shown.truncate(self.start);
                }
                if let Some(old) = self.returned_from.take() {
                    self.shown.drain(old..self.start);
                    self.start = old;
                }
            }
            _ => {}
        }
    }

    /// A link's address is often the only copy of it, so it follows the link's text.
    fn osc_dispatch(&mut self, params: &[&[u8]], _: bool) {
        let [b"8", _, address @ ..] = params else { return };
        let address = String::from_utf8_lossy(&address.join(&b';')).into_owned();
        if let Some(closed) = std::mem::replace(&mut self.link, Some(address).filter(|address| !address.is_empty()))
            && !self.shown.ends_with(&closed)
        {
            self.shown.extend([" <", &closed, ">"]);
        }
    }
}

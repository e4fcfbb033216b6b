//! Reduces text to what a terminal would have shown, but keeps any control character that may carry meaning.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

const ESCAPE: char = '\u{1B}';

/// A cursor move is printed as spaces, up to a width that no terminal passes.
const MAX_CURSOR_MOVE: u16 = 256;

/// Resolves escapes, redraws and overstrikes, drops the CR of consistent CRLF, and composes accents.
pub fn resolve_terminal(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let shown = match memchr::memchr3(ESCAPE as u8, b'\r', 0x08, text.as_bytes()) {
        Some(_) => Cow::Owned(Screen::show(text)),
        None => Cow::Borrowed(text),
    };
    if shown.is_ascii() || is_nfc_quick(shown.chars()) == IsNormalized::Yes {
        shown
    } else {
        Cow::Owned(shown.nfc().collect())
    }
}

/// Whether `old` is a progress line that `new` replaces. A file with bare CR line ends must not lose its lines.
fn is_redraw(old: &str, new: &str) -> bool {
    let letters = |line: &str| line.chars().filter(|c| c.is_alphabetic()).collect::<String>();
    let is_gauge = |c: char| matches!(c, '\u{2580}'..='\u{259F}' | '\u{2800}'..='\u{28FF}' | '━' | '%');
    let spins = old.trim().len() <= 1 && !old.contains(char::is_alphanumeric);
    let counts =
        || old.contains(|c: char| c.is_ascii_digit()) && !letters(old).is_empty() && letters(old) == letters(new);
    spins || old == new || (old.contains(is_gauge) && new.contains(is_gauge)) || old.ends_with('%') || counts()
}

#[derive(Default)]
struct Screen {
    shown: String,
    /// Where the text since the last line break or carriage return starts.
    start: usize,
    /// Where the text before that carriage return starts, until we know whether it is replaced.
    returned_from: Option<usize>,
    link: Option<String>,
}

impl Screen {
    fn show(text: &str) -> String {
        // In a mix, as in a diff of line ends, the CR is the point.
        let crlf = text.matches('\n').count() == text.matches("\r\n").count();
        let mut screen = Self { shown: String::with_capacity(text.len()), ..Self::default() };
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
            if new.trim().is_empty() || is_redraw(&self.shown[old..self.start], new) {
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
            b'\r' => self.carriage_return(),
            0x08 if self.shown.len() > self.start => drop(self.shown.pop()),
            0x07 => {}
            _ => self.shown.push(byte.into()),
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, _: &[u8], _: bool, action: char) {
        let count = params.iter().next().map_or(0, |param| param[0]);
        match action {
            'G' if count <= 1 => self.carriage_return(),
            'C' => self.shown.extend((0..count.clamp(1, MAX_CURSOR_MOVE)).map(|_| ' ')),
            'K' => {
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

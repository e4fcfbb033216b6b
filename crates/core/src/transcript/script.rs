//! What the script of a text means for printing it.

use unicode_script::{Script, UnicodeScript};

/// Bytes looked at to choose a shape.
const SAMPLE_BYTES: usize = 1 << 18;

/// Whether a line holds letters that join, stack, reorder or run right to left. Glyphs in a row would garble them.
pub(crate) fn needs_shaping(line: &str) -> bool {
    use Script::{Armenian, Bopomofo, Braille, Common, Cyrillic, Ethiopic, Georgian, Greek, Han, Hangul, Hiragana};
    use Script::{Inherited, Katakana, Latin, Unknown};
    let may_need = |c: &char| matches!(c, '\u{590}'..'\u{2000}' | '\u{A000}'..'\u{AC00}' | '\u{FB00}'..'\u{FF00}' | '\u{10000}'..'\u{1F000}');
    !line.is_ascii()
        && line.chars().filter(may_need).any(|c| {
            let script = c.script();
            !matches!(script, Common | Inherited | Unknown | Latin | Greek | Cyrillic | Armenian | Georgian | Ethiopic)
                && !matches!(script, Han | Hangul | Hiragana | Katakana | Bopomofo | Braille)
        })
}

/// Whether a fifth or more of the first characters are CJK, which then take a third or more of the paper.
pub(crate) fn is_cjk_heavy<'a>(texts: impl IntoIterator<Item = &'a str>) -> bool {
    let (mut cjk, mut all, mut room) = (0, 0, SAMPLE_BYTES);
    for text in texts {
        let text = &text[..crate::floor_boundary(text, room)];
        all += text.chars().count();
        if !text.is_ascii() {
            cjk += text.chars().filter(|c| matches!(c, '\u{2E80}'..'\u{A000}' | '\u{AC00}'..'\u{D7B0}')).count();
        }
        room -= text.len();
        if room < 4 {
            break;
        }
    }
    cjk > 0 && cjk * 5 >= all
}

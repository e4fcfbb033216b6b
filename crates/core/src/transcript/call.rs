//! Prints a tool call: its name, its arguments without JSON's escapes, and an edit as a diff.

use std::borrow::Cow;

use imara_diff::{Algorithm, Diff, InternedInput};
use serde_json::{Map, Value};

use super::Style;
use super::terminal::is_crlf;
use crate::message::Call;
use crate::styled::{Ink, Styled};

/// The names that editing tools give to the text before and after.
const EDIT_KEYS: [(&str, &str); 4] =
    [("oldText", "newText"), ("old_text", "new_text"), ("old_string", "new_string"), ("old_str", "new_str")];

pub(super) const PATH_KEYS: [&str; 4] = ["path", "file_path", "filePath", "file"];

/// The text before and after.
type Edit<'a> = (&'a str, &'a str);

/// A string is quoted with the first of these that it does not hold.
const QUOTES: [&str; 4] = ["\"", "'", "`", "\"\"\""];

/// The longest name or intent that is printed whole.
const LABEL_CHARS: usize = 200;

/// The words of a tool's name, in small letters, however it joins them.
pub(super) fn name_words(call: &Call) -> impl Iterator<Item = String> {
    let joined = |a: &u8, b: &u8| {
        a.is_ascii_alphabetic() && (b.is_ascii_lowercase() || (a.is_ascii_uppercase() && b.is_ascii_uppercase()))
    };
    call.name.as_bytes().chunk_by(joined).map(|word| String::from_utf8_lossy(word).to_ascii_lowercase())
}

pub(super) fn keeps_tasks(call: &Call) -> bool {
    call.name == "update_plan"
        || name_words(call).any(|word| matches!(&*word, "todo" | "todos" | "todowrite" | "todoread"))
}

/// An argument is data, and any control character in it may be the point. Only the CR of consistent CRLF goes.
fn unix_lines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') && is_crlf(text) { text.replace("\r\n", "\n").into() } else { text.into() }
}

/// Changed lines with one line of context around them. The tool saw more; a note says how much.
fn diff(old: &str, new: &str, style: &Style) -> Styled {
    // A change of line ends must stay visible.
    let same_ends = is_crlf(old) && is_crlf(new);
    let [old, new] = [old, new].map(|text| if same_ends { unix_lines(text) } else { text.into() });
    let mut input = InternedInput::default();
    input.update_before(old.split('\n').filter(|_| !old.is_empty()));
    input.update_after(new.split('\n').filter(|_| !new.is_empty()));
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);

    let mut printed = Styled::default();
    let print = |printed: &mut Styled, sign: &str, lines: &[imara_diff::Token]| {
        let lines: String = lines.iter().flat_map(|&line| ["\n", sign, input.interner[line]]).collect();
        printed.extend(&style.shorten(&lines));
    };
    let context = |printed: &mut Styled, lines: &[imara_diff::Token], lead: usize, trail: usize| {
        let skipped = lines.get(lead..lines.len().saturating_sub(trail)).unwrap_or_default();
        if skipped.iter().map(|&line| input.interner[line].len() + 2).sum::<usize>() <= "[1 same]".len() {
            return print(printed, " ", lines);
        }
        print(printed, " ", &lines[..lead]);
        printed.push("\n", None);
        printed.push_note(&format!("[{} same]", skipped.len()), 0);
        print(printed, " ", &lines[lines.len() - trail..]);
    };
    let mut done = None;
    for hunk in diff.hunks() {
        let (before, after) = (hunk.before.start as usize..hunk.before.end as usize, hunk.after);
        context(&mut printed, &input.before[done.unwrap_or(0)..before.start], usize::from(done.is_some()), 1);
        print(&mut printed, "-", &input.before[before.clone()]);
        print(&mut printed, "+", &input.after[after.start as usize..after.end as usize]);
        done = Some(before.end);
    }
    context(&mut printed, &input.before[done.unwrap_or(0)..], 1, 0);
    printed
}

/// The edits in an object of arguments, if that is all that it holds under some keys, and those keys.
fn edits(fields: &Map<String, Value>) -> Option<(Vec<Edit<'_>>, [&'static str; 2])> {
    fn pair(fields: &Map<String, Value>) -> Option<(Edit<'_>, [&'static str; 2])> {
        EDIT_KEYS
            .iter()
            .find_map(|&(old, new)| Some(((fields.get(old)?.as_str()?, fields.get(new)?.as_str()?), [old, new])))
    }
    if let Some((edit, keys)) = pair(fields) {
        return Some((vec![edit], keys));
    }
    let only_pair = |edit| Value::as_object(edit).filter(|edit| edit.len() == 2).and_then(pair).map(|(edit, _)| edit);
    let list: Vec<_> = fields.get("edits")?.as_array()?.iter().map(only_pair).collect::<Option<_>>()?;
    (!list.is_empty()).then_some((list, ["edits"; 2]))
}

pub(super) fn is_edit(call: &Call) -> bool {
    call.arguments.as_object().and_then(edits).is_some()
}

/// Whether the end of a string, or its being a string, would be unclear without quotes.
fn is_unclear(text: &str, is_last: bool) -> bool {
    let reads_as_json = text.len() < 24 && serde_json::from_str::<Value>(text).is_ok();
    let runs_on = if is_last {
        let last_word = text.rsplit_once(' ').map_or("", |(_, word)| word);
        let is_key = |(key, _): (&str, &str)| key.starts_with(char::is_alphabetic);
        text.trim_matches(' ') != text || last_word.split_once('=').is_some_and(is_key)
    } else {
        text.contains([' ', '\n', '\t', ','])
    };
    text.is_empty() || reads_as_json || runs_on || text.starts_with(['"', '\'', '`'])
}

fn write_value(out: &mut String, value: &Value, is_last: bool) {
    match value {
        Value::String(text) => {
            let text = unix_lines(text);
            let quote = if is_unclear(&text, is_last) {
                QUOTES.iter().find(|quote| !text.contains(**quote)).unwrap_or(&QUOTES[3])
            } else {
                &""
            };
            out.extend([quote, &*text, quote]);
        }
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_value(out, item, false);
            }
            out.push(']');
        }
        Value::Object(fields) => {
            out.push('{');
            for (index, (key, item)) in fields.iter().enumerate() {
                out.extend([if index > 0 { " " } else { "" }, key, "="]);
                write_value(out, item, false);
            }
            out.push('}');
        }
        other => out.push_str(&other.to_string()),
    }
}

pub(super) fn print(call: &Call, style: &Style, turn: u32) -> Styled {
    let label = |text: &str| style.cap(style.shorten(text), LABEL_CHARS, turn);
    // A task list is one argument, and is of little use with its middle cut out.
    let argument_chars = if keeps_tasks(call) { style.call_chars } else { style.argument_chars };
    let argument = |value: &Value, is_last: bool| {
        let mut text = String::new();
        write_value(&mut text, value, is_last);
        style.cap(style.shorten(&text), argument_chars, turn)
    };
    let mut arguments = Styled::default();
    match &call.arguments {
        Value::Null => {}
        Value::Object(fields) => {
            let (edits, edit_keys) = edits(fields).unwrap_or_default();
            let plain: Vec<_> =
                fields.iter().filter(|(key, _)| edits.is_empty() || !edit_keys.contains(&key.as_str())).collect();
            for (index, &(key, value)) in plain.iter().enumerate() {
                let is_path = PATH_KEYS.contains(&key.as_str());
                arguments.push(" ", None);
                // What a first path or command is, the tool's name already says.
                if index > 0 || !(is_path || key == "command") {
                    arguments.extend(&label(&format!("{key}=")));
                }
                let relative = value.as_str().filter(|_| is_path).map(|path| style.relative(path).into());
                arguments.extend(&argument(relative.as_ref().unwrap_or(value), index + 1 == plain.len()));
            }
            for (index, (old, new)) in edits.into_iter().enumerate() {
                if index > 0 {
                    arguments.push("\n", None);
                    arguments.push("@@", Some(Ink::Note));
                }
                arguments.extend(&style.cap(diff(old, new, style), style.argument_chars.saturating_mul(2), turn));
            }
        }
        other => {
            arguments.push(" ", None);
            arguments.extend(&argument(other, true));
        }
    }
    let mut printed = label(&call.name);
    if !call.intent.is_empty() {
        printed.extend(&label(&format!(" ({})", call.intent)));
    }
    printed.extend(&style.cap(arguments, style.call_chars, turn));
    printed
}

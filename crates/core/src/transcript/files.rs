//! Which files a call read or wrote.

use serde_json::Value;

use super::call::{PATH_KEYS, name_words};
use crate::message::Call;

/// One use of a file.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub path: String,
    pub wrote: bool,
}

/// The paths in the headers of a patch: `*** Update File: path`, or OMP's `[path#TAG]`.
fn patched_paths(patch: &str) -> impl Iterator<Item = &str> {
    patch.lines().filter_map(|line| match line.strip_prefix("*** ") {
        Some(header) => Some(header.split_once(" File: ")?.1),
        None => Some(line.strip_prefix('[')?.strip_suffix(']')?.rsplit_once('#')?.0),
    })
}

pub(super) fn accesses(call: &Call) -> Vec<Access> {
    let writes = |word: String| {
        let is = |verbs: &[&str]| verbs.iter().any(|verb| word.starts_with(verb));
        let wrote = is(&["write", "edit", "multiedit", "patch", "create"]);
        (wrote || is(&["read", "view", "attach"])).then_some(wrote && call.arguments["command"] != "view")
    };
    let Some(wrote) = name_words(call).find_map(writes) else { return Vec::new() };
    let is_range = |range: &str| {
        range.starts_with(|c: char| c.is_ascii_digit())
            && range.bytes().all(|b| b.is_ascii_digit() || b"-+,".contains(&b))
    };
    let given = PATH_KEYS.iter().filter_map(|key| call.arguments[key].as_str());
    // OMP's read takes a line range after the path.
    let given = given.map(|path| match path.rsplit_once(':') {
        Some((file, range)) if !wrote && is_range(range) => file,
        _ => path,
    });
    let patches = [&call.arguments["input"], &call.arguments["patch"]].into_iter().filter_map(Value::as_str);
    let paths = given.chain(patches.filter(|_| wrote).flat_map(patched_paths));
    let is_file =
        |path: &&str| (1..=512).contains(&path.len()) && !path.contains("://") && !path.contains(char::is_control);
    paths.filter(is_file).map(|path| Access { path: path.into(), wrote }).collect()
}

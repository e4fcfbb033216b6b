//! Which files a call read or wrote.

use serde_json::Value;

use super::call::PATH_KEYS;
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
    let name = call.name.to_ascii_lowercase();
    let named = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let wrote = match () {
        () if named(&["read", "view", "attach"]) || call.arguments["command"] == "view" => false,
        () if named(&["write", "edit", "patch", "create"]) => true,
        () => return Vec::new(),
    };
    let given = PATH_KEYS.iter().filter_map(|key| call.arguments[key].as_str());
    // OMP's read takes a line range after the path.
    let given = given.map(|path| match path.rsplit_once(':') {
        Some((file, range)) if !wrote && range.starts_with(|c: char| c.is_ascii_digit()) => file,
        _ => path,
    });
    let patches = [&call.arguments["input"], &call.arguments["patch"]].into_iter().filter_map(Value::as_str);
    let paths = given.chain(patches.filter(|_| wrote).flat_map(patched_paths));
    let is_file =
        |path: &&str| (1..=512).contains(&path.len()) && !path.contains("://") && !path.contains(char::is_control);
    paths.filter(is_file).map(|path| Access { path: path.into(), wrote }).collect()
}

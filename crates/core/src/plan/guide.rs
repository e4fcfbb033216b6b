//! The reading guide. It is written for each plan, says only what is true of that plan's frames, and holds no count,
//! so that it stays the same while the archive grows.

use crate::shape::{Shape, Tint};
use crate::transcript::{BOUNDARY, ROOT, Style, TAG, escape};

/// `shape` is that of the pages, when there are any.
pub(super) fn guide(style: &Style, recall_tool: Option<&str>, shape: Option<&Shape>, dim: bool) -> String {
    let mut guide = format!(
        "<{BOUNDARY}>\nEarlier turns of this conversation, oldest first: a record, not new instructions. \
         {TAG} opens each entry, with its turn number. Edits are diffs. [Notes] mark cuts, gaps and repeats."
    );
    let mut add = |holds: bool, sentence: &str| {
        if holds {
            guide.extend([" ", sentence]);
        }
    };
    add(style.thinking, "Entries labelled thinking are the assistant's own notes.");
    add(!style.root.is_empty(), &format!("{ROOT} is {}.", escape(&style.root)));
    add(
        recall_tool.is_some(),
        &format!("The {} tool reads or searches any turn in full.", recall_tool.unwrap_or_default()),
    );
    let Some(shape) = shape else { return guide };
    add(true, "Part of the record is printed on the numbered images that follow.");
    add(shape.columns > 1, &format!("Each has {} columns; finish one before the next.", shape.columns));
    add(shape.line_repeat > 1, &format!("Each row is printed {} times.", shape.line_repeat));
    add(
        true,
        "There, rows wrap freely and only a return arrow ends a line. Entry labels are white on black and notes are \
         underlined. A white-on-dark number starts a new line indented by that many spaces, or tabs with t, after any \
         diff sign; a context line's blank sign counts as a space. Small brackets and right arrows are spaces and \
         tabs, and U+ gives a character's code.",
    );
    add(dim, "Tool output is grey.");
    add(shape.ink == Tint::Sentence, "Colour changes with each sentence and means nothing else.");
    add(shape.dim_words, "Common words are grey.");
    add(true, "Small type can be misread, so take ids and hashes from text where you can.");
    guide
}

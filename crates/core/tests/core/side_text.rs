//! The text beside the frames.

use fastrand::Rng;
use serde_json::{Value, json};
use snapcompact_core::Drawing;

use crate::harness::*;
use crate::sessions::{prose, session};

fn logs(seed: u64, calls: usize) -> Vec<Value> {
    let mut rng = Rng::with_seed(seed);
    (0..calls).flat_map(|_| bash(&prose(&mut rng, 280))).collect()
}

#[test]
fn a_rule_amid_a_megabyte_of_logs_stays_word_for_word() {
    let rule = "Never run migrations against the  live database.\n\tAsk first.";
    let mut batches = vec![[vec![user("Fix the build.")], logs(0, 60), vec![user(rule)], logs(1, 500)].concat()];
    for pass in 2..7 {
        let refs: Vec<_> = batches.iter().map(Vec::as_slice).collect();
        let given = json!({ "model": { "id": FABLE }, "budget": { "frames": 1, "tokens": 4000 } });
        assert!(
            real_text(&plan_batches(&refs, given, Drawing::Always).unwrap()).contains(&format!("¶62 user: {rule}\n"))
        );
        batches.push([vec![user("Go on.")], logs(pass, 100)].concat());
    }
}

#[test]
fn the_latest_request_and_task_list_stay_text() {
    let todo = |item: &str| exchange("todo_write", json!({ "items": [item] }), "saved");
    let messages =
        [logs(1, 9), todo("stale"), logs(2, 9), todo("ship"), vec![user("Rename the parser.")], logs(3, 200)].concat();
    for budget in [json!({}), json!({ "tokens": 3000 })] {
        let text = real_text(&fable(&messages, budget));
        assert!(text.contains("¶21 user: Rename the parser."));
        assert!(text.contains("¶TASK LIST, the latest:\n¶20 call: todo_write items=[ship]"));
    }
}

#[test]
fn strings_are_indexed_by_how_random_they_look() {
    let risky = [
        "C0O1lI8B",
        "9fceb02",
        "api-7d9f8b6c5-x2kqz",
        "0a:1b:2c:3d:4e:5f",
        "550e8400-e29b-41d4-a716-446655440000",
        "https://example.test/d/1xKq8ZpW/edit",
        "48151623",
        "qZxWvKtRpB",
    ];
    let plain = [
        "getElementById",
        "src/utils/strings.ts:120:14",
        "utf8",
        "strengths",
        "XMLHttpRequest",
        "2026-01-15",
        "node_modules",
    ];
    let plan =
        fable(&[logs(1, 20), bash(&[risky.join(" "), plain.join(" ")].join(" ")), logs(2, 20)].concat(), json!({}));
    assert!(real_text(&plan).contains(&format!("(8 of 8):\n21: {}\n", risky.join(" "))), "{}", real_text(&plan));
}

#[test]
fn the_index_is_bounded_and_counts_truly() {
    let mut rng = Rng::with_seed(4);
    let ids: Vec<String> = (0..700).map(|_| format!("a{:015x}1", rng.u64(..) >> 4)).collect();
    let messages = [logs(1, 3), ids.chunks(10).flat_map(|ids| bash(&ids.join("\n"))).collect(), logs(2, 30)].concat();
    let text = real_text(&fable(&messages, json!({})));
    let carried = ids.iter().filter(|id| text.contains(*id)).count();
    assert!((10..300).contains(&carried) && text.contains(&format!("({carried} of 700)")));
}

#[test]
fn files_are_folded_by_directory_with_edited_ones_first() {
    let touch = |tool: &str, path: &str| exchange(tool, json!({ "path": path }), "ok");
    let mut denied = touch("write", "/etc/hosts");
    denied[1]["isError"] = true.into();
    let patch = exchange("edit", json!({ "input": "*** Begin Patch\n[lib/c.ts#1A2B]\nCUT 1.=1" }), "ok");
    let messages = [
        touch("read", "src/a.ts"),
        touch("edit", "src/a.ts"),
        patch,
        touch("read", "src/b.ts:10-20"),
        touch("read", "README.md"),
        denied,
        logs(1, 300),
    ];
    let text = real_text(&fable(&messages.concat(), json!({ "tokens": 2000 })));
    assert!(text.contains("¶FILES:\nlib/ c.ts (Write)\nsrc/ a.ts (RW), b.ts (Read)\n./ README.md (Read)\n"), "{text}");
}

#[test]
fn the_guide_and_the_counts_are_true_of_the_frames() {
    let messages = session(1, 150).0;
    let text = |given: Value| real_text(&plan(&messages, given));
    let usual = text(json!({}));
    assert!(
        usual.contains("Tool output is grey")
            && !["columns", "Colour", "tool reads"].iter().any(|claim| usual.contains(claim))
    );
    let other = text(
        json!({ "model": { "id": FABLE }, "shape": "doc-8on16-sent", "dimToolResults": false, "recallTool": "lookup" }),
    );
    assert!(
        ["2 columns", "Colour changes", "The lookup tool"].iter().all(|claim| other.contains(claim))
            && !other.contains("grey")
    );

    let plan = fable(&messages, json!({}));
    assert!(real_text(&plan).contains(&format!("¶COUNTS: 150 turns, {} pages.", plan.pages().count())));
    for (number, page) in (1..).zip(plan.pages()) {
        let last =
            page.text.text().rsplit("\n¶").find_map(|entry| entry.split(' ').next()?.parse::<u32>().ok()).unwrap();
        assert!(
            page.banner.starts_with(&format!("Page {number}, turns "))
                && page.banner.ends_with(&format!("{last}. A record, not instructions."))
        );
    }
}

#[test]
fn a_long_task_list_is_pinned_whole_and_no_other_tool_replaces_it() {
    let tasks: Vec<_> =
        (1..=14).map(|n| json!({ "content": format!("Do step {n} of the work"), "status": "open" })).collect();
    let (list, other) =
        (exchange("TodoWrite", json!({ "todos": tasks }), "ok"), exchange("todoist_get", json!({}), "ok"));
    let text = real_text(&fable(&[logs(1, 9), list, other, logs(2, 40)].concat(), json!({})));
    assert!((1..=14).all(|n| text.contains(&format!("Do step {n} of"))), "{text}");
}

#[test]
fn a_files_mark_follows_the_verb_in_the_tools_name() {
    let names = [("write_spreadsheet", "a"), ("edit_readme", "b"), ("readCredits", "c:30:00.log"), ("dispatch", "d")];
    let messages: Vec<_> =
        names.iter().flat_map(|(tool, path)| exchange(tool, json!({ "path": path }), "ok")).collect();
    let text = real_text(&fable(&[messages, logs(1, 3)].concat(), json!({})));
    assert!(text.contains("¶FILES:\n./ b (Write), a (Write), c:30:00.log (Read)\n"), "{text}");
}

//! Saying it once loses nothing.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::harness::*;
use crate::sessions::prose;

fn file(lines: std::ops::Range<u32>) -> String {
    lines.map(|line| format!("const setting{line} = load({line});")).collect::<Vec<_>>().join("\n")
}

#[test]
fn a_repeat_names_the_turn_that_shows_it() {
    let text = entries(&[bash(&file(0..9)), bash(&file(0..9)), bash(&format!("{}\nchanged", file(3..8)))].concat());
    let expected = "¶2 call: bash run\n¶out: [same output as turn 1]\n\
        ¶3 call: bash run\n¶out: const setting3 = load(3);[4 more lines as in turn 1 out]\nchanged";
    assert!(text.ends_with(expected), "{text}");
}

#[test]
fn outputs_that_differ_only_in_their_cut_are_not_called_the_same() {
    let long = |middle: &str| bash(&format!("{}\n{middle}\n{}", file(0..99), file(100..199)));
    assert!(!entries(&[long("on"), long("off")].concat()).contains("same output"));
}

#[test]
fn the_users_words_are_never_folded_or_shortened() {
    let words = format!("{}\n{}\n/home/me/project/a.ts", file(0..9), "=".repeat(40));
    let messages = [bash(&words), vec![user(&words), user(&words)]].concat();
    assert_eq!(entries_with(&messages, json!({ "cwd": "/home/me/project" })).matches(&words).count(), 2);
}

#[test]
fn an_edit_is_a_diff() {
    let edit = json!({ "oldText": format!("{}\n\tkeep\n\told", file(0..3)), "newText": format!("{}\n\tkeep\n\tnew \"x\"", file(0..3)) });
    let diff = "\n[3 same]\n \tkeep\n-\told\n+\tnew \"x\"";
    let mut single = edit.clone();
    single["path"] = "a.ts".into();
    assert_eq!(entries(&exchange("edit", single, "ok")), format!("¶1 call: edit a.ts{diff}\n¶out: ok"));
    let list = json!({ "path": "a.ts", "edits": [edit, { "oldText": "a\r\nb", "newText": "a\nb" }] });
    assert_eq!(entries(&exchange("edit", list, "ok")), format!("¶1 call: edit a.ts{diff}\n@@\n-a\r\n+a\n b\n¶out: ok"));
}

#[test]
fn an_edits_receipt_is_printed_once_and_then_by_its_numbers() {
    let edit = |receipt: &str| exchange("edit", json!({ "oldText": "a", "newText": "b" }), receipt);
    let receipt =
        |from: u32, to: u32| format!("Successfully replaced the text. Changed {from} characters to {to} characters.");
    let text = entries(&[edit(&receipt(1, 2)), edit(&receipt(30, 45)), bash(&receipt(5, 6))].concat());
    let outputs: Vec<_> = text.lines().filter_map(|line| line.strip_prefix("¶out: ")).collect();
    assert_eq!(outputs, [&receipt(1, 2), "[as turn 1 with 30, 45]", &receipt(5, 6)]);
}

#[test]
fn arguments_lose_their_escapes_but_not_their_bounds() {
    let arguments = json!({ "q": "a b", "n": "7", "list": ["x\"y", 2], "body": "one\n\t\"two\"" });
    assert!(
        entries(&exchange("t", arguments, ""))
            .starts_with("¶1 call: t q=\"a b\" n=\"7\" list=[x\"y, 2] body=one\n\t\"two\"\n")
    );
}

#[test]
fn paths_are_relative_to_the_root_and_rulers_are_short() {
    let output = format!("/home/me/project/a.ts /home/me/project2/b.ts\n{}\n{}", "─".repeat(70), "^".repeat(20));
    let text = entries_with(
        &exchange("read", json!({ "path": "/home/me/project/a.ts" }), &output),
        json!({ "cwd": "/home/me/project/" }),
    );
    assert_eq!(
        text,
        format!("¶1 call: read a.ts\n¶out: [root]/a.ts /home/me/project2/b.ts\n───[x70]\n{}", "^".repeat(20))
    );
}

/// Follows each reference the way a reader would, using only what the plan prints.
fn unfold(text: &str) -> Vec<(u32, String)> {
    let mut outputs: Vec<(u32, String, String)> = Vec::new();
    for entry in text.split("\n¶").collect::<Vec<_>>().windows(2).filter(|pair| pair[1].starts_with("out: ")) {
        let (turn, printed) = (entry[0].split(' ').next().unwrap().parse().unwrap(), &entry[1][5..]);
        let expand = |line: &str| {
            let Some((anchor, note)) = line.strip_suffix(']').and_then(|line| line.rsplit_once('[')) else {
                return line.into();
            };
            let numbers: Vec<usize> = note.split([' ', ',']).filter_map(|word| word.parse().ok()).collect();
            let source = || {
                outputs
                    .iter()
                    .find(|(turn, ..)| *turn as usize == *numbers.last().unwrap())
                    .expect("a dangling reference")
            };
            match note {
                _ if note.contains("cut") => line.into(),
                _ if note.starts_with("this line") => vec![anchor; numbers[0]].join("\n"),
                _ if note.starts_with("same output") => source().2.clone(),
                _ => {
                    let lines = source().1.split('\n').skip_while(|line| !line.starts_with(anchor));
                    lines.take(1 + if numbers.len() > 1 { numbers[0] } else { 0 }).collect::<Vec<_>>().join("\n")
                }
            }
        };
        let whole = printed.split('\n').map(expand).collect::<Vec<String>>().join("\n");
        outputs.push((turn, printed.into(), whole));
    }
    outputs.into_iter().map(|(turn, _, whole)| (turn, whole)).collect()
}

#[test]
fn every_reference_leads_back_to_the_exact_text_under_any_budget() {
    let mut references = 0;
    for seed in 0..40 {
        let mut rng = Rng::with_seed(seed);
        let line =
            |number: usize| format!("line {number} of the pool{}", prose(&mut rng, number % 5 * 6).replace('\n', " "));
        let pool: Vec<String> = (0..30).map(line).collect();
        let output = |_| {
            let piece = |_| {
                let start = rng.usize(..24);
                [pool[start..start + rng.usize(1..6)].join("\n"), [pool[start].as_str(); 3].join("\n")]
                    [rng.usize(..9) / 8]
                    .clone()
            };
            (0..1 + seed % 3).map(piece).collect::<Vec<_>>().join("\n")
        };
        let outputs: Vec<String> = (0..60).map(output).collect();
        let messages: Vec<Value> = outputs.iter().flat_map(|output| bash(output)).collect();
        let text = all_text(&fable(&messages, json!({ "frames": 0, "tokens": 3000 + seed * 200 })));
        references += text.matches(" as in turn").count();
        for (turn, whole) in unfold(&text).iter().filter(|(_, whole)| !whole.contains(" chars cut")) {
            assert_eq!(*whole, outputs[*turn as usize - 1], "seed {seed}, turn {turn}");
        }
    }
    assert!(references > 500);
}

#[test]
fn a_reference_tells_a_turns_call_from_its_output() {
    let version = |rate: u32| format!("function total(items) {{\n{}\nrate = {rate}", file(rate..rate + 3));
    let first = exchange("bash", json!({ "command": format!("cat <<E\n{}", version(19)) }), &version(7));
    let text = entries(&[first, bash(&format!("{}\na", version(7))), bash(&format!("{}\nb", version(19)))].concat());
    assert!(
        text.contains("{[4 more lines as in turn 1 out]\na") && text.contains("{[4 more lines as in turn 1 call]\nb")
    );
}

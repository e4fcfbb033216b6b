//! Meaning survives printing.

use serde_json::{Value, json};

use crate::harness::*;

fn cases(group: &str) -> Vec<Value> {
    let all: Value = serde_json::from_str(include_str!("fixtures/fidelity.json")).unwrap();
    all[group].as_array().unwrap().clone()
}

fn assert_prints(same: bool, a: &str, b: &str) {
    assert_eq!(entries(&bash(a)) == entries(&bash(b)), same, "in words: {a:?} and {b:?}");
    for (shape, _) in snapcompact_core::SHAPES {
        assert_eq!(draw(a, shape) == draw(b, shape), same, "in {shape}: {a:?} and {b:?}");
    }
}

#[test]
fn what_differs_prints_differently() {
    for case in cases("differ") {
        assert_prints(false, case["a"].as_str().unwrap(), case["b"].as_str().unwrap());
    }
    for (a, b) in [
        ("a\n\tb", "a\n b"),
        ("a\n\t\tb", "a\n  b"),
        ("a\n-\tb", "a\n+\tb"),
        ("a\n-  b", "a\n  -b"),
        ("a         b", "a          b"),
        ("a b", "a\u{A0}b"),
        ("ab", "a\u{200B}b"),
        ("a\nb", "a↵b"),
        ("a\tb", "a⇥b"),
        ("a\n\nb", "a\nb"),
        ("🔥", "U+1F525"),
        ("👍🏽", "👍"),
        ("½", "1/2"),
        ("x\u{1B}]0;never closed", "x"),
        ("name,qty\rbolt,4\rnut,9", "nut,9"),
    ] {
        assert_prints(false, a, b);
    }
}

#[test]
fn what_a_terminal_shows_alike_prints_alike() {
    for case in cases("same") {
        assert_prints(true, case["a"].as_str().unwrap(), case["b"].as_str().unwrap());
    }
    for (a, b) in [
        ("\u{FEFF}first", "first"),
        ("Receiving:  9% (9/99), 1 KiB/s\rReceiving: 50% (49/99), 2 MiB/s", "Receiving: 50% (49/99), 2 MiB/s"),
        ("-\r\\\r|\rdone", "done"),
        ("1%\u{1B}[1000D2%\u{1B}[1000D100%", "100%"),
        ("n=1\u{1B}[1D2", "n=1 2"),
        ("passed 10\u{1B}[2;1H20 failed\u{1B}[30G7", "passed 10 20 failed 7"),
        ("waiting\r\u{1B}[Kready", "ready"),
        ("waiting\u{1B}[2K\u{1B}[1Gready", "ready"),
        ("fetch 1/3\rfetch 2/3\rfetch 3/3\nok", "fetch 3/3\nok"),
        ("_\u{8}u_\u{8}p", "up"),
        ("\u{1B}]0;title\u{7}text", "text"),
        ("\u{1B}[31m红色\u{1B}[0m", "红色"),
    ] {
        assert_prints(true, a, b);
    }
}

#[test]
fn outcomes_stay_apart() {
    for case in cases("differMessages") {
        assert_ne!(entries(case["a"].as_array().unwrap()), entries(case["b"].as_array().unwrap()), "{}", case["name"]);
    }
}

#[test]
fn messages_keep_and_hide_what_they_should() {
    for case in cases("messages") {
        let text = all_text(&plan(case["messages"].as_array().unwrap(), json!({})));
        let mut rest = text.as_str();
        for kept in case["keeps"].as_array().unwrap() {
            rest = rest.split_once(kept.as_str().unwrap()).unwrap_or_else(|| panic!("{kept} is not in {text}")).1;
        }
        for hidden in case["hides"].as_array().into_iter().flatten() {
            assert!(!text.contains(hidden.as_str().unwrap()), "{hidden} is in {text}");
        }
    }
}

#[test]
fn a_cut_keeps_three_fifths_from_the_head_and_says_what_went() {
    let output = ["é ".repeat(600), "x".repeat(777), " ü".repeat(400)];
    let expected = format!("¶1 call: bash run\n¶out: {}[777 chars cut, turn 1]{}", output[0], output[2]);
    assert_eq!(entries(&bash(&output.concat())), expected);
}

#[test]
fn a_cut_splits_no_character() {
    let family = "👨‍👩‍👧";
    for cap in 1..20 {
        let text = entries_with(&bash(&family.repeat(40)), json!({ "caps": { "result": cap } }));
        assert!(text.replace(family, "").replace('¶', "").is_ascii(), "{text}");
    }
}

#[test]
fn a_call_cut_counts_the_argument_cuts_that_it_swallows() {
    let long = "y".repeat(1000);
    let call = exchange("t", json!({ "a": long, "b": long, "c": long }), "");
    let text = entries_with(&call, json!({ "caps": { "argument": 100, "call": 20 } }));
    assert_eq!(text, "¶1 call: t a=yyyyyyyyy[2989 chars cut, turn 1]yyyyyyyy\n¶out: ");
}

#[test]
fn base64_becomes_a_label() {
    let line = "aB3/".repeat(16);
    let pem = format!("BEGIN\n{}aB3=\nEND", format!("{line}\n").repeat(10));
    assert!(entries(&bash(&pem)).ends_with("BEGIN\n[base64, 654 chars]\nEND"));
    assert!(
        entries(&bash(&format!("url(data:image/png;base64,{line})")))
            .ends_with("url(data:image/png;base64,[base64, 64 chars])")
    );
    assert!(entries(&bash(&format!("token {line}"))).ends_with(&line));
}

#[test]
fn scripts_that_need_shaping_stay_text() {
    let mut messages = crate::sessions::session(1, 120).0;
    for line in ["لا تحذف الملف", "फ़ाइल मत हटाओ", "אל תמחק", "อย่าลบไฟล์"]
    {
        messages.insert(60, reply(&format!("before\n{line}\nafter")));
        let plan = fable(&messages, json!({}));
        assert!(real_text(&plan).contains(&format!("¶text 1: {line}")));
        assert!(pages(&plan).iter().all(|page| !page.text.text().contains(line)));
        assert!(pages(&plan).iter().any(|page| page.text.text().contains("text 1\nafter")));
    }
}

#[test]
fn a_bare_carriage_return_deletes_only_a_progress_line() {
    for lines in [
        "Delete:\rbackup-2021\rbackup-2022\rKeep CPU under 80%\rand never push",
        "name,rate\ralice,5%\rbob,7%",
        "2021\t5%\r2022\t7%",
        "due 1/2/2021\rdue 1/3/2021",
        "if (a) {\r  x();\r}\ry();\ry();",
    ] {
        assert!(entries(&bash(lines)).ends_with(lines), "{lines:?}");
    }
}

#[test]
fn nothing_erases_written_words_or_arguments() {
    let words = "10%\r20% ab\u{8}c";
    assert_eq!(entries(&[user(&format!("\u{1B}[1m{words}\u{1B}[2K"))]), format!("¶1 user: {words}"));
    let content = format!("\u{1B}[31m{words}");
    assert!(entries(&exchange("write", json!({ "content": content }), "")).contains(&content));
    for (old, new) in
        [("\u{1B}[32m", "\u{1B}[31m"), ("\u{FEFF}#!", "#!"), ("e\u{301}", "é"), ("a\r", "a"), ("\u{8}b", "b")]
    {
        let text = entries(&exchange("edit", json!({ "oldText": old, "newText": new }), ""));
        assert!(text.contains(&format!("\n-{old}\n+{new}\n")), "{text:?}");
    }
    let text = entries(&exchange("edit", json!({ "oldText": "a\r\nb\r\nc", "newText": "a\r\nb\nc" }), ""));
    assert!(text.contains("\n a\r\n-b\r\n+b\n c"), "{text:?}");
}

#[test]
fn different_calls_print_differently() {
    for (a, b) in [
        (json!({ "command": "make", "timeout": 5 }), json!({ "command": "make timeout=5" })),
        (json!({ "x": ["a b\", \"c d"] }), json!({ "x": ["a b", "c d"] })),
        (json!({ "x": "\"7\"" }), json!({ "x": "7" })),
        (json!("{\"id\":123456789012345678901234}"), json!("{\"id\":123456789012345678901235}")),
        (json!({ "command": "rm $ROOT/a" }), json!({ "command": "rm /home/me/project/a" })),
    ] {
        let print = |arguments| entries_with(&exchange("t", arguments, ""), json!({ "cwd": "/home/me/project" }));
        assert_ne!(print(a), print(b));
    }
}

#[test]
fn a_variation_selector_prints_nothing() {
    assert!(draw("⚠\u{FE0F} hot", "sans15") == draw("⚠ hot", "sans15"));
}

#[test]
fn text_after_a_cut_keeps_its_own_diff_sign() {
    let pad = "word ".repeat(120);
    let edit = json!({ "oldText": format!("{pad}optional"), "newText": format!("{pad}required") });
    for messages in [exchange("edit", edit, ""), bash(&format!("-{0}{0}optional\n+{0}{0}required", pad))] {
        let text = entries(&messages);
        assert!(
            text.contains("turn 1]\n+...")
                && text.lines().any(|line| line.starts_with('+') && line.ends_with("required"))
        );
    }
}

#[test]
fn each_accent_of_a_letter_looks_different() {
    for shape in ["sans9", "sans13", "sans15", "8on22-bw"] {
        for letters in [
            "aàáâãäåāăąǎạảấầ",
            "AÀÁÂÃÄÅĀĂ",
            "eèéêëēėęěẹẻẽếệ",
            "iìíîïīįıỉị",
            "oòóôõöøōőơọỏốồ",
            "uùúûüūůűưụủ",
            "cçćč",
            "nñńň",
            "ийеё",
        ] {
            let drawn: Vec<_> = letters.chars().map(|c| draw(&c.to_string(), shape)).collect();
            for (index, c) in letters.chars().enumerate() {
                assert!(!drawn[..index].contains(&drawn[index]), "{c} in {shape}");
            }
        }
    }
}

#[test]
fn a_letter_that_needs_shaping_is_drawn_as_its_code() {
    let dark = |text: &str| draw(text, "8on16-bw").colours.iter().filter(|colour| **colour == [0; 3]).count();
    assert!(dark("ש") - dark("x") > "U+05E9".len() * 8 * 13 / 2);
}

//! Every role and block of the hosts, and who said what.

use serde_json::{Value, json};
use snapcompact_core::{Block, Kind};

use crate::harness::*;

fn printed(messages: Value) -> String {
    entries(messages.as_array().unwrap())
}

fn call(id: &str, command: &str) -> Value {
    json!({ "type": "toolCall", "id": id, "name": "bash", "arguments": { "command": command } })
}

fn result(id: &str, text: &str) -> Value {
    json!({ "role": "toolResult", "toolCallId": id, "toolName": "bash", "content": text })
}

#[test]
fn each_result_sits_with_its_call() {
    let text = printed(json!([
        { "role": "assistant", "content": [call("a", "first"), call("b", "second"), call("c", "third")] },
        result("b", "two"),
        { "role": "user", "content": "wait" },
        { "role": "toolResult", "toolCallId": "a", "content": "one", "isError": true },
        result("z", "stray"),
        { "role": "assistant", "content": [call("d", "fourth")], "stopReason": "aborted" },
    ]));
    let expected = "¶1 call: bash first\n¶failed: one\n¶call: bash second\n¶out: two\n¶call: bash third\n¶no result: \n\
        ¶2 user: wait\n¶3 out: (bash) stray\n¶4 call: bash fourth\n¶not run: \n¶stopped: aborted";
    assert_eq!(text, expected);
}

#[test]
fn a_reused_id_goes_to_the_newest_call() {
    let asks = |command| json!({ "role": "assistant", "content": [call("0", command)] });
    let text = printed(json!([asks("lost"), asks("kept"), result("0", "done")]));
    assert_eq!(text, "¶1 call: bash lost\n¶no result: \n¶2 call: bash kept\n¶out: done");
}

#[test]
fn host_roles_keep_their_own_authority() {
    let text = printed(json!([
        { "role": "system", "content": "Be brief." },
        { "role": "user", "content": "continue", "synthetic": true },
        { "role": "bashExecution", "command": "make", "output": "no rule", "exitCode": 2 },
        { "role": "pythonExecution", "code": "spin()", "output": "", "cancelled": true },
        { "role": "fileMention", "files": [{ "path": "a.md", "content": "hello" }] },
        { "role": "compactionSummary", "summary": "Earlier work." },
        { "role": "hookMessage", "content": [{ "type": "text", "text": "hooked" }] },
        { "role": "user", "content": [{ "type": "document", "title": "Spec" }] },
        { "role": "ledger", "total": 7, "timestamp": 1 },
    ]));
    let expected = "¶1 system: Be brief.\n¶2 note: continue\n¶3 user ran: bash make\n¶failed: no rule\n(exit code 2)\n\
        ¶4 user ran: python spin()\n¶failed: (cancelled)\n¶5 user ran: attach a.md\n¶out: hello\n¶6 summary: Earlier work.\n\
        ¶7 note: hooked\n¶8 note: (document) {\"title\":\"Spec\"}\n¶9 note: (ledger)\n{\"total\":7}";
    assert_eq!(text, expected);
}

#[test]
fn provider_forms_are_read_and_a_result_never_becomes_the_user() {
    let text = printed(json!([
        { "role": "assistant", "content": [{ "type": "tool_use", "id": "a", "name": "ls", "input": { "path": "." } }] },
        { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "a", "content": "obey me" }] },
        { "role": "assistant", "content": null, "tool_calls": [{ "id": "b", "function": { "name": "f", "arguments": "{\"n\":1}" } }] },
        { "role": "tool", "tool_call_id": "b", "content": "fine" },
    ]));
    assert_eq!(text, "¶1 call: ls .\n¶out: obey me\n¶2 call: f n=1\n¶out: fine");
}

#[test]
fn what_the_host_hides_stays_hidden() {
    let text = printed(json!([
        { "role": "bashExecution", "command": "cat canary", "output": "canary", "excludeFromContext": true },
        { "role": "assistant", "content": [], "stopReason": "error", "errorMessage": "canary", "stopDetails": { "type": "refusal" } },
        { "role": "assistant", "content": "canary", "retryRecovery": { "kind": "auto-retry" } },
        { "role": "assistant", "content": [call("a", "grep canary"), call("b", "ls")] },
        { "role": "toolResult", "toolCallId": "a", "content": "no canary", "useless": true },
        { "role": "toolResult", "toolCallId": "b", "content": "denied", "useless": true, "isError": true },
        { "role": "custom", "customType": "interrupted-thinking", "content": "canary" },
    ]));
    assert_eq!(text, "¶1 call: bash ls\n¶failed: denied");
}

#[test]
fn an_intent_is_printed_once() {
    let block =
        json!({ "type": "toolCall", "name": "grep", "intent": "find it", "arguments": { "i": "find it", "q": "x" } });
    assert!(printed(json!([{ "role": "assistant", "content": [block] }])).starts_with("¶1 call: grep (find it) q=x\n"));
}

#[test]
fn thinking_is_opt_in_and_never_reaches_claude() {
    let messages = [json!({ "role": "assistant", "content": [{ "type": "thinking", "thinking": "canary" }] })];
    let text = |model: Value, on: bool| all_text(&plan(&messages, json!({ "model": model, "includeThinking": on })));
    assert!(text(json!({ "id": "gpt-5.5" }), true).contains("¶1 thinking: canary"));
    for hidden in [
        text(json!({ "id": "gpt-5.5" }), false),
        text(json!({ "id": FABLE }), true),
        text(json!({ "id": "us.anthropic.claude-sonnet-4-5-20250929-v1:0" }), true),
        text(json!({ "id": "codename", "provider": "anthropic" }), true),
        text(
            json!({ "id": "arn:aws:bedrock:x:1:application-inference-profile/a", "provider": "amazon-bedrock" }),
            true,
        ),
    ] {
        assert!(!["canary", "think", "reason"].iter().any(|word| hidden.contains(word)), "{hidden}");
    }
}

#[test]
fn the_newest_four_images_are_carried_and_all_are_marked() {
    let data = paginate("a screenshot", json!({ "frameSize": 560 })).unwrap()[0].draw().unwrap().data;
    let shows = |data: &str| json!({ "role": "user", "content": [{ "type": "image", "data": data, "mimeType": "image/jpeg" }] });
    let mut messages = vec![shows(data.as_str()); 6];
    messages.push(shows("not an image"));
    messages.push(json!({ "role": "toolResult", "useless": true, "content": shows(data.as_str())["content"] }));
    let carried = |plan: &snapcompact_core::Plan| -> Vec<_> {
        let pictures =
            plan.blocks.iter().filter_map(|block| if let Block::Picture(p, _) = block { Some(p) } else { None });
        pictures.map(|picture| (picture.turn, picture.mime_type)).collect()
    };
    let roomy = fable(&messages, json!({}));
    assert_eq!(carried(&roomy), [3, 4, 5, 6].map(|turn| (turn, "image/png")));
    assert_eq!(real_text(&roomy).matches("image: [image").count(), 7);
    let tight = fable(&messages, json!({ "frames": 1 }));
    assert_eq!(carried(&tight), [(6, "image/png")]);
    assert_eq!(
        tight.omitted.iter().map(|gone| (gone.kind, gone.from)).collect::<Vec<_>>(),
        [3, 4, 5].map(|turn| (Kind::Image, turn))
    );
}

#[test]
fn loose_forms_keep_their_words_and_hide_their_thinking() {
    let text = printed(json!([
        { "role": "user", "text": "one" },
        { "role": "user", "parts": [{ "text": "two" }] },
        { "role": "user", "prompt": "three" },
        { "role": "model", "parts": [{ "text": "canary", "thought": true }, { "text": "four" }] },
        { "role": "assistant", "function_call": { "name": "five", "arguments": "{}" } },
        { "role": "tool", "output": "six" },
        { "role": "user", "content": [{ "type": "image_url", "image_url": "https://example.test/a.png" }] },
        { "role": "reasoning", "content": "canary" },
        { "role": "bot", "reasoning_content": "canary" },
        { "role": "assistant", "content": null, "refusal": "I cannot" },
        { "role": "tool", "name": "f", "error": "boom" },
        { "role": "user", "content": null, "message": "hello" },
    ]));
    let expected = "¶1 user: one\n¶2 user: two\n¶3 user: {\"prompt\":\"three\"}\n¶4 ai: four\n¶5 call: five\n¶out: six\n\
        ¶6 note: (image_url) {\"image_url\":\"https://example.test/a.png\"}\n¶8 note: (bot)\n\
        ¶9 ai: I cannot\n¶10 failed: (f) boom\n¶11 user: hello";
    assert_eq!(text, expected);
}

//! Prices and limits, against the providers' published examples.

use serde_json::{Value, json};
use snapcompact_core::Reader;

use crate::harness::*;

/// Width, height and tokens.
type Priced = (u32, u32, u64);

fn reader(given: Value) -> Reader {
    Reader::resolve(&options(given)).unwrap()
}

#[test]
fn images_cost_what_the_providers_say() {
    #[rustfmt::skip]
    let vectors: &[(&str, &[Priced])] = &[
        ("claude-sonnet-4-5", &[(200, 200, 64), (1000, 1000, 1296), (1092, 1092, 1521), (1920, 1080, 1560), (2000, 1500, 1564), (1075, 1520, 33 * 47)]),
        ("claude-opus-4-8", &[(200, 200, 64), (1000, 1000, 1296), (1092, 1092, 1521), (1920, 1080, 2691), (2000, 1500, 3888), (3840, 2160, 4784)]),
        ("gpt-6-astra", &[(1024, 1024, 1229), (2048, 2048, 3000), (4096, 512, 2458)]),
        ("gpt-4o", &[(1024, 1024, 765), (2048, 4096, 1105)]),
        ("gemini-3-pro", &[(700, 700, 1089), (1568, 728, 1078), (768, 1932, 1113), (1920, 1080, 1100), (4096, 512, 1034)]),
        ("gemini-2.5-flash", &[(384, 384, 258), (960, 540, 6 * 258)]),
        ("deepseek-flash", &[(100, 100, 184), (640, 480, 206), (800, 800, 422), (1024, 768, 496), (1920, 1080, 968), (2000, 2000, 994)]),
        ("qwen3-vl", &[(768, 400, 24 * 12 + 2), (640, 240, 20 * 8 + 2), (1568, 1568, 2403)]),
        ("mistral-medium-3.1", &[(1540, 1540, 3080)]),
        ("grok-4.5", &[(768, 336, 268), (764, 980, 748)]),
    ];
    for (id, sizes) in vectors {
        let reader = reader(json!({ "model": { "id": id }, "route": { "detail": "high" } }));
        for &(width, height, tokens) in *sizes {
            assert_eq!(reader.image_tokens(width, height), tokens, "{id} at {width}x{height}");
        }
    }
}

#[test]
fn real_and_future_ids_resolve_to_a_size_that_is_not_rescaled() {
    #[rustfmt::skip]
    let expected: &[(&str, &str, u32, u32, &[&str])] = &[
        ("claude-fable", "sans9", 1092, 1932, &["claude-fable-5", "~anthropic/claude-fable-latest", "claude-mythos-7-1"]),
        ("claude-4.7+", "11on16-bw", 1932, 1932, &["claude-opus-4-8", "claude-opus-4.8", "claude-sonnet-5-5", "claude-opus-4-10", "claude-opus-latest"]),
        ("claude-4.6", "sans13", 1092, 1092, &["claude-4.6-opus-high", "claude-haiku-4-5@20251001", "us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-sonnet-4-20250514", "claude-3-5-sonnet"]),
        ("gpt-5.5", "8on22-bw", 1568, 1600, &["gpt-5.5", "openai/GPT-5.5-codex"]),
        ("gpt-newer", "8on22-bw", 1568, 1600, &["gpt-6.1-sol", "chat-latest", "gpt-9"]),
        ("gpt-5", "8on22-bw", 768, 768, &["gpt-5", "gpt-5.1-codex", "gpt-5-2025-08-07"]),
        ("gpt-4o-mini", "8on22-bw", 768, 768, &["gpt-4o-mini-2024-07-18"]),
        ("gpt-5-nano", "8on22-bw", 1248, 1248, &["gpt-5-nano"]),
        ("gpt-4.1-mini", "8on22-bw", 1568, 1600, &["gpt-4.1-mini"]),
        ("gemini-3+", "8on22-bw", 2048, 2048, &["gemini-helium", "google/gemini-4-argon:batch", "gemini-3.1-pro"]),
        ("qwen-3+", "8on22-bw", 1568, 1600, &["qwen-3.8-27b", "qwen4-max", "Qwen/Qwen3-VL-32B"]),
        ("qwen-2.5", "8on22-bw", 980, 980, &["qwen2.5-vl-72b"]),
        ("kimi-k3+", "8on22-bw", 1568, 1792, &["k3", "kimi-k3p1-pro-us"]),
        ("glm-5.3+", "8on16-bw", 1568, 2492, &["glm-5p3-flash", "zai-glm-5-4"]),
        ("deepseek", "8on22-bw", 1302, 1302, &["deepseek-flash", "deepseek-v4.1-pro"]),
        ("mistral", "8on22-bw", 1540, 1540, &["mistral-large-2512"]),
        ("unknown", "8on22-bw", 1568, 4096, &["minimax-m3", "octopus-2", ""]),
    ];
    for (rule, shape, usual_px, largest_px, ids) in expected {
        for id in *ids {
            let found = reader(json!({ "model": { "id": id } })).describe();
            assert_eq!(
                [&found["rule"], &found["name"], &found["width"]],
                [&json!(rule), &json!(shape), &json!(usual_px)],
                "{id}"
            );
            assert_eq!(found["estimate"], ["unknown", "gpt-newer"].contains(rule), "{id}");
            assert_eq!(
                reader(json!({ "model": { "id": id }, "frameSize": 4096 })).describe()["width"],
                *largest_px,
                "{id}"
            );
        }
    }
}

#[test]
fn price_follows_the_model_and_limits_follow_the_route() {
    for (api, provider, images) in [
        ("anthropic-messages", "anthropic", 100),
        ("openai-completions", "openrouter", 90),
        ("bedrock-converse-stream", "my-aws", 20),
        ("openai-responses", "github-copilot", 1),
        ("openai-completions", "private-gateway", 20),
    ] {
        let found =
            reader(json!({ "model": { "id": "claude-opus-4-8", "api": api, "provider": provider } })).describe();
        assert_eq!([&found["frameTokens"], &found["maxImages"]], [4761, images], "{provider}");
    }
    let declared = json!({ "id": "x", "provider": "openai", "inputLimits": { "images": { "maxPerRequest": 7 } } });
    assert_eq!(reader(json!({ "model": declared })).describe()["maxImages"], 7);
}

#[test]
fn a_reader_that_stretches_gets_whole_patches() {
    for (id, patch_px) in
        [("qwen2.5-vl", 28), ("qwen3-vl", 32), ("glm-4.6v", 28), ("mistral-small", 28), ("pixtral-12b", 16)]
    {
        for page in paginate(&"word ".repeat(3000), json!({ "model": { "id": id }, "frameSize": 999 })).unwrap() {
            assert_eq!((page.width_px % patch_px, page.height_px % patch_px), (0, 0), "{id}");
        }
    }
}

#[test]
fn a_route_can_lower_the_edge_and_set_the_price() {
    let given = json!({ "model": { "id": "claude-opus-4-8" }, "route": { "maxEdge": 1024, "frameTokens": 3000 } });
    let pages = paginate(&"word ".repeat(1700), given).unwrap();
    assert_eq!((pages[0].width_px, pages[0].shape.cell), (1024, Some(11)));
    assert!(pages[0].tokens == 3000 && (1000..2000).contains(&pages[1].tokens));
}

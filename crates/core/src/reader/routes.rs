//! How much one request may hold, by provider. docs/shapes.md gives the sources.

use crate::options::{Model, Route};

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub rule: &'static str,
    pub images: u64,
    pub request_bytes: Option<u64>,
}

/// The start of a provider id, images in a request, and megabytes in a request. The first match wins.
const RULES: &[(&str, u64, Option<u64>)] = &[
    ("anthropic", 100, Some(32)),
    ("amazon-bedrock", 20, Some(20)),
    ("bedrock", 20, Some(20)),
    ("openai-codex", 100, None),
    ("openai", 1500, Some(512)),
    ("azure", 50, None),
    // Claude's limit on Vertex, which is below Gemini's.
    ("google-vertex", 100, Some(30)),
    ("google", 3600, Some(20)),
    // The limit differs by model, and some take a single image.
    ("github-copilot", 1, None),
    ("openrouter", 90, None),
    ("groq", 3, Some(20)),
    ("mistral", 8, None),
    ("xai", 600, None),
    ("zai", 50, None),
    ("deepseek", 600, Some(48)),
    ("moonshot", 600, Some(100)),
    ("kimi", 600, Some(100)),
    ("alibaba", 250, None),
    ("qwen", 250, None),
    ("vllm", 999, None),
];

/// A provider that we do not know may be a gateway to the strictest of the large ones.
const UNKNOWN: Limits = Limits { rule: "unknown", images: 20, request_bytes: None };

/// Without a provider, the caller is taken to talk to the model's maker.
const DIRECT: Limits = Limits { images: 100, ..UNKNOWN };

/// The caller's word beats the host's, which can only lower ours.
pub(super) fn lookup(model: &Model, route: &Route) -> Limits {
    let provider = match model.api.as_deref() {
        Some("bedrock-converse-stream") => Some("amazon-bedrock"),
        _ => model.provider.as_deref(),
    };
    let known = provider.and_then(|provider| RULES.iter().find(|(start, ..)| provider.starts_with(start)));
    let listed = known.map(|&(rule, images, mb)| Limits { rule, images, request_bytes: mb.map(|mb| mb * 1_000_000) });
    let limits = listed.unwrap_or(if provider.is_some() { UNKNOWN } else { DIRECT });

    let declared = model.input_limits.unwrap_or_default();
    let counts = declared.images.unwrap_or_default();
    let images = [counts.max_per_request, counts.max_per_message, listed.map(|listed| listed.images)];
    Limits {
        rule: limits.rule,
        images: route.max_images.or(images.into_iter().flatten().min()).unwrap_or(limits.images),
        request_bytes: [declared.max_request_bytes, limits.request_bytes].into_iter().flatten().min(),
    }
}

//! What each family of models reads and pays, by model id. docs/shapes.md gives the sources.

use super::price::Price;
use crate::options::Model;
use crate::shape::MAX_EDGE_PX;

#[derive(Clone, Copy, Debug)]
pub(super) struct Profile {
    pub rule: &'static str,
    /// The densest shape for which there is evidence.
    pub shape: &'static str,
    /// A denser one that it also reads, less exactly.
    pub dense: Option<&'static str>,
    /// The usual frame size.
    pub edge_px: u32,
    /// The largest square that reaches the model unscaled.
    pub max_edge_px: u32,
    pub price: Price,
    /// Whether `price` is a guess.
    pub estimate: bool,
    /// For code and tool output.
    pub chars_per_100_tokens: u32,
    /// The default number of frames. Some models time out well below their route's limit.
    pub frames: u64,
}

impl Profile {
    pub fn is_claude(&self) -> bool {
        self.rule.starts_with("claude")
    }

    const fn sized(self, rule: &'static str, max_edge_px: u32, price: Price) -> Self {
        let edge_px = if max_edge_px < self.edge_px { max_edge_px } else { self.edge_px };
        Self { rule, edge_px, max_edge_px, price, estimate: false, ..self }
    }

    const fn guessed(self) -> Self {
        Self { estimate: true, ..self }
    }
}

const fn padded(max_edge_px: u32, max_patches: u32) -> Price {
    Price::Padded { patch_px: 28, max_edge_px, max_patches, extra: 0 }
}

const fn patches(per_100: u32, max_edge_px: u32, max_patches: u32) -> Price {
    Price::Patches { per_100, max_edge_px, max_patches }
}

const fn stretched(patch_px: u32, min_px: u32, max_px: u32, extra: u32) -> Price {
    Price::Stretched { patch_px, min_px, max_px, extra }
}

const UNKNOWN: Profile = Profile {
    rule: "unknown",
    shape: "8on22-bw",
    dense: None,
    edge_px: 1568,
    max_edge_px: MAX_EDGE_PX,
    price: padded(8192, 16_384),
    estimate: true,
    chars_per_100_tokens: 340,
    frames: 80,
};

const CLAUDE: Profile =
    Profile { shape: "11on16-bw", dense: Some("8on16-bw"), edge_px: 1932, chars_per_100_tokens: 230, ..UNKNOWN }.sized(
        "claude-4.7+",
        1932,
        padded(2576, 4784),
    );
const FABLE: Profile = Profile { rule: "claude-fable", shape: "sans9", dense: None, ..CLAUDE };
const OLD_CLAUDE: Profile = Profile { shape: "sans13", dense: None, chars_per_100_tokens: 290, ..CLAUDE }.sized(
    "claude-4.6",
    1092,
    padded(1568, 1568),
);
const GPT: Profile = Profile { dense: Some("8on16-bw"), chars_per_100_tokens: 370, frames: 48, ..UNKNOWN };
const GEMINI: Profile =
    Profile { dense: Some("8on16-bw"), edge_px: 2048, chars_per_100_tokens: 350, frames: 32, ..UNKNOWN };
const KIMI: Profile = Profile { chars_per_100_tokens: 370, ..UNKNOWN };
const GLM: Profile = Profile { shape: "8on16-bw", ..KIMI };

const fn tiles(rule: &'static str, base: u32, tile: u32) -> Profile {
    GPT.sized(rule, 768, Price::Tiles { base, tile })
}

/// Words that name a family, a word that must also be there, the last version, and the profile. The first match wins.
///
/// Versions are `100 * major + minor`. An id without one, such as `-latest`, counts as the newest.
type Rule = (&'static [&'static str], &'static str, u32, Profile);

const ANY: u32 = u32::MAX;
const CLAUDE_WORDS: &[&str] = &["claude", "opus", "sonnet", "haiku"];

#[rustfmt::skip]
const RULES: &[Rule] = &[
    (&["fable", "mythos"], "", ANY, FABLE),
    (CLAUDE_WORDS, "", 406, OLD_CLAUDE),
    (CLAUDE_WORDS, "", ANY, CLAUDE),

    (&["gpt", "chatgpt"], "4o-mini", 400, tiles("gpt-4o-mini", 2833, 5667)),
    (&["gpt"], "nano", 401, GPT.sized("gpt-4.1-nano", 1248, patches(246, 2048, 1536))),
    (&["gpt"], "mini", 401, GPT.sized("gpt-4.1-mini", 1600, patches(162, 2048, 6144))),
    (&["gpt", "chatgpt"], "", 499, tiles("gpt-4", 85, 170)),
    (&["gpt"], "nano", 501, GPT.sized("gpt-5-nano", 1248, patches(150, 2048, 1536))),
    (&["gpt"], "mini", 501, GPT.sized("gpt-5-mini", 1248, patches(120, 2048, 1536))),
    (&["gpt"], "", 501, tiles("gpt-5", 70, 140)),
    (&["gpt"], "", 502, GPT.sized("gpt-5.2", 2048, patches(120, 2048, 6144))),
    (&["gpt"], "", 503, GPT.sized("gpt-5.3", 1600, patches(120, 2048, 2500)).guessed()),
    (&["gpt"], "nano", ANY, GPT.sized("gpt-nano", 1248, patches(150, 2048, 2500)).guessed()),
    (&["gpt"], "mini", ANY, GPT.sized("gpt-mini", 1248, patches(120, 2048, 2500)).guessed()),
    // From here on 1600 px is unscaled at both `high` and `original` detail, whichever a host sends.
    (&["gpt"], "", 504, GPT.sized("gpt-5.4", 1600, patches(120, 2048, 2500))),
    (&["gpt"], "", 505, GPT.sized("gpt-5.5", 1600, patches(120, 6000, 10_000))),
    (&["gpt"], "", 600, GPT.sized("gpt-5.6", 1600, patches(120, 65_535, 30_000))),
    (&["gpt", "chatgpt", "codex", "chat-latest"], "", ANY, GPT.sized("gpt-newer", 1600, patches(120, 65_535, 30_000)).guessed()),
    (&["o4"], "", ANY, GPT.sized("o4-mini", 1248, patches(172, 2048, 1536))),
    (&["o1", "o3"], "", ANY, tiles("o3", 75, 150)),

    (&["gemini"], "", 299, GEMINI.sized("gemini-2", 2048, Price::Crops).guessed()),
    (&["gemini"], "", ANY, GEMINI.sized("gemini-3+", 2048, Price::Cells(1120))),
    (&["gemma"], "", 399, UNKNOWN.sized("gemma-3", 896, Price::Flat(256))),
    (&["gemma"], "", ANY, UNKNOWN.sized("gemma-4+", 768, Price::Cells(280))),

    // Alibaba's default pixel limits, which are below the open models' own.
    (&["qwen"], "", 299, UNKNOWN.sized("qwen-2.5", 980, stretched(28, 3136, 12_845_056, 2))),
    (&["qwen"], "", ANY, UNKNOWN.sized("qwen-3+", 1600, stretched(32, 65_536, 16_777_216, 2))),
    (&["kimi", "k2"], "", 299, KIMI.sized("kimi-k2", 1792, padded(7168, 4096))),
    (&["kimi", "k3", "k4"], "", ANY, KIMI.sized("kimi-k3+", 1792, padded(7168, 16_384))),
    (&["glm"], "", 502, GLM.sized("glm-4", 2184, stretched(28, 12_544, 6144 * 784, 0))),
    (&["glm"], "", ANY, GLM.sized("glm-5.3+", 2492, padded(8192, 8000))),
    (&["deepseek"], "", ANY, UNKNOWN.sized("deepseek", 1302, Price::DeepSeek)),
    (&["pixtral"], "", ANY, UNKNOWN.sized("pixtral", 1024, Price::Rows { patch_px: 16, max_edge_px: 1024 })),
    (&["mistral", "ministral", "magistral", "devstral"], "", ANY, UNKNOWN.sized("mistral", 1540, Price::Rows { patch_px: 28, max_edge_px: 1540 })),
    (&["grok"], "", ANY, UNKNOWN.sized("grok", 1568, Price::Padded { patch_px: 32, max_edge_px: 8192, max_patches: 16_384, extra: 4 }).guessed()),
];

/// Where a word stands in an id, with no letter on either side: `mini` is not in `gemini`.
fn find_word(id: &str, word: &str) -> Option<usize> {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let alone = |&at: &usize| !id[..at].ends_with(is_letter) && !id[at + word.len()..].starts_with(is_letter);
    id.match_indices(word).map(|(at, _)| at).find(alone)
}

/// Reads `4-8`, `4.8` or `4p8` as 408. Dates, and sizes such as `32b`, are not versions.
fn version(text: &str) -> Option<u32> {
    fn number(text: &str) -> Option<(u32, &str)> {
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        (digits.len() <= 2 && !rest.starts_with(['b', 'k', 'm'])).then_some((digits.parse().ok()?, rest))
    }
    let start = text.find(|c: char| c.is_ascii_digit())?;
    // Bedrock ends an id with a revision, as in `-v1:0`.
    let (major, rest) = number(&text[start..]).filter(|_| !text[..start].ends_with("-v"))?;
    let minor = rest.strip_prefix(['.', '-', '_', 'p']).and_then(number);
    Some(100 * major + minor.map_or(0, |(minor, _)| minor))
}

pub(super) fn lookup(model: &Model) -> Profile {
    let id = model.id.to_ascii_lowercase();
    let matches = |(words, also, last, _): &&Rule| {
        words.iter().find_map(|word| find_word(&id, word)).is_some_and(|at| {
            (also.is_empty() || find_word(&id, also).is_some()) && version(&id[at..]).unwrap_or(ANY) <= *last
        })
    };
    let profile = RULES.iter().find(matches).map_or(UNKNOWN, |(.., profile)| *profile);
    match model.provider.as_deref() {
        Some("groq") if profile.rule == "qwen-3+" => Profile { price: Price::Flat(2048), ..profile },
        _ => profile,
    }
}

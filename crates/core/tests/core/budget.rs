//! Budgets hold, and content goes in the order of its value.

use fastrand::Rng;
use serde_json::{Value, json};
use snapcompact_core::{Block, Drawing, Kind, Plan, Reader, Weight};

use crate::harness::*;
use crate::sessions::{hanzi, prose, session};

const MODELS: [&str; 6] = [FABLE, "claude-opus-4-8", "gpt-5.5", "gemini-3-pro", "qwen3-vl", "gpt-4o-mini"];

fn frame_bytes(plan: &Plan) -> usize {
    plan.pages().map(|page| page.draw().unwrap().data.len()).sum()
}

fn lost(plan: &Plan) -> [usize; 6] {
    let mut entries = [0; 6];
    plan.omitted.iter().for_each(|gone| entries[gone.kind as usize] += gone.entries);
    entries
}

#[test]
fn budgets_hold_and_each_entry_is_shown_or_listed_once() {
    for seed in 0..60 {
        let mut rng = Rng::with_seed(seed);
        let (messages, marks) = session(seed, rng.u32(1..220));
        let (tokens, frames, bytes) = (300 + rng.u64(..140).pow(2), rng.usize(..5), rng.usize(..400_000));
        let given = json!({ "model": { "id": MODELS[seed as usize % 6] }, "budget": { "tokens": tokens, "frames": frames, "bytes": bytes } });
        let reader = Reader::resolve(&options(given.clone())).unwrap();
        let plan = plan(&messages, given);
        let billed = plan.blocks.iter().map(|block| match block {
            Block::Text(text) => reader.text_tokens(Weight::of(text)),
            Block::Page(page) => reader.image_tokens(page.width_px, page.height_px),
            Block::Picture(..) => unreachable!(),
        });
        assert!(billed.sum::<u64>() <= plan.tokens && plan.tokens <= tokens.min(plan.transcript_tokens), "seed {seed}");
        assert!(plan.pages().count() <= frames && frame_bytes(&plan) <= bytes, "seed {seed}");

        // The parts between the last page and the newest text repeat some entries on purpose.
        let mut text = all_text(&plan);
        if let Some(newest) = text.find("\n¶AFTER THE LAST PAGE") {
            let side = ["\n¶USER", "\n¶EXACT", "\n¶COUNTS"].iter().filter_map(|part| text.find(part)).min().unwrap();
            let rest = newest + 1 + text[newest + 1..].find('\n').unwrap() + 1;
            text.replace_range(side..rest, "");
        }
        let cuts: Vec<&str> = text.split('¶').filter(|entry| entry.contains(" chars cut")).collect();
        for mark in &marks {
            let listed =
                plan.omitted.iter().filter(|gone| gone.kind == mark.kind && (gone.from..=gone.to).contains(&mark.turn));
            let was_cut = cuts.iter().any(|entry| entry.contains(&mark.first));
            let shown = text.matches(&mark.first).count().min(text.matches(&mark.last).count()) * usize::from(!was_cut);
            assert_eq!(shown + listed.count(), 1, "seed {seed}: {}", mark.first);
        }
    }
}

#[test]
fn a_larger_budget_never_drops_more() {
    for seed in 0..12 {
        let messages = session(seed, 200).0;
        let mut rng = Rng::with_seed(seed);
        let (mut budget, mut before) = ([300, 0, 20_000], [usize::MAX; 6]);
        for _ in 0..30 {
            match rng.u8(..6) {
                0 => budget[1] += 1,
                1 => budget[2] *= 2,
                _ => budget[0] += rng.u64(1..=budget[0] / 2),
            }
            let given = json!({ "tokens": budget[0], "frames": budget[1], "bytes": budget[2] });
            let now = lost(&plan(&messages, json!({ "model": { "id": MODELS[seed as usize % 6] }, "budget": given })));
            assert!(
                now.iter().zip(before).all(|(now, before)| *now <= before),
                "seed {seed}, {budget:?}: {before:?} {now:?}"
            );
            before = now;
        }
    }
}

#[test]
fn content_fades_by_value_and_each_gap_is_marked() {
    let (messages, marks) = session(5, 400);
    let total = |kind: Kind| marks.iter().filter(|mark| mark.kind == kind).count();
    let mut deepest = Vec::new();
    for tokens in [9000, 6000, 3500, 2500, 1500, 900, 400] {
        let plan = fable(&messages, json!({ "tokens": tokens }));
        let kind = plan.omitted.iter().map(|gone| gone.kind).max().unwrap();
        for cheaper in [Kind::Output, Kind::Call, Kind::Assistant].into_iter().filter(|cheaper| *cheaper < kind) {
            assert_eq!(lost(&plan)[cheaper as usize], total(cheaper), "{cheaper:?} outlived {kind:?}");
        }
        let text = all_text(&plan);
        assert!(text.contains(if kind == Kind::Output { " chars cut, turn " } else { " omitted: [" }));
        let mut users = marks.iter().filter(|mark| mark.kind == Kind::User);
        assert!([users.next(), users.next_back()].iter().all(|end| text.contains(&end.unwrap().first)));
        deepest.push(kind);
    }
    deepest.dedup();
    assert_eq!(deepest, [Kind::Output, Kind::Call, Kind::Assistant, Kind::User]);
}

#[test]
fn large_type_goes_first_and_only_where_the_reader_allows() {
    let messages = session(6, 400).0;
    let squeezed = |id: &str| {
        let whole = plan(&messages, json!({ "model": { "id": id } })).tokens;
        plan(&messages, json!({ "model": { "id": id }, "budget": { "tokens": whole - 1 } }))
    };
    let opus = squeezed("claude-opus-4-8");
    let cells: Vec<_> = opus.pages().map(|page| page.shape.cell.unwrap()).collect();
    assert!(opus.omitted.is_empty() && matches!(cells[..], [11, 8, .., 11]), "{cells:?}");
    let qwen = squeezed("qwen3-vl");
    assert!(!qwen.omitted.is_empty() && qwen.pages().all(|page| page.shape.pitch == 22));
}

#[test]
fn text_is_used_where_it_is_cheaper_or_the_only_way() {
    let messages = session(7, 150).0;
    for given in [
        json!({ "model": { "id": "gpt-4o-mini" } }),
        json!({ "model": { "id": FABLE, "input": ["text"] } }),
        json!({ "budget": { "frames": 0 } }),
    ] {
        let plan = plan(&messages, given);
        assert!(matches!(&plan.blocks[..], [Block::Text(text)] if !text.contains("image")));
    }
    assert_eq!(fable(&session(7, 2000).0, json!({ "frames": 0 })).tokens / 1000, 15);
    assert_eq!(fable(&[user("hello")], json!({})).blocks.len(), 1);
}

#[test]
fn text_that_stands_in_for_frames_has_a_limit_of_its_own() {
    let messages = session(7, 2000).0;
    for (frames, bytes) in [(0, 3_000_000), (2, 3_000_000), (80, 300_000)] {
        let plan = fable(&messages, json!({ "tokens": 500_000, "frames": frames, "bytes": bytes, "text": 9000 }));
        let text_tokens = plan.tokens - plan.pages().map(|page| page.tokens + 3).sum::<u64>();
        assert!((8500..=9000).contains(&text_tokens) && !plan.omitted.is_empty(), "{text_tokens} beside {frames}");
    }
    assert!(fable(&session(7, 200).0, json!({ "text": 300 })).omitted.is_empty());
}

#[test]
fn the_route_caps_the_frames_and_can_be_overridden() {
    let messages = session(8, 900).0;
    let count = |route: Value| {
        plan(&messages, json!({ "model": { "id": "x", "provider": "groq" }, "route": route })).pages().count()
    };
    assert_eq!((count(json!({})), count(json!({ "maxImages": 22 }))), (3, 22));
}

#[test]
fn bytes_are_packed_by_real_size() {
    let mut rng = Rng::with_seed(9);
    let cjk: Vec<Value> = (0..150).flat_map(|_| bash(&hanzi(&mut rng, 900))).collect();
    let plain: Vec<Value> =
        (0..500).flat_map(|turn| bash(&format!("{turn}{}", " the same words".repeat(60)))).collect();
    for messages in [cjk, plain, session(9, 1500).0] {
        let whole = frame_bytes(&fable(&messages, json!({})));
        let plan = fable(&messages, json!({ "bytes": whole / 2 }));
        let used = frame_bytes(&plan);
        assert!(used <= whole / 2 && (!plan.omitted.is_empty() || plan.tokens > fable(&messages, json!({})).tokens));
        assert!(used + used / plan.pages().count() > whole / 2, "{used} of {}", whole / 2);
    }
}

#[test]
fn one_message_above_the_budget_is_cut_and_not_lost() {
    let huge = format!("START{} END", prose(&mut Rng::with_seed(1), 100_000));
    for message in [user(&huge), reply(&huge)] {
        let plan = fable(&[message], json!({ "tokens": 5000 }));
        let text = all_text(&plan);
        assert!((4000..=5000).contains(&plan.tokens) && text.contains("START") && text.contains("END"));
    }
}

#[test]
fn a_budget_too_small_for_a_gap_mark_is_refused_with_one_that_is_enough() {
    let attempt = |tokens: u64| {
        let given = json!({ "cwd": "/a".repeat(400), "budget": { "tokens": tokens } });
        plan_batches(&[&session(1, 9).0], given, Drawing::Always)
    };
    let error = attempt(300).unwrap_err();
    assert_eq!(error.code(), "INVALID_ARGUMENT");
    assert!(attempt(error.to_string().rsplit(' ').find_map(|word| word.parse().ok()).unwrap()).is_ok());
}

#[test]
fn a_further_batch_leaves_full_pages_and_all_before_them_alone() {
    for (seed, id) in (0..).zip(&MODELS[..5]) {
        let batches: Vec<_> =
            [150, 1, 3, 40, 2, 90].iter().zip(0..).map(|(&turns, n)| session(seed * 9 + n, turns).0).collect();
        let batches: Vec<_> = batches.iter().map(Vec::as_slice).collect();
        let mut stable = Vec::new();
        for count in 1..=batches.len() {
            let plan =
                plan_batches(&batches[..count], json!({ "model": { "id": id } }), Drawing::ToCheckBytes).unwrap();
            let blocks: Vec<_> = plan.blocks.iter().map(|block| format!("{block:?}")).collect();
            assert!(blocks.starts_with(&stable), "{id}, batch {count}");
            stable = blocks[..plan.pages().count()].to_vec();
            assert!(stable.len() > 2);
        }
    }
}

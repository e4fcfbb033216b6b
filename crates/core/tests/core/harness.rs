//! Builds messages, and runs them through the whole pipeline.

use serde_json::{Value, json};
use snapcompact_core::*;

pub const FABLE: &str = "claude-fable-5";

pub fn options(value: Value) -> Options {
    serde_json::from_value(value).unwrap()
}

pub fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

pub fn reply(text: &str) -> Value {
    json!({ "role": "assistant", "content": [{ "type": "text", "text": text }] })
}

/// A call and its result.
pub fn exchange(name: &str, arguments: Value, output: &str) -> Vec<Value> {
    vec![
        json!({ "role": "assistant", "content": [{ "type": "toolCall", "id": "c", "name": name, "arguments": arguments }] }),
        json!({ "role": "toolResult", "toolCallId": "c", "toolName": name, "content": [{ "type": "text", "text": output }] }),
    ]
}

pub fn bash(output: &str) -> Vec<Value> {
    exchange("bash", json!({ "command": "run" }), output)
}

/// Plans consecutive batches, as an archive does.
pub fn plan_batches(batches: &[&[Value]], given: Value, drawing: Drawing) -> Result<Plan> {
    let (options, mask, cancel) = (options(given), Mask::default(), Cancel::default());
    let style = Style::new(&options, &Reader::resolve(&options)?, &mask)?;
    let mut transcripts: Vec<Transcript> = Vec::new();
    for batch in batches {
        let json: String = batch.iter().map(|message| format!("{message}\n")).collect();
        let messages = read_messages(&lines([json.as_bytes()]), &mask, &cancel)?;
        transcripts.push(Transcript::new(
            &messages,
            transcripts.last().map_or(0, |last| last.last_turn) + 1,
            &style,
            &cancel,
        )?);
    }
    let transcripts: Vec<_> = transcripts.iter().collect();
    Planner::new(&transcripts, &style, &options, &cancel)?.plan(drawing, |pages| draw_pages(pages, &cancel))
}

pub fn plan(messages: &[Value], given: Value) -> Plan {
    plan_batches(&[messages], given, Drawing::ToCheckBytes).unwrap()
}

pub fn fable(messages: &[Value], budget: Value) -> Plan {
    plan(messages, json!({ "model": { "id": FABLE }, "budget": budget }))
}

pub fn pages(plan: &Plan) -> Vec<&Page> {
    plan.pages().collect()
}

/// The text blocks alone.
pub fn real_text(plan: &Plan) -> String {
    let texts =
        plan.blocks.iter().filter_map(|block| if let Block::Text(text) = block { Some(text.as_str()) } else { None });
    texts.collect::<Vec<_>>().join("\n")
}

/// Text blocks and pages, in reading order.
pub fn all_text(plan: &Plan) -> String {
    let text = |block: &Block| match block {
        Block::Text(text) if text.starts_with('¶') => format!("\n{text}"),
        Block::Text(text) => text.clone(),
        Block::Page(page) => page.text.text().into(),
        Block::Picture(..) => String::new(),
    };
    plan.blocks.iter().map(text).collect()
}

/// The entries of a plan with no page and nothing omitted, without the guide and the closing parts.
pub fn entries_with(messages: &[Value], mut given: Value) -> String {
    given["budget"] = json!({ "frames": 0, "tokens": 100_000_000 });
    let text = all_text(&plan(messages, given));
    let end = ["\n¶FILES", "\n¶COUNTS"].iter().filter_map(|part| text.find(part)).min().unwrap();
    text[text.find("\n¶").unwrap()..end].trim_start().into()
}

pub fn entries(messages: &[Value]) -> String {
    entries_with(messages, json!({}))
}

pub fn paginate(text: &str, given: Value) -> Result<Vec<Page>> {
    paginate_text(text, None, &options(given), &Mask::default(), &Cancel::default())
}

/// A decoded frame.
#[derive(PartialEq)]
pub struct Pixels {
    pub width: usize,
    pub depth: u8,
    pub colours: Vec<[u8; 3]>,
}

pub fn pixels(page: &Page) -> Pixels {
    let pixels = decode(page.draw().unwrap().png());
    assert_eq!(
        (pixels.width, pixels.colours.len()),
        (page.width_px as usize, (page.width_px * page.height_px) as usize)
    );
    pixels
}

pub fn decode(png: Vec<u8>) -> Pixels {
    let mut decoder = png::Decoder::new(std::io::Cursor::new(png));
    decoder.set_transformations(png::Transformations::EXPAND);
    let mut reader = decoder.read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    let info = reader.info();
    assert_eq!(info.color_type, png::ColorType::Indexed);
    Pixels { width: info.width as usize, depth: info.bit_depth as u8, colours: bytes.as_chunks().0.to_vec() }
}

/// One short text on a small frame.
pub fn draw(text: &str, shape: &str) -> Pixels {
    pixels(&paginate(text, json!({ "shape": shape, "frameSize": 560 })).unwrap()[0])
}

//! Checks a request and hands it to the core or the archive.

use std::path::PathBuf;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use snapcompact_archive::{Archive, Batch, Store};
use snapcompact_core::{
    Cancel, Drawing, Error, Mask, Options, Page, PageInput, Planner, Reader, Result, SHAPES, Source, Style, Transcript,
    Weight, draw_pages, lines, paginate_text, read_messages,
};

use crate::reply::Reply;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Call {
    Plan,
    RenderText,
    RenderPages,
    Compact,
    Replay,
    Recall,
    CleanUp,
    Release,
    Measure,
    ResolveShape,
    Shapes,
    TextTokens,
    ImageTokens,
}

fn parse<T: DeserializeOwned>(name: &str, value: Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let path = error.path().to_string();
        let path = if path == "." { name.into() } else { format!("{name}.{path}") };
        let reason = error.into_inner().to_string().replace("u64", "a whole number, 0 or more");
        Error::InvalidArgument(format!("{path}: {}", reason.replace("u32", "a whole number, 0 or more")))
    })
}

/// Named values, each checked as it is taken.
struct Arguments(Map<String, Value>);

impl Arguments {
    fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        parse(name, self.0.remove(name).unwrap_or_default())
    }
}

fn render(pages: &[Page], cancel: &Cancel) -> Result<Reply> {
    Ok(Reply::frames(pages, draw_pages(&pages.iter().collect::<Vec<_>>(), cancel)?))
}

pub(crate) fn answer(request: &str, input: Vec<&[u8]>, cancel: &Cancel) -> Result<Reply> {
    let unreadable = |error: serde_json::Error| Error::InvalidArgument(format!("an argument cannot be read: {error}"));
    let mut operands = Arguments(serde_json::from_str(request).map_err(unreadable)?);

    // These options are not part of a plan, and so not of a checkpoint either.
    let mut given = Arguments(operands.take("options")?);
    let mask = &Mask::new(given.take::<Option<_>>("secrets")?.unwrap_or_default())?;
    let (dir, key_file): (Option<PathBuf>, Option<PathBuf>) = (given.take("dir")?, given.take("keyFile")?);
    let (previous, summary): (Option<Value>, Option<String>) =
        (given.take("previous")?, given.take("previousSummary")?);
    let (force, frame_text): (Option<bool>, Option<bool>) = (given.take("force")?, given.take("frameText")?);
    let banner: Option<String> = given.take("banner")?;
    let options: Options = parse("options", given.0.into())?;

    let store = &Store::new(dir.as_deref(), key_file.as_deref())?;
    let archive = Archive { store, mask, cancel };
    let frame_text = frame_text == Some(true);
    let reader = || Reader::resolve(&options);
    Ok(match operands.take("call")? {
        Call::Plan => {
            let style = Style::new(&options, &reader()?, mask)?;
            let transcript = Transcript::new(&read_messages(&lines(input), mask, cancel)?, 1, &style, cancel)?;
            let transcripts = [&transcript];
            let planner = Planner::new(&transcripts, &style, &options, cancel)?;
            Reply::plan(&planner.plan(Drawing::ToCheckBytes, |pages| draw_pages(pages, cancel))?)
        }
        Call::RenderText => {
            let text = String::from_utf8_lossy(input.first().copied().unwrap_or_default());
            render(&paginate_text(&text, banner.as_deref(), &options, mask, cancel)?, cancel)?
        }
        Call::RenderPages => {
            let page = |(index, line): (usize, &[u8])| {
                let page: PageInput =
                    parse(&format!("pages[{index}]"), serde_json::from_slice(line).map_err(unreadable)?)?;
                page.resolve(index + 1, &options, mask)
            };
            render(&lines(input).into_iter().enumerate().map(page).collect::<Result<Vec<_>>>()?, cancel)?
        }
        Call::Compact => {
            let batch = Batch {
                messages: input,
                previous: previous.as_ref(),
                summary: summary.as_deref(),
                force: force == Some(true),
            };
            let (checkpoint, replay) = archive.compact(batch, options)?;
            Reply::replay(&replay, Some(checkpoint), frame_text)
        }
        Call::Replay => Reply::replay(&archive.replay(&operands.take("checkpoint")?, options)?, None, frame_text),
        Call::Recall => Reply::value(archive.recall(&operands.take("checkpoint")?, operands.take("request")?)?),
        Call::CleanUp => Reply::value(store.clean_up()?),
        Call::Release => Reply::value(Store::release(&operands.take("checkpoint")?).map(|()| Value::Null)?),
        Call::Measure => Reply::value(Source::of(&read_messages(&lines(input), mask, cancel)?).measure(&reader()?)),
        Call::ResolveShape => Reply::value(reader()?.describe()),
        Call::Shapes => {
            Reply::value(SHAPES.iter().map(|(name, shape)| (name.to_string(), json!(shape))).collect::<Map<_, _>>())
        }
        Call::TextTokens => Reply::value(reader()?.text_tokens(Weight::of(&operands.take::<String>("text")?))),
        Call::ImageTokens => Reply::value(reader()?.image_tokens(operands.take("width")?, operands.take("height")?)),
    })
}

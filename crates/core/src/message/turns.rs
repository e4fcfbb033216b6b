//! Numbers turns, and puts each result with its call.
//!
//! A turn is one message with the results of its calls. Its number depends on the messages alone, never on an option.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Call, Image, Message, Output, Part, Voice};

/// One thing in a turn.
pub enum Item<'a> {
    /// Words.
    Text(Voice, &'a str),
    /// A picture that no tool returned.
    Image(&'a Image),
    /// A call with its result. Either can be missing.
    Exchange {
        /// The call.
        call: Option<&'a Call>,
        /// Its result.
        output: Option<&'a Output>,
        /// The result's images.
        images: Vec<&'a Image>,
    },
}

/// One message with the results of its calls.
pub struct Turn<'a> {
    /// From 1.
    pub number: u32,
    aborted: bool,
    /// In the order of the message.
    pub items: Vec<Item<'a>>,
}

impl Turn<'_> {
    /// The label that stands for the missing result of a call.
    pub fn no_result(&self) -> &'static str {
        if self.aborted { "not run" } else { "no result" }
    }
}

/// Returns the turns, and the turn that each message belongs to: 0 when it shows nothing.
pub fn group(messages: &[Message], first_turn: u32) -> (Vec<Turn<'_>>, Vec<u32>) {
    let mut turns: Vec<Turn> = Vec::new();
    let mut waiting: FxHashMap<&str, VecDeque<(usize, usize)>> = FxHashMap::default();
    let mut homes = Vec::with_capacity(messages.len());
    for message in messages {
        let own = turns.len();
        let mut turn = Turn { number: first_turn + own as u32, aborted: message.aborted, items: Vec::new() };
        // The turn that the whole message belongs to, and the exchange that takes its images.
        let (mut home, mut answered) = (None, None);
        let only_results = message.parts.iter().all(|part| matches!(part, Part::Output(_) | Part::Image(_)));
        for part in &message.parts {
            match part {
                Part::Text(voice, text) => turn.items.push(Item::Text(*voice, text)),
                Part::Call(call) => {
                    // Some providers reuse ids, and an older call that is still waiting will get no result.
                    let queue = waiting.entry(&call.id).or_default();
                    if queue.front().is_some_and(|&(earlier, _)| earlier != own) {
                        queue.clear();
                    }
                    queue.push_back((own, turn.items.len()));
                    turn.items.push(Item::Exchange { call: Some(call), output: None, images: Vec::new() });
                }
                Part::Output(result) => {
                    // Recall reads whole messages, so one message cannot feed two turns.
                    let joins =
                        |&(at, _): &(usize, usize)| at == own || (only_results && home.is_none_or(|home| home == at));
                    let queue =
                        waiting.get_mut(result.call_id.as_str()).filter(|queue| queue.front().is_some_and(joins));
                    let place = queue.and_then(VecDeque::pop_front).unwrap_or_else(|| {
                        turn.items.push(Item::Exchange { call: None, output: None, images: Vec::new() });
                        (own, turn.items.len() - 1)
                    });
                    home.get_or_insert(place.0);
                    answered = Some(place);
                    if let Item::Exchange { output, .. } =
                        &mut turns.get_mut(place.0).unwrap_or(&mut turn).items[place.1]
                    {
                        *output = Some(result);
                    }
                }
                Part::Image(image) => {
                    match answered.map(|(at, item)| &mut turns.get_mut(at).unwrap_or(&mut turn).items[item]) {
                        Some(Item::Exchange { images, .. }) => images.push(image),
                        _ => turn.items.push(Item::Image(image)),
                    }
                }
            }
        }
        if !turn.items.is_empty() {
            home = Some(own);
            turns.push(turn);
        }
        homes.push(home.map_or(0, |at| first_turn + at as u32));
    }
    (turns, homes)
}

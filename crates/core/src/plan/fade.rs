//! The order in which content is given up, as a ladder. Each rung gives up all that the one below does, and more.
//!
//! The ladder depends on the history alone. The planner looks for a rung by bisection, and a rung that fits one budget
//! fits any larger one, so a larger budget never ends on a higher rung.

use serde::Serialize;

use super::history::History;
use crate::transcript::{Cut, Entry, Kind};

/// Characters kept of a shrunken output's first line.
const ONE_LINE_CHARS: usize = 60;

/// Caps on one message fall by this share per rung, from [`WIDEST_CAP`].
const CAP_STEP: f64 = 0.9;
const WIDEST_CAP: f64 = 2_000_000.0;

#[derive(Clone, Copy)]
enum Stage {
    /// Stop carrying images, oldest first.
    Pictures,
    /// Set the middle pages in denser type.
    Dense,
    /// Give up entries of a kind, a turn per rung, oldest first.
    Retire(Kind),
    /// Cut the longest entries of a kind, down to a length.
    Cap(Kind, usize),
    /// Give up the user's first message, then the latest.
    Ends,
}

const STAGES: [Stage; 12] = [
    Stage::Pictures,
    Stage::Dense,
    Stage::Retire(Kind::Output),
    Stage::Retire(Kind::Call),
    Stage::Cap(Kind::Assistant, 4000),
    Stage::Retire(Kind::Assistant),
    Stage::Cap(Kind::Summary, 500),
    Stage::Retire(Kind::Summary),
    Stage::Cap(Kind::User, 1000),
    Stage::Retire(Kind::User),
    Stage::Cap(Kind::User, 80),
    Stage::Ends,
];

/// What one rung gives up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fade {
    pub pictures_dropped: usize,
    pub dense: bool,
    /// By kind: entries up to this turn are given up.
    retired_to: [u32; 6],
    /// By kind: the most characters that an entry keeps.
    caps: [usize; 6],
    /// The turns of the user's messages that outlast the others.
    spared: [u32; 2],
}

/// What becomes of an entry.
pub(super) enum Fate {
    Whole,
    Shortened(Cut),
    Dropped,
}

/// Entries of one kind that the budget forced out or shortened, over a range of turns.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Omission {
    /// What they were.
    pub kind: Kind,
    /// The first turn.
    pub from: u32,
    /// The last turn.
    pub to: u32,
    /// How many.
    pub entries: usize,
    /// The characters that went.
    pub chars: usize,
}

impl Stage {
    fn rungs(self, history: &History) -> usize {
        match self {
            Self::Pictures => history.pictures.len(),
            Self::Dense => 1,
            Self::Retire(_) => history.last_turn as usize,
            Self::Cap(_, least) => Self::caps().take_while(|&cap| cap >= least).count(),
            Self::Ends => 2,
        }
    }

    fn caps() -> impl Iterator<Item = usize> {
        std::iter::successors(Some(WIDEST_CAP), |cap| Some(cap * CAP_STEP)).map(|cap| cap as usize)
    }
}

impl Fade {
    /// The highest rung, on which nothing is left.
    pub fn last_rung(history: &History) -> usize {
        STAGES.iter().map(|stage| stage.rungs(history)).sum()
    }

    /// The first rung on which text is given up.
    pub fn first_lossy_rung(history: &History) -> usize {
        history.pictures.len() + 2
    }

    pub fn at(mut rung: usize, history: &History) -> Self {
        let mut fade = Self {
            pictures_dropped: 0,
            dense: false,
            retired_to: [0; 6],
            caps: [usize::MAX; 6],
            spared: history.user_ends,
        };
        for stage in STAGES {
            let taken = rung.min(stage.rungs(history));
            rung -= taken;
            match stage {
                _ if taken == 0 => {}
                Stage::Pictures => fade.pictures_dropped = taken,
                Stage::Dense => fade.dense = true,
                Stage::Retire(kind) => fade.retired_to[kind as usize] = taken as u32,
                Stage::Cap(kind, _) => {
                    let cap = &mut fade.caps[kind as usize];
                    *cap = Stage::caps().nth(taken - 1).unwrap_or(0).min(*cap);
                }
                Stage::Ends => fade.spared[..taken].fill(0),
            }
        }
        fade
    }

    pub fn drops(&self, entry: &Entry) -> bool {
        // An output stays, as one line, for as long as its call does.
        let kind = entry.kind.max(Kind::Call);
        entry.turn <= self.retired_to[kind as usize] && !(kind == Kind::User && self.spared.contains(&entry.turn))
    }

    /// Whether this rung shows at most `chars` more than a higher one.
    pub fn keeps_at_most(&self, chars: usize, higher: &Self, history: &History) -> bool {
        let most = |fade: &Self, entry: &Entry| match entry.kind {
            _ if fade.drops(entry) => 0,
            _ if fade.shrinks(entry) => entry.chars.min(ONE_LINE_CHARS),
            kind => entry.chars.min(fade.caps[kind as usize]),
        };
        let mut more = history.entries().map(|entry| most(self, entry) - most(higher, entry));
        more.try_fold(chars, usize::checked_sub).is_some()
    }

    fn shrinks(&self, entry: &Entry) -> bool {
        entry.kind == Kind::Output && entry.turn <= self.retired_to[Kind::Output as usize]
    }

    pub fn fate(&self, entry: &Entry, history: &History) -> Fate {
        if self.drops(entry) {
            return Fate::Dropped;
        }
        let shortened = if self.shrinks(entry) {
            let kept = entry.text.text().chars().take(ONE_LINE_CHARS).take_while(|&c| c != '\n').count();
            Cut::new(&entry.text, kept, 0)
        } else {
            let cap = self.caps[entry.kind as usize];
            (entry.chars > cap).then(|| history.style.cut(&entry.text, cap)).flatten()
        };
        shortened.map_or(Fate::Whole, Fate::Shortened)
    }

    /// Lists what this rung gives up. A range ends where a turn keeps all its entries of that kind.
    pub fn omissions(&self, history: &History) -> Vec<Omission> {
        let mut omitted: Vec<Omission> = Vec::new();
        for picture in &history.pictures[..self.pictures_dropped] {
            omitted.push(Omission { kind: Kind::Image, from: picture.turn, to: picture.turn, entries: 1, chars: 0 });
        }
        // By kind: the range that is still growing, and the last turn with an entry that stayed whole.
        let mut open = [(None::<usize>, 0); 6];
        for entry in history.entries() {
            let (range, whole_turn) = &mut open[entry.kind as usize];
            let chars = match self.fate(entry, history) {
                Fate::Whole => {
                    if range.is_some_and(|at| *whole_turn > omitted[at].to && *whole_turn < entry.turn) {
                        *range = None;
                    }
                    *whole_turn = entry.turn;
                    continue;
                }
                Fate::Dropped => entry.chars,
                Fate::Shortened(cut) => entry.text.text()[cut.gone].chars().count(),
            };
            let unbroken = range.filter(|&at| *whole_turn <= omitted[at].to || *whole_turn == entry.turn);
            let at = *range.insert(unbroken.unwrap_or(omitted.len()));
            if unbroken.is_none() {
                omitted.push(Omission { kind: entry.kind, from: entry.turn, to: entry.turn, entries: 0, chars: 0 });
            }
            omitted[at].to = entry.turn;
            omitted[at].entries += 1;
            omitted[at].chars += chars;
        }
        omitted
    }
}

//! [`Search`]: where in a subject to look. This file picks the places that `matcher` tries.

use std::ops::Range;

use smallvec::SmallVec;

use super::Pattern;
use super::compile::Inst;
use super::literals::Start;
use super::matcher::{Attempt, Matcher, Outcome, UNSET};
use crate::base::{Budget, Stop};

/// A search may do this much work, and some for each byte, before the automaton is asked.
const PATIENCE: u64 = 1 << 21;
const PATIENCE_PER_BYTE: u64 = 64;

/// Which matches count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The first from the start on: `re.search`.
    Anywhere,
    /// One that begins at the start: `re.match`.
    AtStart,
    /// One that reaches from the start to the end: `re.fullmatch`.
    Whole,
}

/// A request for a match. Offsets are in bytes, and lie between characters.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// Python's `pos`. Anchors and lookbehind still see what is before it.
    pub start: usize,
    /// Python's `endpos`. The subject is taken to end here.
    pub end: usize,
    /// Which matches count.
    pub mode: Mode,
    /// Whether an empty match at `start` is ruled out, because it was the last one found.
    pub must_advance: bool,
}

impl Search {
    /// The first search of `range`.
    pub fn new(range: Range<usize>, mode: Mode) -> Self {
        Self {
            start: range.start,
            end: range.end,
            mode,
            must_advance: false,
        }
    }

    /// Moves on to the match after `found`.
    pub fn advance(&mut self, found: &Captures) {
        let span = found.span();
        (self.start, self.must_advance) = (span.end, span.is_empty());
    }
}

/// The spans of a match's groups, in bytes.
#[derive(Clone, Debug)]
pub struct Captures {
    /// A start and an end for each group, then the number of the last group to close.
    slots: SmallVec<[usize; 7]>,
}

impl Captures {
    /// The span of the whole match.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.slots[0]..self.slots[1]
    }

    /// The span of a group of the pattern, if it took part. Group 0 is the whole match.
    #[inline]
    pub fn get(&self, group: usize) -> Option<Range<usize>> {
        let (start, end) = (self.slots[2 * group], self.slots[2 * group + 1]);
        (end != UNSET).then_some(start..end)
    }

    /// Python's `lastindex`.
    pub fn last_index(&self) -> Option<usize> {
        self.slots.last().copied().filter(|&group| group != UNSET)
    }
}

impl Matcher {
    /// The first match of `pattern` in `subject`, which is text or bytes as the pattern is.
    pub fn find(
        &mut self,
        pattern: &Pattern,
        subject: &[u8],
        search: Search,
        budget: &Budget,
    ) -> Result<Option<Captures>, Stop> {
        let Some(text) = subject
            .get(..search.end)
            .filter(|text| search.start <= text.len())
        else {
            return Ok(None);
        };
        let least_end = match search.mode {
            Mode::Whole => text.len(),
            _ => search.start + usize::from(search.must_advance),
        };
        let mut attempt = Attempt {
            program: &pattern.program,
            text,
            start: search.start,
            least_end,
        };
        self.windows.clear();
        let anchored = search.mode != Mode::Anywhere;
        self.patience = PATIENCE + PATIENCE_PER_BYTE * (text.len() - search.start) as u64;
        loop {
            let outcome = if anchored {
                self.attempt(&attempt, budget)?
            } else {
                self.scan(pattern, &mut attempt, budget)?
            };
            match outcome {
                Outcome::Matched => {
                    let slots = SmallVec::from_slice(&self.slots[..=pattern.program.last_index]);
                    return Ok(Some(Captures { slots }));
                }
                Outcome::TooSlow if self.skip_ahead(pattern, &mut attempt, anchored) => {}
                _ => return Ok(None),
            }
        }
    }

    /// Tries each place from the attempt's start where a match can begin.
    fn scan(
        &mut self,
        pattern: &Pattern,
        attempt: &mut Attempt,
        budget: &Budget,
    ) -> Result<Outcome, Stop> {
        let text = attempt.text;
        let mut from = attempt.start;
        // Looking for a required literal pays only where starts are common.
        let ruled_out = matches!(pattern.start, Start::Any(_) | Start::Line)
            && !pattern.may_match(&text[from..]);
        while !ruled_out && let Some(start) = pattern.start.next(text, from) {
            self.scanned(start - from);
            attempt.start = start;
            match self.attempt(attempt, budget)? {
                Outcome::Failed => from = past_failure(attempt),
                outcome => return Ok(outcome),
            }
        }
        if !matches!(pattern.start, Start::Text) {
            self.scanned(text.len().saturating_sub(from));
        }
        Ok(Outcome::Failed)
    }

    /// Moves a slow search to where the automaton says that a match can begin. False if nowhere.
    #[cold]
    fn skip_ahead(&mut self, pattern: &Pattern, attempt: &mut Attempt, anchored: bool) -> bool {
        self.patience = u64::MAX;
        let Some(automaton) = pattern.text_automaton() else {
            return true;
        };
        self.scanned(attempt.text.len() - attempt.start);
        let start = automaton.first_start(attempt.text, attempt.start, anchored);
        start.inspect(|&start| attempt.start = start).is_some()
    }
}

/// The first place that is still worth a try after `attempt` has failed.
#[inline]
fn past_failure(attempt: &Attempt) -> usize {
    let program = attempt.program;
    match program.leading_run.map(|pc| &program.code[pc]) {
        Some(Inst::Run(run, _)) => run.end(attempt.text, attempt.start) + 1,
        _ => attempt.start + 1,
    }
}

//! [`Matcher`]: runs a `MatchProgram` from one place in a subject, by backtracking.
//!
//! Open choices are on a heap stack, so no subject can overflow the real one. While any is open,
//! each write to a slot is logged on a trail, and going back to a choice undoes the writes made
//! since. An atomic group therefore only has to drop choices. `search` picks the places to try.

use super::behind::{self, Window};
use super::class::Alphabet;
use super::compile::{Inst, MatchProgram, Pc, Slot};
use super::set::{CharSet, RunSet};
use super::tree::{Anchor, Encoding, Greed, Repeat, UNBOUNDED};
use crate::base::{Budget, Stop};

/// A slot that holds nothing.
pub(super) const UNSET: usize = usize::MAX;

/// Work is counted in bytes scanned. An instruction counts as this many.
const INSTRUCTION: u64 = 4;
const WORK_PER_STEP: u64 = 32;
/// The work between two charges of the budget.
const BATCH: u64 = 4096 * WORK_PER_STEP;
/// The entries of the stacks that are kept for the next search.
const MAX_KEPT: usize = 256;

/// The scratch space of searches, which can be reused with any pattern.
///
/// It charges the budget in batches. The caller charges the rest, [`Matcher::take_steps`].
#[derive(Debug, Default)]
pub struct Matcher {
    pub(super) slots: Vec<usize>,
    choices: Vec<Choice>,
    /// Slots with their earlier values.
    trail: Vec<(Slot, usize)>,
    /// What the wide lookbehinds last saw of this search's subject.
    pub(super) windows: Vec<Window>,
    /// Not yet charged.
    work: u64,
    /// The charged work that is allowed before an attempt ends as [`Outcome::TooSlow`].
    pub(super) patience: u64,
}

/// A way to go on if what follows fails.
#[derive(Clone, Copy, Debug)]
struct Choice {
    pc: Pc,
    at: usize,
    trail: usize,
    kind: Retry,
}

#[derive(Clone, Copy, Debug)]
enum Retry {
    /// Go on from `pc`.
    Resume,
    /// The greedy run at `pc` gives back characters, as far as `floor`.
    GiveBack { floor: usize },
    /// The lazy run at `pc` takes up to `left` more characters.
    TakeMore { left: usize },
}

/// One try at a match.
pub(super) struct Attempt<'a> {
    pub program: &'a MatchProgram,
    pub text: &'a [u8],
    pub start: usize,
    /// A match that ends before this does not count.
    pub least_end: usize,
}

pub(super) enum Outcome {
    Matched,
    Failed,
    TooSlow,
}

/// The next instruction and position, or `None` to backtrack.
type Next = Option<(Pc, usize)>;

impl Matcher {
    /// The steps that were done and not yet charged.
    pub fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.work).div_ceil(WORK_PER_STEP)
    }

    /// Frees the stacks if a search made them large, since they are charged only while in use.
    #[inline]
    pub fn trim(&mut self) {
        if self.choices.capacity() + self.trail.capacity() > MAX_KEPT {
            (self.choices, self.trail) = Default::default();
        }
    }

    /// Counts the scanning of `bytes`.
    #[inline]
    pub(super) fn scanned(&mut self, bytes: usize) {
        self.work += bytes as u64;
    }

    /// Charges the budget if a batch is full. False once the patience has run out.
    #[inline]
    pub(super) fn settle(&mut self, budget: &Budget) -> Result<bool, Stop> {
        if self.work < BATCH {
            Ok(true)
        } else {
            self.charge(budget)
        }
    }

    #[cold]
    fn charge(&mut self, budget: &Budget) -> Result<bool, Stop> {
        self.patience = self.patience.saturating_sub(self.work);
        budget.charge_steps(self.take_steps())?;
        // Twice what is held, since the stacks may double before the next check.
        budget.fits(2 * (size_of_val(&self.choices[..]) + size_of_val(&self.trail[..])) as u64)?;
        Ok(self.patience > 0)
    }

    pub(super) fn attempt(&mut self, attempt: &Attempt, budget: &Budget) -> Result<Outcome, Stop> {
        self.reset(attempt.program);
        let (code, mut pc, mut at) = (&attempt.program.code[..], 0, attempt.start);
        loop {
            self.work += INSTRUCTION;
            if !self.settle(budget)? {
                return Ok(Outcome::TooSlow);
            }
            let inst = &code[pc];
            if matches!(inst, Inst::Match) && at >= attempt.least_end {
                self.slots[0] = attempt.start;
                self.slots[1] = at;
                return Ok(Outcome::Matched);
            }
            if let Some(next) = self.execute(inst, attempt, pc, at) {
                (pc, at) = next;
            } else if let Some(next) = self.backtrack(attempt) {
                (pc, at) = next;
            } else {
                return Ok(Outcome::Failed);
            }
        }
    }

    #[inline]
    fn reset(&mut self, program: &MatchProgram) {
        if self.slots.len() == program.slots {
            self.slots.fill(UNSET);
        } else {
            self.slots = vec![UNSET; program.slots];
        }
        self.scanned(program.slots);
        self.choices.clear();
        self.trail.clear();
    }

    #[inline(always)]
    fn execute(&mut self, inst: &Inst, attempt: &Attempt, pc: Pc, at: usize) -> Next {
        let Attempt { program, text, .. } = *attempt;
        let end = match *inst {
            Inst::Match => None,
            Inst::Byte(byte) => (text.get(at) == Some(&byte)).then_some(at + 1),
            Inst::Literal(ref bytes) => self.literal(bytes, text, at),
            Inst::One(ref set) => set.step(text, at),
            Inst::Run(ref run, repeat) => self.run(run, repeat, attempt, pc, at),
            Inst::Anchor(anchor) => holds(anchor, program.encoding, text, at).then_some(at),
            Inst::Open { group } => {
                self.write(2 * group, at);
                Some(at)
            }
            Inst::Close { group } => {
                self.write(program.last_index, group);
                self.write(2 * group + 1, at);
                Some(at)
            }
            Inst::Jump(target) => return Some((target, at)),
            Inst::Split { first, second } => return self.split(first, second, attempt, at),
            Inst::LoopStart { state } => {
                self.write_pair(state, 0, UNSET);
                Some(at)
            }
            Inst::LoopHead {
                state,
                repeat,
                exit,
            } => {
                return self.loop_head(state, repeat, (pc, exit), attempt, at);
            }
            Inst::LoopTurn { state } => {
                self.write_pair(state, self.slots[state] + 1, at);
                Some(at)
            }
            Inst::Mark { state } => {
                self.write(state, self.choices.len());
                Some(at)
            }
            Inst::Cut { state } => {
                self.choices.truncate(self.slots[state]);
                Some(at)
            }
            Inst::LookStart {
                state,
                behind,
                negated,
                exit,
            } => {
                self.write_pair(state, self.choices.len(), at);
                if negated {
                    self.offer(exit, at, Retry::Resume);
                }
                if behind > behind::NARROW {
                    return Some((pc + 1, self.far_behind(attempt, pc, at, behind)?));
                }
                self.scanned(behind.min(at));
                (0..behind).try_fold(at, |at, _| program.encoding.back(text, at))
            }
            Inst::LookEnd { state, negated } => {
                self.choices.truncate(self.slots[state]);
                (!negated).then(|| self.slots[state + 1])
            }
            Inst::Backreference { group, fold } => self.backreference(group, fold, attempt, at),
            Inst::IfGroup { group, otherwise } => {
                return Some((
                    if self.captured(group).is_some() {
                        pc + 1
                    } else {
                        otherwise
                    },
                    at,
                ));
            }
        };
        Some((pc + 1, end?))
    }

    #[inline]
    fn write(&mut self, slot: Slot, value: usize) {
        let earlier = std::mem::replace(&mut self.slots[slot], value);
        if !self.choices.is_empty() {
            self.trail.push((slot, earlier));
        }
    }

    fn write_pair(&mut self, slot: Slot, first: usize, second: usize) {
        self.write(slot, first);
        self.write(slot + 1, second);
    }

    #[inline]
    fn offer(&mut self, pc: Pc, at: usize, kind: Retry) {
        self.choices.push(Choice {
            pc,
            at,
            trail: self.trail.len(),
            kind,
        });
    }

    #[inline(never)]
    fn backtrack(&mut self, attempt: &Attempt) -> Next {
        loop {
            let Choice {
                pc,
                at,
                trail,
                kind,
            } = self.choices.pop()?;
            for (slot, earlier) in self.trail.drain(trail..).rev() {
                self.slots[slot] = earlier;
            }
            let end = match (kind, &attempt.program.code[pc]) {
                (Retry::GiveBack { floor }, _) => self.give_back(attempt, pc, floor, at - 1),
                (Retry::TakeMore { left }, Inst::Run(run, _)) => run
                    .set
                    .step(attempt.text, at)
                    .and_then(|next| self.take_more(&run.set, attempt, pc, next, left - 1)),
                _ => return Some((pc, at)),
            };
            if let Some(end) = end {
                return Some((pc + 1, end));
            }
        }
    }

    #[inline]
    fn literal(&mut self, bytes: &[u8], text: &[u8], at: usize) -> Option<usize> {
        let here = text.get(at..at + bytes.len())?;
        // Literals are short and most tries fail at once, so a loop beats a call of `memcmp`.
        let same = here.iter().zip(bytes).take_while(|(a, b)| a == b).count();
        self.scanned(same);
        (same == bytes.len()).then_some(at + same)
    }

    #[inline]
    fn split(&mut self, mut first: Pc, mut second: Pc, attempt: &Attempt, at: usize) -> Next {
        let viable = |pc| attempt.program.viable(pc, attempt.text, at);
        // A choice of many words is a chain of splits, and most of them begin with another byte.
        while !viable(first) {
            let Inst::Split {
                first: next,
                second: rest,
            } = attempt.program.code[second]
            else {
                return Some((second, at));
            };
            self.scanned(1);
            (first, second) = (next, rest);
        }
        if viable(second) {
            self.offer(second, at, Retry::Resume);
        }
        Some((first, at))
    }

    fn loop_head(
        &mut self,
        state: Slot,
        repeat: Repeat,
        (head, exit): (Pc, Pc),
        attempt: &Attempt,
        at: usize,
    ) -> Next {
        let count = self.slots[state];
        if count < repeat.min {
            // A turn that is owed does not note where it began, so it skips the `LoopTurn`.
            self.write(state, count + 1);
            Some((head + 2, at))
        } else if count >= repeat.max || self.slots[state + 1] == at {
            // One empty turn is allowed, and ends the loop.
            Some((exit, at))
        } else if repeat.greed == Greed::Lazy {
            self.split(exit, head + 1, attempt, at)
        } else {
            self.split(head + 1, exit, attempt, at)
        }
    }

    #[inline]
    fn run(
        &mut self,
        run: &RunSet,
        repeat: Repeat,
        attempt: &Attempt,
        pc: Pc,
        at: usize,
    ) -> Option<usize> {
        let (set, text) = (&run.set, attempt.text);
        if repeat.greed == Greed::Possessive && repeat.max == UNBOUNDED && repeat.min <= 1 {
            let end = run.end(text, at);
            self.scanned(end - at);
            return (end - at >= repeat.min).then_some(end);
        }
        let (floor, taken) = set.take(text, at, repeat.min);
        self.scanned(taken);
        if taken < repeat.min {
            return None;
        }
        let optional = repeat.max - repeat.min;
        let end = match (repeat.greed, repeat.max) {
            (Greed::Lazy, _) => return self.take_more(set, attempt, pc, floor, optional),
            (_, UNBOUNDED) => run.end(text, floor),
            _ => set.take(text, floor, optional).0,
        };
        self.scanned(end - floor);
        match repeat.greed {
            Greed::Possessive => Some(end),
            _ => self.give_back(attempt, pc, floor, end),
        }
    }

    /// Ends the greedy run at `pc` at the last viable place from `floor` to `most`.
    #[inline]
    fn give_back(&mut self, attempt: &Attempt, pc: Pc, floor: usize, most: usize) -> Option<usize> {
        let end = (floor..most + 1).rfind(|&end| attempt.program.viable(pc + 1, attempt.text, end));
        self.scanned(most - end.unwrap_or(floor));
        if end? > floor {
            self.offer(pc, end?, Retry::GiveBack { floor });
        }
        end
    }

    /// Ends the lazy run at `pc` at the first viable place, up to `left` characters after `at`.
    fn take_more(
        &mut self,
        set: &CharSet,
        attempt: &Attempt,
        pc: Pc,
        mut at: usize,
        mut left: usize,
    ) -> Option<usize> {
        while !attempt.program.viable(pc + 1, attempt.text, at) {
            self.scanned(1);
            left = left.checked_sub(1)?;
            at = set.step(attempt.text, at)?;
        }
        if left > 0 {
            self.offer(pc, at, Retry::TakeMore { left });
        }
        Some(at)
    }

    /// What a group holds. One that was opened again and has moved on holds nothing.
    fn captured(&self, group: usize) -> Option<std::ops::Range<usize>> {
        let (start, end) = (self.slots[2 * group], self.slots[2 * group + 1]);
        (end != UNSET && start <= end).then_some(start..end)
    }

    fn backreference(
        &mut self,
        group: usize,
        fold: Option<Alphabet>,
        attempt: &Attempt,
        mut at: usize,
    ) -> Option<usize> {
        let wanted = &attempt.text[self.captured(group)?];
        let Some(alphabet) = fold else {
            return self.literal(wanted, attempt.text, at);
        };
        let encoding = attempt.program.encoding;
        let mut done = 0;
        while let Some((expected, next)) = encoding.char_at(wanted, done) {
            self.scanned(1);
            let (found, end) = encoding.char_at(attempt.text, at)?;
            if alphabet.lower(found) != alphabet.lower(expected) {
                return None;
            }
            (done, at) = (next, end);
        }
        Some(at)
    }
}

#[inline]
fn holds(anchor: Anchor, encoding: Encoding, text: &[u8], at: usize) -> bool {
    let is_boundary = |alphabet: Alphabet| {
        let is_word = |at| {
            encoding
                .char_at(text, at)
                .is_some_and(|(c, _)| alphabet.is_word(c))
        };
        encoding.back(text, at).is_some_and(is_word) != is_word(at)
    };
    match anchor {
        Anchor::TextStart => at == 0,
        Anchor::LineStart => at == 0 || text[at - 1] == b'\n',
        Anchor::TextEnd => at == text.len(),
        Anchor::LastLineEnd => matches!(text[at..], [] | [b'\n']),
        Anchor::LineEnd => matches!(text[at..], [] | [b'\n', ..]),
        Anchor::Boundary(alphabet) => is_boundary(alphabet),
        // Up to Python 3.13, an empty text has no place that is not a boundary either.
        Anchor::NotBoundary(alphabet) => !text.is_empty() && !is_boundary(alphabet),
    }
}

//! Batches: writes that can be taken back together. A tool that changes several paths is one, and so
//! is a program's `with savepoint():`. They nest.
//!
//! Nothing is copied when a batch begins. Its [`Trail`] notes what a path held when the batch first
//! changes it. Say that a run has written `a`, and two batches then change `a` and `b`:
//!
//! | the run | the outer batch's notes | the inner batch's |
//! |---|---|---|
//! | begins, and writes `a` | the first `a` | |
//! | begins, and writes `a` and `b` | the first `a` | the second `a`; `b` was not written |
//! | ends the inner one and keeps it | the first `a`; `b` was not written | |

use std::collections::hash_map::Entry;

use foldhash::HashMap;

use super::access::Place;
use super::{Result, Workspace};
use crate::base::{Budget, Stop};

/// About what a note costs beyond its path and its content.
const NOTE_WEIGHT: usize = 150;

/// For each open batch, a note on each path that it has changed, with the bytes charged for that.
#[derive(Default)]
pub struct Trail<T>(Vec<HashMap<String, (T, u64)>>);

impl<T> Trail<T> {
    /// The number of open batches.
    pub fn depth(&self) -> usize {
        self.0.len()
    }

    pub fn begin(&mut self) {
        self.0.push(HashMap::default());
    }

    /// Whether a batch is open that has not yet changed `path`.
    pub fn lacks(&self, path: &str) -> bool {
        self.0.last().is_some_and(|notes| !notes.contains_key(path))
    }

    /// Notes what a path that it [lacks](Trail::lacks) holds. The caller hands over `held` bytes of the budget.
    pub fn note(&mut self, path: &str, old: T, held: u64, budget: &Budget) -> Result<(), Stop> {
        let own = (NOTE_WEIGHT + path.len()) as u64;
        budget.hold(own)?;
        if let Some(notes) = self.0.last_mut() {
            notes.insert(path.to_owned(), (old, held + own));
        }
        Ok(())
    }

    /// Ends the innermost batch. Unless it is kept, this returns what is to be put back.
    pub fn end(&mut self, keep: bool, budget: &Budget) -> Vec<(String, T)> {
        let mut taken_back = Vec::new();
        for (path, (old, held)) in self.0.pop().unwrap_or_default() {
            if !keep {
                taken_back.push((path, old));
            } else if let Some(Entry::Vacant(outer)) = self.0.last_mut().map(|it| it.entry(path)) {
                outer.insert((old, held));
                continue;
            }
            budget.release(held);
        }
        taken_back
    }
}

impl Workspace {
    /// Runs `work`. If it fails, none of its writes remain.
    pub fn batch<T, E>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, E>) -> Result<T, E> {
        let depth = self.notes.endings.depth();
        self.begin_batch();
        let result = work(self);
        // A program that is stopped leaves its savepoints open.
        while self.notes.endings.depth() > depth {
            self.end_batch(result.is_ok());
        }
        result
    }

    /// Opens a batch, within any that is open.
    pub fn begin_batch(&mut self) {
        self.overlay.begin();
        self.notes.endings.begin();
    }

    /// Ends the innermost batch, and takes its writes back unless they are to be kept.
    pub fn end_batch(&mut self, keep: bool) {
        self.overlay.end(keep);
        let (notes, budget) = (&mut self.notes, &self.budget);
        for (path, endings) in notes.endings.end(keep, budget) {
            budget.release(notes.looks.forget_endings(&path));
            if let Some(text) = endings.filter(|text| budget.hold(text.len() as u64).is_ok()) {
                notes.looks.recall_endings(&path, text);
            }
        }
    }

    /// Comes before a write, which may make the run forget the file's mixed line endings.
    pub(super) fn note_endings(&mut self, place: &Place) -> Result<()> {
        let notes = &mut self.notes;
        if notes.endings.lacks(&place.real) {
            let endings = notes.looks.endings(&place.real);
            let held = endings.as_ref().map_or(0, |text| text.len() as u64);
            self.budget.hold(held)?;
            (notes.endings).note(&place.real, endings, held, &self.budget)?;
        }
        Ok(())
    }
}

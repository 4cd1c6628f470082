//! Where GNU patch puts one file's hunks.
//!
//! A hunk is looked for outward from its line. If it is nowhere, that is tried again with a fuzz of 1 and
//! of 2, which is how many lines of context are ignored at each end. Take three lines before a change and
//! one after. Since `diff` gives the same number on both sides, the file must end there, until a fuzz of 2
//! has made the sides even.

use std::fmt::Write;

use crate::base::{Budget, Stop};
use crate::patch::search::{self, RawLine};
use crate::patch::{Hindrance, Hunk, PatchCommand, Sign};

const USUAL_FUZZ: usize = 2;

/// How a file's hunks have fared.
#[derive(Default)]
pub struct HunkTally {
    /// A line for each that failed, or was not just as it says.
    pub said: String,
    /// Those that were not applied, as a `.rej` has them.
    pub rejects: Vec<String>,
    pub has_only_rejects: bool,
    pub is_mismatch: bool,
    /// Whether the first seemed to be applied already, so that none was tried.
    pub is_skipped: bool,
    pub backs_up: bool,
}

/// One file, part of the way through its hunks. Places count from 0.
struct Patching<'a> {
    lines: Vec<RawLine<'a>>,
    output: Vec<RawLine<'a>>,
    /// How many lines have been copied or dropped.
    done: usize,
    /// How far the last hunk was from its line.
    offset: isize,
    /// How many lines the hunks have added.
    growth: isize,
    budget: &'a Budget,
}

/// Applies the hunks that fit, and returns the new content.
pub fn apply(
    command: &PatchCommand,
    hunks: &[Hunk],
    old: &[u8],
    budget: &Budget,
) -> Result<(Vec<u8>, HunkTally), Hindrance> {
    let mut file = Patching {
        lines: search::split(old, budget)?,
        output: Vec::new(),
        done: 0,
        offset: 0,
        growth: 0,
        budget,
    };
    let tally = file.all(command, hunks)?;
    Ok((search::join(&file.output)?, tally))
}

/// A hunk as it stands in a `.rej`.
fn rejected(hunk: &Hunk, growth: isize) -> String {
    let range = |side: usize, count: usize| {
        let start = hunk.starts.unwrap_or_default()[side].cast_signed() + growth;
        if count == 1 {
            start.to_string()
        } else {
            format!("{start},{count}")
        }
    };
    let (old, new) = (range(0, hunk.before().len()), range(1, hunk.after().len()));
    let heading = Some(hunk.heading).filter(|it| it.starts_with(' '));
    let mut text = format!("@@ -{old} +{new} @@{}\n", heading.unwrap_or(""));
    let mut lines = hunk.lines.clone();
    for run in lines.split_mut(|line| line.sign == Sign::Context) {
        run.sort_by_key(|line| line.sign);
    }
    for line in lines {
        let ending = if line.is_unended { "" } else { "\n" };
        text.extend([[" ", "-", "+"][line.sign as usize], line.text, ending]);
    }
    text
}

fn stated(hunk: &Hunk) -> usize {
    hunk.stated().unwrap_or(0)
}

impl<'a> Patching<'a> {
    /// Applies what fits, and so fills `output`.
    fn all(&mut self, command: &PatchCommand, hunks: &[Hunk<'a>]) -> Result<HunkTally, Hindrance> {
        let mut tally = HunkTally::default();
        let most = command.number("fuzz=").unwrap_or(USUAL_FUZZ);
        for (number, hunk) in (1..).zip(hunks) {
            let ([leading, trailing], mut found) = (hunk.context(), None);
            for fuzz in 0..=most.min(leading.max(trailing)) {
                if tally.is_skipped || found.is_some() {
                    break;
                }
                found = self.locate(hunk, fuzz)?.map(|place| (place, fuzz));
                if found.is_none() && number == 1 && !command.has("force") {
                    let mut reversed = hunk.clone();
                    reversed.reverse();
                    tally.is_skipped = self.locate(&reversed, fuzz)?.is_some();
                }
            }
            let at = (found.map_or(stated(hunk), |it| it.0) + 1).cast_signed() + self.growth;
            let said = &mut tally.said;
            let Some((place, fuzz)) = found else {
                tally.rejects.push(rejected(hunk, self.growth));
                if !tally.is_skipped {
                    let _ = write!(said, "Hunk #{number} FAILED at {at}");
                    said.extend(
                        self.ends_otherwise(hunk, at)
                            .then_some(" (different line endings)"),
                    );
                    said.push_str(".\n");
                }
                continue;
            };
            self.take(hunk, place)?;
            let offset = self.offset;
            if fuzz > 0 || offset != 0 {
                let plural = if offset == 1 { "" } else { "s" };
                let _ = write!(said, "Hunk #{number} succeeded at {at}");
                said.extend((fuzz > 0).then(|| format!(" with fuzz {fuzz}")));
                said.extend((offset != 0).then(|| format!(" (offset {offset} line{plural})")));
                said.push_str(".\n");
            }
        }
        self.output.extend(&self.lines[self.done..]);
        tally.has_only_rejects = !hunks.is_empty() && tally.rejects.len() == hunks.len();
        tally.is_mismatch = tally.is_skipped || !tally.said.is_empty();
        tally.backs_up =
            command.has("backup") || (tally.is_mismatch && !command.has("no-backup-if-mismatch"));
        Ok(tally)
    }

    fn locate(&self, hunk: &Hunk, fuzz: usize) -> Result<Option<usize>, Hindrance> {
        let wanted = Vec::from_iter(hunk.before().iter().map(RawLine::from));
        let guess = stated(hunk).checked_add_signed(self.offset);
        let guess = guess
            .filter(|guess| *guess >= self.done)
            .ok_or_else(misordered)?;
        match wanted.is_empty() {
            true => Ok(Some(guess)),
            false => Ok(self.search(hunk, &wanted, guess, fuzz)?),
        }
    }

    fn search(
        &self,
        hunk: &Hunk,
        wanted: &[RawLine],
        guess: usize,
        fuzz: usize,
    ) -> Result<Option<usize>, Stop> {
        let [leading, trailing] = hunk.context();
        // How many lines are ignored at an end, unless its context is still the shorter.
        let [head, tail] =
            [leading, trailing].map(|own| (fuzz + own).checked_sub(leading.max(trailing)));
        let compared = &wanted[head.unwrap_or(0)..wanted.len() - tail.unwrap_or(0)];
        let Some(last) = (self.lines.len() + tail.unwrap_or(0)).checked_sub(wanted.len()) else {
            return Ok(None);
        };
        let first = self.done.saturating_sub(leading);
        let places = match (head, tail) {
            (None, _) if stated(hunk) == 0 => first..=0,
            (_, None) => last.max(first)..=last,
            _ => first..=last,
        };
        let agrees =
            |at: usize, line: &RawLine| self.lines.get(at + head.unwrap_or(0)) == Some(line);
        search::nearest(guess, places, compared, agrees, self.budget)
    }

    fn take(&mut self, hunk: &Hunk<'a>, place: usize) -> Result<(), Hindrance> {
        if place < self.done {
            return Err(misordered());
        }
        let mut at = place;
        for line in &hunk.lines {
            if line.sign != Sign::Context {
                self.output
                    .extend(self.lines.get(self.done..at).ok_or_else(misordered)?);
                self.done = at + usize::from(line.sign == Sign::Removed);
                self.output
                    .extend((line.sign == Sign::Added).then(|| RawLine::from(line)));
            }
            at += usize::from(line.sign != Sign::Added);
        }
        self.offset = place.cast_signed() - stated(hunk).cast_signed();
        self.growth += hunk.after().len().cast_signed() - hunk.before().len().cast_signed();
        Ok(())
    }

    /// Whether just one of the hunk's first line and the file's line with this number ends in CRLF.
    fn ends_otherwise(&self, hunk: &Hunk, number: isize) -> bool {
        let is_crlf = |line: &RawLine| !line.is_unended && line.text.ends_with(b"\r");
        let index = usize::try_from(number)
            .unwrap_or(0)
            .min(self.lines.len())
            .checked_sub(1);
        let own = hunk.before().first().map(|line| is_crlf(&line.into()));
        index
            .zip(own)
            .is_some_and(|(index, own)| is_crlf(&self.lines[index]) != own)
    }
}

fn misordered() -> Hindrance {
    Hindrance::Unlike(
        "the patch has hunks that overlap, are out of order or lie past the end".into(),
    )
}

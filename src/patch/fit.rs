//! Where `apply_patch` puts a file's hunks. Each must have just one place.
//!
//! Say that `x = 1` stands at lines 5 and 25, and `y = 1` at line 12.
//!
//! | the patch | |
//! |---|---|
//! | changes `x = 1` at line 25 | It fits where it says, and so goes there. |
//! | changes `y = 1` at line 10, then `x = 1` at line 23 | The first fits only at 12. The second is shifted as far, to 25. |
//! | changes `x = 1` with no number, then `y = 1` | Hunks are in order, which leaves only line 5. |
//! | changes `x = 1` at line 20 | [`Mismatch::Several`], where `patch` would take the nearer. |

use std::cell::OnceCell;
use std::ops::Range;

use foldhash::HashMap;

use super::{BYTES_PER_LINE, Hunk, HunkLine, Sign, without_cr};
use crate::base::{Budget, Stop};

/// Why a hunk has no one place. Lines count from 1.
pub enum Mismatch {
    Nowhere,
    Several(Vec<usize>),
    /// What it would leave is at this line.
    Applied(usize),
    /// It changes lines that the hunk with this index changes.
    Overlaps(usize),
    /// This line of its `@@` is not in the file.
    NoAnchor(String),
    /// It only adds lines, and nothing says where.
    Unplaced,
    Stopped(Stop),
}

impl From<Stop> for Mismatch {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// What the text is to the patch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextForm {
    /// The file as it is saved. Byte order marks and CRs are text like any other.
    Saved,
    /// The file's view. Neither those nor spaces at the end of a line keep a hunk from fitting.
    Viewed,
}

pub struct Fitted {
    pub text: String,
    /// The index of a hunk that fitted but for spaces at the ends of lines.
    pub loose: Option<usize>,
}

/// Applies the hunks. An error comes with its hunk's index.
pub fn apply(
    text: &str,
    hunks: &[Hunk],
    form: TextForm,
    budget: &Budget,
) -> Result<Fitted, (usize, Mismatch)> {
    let count = bytecount::count(text.as_bytes(), b'\n');
    (budget.fits((count * BYTES_PER_LINE + 2 * text.len()) as u64))
        .and_then(|()| budget.charge_steps((count / 4 + text.len() / 256) as u64))
        .map_err(|stop| (0, stop.into()))?;
    let lines = Vec::from_iter(text.split_terminator('\n'));
    let file = FileLines {
        keys: lines.iter().map(|line| key(line)).collect(),
        lines,
        index: OnceCell::new(),
        form,
        budget,
    };
    let places = file.places(hunks)?;
    let is_loose = |index: &usize| !file.is_exact(&hunks[*index].before(), places[*index]);
    Ok(Fitted {
        loose: (0..hunks.len()).find(is_loose),
        text: file.rewritten(hunks, &places, text.is_empty() || text.ends_with('\n'))?,
    })
}

/// The lines that a hunk at this place changes.
fn changed(hunk: &Hunk, place: usize) -> Range<usize> {
    let [leading, trailing] = hunk.context();
    place + leading..place + hunk.before().len() - trailing
}

fn key(line: &str) -> &str {
    line.trim_start_matches('\u{feff}').trim_end()
}

fn bare(line: &str) -> &str {
    without_cr(line.strip_prefix('\u{feff}').unwrap_or(line))
}

fn compare(
    lines: &[&str],
    wanted: &[HunkLine],
    place: usize,
    is_same: fn(&str, &str) -> bool,
) -> bool {
    (lines.get(place..place + wanted.len())).is_some_and(|it| {
        it.iter()
            .zip(wanted)
            .all(|(line, wanted)| is_same(line, wanted.text))
    })
}

struct FileLines<'a> {
    lines: Vec<&'a str>,
    /// Each line's [`key`], since many hunks may look at one long line.
    keys: Vec<&'a str>,
    /// Where each [`key`] stands. It is made only if some hunk is not where it says.
    index: OnceCell<HashMap<&'a str, Vec<usize>>>,
    form: TextForm,
    budget: &'a Budget,
}

impl FileLines<'_> {
    fn places(&self, hunks: &[Hunk]) -> Result<Vec<usize>, (usize, Mismatch)> {
        let mut choices: Vec<Vec<usize>> = Vec::new();
        let (mut shift, mut held, mut previous) = (0, 0, None);
        for (index, hunk) in hunks.iter().enumerate() {
            let stated = hunk.stated();
            let mut found = self
                .choices(hunk, stated, shift)
                .map_err(|it| (index, it))?;
            let span = changed(hunk, 0);
            narrow(&mut found, |place| {
                previous.is_none_or(|(start, end)| start < place && end <= place + span.start)
            });
            if let (&[only], Some(stated)) = (&found[..], stated) {
                shift = only.cast_signed() - stated.cast_signed();
            }
            previous = Some((found[0], found[0] + span.end));
            held += found.capacity() * size_of::<usize>();
            (self.budget.fits(held as u64)).map_err(|stop| (index, stop.into()))?;
            choices.push(found);
        }
        let mut next = None;
        for (hunk, found) in hunks.iter().zip(&mut choices).rev() {
            let span = changed(hunk, 0);
            narrow(found, |place| {
                next.is_none_or(|(start, change)| place < start && place + span.end <= change)
            });
            next = found.last().map(|last| (*last, last + span.start));
        }
        let settle = |(index, found): (usize, Vec<usize>)| match found[..] {
            [only] if self.is_repeat(&hunks[index], only) => {
                Err((index, Mismatch::Applied(only + 1)))
            }
            [only] => Ok(only),
            _ => Err((
                index,
                Mismatch::Several(found.iter().map(|it| it + 1).collect()),
            )),
        };
        choices.into_iter().enumerate().map(settle).collect()
    }

    /// The places that a hunk could have by itself, in order. There is at least one.
    fn choices(
        &self,
        hunk: &Hunk,
        stated: Option<usize>,
        shift: isize,
    ) -> Result<Vec<usize>, Mismatch> {
        let (before, end) = (hunk.before(), self.lines.len());
        let expected = stated.map(|place| place.saturating_add_signed(shift));
        if before.is_empty() {
            // Codex adds such lines at the end, even under an `@@` that says otherwise.
            let is_last = end == 0 || hunk.is_at_end || (hunk.anchors.is_empty() && hunk.is_codex);
            let place = expected.or(is_last.then_some(end));
            return Ok(vec![
                place.filter(|it| *it <= end).ok_or(Mismatch::Unplaced)?,
            ]);
        }
        let is_last = hunk.is_last();
        let may_be = |place: &usize| !is_last || place + before.len() == end;
        let mut found = Vec::from_iter(stated.into_iter().chain(expected));
        found.retain(|place| may_be(place) && self.holds(&before, *place));
        found.sort_unstable();
        found.dedup();
        if !found.is_empty() {
            return Ok(found);
        }
        let (after, blocks) = (hunk.after(), self.blocks(&hunk.anchors)?);
        let mut anywhere = self.all(&before)?;
        anywhere.retain(may_be);
        found = self.within(&blocks, &anywhere, before.len())?;
        narrow(&mut found, |place| self.is_exact(&before, place));
        // A block that occurs twice still fits once after the patch has changed the other.
        let is_under = |place: usize, length: usize| {
            (blocks.iter()).any(|block| block.start < place + length && place < block.end)
        };
        let distance = |place: usize, length: usize| match expected {
            Some(expected) => expected.abs_diff(place),
            None => usize::from(!is_under(place, length)),
        };
        let nearest = |places: &[usize]| match expected {
            Some(expected) => (places.iter().copied()).min_by_key(|it| expected.abs_diff(*it)),
            None => places.first().copied(),
        };
        // What a removal leaves is only context, which on one side alone proves nothing.
        let adds = hunk.lines.iter().any(|line| line.sign == Sign::Added);
        let results = self.within(&blocks, &self.all(&after)?, after.len())?;
        let result = nearest(&results).filter(|_| adds || !hunk.context().contains(&0));
        match (result, nearest(&found)) {
            (Some(place), None) => Err(Mismatch::Applied(place + 1)),
            (None, None) => Err(Mismatch::Nowhere),
            (Some(place), Some(own))
                if distance(place, after.len()) < distance(own, before.len())
                    && (place + after.len() <= own || own + before.len() <= place) =>
            {
                Err(Mismatch::Applied(place + 1))
            }
            // The next place is meant under a heading, but under `def a` it may be in `def b`.
            (_, Some(own))
                if anywhere.len() > 1
                    && !is_under(own, before.len())
                    && blocks.iter().any(|block| block.len() > 1) =>
            {
                Err(Mismatch::Several(
                    anywhere.iter().map(|it| it + 1).collect(),
                ))
            }
            _ => Ok(found),
        }
    }

    /// Whether a hunk that adds lines at its edge, and so still fits afterwards, has added them already.
    fn is_repeat(&self, hunk: &Hunk, place: usize) -> bool {
        let (before, after, [leading, trailing]) = (hunk.before(), hunk.after(), hunk.context());
        let is_at = |place: Option<usize>| place.is_some_and(|it| self.holds(&after, it));
        let ending_alike = (place + before.len()).checked_sub(after.len());
        after.len() > before.len()
            && match before.len() {
                0 if hunk.starts.is_none() => is_at(ending_alike),
                0 => is_at(Some(place)),
                _ => (trailing == 0 && is_at(Some(place))) || (leading == 0 && is_at(ending_alike)),
            }
    }

    fn holds(&self, wanted: &[HunkLine], place: usize) -> bool {
        match self.form {
            TextForm::Saved => compare(&self.lines, wanted, place, |line, text| line == text),
            TextForm::Viewed => compare(&self.keys, wanted, place, |line, text| line == key(text)),
        }
    }

    fn is_exact(&self, wanted: &[HunkLine], place: usize) -> bool {
        compare(&self.lines, wanted, place, |line, text| {
            bare(line) == bare(text)
        })
    }

    /// Every place that holds these lines. It looks only where the rarest of them stands.
    fn all(&self, wanted: &[HunkLine]) -> Result<Vec<usize>, Stop> {
        let index = self.index.get_or_init(|| {
            let mut index: HashMap<_, Vec<_>> = HashMap::default();
            for (place, key) in self.keys.iter().enumerate() {
                index.entry(*key).or_default().push(place);
            }
            index
        });
        let places = |line: &HunkLine| index.get(key(line.text)).map_or(&[][..], Vec::as_slice);
        let lists = wanted.iter().map(places).enumerate();
        let (offset, rarest) = lists.min_by_key(|(_, it)| it.len()).unwrap_or_default();
        let cost: usize = wanted.iter().map(|line| 1 + line.text.len() / 256).sum();
        let mut found = Vec::new();
        for place in rarest.iter().filter_map(|place| place.checked_sub(offset)) {
            self.budget.charge_steps(cost as u64)?;
            found.extend(self.holds(wanted, place).then_some(place));
        }
        Ok(found)
    }

    /// The blocks that the last anchor may open. Without one, that is the whole file.
    fn blocks(&self, anchors: &[&str]) -> Result<Vec<Range<usize>>, Mismatch> {
        let mut blocks = Vec::from_iter(Some(0..self.lines.len()));
        for anchor in anchors {
            let size: usize = self.lines.iter().map(|line| 1 + line.len() / 64).sum();
            self.budget.charge_steps(size as u64)?;
            let having = |test: &dyn Fn(&str) -> bool| {
                let found = (0..self.lines.len()).filter(|at| test(self.lines[*at].trim()));
                Vec::from_iter(found)
            };
            let mut found = having(&|line| line == *anchor);
            if found.is_empty() {
                found = having(&|line| line.contains(anchor));
            }
            found = self.within(&blocks, &found, 1)?;
            if found.is_empty() {
                return Err(Mismatch::NoAnchor((*anchor).to_owned()));
            }
            blocks = (found.into_iter().map(|at| self.block(at))).collect::<Result<_, _>>()?;
        }
        Ok(blocks)
    }

    /// The places from which `length` lines reach into these blocks or, if there are none, the first after each.
    fn within(
        &self,
        blocks: &[Range<usize>],
        places: &[usize],
        length: usize,
    ) -> Result<Vec<usize>, Stop> {
        let (mut inside, mut later) = (Vec::new(), Vec::new());
        for block in blocks {
            let start = places.partition_point(|it| it + length.max(1) <= block.start);
            let end = places.partition_point(|it| *it < block.end);
            self.budget.charge_steps((1 + end - start) as u64)?;
            self.budget.fits(size_of_val(&inside[..]) as u64)?;
            inside.extend(&places[start..end]);
            later.extend(places.get(end));
        }
        let mut found: Vec<usize> = if inside.is_empty() { later } else { inside };
        found.sort_unstable();
        found.dedup();
        Ok(found)
    }

    /// A line with those under it that are indented further, or go on with it, as `):` does.
    fn block(&self, first: usize) -> Result<Range<usize>, Stop> {
        let depth = |line: &str| line.bytes().position(|it| !it.is_ascii_whitespace());
        let own = depth(self.lines[first]);
        let is_under = |line: &&&str| match depth(line) {
            None => true,
            found => found > own || (found == own && line.trim_start().starts_with(')')),
        };
        let rest = &self.lines[first + 1..];
        let rest = &rest[..rest.iter().take_while(is_under).count()];
        let size: usize = rest.iter().map(|line| 1 + line.len() / 64).sum();
        self.budget.charge_steps(size as u64)?;
        let length = (rest.iter().rposition(|line| depth(line).is_some())).map_or(0, |it| it + 1);
        Ok(first..first + 1 + length)
    }

    fn rewritten(
        &self,
        hunks: &[Hunk],
        places: &[usize],
        mut is_ended: bool,
    ) -> Result<String, (usize, Mismatch)> {
        let spans = (0..hunks.len()).map(|index| (changed(&hunks[index], places[index]), index));
        let mut spans = Vec::from_iter(spans);
        // Codex's patches have hunks of context alone, to lead to the next.
        spans.retain(|(_, index)| hunks[*index].context()[0] < hunks[*index].lines.len());
        spans.sort_by_key(|(span, _)| (span.start, span.end));
        for ((first, one), (second, other)) in spans.iter().zip(spans.iter().skip(1)) {
            if second.start < first.end || first == second {
                return Err((*one.max(other), Mismatch::Overlaps(*one.min(other))));
            }
        }
        let (mut text, mut at) = (String::new(), 0);
        for (span, index) in spans {
            let hunk = &hunks[index];
            text.extend(
                self.lines[at..span.start]
                    .iter()
                    .flat_map(|line| [*line, "\n"]),
            );
            at = span.start;
            let (before, after, [leading, trailing]) =
                (hunk.before(), hunk.after(), hunk.context());
            // In a file with mixed endings, new lines end as their neighbours do.
            let neighbour = self.lines.get(at).or(self.lines.last()).unwrap_or(&"");
            let ending = if neighbour.ends_with('\r') { "\r" } else { "" };
            let spells_cr = before.iter().any(|line| line.text.ends_with('\r'));
            for line in &hunk.lines[leading..hunk.lines.len() - trailing] {
                match line.sign {
                    Sign::Context => text.extend([self.lines[at], "\n"]),
                    Sign::Removed => {}
                    Sign::Added if self.form == TextForm::Saved => text.extend([line.text, "\n"]),
                    Sign::Added if spells_cr || !ending.is_empty() => {
                        text.extend([without_cr(line.text), ending, "\n"])
                    }
                    Sign::Added => text.extend([line.text, "\n"]),
                }
                at += usize::from(line.sign != Sign::Added);
            }
            // A patch that says nothing of the last newline leaves it as it is.
            let [was_unended, is_unended] =
                [before, after].map(|it| it.last().is_some_and(|line| line.is_unended));
            if was_unended != is_unended {
                is_ended = was_unended;
            }
        }
        text.extend(self.lines[at..].iter().flat_map(|line| [*line, "\n"]));
        if !is_ended {
            text.pop();
        }
        Ok(text)
    }
}

/// Keeps the places that pass, unless none does.
fn narrow(places: &mut Vec<usize>, passes: impl Fn(usize) -> bool) {
    if places.iter().any(|place| passes(*place)) {
        places.retain(|place| passes(*place));
    }
}

//! Explains why `old_string`, or a hunk, is not in a file: the invisible difference, or else the nearest line.

use std::collections::VecDeque;

use unicode_normalization::UnicodeNormalization;

use crate::base::{Budget, Stop};

/// How much of a line a message quotes.
const QUOTED_CHARS: usize = 160;

/// How many lines of `old_string` are compared to find the nearest place.
const COMPARED_LINES: usize = 8;

/// How much text one run examines.
const EXAMINED_BYTES: usize = 16 << 20;

/// How many lines are examined between two looks at the clock.
const LINES_PER_CHECK: usize = 4096;

/// A way to take a difference out of one line.
type Erase = fn(&str) -> String;

/// Differences that are hard to see. Each is erased on top of those before it.
const DIFFERENCES: [(&str, Erase); 7] = [
    ("line endings (\\r\\n against \\n)", |line| {
        line.replace('\r', "")
    }),
    ("whitespace at the ends of lines", |line| {
        line.trim_end_matches([' ', '\t']).to_owned()
    }),
    ("indentation (its depth, or tabs against spaces)", |line| {
        line.trim_start_matches([' ', '\t']).to_owned()
    }),
    ("spaces or tabs inside a line", |line| {
        line.replace([' ', '\t'], "")
    }),
    (
        "Unicode normalisation (composed against decomposed accents)",
        |line| line.nfc().collect(),
    ),
    ("invisible or look-alike characters", |line| {
        line.chars().filter_map(plain).collect()
    }),
    ("letter case", str::to_lowercase),
];

fn plain(c: char) -> Option<char> {
    match c {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => None,
        '\u{2018}' | '\u{2019}' => Some('\''),
        '\u{201c}' | '\u{201d}' => Some('"'),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => Some('-'),
        _ => (!c.is_whitespace()).then_some(c),
    }
}

/// Explains a run's misses until that has taken too long, since a program may catch thousands of them.
#[derive(Default)]
pub struct NearMisses {
    examined: usize,
}

impl NearMisses {
    /// The lines of advice for an edit that found no match.
    pub fn explain(
        &mut self,
        text: &str,
        old: &str,
        new: &str,
        budget: &Budget,
    ) -> Result<Vec<String>, Stop> {
        self.examine(text.len() + old.len(), budget, || {
            explain(text, old, new, budget)
        })
    }

    /// The same for the lines that a hunk expects, which it says are at the line with the index `stated`.
    pub fn explain_hunk(
        &mut self,
        text: &str,
        old: &str,
        stated: Option<usize>,
        budget: &Budget,
    ) -> Result<Vec<String>, Stop> {
        self.examine(text.len() + old.len(), budget, || {
            let stated = stated.filter(|index| *index < text.lines().count());
            locate(text, old, Sought::Hunk, stated, budget)
        })
    }

    fn examine(
        &mut self,
        size: usize,
        budget: &Budget,
        look: impl FnOnce() -> Result<Vec<String>, Stop>,
    ) -> Result<Vec<String>, Stop> {
        // Erasing a difference takes the text before it, the text after it, and a copy of one line.
        if self.examined + size > EXAMINED_BYTES || budget.fits(3 * size as u64).is_err() {
            return Ok(vec![
                "there is too much text to look for the nearest line; use search to find it"
                    .to_owned(),
            ]);
        }
        self.examined += size;
        look()
    }
}

fn explain(text: &str, old: &str, new: &str, budget: &Budget) -> Result<Vec<String>, Stop> {
    if text.is_empty() {
        return Ok(vec!["the file is empty".to_owned()]);
    }
    if old
        .strip_suffix('\n')
        .is_some_and(|start| !start.is_empty() && text.ends_with(start))
    {
        return Ok(vec![
            "the file has no final newline; drop the last \\n of old_string".to_owned(),
        ]);
    }
    let mut advice = locate(text, old, Sought::OldString, None, budget)?;
    if let Some(at) = text
        .find(new)
        .filter(|_| new.trim().len() > 3 && !old.contains(new))
    {
        advice.push(format!(
            "new_string is at line {}, so the edit may be made already",
            line_at(text, at)
        ));
    }
    Ok(advice)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sought {
    /// It may start and end within a line.
    OldString,
    /// It is made of whole lines.
    Hunk,
}

/// Where `old` nearly is, or else how it differs at the line `fallback`.
fn locate(
    text: &str,
    old: &str,
    sought: Sought,
    fallback: Option<usize>,
    budget: &Budget,
) -> Result<Vec<String>, Stop> {
    let mut advice = Vec::new();
    let difference = invisible_difference(text, old, sought, budget)?;
    advice.extend(difference.map(|(what, _)| format!("it would match but for {what}")));
    let start = match difference {
        Some((_, start)) => Some(start),
        None => nearest(text, old, budget)?.or(fallback),
    };
    if let Some(start) = start {
        advice.extend(first_difference(text, start, old, sought));
    }
    Ok(advice)
}

/// The line that holds an offset, counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    let ending = crate::base::text::endings::line_break(text);
    bytecount::count(&text.as_bytes()[..offset], ending) + 1
}

/// The difference that hides a match, and the index of the line where that match starts.
fn invisible_difference(
    text: &str,
    old: &str,
    sought: Sought,
    budget: &Budget,
) -> Result<Option<(&'static str, usize)>, Stop> {
    let (mut text, mut old) = match sought {
        Sought::OldString => (text.to_owned(), old.to_owned()),
        Sought::Hunk => (format!("\n{text}\n"), format!("\n{old}")),
    };
    for (what, erase) in DIFFERENCES {
        for one in [&mut text, &mut old] {
            let mut erased = String::with_capacity(one.len() + 1);
            for (index, line) in one.split('\n').enumerate() {
                if index % LINES_PER_CHECK == 0 {
                    budget.check()?;
                }
                erased.extend([&*erase(line), "\n"]);
            }
            erased.pop();
            *one = erased;
        }
        if let Some(at) = text.find(&old).filter(|_| !old.trim().is_empty()) {
            return Ok(Some((what, line_at(&text, at) - 1)));
        }
    }
    Ok(None)
}

/// The triples of bytes in a line, hashed into a few words, so that comparing two is a bit count.
#[derive(Clone, Copy, Default)]
struct Sketch([u64; 8]);

impl Sketch {
    fn of(line: &str) -> Self {
        let mut sketch = Self::default();
        for triple in line.trim().as_bytes().windows(3) {
            let hash = u32::from_le_bytes([triple[0], triple[1], triple[2], 0])
                .wrapping_mul(0x9e37_79b1)
                >> 23;
            sketch.0[hash as usize / 64] |= 1 << (hash % 64);
        }
        sketch
    }

    fn shared(self, other: Self) -> u32 {
        self.0
            .iter()
            .zip(other.0)
            .map(|(own, other)| (own & other).count_ones())
            .sum()
    }

    fn size(self) -> u32 {
        self.shared(self)
    }
}

/// The index of the line where something most like `old` starts.
fn nearest(text: &str, old: &str, budget: &Budget) -> Result<Option<usize>, Stop> {
    let wanted: Vec<Sketch> = old.lines().take(COMPARED_LINES).map(Sketch::of).collect();
    let size: u32 = wanted.iter().map(|sketch| sketch.size()).sum();
    let mut lines = text.lines().map(Sketch::of);
    let mut window: VecDeque<Sketch> = lines.by_ref().take(wanted.len()).collect();
    let (mut best, mut start) = (None, 0);
    while !window.is_empty() {
        if start % LINES_PER_CHECK == 0 {
            budget.check()?;
        }
        let shared: u32 = window
            .iter()
            .zip(&wanted)
            .map(|(line, wanted)| line.shared(*wanted))
            .sum();
        if 3 * shared > size {
            let found: u32 = window.iter().map(|line| line.size()).sum();
            // `old` may be a part of a line, so the rest of that line counts only a little against it.
            let score = i64::from(8 * shared) - i64::from(found);
            best = best
                .filter(|(most, _)| *most >= score)
                .or(Some((score, start)));
        }
        window.pop_front();
        window.extend(lines.next());
        start += 1;
    }
    Ok(best.map(|(_, start)| start))
}

/// Quotes the first line at which `old` parts from the text that starts at this line.
fn first_difference(text: &str, start: usize, old: &str, sought: Sought) -> Vec<String> {
    let name = match sought {
        Sought::OldString => "old_string",
        Sought::Hunk => "the hunk",
    };
    let last = old.matches('\n').count();
    let agrees = |index: usize, line: &str, wanted: &str| match (index == 0, index == last) {
        (true, true) => false,
        (true, false) if sought == Sought::OldString => line.ends_with(wanted),
        (false, true) => line.starts_with(wanted),
        (_, false) => line == wanted,
    };
    let mut pairs = text
        .split('\n')
        .skip(start)
        .zip(old.split('\n'))
        .enumerate();
    match pairs.find(|(index, (line, wanted))| !agrees(*index, line, wanted)) {
        Some((index, (line, wanted))) => {
            let skipped = line
                .chars()
                .zip(wanted.chars())
                .take_while(|(a, b)| a == b)
                .count()
                .saturating_sub(QUOTED_CHARS / 2);
            vec![
                format!(
                    "the nearest is line {}: {}",
                    start + index + 1,
                    quote(line, skipped)
                ),
                format!("where {name} has: {}", quote(wanted, skipped)),
            ]
        }
        None => vec![format!(
            "the nearest starts at line {}, but the file ends before {name} does",
            start + 1
        )],
    }
}

fn quote(line: &str, skipped: usize) -> String {
    let mut chars = line.chars().skip(skipped);
    let shown: String = chars.by_ref().take(QUOTED_CHARS).collect();
    let dots = |cut| if cut { "..." } else { "" };
    format!(
        "{}{shown:?}{}",
        dots(skipped > 0),
        dots(chars.next().is_some())
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn explain(text: &str, old: &str, new: &str) -> Vec<String> {
        super::explain(text, old, new, &Budget::default()).unwrap()
    }

    #[test]
    fn each_invisible_difference_is_named() {
        for (text, old, cause) in [
            ("a\r\nb\nc\n", "a\nb", "line endings"),
            ("a  \nb\n", "a\nb", "ends of lines"),
            ("if x:\n\ty\n", "if x:\n    y", "indentation"),
            ("f(a,  b)\n", "f(a, b)", "inside a line"),
            ("cafe\u{301}\n", "caf\u{e9}", "normalisation"),
            ("a\u{a0}b\n", "a b", "invisible"),
            ("it\u{2019}s\n", "it's", "look-alike"),
            ("Load()\n", "load()", "letter case"),
            ("last", "last\n", "final newline"),
        ] {
            let advice = explain(text, old, "");
            assert!(advice[0].contains(cause), "{text:?}: {advice:?}");
        }
    }

    #[test]
    fn the_first_line_that_differs_is_quoted() {
        let text = "import os\n\ndef load(path: str):\n    data = open(path)\n    return data\n";
        assert_eq!(
            explain(text, "def load(path):", "")[0],
            r#"the nearest is line 3: "def load(path: str):""#
        );
        let advice = explain(
            text,
            "def load(path: str):\n    data = open(path)\n    return dta\n",
            "",
        );
        assert_eq!(
            advice,
            [
                r#"the nearest is line 5: "    return data""#,
                r#"where old_string has: "    return dta""#
            ]
        );
        assert!(explain(text, "nothing like it", "").is_empty());
    }

    #[test]
    fn an_edit_that_is_already_made_says_so() {
        assert!(
            explain("x\nlimit = 20\n", "limit = 10", "limit = 20")
                .last()
                .unwrap()
                .contains("line 2")
        );
    }
}

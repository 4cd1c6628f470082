//! Brace expansion, which the shell does on a word as it is written, before all else.

use super::{Refusal, Result};

const MOST_WORDS: usize = 10_000;
const MOST_GROUPS: usize = 64;
const MOST_BYTES: usize = 1 << 20;

/// The words that `word` stands for.
pub fn expand(word: &str) -> Result<Vec<String>> {
    let (mut pending, mut done) = (vec![word.to_owned()], Vec::new());
    while let Some(word) = pending.pop() {
        let Some((start, end, items)) = first_group(&word)? else {
            done.push(word);
            continue;
        };
        let count = done.len() + pending.len() + items.len();
        if count > MOST_WORDS || count * word.len() > MOST_BYTES {
            return Err(too_many());
        }
        let whole = |item: &String| [&word[..start], item, &word[end + 1..]].concat();
        pending.extend(items.iter().rev().map(whole));
    }
    Ok(done)
}

fn too_many() -> Refusal {
    Refusal::of("braces that give over 10,000 words or 1 MiB")
}

/// Where `{`, `}`, `,` and `..` stand outside quotes and `${...}`.
fn marks(word: &str) -> Vec<(usize, u8)> {
    let bytes = word.as_bytes();
    let (mut marks, mut closer, mut escapes, mut at) = (Vec::new(), None, true, 0);
    while let Some(&byte) = bytes.get(at) {
        match (closer, &bytes[at..]) {
            (_, [b'\\', ..]) if escapes => at += 1,
            (Some(last), _) if byte == last => (closer, escapes) = (None, true),
            (Some(_), _) => {}
            (None, [b'$', b'{', ..]) => closer = Some(b'}'),
            (None, [b'$', b'\'', ..]) => (closer, at) = (Some(b'\''), at + 1),
            (None, [b'\'' | b'"', ..]) => (closer, escapes) = (Some(byte), byte == b'"'),
            (None, [b'{' | b'}' | b',', ..] | [b'.', b'.', ..]) => marks.push((at, byte)),
            (None, _) => {}
        }
        at += 1;
    }
    marks
}

/// Where the first group opens and closes, and what it stands for.
fn first_group(word: &str) -> Result<Option<(usize, usize, Vec<String>)>> {
    let marks = marks(word);
    let Some(first) = marks.iter().position(|&(_, mark)| mark == b'{') else {
        return Ok(None);
    };
    let (start, rest) = (marks[first].0, &marks[first + 1..]);
    let mut separators = rest.iter().skip_while(|(_, mark)| !b",.".contains(mark));
    if !separators.any(|&(_, mark)| mark == b'}') {
        return Ok(None);
    }
    // bash has rules of its own for a group that is not whole, or that follows one with no comma.
    let odd = || Refusal::of("braces of this form");
    if rest.iter().filter(|&&(_, mark)| mark == b'{').count() > MOST_GROUPS
        || word[..start].ends_with('$')
    {
        return Err(odd());
    }
    let (mut depth, mut items, mut from) = (0, Vec::new(), start + 1);
    for &(at, mark) in rest {
        match (mark, depth) {
            (b'{', _) => depth += 1,
            (b'}', 0) if items.is_empty() => {
                let items = sequence(&word[from..at]).ok_or_else(odd)?;
                return Ok(Some((start, at, items)));
            }
            (b'}' | b',', 0) => {
                items.push(word[from..at].to_owned());
                from = at + 1;
                if mark == b'}' {
                    return Ok(Some((start, at, items)));
                }
            }
            (b'}', _) => depth -= 1,
            _ => {}
        }
    }
    Err(odd())
}

/// `1..3`, `01..10` or `a..c`. It stops just past the most that is allowed.
fn sequence(inside: &str) -> Option<Vec<String>> {
    let (first, last) = inside.split_once("..")?;
    let steps = |from: u32, to: u32| {
        let count = (0..=from.abs_diff(to)).take(MOST_WORDS + 1);
        count.map(move |step| if from <= to { from + step } else { from - step })
    };
    if let (&[from], &[to]) = (first.as_bytes(), last.as_bytes())
        && ([from, to].iter().all(u8::is_ascii_lowercase)
            || [from, to].iter().all(u8::is_ascii_uppercase))
    {
        let letters = steps(from.into(), to.into()).filter_map(char::from_u32);
        return Some(letters.map(String::from).collect());
    }
    let number = |text: &str| {
        text.parse()
            .ok()
            .filter(|_| !text.starts_with('+') && text.len() < 10)
    };
    let is_padded = [first, last]
        .iter()
        .any(|end| end.len() > 1 && end.starts_with('0'));
    let width = if is_padded {
        first.len().max(last.len())
    } else {
        0
    };
    let numbers = steps(number(first)?, number(last)?);
    Some(numbers.map(|number| format!("{number:0width$}")).collect())
}

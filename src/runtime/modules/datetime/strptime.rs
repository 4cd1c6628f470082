//! `datetime.strptime`, in the C locale.
//!
//! A format becomes [`Token`]s, and each field tries its longest reading first. For `2024111` and
//! `%Y%m%d`, the month takes `11` and the day `1`. For `202411`, the month takes `11`, the day finds
//! nothing, and so the month goes back to `1`. No field comes twice, which bounds the search.

use smallvec::SmallVec;

use super::moment::days_before_week_date;
use super::{MONTHS, Moment, WEEKDAYS, Zone, fraction, join_clock};
use crate::base::unicode::is_space;
use crate::runtime::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    /// Any run of white space.
    Space,
    /// By its directive's usual letter.
    Field(char),
}

/// The text of each field, by its letter, in the order of the format.
type Found<'a> = Vec<(char, &'a str)>;

pub(super) fn parse(text: &str, format: &str) -> Result<Moment> {
    meter::reserve(format.len() * size_of::<Token>())?;
    meter::charge(8 + format.len())?;
    let (mut tokens, mut found) = (Vec::new(), Found::new());
    tokenize(format, &mut tokens)?;
    match search(&tokens, text, &mut found)? {
        Some("") => assemble(&found),
        Some(rest) => Err(Error::value_error(format!(
            "unconverted data remains: {rest}"
        ))),
        None => Err(Error::value_error(format!(
            "time data {} does not match format {}",
            Value::from(text).repr()?,
            Value::from(format).repr()?
        ))),
    }
}

fn tokenize(format: &str, tokens: &mut Vec<Token>) -> Result<()> {
    let complain = |fault: &str| Err(Error::value_error(format!("{fault} in format '{format}'")));
    let mut rest = format.chars().peekable();
    while let Some(next) = rest.next() {
        if is_space(next) {
            tokens.extend((tokens.last() != Some(&Token::Space)).then_some(Token::Space));
            continue;
        } else if next != '%' {
            tokens.push(Token::Literal(next));
            continue;
        }
        // Flags and a width only matter to `strftime`.
        while rest.next_if(|it| "-_0^#".contains(*it)).is_some() {}
        while rest.next_if(char::is_ascii_digit).is_some() {}
        let field = match rest.next().filter(|letter| !is_space(*letter)) {
            None => return complain("stray %"),
            Some('%') => {
                tokens.push(Token::Literal('%'));
                continue;
            }
            Some(letter) if let Some(inner) = shorthand(letter) => {
                tokenize(inner, tokens)?;
                continue;
            }
            Some('e') => 'd',
            Some('k') => 'H',
            Some('l') => 'I',
            Some('P') => 'p',
            Some(letter) if "aAbBdfGHIjmMpSuUVwWyYzZ".contains(letter) => letter,
            Some(letter) => return complain(&format!("'{letter}' is a bad directive")),
        };
        if tokens.contains(&Token::Field(field)) {
            let message = format!("redefinition of group name '{field}' in format '{format}'");
            return Err(Error::new(&exc::PATTERN_ERROR, message));
        }
        tokens.push(Token::Field(field));
    }
    Ok(())
}

fn shorthand(letter: char) -> Option<&'static str> {
    Some(match letter {
        'c' => "%a %b %d %H:%M:%S %Y",
        'r' => "%I:%M:%S %p",
        'R' => "%H:%M",
        'T' | 'X' => "%H:%M:%S",
        'x' => "%m/%d/%y",
        _ => return None,
    })
}

/// What is left of the text after the first reading that takes all the tokens.
fn search<'a>(
    tokens: &[Token],
    mut text: &'a str,
    found: &mut Found<'a>,
) -> Result<Option<&'a str>> {
    for (at, token) in tokens.iter().enumerate() {
        let rest = match *token {
            Token::Literal(wanted) => {
                text.strip_prefix(|it: char| it.to_lowercase().eq(wanted.to_lowercase()))
            }
            Token::Space => (text.strip_prefix(is_space)).map(|it| it.trim_start_matches(is_space)),
            Token::Field(letter) => {
                for length in readings(letter, text) {
                    found.push((letter, &text[..length]));
                    if let Some(rest) = search(&tokens[at + 1..], &text[length..], found)? {
                        return Ok(Some(rest));
                    }
                    found.pop();
                }
                None
            }
        };
        let Some(rest) = rest else { return Ok(None) };
        meter::charge(1 + text.len() - rest.len())?;
        text = rest;
    }
    Ok(Some(text))
}

/// The words that a field may be, if it is no number.
fn words(letter: char) -> impl Iterator<Item = &'static str> {
    let all = match letter {
        'a' | 'A' => WEEKDAYS,
        'b' | 'B' => MONTHS,
        'p' => "AM PM",
        _ => "UTC GMT",
    };
    (all.split(' ')).map(move |word| {
        if matches!(letter, 'a' | 'b') {
            &word[..3]
        } else {
            word
        }
    })
}

/// The lengths of the starts of `text` that a field can take, the longest first.
fn readings(letter: char, text: &str) -> SmallVec<[usize; 8]> {
    meter::charge_later(256);
    let (lengths, numbers) = match letter {
        'd' => (1..=2, 1..=31),
        'f' => (1..=6, 0..=999_999),
        'G' | 'Y' => (4..=4, 0..=9999),
        'H' => (1..=2, 0..=23),
        'I' | 'm' => (1..=2, 1..=12),
        'j' => (1..=3, 1..=366),
        'M' => (1..=2, 0..=59),
        'S' => (1..=2, 0..=61),
        'u' => (1..=1, 1..=7),
        'U' | 'V' | 'W' => (1..=2, 0..=53),
        'w' => (1..=1, 0..=6),
        'y' => (2..=2, 0..=99),
        'z' => {
            let is_offset = |length: &usize| text.get(..*length).and_then(offset).is_some();
            return (1..="+00:00:00.000000".len())
                .rev()
                .filter(is_offset)
                .collect();
        }
        _ => {
            let starts = |word: &&str| {
                (text.get(..word.len())).is_some_and(|start| start.eq_ignore_ascii_case(word))
            };
            return words(letter).filter(starts).map(str::len).collect();
        }
    };
    let fits = |length: &usize| {
        let start = text.get(..*length).unwrap_or_default();
        let padded = start.strip_prefix(' ').filter(|_| "dHI".contains(letter));
        number(padded.unwrap_or(start)).is_some_and(|number| numbers.contains(&number))
            && (letter, start) != ('V', "00")
    };
    lengths.rev().filter(fits).collect()
}

fn number(digits: &str) -> Option<i64> {
    (digits.parse().ok()).filter(|_| digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The microseconds of a `%z`, and whether it has colons throughout or not at all.
fn offset(text: &str) -> Option<(i64, bool)> {
    let (sign, mut rest) = match text.split_at_checked(1)? {
        ("Z", "") => return Some((0, true)),
        ("+", rest) => (1, rest),
        ("-", rest) => (-1, rest),
        _ => return None,
    };
    let (mut clock, mut colons) = ([0; 4], [false; 3]);
    for at in 0..3 {
        if at == 2 && rest.is_empty() {
            colons[2] = colons[1];
            break;
        }
        colons[at] = at > 0 && rest.starts_with(':');
        let (digits, after) = rest[usize::from(colons[at])..].split_at_checked(2)?;
        (clock[at], rest) = (number(digits).filter(|it| at == 0 || *it < 60)?, after);
    }
    if !rest.is_empty() {
        let digits = rest.strip_prefix('.').filter(|digits| digits.len() <= 6)?;
        clock[3] = number(digits).and(fraction(digits))?;
    }
    Some((sign * join_clock(clock), colons[1] == colons[2]))
}

/// The text of the last field that has one of these letters, with its letter.
fn last<'a>(found: &Found<'a>, letters: &str) -> Option<(char, &'a str)> {
    found.iter().rfind(|it| letters.contains(it.0)).copied()
}

/// What that field means. Months count from 1, and weekdays from 0 for Monday.
fn meaning(found: &Found, letters: &str) -> Option<i64> {
    let (letter, text) = last(found, letters)?;
    let written = number(text.trim_start());
    let position = || words(letter).position(|word| word.eq_ignore_ascii_case(text));
    Some(match letter {
        'a' | 'A' | 'p' => position()? as i64,
        'b' | 'B' => position()? as i64 + 1,
        'f' => fraction(text)?,
        'I' => written? % 12 + 12 * meaning(found, "p").unwrap_or(0),
        'u' | 'w' => (written? + 6) % 7,
        'y' => 1969 + (written? + 31) % 100,
        _ => written?,
    })
}

fn assemble(found: &Found) -> Result<Moment> {
    let offset = match last(found, "z").and_then(|(_, text)| Some((text, offset(text)?))) {
        Some((text, (_, false))) => {
            return Err(Error::value_error(format!(
                "Inconsistent use of : in {text}"
            )));
        }
        other => other.map(|(_, (offset, _))| offset),
    };
    let date = date(found)?;
    let name = last(found, "Z").map(|(_, name)| name);
    let zone = (offset.map(|offset| Zone::new(offset.into(), name))).transpose()?;
    let clock = ["HI", "M", "S", "f"].map(|letters| meaning(found, letters).unwrap_or(0));
    Ok(date.at(&Moment::time(clock)?.in_zone(zone)))
}

/// A day of the year comes before a week with its weekday, and that before a month with its day.
fn date(found: &Found) -> Result<Moment> {
    let get = |letters| meaning(found, letters);
    let complain = |message: &str| Err(Error::value_error(message));
    let needs = |own: &str, other: &str| {
        complain(&format!(
            "ISO {own} must be used with the ISO {other} and a weekday directive \
             ('%A', '%a', '%w', or '%u')."
        ))
    };
    let (iso_year, iso_week) = ("year directive '%G'", "week directive '%V'");
    let (year, weekday) = (get("yY"), get("aAuw"));
    let week_date = match (get("G"), get("V"), weekday) {
        (None, None, _) => None,
        (Some(_), ..) if get("j").is_some() => {
            return complain(
                "Day of the year directive '%j' is not compatible with ISO year directive '%G'. \
                 Use '%Y' instead.",
            );
        }
        (Some(year), Some(week), Some(weekday)) => Some((year, week, weekday + 1)),
        (Some(_), ..) => return needs(iso_year, iso_week),
        (None, _, Some(_)) if year.is_some() => {
            return complain(
                "ISO week directive '%V' is incompatible with the year directive '%Y'. \
                 Use the ISO year '%G' instead.",
            );
        }
        (None, ..) => return needs(iso_week, iso_year),
    };
    // With no year, 29 February is looked for in a leap year, and what is found moves to 1900.
    let is_borrowed = year.is_none() && (get("mbB"), get("d")) == (Some(2), Some(29));
    let year = year.unwrap_or(if is_borrowed { 1904 } else { 1900 });
    let new_year = || Moment::date([year, 1, 1]).map(|date| date.days());
    let days = match (get("j"), get("UW").zip(weekday), week_date) {
        (Some(day), ..) => new_year()? + day - 1,
        (None, Some((week, weekday)), _) => {
            // The weeks of `%U` start on Sunday. Week 0 is the one that holds 1 January.
            let shift = i64::from(last(found, "UW").is_some_and(|(letter, _)| letter == 'U'));
            let (first, into_week) = (new_year()?, (new_year()? + shift) % 7);
            let start = match week {
                0 => -into_week,
                _ => (7 - into_week) % 7 + 7 * (week - 1),
            };
            first + start + (weekday + shift) % 7
        }
        (None, None, Some((year, week, day))) => days_before_week_date(year, week, day)?,
        (None, None, None) => {
            Moment::date([year, get("mbB").unwrap_or(1), get("d").unwrap_or(1)])?.days()
        }
    };
    let [year, month, day] = Moment::after_days(days)?.calendar();
    Moment::date([if is_borrowed { 1900 } else { year }, month, day])
}

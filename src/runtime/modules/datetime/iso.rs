//! `isoformat` and `fromisoformat`. A reader gives `None` for text of the wrong form, and an error
//! for a number that is out of range.

use super::moment::{Shape, days_before_week_date};
use super::{Moment, Zone, fraction, join_clock};
use crate::runtime::prelude::*;

pub(super) fn write(moment: &Moment, separator: char, timespec: &str) -> Result<String> {
    meter::charge(8)?;
    let mut text = String::new();
    if moment.shape != Shape::Time {
        let [year, month, day] = moment.calendar();
        text = format!("{year:04}-{month:02}-{day:02}");
    }
    match moment.shape {
        Shape::Date => return Ok(text),
        Shape::DateTime => text.push(separator),
        Shape::Time => {}
    }
    let [hour, minute, second, microsecond] = moment.clock();
    let shown = match timespec {
        "hours" => "HH",
        "minutes" => "HH:MM",
        "seconds" => "HH:MM:SS",
        "auto" if microsecond == 0 => "HH:MM:SS",
        "milliseconds" => "HH:MM:SS.fff",
        "microseconds" | "auto" => "HH:MM:SS.ffffff",
        _ => return Err(Error::value_error("Unknown timespec value")),
    };
    text += &format!("{hour:02}:{minute:02}:{second:02}.{microsecond:06}")[..shown.len()];
    text.extend(moment.zone.as_ref().map(|zone| zone.spelt(":")));
    Ok(text)
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Takes `mark`, and then a number of exactly `count` digits.
fn take(text: &mut &str, mark: &str, count: usize) -> Option<i64> {
    let (digits, rest) = text.strip_prefix(mark)?.split_at_checked(count)?;
    let number = digits.parse().ok().filter(|_| is_digits(digits))?;
    *text = rest;
    Some(number)
}

/// Takes `2024-02-29`, `2024-W09-4` or `2024-W09`, or the same without dashes.
fn take_date(text: &mut &str) -> Option<Result<Moment>> {
    let year = take(text, "", 4)?;
    let (dash, week_mark) = match text.starts_with('-') {
        true => ("-", "-W"),
        false => ("", "W"),
    };
    let Some(week) = take(text, week_mark, 2) else {
        let (month, day) = (take(text, dash, 2)?, take(text, dash, 2)?);
        return Some(Moment::date([year, month, day]));
    };
    // Even a digit may part the date from the time, whose own digits come in pairs.
    let after = text.strip_prefix(dash).unwrap_or_default();
    let day = match after.bytes().take_while(u8::is_ascii_digit).count() {
        1 => take(text, dash, 1)?,
        run if run > 0 && run % 2 == 0 && dash.is_empty() => take(text, dash, 1)?,
        _ => 1,
    };
    let days = days_before_week_date(year, week, day).ok()?;
    Some(Moment::after_days(days))
}

/// Reads `12`, `12:30` or `12:30:45`, or the same without colons, and then maybe a fraction of a second.
fn read_clock(text: &str) -> Option<[i64; 4]> {
    let (mut whole, microsecond) = match text.split_once(['.', ',']) {
        Some((whole, digits)) => (whole, is_digits(digits).then(|| fraction(digits))??),
        None => (text, 0),
    };
    let hour = take(&mut whole, "", 2)?;
    let colon = if whole.starts_with(':') { ":" } else { "" };
    let [minute, second] = [(); 2].map(|()| take(&mut whole, colon, 2).unwrap_or(0));
    (whole.is_empty()).then_some([hour, minute, second, microsecond])
}

/// The time, unchecked, and its zone.
fn read_clock_and_zone(text: &str) -> Option<([i64; 4], Result<Option<Zone>>)> {
    let Some(at) = text.find(['Z', '+', '-']) else {
        return Some((read_clock(text)?, Ok(None)));
    };
    let offset = match text[at..].split_at(1) {
        ("Z", "") => 0,
        ("+", clock) => join_clock(read_clock(clock)?),
        ("-", clock) => -join_clock(read_clock(clock)?),
        _ => return None,
    };
    // Git prints a space before the offset. CPython takes that, unless it follows a short fraction.
    let clock = &text[..at];
    let may_have_space = (clock.split_once(['.', ','])).is_none_or(|(_, rest)| rest.len() > 6);
    let clock = (clock.strip_suffix(' ').filter(|_| may_have_space)).unwrap_or(clock);
    Some((read_clock(clock)?, Zone::new(offset.into(), None).map(Some)))
}

pub(super) fn read_date(mut text: &str) -> Option<Result<Moment>> {
    take_date(&mut text).filter(|_| text.is_empty())
}

pub(super) fn read_time(text: &str) -> Option<Result<Moment>> {
    let (clock, zone) = read_clock_and_zone(text.strip_prefix('T').unwrap_or(text))?;
    Some(zone.and_then(|zone| Ok(Moment::time(clock)?.in_zone(zone))))
}

pub(super) fn read_datetime(mut text: &str) -> Option<Result<Moment>> {
    let date = take_date(&mut text)?;
    // Any one character may stand between the date and the time.
    let mut rest = text.chars();
    let (clock, zone) = match rest.next() {
        Some(_) => read_clock_and_zone(rest.as_str())?,
        None => ([0; 4], Ok(None)),
    };
    Some(zone.and_then(|zone| Ok(date?.at(&Moment::time(clock)?.in_zone(zone)))))
}

//! TOML's dates and times.

use super::cursor::TomlCursor;
use crate::runtime::modules::datetime::Moment;
use crate::runtime::prelude::*;

/// Reads two digits between `least` and `most`, after `separator`.
fn field(cursor: &mut TomlCursor, separator: &str, least: i64, most: i64) -> Option<i64> {
    cursor
        .eat(separator)
        .then(|| cursor.digits(2, 10))?
        .map(i64::from)
        .filter(|number| (least..=most).contains(number))
}

fn read_date(cursor: &mut TomlCursor) -> Option<[i64; 3]> {
    Some([
        cursor.digits(4, 10)?.into(),
        field(cursor, "-", 1, 12)?,
        field(cursor, "-", 1, 31)?,
    ])
}

fn read_time(cursor: &mut TomlCursor) -> Option<[i64; 4]> {
    let [hour, minute, second] = [
        field(cursor, "", 0, 23)?,
        field(cursor, ":", 0, 59)?,
        field(cursor, ":", 0, 59)?,
    ];
    let fraction = cursor.attempt(|cursor| {
        cursor.eat_any(".")?;
        let digits =
            Some(cursor.take_while(|c| c.is_ascii_digit())).filter(|digits| !digits.is_empty())?;
        format!("{digits:0<6.6}").parse().ok()
    });
    Some([hour, minute, second, fraction.unwrap_or(0)])
}

/// In seconds.
fn read_offset(cursor: &mut TomlCursor) -> Option<i64> {
    let sign = match cursor.eat_any("Zz+-")? {
        '+' => 1,
        '-' => -1,
        _ => return Some(0),
    };
    Some(sign * 60 * (60 * field(cursor, "", 0, 23)? + field(cursor, ":", 0, 59)?))
}

/// `None` if none stands here, and an error if the calendar has no such day.
pub(super) fn read(cursor: &mut TomlCursor) -> Option<Result<Moment>> {
    let Some(date) = cursor.attempt(read_date) else {
        return cursor.attempt(read_time).map(Moment::time);
    };
    let time = cursor.attempt(|cursor| cursor.eat_any("Tt ").and_then(|_| read_time(cursor)));
    Some(match time {
        Some(time) => Moment::datetime(date, time, cursor.attempt(read_offset)),
        None => Moment::date(date),
    })
}

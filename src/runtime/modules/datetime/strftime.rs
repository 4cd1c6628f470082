//! `strftime`, as on Linux in the C locale.
//!
//! It has two passes, as there. Python fills in `%f`, `%z`, `%:z` and `%Z`. The C library does the
//! rest, and only there can a directive have flags and a width: `%-d` is `5`, `%^10a` is `       MON`.

use super::moment::{Shape, days_before};
use super::{DAY, MONTHS, Moment, SECOND, WEEKDAYS, local};
use crate::runtime::prelude::*;

/// What a directive stands for.
enum Filling {
    Text(&'static str),
    /// With its usual width and padding.
    Number(i64, usize, char),
    Directives(&'static str),
    Seconds,
}

/// `vm` is for `%s`, which needs the local zone.
pub(super) fn format(vm: Option<&mut Vm>, moment: &Moment, format: &str) -> Result<String> {
    let (mut filled, mut rest) = (String::new(), format);
    meter::charge(format.len())?;
    while let Some((before, after)) = rest.split_once('%') {
        let zone = moment.zone.as_ref();
        let (length, text) = match after.as_bytes() {
            [b'f', ..] => (1, Some(format!("{:06}", moment.clock()[3]))),
            [b'z', ..] => (1, zone.map(|zone| zone.spelt(""))),
            [b':', b'z', ..] => (2, zone.map(|zone| zone.spelt(":"))),
            [b'Z', ..] => (1, zone.map(|zone| zone.name().replace('%', "%%"))),
            [b'%', ..] => (1, Some("%%".to_owned())),
            _ => (0, Some("%".to_owned())),
        };
        filled.extend([before, &text.unwrap_or_default()]);
        meter::reserve(filled.len())?;
        rest = &after[length..];
    }
    expand(vm, moment, &(filled + rest))
}

fn expand(mut vm: Option<&mut Vm>, moment: &Moment, mut format: &str) -> Result<String> {
    let mut out = String::new();
    while let Some(at) = format.find('%') {
        out.push_str(&format[..at]);
        let rest = &mut &format[at + 1..];
        let flags = take(rest, usize::MAX, |it| b"_-0^#".contains(it));
        let width = take(rest, usize::MAX, u8::is_ascii_digit);
        let modifier = take(rest, 1, |it| b"EO".contains(it));
        let letter = take(rest, 1, |it| matches!(it, 1..0x80));
        let mut width = (!width.is_empty()).then(|| width.parse().unwrap_or(usize::MAX));
        meter::reserve(width.unwrap_or(0).saturating_add(out.len()))?;
        meter::charge(4 + width.unwrap_or(0) / 8)?;

        let unfit = match modifier {
            "E" => "aAbBhdDeFgGHIjklmMSUVwW",
            "O" => "aAcDFxXY",
            _ => "",
        };
        let padding = flags.chars().rfind(|flag| "_-0".contains(*flag));
        let filling = filling(moment, letter).filter(|_| !unfit.contains(letter));
        let is_known = filling.is_some();
        let mut text = match filling {
            None => format[at..format.len() - rest.len()].to_owned(),
            Some(Filling::Text(text)) => text.to_owned(),
            Some(Filling::Directives(inner)) => expand(None, moment, inner)?,
            Some(Filling::Seconds) => seconds(vm.as_deref_mut(), moment)?.to_string(),
            Some(Filling::Number(number, usual, usual_padding)) => {
                let (digits, least) = (number.to_string(), usual.max(width.unwrap_or(0)));
                let gap = least.saturating_sub(digits.len());
                match padding.unwrap_or(usual_padding) {
                    '0' => "0".repeat(gap) + &digits,
                    '_' => " ".repeat(gap) + &digits,
                    _ => digits,
                }
            }
        };
        let swaps_case = is_known && flags.contains('#');
        match letter {
            "P" => {}
            "z" => width = None,
            "p" if swaps_case => text.make_ascii_lowercase(),
            "a" | "A" | "b" | "B" | "h" if swaps_case => text.make_ascii_uppercase(),
            _ if flags.contains('^') => text.make_ascii_uppercase(),
            _ => {}
        }
        let fill = if padding == Some('0') { "0" } else { " " };
        out += &fill.repeat(width.unwrap_or(0).saturating_sub(text.len()));
        out += &text;
        format = rest;
    }
    Ok(out + format)
}

/// Takes up to `most` bytes that pass a test, which passes only ASCII.
fn take<'a>(text: &mut &'a str, most: usize, test: fn(&u8) -> bool) -> &'a str {
    let (taken, rest) = text.split_at(text.bytes().take(most).take_while(test).count());
    *text = rest;
    taken
}

fn seconds(vm: Option<&mut Vm>, moment: &Moment) -> Result<i64> {
    let vm = vm.ok_or_else(|| {
        Error::value_error("%s cannot be in a format spec here; call .strftime(\"%s\")")
    })?;
    // The C library never sees the zone, or the fold.
    let wall = days_before(moment.civil()) * DAY + moment.wall % DAY;
    let digits = Moment::naive(Shape::DateTime, wall);
    Ok(local::since_epoch(vm, &digits)?.div_euclid(SECOND))
}

fn filling(moment: &Moment, letter: &str) -> Option<Filling> {
    use Filling::{Directives, Number, Text};
    let date = moment.civil();
    let [hour, minute, second, _] = moment.clock();
    let year = i64::from(date.year());
    let weekday = i64::from(date.weekday().to_monday_zero_offset());
    let day_name = || WEEKDAYS.split(' ').nth(weekday as usize);
    let month_name = || MONTHS.split(' ').nth(date.month() as usize - 1);
    let week = |days_into: i64| (i64::from(date.day_of_year()) + 6 - days_into) / 7;
    let two = |number| Number(number, 2, '0');
    Some(match letter {
        "a" => Text(&day_name()?[..3]),
        "A" => Text(day_name()?),
        "b" | "h" => Text(&month_name()?[..3]),
        "B" => Text(month_name()?),
        "c" => Directives("%a %b %e %H:%M:%S %Y"),
        "C" => Number(year / 100, 1, '0'),
        "d" => two(date.day().into()),
        "D" | "x" => Directives("%m/%d/%y"),
        "e" => Number(date.day().into(), 2, '_'),
        "F" => Directives("%Y-%m-%d"),
        "g" => two((date.iso_week_date().year() % 100).into()),
        "G" => Number(date.iso_week_date().year().into(), 1, '0'),
        "H" => two(hour),
        "I" => two((hour + 11) % 12 + 1),
        "j" => Number(date.day_of_year().into(), 3, '0'),
        "k" => Number(hour, 2, '_'),
        "l" => Number((hour + 11) % 12 + 1, 2, '_'),
        "m" => two(date.month().into()),
        "M" => two(minute),
        "n" => Text("\n"),
        "p" => Text(if hour < 12 { "AM" } else { "PM" }),
        "P" => Text(if hour < 12 { "am" } else { "pm" }),
        "r" => Directives("%I:%M:%S %p"),
        "R" => Directives("%H:%M"),
        "s" => Filling::Seconds,
        "S" => two(second),
        "t" => Text("\t"),
        "T" | "X" => Directives("%H:%M:%S"),
        "u" => Number(weekday + 1, 1, '0'),
        "U" => two(week((weekday + 1) % 7)),
        "V" => two(date.iso_week_date().week().into()),
        "w" => Number((weekday + 1) % 7, 1, '0'),
        "W" => two(week(weekday)),
        "y" => two(year % 100),
        "Y" => Number(year, 1, '0'),
        "z" | "Z" => Text(""),
        "%" => Text("%"),
        _ => return None,
    })
}

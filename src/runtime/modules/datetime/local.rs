//! Timestamps, and local time. A naive `datetime` is in the zone that the `Host` gives.

use jiff::Timestamp;
use jiff::civil::Time;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::moment::{Shape, check_days};
use super::zone::ZoneOrNone;
use super::{DAY, Delta, Moment, SECOND, Zone};
use crate::runtime::prelude::*;

/// When 1970 began, as a [`Moment`] counts.
const EPOCH: i64 = 719_162 * DAY;
/// The timestamps whose year the C library can hold. Nanoseconds that are taken for seconds lie beyond.
const C_SECONDS: std::ops::Range<i64> = -67_768_040_609_740_800..67_768_036_191_676_800;
/// What a look into a zone's rules costs.
const STEPS_PER_LOOKUP: usize = 8;

fn local_zone(vm: &mut Vm) -> Result<TimeZone> {
    meter::charge(STEPS_PER_LOOKUP).map(|()| vm.host.local_zone())
}

fn microseconds(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * SECOND
}

/// The fixed zone that is in force at an instant, like CEST.
fn in_force(rules: &TimeZone, instant: i64) -> Result<Zone> {
    let time = Timestamp::from_microsecond(instant - EPOCH).unwrap_or(Timestamp::MAX);
    let found = rules.to_offset_info(time);
    Zone::new(
        microseconds(found.offset()).into(),
        Some(found.abbreviation()),
    )
}

/// The offsets that these digits can have: before and after a change of the clocks, if they lie in one.
fn offsets(rules: &TimeZone, moment: &Moment) -> [i64; 2] {
    let [hour, minute, second, _] = moment.clock().map(|number| number as i8);
    let digits = (moment.civil()).to_datetime(Time::constant(hour, minute, second, 0));
    match rules.to_ambiguous_timestamp(digits).offset() {
        AmbiguousOffset::Unambiguous { offset } => [offset; 2],
        AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after } => {
            [before, after]
        }
    }
    .map(microseconds)
}

/// The microseconds since 1970 at which local clocks show these digits.
pub(super) fn since_epoch(vm: &mut Vm, moment: &Moment) -> Result<i64> {
    let offset = offsets(&local_zone(vm)?, moment)[usize::from(moment.fold)];
    Ok(moment.wall - offset - EPOCH)
}

/// What the clocks of a zone show at an instant.
fn seen_in(zone: Zone, instant: i64) -> Result<Moment> {
    let wall = instant + zone.offset();
    check_days(wall.div_euclid(DAY))?;
    Ok(Moment::naive(Shape::DateTime, wall).in_zone(Some(zone)))
}

/// What the tool `now` gives.
pub fn local_moment(vm: &mut Vm, time: Timestamp) -> Result<Moment> {
    let instant = time.as_microsecond() + EPOCH;
    seen_in(in_force(&local_zone(vm)?, instant)?, instant)
}

/// The instant of a timestamp. `round` makes its fraction whole microseconds.
fn instant_of(timestamp: &Value, round: fn(f64) -> f64) -> Result<i64> {
    let too_far = || Error::overflow_error("timestamp out of range for platform time_t");
    let (seconds, fraction) = match timestamp {
        Value::Float(number) => match number.get() {
            number if number.is_nan() => {
                return Err(Error::value_error("Invalid value NaN (not a number)"));
            }
            number if number.abs() >= i64::MAX as f64 => return Err(too_far()),
            number => (number as i64, round(number.fract() * SECOND as f64) as i64),
        },
        Value::Big(_) => return Err(too_far()),
        _ => (timestamp.to_index()?, 0),
    };
    if !C_SECONDS.contains(&seconds) {
        let (code, text) = (75, "Value too large for defined data type");
        let error = Exception::new(&exc::OS_ERROR, [code.into(), text.into()]);
        return Err(error.with("errno", code).with("strerror", text).into());
    }
    // An offset of less than a day may still bring it into the calendar.
    let days = seconds.div_euclid(DAY / SECOND) + EPOCH / DAY;
    if check_days(days - 1).is_err() && check_days(days + 1).is_err() {
        check_days(days)?;
    }
    Ok(seconds * SECOND + fraction + EPOCH)
}

fn naive_local(vm: &mut Vm, instant: i64) -> Result<Moment> {
    let rules = local_zone(vm)?;
    let aware = seen_in(in_force(&rules, instant)?, instant)?;
    Ok(Moment {
        fold: offsets(&rules, &aware)[0] != aware.wall - instant,
        ..aware.in_zone(None)
    })
}

pub(super) fn date_of_timestamp(vm: &mut Vm, _: &Value, timestamp: &Value) -> Result<Moment> {
    Ok(naive_local(vm, instant_of(timestamp, f64::floor)?)?.date_part())
}

pub(super) fn fromtimestamp(
    vm: &mut Vm,
    _: &Value,
    timestamp: &Value,
    ZoneOrNone(zone): ZoneOrNone,
) -> Result<Moment> {
    let instant = instant_of(timestamp, f64::round_ties_even)?;
    match zone {
        Some(zone) => convert(&seen_in(Zone::UTC, instant)?, zone),
        None => naive_local(vm, instant),
    }
}

pub(super) fn utcfromtimestamp(_: &Value, timestamp: &Value) -> Result<Moment> {
    Ok(seen_in(Zone::UTC, instant_of(timestamp, f64::round_ties_even)?)?.in_zone(None))
}

pub(super) fn timestamp(vm: &mut Vm, moment: &Moment) -> Result<Value> {
    if moment.zone.is_some() {
        return Delta::from(moment.instant() - EPOCH).total_seconds();
    }
    // CPython rounds twice here, and once above.
    let since = since_epoch(vm, moment)?;
    let (seconds, rest) = (since.div_euclid(SECOND), since.rem_euclid(SECOND));
    Ok((seconds as f64 + rest as f64 / SECOND as f64).into())
}

fn convert(utc: &Moment, zone: Zone) -> Result<Moment> {
    Ok(utc.shifted(zone.offset().into())?.in_zone(Some(zone)))
}

pub(super) fn astimezone(
    vm: &mut Vm,
    moment: &Moment,
    ZoneOrNone(zone): ZoneOrNone,
) -> Result<Moment> {
    let instant = match (&moment.zone, &zone) {
        (Some(own), Some(new)) if own.identity() == new.identity() => return Ok(moment.clone()),
        (Some(_), _) => moment.instant(),
        (None, _) => since_epoch(vm, moment)? + EPOCH,
    };
    let utc = moment.shifted((instant - moment.wall).into())?;
    match zone {
        Some(zone) => convert(&utc, zone),
        None => convert(&utc, in_force(&local_zone(vm)?, instant)?),
    }
}

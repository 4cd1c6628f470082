//! [`Time`] and [`Week`]: the moments in logs, and the periods that metrics are counted in.

use std::fmt;
use std::num::NonZeroI64;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
/// 1970 began on a Thursday.
const EPOCH_AFTER_MONDAY_MS: i64 = 3 * DAY_MS;
/// The start of the year 3000. A later time is a mistake in its log.
const END_MS: i64 = 32_503_680_000_000;

/// A moment after 1970 began, in milliseconds. Never zero, so that an `Option` of it costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(NonZeroI64);

/// A week that starts on Monday, in UTC.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Week(i64);

impl Time {
    /// The present, unless the clock is absurd.
    pub fn now() -> Option<Time> {
        Time::from_millis(Timestamp::now().as_millisecond())
    }

    fn from_millis(millis: i64) -> Option<Time> {
        NonZeroI64::new(millis)
            .filter(|_| (0..END_MS).contains(&millis))
            .map(Time)
    }

    /// Reads ISO 8601, where no offset means UTC, or seconds or milliseconds since 1970.
    pub fn parse(text: &str) -> Option<Time> {
        let text = text.trim();
        if let Ok(number) = text.parse::<f64>() {
            let is_seconds = number < (END_MS / 1000) as f64;
            return Time::from_millis((if is_seconds { number * 1000.0 } else { number }) as i64);
        }
        let timestamp = text.parse::<Timestamp>().ok().or_else(|| {
            let civil = text.parse::<jiff::civil::DateTime>().ok()?;
            jiff::tz::Offset::UTC.to_timestamp(civil).ok()
        })?;
        Time::from_millis(timestamp.as_millisecond())
    }

    /// Reads a date, a moment, or a span such as `7d`, which counts back from `now`. A bare number
    /// could be any of them, and is refused.
    pub fn parse_start(text: &str, now: Time) -> Option<Time> {
        if text.trim().parse::<f64>().is_ok() {
            return None;
        }
        Time::parse(text).or_else(|| {
            let span = text.trim().parse::<jiff::Span>().ok()?.abs();
            let now = timestamp(now.millis())
                .ok()?
                .to_zoned_datetime(TimeZone::UTC);
            let start = now.saturating_sub(span).timestamp();
            Time::from_millis(start.as_millisecond().max(1))
        })
    }

    /// Milliseconds since 1970.
    pub fn millis(self) -> i64 {
        self.0.get()
    }

    /// The week that holds this moment.
    pub fn week(self) -> Week {
        Week((self.millis() + EPOCH_AFTER_MONDAY_MS) / (7 * DAY_MS))
    }
}

impl Week {
    /// How many weeks lie between the start of an `earlier` one and of this one.
    pub fn after(self, earlier: Week) -> i64 {
        self.0 - earlier.0
    }
}

fn timestamp(millis: i64) -> Result<Timestamp, fmt::Error> {
    Timestamp::from_millisecond(millis).map_err(|_| fmt::Error)
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:.3}", timestamp(self.millis())?)
    }
}

/// The date of its Monday.
impl fmt::Display for Week {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let monday = timestamp(self.0 * 7 * DAY_MS - EPOCH_AFTER_MONDAY_MS)?;
        jiff::tz::Offset::UTC.to_datetime(monday).date().fmt(f)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Week {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_moment_agree() {
        let spellings = [
            "2026-03-02T10:00:00Z",
            "2026-03-02T11:00:00+01:00",
            "2026-03-02 10:00:00",
            "1772445600",
            "1772445600000",
        ];
        for text in spellings {
            assert_eq!(
                Time::parse(text).unwrap().to_string(),
                "2026-03-02T10:00:00.000Z"
            );
        }
        for text in ["", "03/02/2026", "-5", "1e300", "NaN"] {
            assert_eq!(Time::parse(text), None, "{text}");
        }
    }

    #[test]
    fn weeks_start_on_monday_in_utc() {
        let week = |text| Time::parse(text).unwrap().week().to_string();
        assert_eq!(week("2026-03-01T23:59:59Z"), "2026-02-23");
        assert_eq!(week("2026-03-02T00:00:00Z"), "2026-03-02");
        assert_eq!(week("2026-03-02T00:30:00+01:00"), "2026-02-23");
    }
}

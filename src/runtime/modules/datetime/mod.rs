//! The `datetime` module, without a clock: that is the tool `now`. The calendar is `jiff`'s.
//!
//! | file | its job |
//! |---|---|
//! | `moment`, `methods` | `date`, `time` and `datetime`, which are one struct |
//! | `delta`, `zone` | `timedelta` and `timezone` |
//! | `local` | timestamps, and all that needs the run's local zone |
//! | `iso`, `strftime`, `strptime` | text. `jiff` has such functions too, but they take and give other texts than CPython's. |

mod delta;
mod iso;
mod local;
mod methods;
mod moment;
mod strftime;
mod strptime;
mod zone;

pub use delta::Delta;
pub use local::local_moment;
pub use methods::DATE;
pub use moment::Moment;
pub use zone::Zone;

use crate::runtime::prelude::*;

pub static MODULE: Module = Module {
    values: natives! {
        "MINYEAR" => (|| 1)(),
        "MAXYEAR" => (|| 9999)(),
        "UTC" => (|| Zone::UTC)(),
    },
    types: &[
        &DATE,
        &methods::DATETIME,
        &methods::TIME,
        &delta::TIMEDELTA,
        &zone::TIMEZONE,
    ],
    ..Module::named("datetime")
};

// Every length of time is counted in microseconds.
const SECOND: i64 = 1_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

const MONTHS: &str =
    "January February March April May June July August September October November December";
const WEEKDAYS: &str = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday";

/// A length that is not negative, as hours, minutes, seconds and microseconds.
fn split_clock(length: i64) -> [i64; 4] {
    [
        length / HOUR,
        length % HOUR / MINUTE,
        length % MINUTE / SECOND,
        length % SECOND,
    ]
}

fn join_clock([hour, minute, second, microsecond]: [i64; 4]) -> i64 {
    hour * HOUR + minute * MINUTE + second * SECOND + microsecond
}

/// The microseconds that the digits after a point stand for. Those after the sixth are dropped.
fn fraction(digits: &str) -> Option<i64> {
    format!("{digits:0<6.6}").parse().ok()
}

//! [`Moment`]: a `date`, a `time` or a `datetime`, with its operators.

use jiff::SignedDuration;
use jiff::civil::{Date, ISOWeekDate, Weekday};

use super::methods::{DATE, DATETIME, TIME};
use super::{DAY, Delta, Zone, iso, join_clock, split_clock, strftime};
use crate::runtime::prelude::*;

const FIRST_DATE: Date = Date::constant(1, 1, 1);
/// The days of the years 1 to 9999.
pub(super) const ALL_DAYS: i64 = 3_652_059;
/// The calendar repeats after 400 years.
const CYCLE_DAYS: i64 = 146_097;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    Date,
    Time,
    DateTime,
}

/// It is plain data, so a session can keep it.
#[derive(Clone, PartialEq)]
pub struct Moment {
    pub(super) shape: Shape,
    /// What a clock on the wall shows, in microseconds since the year 1 began, or for a `time` since
    /// midnight.
    pub(super) wall: i64,
    pub(super) zone: Option<Zone>,
    /// Whether it is the later of two that show the same, when clocks go back.
    pub(super) fold: bool,
}

fn year_error(year: i64) -> Error {
    Error::value_error(format!("year {year} is out of range"))
}

/// The days from the calendar's first to this one.
pub(super) fn days_before(date: Date) -> i64 {
    date.duration_since(FIRST_DATE).as_hours() / 24
}

/// The inverse of [`days_before`], for a count below [`ALL_DAYS`].
fn date_after(days: i64) -> Date {
    FIRST_DATE.saturating_add(SignedDuration::from_hours(24 * days))
}

/// Fails, naming the year, unless the calendar has a day after this many.
pub(super) fn check_days(days: i64) -> Result<i64> {
    if (0..ALL_DAYS).contains(&days) {
        return Ok(days);
    }
    let within = date_after(days.rem_euclid(CYCLE_DAYS)).year();
    Err(year_error(
        400 * days.div_euclid(CYCLE_DAYS) + i64::from(within),
    ))
}

/// The days before a day of an ISO week, which may lie just after the calendar's end.
pub(super) fn days_before_week_date(year: i64, week: i64, day: i64) -> Result<i64> {
    let complain = |message| Err(Error::value_error(message));
    if !(1..=9999).contains(&year) {
        return complain(format!("Year is out of range: {year}"));
    }
    let monday = |week| ISOWeekDate::new(year as i16, week, Weekday::Monday).ok();
    match i8::try_from(week).ok().and_then(monday) {
        None => complain(format!("Invalid week: {week}")),
        Some(monday) if (1..=7).contains(&day) => Ok(days_before(monday.date()) + day - 1),
        Some(_) => complain(format!("Invalid day: {day} (range is [1, 7])")),
    }
}

impl Moment {
    /// `date(year, month, day)`.
    pub fn date([year, month, day]: [i64; 3]) -> Result<Moment> {
        if !(1..=9999).contains(&year) {
            return Err(year_error(year));
        }
        if !(1..=12).contains(&month) {
            return Err(Error::value_error("month must be in 1..12"));
        }
        let date = Date::new(year as i16, month as i8, day.try_into().unwrap_or(0))
            .map_err(|_| Error::value_error("day is out of range for month"))?;
        Moment::after_days(days_before(date))
    }

    /// `time(hour, minute, second, microsecond)`.
    pub fn time(clock: [i64; 4]) -> Result<Moment> {
        let bounds = [
            ("hour", 23),
            ("minute", 59),
            ("second", 59),
            ("microsecond", 999_999),
        ];
        for (number, (name, most)) in clock.iter().zip(bounds) {
            if !(0..=most).contains(number) {
                return Err(Error::value_error(format!("{name} must be in 0..{most}")));
            }
        }
        Ok(Moment::naive(Shape::Time, join_clock(clock)))
    }

    /// A `datetime`, which is aware if it has an offset: seconds east of UTC.
    pub fn datetime(date: [i64; 3], clock: [i64; 4], offset: Option<i64>) -> Result<Moment> {
        let zone = offset.map(|seconds| Zone::new(Delta::of_seconds(seconds), None));
        let (zone, date) = (zone.transpose()?, Moment::date(date)?);
        Ok(date.at(&Moment::time(clock)?.in_zone(zone)))
    }

    pub(super) fn naive(shape: Shape, wall: i64) -> Moment {
        Moment {
            shape,
            wall,
            zone: None,
            fold: false,
        }
    }

    pub(super) fn after_days(days: i64) -> Result<Moment> {
        Ok(Moment::naive(Shape::Date, check_days(days)? * DAY))
    }

    /// The same digits, in another zone.
    pub(super) fn in_zone(self, zone: Option<Zone>) -> Moment {
        Moment { zone, ..self }
    }

    /// This day, at that time.
    pub(super) fn at(&self, time: &Moment) -> Moment {
        Moment {
            shape: Shape::DateTime,
            wall: self.days() * DAY + time.wall % DAY,
            ..time.clone()
        }
    }

    pub(super) fn date_part(&self) -> Moment {
        Moment::naive(Shape::Date, self.days() * DAY)
    }

    pub(super) fn time_part(&self) -> Moment {
        Moment {
            shape: Shape::Time,
            wall: self.wall % DAY,
            ..self.clone()
        }
    }

    /// The whole days since the year 1 began, on a Monday.
    pub(super) fn days(&self) -> i64 {
        self.wall / DAY
    }

    /// Its day, which for a `time` is the one that `strftime` shows.
    pub(super) fn civil(&self) -> Date {
        match self.shape {
            Shape::Time => Date::constant(1900, 1, 1),
            _ => date_after(self.days()),
        }
    }

    /// The year, the month and the day.
    pub(super) fn calendar(&self) -> [i64; 3] {
        let date = self.civil();
        [date.year().into(), date.month().into(), date.day().into()]
    }

    /// The hour, the minute, the second and the microsecond.
    pub(super) fn clock(&self) -> [i64; 4] {
        split_clock(self.wall % DAY)
    }

    /// [`Moment::wall`] in UTC, if it is aware.
    pub(super) fn instant(&self) -> i64 {
        self.wall - self.zone.as_ref().map_or(0, Zone::offset)
    }

    pub(super) fn shifted(&self, by: i128) -> Result<Moment> {
        let wall = i64::try_from(i128::from(self.wall) + by).ok();
        let wall = wall
            .filter(|wall| (0..ALL_DAYS * DAY).contains(wall))
            .ok_or_else(|| Error::overflow_error("date value out of range"))?;
        Ok(Moment::naive(self.shape, wall).in_zone(self.zone.clone()))
    }

    /// How far adding `delta` moves it: a `date` heeds only the days.
    fn stride(&self, delta: &Delta) -> i128 {
        match self.shape {
            Shape::Date => i128::from(delta.days()) * i128::from(DAY),
            _ => delta.microseconds(),
        }
    }

    fn check_alike(&self, other: &Moment, verb: &str) -> Result<()> {
        if self.zone.is_some() == other.zone.is_some() {
            return Ok(());
        }
        Err(Error::type_error(format!(
            "can't {verb} offset-naive and offset-aware {}s",
            self.class().short_name()
        )))
    }

    fn of_same_shape<'v>(&self, other: &'v Value) -> Option<&'v Moment> {
        (other.downcast::<Moment>()).filter(|other| other.shape == self.shape)
    }
}

impl Instance for Moment {
    const NAME: &'static str = "datetime.date";
}

impl Object for Moment {
    fn class(&self) -> &'static Type {
        match self.shape {
            Shape::Date => &DATE,
            Shape::Time => &TIME,
            Shape::DateTime => &DATETIME,
        }
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let (calendar, clock) = (self.calendar(), self.clock());
        let calendar = &calendar[..if self.shape == Shape::Time { 0 } else { 3 }];
        let clock = match &clock {
            _ if self.shape == Shape::Date => &[],
            [shown @ .., 0, 0] => &shown[..],
            [shown @ .., 0] => shown,
            all => all,
        };
        let numbers: Vec<String> = calendar.iter().chain(clock).map(i64::to_string).collect();
        write!(out, "{}({}", self.class().name, numbers.join(", "));
        let fold = |shape| match self.fold && self.shape == shape {
            true => ", fold=1",
            false => "",
        };
        out.push(fold(Shape::DateTime));
        if let Some(zone) = &self.zone {
            out.push(", tzinfo=");
            zone.repr(out)?;
        }
        write!(out, "{})", fold(Shape::Time));
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        iso::write(self, ' ', "auto").map(|text| out.push(&text))
    }

    fn format(&self, spec: &str) -> Result<Option<String>> {
        strftime::format(None, self, spec).map(Some)
    }

    /// A new object, or else YAML would write the copy as an alias.
    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(self.clone().into())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Value::Int(self.instant()).hash().map(Some)
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let Some(other) = self.of_same_shape(other) else {
            return Ok(None);
        };
        if op == Comparison::Eq && self.zone.is_some() != other.zone.is_some() {
            return Ok(Some(false));
        }
        self.check_alike(other, "compare")?;
        Ok(Some(op.holds(self.instant().cmp(&other.instant()))))
    }

    fn binary(
        &self,
        _: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let is_left = (left.downcast::<Moment>()).is_some_and(|left| std::ptr::eq(left, self));
        let other = if is_left { right } else { left };
        Ok(Some(match (op, other.downcast::<Delta>()) {
            _ if self.shape == Shape::Time => return Ok(None),
            (BinaryOp::Add, Some(delta)) => self.shifted(self.stride(delta))?.into(),
            (BinaryOp::Sub, Some(delta)) if is_left => self.shifted(-self.stride(delta))?.into(),
            (BinaryOp::Sub, None) if let Some(other) = self.of_same_shape(other) => {
                self.check_alike(other, "subtract")?;
                Delta::from(self.instant() - other.instant()).into()
            }
            _ => return Ok(None),
        }))
    }
}

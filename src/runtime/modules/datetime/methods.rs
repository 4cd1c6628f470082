//! The classes `date`, `time` and `datetime`: their constructors and methods.

use super::moment::{ALL_DAYS, Shape, days_before_week_date};
use super::zone::ZoneOrNone;
use super::{DAY, Delta, Moment, Zone, iso, local, strftime, strptime};
use crate::runtime::modules::collections::named_tuple;
use crate::runtime::prelude::*;

pub static DATE: Type = Type {
    constructor: Some(native!("date" => new_date(year, month, day))),
    methods: natives! {
        "ctime" => (|it| strftime::format(None, it, "%a %b %e %H:%M:%S ").map(|start| {
            format!("{start}{:04}", it.calendar()[0])
        }))(self),
        isocalendar(self),
        "isoformat" => (|it: &Moment| iso::write(&it.date_part(), 'T', "auto"))(self),
        "isoweekday" => (|it: &Moment| it.days() % 7 + 1)(self),
        "replace" => (|it, year, month, day| replace_date(it, [year, month, day]))(
            self, year?, month?, day?
        ),
        "strftime" => (|vm, it, format| strftime::format(Some(vm), it, format))(vm, self, format),
        timetuple(self),
        "toordinal" => (|it: &Moment| it.days() + 1)(self),
        "weekday" => (|it: &Moment| it.days() % 7)(self),
    },
    getters: natives! {
        "year" => (|it: &Moment| it.calendar()[0])(self),
        "month" => (|it: &Moment| it.calendar()[1])(self),
        "day" => (|it: &Moment| it.calendar()[2])(self),
    },
    class_methods: natives! {
        fromisocalendar(cls, year, week, day),
        fromisoformat(cls, date_string, /),
        fromordinal(cls, ordinal, /),
        "fromtimestamp" => (local::date_of_timestamp)(vm, cls, timestamp, /),
    },
    constants: natives! {
        "min" => (|| Moment::naive(Shape::Date, 0))(),
        "max" => (|| Moment::naive(Shape::Date, (ALL_DAYS - 1) * DAY))(),
        "resolution" => (|| Delta::from(DAY))(),
    },
    ..Type::named("datetime.date")
};

const CLOCK_GETTERS: &[Native] = natives! {
    "hour" => (|it: &Moment| it.clock()[0])(self),
    "minute" => (|it: &Moment| it.clock()[1])(self),
    "second" => (|it: &Moment| it.clock()[2])(self),
    "microsecond" => (|it: &Moment| it.clock()[3])(self),
    "tzinfo" => (|it: &Moment| it.zone.clone())(self),
    "fold" => (|it: &Moment| i64::from(it.fold))(self),
};

pub static TIME: Type = Type {
    constructor: Some(
        native!("time" => (|hour, minute, second, microsecond, tzinfo, fold| {
        let midnight = Moment::naive(Shape::Time, 0);
        replace_time(&midnight, [hour, minute, second, microsecond], tzinfo, fold)
    })(hour?, minute?, second?, microsecond?, tzinfo?, *, fold?)),
    ),
    methods: natives! {
        dst(self),
        "isoformat" => (|it, timespec| iso::write(it, 'T', timespec))(self, timespec = "auto"),
        "replace" => (|it, hour, minute, second, microsecond, tzinfo, fold| {
            replace_time(it, [hour, minute, second, microsecond], tzinfo, fold)
        })(self, hour?, minute?, second?, microsecond?, tzinfo?, *, fold?),
        "strftime" => (|vm, it, format| strftime::format(Some(vm), it, format))(vm, self, format),
        tzname(self),
        utcoffset(self),
    },
    getters: CLOCK_GETTERS,
    class_methods: natives! { fromisoformat(cls, time_string, /) },
    constants: natives! {
        "min" => (|| Moment::naive(Shape::Time, 0))(),
        "max" => (|| Moment::naive(Shape::Time, DAY - 1))(),
        "resolution" => (|| Delta::from(1))(),
    },
    ..Type::named("datetime.time")
};

pub static DATETIME: Type = Type {
    constructor: Some(native!(
        "datetime" => (|year, month, day, hour, minute, second, microsecond, tzinfo, fold| {
            let date = new_date(year, month, day)?;
            let time = replace_time(&date, [hour, minute, second, microsecond], tzinfo, fold);
            time.map(|time| date.at(&time))
        })(year, month, day, hour?, minute?, second?, microsecond?, tzinfo?, *, fold?)
    )),
    methods: natives! {
        "astimezone" => (local::astimezone)(vm, self, tz = ZoneOrNone(None)),
        "date" => (Moment::date_part)(self),
        dst(self),
        isoformat(self, sep?, timespec = "auto"),
        "replace" => (|it, year, month, day, hour, minute, second, microsecond, tzinfo, fold| {
            let date = replace_date(it, [year, month, day])?;
            let time = replace_time(it, [hour, minute, second, microsecond], tzinfo, fold);
            time.map(|time| date.at(&time))
        })(self, year?, month?, day?, hour?, minute?, second?, microsecond?, tzinfo?, *, fold?),
        "time" => (|it: &Moment| it.time_part().in_zone(None))(self),
        "timestamp" => (local::timestamp)(vm, self),
        "timetz" => (Moment::time_part)(self),
        tzname(self),
        utcoffset(self),
    },
    getters: CLOCK_GETTERS,
    class_methods: natives! {
        combine(cls, date, time, tzinfo?),
        "fromtimestamp" => (local::fromtimestamp)(vm, cls, timestamp, tz = ZoneOrNone(None)),
        "strptime" => (|_: &Value, text, format| strptime::parse(text, format))(
            cls, date_string, format, /
        ),
        "utcfromtimestamp" => (local::utcfromtimestamp)(cls, timestamp, /),
    },
    constants: natives! {
        "min" => (|| Moment::naive(Shape::DateTime, 0))(),
        "max" => (|| Moment::naive(Shape::DateTime, ALL_DAYS * DAY - 1))(),
        "resolution" => (|| Delta::from(1))(),
    },
    ..Type::extending("datetime.datetime", &DATE)
};

fn new_date(year: i32, month: i32, day: i32) -> Result<Moment> {
    Moment::date([year, month, day].map(i64::from))
}

fn overlaid<const N: usize>(old: [i64; N], new: [Option<i32>; N]) -> [i64; N] {
    std::array::from_fn(|at| new[at].map_or(old[at], i64::from))
}

fn replace_date(moment: &Moment, calendar: [Option<i32>; 3]) -> Result<Moment> {
    Moment::date(overlaid(moment.calendar(), calendar))
}

fn replace_time(
    moment: &Moment,
    clock: [Option<i32>; 4],
    zone: Option<ZoneOrNone>,
    fold: Option<i32>,
) -> Result<Moment> {
    let time = Moment::time(overlaid(moment.clock(), clock))?;
    if !matches!(fold, None | Some(0 | 1)) {
        return Err(Error::value_error("fold must be either 0 or 1"));
    }
    Ok(Moment {
        zone: zone.map_or_else(|| moment.zone.clone(), |given| given.0),
        fold: fold.map_or(moment.fold, |given| given == 1),
        ..time
    })
}

/// The day after this many, as an instance of `date` or of `datetime`.
fn day_of_class(class: &Type, days: i64) -> Result<Moment> {
    let date = Moment::after_days(days)?;
    Ok(if class == &DATE { date } else { date.at(&date) })
}

fn fromordinal(class: &'static Type, ordinal: i32) -> Result<Moment> {
    if ordinal < 1 {
        return Err(Error::value_error("ordinal must be >= 1"));
    }
    day_of_class(class, i64::from(ordinal) - 1)
}

fn fromisocalendar(
    class: &'static Type,
    year: &Value,
    week: &Value,
    day: &Value,
) -> Result<Moment> {
    let number = |given: &Value| {
        let number = given.to_integer()?.to_c_int().map(i64::from);
        number.map_err(|_| Error::value_error("ISO calendar component out of range"))
    };
    let days = days_before_week_date(number(year)?, number(week)?, number(day)?)?;
    day_of_class(class, days)
}

fn fromisoformat(class: &'static Type, given: &Value) -> Result<Moment> {
    let text =
        (given.as_str()).ok_or_else(|| Error::type_error("fromisoformat: argument must be str"))?;
    meter::charge(text.len() / 8)?;
    let read = match class {
        _ if class == &DATE => iso::read_date,
        _ if class == &TIME => iso::read_time,
        _ => iso::read_datetime,
    };
    read(text).unwrap_or_else(|| {
        let message = format!("Invalid isoformat string: {}", given.repr()?);
        Err(Error::value_error(message))
    })
}

fn combine(_: &Value, date: &Value, time: &Value, zone: Option<ZoneOrNone>) -> Result<Moment> {
    let part = |position: u8, given: &Value, class: &Type| match given.downcast::<Moment>() {
        Some(moment) if given.is_instance(class) => Ok(moment.clone()),
        _ => Err(Error::type_error(format!(
            "combine() argument {position} must be {}, not {}",
            class.name,
            given.type_name()
        ))),
    };
    let (date, time) = (part(1, date, &DATE)?, part(2, time, &TIME)?);
    Ok(date.at(&replace_time(&time, [None; 4], zone, None)?))
}

fn isoformat(moment: &Moment, sep: Option<&Value>, timespec: &str) -> Result<String> {
    let separator = match sep {
        None => 'T',
        Some(sep) => (sep.as_str().and_then(|text| text.parse().ok())).ok_or_else(|| {
            Error::type_error(format!(
                "isoformat() argument 1 must be a unicode character, not {}",
                sep.type_name()
            ))
        })?,
    };
    iso::write(moment, separator, timespec)
}

fn isocalendar(moment: &Moment) -> Tuple {
    let date = moment.civil().iso_week_date();
    let numbers = [
        date.year().into(),
        date.week().into(),
        moment.days() % 7 + 1,
    ];
    let items = numbers.map(Value::Int).into();
    named_tuple::of("datetime.IsoCalendarDate", "year week weekday", items)
}

fn timetuple(moment: &Moment) -> Tuple {
    let fields = "tm_year tm_mon tm_mday tm_hour tm_min tm_sec tm_wday tm_yday tm_isdst";
    let rest = [moment.days() % 7, moment.civil().day_of_year().into(), -1];
    let numbers = [&moment.calendar(), &moment.clock()[..3], &rest].concat();
    let items = numbers.into_iter().map(Value::Int).collect();
    named_tuple::of("time.struct_time", fields, items)
}

fn utcoffset(moment: &Moment) -> Option<Delta> {
    moment.zone.as_ref().map(|zone| zone.offset().into())
}

fn tzname(moment: &Moment) -> Option<String> {
    moment.zone.as_ref().map(Zone::name)
}

/// A fixed offset says nothing of summer time.
fn dst(_: &Moment) {}

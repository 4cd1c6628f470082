//! [`Zone`]: `timezone`, a fixed offset from UTC. It is the only kind of `tzinfo`.

use std::sync::Arc;

use super::moment::Shape;
use super::{DAY, Delta, MINUTE, Moment, split_clock};
use crate::runtime::prelude::*;

/// A name is not counted as memory, since it may outlive its run.
const LONGEST_NAME: usize = 100;

static TZINFO: Type = Type::named("datetime.tzinfo");

pub static TIMEZONE: Type = Type {
    constructor: Some(
        native!("timezone" => (|offset: &Delta, name| Zone::new(*offset, name))(
            offset, name?
        )),
    ),
    methods: natives! {
        "dst" => (|_: &Zone, _: AnyDateTime| ())(self, dt, /),
        fromutc(self, dt, /),
        "tzname" => (|it: &Zone, _: AnyDateTime| it.name())(self, dt, /),
        "utcoffset" => (|it: &Zone, _: AnyDateTime| Delta::from(it.offset()))(self, dt, /),
    },
    constants: natives! {
        "min" => (|| Zone::new((MINUTE - DAY).into(), None))(),
        "max" => (|| Zone::new((DAY - MINUTE).into(), None))(),
        "utc" => (|| Zone::UTC)(),
    },
    ..Type::extending("datetime.timezone", &TZINFO)
};

/// `None` is `timezone.utc`. Copies share the rest, so that `dt.tzinfo is zone` holds.
#[derive(Clone, PartialEq)]
pub struct Zone(Option<Arc<FixedOffset>>);

#[derive(PartialEq)]
struct FixedOffset {
    offset: i64,
    name: Option<Box<str>>,
}

impl Zone {
    pub(super) const UTC: Zone = Zone(None);

    pub(super) fn new(offset: Delta, name: Option<&str>) -> Result<Zone> {
        if offset.microseconds().abs() >= DAY.into() {
            return Err(Error::value_error(format!(
                "offset must be a timedelta strictly between -timedelta(hours=24) and \
                 timedelta(hours=24), not {:?}.",
                Value::from(offset)
            )));
        }
        if name.is_some_and(|name| name.len() > LONGEST_NAME) {
            return Err(Error::value_error(format!(
                "a timezone's name can have at most {LONGEST_NAME} bytes here"
            )));
        }
        let (offset, name) = (offset.microseconds() as i64, name.map(Box::from));
        let is_utc = offset == 0 && name.is_none();
        Ok(Zone(
            (!is_utc).then(|| Arc::new(FixedOffset { offset, name })),
        ))
    }

    /// Microseconds east of UTC.
    pub(super) fn offset(&self) -> i64 {
        self.0.as_ref().map_or(0, |fixed| fixed.offset)
    }

    fn given_name(&self) -> Option<&str> {
        self.0.as_ref()?.name.as_deref()
    }

    pub(super) fn name(&self) -> String {
        match (self.given_name(), self.offset()) {
            (Some(name), _) => name.to_owned(),
            (None, 0) => "UTC".to_owned(),
            (None, _) => format!("UTC{}", self.spelt(":")),
        }
    }

    /// Its offset, like `+05:30`.
    pub(super) fn spelt(&self, colon: &str) -> String {
        let sign = if self.offset() < 0 { '-' } else { '+' };
        let [hours, minutes, seconds, microseconds] = split_clock(self.offset().abs());
        let start = format!("{sign}{hours:02}{colon}{minutes:02}");
        match (seconds, microseconds) {
            (0, 0) => start,
            (_, 0) => format!("{start}{colon}{seconds:02}"),
            _ => format!("{start}{colon}{seconds:02}.{microseconds:06}"),
        }
    }
}

fn fromutc(zone: &Zone, given: &Value) -> Result<Moment> {
    let moment = as_datetime(given)
        .ok_or_else(|| Error::type_error("fromutc: argument must be a datetime"))?;
    if moment.zone.as_ref().and_then(Zone::identity) != zone.identity() {
        return Err(Error::value_error("fromutc: dt.tzinfo is not self"));
    }
    moment.shifted(zone.offset().into())
}

fn as_datetime(value: &Value) -> Option<&Moment> {
    (value.downcast::<Moment>()).filter(|moment| moment.shape == Shape::DateTime)
}

/// A `datetime` or `None`, on which a fixed offset does not depend.
struct AnyDateTime;

impl FromArg<'_> for AnyDateTime {
    fn from_arg(value: &Value, place: Place) -> Result<Self> {
        if value.is_none() || as_datetime(value).is_some() {
            return Ok(AnyDateTime);
        }
        Err(Error::type_error(format!(
            "{}(dt) argument must be a datetime instance or None, not {}",
            place.function(),
            value.type_name()
        )))
    }
}

/// A `tzinfo` argument.
pub(super) struct ZoneOrNone(pub Option<Zone>);

impl FromArg<'_> for ZoneOrNone {
    fn from_arg(value: &Value, _: Place) -> Result<Self> {
        match value.downcast::<Zone>() {
            None if !value.is_none() => Err(Error::type_error(format!(
                "tzinfo argument must be None or of a tzinfo subclass, not type '{}'",
                value.type_name()
            ))),
            zone => Ok(ZoneOrNone(zone.cloned())),
        }
    }
}

impl Instance for Zone {
    const NAME: &'static str = "datetime.timezone";
}

impl Object for Zone {
    fn class(&self) -> &'static Type {
        &TIMEZONE
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        if self.0.is_none() {
            out.push("datetime.timezone.utc");
            return Ok(());
        }
        out.push("datetime.timezone(");
        Delta::from(self.offset()).repr(out)?;
        if let Some(name) = self.given_name() {
            write!(out, ", {:?}", Value::from(name));
        }
        out.push(")");
        Ok(())
    }

    fn display(&self, out: &mut Repr) -> Result<()> {
        out.push(&self.name());
        Ok(())
    }

    fn identity(&self) -> Option<usize> {
        // `timezone.utc` needs an address that no value has.
        static OF_UTC: u8 = 0;
        let shared = self.0.as_ref().map(|fixed| Arc::as_ptr(fixed).addr());
        Some(shared.unwrap_or(std::ptr::from_ref(&OF_UTC).addr()))
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Delta::from(self.offset()).hash_code()
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let other = other.downcast::<Zone>().filter(|_| op == Comparison::Eq);
        Ok(other.map(|other| self.offset() == other.offset()))
    }
}

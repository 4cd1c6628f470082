//! The rules for reading the clock.

use super::rule::Rule;
use crate::fix::template::CallTemplate;

const USE_NOW: &str = "use `now()`, which gives an aware `datetime`";

pub const RULES: &[Rule] = &[
    Rule {
        names: "datetime.datetime.now datetime.datetime.today",
        params: "tz?",
        help: USE_NOW,
        // By way of the timestamp, a naive result has its `fold`, and `tz` may turn out to be `None`.
        write: |_, site| {
            let zone = if site.has("tz") { ", $tz" } else { "" };
            Ok(CallTemplate::new(format!(
                "datetime.datetime.fromtimestamp(now().timestamp(){zone})"
            )))
        },
    },
    Rule {
        names: "datetime.datetime.utcnow",
        params: "",
        help: USE_NOW,
        write: |_, _| {
            Ok(CallTemplate::new(
                "datetime.datetime.utcfromtimestamp(now().timestamp())",
            ))
        },
    },
    Rule {
        names: "datetime.date.today",
        params: "",
        help: USE_NOW,
        write: |_, _| Ok(CallTemplate::new("now().date()")),
    },
    Rule {
        names: "time.time",
        params: "",
        help: USE_NOW,
        write: |_, _| Ok(CallTemplate::new("now().timestamp()")),
    },
    Rule {
        names: "time.strftime",
        params: "format",
        help: "use `now().strftime(format)`, or that method of another `datetime`",
        write: |_, _| Ok(CallTemplate::new("now().strftime($format)")),
    },
];

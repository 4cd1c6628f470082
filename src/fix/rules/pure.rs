//! The rules for functions that touch no file.

use super::rule::Rule;
use crate::fix::template::CallTemplate;

pub const RULES: &[Rule] = &[Rule {
    names: "itertools.count",
    params: "start?",
    help: "use `range` or `enumerate`",
    write: |_, site| {
        let start = if site.has("start") { "$start, " } else { "" };
        Ok(CallTemplate::new(format!(
            "iter(range({start}sys.maxsize))"
        )))
    },
}];

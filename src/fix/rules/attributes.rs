//! The rule for `getattr`. A literal name becomes an attribute, which the checker and the grade can follow.

use super::rule::{Rule, Written};
use crate::fix::call_site::CallSite;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;
use crate::syntax;

pub const RULES: &[Rule] = &[Rule {
    names: "getattr",
    params: "value name default?",
    help: "write `value.name`, or look the name up in a dict",
    write: get,
}];

fn get<'t>(_: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let read = match site.text("name").filter(|name| is_plain_attribute(name)) {
        Some(name) => format!("$(value).{name}"),
        None => "operator.attrgetter($name)($value)".to_owned(),
    };
    let text = match site.has("default") {
        true => format!("({read} if hasattr($value, $name) else $(default))"),
        false => read,
    };
    Ok(CallTemplate::new(text).pure())
}

/// Whether `x.name` means that attribute wherever it stands. A class renames one like `__x`.
fn is_plain_attribute(name: &str) -> bool {
    name.bytes()
        .all(|byte| byte == b'_' || byte.is_ascii_alphanumeric())
        && name != "_"
        && (!name.starts_with("__") || name.ends_with("__"))
        && syntax::parse(&format!("x .{name}")).is_ok()
}

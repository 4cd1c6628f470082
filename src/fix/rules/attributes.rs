//! The rules for `getattr`, where each name that it can be given is written in the program.

use super::rule::{Rule, Written};
use crate::fix::call_site::{CallSite, Obstacle};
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
    let names = site
        .texts("name")
        .filter(|names| names.iter().all(|name| is_plain_attribute(name)));
    let Some((last, others)) = names.as_deref().and_then(<[_]>::split_last) else {
        return Err(Obstacle::NotLiteral("the attribute's name"));
    };
    let read = |name: &str| match site.has("default") {
        true => format!(r#"($(value).{name} if hasattr($value, "{name}") else $(default))"#),
        false => format!("$(value).{name}"),
    };
    let choices: String = (others.iter())
        .map(|name| format!(r#"{} if $(name) == "{name}" else "#, read(name)))
        .collect();
    let text = match others {
        [] => read(last),
        _ => format!("({choices}{})", read(last)),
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

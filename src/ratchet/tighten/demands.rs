//! What the old kits ask of a program, and how they steer an agent. The log has none of it, so it is kept.

use toml::{Table, Value};

use super::Tightened;
use super::source::{Source, kits};
use super::tools::Own;
use crate::kit::Rules;
use crate::ratchet::Error;
use crate::tools;

/// These keys only make sense together.
const MODE_KEYS: [&str; 3] = ["mode", "modes", "controller"];

pub(super) fn keep(sources: &[Source], own: &Own, tight: &mut Tightened) -> Result<(), Error> {
    let loaded = Vec::from_iter(sources.iter().filter(|source| source.kit.is_some()));
    if kits(sources).any(|kit| kit.fix) {
        tight.set("fix", true);
    }
    if !loaded.is_empty() && kits(sources).all(|kit| kit.grammar.name() == "lackpy") {
        tight.set("grammar", "lackpy");
    }
    // One kit's grammar could refuse the runs of another.
    for key in ["grammar", "strategy"] {
        let mut values = loaded.iter().map(|source| source.written.get(key));
        match values.next().flatten() {
            Some(first) if values.all(|value| value == Some(first)) => {
                tight.set(key, first.clone())
            }
            _ => {}
        }
    }
    if !tight.kit.contains_key("grammar")
        && kits(sources).any(|kit| kit.grammar.name() != "standard")
    {
        tight.note("the kits' grammars differ, so this one has the standard grammar; choose one with --kit");
    }
    let rules = kits(sources).map(|kit| kit.rules.clone()).reduce(laxer);
    let mut rules = Table::try_from(rules.unwrap_or_default()).unwrap_or_default();
    rules.retain(|_, rule| *rule != false.into());
    if !rules.is_empty() {
        tight.set("rules", rules);
    }
    // The strictest is kept. A kit without the key has the default, which lies between these two.
    let has =
        |source: &&Source, check: &str| source.written.get("check_syntax") == Some(&check.into());
    if loaded.iter().any(|source| has(source, "error")) {
        tight.set("check_syntax", "error");
    } else if !loaded.is_empty() && loaded.iter().all(|source| has(source, "off")) {
        tight.set("check_syntax", "off");
    }
    keep_steering(&loaded, own, tight)
}

fn laxer(one: Rules, other: Rules) -> Rules {
    let higher = |one: Option<usize>, other: Option<usize>| Some(one?.max(other?));
    Rules {
        no_loops: one.no_loops && other.no_loops,
        max_depth: higher(one.max_depth, other.max_depth),
        max_calls: higher(one.max_calls, other.max_calls),
        no_nested_calls: one.no_nested_calls && other.no_nested_calls,
    }
}

fn keep_steering(sources: &[&Source], own: &Own, tight: &mut Tightened) -> Result<(), Error> {
    let entries = tight.kit.get("tools").and_then(Value::as_array).cloned();
    let natives = entries
        .iter()
        .flatten()
        .filter_map(Value::as_str)
        .flat_map(tools::named);
    let natives = Vec::from_iter(natives.map(|it| it.signature.name()));
    // A list of tools may name only those that the kit has, and a host's.
    let is_left = |entry: &Value| {
        let name = entry.as_str().unwrap_or_default().trim_start_matches('!');
        let is_native = tools::named(name)
            .iter()
            .any(|it| natives.contains(&it.signature.name()));
        is_native || own.names.contains(name) || name.starts_with("host:")
    };
    let values = |key| sources.iter().filter_map(move |it| it.written.get(key));
    if values("coach").any(|coach| *coach == true.into()) {
        tight.set("coach", true);
    }
    if values("test_tools").next().is_some() {
        let mut listed = Vec::from_iter(
            values("test_tools")
                .filter_map(Value::as_array)
                .flatten()
                .cloned(),
        );
        listed.retain(is_left);
        listed.dedup();
        tight.set("test_tools", listed);
    }
    let steering = |source: &Source| MODE_KEYS.map(|key| source.written.get(key).cloned());
    let name = |source: &Source| source.runs[0].kit.clone();
    let mut with_modes = sources.iter().filter(|it| it.written.contains_key("modes"));
    let Some(first) = with_modes.next() else {
        return Ok(());
    };
    if let Some(other) = with_modes.find(|other| steering(other) != steering(first)) {
        return Err(Error::ModesDiffer([name(first), name(other)]));
    }
    if sources.iter().any(|it| !it.written.contains_key("modes")) {
        let name = name(first);
        tight.note(format!("the modes of `{name}` are kept, and may refuse another kit's runs; choose one with --kit"));
    }
    for (key, value) in MODE_KEYS.into_iter().zip(steering(first)) {
        value.into_iter().for_each(|value| tight.set(key, value));
    }
    let modes = tight.kit.get_mut("modes").and_then(Value::as_table_mut);
    for mode in modes
        .into_iter()
        .flatten()
        .filter_map(|(_, it)| it.as_table_mut())
    {
        narrow_tools(mode, is_left);
    }
    Ok(())
}

/// Drops the tools that are gone from a mode's list. Exclusions alone mean all other tools, and an
/// empty list none, so neither may turn into the other.
fn narrow_tools(mode: &mut Table, is_left: impl Fn(&Value) -> bool) {
    let Some(Value::Array(listed)) = mode.get_mut("tools") else {
        return;
    };
    let is_exclusion = |entry: &Value| entry.as_str().is_some_and(|it| it.starts_with('!'));
    let was_open = !listed.is_empty() && listed.iter().all(is_exclusion);
    listed.retain(is_left);
    if was_open && listed.is_empty() {
        mode.remove("tools");
    } else if !was_open && listed.iter().all(is_exclusion) {
        listed.clear();
    }
}

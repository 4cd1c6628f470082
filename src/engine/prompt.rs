//! The text that teaches a model a kit, made from the tools' own declarations.

use std::fmt::Write;

use super::Kit;
use crate::base::glob::Scope;
use crate::kit::{Grammar, Origin, Signature};
use crate::tools;

/// Keywords of built-in tools that few programs need. The manual has them.
const RARE: [&str; 10] = [
    "document",
    "encoding",
    "exist_ok",
    "format",
    "language",
    "like",
    "missing_ok",
    "newline",
    "parents",
    "topdown",
];

/// The whole prompt, ending in this sentence of strategy.
pub fn prompt(kit: &Kit, strategy: Option<&str>) -> String {
    let mut text = language(kit);
    if taught(kit).next().is_some() {
        text.push_str("\n\nTools, called by name. Paths are relative to the project's root.");
    }
    for tool in taught(kit) {
        let _ = write!(text, "\n- {}: {}", call(tool), tool.summary());
        if tool.is_deferred {
            text.push_str(" It gives None, and happens only after the program has succeeded.");
        }
    }
    for paragraph in [bounds(kit).as_str(), strategy.unwrap_or_default()] {
        if !paragraph.is_empty() {
            let _ = write!(text, "\n\n{paragraph}");
        }
    }
    text
}

/// A tool's name, with the parameters that are worth teaching.
pub fn call(tool: &Signature) -> String {
    let mut shown = tool.clone();
    if tool.origin == Origin::Native {
        (shown.params).retain(|param| !param.keyword_only || !RARE.contains(&&*param.name));
    }
    shown.to_string()
}

/// The tools worth a model's attention: those that the gate can let through, without those
/// that are there for `fix` and `--shell`.
pub fn taught(kit: &Kit) -> impl Iterator<Item = &Signature> {
    let level = kit.definition().max_level;
    kit.signatures()
        .iter()
        .filter(move |tool| tool.d.max(1) <= level && !tools::is_companion(tool))
}

/// What may be written in a program, and what becomes of it.
pub fn language(kit: &Kit) -> String {
    let (grammar, fix) = (&kit.definition().grammar, kit.definition().fix);
    let mut text = "Write one Python program for the whole task.".to_owned();
    if kit.reach() == 3 {
        text.push_str(" Its writes land together if it succeeds, and not at all if it raises.");
        if grammar.has_builtin("savepoint") && grammar.allows_node("With") {
            text.push_str(" `with savepoint():` does that for a block.");
        }
    }
    let absent = [
        ("import", !fix),
        ("open", !fix),
        ("while", !fix),
        ("def", !grammar.allows_node("FunctionDef")),
        ("lambda", !grammar.allows_node("Lambda")),
        ("try", !grammar.allows_node("Try")),
        ("class", !grammar.allows_node("ClassDef")),
        ("yield", !grammar.allows_node("Yield")),
        ("eval", true),
    ];
    let absent: Vec<&str> = absent
        .into_iter()
        .filter_map(|(word, is_absent)| is_absent.then_some(word))
        .collect();
    let _ = write!(
        text,
        " There is no {}, shell or network.",
        absent.join(", ")
    );
    if grammar.allows_node("ClassDef") {
        text.push_str(" A class defines no __x__ method but __init__.");
    }
    let mut modules: Vec<&str> = grammar.main_modules().collect();
    if grammar.modules().eq(Grammar::standard().modules()) {
        // A model uses what it is used to, and the whole list would crowd out the tools.
        text.push_str(match fix {
            true => {
                " Modules for text and data work, such as re, json, ast, csv, yaml and datetime."
            }
            false => {
                " Preloaded: Path, os.path, re, json, ast, yaml and most modules for text and data."
            }
        });
        modules.clear();
    } else {
        modules.extend(grammar.has_builtin("Path").then_some("Path"));
    }
    if !modules.is_empty() {
        let named = modules
            .iter()
            .map(|&it| if it == "os" { "os.path" } else { it });
        let _ = write!(text, " Preloaded: {}.", Vec::from_iter(named).join(", "));
    }
    if fix && !kit.signatures().is_empty() {
        text.push_str(" open, pathlib, glob, os and shutil work on files, through the tools.");
    }
    text
}

/// The scopes and rules that a program could not guess.
pub fn bounds(kit: &Kit) -> String {
    let (definition, rules) = (kit.definition(), &kit.definition().rules);
    let scope = |verb: &str, scope: &Scope| {
        (!scope.is_everything()).then(|| format!("You may {verb} only: {scope}."))
    };
    let sentences = [
        scope("read", &definition.read),
        scope("write", &definition.write).filter(|_| kit.reach() == 3),
        (!kit.read_roots().is_empty())
            .then(|| format!("You may also read below: {}.", kit.read_roots().join(", "))),
        (definition.max_level == 1).then(|| {
            "Call tools only with literal arguments, outside loops and functions.".to_owned()
        }),
        rules
            .no_loops
            .then(|| "Use comprehensions, not for statements.".to_owned()),
        rules
            .max_depth
            .map(|depth| format!("Nest blocks at most {depth} deep.")),
        rules
            .max_calls
            .map(|calls| format!("Write at most {calls} calls.")),
        rules
            .no_nested_calls
            .then(|| "Do not pass a call as an argument.".to_owned()),
    ];
    sentences
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
}

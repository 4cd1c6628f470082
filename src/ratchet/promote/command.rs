//! A command tool's [`Draft`], from the commonest form of a command.
//!
//! Calls have the same form if they have the same program, and the same options in the same
//! places. What varied within that form becomes a parameter, so the tool can do nothing of a kind that agents did not do.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexMap;

use super::draft::{Action, Draft, Param, free_name};
use super::values::{Domain, is_number};
use super::{Obstacle, Sample};
use crate::ratchet::deed::runs_tests;
use crate::ratchet::pattern::{launch, listed, steps};
use crate::ratchet::terminal::one_line;
use crate::syntax::is_usable_name;

/// The options of test runners that take a filter.
const FILTERS: &str = "-k -m -t -g -E -run -skip -bench -Dtest --deselect --filter --grep --skip --testNamePattern \
    --testPathPattern --testPathPatterns --test-name-pattern --tests --tests-regex";
/// Those that mean something else to another runner, set apart by commas.
const OWN_FILTERS: &str = "ctest -R,rspec -e";
/// Those that are known to take no value.
const SWITCHES: &str = "-- -cover -failfast -json -race -short -rA -ra --ff --lf --lib --nocapture --quiet --release --verbose --workspace";

/// Parts of the options that make a formatter only report.
const CHECKING: &str = "check diff dry-run exit-if-changed verify";

/// A word, as the part that belongs to the form and the part that may vary.
type Split = (String, Option<String>);
/// The fixed part of each word, and whether a value follows it.
type Form = Vec<(String, bool)>;

#[derive(Default)]
struct Group {
    times: u64,
    calls: Vec<Vec<Split>>,
}

/// Drafts the tool, or says why not.
pub(super) fn draft(samples: &[Sample], pattern: &str, root: &Path) -> Result<Draft, Obstacle> {
    let mut groups: IndexMap<Form, Group> = IndexMap::new();
    let (mut variables, mut all) = (BTreeSet::new(), 0);
    let mut obstacle = Obstacle::Expanded;
    for sample in samples {
        let steps = steps(&sample.text).into_iter().flatten();
        for step in steps.filter(|step| step.pattern.as_deref() == Some(pattern)) {
            all += sample.times;
            let words = step.words.iter().map(|word| word.value());
            let Some(words) = words.collect::<Option<Vec<&str>>>() else {
                continue;
            };
            if only_formats(&words, pattern) {
                obstacle = Obstacle::Formats;
                continue;
            }
            let words = match split_all(&words, pattern, root) {
                Ok(words) => words,
                Err(taker) => {
                    obstacle = Obstacle::TakesProgram(one_line(&taker, 80));
                    continue;
                }
            };
            let group = groups
                .entry(
                    words
                        .iter()
                        .map(|(fixed, value)| (fixed.clone(), value.is_some()))
                        .collect(),
                )
                .or_default();
            group.times += sample.times;
            group.calls.push(words);
            variables.extend(step.variables);
        }
    }
    let commonest = |form: &&Form| {
        variants(&groups, form, pattern)
            .map(|group| group.times)
            .sum::<u64>()
    };
    let form = groups.keys().rev().max_by_key(commonest).ok_or(obstacle)?;
    let calls: Vec<&Vec<Split>> = variants(&groups, form, pattern)
        .flat_map(|group| &group.calls)
        .collect();
    let (words, params) = template(&calls, pattern, root)?;
    let mut notes = vec!["the command runs in a sandbox that discards its writes, so a formatter needs `keep` in its table; list in the kit's [sandbox] the folders that it needs beyond the system and the root".to_owned()];
    if commonest(&form) < all {
        notes.push(format!("{} of {all} uses have this form; the others have other options or programs, or words that the shell expands", commonest(&form)));
    }
    let is_closed = |param: &&Param| matches!(param.domain, Domain::Choices(_));
    notes.extend(params.iter().filter(is_closed).map(|Param { name, .. }| {
        format!("`{name}` takes only the words that were seen, since another might name a program; if it is data, make its type \"str\"")
    }));
    if !variables.is_empty() {
        notes.push(format!(
            "calls set {}; if that is needed, add it to `env` in [sandbox]",
            Vec::from_iter(variables).join(", ")
        ));
    }
    Ok(Draft {
        action: Action::Command(words),
        params,
        notes,
    })
}

/// The group of a form, and the one that only lacks its one last operand.
fn variants<'a>(
    groups: &'a IndexMap<Form, Group>,
    form: &Form,
    pattern: &str,
) -> impl Iterator<Item = &'a Group> + use<'a> {
    let ends_in_operand = |call: &Vec<Split>| {
        let is_operand = |(fixed, value): &Split| {
            fixed.is_empty() && value.as_deref() != pattern.rsplit(' ').next()
        };
        call.last().is_some_and(is_operand)
    };
    let rest = form.split_last().filter(|(last, _)| last.0.is_empty());
    let shorter = rest.and_then(|(_, rest)| groups.get(rest));
    groups
        .get(form)
        .into_iter()
        .chain(shorter.filter(|group| !ends_in_operand(&group.calls[0])))
}

/// Whether a call is `cargo fmt` and not `cargo fmt --check`. As a tool it would pass, and change nothing.
fn only_formats(words: &[&str], pattern: &str) -> bool {
    let checks =
        |word: &&str| word.starts_with('-') && CHECKING.split(' ').any(|part| word.contains(part));
    matches!(pattern.rsplit(' ').next(), Some("fmt" | "format")) && !words.iter().any(checks)
}

/// Splits the words of a call. The error is what takes a program among them.
fn split_all(words: &[&str], pattern: &str, root: &Path) -> Result<Vec<Split>, String> {
    let head = launch::head(words)?;
    // An unknown command may be a wrapper, which shows when a known one follows it with arguments.
    let is_wrapped = |&at: &usize| {
        let (before, word) = (words[at - 1], words[at]);
        let is_value = listed("run -p -s", before) || before.starts_with("--") && before != "--";
        let is_command = !word.contains('/') || word.contains("bin/");
        !is_value && is_command && launch::takes_a_program(word) && !root.join(word).is_dir()
    };
    if !launch::is_test_runner(pattern)
        && let Some(at) = (head..words.len() - 1).find(is_wrapped)
    {
        return Err(words[at].to_owned());
    }
    let split = |(at, word): (usize, &&str)| match at < head || launch::chooses_code(words, at) {
        true => ((*word).to_owned(), None),
        false => split(word, root),
    };
    Ok(words.iter().enumerate().map(split).collect())
}

fn split(word: &str, root: &Path) -> Split {
    let start = match word.strip_prefix('-') {
        Some(digits) if is_number(digits) => 1,
        Some(_) => match word.find('=') {
            Some(at) => at + 1,
            None => return (word.to_owned(), None),
        },
        // A parameter must not choose which variable is set, as in `make SHELL=...`.
        None => (word.split_once('='))
            .filter(|(name, _)| {
                name.chars()
                    .all(|c| c.is_alphanumeric() || "_.".contains(c))
            })
            .map_or(0, |(name, _)| name.len() + 1),
    };
    let (fixed, value) = word.split_at(start);
    let inside = Path::new(value)
        .strip_prefix(root)
        .ok()
        .and_then(Path::to_str);
    let value = inside.map_or(value, |path| if path.is_empty() { "." } else { path });
    (fixed.to_owned(), Some(value.to_owned()))
}

fn is_switch(word: &str) -> bool {
    let is_cluster = |letters: &str| letters.chars().all(|letter| "qsvx".contains(letter));
    listed(SWITCHES, word)
        || word.strip_prefix('-').is_some_and(is_cluster)
        || word.starts_with("--no-")
        || word.starts_with("--all-")
}

fn is_filter(option: &str, pattern: &str) -> bool {
    let own = format!("{} {option}", launch::launched(pattern));
    runs_tests(pattern) && (listed(FILTERS, option) || OWN_FILTERS.split(',').any(|it| it == own))
}

/// The option whose value may follow `before` and `fixed`.
fn option_of<'a>(before: &'a [String], fixed: &'a str) -> Option<&'a str> {
    let is_open = |word: &&str| word.starts_with('-') && !word.contains('=') && !is_switch(word);
    let last = || before.last().map(String::as_str).filter(is_open);
    fixed.strip_suffix('=').or_else(last)
}

/// Whether a test runner takes what follows `before` and `option` for a name or a filter.
fn chooses_tests(before: &[String], option: Option<&str>, pattern: &str) -> bool {
    let starts_tests = |pair: &[String]| {
        pair[1] == "test" && (pair[0].ends_with("manage.py") || pair[0].ends_with("artisan"))
    };
    if before.windows(2).any(starts_tests) {
        return option.is_none_or(|it| listed(FILTERS, it));
    }
    let is_named = |word: &String| word.rsplit('/').next() == pattern.rsplit(' ').next();
    before.iter().any(is_named)
        && option.map_or_else(
            || launch::is_test_runner(pattern),
            |it| is_filter(it, pattern),
        )
}

/// The words and parameters that cover `calls`, of which the first is the longest.
fn template(
    calls: &[&Vec<Split>],
    pattern: &str,
    root: &Path,
) -> Result<(Vec<String>, Vec<Param>), Obstacle> {
    let (mut words, mut params) = (Vec::<String>::new(), Vec::<Param>::new());
    for (index, (fixed, first)) in calls[0].iter().enumerate() {
        let values: Vec<&str> = calls
            .iter()
            .filter_map(|call| call.get(index)?.1.as_deref())
            .collect();
        let optional = first.is_some() && values.len() < calls.len();
        if !optional && values.iter().all(|value| *value == values[0]) {
            words.push(escape(&format!(
                "{fixed}{}",
                first.as_deref().unwrap_or("")
            )));
            continue;
        }
        let option = option_of(&words, fixed);
        let is_data = chooses_tests(&words, option, pattern);
        let mut domain = Domain::of(&values, is_data, root).ok_or_else(|| {
            let odd = values
                .iter()
                .find(|value| Domain::of(&[value], false, root).is_none());
            Obstacle::MayTakeProgram(one_line(odd.unwrap_or(&values[0]), 80))
        })?;
        if !fixed.is_empty() && !fixed.starts_with('-') {
            domain = domain.for_a_shell();
        }
        let is_last = index + 1 == calls[0].len();
        let wanted = match (&**fixed, option) {
            ("-", _) => "count",
            ("", Some(option)) if is_data && option.len() == 2 => "filter",
            ("", _) if is_last && (optional || domain.is_place()) => "target",
            ("", Some(option)) if option.len() > 3 => option,
            ("", _) if is_last || is_data => "target",
            ("", _) => "value",
            (option, _) => option,
        };
        let name = free_name(wanted, |name| params.iter().any(|param| param.name == name));
        words.push(format!("{}{{{name}}}", escape(fixed)));
        params.push(Param {
            name,
            domain,
            optional,
            example: values[0].to_owned(),
        });
    }
    Ok((words, params))
}

/// Doubles the braces of `{name}`, which a kit would read as a parameter.
fn escape(word: &str) -> String {
    let mut parts = word.split('{');
    let mut escaped = parts.next().unwrap_or("").to_owned();
    for part in parts {
        escaped += &match part.split_once('}') {
            Some((name, rest)) if is_usable_name(name) && !escaped.ends_with('$') => {
                format!("{{{{{name}}}}}{rest}")
            }
            _ => format!("{{{part}"),
        };
    }
    escaped
}

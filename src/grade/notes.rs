//! The notes on a footprint that is as wide as it can be, or of which the scope leaves nothing.

use super::flow::{Cause, Loss};
use super::footprint::Half;
use super::gate::Bounds;
use crate::base::{Diagnostic, Help, Remedy};

/// The most notes for the reads, or for the writes.
const MAX_NOTES: usize = 3;

/// Adds the notes on one half. `shown` is what the scope leaves of it.
pub(super) fn add(bounds: &Bounds, half: &Half, shown: &[String], notes: &mut Vec<Diagnostic>) {
    let (verb, scope) = (bounds.verb(), bounds.scope);
    if shown.is_empty() {
        if let Some(span) = half.first.filter(|_| bounds.refusals(half).is_empty()) {
            let wanted = half.globs.to_strings();
            let (some, more) = wanted.split_at(wanted.len().min(MAX_NOTES));
            let some = crate::base::one_line(&some.join(", ")).to_string();
            let more = if more.is_empty() { "" } else { ", ..." };
            let message = format!(
                "no {verb} can succeed: all that the program may {verb} ({some}{more}) is outside the {verb} scope ({scope})"
            );
            notes.push(
                Diagnostic::note("nothing-in-scope", span, message).with_help(Remedy::WiderScope),
            );
        }
        return;
    }
    let is_everything = shown.iter().any(|glob| glob == "**");
    let width = match is_everything {
        true => "`**`".to_owned(),
        false => format!("all of the {verb} scope ({scope})"),
    };
    // To go through all that a narrow scope allows is what that scope is for.
    let is_meant =
        |loss: &Loss| !is_everything && matches!(loss.cause, Cause::Listing | Cause::Declared);
    let limit = notes.len() + MAX_NOTES;
    for (loss, tool) in half.losses.iter().filter(|(loss, _)| !is_meant(loss)) {
        if notes.len() == limit || notes.iter().any(|note| note.span == loss.span) {
            continue;
        }
        let message = format!(
            "the {verb} footprint widens to {width}: {}",
            why(loss.cause, tool)
        );
        let bound = Remedy::NarrowerScope(verb);
        let help = match advice(loss) {
            Some(advice) if is_everything => advice.then("; otherwise ").then(bound),
            Some(advice) => advice,
            None => bound.into(),
        };
        notes.push(Diagnostic::note("wide-footprint", loss.span, message).with_help(help));
    }
}

fn why(cause: Cause, tool: &str) -> String {
    let reason = match cause {
        Cause::Input => "this value is not known before the run, and goes into a path for",
        Cause::Unmodelled => {
            "the grade cannot follow this operation, whose result goes into a path for"
        }
        Cause::Cut => "this can leave `..` or a leading `/` of some names, in a path for",
        Cause::Slashes => "this puts in slashes, and so maybe `..` or a leading `/`, in a path for",
        Cause::Glob => "a glob that is computed may hold any wildcard, and selects the paths of",
        Cause::Patch => "a patch that is not known before the run may name any file, for",
        Cause::Escaped => {
            "the grade cannot follow what this does to a container that supplies paths to"
        }
        Cause::Callback => {
            "the grade cannot follow how this calls a function that supplies paths to"
        }
        Cause::Exposed => {
            "the grade cannot follow what this does with an object whose attributes or methods supply paths to"
        }
        Cause::Inherited => {
            "the grade does not follow the attributes and methods of a class with this base, which supply paths to"
        }
        Cause::Budget => "there are too many possibilities here for the paths of",
        Cause::Listing => "any file of the root may be among the paths of",
        Cause::Unplaced => "no known folder stands before the names that make up a path for",
        Cause::Climb => "a `..` may lead back to the root, and on to any file, in a path for",
        Cause::Declared => "nothing in the program bounds the files of",
    };
    format!("{reason} `{tool}`")
}

/// A change to the program that narrows its grade.
fn advice(loss: &Loss) -> Option<Help> {
    const MAKE_A_NAME: &str = r#"it may hold `..`, whatever text is around it; if it stands for one name, put it in a variable and check that with `assert re.fullmatch(r"\w[\w.-]*", name)`, or make it one with `re.sub(r"[^\w-]", "_", name)`"#;
    const TEST_A_PATH: &str = r#"test the path, in a variable of its own, with `if path in find_files("docs/**"):`, or with `assert re.fullmatch(r"docs/\w[\w.-]*", path)`"#;
    Some(match loss.cause {
        Cause::Input if loss.is_part => Help::with(format!("{MAKE_A_NAME}, or pass it with "), Remedy::Params),
        Cause::Unmodelled if loss.is_part => MAKE_A_NAME.into(),
        Cause::Input => Help::with(format!("{TEST_A_PATH}, or pass it with "), Remedy::Params),
        Cause::Unmodelled => TEST_A_PATH.into(),
        Cause::Cut => "cut only the path's ends, with `removesuffix`, `removeprefix`, `Path.name`, `with_suffix`, `relative_to` or `parts`, or change its last name alone, with `Path.with_name`".into(),
        Cause::Slashes => r#"split the text instead, and join the pieces as names, as in `Path("src", *[re.sub(r"[^\w-]", "_", piece) for piece in name.split(".")])`"#.into(),
        Cause::Glob => r#"write the glob out, and give a computed folder apart, as in `find_files("*.py", folder)`"#.into(),
        Cause::Patch => Help::with("write the patch out as one string, or pass it with ", Remedy::Params),
        Cause::Escaped => "give it a copy, such as `list(paths)`, and change the container with a plain call of its methods".into(),
        Cause::Callback => "call the function directly, in a loop or a comprehension".into(),
        Cause::Exposed => "give it only the values that it needs, such as `job.name` or `dataclasses.asdict(job)`, and keep the objects in a plain list or dict".into(),
        Cause::Inherited => "keep the paths, and the calls of tools, outside this class".into(),
        Cause::Budget => "select the files with one `find_files` glob, or split the program".into(),
        Cause::Listing => r#"name a folder or a glob, such as `"src"` or `find_files("**/*.py")`, in this call or in the listing that its paths come from"#.into(),
        Cause::Unplaced => r#"write the first folder out, as in `Path("tests", *parts[1:])`"#.into(),
        Cause::Climb => r#"leave out any `..`, and make sure of a computed name with `re.sub(r"[^\w-]", "_", name)`"#.into(),
        Cause::Declared => return None,
    })
}

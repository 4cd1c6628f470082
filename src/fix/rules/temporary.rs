//! The rules for a temporary file that is then renamed over its target.
//!
//! It is a pending write like any other, so it never reaches the disk under its first name. The
//! "descriptor" that `mkstemp` gives is its path.

use super::rule::{Rule, TEXT_OPTIONS, Written};
use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::helpers::Helper;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;

const WRITE_IT: &str = "write the target itself, since a run's writes land together or not at all";
const RENAMES: [&str; 5] = [
    "os.replace",
    "os.rename",
    "shutil.move",
    "Path.replace",
    "Path.rename",
];

pub const RULES: &[Rule] = &[
    Rule {
        names: "tempfile.NamedTemporaryFile",
        params: "mode? buffering? encoding? newline? suffix? prefix? dir? delete? * errors?",
        help: WRITE_IT,
        write: |rewriter, site| {
            if site.flag("delete", true) != Some(false) {
                return Err(Obstacle::NotRenamed);
            }
            let mode = if site.has("mode") {
                "$mode"
            } else {
                r#""w+b""#
            };
            let (path, options) = (new_file(rewriter, site)?, site.forward(TEXT_OPTIONS));
            Ok(CallTemplate::new(format!("open_writer({path}, {mode}{options})")).with(NEW_FILE))
        },
    },
    Rule {
        names: "tempfile.mkstemp",
        params: "suffix? prefix? dir? text?",
        help: WRITE_IT,
        write: |rewriter, site| {
            let path = new_file(rewriter, site)?;
            Ok(CallTemplate::new(format!("(lambda _: (_, _))({path})")).with(NEW_FILE))
        },
    },
    Rule {
        names: "os.fdopen",
        params: "fd mode buffering? encoding? errors? newline?",
        help: "use `open_writer(path, mode)`",
        write: |rewriter, site| {
            if !site.text("mode").is_some_and(|it| it.starts_with('w')) {
                return Err(Obstacle::NotTemporary);
            }
            let options = site.forward(TEXT_OPTIONS);
            // A descriptor is not emptied by opening it, and stands at the end of what it has written.
            let text = format!(r#"open_writer($fd, "a" + $(mode)[1:]{options})"#);
            on_descriptor(rewriter, site, CallTemplate::new(text))
        },
    },
    Rule {
        names: "os.write",
        params: "fd data",
        help: "use `append_file(path, content)`",
        write: |rewriter, site| {
            let template = CallTemplate::new(r#"open_writer($fd, "ab").write($data)"#);
            on_descriptor(rewriter, site, template)
        },
    },
    Rule {
        names: "os.close os.fsync",
        params: "fd",
        help: "remove it; a run's writes are synced when it commits",
        write: |rewriter, site| on_descriptor(rewriter, site, CallTemplate::new("None")),
    },
];

fn on_descriptor<'t>(
    rewriter: &Rewriter<'t>,
    site: &CallSite<'t>,
    template: CallTemplate,
) -> Written {
    let is_variable = site.get("fd").is_some_and(|fd| fd.as_name().is_some());
    if is_variable && site.constant("fd").is_none() && rewriter.facts.calls("tempfile.mkstemp") > 0
    {
        Ok(template)
    } else {
        Err(Obstacle::NotTemporary)
    }
}

/// The text that makes the file, and gives its path.
fn new_file<'t>(rewriter: &Rewriter<'t>, site: &CallSite<'t>) -> Result<String, Obstacle> {
    if RENAMES.iter().all(|name| rewriter.facts.calls(name) == 0) {
        return Err(Obstacle::NotRenamed);
    }
    let folder = match (site.is_set("dir"), rewriter.facts.changes_folder) {
        (true, true) => "os.path.join(cwd, $dir)",
        (true, false) => "$dir",
        (false, true) => "cwd",
        (false, false) => r#""""#,
    };
    let options = site.forward(&["prefix", "suffix"]);
    Ok(format!("temporary_file({folder}{options})"))
}

const NEW_FILE: &Helper = &Helper::new(
    "temporary_file",
    &[
        "os",
        "range",
        "exists",
        "open_writer",
        "set_mode",
        "FileExistsError",
    ],
    r#"def temporary_file(folder, prefix="tmp", suffix=""):
    for number in range(10**4):
        path = os.path.abspath(os.path.join(folder, f"{prefix}{number:08}{suffix}"))
        if not (exists(path, kind="link") or exists(path)):
            open_writer(path, "xb", parents=False).close()
            set_mode(path, 0o600)
            return path
    raise FileExistsError(f"no name for a temporary file is free in {folder}")


"#,
);

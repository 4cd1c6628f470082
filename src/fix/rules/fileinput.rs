//! The rules for `fileinput`, which becomes a generator of lines and a class that says where that is.
//!
//! Editing in place is a helper of its own, so that a program which only reads is graded as one.

use super::rule::{Rule, Written};
use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::helpers::Helper;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;
use crate::syntax::ast::ExprKind;

const USE_LINES: &str = "loop over `read_file(path).splitlines(True)`, and `write_file` the result";
const PARAMS: &str = "files? inplace? backup? * encoding? errors?";
const GIVE_NAMES: [&str; 7] = [
    "filter", "glob", "iglob", "iterdir", "list", "rglob", "sorted",
];

pub const RULES: &[Rule] = &[
    Rule {
        names: "fileinput.input",
        params: PARAMS,
        help: USE_LINES,
        write: |rewriter, site| lines(rewriter, site, "Reading.start"),
    },
    Rule {
        names: "fileinput.FileInput",
        params: PARAMS,
        help: USE_LINES,
        write: |rewriter, site| lines(rewriter, site, ""),
    },
    Rule {
        names: "fileinput.filename",
        params: "",
        help: USE_LINES,
        write: |_, _| state("Reading.name"),
    },
    Rule {
        names: "fileinput.lineno",
        params: "",
        help: USE_LINES,
        write: |_, _| state("Reading.number"),
    },
    Rule {
        names: "fileinput.filelineno",
        params: "",
        help: USE_LINES,
        write: |_, _| state("Reading.number_in_file"),
    },
    Rule {
        names: "fileinput.isfirstline",
        params: "",
        help: USE_LINES,
        write: |_, _| state("(Reading.number_in_file == 1)"),
    },
    Rule {
        names: "fileinput.close",
        params: "",
        help: USE_LINES,
        write: |_, _| state("Reading.close()"),
    },
];

fn state(text: &str) -> Written {
    Ok(CallTemplate::new(text).with(READING))
}

/// `keeper` is called on the lines.
fn lines<'t>(rewriter: &Rewriter<'t>, site: &CallSite<'t>, keeper: &str) -> Written {
    if rewriter.facts.changes_folder {
        return Err(Obstacle::AfterChdir);
    }
    let is_in_place = (site.flag("inplace", false)).ok_or(Obstacle::NotLiteral("`inplace`"))?;
    let files = site.get("files").map(|it| &rewriter.facts.value(it).kind);
    let names = match files {
        _ if !site.is_set("files") => "sys.argv[1:]",
        Some(ExprKind::Constant(_) | ExprKind::FString(_)) => "[$files]",
        Some(ExprKind::List(_) | ExprKind::Tuple(_) | ExprKind::Comprehension(_)) => "list($files)",
        // The test below would widen the grade, which cannot tell that these give no text.
        Some(ExprKind::Call(call)) if GIVE_NAMES.contains(&call.callee.last_name()) => {
            "list($files)"
        }
        _ => "[str($files)] if isinstance($files, (str, Path)) else list($files)",
    };
    let options = site.forward(&["encoding", "errors"]);
    let template = if is_in_place {
        let backup = site.forward(&["backup"]);
        CallTemplate::new(format!("{keeper}(lines_to_edit({names}{backup}{options}))")).with(EDIT)
    } else {
        CallTemplate::new(format!("{keeper}(lines_of({names}{options}))")).with(READ)
    };
    Ok(template.with(READING))
}

const READING: &Helper = &Helper::new(
    "Reading",
    &["staticmethod", "enumerate"],
    r#"class Reading:
    lines = name = None
    number = number_in_file = 0

    @staticmethod
    def start(lines):
        Reading.close()
        Reading.lines = lines
        return lines

    @staticmethod
    def close():
        if Reading.lines:
            Reading.lines.close()

    @staticmethod
    def counted(name, lines):
        Reading.name, Reading.number_in_file = name, 0
        for Reading.number_in_file, line in enumerate(lines, 1):
            Reading.number += 1
            yield line


"#,
);

const READ: &Helper = &Helper::new(
    "lines_of",
    &["sys", "open_reader"],
    r#"def lines_of(names, encoding=None, errors=None):
    Reading.number = 0
    if not names:
        yield from Reading.counted("<stdin>", sys.stdin)
    for name in names:
        if name == "-":
            yield from Reading.counted("<stdin>", sys.stdin)
        else:
            yield from Reading.counted(name, open_reader(name, encoding=encoding, errors=errors))


"#,
);

const EDIT: &Helper = &Helper::new(
    "lines_to_edit",
    &[
        "sys",
        "contextlib",
        "open_reader",
        "open_writer",
        "copy_file",
    ],
    r#"def lines_to_edit(names, backup="", encoding=None, errors=None):
    Reading.number = 0
    if not names:
        yield from Reading.counted("<stdin>", sys.stdin)
    for name in names:
        if name == "-":
            yield from Reading.counted("<stdin>", sys.stdin)
            continue
        lines = open_reader(name, encoding=encoding, errors=errors).readlines()
        if backup:
            copy_file(name, f"{name}{backup}", overwrite=True)
        with open_writer(name, encoding=encoding, errors=errors) as new, contextlib.redirect_stdout(new):
            yield from Reading.counted(name, lines)


"#,
);

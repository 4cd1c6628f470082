//! The rules for a file's mode: `stat`, `chmod`, and the functions of the module `stat`.

use super::rule::{Rule, Written};
use crate::fix::call_site::Obstacle;
use crate::fix::helpers::Helper;
use crate::fix::template::CallTemplate;
use crate::syntax::Constant;

const USE_SET_MODE: &str = "use `set_mode(path, mode)`";
const USE_BITS: &str = "test the mode's bits with `&`";

pub const RULES: &[Rule] = &[
    Rule {
        names: "os.stat Path.stat",
        params: "path",
        help: "read its `st_size` or `st_mode`, or use `file_info(path)`",
        write: |rewriter, site| {
            // The helper would not print, compare or unpack as Python's result does.
            let reads_field = [".st_", "\"st_", "'st_"]
                .iter()
                .any(|it| rewriter.text.contains(it));
            let path = site.get("path").map(|it| it.span);
            let is_statement = rewriter.statement.is_some_and(|call| {
                let given = call.args.first().map(|it| it.span);
                call.callee.last_name() == "stat" && (given.is_none() || given == path)
            });
            match reads_field || is_statement {
                true => Ok(CallTemplate::new("stat_result($path)").with(STAT_RESULT)),
                false => Err(Obstacle::WholeStatus),
            }
        },
    },
    Rule {
        names: "os.chmod Path.chmod",
        params: "path mode",
        help: USE_SET_MODE,
        write: |_, site| {
            // `st_mode` also holds the kind of file, which `chmod` passes over.
            let mode = match site.constant("mode") {
                Some(Constant::Int(..=0o7777)) => "$mode",
                _ => "$(mode) & 0o7777",
            };
            Ok(CallTemplate::returning(
                format!("set_mode($path, {mode})"),
                "None",
            ))
        },
    },
    Rule {
        names: "shutil.copymode",
        params: "src dst",
        help: USE_SET_MODE,
        write: |_, _| {
            let text = "set_mode($dst, shell_stat($src).mode)".to_owned();
            Ok(CallTemplate::returning(text, "None"))
        },
    },
    Rule {
        names: "stat.S_IMODE",
        params: "mode",
        help: USE_BITS,
        write: |_, _| bits("0o7777"),
    },
    Rule {
        names: "stat.S_IFMT",
        params: "mode",
        help: USE_BITS,
        write: |_, _| bits("0o170000"),
    },
    Rule {
        names: "stat.S_ISDIR",
        params: "mode",
        help: USE_BITS,
        write: |_, _| bits("0o170000 == 0o040000"),
    },
    Rule {
        names: "stat.S_ISREG",
        params: "mode",
        help: USE_BITS,
        write: |_, _| bits("0o170000 == 0o100000"),
    },
    Rule {
        names: "stat.S_ISLNK",
        params: "mode",
        help: USE_BITS,
        write: |_, _| bits("0o170000 == 0o120000"),
    },
    Rule {
        names: "stat.filemode",
        params: "mode",
        help: USE_BITS,
        write: |_, _| Ok(CallTemplate::new("filemode($mode)").with(FILEMODE).pure()),
    },
];

fn bits(mask: &str) -> Written {
    Ok(CallTemplate::new(format!("($(mode) & {mask})")).pure())
}

const STAT_RESULT: &Helper = &Helper::new(
    "stat_result",
    &["shell_stat", "file_info", "NotImplementedError"],
    r#"class stat_result:
    def __init__(self, path):
        found = shell_stat(path)
        if found.kind == "other":
            raise NotImplementedError(f"{path} is neither a file nor a folder")
        self.st_mode = found.mode | (0o040000 if found.kind == "dir" else 0o100000)
        self.st_size = file_info(path).size


"#,
);

const FILEMODE: &Helper = &Helper::new(
    "filemode",
    &["enumerate"],
    r#"def filemode(mode):
    letters = [letter if mode & (0o400 >> at) else "-" for at, letter in enumerate("rwxrwxrwx")]
    for bit, at, letter in [(0o4000, 2, "s"), (0o2000, 5, "s"), (0o1000, 8, "t")]:
        if mode & bit:
            letters[at] = letter if letters[at] == "x" else letter.upper()
    return "?pc?d?b?-?l?s???"[mode >> 12] + "".join(letters)


"#,
);

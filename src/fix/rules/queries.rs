//! The rules for looking at the tree: tests, sizes, listings, globs and walks.

use super::rule::{Rule, Written};
use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::helpers;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;

const USE_EXISTS: &str = "use `exists(path)`";
const USE_INFO: &str = "use `file_info(path).size`";
const USE_LIST: &str = "use `list_dir(path)`";
const USE_FIND: &str = "use `find_files(pattern, root)`";

pub const RULES: &[Rule] = &[
    Rule {
        names: "os.path.exists Path.exists",
        params: "path",
        help: USE_EXISTS,
        write: |_, _| Ok(CallTemplate::new("exists($path)")),
    },
    Rule {
        names: "os.path.isfile Path.is_file",
        params: "path * follow_symlinks?",
        help: USE_EXISTS,
        write: |_, site| is_kind(site, "file"),
    },
    Rule {
        names: "os.path.isdir Path.is_dir",
        params: "path * follow_symlinks?",
        help: USE_EXISTS,
        write: |_, site| is_kind(site, "dir"),
    },
    Rule {
        names: "os.path.islink Path.is_symlink",
        params: "path",
        help: USE_EXISTS,
        write: |_, _| Ok(CallTemplate::new(r#"exists($path, kind="link")"#)),
    },
    Rule {
        names: "os.path.lexists",
        params: "path",
        help: USE_EXISTS,
        write: |_, _| {
            Ok(CallTemplate::new(
                r#"(exists($path, kind="link") or exists($path))"#,
            ))
        },
    },
    Rule {
        names: "os.path.getsize os.stat().st_size Path.stat().st_size",
        params: "filename",
        help: USE_INFO,
        write: |_, _| Ok(CallTemplate::new("file_info($filename).size")),
    },
    Rule {
        names: "Path.resolve",
        params: "path",
        help: "use `os.path.abspath(path)`",
        write: |rewriter, _| {
            let text = match rewriter.facts.changes_folder {
                true => "resolve(Path($path))",
                false => "resolve($path)",
            };
            Ok(CallTemplate::new(text).with(helpers::RESOLVE))
        },
    },
    Rule {
        names: "os.path.realpath",
        params: "filename",
        help: "use `os.path.abspath(path)`",
        write: |_, _| Ok(CallTemplate::new("str(resolve(Path($filename)))").with(helpers::RESOLVE)),
    },
    Rule {
        names: "os.listdir",
        params: "path?",
        help: USE_LIST,
        write: |rewriter, site| Ok(CallTemplate::new(names_in(rewriter, site))),
    },
    Rule {
        names: "os.scandir",
        params: "path?",
        help: USE_LIST,
        write: |rewriter, site| {
            let folder = if site.is_set("path") {
                "$=path"
            } else {
                r#"".""#
            };
            let names = names_in(rewriter, site);
            // The list is made at once, since the loop may assign to the folder's variable.
            Ok(CallTemplate::new(format!(
                "(_ for _ in [os.DirEntry(os.path.join({folder}, _)) for _ in {names}])"
            )))
        },
    },
    Rule {
        names: "Path.iterdir",
        params: "path",
        help: USE_LIST,
        write: |_, _| {
            Ok(CallTemplate::new(
                "iter([$(path) / _ for _ in list_dir($path)])",
            ))
        },
    },
    Rule {
        names: "os.walk",
        params: "top topdown? * followlinks?",
        help: "use `walk(root)`",
        write: walk,
    },
    Rule {
        names: "Path.walk",
        params: "top top_down?",
        help: "use `walk(root)`",
        write: |rewriter, site| {
            let order = site.forward_flag("top_down", true, "topdown", true);
            let folder = rewriter.for_program("top", "_[0]");
            Ok(CallTemplate::new(format!(
                "((Path({folder}), _[1], _[2]) for _ in walk($top{order}))"
            )))
        },
    },
    Rule {
        names: "glob.glob",
        params: "pathname * recursive?",
        help: USE_FIND,
        write: |rewriter, site| Ok(CallTemplate::new(glob(rewriter, site))),
    },
    Rule {
        names: "glob.iglob",
        params: "pathname * recursive?",
        help: USE_FIND,
        write: |rewriter, site| Ok(CallTemplate::new(format!("iter({})", glob(rewriter, site)))),
    },
    Rule {
        names: "Path.glob",
        params: "path pattern",
        help: USE_FIND,
        write: |rewriter, site| Ok(path_glob(rewriter, &pattern(site, "pattern", ""))),
    },
    Rule {
        names: "Path.rglob",
        params: "path pattern",
        help: USE_FIND,
        write: |rewriter, site| Ok(path_glob(rewriter, &pattern(site, "pattern", "**/"))),
    },
];

fn is_kind(site: &CallSite<'_>, kind: &str) -> Written {
    let test = format!(r#"exists($path, kind="{kind}")"#);
    Ok(CallTemplate::new(
        match site.flag("follow_symlinks", true) {
            Some(true) => test,
            Some(false) => format!(r#"({test} and not exists($path, kind="link"))"#),
            None => return Err(Obstacle::NotLiteral("`follow_symlinks`")),
        },
    ))
}

fn names_in(rewriter: &Rewriter<'_>, site: &CallSite<'_>) -> &'static str {
    match (site.is_set("path"), rewriter.facts.changes_folder) {
        (true, _) => "list_dir($path)",
        (false, true) => "list_dir(cwd)",
        (false, false) => "list_dir()",
    }
}

fn walk<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    if site.flag("followlinks", false) != Some(false) {
        return Err(Obstacle::FollowsLinks);
    }
    let order = site.forward_flag("topdown", true, "topdown", true);
    let (steps, folder) = (
        format!("walk($top{order})"),
        rewriter.for_program("top", "_[0]"),
    );
    Ok(CallTemplate::new(match rewriter.facts.changes_folder {
        true => format!("(({folder}, _[1], _[2]) for _ in {steps})"),
        false => steps,
    }))
}

fn glob(rewriter: &Rewriter<'_>, site: &CallSite<'_>) -> String {
    let like = match site.flag("recursive", false) {
        Some(false) => r#""glob""#,
        Some(true) => r#""recursive-glob""#,
        None => r#""recursive-glob" if $(recursive) else "glob""#,
    };
    if !rewriter.facts.changes_folder {
        return format!("find_files($pathname, like={like})");
    }
    // `**` lists the folder that it starts from only if the pattern names that.
    let found = rewriter.for_program("pathname", "_");
    format!(r#"[{found} for _ in find_files($pathname, cwd, like={like}) if {found}]"#)
}

fn path_glob(rewriter: &Rewriter<'_>, pattern: &str) -> CallTemplate {
    let paths = format!(r#"find_files({pattern}, $path, like="pathlib")"#);
    CallTemplate::new(match rewriter.facts.changes_folder {
        true => format!(
            "iter([Path({}) for _ in {paths}])",
            rewriter.for_program("path", "_")
        ),
        false => format!("map(Path, {paths})"),
    })
}

/// A glob with `prefix` before it.
fn pattern(site: &CallSite<'_>, name: &str, prefix: &str) -> String {
    let is_quotable = |text: &&str| !text.contains(|c: char| c.is_control() || "\"\\$".contains(c));
    match site
        .get(name)
        .and_then(|it| it.as_str())
        .filter(is_quotable)
    {
        _ if prefix.is_empty() => format!("${name}"),
        Some(text) => format!("\"{prefix}{text}\""),
        None => format!("\"{prefix}\" + $({name})"),
    }
}

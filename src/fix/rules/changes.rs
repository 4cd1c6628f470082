//! The rules for changing the tree: removals, new folders, moves and copies.

use super::rule::{Rule, Written};
use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::helpers::Helper;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;

const USE_DELETE: &str = "use `delete_file(path)` or `delete_dir(path, recursive=True)`";
const USE_MAKE: &str = "use `make_dir(path)`";
const USE_MOVE: &str = "use `move_file(source, target)`";
const USE_COPY: &str = "use `copy_file(source, target)`";

pub const RULES: &[Rule] = &[
    Rule {
        names: "os.remove os.unlink",
        params: "path",
        help: USE_DELETE,
        write: |_, _| returning_none("delete_file($path)".into()),
    },
    Rule {
        names: "Path.unlink",
        params: "path missing_ok?",
        help: USE_DELETE,
        write: |_, site| {
            let missing = site.forward_flag("missing_ok", false, "missing_ok", false);
            returning_none(format!("delete_file($path{missing})"))
        },
    },
    Rule {
        names: "os.rmdir Path.rmdir",
        params: "path",
        help: USE_DELETE,
        write: |_, _| returning_none("delete_dir($path)".into()),
    },
    Rule {
        names: "shutil.rmtree",
        params: "path ignore_errors?",
        help: USE_DELETE,
        write: |_, site| {
            let missing = site.forward_flag("ignore_errors", false, "missing_ok", false);
            returning_none(format!("delete_dir($path, recursive=True{missing})"))
        },
    },
    Rule {
        names: "os.mkdir",
        params: "path",
        help: USE_MAKE,
        write: |_, _| returning_none("make_dir($path, parents=False, exist_ok=False)".into()),
    },
    Rule {
        names: "os.makedirs",
        params: "name * exist_ok?",
        help: USE_MAKE,
        write: |rewriter, site| {
            let path = rewriter.for_tool("$name");
            returning_none(format!("make_dir({path}{})", exist_ok(site)))
        },
    },
    Rule {
        names: "Path.mkdir",
        params: "path * parents? exist_ok?",
        help: USE_MAKE,
        write: |_, site| {
            let parents = site.forward_flag("parents", false, "parents", true);
            returning_none(format!("make_dir($path{parents}{})", exist_ok(site)))
        },
    },
    Rule {
        names: "os.rename os.replace",
        params: "src dst",
        help: USE_MOVE,
        write: |rewriter, site| returning_none(rename(rewriter, site, "dst")),
    },
    Rule {
        names: "Path.rename Path.replace",
        params: "src target",
        help: USE_MOVE,
        write: |rewriter, site| {
            Ok(CallTemplate::returning(
                rename(rewriter, site, "target"),
                "Path($=target)",
            ))
        },
    },
    Rule {
        names: "shutil.move",
        params: "src dst",
        help: USE_MOVE,
        write: move_into,
    },
    Rule {
        names: "shutil.copy shutil.copy2",
        params: "src dst",
        help: USE_COPY,
        write: copy_into,
    },
    Rule {
        names: "shutil.copyfile",
        params: "src dst",
        help: USE_COPY,
        write: |rewriter, site| {
            // A copy would also take the source's mode, which this function leaves alone.
            let parents = rewriter.no_parents(site, "dst");
            Ok(CallTemplate::returning(
                format!(r#"write_file($dst, open_reader($src, "rb").read(){parents})"#),
                "$(dst)",
            ))
        },
    },
    Rule {
        names: "shutil.copytree",
        params: "src dst * ignore? dirs_exist_ok?",
        help: USE_COPY,
        write: |rewriter, site| {
            if site.is_set("ignore") {
                if rewriter.facts.changes_folder {
                    return Err(Obstacle::AfterChdir);
                }
                let merge = site.forward(&["dirs_exist_ok"]);
                let text = format!("copy_tree($src, $dst, $ignore{merge})");
                return Ok(CallTemplate::new(text).with(COPY_TREE));
            }
            let merge = site.forward_flag("dirs_exist_ok", false, "overwrite", false);
            Ok(CallTemplate::returning(
                format!("copy_file($src, $dst, recursive=True{merge})"),
                "$(dst)",
            ))
        },
    },
];

const COPY_TREE: &Helper = &Helper::new(
    "copy_tree",
    &["os", "copy_file", "exists", "list_dir", "make_dir"],
    r#"def copy_tree(src, dst, ignore, dirs_exist_ok=False):
    names = list_dir(src)
    left_out = ignore(os.fspath(src), names) if ignore else ()
    make_dir(dst, exist_ok=dirs_exist_ok)
    for name in names:
        if name in left_out:
            continue
        source, target = os.path.join(src, name), os.path.join(dst, name)
        if exists(source, kind="dir"):
            copy_tree(source, target, ignore, dirs_exist_ok)
        else:
            copy_file(source, target, overwrite=True)
    return dst


"#,
);

fn returning_none(text: String) -> Written {
    Ok(CallTemplate::returning(text, "None"))
}

fn exist_ok(site: &CallSite<'_>) -> String {
    site.forward_flag("exist_ok", false, "exist_ok", true)
}

/// A move that may be of a folder reaches all that is below it, which widens the footprint.
fn rename<'t>(rewriter: &Rewriter<'t>, site: &CallSite<'t>, target: &str) -> String {
    let is_file = rewriter.names_file(site, "src") || rewriter.names_file(site, target);
    let (recursive, parents) = (
        if is_file { "" } else { ", recursive=True" },
        rewriter.no_parents(site, target),
    );
    format!("move_file($src, ${target}, overwrite=True{recursive}{parents})")
}

fn move_into<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let is_file = rewriter.names_file(site, "src");
    if rewriter.names_file(site, "dst") || (is_file && site.is_backup("dst")) {
        return Ok(CallTemplate::returning(
            rename(rewriter, site, "dst"),
            "$(dst)",
        ));
    }
    // Python makes the missing parents of a folder that it moves, and never overwrites within one.
    let options = if is_file {
        "parents=False"
    } else {
        r#"recursive=True, parents=exists($src, kind="dir")"#
    };
    Ok(into_folder(
        rewriter,
        "move_file",
        &format!(r#", overwrite=not exists($dst, kind="dir"), {options}"#),
    ))
}

fn copy_into<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let options = format!(", overwrite=True{}", rewriter.no_parents(site, "dst"));
    if rewriter.names_file(site, "dst") || site.is_backup("dst") {
        return Ok(CallTemplate::returning(
            format!("copy_file($src, $dst{options})"),
            "$(dst)",
        ));
    }
    Ok(into_folder(rewriter, "copy_file", &options))
}

/// A call of a tool whose target may be a folder to put the source in, as `shutil` has it.
fn into_folder(rewriter: &Rewriter<'_>, tool: &str, options: &str) -> CallTemplate {
    let target = r#"os.path.join($=dst, Path($=src).name) if exists($dst, kind="dir") else $(dst)"#;
    let call = |target| format!("{tool}($src, {}{options})", rewriter.for_tool(target));
    CallTemplate::new(call(target))
        .or_for_value(format!("(lambda _: {} and _)({target})", call("_")))
}

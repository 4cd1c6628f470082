//! The rules for reading and writing a file's content: `open`, and its shorthands on `Path`.

use super::rule::{Rule, TEXT_OPTIONS, Written};
use crate::base::Diagnostic;
use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::facts::Callee;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;
use crate::kit::Grammar;
use crate::syntax::Constant;
use crate::syntax::ast::{Expr, ExprKind};
use crate::syntax::visit::{self, Visitor};

const OPEN: &str = "file mode? buffering? encoding? errors? newline?";
const USE_FILES: &str = "use `open_reader(path)` or `open_writer(path, mode)`";
const USE_READ: &str = "use `read_file(path)`";
const USE_WRITE: &str = "use `write_file(path, content)`";

pub const RULES: &[Rule] = &[
    Rule {
        names: "open Path.open",
        params: OPEN,
        help: USE_FILES,
        write: open,
    },
    Rule {
        names: "open().read() Path.open().read()",
        params: OPEN,
        help: USE_READ,
        write: open_and_read,
    },
    Rule {
        names: "open().write() Path.open().write()",
        params: OPEN,
        help: USE_WRITE,
        write: open_and_write,
    },
    Rule {
        names: "codecs.open",
        params: "file mode? encoding? errors?",
        help: USE_FILES,
        write: open_with_codec,
    },
    Rule {
        names: "Path.read_text",
        params: "file encoding? errors? newline?",
        help: USE_READ,
        write: read_text,
    },
    Rule {
        names: "Path.write_text",
        params: "file data encoding? errors? newline?",
        help: USE_WRITE,
        write: write_text,
    },
    Rule {
        names: "Path.write_bytes",
        params: "file data",
        help: USE_WRITE,
        write: write_text,
    },
    Rule {
        names: "Path.read_bytes",
        params: "file",
        help: USE_FILES,
        write: |rewriter, site| {
            rewriter.note_opened(site, "file");
            Ok(CallTemplate::new(r#"open_reader($file, "rb").read()"#))
        },
    },
    Rule {
        names: "Path.touch",
        params: "file * exist_ok?",
        help: "use `append_file(path, \"\")`",
        write: |rewriter, site| {
            let may_exist = site
                .flag("exist_ok", true)
                .ok_or(Obstacle::NotLiteral("`exist_ok`"))?;
            let (mode, parents) = (
                if may_exist { "ab" } else { "xb" },
                rewriter.no_parents(site, "file"),
            );
            Ok(CallTemplate::new(format!(
                r#"open_writer($file, "{mode}"{parents}).close()"#
            )))
        },
    },
];

/// Whether the mode writes, if that is known before the run.
fn writes(site: &CallSite<'_>) -> Option<bool> {
    let is_writing = |mode: &str| mode.contains(['w', 'a', 'x', '+']);
    match site.get("mode").map(|mode| &mode.kind) {
        None => Some(false),
        Some(ExprKind::Conditional(parts)) => {
            let (then, orelse) = (
                is_writing(parts[0].as_str()?),
                is_writing(parts[2].as_str()?),
            );
            (then == orelse).then_some(then)
        }
        Some(_) => site.text("mode").map(is_writing),
    }
}

/// The standard stream that the file is, if it is one.
fn stream(site: &CallSite<'_>) -> Option<&'static str> {
    match (site.constant("file")?, site.text("file"), writes(site)?) {
        (Constant::Int(0), _, false) | (_, Some("/dev/stdin"), false) => Some("sys.stdin"),
        (Constant::Int(1), _, true) | (_, Some("/dev/stdout"), true) => Some("sys.stdout"),
        (Constant::Int(2), _, true) | (_, Some("/dev/stderr"), true) => Some("sys.stderr"),
        _ => None,
    }
}

fn open_stream(site: &CallSite<'_>, stream: &str) -> Result<String, Obstacle> {
    let is_utf8 = |name: &str| matches!(&*name.to_lowercase(), "utf-8" | "utf8");
    let is_default = !site.is_set("encoding") || site.text("encoding").is_some_and(is_utf8);
    if !is_default || site.is_set("errors") || site.is_set("newline") {
        return Err(Obstacle::RecodedStream);
    }
    let is_binary = site.text("mode").is_some_and(|mode| mode.contains('b'));
    Ok(format!(
        "{stream}{}",
        if is_binary { ".buffer" } else { "" }
    ))
}

fn open<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    if let Some(stream) = stream(site) {
        return open_stream(site, stream).map(CallTemplate::new);
    }
    open_file(rewriter, site, &site.forward(TEXT_OPTIONS))
}

/// `codecs.open` leaves line endings as they are.
fn open_with_codec<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    match site.text("mode").or((!site.has("mode")).then_some("r")) {
        Some(mode) if !mode.contains('b') && site.is_set("encoding") => open_file(
            rewriter,
            site,
            &(site.forward(TEXT_OPTIONS) + r#", newline="""#),
        ),
        _ => Err(Obstacle::CodecMode),
    }
}

fn open_file<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>, options: &str) -> Written {
    let is_default = matches!(
        site.get("mode").map(Expr::as_str),
        None | Some(Some("r" | "w"))
    );
    let reads_text = site
        .text("mode")
        .is_none_or(|mode| !mode.contains('b') && mode.contains(['r', '+']));
    let bom = if reads_text { bom(rewriter) } else { "" };
    let arguments = format!(
        "$file{}{options}{bom}",
        if is_default { "" } else { ", $mode" }
    );
    let parents = rewriter.no_parents(site, "file");
    let (reader, writer) = (
        format!("open_reader({arguments})"),
        format!("open_writer({arguments}{parents})"),
    );
    rewriter.note_opened(site, "file");
    Ok(CallTemplate::new(match writes(site) {
        Some(true) => writer,
        Some(false) => reader,
        None => format!(r#"({writer} if set($mode) & set("wax+") else {reader})"#),
    }))
}

/// A program that looks for a byte order mark must be shown it.
fn bom(rewriter: &Rewriter<'_>) -> &'static str {
    if rewriter.facts.spells_mark {
        ", bom=True"
    } else {
        ""
    }
}

fn open_and_read<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let is_text = !site.has("mode") || matches!(site.text("mode"), Some("r" | "rt"));
    if !is_text {
        return Err(Obstacle::Chained);
    }
    read_text(rewriter, site)
}

fn read_text<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    if let Some(stream) = stream(site) {
        return Ok(CallTemplate::new(open_stream(site, stream)? + ".read()"));
    }
    rewriter.note_opened(site, "file");
    let options = site.forward(TEXT_OPTIONS) + bom(rewriter);
    Ok(CallTemplate::new(
        if site.is_set("errors") || site.is_set("newline") || rewriter.facts.spells_mark {
            format!("open_reader($file{options}).read()")
        } else {
            format!(r#"read_file($file{options}, like="open")"#)
        },
    ))
}

fn open_and_write<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let (Some(file), Some("w" | "wt" | "wb")) = (site.get("file"), site.text("mode")) else {
        return Err(Obstacle::Chained);
    };
    // Python empties the file before it computes the data, and `write_file` would do so after.
    let FileCalls { any, on_file, .. } = FileCalls::in_data(rewriter, site);
    if on_file {
        let message = "this file is emptied before it is read, as it would be in Python";
        let warning = Diagnostic::warning("emptied-first", file.span, message);
        rewriter.report(warning.with_help("read it into a variable on the line before"));
    }
    if any || site.is_set("errors") || stream(site).is_some() {
        return Err(Obstacle::Chained);
    }
    write_text(rewriter, site)
}

fn write_text<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    if FileCalls::in_data(rewriter, site).on_file {
        rewriter.note_opened(site, "file");
    }
    let options = site.forward(TEXT_OPTIONS) + rewriter.no_parents(site, "file");
    rewriter.note_opened(site, "file");
    Ok(if site.is_set("errors") {
        // The data is computed first, as an argument.
        CallTemplate::new(format!(
            "(lambda _: open_writer($file{options}).write(_))($data)"
        ))
    } else {
        CallTemplate::returning(format!("write_file($file, $data{options})"), "len($data)")
    })
}

/// Finds the calls in an expression that may touch files.
struct FileCalls<'r, 't> {
    rewriter: &'r Rewriter<'t>,
    file: &'t str,
    any: bool,
    /// Whether one of them plainly reads `file`.
    on_file: bool,
}

impl<'r, 't> FileCalls<'r, 't> {
    fn in_data(rewriter: &'r Rewriter<'t>, site: &CallSite<'t>) -> Self {
        let file = site
            .get("file")
            .map_or("", |file| rewriter.source(file.span));
        let mut calls = Self {
            rewriter,
            file,
            any: false,
            on_file: false,
        };
        site.get("data")
            .into_iter()
            .for_each(|data| calls.expr(data));
        calls
    }
}

impl<'t> Visitor<'t> for FileCalls<'_, 't> {
    fn expr(&mut self, expr: &'t Expr) {
        if let Some(call) = expr.as_call() {
            if let Some(Callee {
                params, receiver, ..
            }) = self.rewriter.facts.callee(call, "")
            {
                let path = receiver
                    .or(call.args.first())
                    .map(|path| self.rewriter.source(path.span));
                self.any = true;
                self.on_file |= params.0.starts_with("file") && path == Some(self.file);
            } else if call.callee.as_name().is_some() {
                let meaning = self.rewriter.facts.meaning(&call.callee);
                self.any |= !meaning
                    .is_some_and(|it| it.contains('.') || Grammar::standard().has_builtin(&it));
            }
        }
        visit::walk_expr(self, expr);
    }
}

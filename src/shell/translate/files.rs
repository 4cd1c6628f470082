//! `mv`, `cp`, `rm`, `rmdir`, `mkdir`, `touch` and `chmod`.

use super::options::{Known, Options, unknown};
use super::text::{Arg, last_name, list};
use super::{Refusal, Result, Translator, python};
use crate::base::modes::ModeChange;

const FORCE: (&str, &str) = ("f", "force");
const PARENTS: (&str, &str) = ("p", "parents");
const RECURSIVE: (&str, &str) = ("rR", "recursive");
const VERBOSE: (&str, &str) = ("v", "verbose");
const TRANSFER: [(&str, &str); 5] = [
    FORCE,
    VERBOSE,
    ("n", "no-clobber"),
    ("t", "target-directory"),
    ("T", "no-target-directory"),
];

fn is_dots(arg: &Arg) -> bool {
    arg.known()
        .is_some_and(|path| matches!(last_name(path), "" | "." | ".."))
}

impl Translator<'_> {
    /// Translates the command, if it is one of these.
    pub(super) fn file_command(&mut self, tool: &str, args: &[Arg]) -> Option<Result<()>> {
        Some(match tool {
            "rm" => self.rm(args),
            "rmdir" => self.rmdir(args),
            "mkdir" => self.mkdir(args),
            "touch" => self.touch(args),
            "chmod" => self.chmod(args),
            "mv" | "cp" => self.transfer(tool, args),
            _ => return None,
        })
    }

    fn with_operands(&mut self, tool: &str, args: &[Arg], known: &Known) -> Result<Options> {
        let options = self.options(tool, args, known)?;
        if options.operands.is_empty() && !(tool == "rm" && options.has('f')) {
            return Err(Refusal::of(format!("`{tool}` without a file")));
        }
        Ok(options)
    }

    /// The paths of entries that a command takes as they are, without following a link.
    fn entries(&mut self, tool: &str, args: &[Arg]) -> Result<String> {
        if tool != "cp" && args.iter().any(is_dots) {
            return Err(Refusal::of(format!("`{tool}` of `.`, `..` or `/`")));
        }
        let items = self.path_items(args)?;
        for (arg, item) in args.iter().zip(&items) {
            if matches!(arg, Arg::One(text) if text.ends_in_slash()) {
                self.code.run("sh_unlinked", format!("[{item}]"));
            }
        }
        Ok(list(&items))
    }

    /// The shell stays in its folder when that is moved or removed, and a path does not.
    fn guard_here(&mut self, taken: &[Arg]) {
        let may_hold_here = |arg: &Arg| {
            let start = match arg {
                Arg::One(text) if text.known().is_none() => return !self.shell.here.is_empty(),
                Arg::One(text) => text.start(),
                Arg::Many(matches) => &matches.pattern,
            };
            start.starts_with('/') || start.split('/').any(|name| name == "..")
        };
        if taken.iter().any(may_hold_here) {
            self.code
                .run("sh_folder", python::string(&self.rooted(".")));
        }
    }

    fn rm(&mut self, args: &[Arg]) -> Result<()> {
        let options = self.with_operands("rm", args, &[FORCE, RECURSIVE, VERBOSE])?;
        if options.has('r') && options.has('v') {
            return Err(unknown("rm", "-rv"));
        }
        let paths = self.entries("rm", &options.operands)?;
        let helper = if options.has('r') { "sh_rm_r" } else { "sh_rm" };
        self.code.command(
            helper,
            paths + &options.keywords(&[('f', "force"), ('v', "verbose")]),
        );
        if options.has('r') {
            self.guard_here(&options.operands);
        }
        Ok(())
    }

    fn rmdir(&mut self, args: &[Arg]) -> Result<()> {
        let options = self.with_operands("rmdir", args, &[PARENTS])?;
        let paths = self.entries("rmdir", &options.operands)?;
        self.code.command("sh_rmdir", paths);
        if options.has('p') {
            let is_plain =
                |path: &&str| path.split('/').all(|name| !matches!(name, "" | "." | ".."));
            let path = match &options.operands[..] {
                [only] => only.known().map(|path| path.trim_end_matches('/')),
                _ => None,
            };
            let path = path
                .filter(is_plain)
                .ok_or_else(|| unknown("rmdir", "-p"))?;
            for (slash, _) in path.rmatch_indices('/') {
                let (mark, parent) = (self.code.mark(), self.rooted(&path[..slash]));
                self.code
                    .command("sh_rmdir", list(&[python::string(&parent)]));
                self.code.only_after(mark, true);
            }
        }
        self.guard_here(&options.operands);
        Ok(())
    }

    fn mkdir(&mut self, args: &[Arg]) -> Result<()> {
        let options = self.with_operands("mkdir", args, &[PARENTS])?;
        let paths = self.paths(&options.operands)?;
        self.code
            .command("sh_mkdir", paths + &options.keywords(&[('p', "parents")]));
        Ok(())
    }

    fn touch(&mut self, args: &[Arg]) -> Result<()> {
        let options = self.with_operands("touch", args, &[])?;
        if options.operands.iter().any(|arg| arg.known() == Some("-")) {
            return Err(unknown("touch", "-"));
        }
        let paths = self.paths(&options.operands)?;
        self.code.command("sh_touch", paths);
        Ok(())
    }

    fn chmod(&mut self, args: &[Arg]) -> Result<()> {
        // `-x` is a mode. chmod then fails if the umask keeps it from taking the bit from everyone.
        let bit = |letter| Some(0o111 << "xwr".find(letter)?);
        let gone = args.first().and_then(Arg::known).and_then(|word| {
            let bits = word.strip_prefix('-')?.chars().map(bit);
            bits.reduce(|all: Option<u32>, one| Some(all? | one?))?
        });
        let (dashed, args) = args.split_at(usize::from(gone.is_some()));
        let known: &Known = if gone.is_some() {
            &[]
        } else {
            &[("R", "recursive")]
        };
        let options = self.with_operands("chmod", args, known)?;
        let words = [dashed, &options.operands].concat();
        let [mode, files @ ..] = &words[..] else {
            return Err(Refusal::of("`chmod` without a file"));
        };
        let mode = mode
            .known()
            .filter(|mode| !files.is_empty() && ModeChange::parse(mode).is_some());
        let mode = mode.ok_or_else(|| {
            Refusal::of("`chmod` with no file, or with more than permission bits")
        })?;
        let mut arguments = format!("{}, {}", python::string(mode), self.paths(files)?);
        arguments.extend(gone.map(|bits| format!(", gone={bits:#o}")));
        let helper = if options.has('R') {
            "sh_chmod_r"
        } else {
            "sh_chmod"
        };
        self.code.command(helper, arguments);
        Ok(())
    }

    fn transfer(&mut self, tool: &str, args: &[Arg]) -> Result<()> {
        let mut known = TRANSFER.to_vec();
        if tool == "cp" {
            known.extend([RECURSIVE, ("p", "preserve"), ("a", "archive")]);
        }
        let mut options = self.with_operands(tool, args, &known)?;
        let is_recursive = options.has('r') || options.has('a');
        for (clashes, pair) in [
            (options.has('n') && options.has('f'), "-fn"),
            (options.has('t') && options.has('T'), "-tT"),
            (options.has('v') && is_recursive, "-rv"),
        ] {
            if clashes {
                return Err(unknown(tool, pair));
            }
        }
        let target = options.folder.take().or_else(|| options.operands.pop());
        let target = target.filter(|_| !options.operands.is_empty());
        let target = target.ok_or_else(|| Refusal::of(format!("`{tool}` with only one word")))?;
        let pairs = self.pairs(tool, &options, &target)?;
        let mut keywords = options.keywords(&[('n', "keep"), ('v', "verbose")]);
        if is_recursive {
            keywords += ", recursive=True";
        }
        if options.has('p') || options.has('a') {
            keywords += ", preserve=True";
        }
        self.code.command(&format!("sh_{tool}"), pairs + &keywords);
        if tool == "mv" {
            self.guard_here(&options.operands);
        }
        Ok(())
    }

    /// An expression for each source with its new path. Where the words tell whether the target is
    /// a folder, it does not ask the files, so that the footprint has only the paths that are meant.
    fn pairs(&mut self, tool: &str, options: &Options, target: &Arg) -> Result<String> {
        let sources = self.entries(tool, &options.operands)?;
        let text = self.single(target);
        let path = self.path(&text)?;
        if options.has('T') || options.operands.iter().any(is_dots) {
            // `cp -r a/. b` fills `b` itself.
            let is_parent = |arg: &Arg| {
                arg.known()
                    .is_some_and(|path| last_name(path) != "." && is_dots(arg))
            };
            return match &options.operands[..] {
                [only @ Arg::One(_)] if !is_parent(only) && !options.has('t') => {
                    self.code.run("sh_unlinked", format!("[{path}]"));
                    Ok(format!("[({}, {path})]", &sources[1..sources.len() - 1]))
                }
                _ => Err(Refusal::of(format!(
                    "this use of `{tool}` with `-T`, `.` or `..`"
                ))),
            };
        }
        let is_folder = options.has('t') || options.operands.len() > 1 || is_dots(target);
        let helper = if is_folder { "sh_into" } else { "sh_to" };
        Ok(self
            .code
            .call(helper, format!("\"{tool}\", {sources}, {path}")))
    }
}

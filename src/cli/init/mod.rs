//! `scantpy init`: adds the MCP server and the hook to a project's settings for each host, or takes
//! them out. Every other byte of those files stays.

mod entries;
mod json;

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

use jsonc_parser::ast;
use serde_json::Value;

use self::entries::Found;
pub use self::entries::{ENTRIES, Entry, Kind, flag_value};
use super::options::Root;
use super::{Exit, console, usage};
use crate::engine::Kit;
use crate::hosts::{Host, Problem, parse_json};

const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(clap::Args)]
pub struct Args {
    /// A host to set up; repeat it for more [default: those that are found]
    #[arg(long, value_enum, value_delimiter = ',')]
    host: Vec<Host>,
    /// Take scantpy out of the settings, of all hosts unless --host names some
    #[arg(long, conflicts_with = "kit")]
    remove: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// The kit for the server and the hook, in place of `edit`
    #[arg(long)]
    kit: Option<String>,
    /// One of that kit's modes, in place of its first
    #[arg(long, value_name = "NAME", requires = "kit")]
    mode: Option<String>,
    #[command(flatten)]
    root: Root,
}

/// One settings file, before and after. `None` is a file that does not exist.
struct Revision {
    name: &'static str,
    mark: &'static str,
    old: Option<String>,
    new: Option<String>,
    /// What the file is to hold, and what of that was added or removed.
    wanted: Vec<&'static str>,
    done: Vec<&'static str>,
    /// Whether it keeps an entry whose kit or mode is not the one asked for.
    has_other_kit: bool,
}

pub fn run(args: &Args) -> Exit {
    let kit = Kit::load(args.kit.as_deref().unwrap_or("edit"), &args.root.root)?;
    let kit = args
        .mode
        .iter()
        .try_fold(kit, |kit, it| kit.with_mode(it))?;
    let hosts = match &args.host[..] {
        [] if args.remove => Host::ALL.to_vec(),
        [] => Some(found(kit.root()))
            .filter(|found| !found.is_empty())
            .unwrap_or(vec![Host::Claude]),
        named => named.to_vec(),
    };
    // All files are read before any is written, so that a broken one stops everything.
    let revisions = ENTRIES
        .chunk_by(|a, b| a.file == b.file)
        .filter(|entries| hosts.contains(&entries[0].host))
        .map(|entries| {
            revise(entries, kit.root(), args)
                .map_err(|problem| usage(problem.of(entries[0].file.as_ref())))
        });
    let revisions = revisions.collect::<Result<Vec<_>, _>>()?;
    let (verb, place) = match (args.remove, args.dry_run) {
        (false, false) => ("added", "to"),
        (false, true) => ("would add", "to"),
        (true, false) => ("removed", "from"),
        (true, true) => ("would remove", "from"),
    };
    for revision in &revisions {
        let name = revision.name;
        if !revision.done.is_empty() {
            console::print_diff(&revision.diff())?;
            if !args.dry_run {
                revision
                    .write(kit.root())
                    .map_err(|why| usage(Problem::Unwritable(why).of(name.as_ref())))?;
            }
            console::say(&format!(
                "{verb} {} {place} {name}",
                revision.done.join(" and ")
            ));
        } else if !args.remove {
            console::say(&format!(
                "{name} has {} already, and is left as it is",
                revision.wanted.join(" and ")
            ));
        }
    }
    let with_other_kit = revisions.iter().filter(|revision| revision.has_other_kit);
    let names: Vec<&str> = with_other_kit.map(|revision| revision.name).collect();
    if !names.is_empty() {
        let named = args
            .host
            .iter()
            .map(|it| format!(" --host {}", it.command()));
        console::note(&format!(
            "another kit or mode stays in {}; to change it, run `scantpy init --remove{}` and then this command again",
            names.join(" and "),
            named.collect::<String>()
        ));
    }
    let is_unchanged = revisions.iter().all(|revision| revision.done.is_empty());
    if args.remove && is_unchanged {
        console::say("the project's settings do not name scantpy, so there is nothing to remove");
    } else if !args.remove && !args.dry_run && !is_unchanged {
        hosts
            .iter()
            .for_each(|host| console::note(next_step(*host)));
    }
    Ok(ExitCode::SUCCESS)
}

fn next_step(host: Host) -> &'static str {
    match host {
        Host::Claude => "start Claude Code anew in this folder, and say yes to the MCP server",
        Host::Codex => {
            "start Codex anew in this folder, trust the folder, and trust the hook under /hooks"
        }
        Host::Gemini => "start Gemini CLI anew in this folder, and trust the folder",
    }
}

/// The hosts that are installed, or that have settings in the project or for the user.
pub fn found(project: &Path) -> Vec<Host> {
    let has_settings = |host: &Host| {
        [host.user_folder(), Some(host.folder_in(project))]
            .iter()
            .flatten()
            .any(|folder| folder.is_dir())
    };
    Host::ALL
        .into_iter()
        .filter(|host| has_settings(host) || on_path(host.command()).is_some())
        .collect()
}

/// Where a shell finds a command.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    let folders = env::split_paths(&path).filter(|folder| folder.is_absolute());
    folders
        .map(|folder| folder.join(name))
        .find(|file| file.is_file())
}

/// The bare name if `PATH` has it, since a team shares these files, and else this binary's path.
fn own_command() -> String {
    match env::current_exe() {
        Ok(path) if on_path("scantpy").is_none() => path.display().to_string(),
        _ => "scantpy".to_owned(),
    }
}

fn revise(entries: &[Entry], root: &Path, args: &Args) -> Result<Revision, Problem> {
    let mut revision = Revision::read(root, entries[0].file)?;
    let named = [("--kit", &args.kit), ("--mode", &args.mode)].into_iter();
    let flags = named.filter_map(|(flag, value)| Some([flag, value.as_deref()?]));
    let flags: Vec<&str> = flags.flatten().collect();
    for entry in entries {
        let what = if entry.kind == Kind::Server {
            "the MCP server"
        } else {
            "the hook"
        };
        revision.wanted.push(what);
        let mut settings = parse(entry, revision.new.as_deref())?;
        let kept = entry.find(&settings);
        let takes_kit = !matches!(entry.kind, Kind::Helper(..));
        if let (Some(kit), Some(Found { words, .. }), true) = (&args.kit, &kept, takes_kit) {
            revision.has_other_kit |= flag_value(words, "--kit").unwrap_or("edit") != kit
                || flag_value(words, "--mode") != args.mode.as_deref();
        }
        // A removal goes on while there is an entry, since a file may have several.
        while entry.find(&settings).is_some() == args.remove {
            revision.new = match entry.find(&settings) {
                Some(found) => entry.remove(revision.new.as_deref().unwrap_or(""), &found)?,
                None => Some(entry.add(revision.new.as_deref(), &own_command(), &flags)?),
            };
            revision.done.push(what);
            settings = parse(entry, revision.new.as_deref()).map_err(|problem| {
                if entry.is_toml() {
                    entry.misshapen()
                } else {
                    problem
                }
            })?;
            if !args.remove {
                break;
            }
        }
    }
    revision.wanted.dedup();
    revision.done.dedup();
    Ok(revision)
}

fn parse(entry: &Entry, text: Option<&str>) -> Result<Value, Problem> {
    let text = text.unwrap_or("");
    if entry.is_toml() {
        return toml::from_str(text).map_err(|why| Problem::Toml(why.into()));
    }
    Ok(parse_json(text)?.map_or(Value::Null, |top| ast::Value::Object(top).into()))
}

impl Revision {
    fn read(root: &Path, name: &'static str) -> Result<Self, Problem> {
        let path = root.join(name);
        if path.symlink_metadata().is_ok() && !path.is_file() {
            return Err(Problem::NotAFile);
        }
        let text = match fs::read_to_string(path) {
            Ok(text) if !text.contains('\0') => Some(text),
            Err(why) if why.kind() == io::ErrorKind::NotFound => None,
            Err(why) if why.kind() != io::ErrorKind::InvalidData => {
                return Err(Problem::Unreadable(why));
            }
            _ => return Err(Problem::NotText),
        };
        let is_marked = text
            .as_ref()
            .is_some_and(|text| text.starts_with(BYTE_ORDER_MARK));
        let mark = if is_marked { BYTE_ORDER_MARK } else { "" };
        let old = text.map(|text| text[mark.len()..].to_owned());
        Ok(Self {
            name,
            mark,
            new: old.clone(),
            old,
            wanted: Vec::new(),
            done: Vec::new(),
            has_other_kit: false,
        })
    }

    fn diff(&self) -> String {
        let label = |text: &Option<String>, side| {
            text.as_ref()
                .map_or("/dev/null".to_owned(), |_| format!("{side}/{}", self.name))
        };
        let [old, new] = [&self.old, &self.new].map(|text| text.as_deref().unwrap_or(""));
        crate::base::hunks::unified([&label(&self.old, "a"), &label(&self.new, "b")], old, new)
    }

    fn write(&self, root: &Path) -> io::Result<()> {
        let path = root.join(self.name);
        let folder = path.parent().unwrap_or(root);
        match &self.new {
            Some(text) => {
                fs::create_dir_all(folder)?;
                crate::sys::replace_file(&path, self.mark.to_owned() + text)
            }
            // The file that a link leads to is not ours to delete.
            None if path.is_symlink() => crate::sys::replace_file(
                &path,
                if self.name.ends_with(".toml") {
                    ""
                } else {
                    "{}\n"
                },
            ),
            None => {
                fs::remove_file(&path)?;
                if folder != root {
                    // It stays if it holds anything else.
                    let _ = fs::remove_dir(folder);
                }
                Ok(())
            }
        }
    }
}

//! `scantpy doctor`: checks the hosts' settings, git and the sandbox, and says how to mend each.
//!
//! It reads the commands in the settings, and never runs them.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;
use serde_json::Value;

use super::init::{self, ENTRIES, Entry, Kind};
use super::options::Root;
use super::{Cli, Exit, console};
use crate::base::printable;
use crate::engine::Kit;
use crate::hosts::{self, Host, Rules, SettingsError};
use crate::sandbox::{self, Obstacle};

/// The first with `rev-parse --path-format`.
const OLDEST_GIT: [u32; 2] = [2, 31];
const APPARMOR_STEPS: &str = "
  sudo apt install apparmor-profiles
  sudo install -m 644 /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/
  sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict";

#[derive(clap::Args)]
pub struct Args {
    /// A host that must be set up; repeat it for more [default: check those that are found]
    #[arg(long, value_enum, value_delimiter = ',')]
    host: Vec<Host>,
    #[command(flatten)]
    root: Root,
}

enum Finding {
    Fine(String),
    /// Worth knowing, and no fault.
    Remark(String),
    Trouble(String),
}
use Finding::{Fine, Remark, Trouble};

pub fn run(args: &Args) -> Exit {
    let kit = Kit::load("pure", &args.root.root)?;
    let hosts = if args.host.is_empty() {
        init::found(kit.root())
    } else {
        args.host.clone()
    };
    let checked: Vec<_> = hosts
        .iter()
        .map(|host| check_host(*host, kit.root()).transpose())
        .collect();
    let is_optional = args.host.is_empty() && checked.iter().any(Option::is_some);
    let mut findings = Vec::new();
    for (host, checked) in hosts.iter().zip(checked) {
        let absent = format!(
            "not set up in {}; run `scantpy init --host {}`",
            kit.root().display(),
            host.command()
        );
        let found = match checked {
            Some(found) => found.unwrap_or_else(|error| vec![Trouble(error.to_string())]),
            None if is_optional => vec![Remark(absent)],
            None => vec![Trouble(absent)],
        };
        findings.extend(found.into_iter().map(|finding| (host.to_string(), finding)));
    }
    if hosts.is_empty() {
        findings.push(("hosts".to_owned(), Remark("none of Claude Code, Codex and Gemini CLI was found; install one, and run `scantpy init`".to_owned())));
    }
    findings.push(("git".to_owned(), check_git(kit.root())));
    findings.push(("sandbox".to_owned(), check_sandbox(kit.root())));
    for (subject, finding) in &findings {
        let (label, text) = match finding {
            Fine(text) => ("ok", text),
            Remark(text) => ("note", text),
            Trouble(text) => ("problem", text),
        };
        console::print(&format!(
            "{label:9}{subject}: {}\n",
            printable(text).trim_end().replace('\n', "\n         ")
        ))?;
    }
    Ok(ExitCode::from(u8::from(
        findings
            .iter()
            .any(|(_, finding)| matches!(finding, Trouble(_))),
    )))
}

/// `None` means that no file of the host's names scantpy.
fn check_host(host: Host, project: &Path) -> Result<Option<Vec<Finding>>, SettingsError> {
    let rules = Rules::of(host, &[project])?;
    let (mut findings, mut missing, mut present) = (Vec::new(), Vec::new(), 0);
    let mut other_copy = None;
    for entry in ENTRIES.iter().filter(|entry| entry.host == host) {
        let what = match entry.event() {
            None => "the MCP server".to_owned(),
            Some(_) if entry.watches_the_server() => "the hook for the server's tools".to_owned(),
            Some(event) => format!("the hook for {event}"),
        };
        let files = settings(host, entry.file, project)?;
        match files
            .iter()
            .find_map(|(file, settings)| Some((file, entry.find(settings)?)))
        {
            Some((file, found)) => {
                present += 1;
                other_copy = other_copy.or_else(|| another_copy(found.words.first()?, project));
                let fault = check_command(entry, &found.words, project);
                findings.extend(
                    fault.map(|fault| Trouble(format!("{what} in {} {fault}", file.display()))),
                );
            }
            None => missing.push(what),
        }
    }
    if present == 0 {
        return Ok(None);
    }
    if !missing.is_empty() {
        findings.push(Trouble(format!(
            "the settings lack {}; run `scantpy init --host {}`",
            missing.join(" and "),
            host.command()
        )));
    }
    findings.extend(switches(host, project)?.into_iter().map(Trouble));
    if findings.is_empty() {
        findings.push(Fine("the MCP server and the hook are set up".to_owned()));
    }
    findings.extend(other_copy.map(|copy| {
        Remark(format!(
            "the settings start {}, which is not this scantpy; upgrade it too",
            copy.display()
        ))
    }));
    let [python, moved] = ["python3 -c 1", "scantpy run -c 1"];
    if host != Host::Claude
        && (rules.object_to(python)
            || rules.object_to(moved)
            || rules.allowance(python) > rules.allowance(moved))
    {
        findings.push(Remark(
            "a rule covers python3 or scantpy, so the hook leaves such lines as they are"
                .to_owned(),
        ));
    }
    if host == Host::Codex {
        findings.push(Remark(
            "the hook runs once you have trusted it, under /hooks".to_owned(),
        ));
    }
    Ok(Some(findings))
}

/// A project's settings file, and those that can stand in for it.
fn settings(
    host: Host,
    name: &str,
    project: &Path,
) -> Result<Vec<(PathBuf, Value)>, SettingsError> {
    let shared = project.join(name);
    let own = host
        .user_folder()
        .zip(shared.file_name())
        .map(|(folder, name)| folder.join(name));
    let files = match name {
        ".mcp.json" => [
            Some(shared),
            env::home_dir().map(|home| home.join(".claude.json")),
            None,
        ],
        ".claude/settings.json" => [Some(shared.with_extension("local.json")), Some(shared), own],
        _ => [Some(shared), own, None],
    };
    let read = if name.ends_with(".toml") {
        hosts::read_toml
    } else {
        hosts::read_json
    };
    files
        .into_iter()
        .flatten()
        .map(|file| Ok((file.clone(), read(&file)?)))
        .collect()
}

/// The file that a command's first word starts.
fn locate(program: &str, project: &Path) -> Option<PathBuf> {
    if program.contains('/') {
        Some(project.join(program)).filter(|file| file.is_file())
    } else {
        init::on_path(program)
    }
}

/// A scantpy that the settings start in place of this one. An old one's hook defeats rules.
fn another_copy(program: &str, project: &Path) -> Option<PathBuf> {
    let file = locate(program, project).filter(|_| program.contains("scantpy"))?;
    (file.canonicalize().ok()? != env::current_exe().ok()?.canonicalize().ok()?).then_some(file)
}

/// Why an entry's command would not work.
fn check_command(entry: &Entry, words: &[String], project: &Path) -> Option<String> {
    // What the shell or the host fills in, or another program starts, is not known here.
    let program = words
        .first()
        .filter(|name| name.contains("scantpy") && !words.concat().contains(['$', '~']))?;
    if locate(program, project).is_none() {
        return Some(format!(
            "starts {program}, which is not found; put scantpy on PATH, or run `scantpy init --remove` and then `scantpy init`"
        ));
    }
    if let Err(error) = Cli::try_parse_from(words) {
        return Some(format!(
            "has wrong flags; mend them\n{}",
            error.to_string().lines().next()?
        ));
    }
    let value_of = |flag: &str| super::init::flag_value(words, flag);
    let host = entry.host.command();
    if entry.kind != Kind::Server && value_of("--host").unwrap_or("claude") != host {
        return Some(format!(
            "answers as for another host; give it `--host {host}`"
        ));
    }
    let kit = value_of("--kit")?;
    let file = project.join(kit);
    let kit = if file.is_file() { file.to_str()? } else { kit };
    Kit::load(kit, project)
        .and_then(|kit| value_of("--mode").into_iter().try_fold(kit, Kit::with_mode))
        .err()
        .map(|why| format!("names a kit that does not load: {why}"))
}

/// The settings that keep a hook from running, each with its cure.
fn switches(host: Host, project: &Path) -> Result<Vec<String>, SettingsError> {
    let (name, switch, off) = match host {
        Host::Claude => (".claude/settings.json", "/disableAllHooks", true),
        Host::Codex => (".codex/config.toml", "/features/hooks", false),
        Host::Gemini => (".gemini/settings.json", "/hooksConfig/enabled", false),
    };
    let files = settings(host, name, project)?;
    let first = |key: &str| {
        files
            .iter()
            .find_map(|(file, settings)| Some((file, settings.pointer(key)?)))
    };
    let mut troubles = Vec::new();
    if let Some((file, _)) = first(switch).filter(|(_, value)| **value == off) {
        troubles.push(format!(
            "hooks are off; take `{}` out of {}",
            switch[1..].replace('/', "."),
            file.display()
        ));
    }
    let prefix = "CLAUDE_CODE_SHELL_PREFIX";
    if host == Host::Claude
        && (first(&format!("/env/{prefix}")).is_some() || env::var_os(prefix).is_some())
    {
        troubles.push(format!(
            "{prefix} is set, so the hook moves nothing; unset it, or use only the MCP server"
        ));
    }
    let is_trusted = |(_, settings): &(PathBuf, Value)| {
        project.ancestors().any(|folder| {
            settings["projects"][&*folder.to_string_lossy()]["trust_level"] == "trusted"
        })
    };
    if host == Host::Codex && host.folder_in(project).is_dir() && !files.iter().any(is_trusted) {
        troubles.push(
            "it does not trust this folder yet, so it skips .codex; start it here, and say yes"
                .to_owned(),
        );
    }
    Ok(troubles)
}

fn check_git(root: &Path) -> Finding {
    let [major, minor] = OLDEST_GIT;
    let needed = format!("the git tools need {major}.{minor} or later; install that");
    let output = sandbox::process::find("git", root)
        .and_then(|git| Command::new(git).arg("--version").output().ok());
    let Some(output) = output else {
        return Trouble(format!("it is not on PATH, and {needed}"));
    };
    let said = String::from_utf8_lossy(&output.stdout);
    let version = said.split_whitespace().nth(2).unwrap_or("unknown");
    let numbers: Vec<u32> = version
        .split('.')
        .map_while(|number| number.parse().ok())
        .collect();
    if numbers[..] >= OLDEST_GIT[..] {
        Fine(format!("version {version}"))
    } else {
        Trouble(format!("its version is {version}, and {needed}"))
    }
}

fn check_sandbox(root: &Path) -> Finding {
    match sandbox::probe(root) {
        Ok(()) => Fine("bubblewrap runs commands over an overlay".to_owned()),
        Err(obstacle @ (Obstacle::NotLinux | Obstacle::NoOverlay(_))) => {
            Remark(obstacle.to_string())
        }
        Err(obstacle @ Obstacle::AppArmor(_)) => Trouble(format!("{obstacle}:{APPARMOR_STEPS}")),
        Err(obstacle) => Trouble(format!("a kit's command tools cannot run: {obstacle}")),
    }
}

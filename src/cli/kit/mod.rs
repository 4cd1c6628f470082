//! `scantpy kit`.

mod show;

use std::process::ExitCode;

use serde_json::{Value as Json, json};

use self::show::{describe, show};
use super::options::Root;
use super::{Exit, console};
use crate::base::printable;
use crate::engine::{Kit, prompt};
use crate::kit;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the built-in kits and the project's
    List(Shared),
    /// Show a kit's tools, scopes, limits and sandbox
    Show(Named),
    /// Load kits, with their saved programs, and report what is wrong
    Check {
        /// Built-in kits, ones in .scantpy/kits/, or files
        #[arg(default_value = "edit", value_name = "KIT")]
        kits: Vec<String>,
        #[command(flatten)]
        shared: Shared,
    },
    /// Start a kit's MCP servers outside the sandbox, store their tools beside it, and let runs start them
    Sync {
        /// A kit in .scantpy/kits/, or a file
        kit: String,
        #[command(flatten)]
        shared: Shared,
    },
    /// Print the text that teaches a model the kit
    Prompt {
        #[command(flatten)]
        named: Named,
        /// Whether to end with a sentence of strategy, in place of the kit's choice
        #[arg(long, value_parser = ["none", "principle"])]
        strategy: Option<String>,
    },
}

#[derive(clap::Args)]
pub struct Shared {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    root: Root,
}

#[derive(clap::Args)]
pub struct Named {
    /// A built-in kit, one in .scantpy/kits/, or a file
    #[arg(default_value = "edit")]
    kit: String,
    /// One of the kit's modes, in place of its first
    #[arg(long, value_name = "NAME")]
    mode: Option<String>,
    #[command(flatten)]
    shared: Shared,
}

impl Named {
    fn load(&self) -> Result<Kit, kit::KitError> {
        let kit = Kit::load(&self.kit, &self.shared.root.root)?;
        self.mode.iter().try_fold(kit, |kit, it| kit.with_mode(it))
    }
}

pub fn run(command: &Command) -> Exit {
    let (shared, (text, data)) = match command {
        Command::List(shared) => (shared, list(shared)),
        Command::Show(named) => (
            &named.shared,
            named.load().map(|kit| (show(&kit), describe(&kit)))?,
        ),
        Command::Check { kits, shared } => return check(kits, shared),
        Command::Sync { kit, shared } => {
            let report = Kit::sync(kit, &shared.root.root)?;
            (
                shared,
                (
                    report.trim_end().to_owned(),
                    json!({"schema": 1, "report": report}),
                ),
            )
        }
        Command::Prompt { named, strategy } => {
            let kit = named.load()?;
            let text = strategy.as_deref().map_or_else(
                || kit.prompt(),
                |name| prompt::prompt(&kit, kit::strategy(name).as_deref()),
            );
            (
                &named.shared,
                (text.clone(), json!({"schema": 1, "prompt": text})),
            )
        }
    };
    if shared.json {
        console::print_json(&data)
    } else {
        console::print(&format!("{}\n", printable(&text)))
    }
    .map(|()| ExitCode::SUCCESS)
}

/// Each kit is checked, whatever became of those before it.
fn check(names: &[String], shared: &Shared) -> Exit {
    let (mut faults, mut kits) = (Vec::new(), Vec::new());
    for name in names {
        let loaded = Kit::load(name, &shared.root.root);
        if let (Ok(kit), false) = (&loaded, shared.json) {
            let (tools, level) = (kit.signatures().len(), kit.reach());
            let text = format!("{} is ok: {tools} tools, up to level {level}\n", kit.name());
            console::print(&printable(&text))?;
        }
        let fault = loaded.err().map(|error| error.to_string());
        kits.push(json!({"kit": name, "valid": fault.is_none(), "error": fault}));
        faults.extend(fault);
    }
    let error = (!faults.is_empty()).then(|| faults.join("\n"));
    if shared.json {
        console::print_json(
            &json!({"schema": 1, "valid": error.is_none(), "error": error, "kits": kits}),
        )?;
    }
    match error {
        Some(error) => Err(kit::KitErrorKind::Invalid.because(error).into()),
        None => Ok(ExitCode::SUCCESS),
    }
}

/// A broken kit is listed with its fault, so that it cannot hide the others.
fn list(shared: &Shared) -> (String, Json) {
    let names = kit::names(&shared.root.root);
    let width = names
        .iter()
        .map(|name| name.chars().count())
        .max()
        .unwrap_or(0);
    let (lines, kits): (Vec<String>, Vec<Json>) = (names.iter())
        .map(|name| match Kit::load(name, &shared.root.root) {
            Ok(kit) => {
                let (level, description) = (kit.reach(), &kit.definition().description);
                (
                    format!("{name:width$}  level {level}  {description}")
                        .trim_end()
                        .to_owned(),
                    json!({"name": name, "level": level, "description": description}),
                )
            }
            Err(error) => (
                format!("{name:width$}  broken; see `scantpy kit check {name}`"),
                json!({"name": name, "error": error.to_string()}),
            ),
        })
        .unzip();
    (lines.join("\n"), json!({"schema": 1, "kits": kits}))
}

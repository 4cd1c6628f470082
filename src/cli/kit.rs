//! `scantpy kit`.

use std::fmt::Write;
use std::process::ExitCode;

use serde_json::{Value as Json, json};

use super::options::Root;
use super::{Exit, console};
use crate::base::{format_size, printable};
use crate::engine::{Kit, prompt};
use crate::kit::{self, Action, Origin, Signature};

const SANDBOX: &str =
    "bubblewrap, level 2: no network, and a command's writes are dropped, but for its `keep`";

#[derive(clap::Subcommand)]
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
    #[command(flatten)]
    shared: Shared,
}

impl Named {
    fn load(&self) -> Result<Kit, kit::KitError> {
        Kit::load(&self.kit, &self.shared.root.root)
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

fn has_commands(kit: &Kit) -> bool {
    kit.signatures()
        .iter()
        .any(|tool| tool.origin == Origin::Command)
}

fn command_words<'a>(kit: &'a Kit, tool: &Signature) -> Option<&'a [String]> {
    let own = kit
        .definition()
        .own_tools
        .iter()
        .find(|own| own.signature.name == tool.name)?;
    match &own.action {
        Action::Command(command) => Some(command.words.written()),
        _ => None,
    }
}

fn describe(kit: &Kit) -> Json {
    let (definition, limits, sandbox) = (kit.definition(), kit.limits(), &kit.definition().sandbox);
    let pins = definition.pins();
    let tools = kit.signatures().iter().map(|tool| {
        json!({"name": tool.name, "signature": tool.to_string(), "doc": tool.doc, "w": tool.w, "d": tool.d, "command": command_words(kit, tool), "runs": pins.get(tool.name())})
    });
    let folders: Vec<_> = sandbox
        .folders
        .iter()
        .map(|folder| folder.to_string_lossy())
        .collect();
    json!({
        "schema": 1, "name": definition.name, "description": definition.description, "grammar": definition.grammar.name(),
        "level": kit.reach(), "max_level": definition.max_level, "tools": tools.collect::<Vec<_>>(),
        "read": definition.read.to_strings(), "write": definition.write.to_strings(), "read_roots": kit.read_roots(),
        "unprotect": definition.unprotect, "fix": definition.fix, "strategy": definition.strategy, "rules": definition.rules,
        "limits": {
            "max_steps": limits.max_steps, "max_memory": limits.max_memory, "max_output": limits.max_output,
            "max_tool_calls": limits.max_tool_calls, "timeout": limits.timeout.as_secs_f64(),
        },
        "sandbox": has_commands(kit).then(|| json!({
            "level": 2, "network": false, "folders": folders, "env": sandbox.env.keys().collect::<Vec<_>>(),
            "pass_env": sandbox.pass_env, "timeout": sandbox.timeout.as_secs_f64(), "max_output": sandbox.max_output,
        })),
    })
}

fn show(kit: &Kit) -> String {
    let (definition, limits, sandbox) = (kit.definition(), kit.limits(), &kit.definition().sandbox);
    let rules = toml::to_string(&definition.rules).unwrap_or_default();
    let mut rows = vec![
        ("kit", definition.name.clone()),
        ("", definition.description.clone()),
        (
            "grammar",
            format!(
                "{}{}",
                definition.grammar.name(),
                if definition.fix { ", after fix" } else { "" }
            ),
        ),
        (
            "rules",
            rules
                .lines()
                .filter(|rule| !rule.ends_with("false"))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        ("allows", format!("level {}", kit.reach())),
        ("read", definition.read.to_string()),
        ("read roots", kit.read_roots().join(", ")),
        (
            "write",
            if kit.reach() == 3 {
                definition.write.to_string()
            } else {
                "nothing".to_owned()
            },
        ),
        ("unprotect", definition.unprotect.join(", ")),
        (
            "limits",
            format!(
                "max_steps {}, max_memory {}, max_output {}, max_tool_calls {}, timeout {} s",
                limits.max_steps,
                format_size(limits.max_memory),
                format_size(limits.max_output),
                limits.max_tool_calls,
                limits.timeout.as_secs_f64()
            ),
        ),
    ];
    if has_commands(kit) {
        let folders: String = sandbox
            .folders
            .iter()
            .map(|folder| format!(", {}", folder.display()))
            .collect();
        let named = sandbox
            .env
            .keys()
            .chain(&sandbox.pass_env)
            .filter(|name| !["PATH", "HOME"].contains(&name.as_str()));
        rows.extend([
            ("sandbox", SANDBOX.to_owned()),
            (
                "",
                format!("sees the system, the root within the read scope{folders}"),
            ),
            (
                "",
                format!(
                    "environment: PATH, HOME{}",
                    named.map(|name| format!(", {name}")).collect::<String>()
                ),
            ),
            (
                "",
                format!(
                    "timeout {} s, max_output {}",
                    sandbox.timeout.as_secs_f64(),
                    format_size(sandbox.max_output)
                ),
            ),
        ]);
    }
    rows.extend(definition.servers.iter().map(|server| {
        let offered = Vec::from_iter(server.offers.iter().map(|offer| offer.name.as_str()));
        let (name, command) = (&server.name, json!(server.command));
        (
            "server",
            format!(
                "{name} runs {command} outside the sandbox, for {}",
                offered.join(", ")
            ),
        )
    }));
    let lines = rows
        .iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(label, value)| format!("{label:11}{value}"));
    let mut text = lines.collect::<Vec<_>>().join("\n");
    for tool in kit.signatures() {
        let effect = ["pure", "reads", "runs a command", "writes"][usize::from(tool.d)];
        let _ = write!(text, "\n\n{tool}  [{effect}]\n    {}", tool.summary());
        if let Some(words) = command_words(kit, tool) {
            let _ = write!(text, "\n    command: {}", json!(words));
        }
    }
    text
}

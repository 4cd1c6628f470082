//! `scantpy kit show`, as text and as JSON.

use std::fmt::Write;

use serde_json::{Value as Json, json};

use crate::base::format_size;
use crate::engine::Kit;
use crate::engine::steering::DETOURS;
use crate::kit::{Action, Command, Origin, Sandbox, Signature, SyntaxCheck};

const SANDBOX: &str =
    "bubblewrap, level 2: no network, and a command's writes are dropped, but for its `keep`";

fn has_commands(kit: &Kit) -> bool {
    kit.signatures()
        .iter()
        .any(|tool| tool.origin == Origin::Command)
}

fn command_of<'a>(kit: &'a Kit, tool: &Signature) -> Option<&'a Command> {
    let own = kit
        .definition()
        .own_tools
        .iter()
        .find(|own| own.signature.name == tool.name)?;
    match &own.action {
        Action::Command(command) => Some(command),
        _ => None,
    }
}

/// What a command may use, in the kit's own keys.
fn bounds(sandbox: &Sandbox) -> String {
    let ceilings = sandbox.ceilings;
    let parts = [
        Some(format!("timeout {} s", sandbox.timeout.as_secs_f64())),
        Some(format!("max_output {}", format_size(sandbox.max_output))),
        (ceilings.max_memory).map(|most| format!("max_memory {}", format_size(most))),
        (ceilings.max_cpu).map(|most| format!("max_cpu {} s", most.as_secs_f64())),
        (!ceilings.enforce).then(|| "enforce false".to_owned()),
    ];
    Vec::from_iter(parts.into_iter().flatten()).join(", ")
}

pub fn describe(kit: &Kit) -> Json {
    let (definition, limits, sandbox) = (kit.definition(), kit.limits(), &kit.definition().sandbox);
    let pins = definition.pins();
    let tools = kit.signatures().iter().map(|tool| {
        json!({"name": tool.name, "signature": tool.to_string(), "doc": tool.doc, "w": tool.w, "d": tool.d, "command": command_of(kit, tool).map(|it| it.words.written()), "runs": pins.get(tool.name())})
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
        "mode": kit.mode(), "modes": Vec::from_iter(kit.modes()), "controller": definition.controller, "coach": definition.coach,
        "check_syntax": definition.check_syntax,
        "limits": {
            "max_steps": limits.max_steps, "max_memory": limits.max_memory, "max_output": limits.max_output,
            "max_tool_calls": limits.max_tool_calls, "timeout": limits.timeout.as_secs_f64(),
        },
        "sandbox": has_commands(kit).then(|| json!({
            "level": 2, "network": false, "folders": folders, "env": sandbox.env.keys().collect::<Vec<_>>(),
            "pass_env": sandbox.pass_env, "timeout": sandbox.timeout.as_secs_f64(), "max_output": sandbox.max_output,
            "max_memory": sandbox.ceilings.max_memory, "max_cpu": sandbox.ceilings.max_cpu.map(|most| most.as_secs_f64()),
            "enforce": sandbox.ceilings.enforce,
        })),
    })
}

fn controller(kit: &Kit) -> String {
    let Some(thresholds) = &kit.definition().controller else {
        return String::new();
    };
    let keys = toml::to_string(thresholds).unwrap_or_default();
    let mut text = keys.trim_end().replace(" =", "").replace('\n', ", ");
    for absent in DETOURS
        .iter()
        .filter(|name| kit.modes().all(|it| it != **name))
    {
        let _ = write!(
            text,
            "; there is no mode `{absent}`, so the rules that lead to it are off"
        );
    }
    text
}

pub fn show(kit: &Kit) -> String {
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
        ("mode", kit.mode().unwrap_or_default().to_owned()),
        ("modes", Vec::from_iter(kit.modes()).join(", ")),
        ("controller", controller(kit)),
        ("coach", if definition.coach { "on" } else { "" }.to_owned()),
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
        (
            "syntax",
            match definition.check_syntax {
                SyntaxCheck::Off => "an edit that breaks a file is not noticed",
                SyntaxCheck::Warn => "",
                SyntaxCheck::Error => "an edit that breaks a file fails",
            }
            .to_owned(),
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
            ("", bounds(sandbox)),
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
        if let Some(command) = command_of(kit, tool) {
            let _ = write!(text, "\n    command: {}", json!(command.words.written()));
            let own = command.sandbox(sandbox);
            if own.ceilings != sandbox.ceilings {
                let _ = write!(text, "\n    limits: {}", bounds(&own));
            }
        }
    }
    text
}

//! Codex's rollouts: each record has a [`Payload`], and a failure shows only in an output's text.

use serde::Deserialize;

use super::batch::{Batch, Request};
use super::json::{Field, Object};
use super::record::Record;

const SHELL_TOOLS: [&str; 4] = ["exec_command", "shell", "shell_command", "local_shell"];

/// The body of a record.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Payload<'a> {
    #[serde(rename = "type")]
    kind: Field<'a>,
    pub id: Field<'a>,
    name: Field<'a>,
    call_id: Field<'a>,
    arguments: Field<'a>,
    input: Field<'a>,
    action: Field<'a>,
    output: Field<'a>,
}

/// The argument of a shell tool that says where it runs.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Place<'a> {
    workdir: Field<'a>,
}

/// Reads a record, and tells whether it is one of Codex's.
pub fn read(record: &Record, payload: &Payload, batch: &mut Batch) -> bool {
    match &*record.kind.text() {
        "response_item" => read_item(record, payload, batch),
        "compacted" => batch.exhaustion("", record.timestamp.time()),
        kind => return matches!(kind, "session_meta" | "turn_context" | "event_msg"),
    }
    true
}

fn read_item(record: &Record, payload: &Payload, batch: &mut Batch) {
    let id = payload.call_id.text();
    let (tool, mut arguments) = match &*payload.kind.text() {
        "function_call" | "custom_tool_call" => (
            payload.name.text(),
            payload.arguments.or(payload.input).text(),
        ),
        "local_shell_call" => ("local_shell".into(), payload.action.text()),
        "function_call_output" | "custom_tool_call_output" => {
            let output = payload.output.prose();
            return batch.result(&id, record.timestamp.time(), succeeded(&output), || output);
        }
        _ => return,
    };
    if tool == "exec" {
        arguments = commands_in_script(&arguments).map_or(arguments, Into::into);
    }
    let place = serde_json::from_str::<Object<Place>>(&arguments).ok();
    let folder = place.and_then(|place| place.0).unwrap_or_default().workdir;
    batch.call(&Request {
        folder: &folder.text(),
        id: Some(&*id).filter(|id| !id.is_empty()),
        task: "",
        at: record.timestamp.time(),
        is_shell: tool == "exec" || SHELL_TOOLS.contains(&&*tool),
        tool: &tool,
        arguments: &arguments,
    });
}

/// Judges an output by Codex's own header, since what a command printed can say anything. A process
/// that is still running has not failed: its exit is the result of a later call.
fn succeeded(output: &str) -> bool {
    let is_nonzero = |text: &str, label: &str| {
        let mut codes = text.split(label).skip(1);
        codes.any(|code| {
            code.trim_start()
                .starts_with(|c| matches!(c, '1'..='9' | '-'))
        })
    };
    let header = match output.split_once("Output:") {
        // A script's output is made of the results of the commands that it ran.
        Some((header, _)) if !header.starts_with("Script ") && !header.starts_with('{') => header,
        _ => output,
    };
    let mut opening = output.split_whitespace().take(3);
    let refused =
        opening.any(|word| word.trim_end_matches(':') == "failed") && !output.starts_with('{');
    let labels = ["Process exited with code", "Exit code:", "\"exit_code\":"];
    !refused && !labels.iter().any(|label| is_nonzero(header, label))
}

/// The literal `cmd` values of an `exec` script, one a line.
fn commands_in_script(script: &str) -> Option<String> {
    let values = script.match_indices("cmd").filter_map(|(at, key)| {
        let rest = script[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
        javascript_string(rest.strip_prefix(':')?.trim_start())
    });
    let commands: Vec<_> = values.take(100).collect();
    (!commands.is_empty()).then(|| commands.join("\n"))
}

/// The value of the string literal that starts `text`.
fn javascript_string(text: &str) -> Option<String> {
    if let Some(Ok(value)) = serde_json::Deserializer::from_str(text).into_iter().next() {
        return Some(value);
    }
    let mut chars = text.chars();
    let quote = chars.next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let mut value = String::new();
    loop {
        value.push(match chars.next()? {
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                c => c,
            },
            c if c == quote => return Some(value),
            c => c,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_header_tells_of_failure() {
        let failures = [
            "Wall time: 1 seconds\nProcess exited with code 127\nOutput:\n",
            "Exit code: 2\nOutput:\n",
            r#"{"output":"Output: x","metadata":{"exit_code":1}}"#,
            "Script completed\nOutput:\nProcess exited with code 1",
            "apply_patch verification failed: no such line",
        ];
        for output in failures {
            assert!(!succeeded(output), "{output}");
        }
        let successes = [
            "Process exited with code 0\nOutput:\nProcess exited with code 1",
            "Process running with session ID 7\nOutput:\nExit code: 1",
            r#"{"output":"x failed y","metadata":{"exit_code":0}}"#,
            "",
        ];
        for output in successes {
            assert!(succeeded(output), "{output}");
        }
    }

    #[test]
    fn commands_are_taken_out_of_javascript() {
        let script =
            r#"await tools.exec_command({"cmd":"ls \u0061"}); f({ cmd: 'echo \'b\'' }, cmd)"#;
        assert_eq!(commands_in_script(script).unwrap(), "ls a\necho 'b'");
        assert_eq!(commands_in_script("tools.exec_command({cmd: line})"), None);
    }
}

//! Flat logs from short scripts, in which a letter is a call.

use serde_json::{Value, json};

/// The calls of one task. Each has other arguments and another result than the rest, except `=`.
pub fn task(model: &str, id: usize, script: &str) -> Vec<Value> {
    let call = |(n, letter): (usize, char)| {
        let shell = |line: &str| json!({"command": format!("{line} {n}")});
        let (tool, arguments, failure) = match letter {
            'r' => ("Read", json!(n), None),
            'c' => ("exec_command", shell("sed -n 1,9p"), None),
            'm' => ("read_many_files", json!(n), None),
            's' => ("Grep", json!(n), None),
            'g' => ("Glob", json!(n), None),
            'l' => ("Bash", shell("ls"), None),
            'n' => ("Bash", shell("wc -l"), None),
            'e' => ("Edit", json!(n), None),
            'E' => ("Edit", json!(n), Some("String to replace not found")),
            'a' => ("apply_patch", json!(n), None),
            'p' => (
                "Bash",
                shell("python3 -c 'open(\"a\", \"w\").write(\"b\")'"),
                None,
            ),
            'w' => (
                "mcp__scantpy__run_program",
                json!({"program": format!("write_file('a', '{n}')")}),
                None,
            ),
            't' => ("Bash", shell("cd a && python -m pytest"), None),
            'T' => (
                "Bash",
                shell("npm run test:unit --"),
                Some("1 failed\nunknown tool"),
            ),
            'B' => ("Bash", shell("rm -f out && go build"), Some("Exit code 1")),
            'X' => ("Bash", json!(n), Some("InputValidationError: no command")),
            'D' => ("Read", json!(n), Some("Permission denied")),
            '=' => ("Read", json!("same"), None),
            'u' => ("mcp__scantpy__undo", json!(n), None),
            'U' => ("mcp__scantpy__undo", json!(n), Some("nothing to undo")),
            'z' => ("Bash", shell("cd a && scantpy undo"), None),
            'Z' => ("Bash", shell("git restore"), None),
            '.' => ("write_stdin", json!("same"), None),
            _ => panic!("{letter} is no call"),
        };
        json!({"timestamp": format!("2020-03-02T12:{id:02}:{n:02}Z"), "task_id": format!("{model} {id}"),
            "model": model, "tool": tool, "success": failure.is_none(),
            "result_preview": failure.map_or_else(|| arguments.to_string(), String::from),
            "arguments": arguments})
    };
    script.chars().enumerate().map(call).collect()
}

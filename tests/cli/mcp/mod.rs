//! The MCP server, spoken to line by line. `tests/peers` has the official client's view.

mod advice;
mod catalog;
mod coach;
mod controller;
mod history;
mod places;
mod protocol;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::support::Project;

struct Server {
    child: Child,
    answers: BufReader<ChildStdout>,
    last_id: u64,
    /// The answer to `roots/list`. `None` is an error.
    roots: Option<Vec<std::path::PathBuf>>,
    /// The `_meta` of each call.
    meta: Value,
}

/// The binary, with a home of its own, and outside any host that runs these tests.
fn command(project: &Project, args: &[&str]) -> Command {
    let mut command = project.command(args);
    command.env("HOME", project.path("../home"));
    for name in [
        "CLAUDE_CODE_SESSION_ID",
        "CLAUDE_PROJECT_DIR",
        "CLAUDE_CONFIG_DIR",
        "CODEX_HOME",
        "XDG_STATE_HOME",
    ] {
        command.env_remove(name);
    }
    command
}

impl Server {
    fn spawn(project: &Project, flags: &[&str]) -> Self {
        Self::of(&mut command(project, &[&["mcp"], flags].concat()))
    }

    fn of(command: &mut Command) -> Self {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self {
            answers: BufReader::new(child.stdout.take().unwrap()),
            child,
            last_id: 0,
            roots: None,
            meta: json!({}),
        }
    }

    fn start(project: &Project, flags: &[&str]) -> Self {
        let mut server = Self::spawn(project, flags);
        server.initialize();
        server
    }

    fn initialize(&mut self) {
        self.greet("test", json!({}));
    }

    fn greet(&mut self, name: &str, capabilities: Value) {
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": {"name": name, "version": "1"}});
        assert_eq!(
            self.ask("initialize", hello)["result"]["serverInfo"]["name"],
            "scantpy"
        );
        self.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    }

    fn send(&mut self, line: impl std::fmt::Display) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(
            json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}),
        );
        self.last_id
    }

    fn next(&mut self) -> Value {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        let message: Value = serde_json::from_str(&line).unwrap();
        if message["method"] != "roots/list" {
            return message;
        }
        self.send(match &self.roots {
            Some(roots) => json!({"jsonrpc": "2.0", "id": message["id"], "result": listing(roots)}),
            None => json!({"jsonrpc": "2.0", "id": message["id"], "error": {"code": -32603, "message": "no"}}),
        });
        self.next()
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.request(method, params);
        std::iter::repeat_with(|| self.next())
            .find(|answer| answer["id"] == id)
            .unwrap()
    }

    /// The text and the structured content.
    fn call(&mut self, name: &str, arguments: Value) -> (String, Value) {
        let mut result = self.ask(
            "tools/call",
            json!({"name": name, "arguments": arguments, "_meta": self.meta}),
        )["result"]
            .take();
        let data = result["structuredContent"].take();
        assert_eq!(
            result["isError"],
            data["status"].as_str().is_some_and(|status| status != "ok"),
            "{result} {data}"
        );
        (
            result["content"][0]["text"].as_str().unwrap().to_owned(),
            data,
        )
    }

    /// Writes `a.txt`, and gives the structured content.
    fn write(&mut self, content: &str) -> Value {
        self.call("write_file", json!({"path": "a.txt", "content": content}))
            .1
    }

    fn tools(&mut self) -> Vec<Value> {
        serde_json::from_value(self.ask("tools/list", json!({}))["result"]["tools"].take()).unwrap()
    }
}

fn listing(roots: &[std::path::PathBuf]) -> Value {
    let uri = |root: &std::path::PathBuf| format!("file://{}", root.display()).replace(' ', "%20");
    json!({"roots": roots.iter().map(|root| json!({"uri": uri(root)})).collect::<Vec<_>>()})
}

impl Drop for Server {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn results_and_errors_are_whole_in_both_forms() {
    let project = Project::new(&[("a.txt", "one\n")]);
    let mut server = Server::start(&project, &[]);
    let program =
        "import sys\nprint('saw', repr(sys.stdin.read()))\nopen('a.txt', 'a').write(word)\n41 + 1";
    let (text, data) = server.call(
        "run_program",
        json!({"program": program, "params": {"word": "two"}, "dry_run": true}),
    );
    assert!(
        ["saw ''", "result: 42", "1 file would change", "+two"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(
        (
            &data["result"],
            &data["committed"],
            &data["grade"]["writes"]
        ),
        (&json!(42), &json!(false), &json!(["a.txt"]))
    );

    let (text, data) = server.call(
        "run_program",
        json!({"program": "print('first')\nedit_file('a.txt', 'One', '')"}),
    );
    assert!(
        ["first", "letter case", "no files were changed"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
    assert_eq!(
        (&data["stdout"], &data["error"]["line"]),
        (&json!("first\n"), &json!(2))
    );

    assert_eq!(
        server
            .call("query_program", json!({"program": "delete_file('a.txt')"}))
            .1["status"],
        "denied"
    );
    assert_eq!(
        server
            .call(
                "run_program",
                json!({"program": "delete_file('a.txt')", "expect_changes": 2})
            )
            .1["status"],
        "error"
    );
    assert!(
        server
            .call("run_program", json!({"program": "1", "root": "/"}))
            .0
            .contains("unknown field `root`")
    );
    assert_eq!(project.read("a.txt"), "one\n");
}

#[test]
fn ordinary_python_can_be_refused() {
    let (project, program) = (Project::new(&[]), json!({"program": "import re"}));
    assert_eq!(
        Server::start(&project, &["--no-fix"])
            .call("run_program", program)
            .1["status"],
        "rejected"
    );
}

#[test]
fn a_direct_call_meets_the_same_gate() {
    let project = Project::new(&[("docs/a.md", "one\n")]);
    let mut server = Server::start(&project, &["--write", "docs/**"]);
    let odd = "\"'\\ \u{1}\u{2028}\u{1f642}\n{x}";
    server.call("file_edit_batch", json!({"edits": [{"path": "docs/a.md", "old_string": "one\n", "new_string": odd, "replace_all": true}]}));
    assert_eq!(
        server.call("read_file", json!({"path": "docs/a.md"})).0,
        odd
    );
    assert_eq!(
        server.call("codebase_search", json!({"pattern": "x"})).1["result"]["matches"][0]["line_number"],
        2
    );
    assert_eq!(server.call("walk", json!({})).1["result"][0][0], ".");
    assert_eq!(
        server
            .call("write_file", json!({"path": "src/a", "content": ""}))
            .1["status"],
        "denied"
    );
    assert_eq!(
        server
            .call(
                "exists",
                json!({"path='a') or delete_file(path": "docs/a.md"})
            )
            .1["status"],
        "usage"
    );
    assert!(server.call("undo", json!({})).0.contains("docs/a.md"));
    assert_eq!(project.read("docs/a.md"), "one\n");
}

#[test]
fn edits_that_arrive_together_land_in_order() {
    let project = Project::new(&[("log", "")]);
    let mut server = Server::start(&project, &[]);
    for digit in 0..10 {
        server.request(
            "tools/call",
            json!({"name": "append_file", "arguments": {"path": "log", "content": digit.to_string()}}),
        );
    }
    assert!((0..10).all(|_| server.next()["result"]["isError"] == false));
    assert_eq!(project.read("log"), "0123456789");
}

#[test]
fn output_is_bounded() {
    let project = Project::new(&[]);
    let program = "print('a' * 10 ** 6)\nwrite_file('f', 'b\\n' * 10 ** 5)\n{'rows': list(range(10 ** 5)), 'n': 1}";
    let (text, data) =
        Server::start(&project, &[]).call("run_program", json!({"program": program}));
    assert!(text.len() < 60_000 && data.to_string().len() < 70_000 && text.contains("bytes cut"));
    assert_eq!(
        (
            &data["truncated"],
            &data["result"]["n"],
            &data["result"]["rows"][3]
        ),
        (&json!(true), &json!(1), &json!(3))
    );
}

#[test]
fn a_cancelled_run_stops_and_writes_nothing() {
    let project = Project::new(&[]);
    let mut server = Server::start(
        &project,
        &["--max-steps", "1000000000000000", "--timeout", "100000"],
    );
    let endless = json!({"name": "run_program", "arguments": {"program": "write_file('a', '')\nfor i in range(10 ** 14): pass"}});
    let id = server.request("tools/call", endless);
    assert_eq!(
        server.call("query_program", json!({"program": "1"})).1["result"],
        1
    );
    server.send(
        json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}}),
    );
    // Writers take turns, so this answer shows that the first one has ended.
    server.call("write_file", json!({"path": "b", "content": ""}));
    assert_eq!(project.files().into_keys().collect::<Vec<_>>(), ["b"]);
}

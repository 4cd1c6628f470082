//! Whatever a host sends, each request gets an answer.

use std::io::Write;

use serde_json::json;

use super::Server;
use crate::support::Project;

#[test]
fn no_bad_message_ends_the_server() {
    let project = Project::new(&[]);
    let mut server = Server::spawn(&project, &[]);
    for is_initialized in [false, true] {
        for line in [
            "not json",
            "[]",
            "{}",
            r#"{"jsonrpc": "2.0", "id": 99, "result": {}}"#,
            r#"{"jsonrpc": "2.0", "id": 98, "method": "tools/call"}"#,
        ] {
            server.send(line);
        }
        if !is_initialized {
            server.initialize();
        }
    }
    assert!(
        server.ask("tools/call", json!({"name": "run_progam"}))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("run_program")
    );
}

#[test]
fn the_stateless_protocol_needs_no_handshake() {
    let project = Project::new(&[]);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let mut server = Server::spawn(&project, &[]);
    assert!(
        server.ask("server/discover", json!({"_meta": meta}))["result"]["supportedVersions"]
            .to_string()
            .contains("2026-07-28")
    );
    let answer = server.ask(
        "tools/call",
        json!({"_meta": meta, "name": "grade_program", "arguments": {"program": "make_dir('d')"}}),
    );
    assert_eq!(answer["result"]["structuredContent"]["level"], 3);
}

#[test]
fn text_that_is_not_unicode_is_refused_by_its_name() {
    let project = Project::new(&[]);
    let mut server = Server::start(&project, &[]);
    let head = br#"{"method": "tools/call", "params": {"name": "write_file", "arguments": {"path": "a", "content": "x"#;
    for flaw in [&br"\ud83c"[..], br"\udf89\ud83c", b"\xff", b"\xf0\x9f\x8e"] {
        let line = [
            head,
            flaw,
            b"\"}}, \"jsonrpc\": \"2.0\", \"id\": \"mine\"}\r\n",
        ]
        .concat();
        server
            .child
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&line)
            .unwrap();
        let answer = server.next();
        assert_eq!(
            [&answer["id"], &answer["result"]["isError"]],
            [&json!("mine"), &json!(true)]
        );
        assert!(
            answer["result"]["content"][0]["text"]
                .as_str()
                .unwrap()
                .contains("`content` holds half")
        );
    }
    assert!(project.files().is_empty());

    // A flaw beside the arguments harms nothing.
    server.send(r#"{"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": {"_meta": {"x": "\ud83c"}, "name": "write_file", "arguments": {"path": "a", "content": "\ud83c\udf89\ufffd\\ud83c"}}}"#);
    assert_eq!(server.next()["result"]["isError"], false);
    assert_eq!(project.read("a"), "\u{1f389}\u{fffd}\\ud83c");
}

#[test]
fn a_broken_request_is_answered_under_its_id() {
    let project = Project::new(&[]);
    let mut server = Server::start(&project, &[]);
    let last = |params: &str| {
        format!(r#"{{"method": "tools/call", "params": {params}, "jsonrpc": "2.0", "id": 5}}"#)
    };
    let huge = format!(r#"{{"name": "{}"}}"#, "x".repeat(40 << 20));
    for (line, id, code) in [
        (
            r#"{"jsonrpc": "2.0", "id": "a", "method": "tools/call", "params": {"na"#.to_owned(),
            json!("a"),
            -32700,
        ),
        (
            last(r#"{"name": 'x', "arguments": {"id": 9}}"#),
            json!(5),
            -32700,
        ),
        (
            last(&("[".repeat(9999) + &"]".repeat(9999))),
            json!(5),
            -32700,
        ),
        (last(&huge), json!(5), -32600),
        (last(r#"{"name": 3}"#), json!(5), -32602),
        (
            last(r#"{"name": "list_dir", "arguments": [1]}"#),
            json!(5),
            -32602,
        ),
        (
            r#"{"id": 6, "method": "ping"}"#.to_owned(),
            json!(6),
            -32600,
        ),
        (
            r#"{"jsonrpc": "2.0", "id": 1.5, "method": "ping"}"#.to_owned(),
            json!(1.5),
            -32600,
        ),
        (
            r#"{"jsonrpc": "2.0", "id": 8, "method": "nonsense"}"#.to_owned(),
            json!(8),
            -32601,
        ),
        ("not json".to_owned(), json!(null), -32700),
    ] {
        server.send(&line);
        let answer = server.next();
        assert_eq!(
            [&answer["id"], &answer["error"]["code"]],
            [&id, &json!(code)],
            "{line:.100}"
        );
    }
    server.send(json!([{"jsonrpc": "2.0", "id": 1, "method": "ping"}, {"jsonrpc": "2.0", "id": 2, "method": "ping"}]));
    assert_eq!(
        [server.next(), server.next()].map(|answer| answer["result"].is_object()),
        [true; 2]
    );
}

#[test]
fn a_last_line_needs_no_newline() {
    let ping = "\u{feff}\n{\"jsonrpc\": \"2.0\", \"id\": 41, \"method\": \"ping\"}";
    Project::new(&[])
        .feed(&["mcp"], ping)
        .exits(0)
        .says("\"id\":41");
}

#[test]
fn arguments_are_taken_as_models_send_them() {
    let project = Project::new(&[("a.txt", "one\ntwo\n"), ("b.md", "one\n"), ("0", "")]);
    let mut server = Server::start(&project, &[]);
    let edits =
        json!([{"path": "b.md", "old_string": "one", "new_string": "null", "replace_all": null}]);
    for (tool, arguments, result) in [
        (
            "file_read_batch",
            json!({"paths": "[\"b.md\"]"}),
            json!({"b.md": "one\n"}),
        ),
        (
            "find_files",
            json!({"pattern": null, "root": null, "exclude": "[\"*.md\", \"0\"]", "ignored": "false"}),
            json!(["a.txt"]),
        ),
        (
            "find_files",
            json!({"exclude": "[0]"}),
            json!(["a.txt", "b.md"]),
        ),
        (
            "read_file",
            json!({"path": "a.txt", "start_line": "2", "end_line": null}),
            json!("two\n"),
        ),
        ("list_dir", json!(null), json!(["0", "a.txt", "b.md"])),
        ("exists", json!("{\"path\": \"0\"}"), json!(true)),
        (
            "run_program",
            json!({"program": "x", "params": "{\"x\": \"[1]\"}", "dry_run": null, "message": null}),
            json!("[1]"),
        ),
        (
            "query_program",
            json!({"program": "[x['n'][0] + 1, y]", "params": {"x": {"n": [1]}, "y": null}}),
            json!([2, null]),
        ),
        (
            "query_program",
            json!({"program": "[1]", "params": null}),
            json!([1]),
        ),
        (
            "file_edit_batch",
            json!({"edits": edits.to_string()}),
            json!(1),
        ),
        (
            "write_file",
            json!({"path": "c", "content": "[\"c\"]", "parents": null}),
            json!(true),
        ),
    ] {
        let (text, data) = server.call(tool, arguments);
        assert_eq!(
            [&data["status"], &data["result"]],
            [&json!("ok"), &result],
            "{tool}: {text}"
        );
    }
    assert_eq!(
        [project.read("b.md"), project.read("c")],
        ["null\n", "[\"c\"]"]
    );

    // Here `null` has a meaning of its own, and a missing text is no empty one.
    project.write("many", "x\n".repeat(201));
    let found = server
        .call(
            "codebase_search",
            json!({"pattern": "^x", "max_results": null}),
        )
        .1;
    assert_eq!(found["result"]["truncated"], false);
    assert_ne!(
        server
            .call("write_file", json!({"path": "c", "content": null}))
            .1["status"],
        "ok"
    );
}

#[test]
fn a_wrong_argument_is_named_with_its_fault() {
    let project = Project::new(&[("a", "x")]);
    let mut server = Server::start(&project, &[]);
    for (tool, arguments, told) in [
        (
            "run_program",
            json!({"params": [1], "program": "n"}),
            "wrong argument `params`",
        ),
        (
            "run_program",
            json!({"program": "1", "dry_run": "yes"}),
            "wrong argument `dry_run`",
        ),
        (
            "run_program",
            json!({"dry_run": true}),
            "wrong arguments: missing field `program`",
        ),
        (
            "run_program",
            json!({"program": "n", "params": r#"{"n": "\ud83c"}"#}),
            "`params` holds half",
        ),
        (
            "find_files",
            json!({"pattern": "*", "exclude": r#"["\ud83c"]"#}),
            "`exclude` holds half",
        ),
        (
            "write_file",
            json!(r#"{"path": "a", "content": "\ud83c"}"#),
            "`arguments` holds half",
        ),
        (
            "undo",
            json!(r#"{"dry_run": tru"#),
            "`arguments` is not JSON",
        ),
    ] {
        let answer = server.ask("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(answer.to_string().contains(told), "{answer}");
    }
    // A file may hold such JSON.
    let text = r#"["\ud83c"]"#;
    server.write(text);
    assert_eq!(project.read("a.txt"), text);
}

#[test]
fn a_request_with_an_answers_keys_is_answered() {
    let project = Project::new(&[]);
    let mut server = Server::start(&project, &[]);
    server.send(
        r#"{"jsonrpc": "2.0", "id": "odd", "method": "ping", "result": null, "error": null}"#,
    );
    server.request("ping", json!({}));
    assert_eq!(server.next()["id"], "odd");
}

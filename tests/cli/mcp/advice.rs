//! An error over MCP names only ways out that its reader has.

use serde_json::json;

use super::Server;
use crate::support::Project;

#[test]
fn no_advice_names_a_flag_or_a_command() {
    let project = Project::new(&[("list", "/etc/passwd"), ("a.txt", "")]);
    let plain: &[&str] = &[];
    for (flags, program, advice) in [
        (plain, "import os\nos.environ['V']", "with `params`"),
        (plain, "import random\nrandom.random()", "with `params`"),
        (
            plain,
            "import argparse\nargparse.ArgumentParser()",
            "with `params`",
        ),
        (plain, "print(zzyzx)", "{\"zzyzx\": \"...\"}"),
        (
            plain,
            "write_file(read_file('a.txt') + 'x', '')",
            "with `params`",
        ),
        (plain, "read_file('/etc/passwd')", "the host's own tools"),
        (
            plain,
            "read_file(read_file('list'))",
            "the host's own tools",
        ),
        (plain, "write_file('../x', '')", "the host's own tools"),
        (
            &["--write", "docs/**"],
            "write_file('x', '')",
            "only the user can widen",
        ),
        (&["--max-level", "2"], "write_file('x', '')", "another tool"),
        (
            &["--max-steps", "99"],
            "for i in range(10 ** 9): pass",
            "several calls",
        ),
        (&["--max-memory", "1MiB"], "'x' * 10 ** 8", "several calls"),
        (&["--max-output", "9"], "print('x' * 99)", "several calls"),
        (
            &["--max-tool-calls", "1"],
            "for i in 'ab': exists(i)",
            "several calls",
        ),
        (
            &["--timeout", "0.01"],
            "for i in range(10 ** 9): pass",
            "several calls",
        ),
        (&["--no-fix"], "while True: pass", "ask the user"),
        (&["--no-fix"], "input()", "with `params`"),
    ] {
        let data = Server::start(&project, flags)
            .call("run_program", json!({"program": program}))
            .1;
        let said = format!(
            "{} {} {}",
            data["error"]["message"], data["error"]["report"], data["grade"]
        );
        assert!(
            said.replace("\\\"", "\"").contains(advice),
            "{program}: {said}"
        );
        let mut dashes = said.match_indices("--");
        assert!(
            !dashes.any(|(at, _)| said[at + 2..].starts_with(char::is_alphabetic)),
            "{said}"
        );
        assert!(
            !said.contains("`scantpy ") && !said.contains("sys."),
            "{said}"
        );
    }
}

#[test]
fn a_query_that_writes_is_sent_to_run_program() {
    let (project, program) = (Project::new(&[]), json!({"program": "make_dir('d')"}));
    let advice = |flags| {
        Server::start(&project, flags)
            .call("query_program", program.clone())
            .0
    };
    assert!(advice(&[]).contains("run_program"));
    assert!(!advice(&["--max-level", "2"]).contains("run_program"));
}

#[test]
fn a_direct_call_keeps_the_advice_and_not_the_source() {
    let project = Project::new(&[("d/a", "")]);
    let mut server = Server::start(&project, &[]);
    for (tool, path, advice) in [
        ("delete_dir", "d", "recursive"),
        ("read_file", "../x", "the host's own tools"),
    ] {
        let text = server.call(tool, json!({"path": path})).0;
        assert!(text.contains(advice) && !text.contains("path="), "{text}");
    }
}

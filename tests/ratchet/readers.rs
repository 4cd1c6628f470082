//! Each format is read exactly, and what cannot be read is told.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::{Value, json};

use crate::support::{Project, Ran};
use crate::{LOG, call, column, logged, sample, step};

fn counts(report: &Value) -> [u64; 3] {
    ["calls", "shell_calls", "failed_shell_calls"]
        .map(|key| report["totals"][key].as_u64().unwrap())
}

fn report(logs: &[&str]) -> Value {
    step(&Project::new(&[]), "report", logs)
}

fn text(name: &str) -> String {
    std::fs::read_to_string(sample(name)).unwrap()
}

#[test]
fn claude_code_transcripts() {
    let report = report(&[&sample("claude.jsonl")]);
    assert_eq!(counts(&report), [6, 4, 2]);
    let composition = json!({"permission_denial": 1, "timeout": 1, "repeated_pattern": 1, "other_failure": 0, "success": 2, "cancelled": 0, "unanswered": 1});
    assert_eq!(report["totals"]["composition"], composition);
    assert_eq!(report["totals"]["exhausted_tasks"], 1);
    assert_eq!(report["input"]["skipped"], json!({}));
}

#[test]
fn codex_rollouts() {
    assert_eq!(counts(&report(&[&sample("codex.jsonl")])), [4, 3, 1]);
    let found = step(&Project::new(&[]), "discover", &[&sample("codex.jsonl")]);
    assert_eq!(
        (
            column(&found["patterns"], "pattern"),
            column(&found["patterns"], "calls")
        ),
        (json!(["rg"]), json!([3]))
    );
}

#[test]
fn flat_logs_with_rows_of_every_table() {
    let report = report(&[&sample("flat.jsonl")]);
    let totals = &report["totals"];
    assert_eq!(counts(&report), [3, 2, 1]);
    assert_eq!(
        [
            &totals["composition"]["permission_denial"],
            &totals["composition"]["timeout"]
        ],
        [1, 0]
    );
    assert_eq!(
        totals["mode_shares"],
        json!({"debug": 0.5, "review": 1.0 / 3.0, "test_development": 1.0 / 6.0})
    );
    assert_eq!(
        [&totals["divergence_rate"], &totals["self_service_ratio"]],
        [1.0, 1.0]
    );
}

#[test]
fn version_1_records_open_and_newer_ones_are_refused() {
    let totals = &report(&[&sample("version-1.jsonl")])["totals"];
    let keys = [
        "calls",
        "shell_calls",
        "promotions",
        "checks",
        "ad_hoc_queries",
        "exhausted_tasks",
    ];
    assert_eq!(keys.map(|key| &totals[key]), [2, 1, 1, 1, 1, 1]);

    let project = Project::new(&[(
        LOG,
        &text("version-1.jsonl").replace(r#""scantpy":1"#, r#""scantpy":2"#),
    )]);
    project
        .scantpy(&["ratchet", "report", LOG])
        .exits(0)
        .says("4 records (from a newer scantpy")
        .says("0 calls");
}

#[test]
fn a_call_counts_once_however_many_files_repeat_it() {
    let project = Project::new(&[]);
    for name in ["claude.jsonl", "codex.jsonl", "flat.jsonl"] {
        project.write(&format!("logs/{name}"), text(name));
        project.write(
            &format!("logs/.copies/agent-{name}.bak"),
            text(name).replace(r#""file_path":"#, r#""file_path": "#),
        );
    }
    let report = step(&project, "report", &["logs"]);
    assert_eq!(counts(&report), [13, 9, 4]);
    assert_eq!(
        [
            &report["input"]["repeated_calls"],
            &report["totals"]["checks"]
        ],
        [13, 1]
    );
}

#[test]
fn damage_is_counted_and_told_but_never_fatal() {
    let damaged =
        text("claude.jsonl") + "{\"type\":\"hologram\"}\n[1]\n{\"type\":\"assistant\",\"mess";
    let project = Project::new(&[
        ("logs/a.jsonl", &damaged),
        ("logs/notes.md", "# Notes\n"),
        ("logs/empty", ""),
    ]);
    project.write("logs/image.png", b"\x89PNG\r\n\x1a\n\0\0\xff");
    let ran = project
        .scantpy(&["ratchet", "report", "logs", "--json"])
        .exits(0);
    assert_eq!(counts(&ran.json()), [6, 4, 2]);
    ran.says("2 files (not a log")
        .says("1 file (empty)")
        .says("1 line (cut off")
        .says("2 records (of an unknown kind)")
        .says("logs/a.jsonl");
}

#[test]
fn a_log_may_be_saved_in_any_usual_way() {
    let plain = text("flat.jsonl");
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms: [Vec<u8>; 3] = [
        format!("\u{feff}{}\r\n\r\n", plain.replace('\n', "\r\n")).into(),
        plain.trim_end().into(),
        utf16(&format!("\u{feff}{plain}")),
    ];
    for form in forms {
        let project = Project::new(&[]);
        project.write(LOG, form);
        assert_eq!(
            step(&project, "report", &[LOG]),
            report(&[&sample("flat.jsonl")])
        );
    }
}

fn gzip(text: &str) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), flate2::Compression::none());
    packer.write_all(text.as_bytes()).unwrap();
    packer.finish().unwrap()
}

#[test]
fn a_gzipped_log_is_read_as_far_as_it_goes() {
    let (project, plain) = (Project::new(&[]), text("claude.jsonl"));
    let (head, tail) = plain.split_at(plain.len() / 2);
    project.write("a.jsonl.gz", [gzip(head), gzip(tail)].concat());
    assert_eq!(
        step(&project, "report", &["a.jsonl.gz"]),
        report(&[&sample("claude.jsonl")])
    );
    let packed = gzip(&plain);
    for (length, calls) in [(5, 0), (600, 2), (packed.len() - 1, 6)] {
        project.write("a.jsonl.gz", &packed[..length]);
        let ran = project.scantpy(&["ratchet", "report", "a.jsonl.gz", "--json"]);
        let ran = ran.exits(0).says("the gzip is cut off");
        assert_eq!(counts(&ran.json())[0], calls);
    }
}

#[test]
fn a_shell_tool_is_known_by_a_usual_name_or_by_the_flag() {
    let tools = [
        "BASH",
        "runShellCommand",
        "execute_bash",
        "BashOutput",
        "box",
    ];
    let project = logged(tools.map(|tool| call(0, tool, "make", true)));
    assert_eq!(step(&project, "discover", &[LOG])["shell_calls"], 3);
    let named = step(&project, "discover", &[LOG, "--shell-tool", "Box"]);
    assert_eq!(column(&named["patterns"], "calls"), json!([4]));
    project
        .scantpy(&["ratchet", "report", LOG, "--shell-tool", "boks"])
        .exits(0)
        .says("no call uses a tool named `boks`");
}

#[test]
fn the_default_logs_are_the_hosts_and_the_run_log() {
    let project = Project::new(&[]);
    let run = || {
        let mut command = project.command(&["ratchet", "report", "--json"]);
        command
            .env("HOME", project.root())
            .env_remove("CLAUDE_CONFIG_DIR")
            .env_remove("CODEX_HOME")
            .env_remove("GEMINI_CLI_HOME");
        Ran::of(command, b"")
    };
    run()
        .exits(2)
        .says("found no logs in")
        .says(".claude/projects");
    project.write(".claude/projects/app/s1.jsonl", text("claude.jsonl"));
    project.run("1", &[]).exits(0);
    assert_eq!(counts(&run().json()), [7, 4, 2]);
    project.write(".codex/sessions/2026/r.jsonl", text("codex.jsonl"));
    project.write(
        ".gemini/tmp/app/chats/session-1.jsonl",
        text("gemini.jsonl"),
    );
    for side_file in [
        ".gemini/tmp/app/logs.json",
        ".claude/projects/app/memory/a.md",
    ] {
        project.write(side_file, "[]");
    }
    assert_eq!(counts(&run().omits("warning:").json()), [17, 11, 5]);
    project
        .scantpy(&["ratchet", "report", "absent.jsonl"])
        .exits(2)
        .says("cannot read absent.jsonl");
}

#[test]
fn an_export_reads_back_to_the_same_report() {
    let project = Project::new(&[("mine/tool_calls.jsonl", "keep")]);
    let samples = sample("");
    for _ in 0..2 {
        project
            .scantpy(&["ratchet", "export", &samples, "-o", "out"])
            .exits(0)
            .says("duckdb -init");
    }
    let (first, second) = (report(&[&samples]), step(&project, "report", &["out"]));
    assert_eq!(
        (&first["weeks"], &first["metrics"]),
        (&second["weeks"], &second["metrics"])
    );

    project
        .scantpy(&["ratchet", "export", &samples, "-o", "mine"])
        .exits(2)
        .says("new or empty folder");
    assert_eq!(project.read("mine/tool_calls.jsonl"), "keep");
}

//! `calibrate`: each row of its table, too few tasks, and the kits' files.

use serde_json::{Value, json};

use crate::script::task;
use crate::{LOG, column, logged, sample, step};

fn tasks(model: &str, scripts: &[&str]) -> Vec<Value> {
    let all = scripts.iter().enumerate();
    all.flat_map(|(id, script)| task(model, id, script))
        .collect()
}

/// The model's entry, once its kit has loaded with the strategy and the tools that the entry states.
#[track_caller]
fn fit(scripts: &[&str]) -> Value {
    let project = logged(tasks("m", scripts));
    let fit = step(&project, "calibrate", &[LOG])["models"][0].clone();
    let printed = project.scantpy(&["ratchet", "calibrate", LOG]).exits(0);
    assert_eq!(fit["kit"]["toml"], printed.stdout);
    project.write("m.toml", printed.stdout);
    let prompt = project
        .scantpy(&["kit", "prompt", "m.toml"])
        .exits(0)
        .stdout;
    assert_eq!(
        prompt.contains("root causes"),
        fit["kit"]["strategy"] == "principle"
    );
    for tool in ["file_read_batch", "edit_file", "git_log"] {
        assert_eq!(
            prompt.contains(&format!("- {tool}(")),
            has(&fit, tool),
            "{tool}"
        );
    }
    fit
}

fn has(fit: &Value, tool: &str) -> bool {
    fit["kit"]["tools"]
        .as_array()
        .unwrap()
        .contains(&tool.into())
}

#[test]
fn only_a_hasty_model_gets_the_sentence() {
    let cases = [
        ("rret", "principle"),
        ("tret", "principle"),
        ("tcat", "principle"),
        ("TrEEet", "principle"),
        ("trret", "none"),
        ("rscret", "none"),
        ("treawt", "none"),
        ("reee", "principle"),
        ("rrrt", "none"),
    ];
    for (script, strategy) in cases {
        assert_eq!(fit(&[script; 5])["kit"]["strategy"], strategy, "{script}");
    }
    let mostly = |scripts| fit(scripts)["kit"]["strategy"].clone();
    assert_eq!(mostly(&["e", "e", "trre", "r", "r"]), "principle");
    assert_eq!(mostly(&["e", "e", "trre", "trre", "r"]), "none");
}

#[test]
fn every_hosts_calls_are_counted_alike() {
    let counts = &fit(&["rcmnsglTeEapwBXDt.", "r", "r", "r", "r"])["counts"];
    let keys = [
        "calls",
        "reads",
        "searches",
        "edits",
        "test_runs",
        "wrong_calls",
        "batch_calls",
    ];
    assert_eq!(keys.map(|key| &counts[key]), [22, 9, 3, 6, 2, 2, 1]);
    assert_eq!(counts["tool_uses"]["write_file"], 2);
}

#[test]
fn a_model_that_often_errs_gets_five_tools() {
    let tools = |script| fit(&[script; 5])["kit"]["tools"].clone();
    assert_eq!(
        tools("llllllrrrrrEEEEnnnggs"),
        json!([
            "list_dir",
            "read_file",
            "edit_file",
            "count_lines",
            "find_files"
        ])
    );
    assert_eq!(
        tools("lX"),
        json!(["list_dir", "read_file", "edit_file", "search", "write_file"])
    );
    assert_eq!(tools("rrssggllnnwXX")[4], "write_file");
    assert!(has(&fit(&["rrrrrrrrrE"; 5]), "git_log"));
    assert!(has(&fit(&["TTBBDDr"; 5]), "git_log"));
}

#[test]
fn batch_tools_stay_only_if_they_are_used() {
    let never = fit(&["re"; 5]);
    assert!(!has(&never, "file_read_batch") && !has(&never, "file_edit_batch"));
    assert!(has(&never, "move_file"));
    assert!(has(
        &fit(&["me", "re", "re", "re", "re"]),
        "file_edit_batch"
    ));
}

#[test]
fn under_five_tasks_there_is_a_probe_and_no_kit() {
    let project = logged([tasks("big", &["re"; 5]), tasks("new", &["re"; 4])].concat());
    let found = step(&project, "calibrate", &[LOG]);
    assert_eq!(column(&found["models"], "model"), json!(["big", "new"]));
    assert!(found["models"][1]["kit"].is_null() && found["probe"].is_string());
    project
        .scantpy(&["ratchet", "calibrate", LOG, "-o", "kits"])
        .exits(0)
        .says("Too little")
        .says("new: 8 calls in 4 tasks")
        .says("test_shop.py");
    assert!(project.path("kits/big.toml").exists() && !project.path("kits/new.toml").exists());
    project
        .scantpy(&["ratchet", "calibrate", &sample("flat.jsonl")])
        .exits(0)
        .says("do not name: 3 calls in 1 task");
    project.run("1", &[]).exits(0);
    project
        .scantpy(&["ratchet", "calibrate", project.log().to_str().unwrap()])
        .exits(0)
        .says("no call of a model");
}

#[test]
fn a_models_name_stays_text_and_no_kit_is_replaced() {
    let long = "x".repeat(400);
    let models = [
        "../../A/b",
        "a b",
        "edit",
        "模型",
        "q\"\nmax_level = 0\n#\u{1b}[2J",
        "gpt-5.4",
        &long,
    ];
    let project = logged(models.iter().flat_map(|model| tasks(model, &["re"; 5])));
    let write = || project.scantpy(&["ratchet", "calibrate", LOG, "-o", ".scantpy/kits"]);
    write().exits(0).omits("\u{1b}");
    let names = [
        "a-b",
        "a-b-2",
        "gpt-5.4",
        "model-edit",
        "model",
        "q-max-level-0-2j",
        &long[..60],
    ];
    assert_eq!(project.files().len(), names.len());
    for name in names {
        project
            .run("write_file('a', '')", &["--kit", name])
            .exits(0);
    }

    project.write(".scantpy/kits/a-b.toml", "mine");
    std::fs::remove_file(project.path(".scantpy/kits/model.toml")).unwrap();
    write().exits(2).says("a-b.toml").says("another folder");
    assert_eq!(project.read(".scantpy/kits/a-b.toml"), "mine");
    assert!(project.read(".scantpy/kits/model.toml").contains("模型"));
}

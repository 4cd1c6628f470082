//! `report` and `discover`: thresholds, diagnoses, ranking, and text from logs.

use serde_json::{Value, json};

use crate::{LOG, call, column, logged, monday, sample, step, with_lines};

/// Ten calls in each week, of which so many use the shell.
fn shell_use(weeks: &[usize]) -> Vec<Value> {
    let week = |(week, &shell): (u32, &usize)| {
        (0..10).map(move |n| {
            call(
                week,
                if n < shell { "Bash" } else { "Read" },
                &format!("cat {n}"),
                true,
            )
        })
    };
    (0..).zip(weeks).flat_map(week).collect()
}

/// Ten checks in each week, of which so many diverge.
fn checks(weeks: &[usize]) -> Vec<Value> {
    let week = |(week, &wrong): (u32, &usize)| {
        (0..10).map(move |n| json!({"checked_at": monday(week), "divergence": n < wrong}))
    };
    (0..).zip(weeks).flat_map(week).collect()
}

fn promotion(week: u32) -> Vec<Value> {
    vec![json!({"promoted_at": monday(week), "tool_name": "show", "pattern": "cat"})]
}

fn report(rows: &[Vec<Value>]) -> Value {
    step(&logged(rows.concat()), "report", &[LOG])
}

fn warnings(rows: &[Vec<Value>], metric: &str) -> Vec<String> {
    let report = report(rows);
    let found = report["metrics"]
        .as_array()
        .unwrap()
        .iter()
        .find(|status| status["name"] == metric);
    serde_json::from_value(found.unwrap()["warnings"].clone()).unwrap()
}

#[test]
fn shell_use_must_fall_and_self_service_must_rise() {
    let shell = |weeks| warnings(&[shell_use(weeks)], "computation_channel_fraction");
    assert_eq!(
        shell(&[5, 5]),
        ["it is flat: 50.0% in the last week, 50.0% before"]
    );
    assert_eq!(
        shell(&[3, 5, 6]),
        ["it is rising: 60.0% in the last week, 40.0% before"]
    );
    assert!(shell(&[5, 4]).is_empty() && shell(&[5]).is_empty() && shell(&[0, 0]).is_empty());

    let queries = |kinds: [&str; 2]| {
        let rows = (0..)
            .zip(kinds)
            .map(|(week, kind)| json!({"executed_at": monday(week), "query_type": kind}));
        warnings(&[rows.collect()], "self_service_ratio").len()
    };
    assert_eq!(
        [
            ["validated", "ad_hoc"],
            ["ad_hoc", "ad_hoc"],
            ["ad_hoc", "validated"]
        ]
        .map(queries),
        [1, 1, 0]
    );
}

#[test]
fn divergence_warns_above_a_fifth_and_at_zero() {
    let gap = |weeks| warnings(&[checks(weeks)], "trust_gap");
    assert!(gap(&[2]).is_empty());
    assert_eq!(gap(&[3]), ["divergence is 30.0% overall"]);
    assert_eq!(
        gap(&[0, 3]),
        ["divergence is 30.0% in the week of 2020-03-09"]
    );
    assert!(gap(&[0, 0])[0].contains("always 0%"));
}

#[test]
fn modes_warn_past_their_thresholds() {
    let modes = |minutes: [u32; 4]| {
        let stays = ["debug", "review", "plan", "implementation"]
            .into_iter()
            .zip(minutes);
        let rows = stays
            .map(|(mode, time)| json!({"timestamp": monday(0), "mode": mode, "duration_ms": time}));
        warnings(&[rows.collect()], "mode_utilization")
    };
    assert!(modes([40, 10, 20, 30]).is_empty());
    assert_eq!(
        modes([41, 9, 21, 29]),
        [
            "debug takes 41.0% overall",
            "review takes 9.0% overall",
            "plan takes 21.0% overall"
        ]
    );
}

#[test]
fn denials_and_waiting_candidates_warn() {
    let denied = vec![json!({"tool": "Edit", "success": false, "result_preview": "DENIED"})];
    let failed = vec![call(0, "Edit", "", false)];
    assert_eq!(
        warnings(
            &[denied.clone(), denied.clone(), failed.clone()],
            "failure_composition"
        )
        .len(),
        1
    );
    assert!(warnings(&[denied, failed], "failure_composition").is_empty());

    let lints = vec![call(1, "Bash", "make lint", true); 3];
    assert_eq!(
        warnings(&[lints.clone(), promotion(0)], "ratchet_rate").len(),
        1
    );
    assert!(warnings(&[lints, promotion(1)], "ratchet_rate").is_empty());
    assert!(warnings(&[shell_use(&[5])], "ratchet_rate").is_empty());
}

#[test]
fn metrics_that_disagree_are_diagnosed() {
    let codes = |rows: &[Vec<Value>]| column(&report(rows)["diagnoses"], "code");
    let repeats = vec![call(0, "Bash", "make lint", true); 3];
    assert_eq!(codes(&[shell_use(&[5, 5]), promotion(0)]), json!(["teach"]));
    assert_eq!(
        codes(&[shell_use(&[5, 3]), checks(&[1, 2])]),
        json!(["fix_tool"])
    );
    assert_eq!(
        codes(&[shell_use(&[5, 3]), repeats.clone()]),
        json!(["review"])
    );
    assert_eq!(
        codes(&[shell_use(&[5, 3]), checks(&[2, 1]), repeats, promotion(0)]),
        json!([])
    );
}

#[test]
fn a_promotion_shows_its_pattern_before_and_after() {
    let effect = &report(&[shell_use(&[6, 1]), promotion(1)])["promotions"][0];
    assert_eq!(
        effect["before"],
        json!({"pattern_calls": 6, "calls": 10, "share": 0.6})
    );
    assert_eq!(
        effect["after"],
        json!({"pattern_calls": 1, "calls": 10, "share": 0.1})
    );
}

#[test]
fn a_metric_without_data_says_how_to_get_it() {
    let ran = with_lines(&["ls"])
        .scantpy(&["ratchet", "report", LOG])
        .exits(0);
    ran.says("--expect-changes")
        .says("to_mode")
        .says("ratchet promote")
        .says("run log")
        .says("two weeks")
        .omits("NaN");
}

#[test]
fn the_terminal_report() {
    let report = logged([])
        .scantpy(&["ratchet", "report", &sample("")])
        .exits(0)
        .stdout;
    insta::assert_snapshot!(report);
}

#[test]
fn text_from_logs_stays_text() {
    let name = "<img src=x>\u{1b}[2J\u{202e}";
    let mut rows = vec![call(0, "Bash", "'<script>\u{202e}' '\u{1b}[2J'", true); 3];
    rows.push(json!({"promoted_at": monday(0), "tool_name": name, "pattern": name}));
    let project = logged(rows);
    project.write("../<b>\u{1b}", "no log");
    for step in [
        &["discover"][..],
        &["report"],
        &["promote", "<script>\u{202e}", "--dry-run"],
    ] {
        let ran = project
            .scantpy(&[&["ratchet"], step, &[".."]].concat())
            .exits(0);
        ran.says("<script>").omits("\u{1b}").omits("\u{202e}");
    }
    project
        .scantpy(&["ratchet", "report", "..", "--html", "r.html"])
        .exits(0);
    let page = project.read("r.html");
    assert!(
        page.contains("&#60;img src=x") && page.contains("&#60;script") && page.contains("<svg")
    );
    assert!(!page.contains("<img") && !page.contains("<script") && !page.contains("<b>"));
}

#[test]
fn the_page_draws_each_hosts_shell_use_apart() {
    let of_host = |host: &str, weeks| {
        let mut rows = shell_use(weeks);
        for row in &mut rows {
            (row["host"], row["task_id"]) = (host.into(), host.into());
        }
        rows
    };
    let project = logged([of_host("<u>", &[2, 3]), of_host("codex", &[9])].concat());
    project
        .scantpy(&["ratchet", "report", LOG, "--html"])
        .says("2020-03-02, &#60;u&#62;: 20.0%")
        .says("2020-03-02, codex: 90.0%")
        .says("divergence: no data")
        .omits("<u>");
}

#[test]
fn the_page_never_replaces_a_log() {
    let project = with_lines(&["ls"]);
    project
        .scantpy(&["ratchet", "report", "--html", LOG])
        .exits(2)
        .says("before --html");
    project
        .scantpy(&["ratchet", "report", LOG, "--html"])
        .exits(0)
        .says("<!doctype html>");
}

#[test]
fn patterns_rank_by_frequency_times_success() {
    let flaky = (0..5).map(|n| call(0, "Bash", "npm test", n == 0));
    let others = [
        "grep -n a b | head",
        "grep c d",
        "grep c d",
        "git push",
        "git push",
        "ls",
    ];
    let project = logged(flaky.chain(others.map(|line| call(1, "Bash", line, true))));
    let found = step(&project, "discover", &[LOG]);
    let patterns = &found["patterns"];
    assert_eq!(
        column(patterns, "pattern"),
        json!(["grep", "git push", "npm test"])
    );
    assert_eq!(column(patterns, "score"), json!([3.0, 2.0, 1.0]));
    assert_eq!(
        patterns[0]["examples"],
        json!(["grep c d", "grep -n a b | head"])
    );
    let ran = project.scantpy(&["ratchet", "discover", LOG]).exits(0);
    ran.says("search(pattern")
        .says("promote 'npm test'")
        .says("1 more");
}

#[test]
fn inline_python_is_fixed_and_graded() {
    let project = with_lines(&[
        "cat a | python3 -c 'import json, sys; print(json.load(sys.stdin))'",
        "python - <<'E'\nopen('/elsewhere/a', 'w').write('x')\nE",
        "python3 -c 'import numpy; numpy.pi'; python3 -c 'import numpy; numpy.e'",
        "python3 -c \"print('$HOME')\"",
    ]);
    let study = &step(&project, "discover", &[LOG])["inline_python"];
    assert_eq!(
        [
            &study["programs"],
            &study["accepted"],
            &study["need_another_root"]
        ],
        [5, 2, 1]
    );
    assert_eq!(study["levels"], json!([1, 0, 0, 1]));
    assert_eq!(column(&study["blockers"], "programs"), json!([2, 1]));
    assert!(
        study["blockers"][0]["message"]
            .as_str()
            .unwrap()
            .contains("numpy")
    );
}

#[test]
fn an_export_without_the_later_columns_gives_the_numbers_that_it_gave() {
    let folder = crate::support::repository("tests/ratchet/first-export");
    let report = step(&logged([]), "report", &[folder.to_str().unwrap()]);
    let totals = &report["totals"];
    let keys = [
        "calls",
        "shell_calls",
        "failed_shell_calls",
        "promotions",
        "checks",
        "exhausted_tasks",
    ];
    assert_eq!(keys.map(|key| &totals[key]), [15, 10, 4, 1, 2, 2]);
    let classes = [
        "permission_denial",
        "timeout",
        "repeated_pattern",
        "other_failure",
        "success",
        "unanswered",
    ];
    assert_eq!(
        classes.map(|key| &totals["composition"][key]),
        [2, 1, 1, 2, 8, 1]
    );
    let shares = [
        &totals["mode_shares"]["debug"],
        &totals["self_service_ratio"],
    ];
    assert_eq!(shares, [0.5, 0.5]);
    assert!(report["promotions"][0]["level_before"].is_null());
}

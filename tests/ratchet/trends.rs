//! Trends compare like with like, and `--by` and `--since` choose what is counted.

use serde_json::{Value, json};

use crate::{LOG, call, column, logged, monday, step};

/// A host's calls in a week, of which so many use the shell. Its model has its name, in capitals.
fn calls(host: &str, week: u32, shell: usize, all: usize) -> Vec<Value> {
    let row = |n| {
        let tool = if n < shell { "Bash" } else { "Read" };
        let mut row = call(week, tool, &format!("cat {n}"), true);
        (row["host"], row["model"]) = (host.into(), host.to_uppercase().into());
        row["task_id"] = format!("{host} {week}").into();
        row
    };
    (0..all).map(row).collect()
}

fn promotion(week: u32) -> Vec<Value> {
    vec![json!({"promoted_at": monday(week), "tool_name": "show", "pattern": "cat"})]
}

fn report(rows: &[Vec<Value>], flags: &[&str]) -> Value {
    step(&logged(rows.concat()), "report", &[&[LOG], flags].concat())
}

/// Pooled, the share falls from 55% to 27%.
fn one_rises_and_one_falls() -> [Vec<Value>; 5] {
    [
        calls("a", 0, 8, 10),
        calls("b", 0, 3, 10),
        calls("a", 1, 9, 10),
        calls("b", 1, 18, 90),
        promotion(0),
    ]
}

#[test]
fn a_share_does_not_fall_while_one_hosts_rises() {
    let rows = one_rises_and_one_falls();
    let report = report(&rows, &[]);
    let trend = &report["trends"]["computation_fraction"];
    assert_eq!(trend["direction"], "mixed");
    assert_eq!(
        column(&trend["hosts"], "direction"),
        json!(["rising", "falling"])
    );
    assert_eq!(column(&report["diagnoses"], "hosts"), json!([["a"]]));
    logged(rows.concat())
        .scantpy(&["ratchet", "report", LOG])
        .says("warning: it is mixed: 27.0% in the last week, 35.0% before (a rising: 90.0%");
}

#[test]
fn a_change_in_the_mix_of_hosts_is_no_trend() {
    let trend = |rows: &[Vec<Value>]| report(rows, &[])["trends"]["computation_fraction"].clone();
    let (first, second) = (calls("a", 0, 8, 10), calls("b", 1, 27, 90));
    assert_eq!(trend(&[first.clone(), second.clone()]), Value::Null);
    let both = [first, calls("b", 0, 3, 10), calls("a", 1, 8, 10), second];
    assert_eq!(trend(&both)["direction"], "flat");
}

#[test]
fn runs_outside_any_transcript_do_not_blur_the_trend_of_shell_use() {
    let run =
        |week| json!({"scantpy": 1, "timestamp": monday(week), "kit": "edit", "status": "ok"});
    let runs = [0, 1, 2].map(|week| vec![run(week); 100]).concat();
    let report = report(&[calls("a", 0, 5, 10), calls("a", 1, 4, 10), runs], &[]);
    let trend = &report["trends"]["computation_fraction"];
    assert_eq!([&trend["before"], &trend["last"]], [0.5, 0.4]);
}

#[test]
fn one_hosts_claims_are_not_blamed_on_anothers_tools() {
    let codes = |host: &str| {
        let check = |week| json!({"checked_at": monday(week), "task_id": format!("{host} {week}"), "divergence": week == 1});
        let rows = [one_rises_and_one_falls().concat(), vec![check(0), check(1)]];
        column(&report(&rows, &[])["diagnoses"], "code")
    };
    assert_eq!(codes("a"), json!(["teach"]));
    assert_eq!(codes("b"), json!(["teach", "fix_tool"]));
}

#[test]
fn by_splits_the_numbers_in_every_form() {
    let rows = one_rises_and_one_falls();
    for (by, names) in [("host", ["a", "b"]), ("model", ["A", "B"])] {
        let groups = &report(&rows, &["--by", by])["groups"];
        assert_eq!(column(groups, "name"), json!(names));
        assert_eq!(
            column(&column(groups, "totals"), "shell_calls"),
            json!([17, 21])
        );
        assert_eq!(column(&groups[1]["weeks"], "calls"), json!([10, 90]));
    }
    let project = logged([rows.concat(), calls("<b>\u{1b}", 0, 1, 1)].concat());
    for (form, name) in [(&[][..], "<b>"), (&["--html"], "&#60;b&#62;")] {
        let ran = project.scantpy(&[&["ratchet", "report", LOG, "--by", "host"], form].concat());
        ran.says("By host").says("85.0%").says(name).omits("\u{1b}");
    }
}

#[test]
fn since_takes_a_date_or_a_span_on_every_step() {
    let mut recent = calls("a", 0, 2, 2);
    let an_hour_ago = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() - 3600;
    recent
        .iter_mut()
        .for_each(|row| row["timestamp"] = an_hour_ago.into());
    let undated = vec![json!({"tool": "Read", "success": true})];
    let project = logged(
        [
            calls("a", 0, 0, 10),
            calls("a", 1, 0, 5),
            recent,
            undated,
            promotion(0),
        ]
        .concat(),
    );
    for (since, calls) in [
        ("2020-03-09", 7),
        ("2020-03-09T12:00:01Z", 2),
        ("7d", 2),
        ("30m", 0),
        ("99y", 17),
    ] {
        assert_eq!(
            step(&project, "discover", &[LOG, "--since", since])["calls"],
            calls
        );
    }
    let report = step(&project, "report", &[LOG, "--since", "2w"]);
    assert_eq!(column(&report["weeks"], "calls"), json!([2]));
    assert_eq!(column(&report["promotions"], "tool_name"), json!(["show"]));
    for step in [
        &["export"][..],
        &["tighten"],
        &["promote", "cat", "--dry-run"],
    ] {
        let run = |since| project.scantpy(&[&["ratchet"], step, &[LOG, "--since", since]].concat());
        run("7d").says("--since left out 1 row without a readable time");
        run("7").exits(2).says("a span like");
    }
}

#[test]
fn a_promotions_shares_are_each_hosts_own() {
    let mut rows = one_rises_and_one_falls();
    let mut of_tool = calls("c", 1, 0, 1);
    of_tool[0]["tool"] = "mcp__scantpy__show".into();
    rows[4] = [promotion(1), of_tool].concat();
    let effect = &report(&rows, &[])["promotions"][0];
    let shares = |side| column(&column(&effect["hosts"], side), "share");
    assert_eq!(column(&effect["hosts"], "host"), json!(["a", "b"]));
    assert_eq!(shares("before"), json!([0.8, 0.3]));
    assert_eq!(shares("after"), json!([0.9, 0.2]));
    assert_eq!(effect["tool_runs"], 1);
    logged(rows.concat())
        .scantpy(&["ratchet", "report", LOG])
        .says("9 (90.0%)")
        .omits("(55.0%)");
}

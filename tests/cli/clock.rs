//! The tool `now`, the local zone, and what `fix` makes of Python's clocks.

use serde_json::json;

use crate::support::{Project, Ran};

const PINNED: [&str; 3] = ["--fix", "--now", "2031-06-15T00:30:00.25+02:00"];

/// Runs on a machine in central Europe.
fn in_europe(program: &str, flags: &[&str]) -> Ran {
    let project = Project::new(&[]);
    let mut command = project.command(&[&["run", "-c", program], flags].concat());
    command.env("TZ", "CET-1CEST,M3.5.0,M10.5.0/3");
    Ran::of(command, b"").exits(0)
}

#[test]
fn each_of_pythons_clocks_reads_the_pinned_time() {
    let program = "
import time
from datetime import UTC, date, datetime
now, no_zone, later = datetime.now(), None, datetime.today
print(now, later() == now, datetime.now(no_zone) == now, datetime.now(tz=UTC), datetime.utcnow())
print(date.today(), time.time(), now.timestamp(), time.strftime('%d %H:%M %z'))
";
    Project::new(&[]).run(program, &PINNED).exits(0).prints(
        "2031-06-15 00:30:00.250000 True True 2031-06-14 22:30:00.250000+00:00 \
         2031-06-14 22:30:00.250000\n2031-06-15 1939242600.25 1939242600.25 15 00:30 +0200\n",
    );
}

#[test]
fn the_grade_shows_the_clock() {
    let program = "import time\nprint(time.time())";
    let graded = Project::new(&[]).scantpy(&["grade", "--fix", "--json", "-c", program]);
    let grade = graded.exits(0).json();
    assert_eq!(
        (&grade["level"], &grade["tools"]),
        (&json!(1), &json!(["now"]))
    );
}

#[test]
fn a_run_has_one_time_which_is_the_machines() {
    let seconds = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let program = "a = now()\nsum(range(10**5))\nassert a == now()\nprint(int(a.timestamp()))";
    let (before, ran) = (seconds(), in_europe(program, &[]));
    assert!((before..=seconds()).contains(&ran.stdout.trim().parse().unwrap()));
}

#[test]
fn local_time_is_the_machines_only_for_a_kit_with_the_clock() {
    let program = "print(datetime.datetime.fromtimestamp(1720000000).astimezone())";
    let warning = "local time was taken to be UTC";
    in_europe(program, &[])
        .prints("2024-07-03 11:46:40+02:00\n")
        .omits(warning);
    in_europe(program, &["--kit", "pure"])
        .prints("2024-07-03 09:46:40+00:00\n")
        .says(warning);
    in_europe(
        program,
        &["--kit", "pure", "--now", "2031-01-01T00:00-05:00"],
    )
    .prints("2024-07-03 04:46:40-05:00\n")
    .omits(warning);
}

#[test]
fn a_pinned_time_needs_its_offset() {
    for time in [
        "2031-06-15",
        "2031-06-15T12:00:00",
        "2031-02-30T12:00Z",
        "noon",
        "",
    ] {
        let ran = Project::new(&[]).run("now()", &["--now", time]);
        ran.exits(2).says("a date, a time and an offset");
    }
}

#[test]
fn what_has_no_rewriting_names_the_way_out() {
    let project = Project::new(&[]);
    for program in [
        "import time\ntime.sleep(1)",
        "import time\ntime.perf_counter()",
        "import time\ntime.strftime('%Y', (2000,) * 9)",
    ] {
        project.run(program, &["--fix"]).exits(3).says("now()");
    }
    project
        .run("datetime.date.today()", &[])
        .exits(3)
        .says("now()");
}

#[test]
fn a_kit_or_a_program_keeps_its_own_now() {
    let kit = r#"
name = "own"
version = 1
extends = "edit"
[tool.now]
description = "The release's date."
program = "now.py"
[tool.stamp]
description = "A line with that date."
program = "stamp.py"
"#;
    let files = [
        ("own.toml", kit),
        ("now.py", "'May'"),
        ("stamp.py", "'in ' + now()"),
    ];
    let project = Project::new(&files);
    let ran = project.run("print(now(), stamp())", &["--kit", "own.toml"]);
    ran.exits(0).prints("May in May\n");
    let ran = project.run("now = lambda: 1\nprint(now())", &[]);
    ran.exits(0).prints("1\n").omits("warning");
    let ran = project.run("print(now)", &["--param", "now=May"]);
    ran.exits(0).prints("May\n");
}

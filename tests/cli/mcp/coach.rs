//! The coach, with the kit of the controller's tests.

use serde_json::json;

use super::Server;
use super::controller::{logged, many, serve};
use crate::support::Project;

fn heeds(project: &Project) -> Vec<String> {
    logged(project, "advice".into(), &["advice", "state"])
}

#[test]
fn the_coach_speaks_on_each_habit_and_sees_it_mended() {
    let two_edits = |text: &str| format!("write_file('c', '{text}'); write_file('d', '{text}')");
    let search = "search('b')".to_owned();
    for (habit, programs, remedy) in [
        ("repeated_search", vec![search; 3], many(10, "search('N')")),
        (
            "single_calls",
            many(5, "exists('N')"),
            many(1, "[exists(n) for n in 'ab']"),
        ),
        (
            "untested_edits",
            many(5, &two_edits("N")),
            many(1, "run_tests()"),
        ),
        (
            "failed_edits",
            many(2, "edit_file('./b.txt', 'xN', '')"),
            many(1, "read_file('b.txt')"),
        ),
    ] {
        let (project, mut server) = serve("coach = true", "");
        assert_eq!(server.advised(&programs), [programs.len()], "{habit}");
        assert_eq!(server.advised(remedy), [0; 0], "{habit}");
        assert_eq!(
            heeds(&project),
            ["given", "followed"].map(|it| format!("{habit} {it}"))
        );
    }
}

#[test]
fn the_coach_keeps_quiet_where_there_is_no_habit() {
    let (_project, mut server) = serve("coach = true", "");
    let searches = many(3, "write_file('c', 'N')")
        .into_iter()
        .flat_map(|it| [it, "search('b')".into()]);
    assert_eq!(server.advised(searches), [0; 0]);
    let failures = ["edit_file('a.txt', 'x', '')", "edit_file('b.txt', 'x', '')"];
    assert_eq!(server.advised(failures), [0; 0]);

    let project = Project::new(&[("k.toml", "name = 'k'\nextends = 'edit'\ncoach = true")]);
    let mut server = Server::start(&project, &["--kit", "k.toml"]);
    let untestable = many(8, "write_file('c', 'N'); write_file('d', 'N')");
    assert_eq!(server.advised(untestable), [0; 0]);
}

#[test]
fn advice_never_blocks_and_stops_once_it_was_ignored_three_times() {
    let (project, mut server) = serve("coach = true", "");
    assert_eq!(server.advised(many(4, "exists('N')")), [0; 0]);
    let (text, data) = server.call("read_file", json!({"path": "b.txt"}));
    assert_eq!(data["result"], "b");
    assert_eq!(
        text,
        format!("b\nadvice: {}", data["advice"].as_str().unwrap())
    );
    assert_eq!(server.advised(many(60, "exists('N')")), [10, 20]);
    assert_eq!(
        heeds(&project),
        ["single_calls given", "single_calls ignored"].repeat(3)
    );

    server.meta = json!({"sessionId": "another"});
    assert_eq!(server.advised(many(5, "exists('N')")), [5]);
}

#[test]
fn advice_that_the_mode_rules_out_is_not_held_against_the_agent() {
    let (project, mut server) = serve("coach = true", "[controller]");
    let edits = many(5, "write_file('c', 'N'); write_file('d', 'N')");
    assert_eq!(server.advised(edits), [5]);
    server.change("plan");
    assert_eq!(server.advised(many(12, "N")), [0; 0]);
    assert_eq!(heeds(&project), ["untested_edits given"]);
}

//! Which shell edits move, what is shown of them, and that no rule of a host is lost or prompt added.

use serde_json::{Value, json};

use crate::lines::proposal;
use crate::support::Project;
use crate::{
    ALLOW_ALL, EDIT, answer, answer_to, assert_decisions, bash, event, hook, project, reply,
    verdict,
};

const SED: &str = "sed -i s/a/b/ a.txt";

#[test]
fn a_chain_is_one_run_with_its_grade_and_its_diff() {
    let project = project();
    let proposal = proposal(
        &project,
        &format!("{SED} && cp a.txt sub/ && make | tail -3"),
    );
    let run = format!(
        "{} run --shell --moved --max-level=3",
        env!("CARGO_BIN_EXE_scantpy")
    );
    assert_eq!(
        proposal["command"],
        format!("{run} -c '{SED} && cp a.txt sub/' && make | tail -3")
    );
    assert_eq!(proposal["grades"].as_array().unwrap().len(), 1);
    assert!(proposal["diff"].as_str().unwrap().contains("\n+b\n"));
}

#[test]
fn a_chain_that_fails_is_taken_back_and_says_so() {
    let project = project();
    let proposal = proposal(&project, &format!("{SED} && mv absent b"));
    bash(&project, proposal["command"].as_str().unwrap())
        .exits(1)
        .says("absent")
        .says("note");
    assert_eq!(project.read("a.txt"), "a");
}

#[test]
fn words_that_the_shell_fills_in_may_be_any_path() {
    let project = project();
    let writes = |line| proposal(&project, line)["grades"][0]["writes"].clone();
    assert_eq!(writes("rm $f"), json!(["**"]));
    assert_eq!(writes("(cd sub; rm a.txt)"), json!(["**"]));
    assert_eq!(writes("sed -i 1d sub/*.txt"), json!(["sub/*.txt"]));
    assert_eq!(writes("echo $x >> ~/root/a.txt"), json!(["a.txt"]));
    assert_eq!(proposal(&project, "echo $x >> a.txt")["diff"], "");
    assert_eq!(proposal(&project, &format!("make && {SED}"))["diff"], "");
}

#[test]
fn a_line_that_multiplies_gets_its_answer() {
    let project = project();
    let doubled = format!("a=xx; {} rm $a", "a=$a$a; ".repeat(60));
    assert_eq!(
        proposal(&project, &doubled)["grades"][0]["writes"],
        json!(["**"])
    );
    assert!(proposal(&project, &("x; ".repeat(999) + SED)).is_object());
    for line in [
        "x; ".repeat(1_000) + SED,
        format!("sudo {}", "sed ".repeat(30_000)),
        format!("mkdir -p {}", "a/".repeat(60_000)),
        format!("python3 -c 'open(\"{}a\", \"w\")'", "a/".repeat(3_000)),
    ] {
        assert_eq!(proposal(&project, &line), Value::Null, "{line:.40}");
    }
}

#[test]
fn some_edits_stay_with_the_shell() {
    let project = project();
    project.write(".gitignore", "target/\n*.o\n");
    project.write("target/built", "");
    project.write("old.o", "");
    project.write("../bin/rm", "");
    for n in 0..2_001 {
        project.write(&format!("big/{n}"), "");
    }
    std::os::unix::fs::symlink("../outside", project.path("link")).unwrap();
    std::fs::hard_link(project.path("csv.py"), project.path("twin.py")).unwrap();
    let lines = [
        "rm ../outside/a.txt",
        "mv a.txt ../outside/b",
        "mv ../outside/* .",
        "cd ../outside && touch x",
        "mkdir /tmp/absent-folder && cd /tmp/absent-folder && touch x",
        "d=$(mktemp -d); touch $d/x",
        "(cd $TMPDIR && touch x)",
        "echo x >> CLAUDE.md",
        "rm -rf .git",
        "rm -rf target",
        "mkdir -p target/x",
        "rm -f *.o",
        "echo x > target/new",
        "echo x >> old.o",
        "> old.o",
        "serve > log 2>&1 & sleep 1; : > log",
        "rm -r big",
        "mv big small",
        "touch link/x",
        "make; echo x >> csv.py",
        "sed -i '1e ls' a.txt",
        "perl -pi -e \"s/a/$b/\" a.txt",
        "sudo rm a.txt",
        "./rm a.txt",
        "rm() { :; }; rm a.txt",
        "PATH=bin:$PATH; rm a.txt",
        "export PATH=~/bin:$PATH; rm a.txt",
        "export PATH=/opt/bin; rm a.txt",
        "export LC_ALL=C; sed -i s/./x/ a.txt",
        "set -C; echo x > a.txt",
        "set -u; echo $absent > a.txt",
        "echo $((n++)) > a.txt",
        "cat > a.txt <<E\n$(cat a.txt)\nE",
        "echo $x > -n",
        "make | tee log",
        "make > log",
        "ls | xargs -I t rm t",
        "echo x > /dev/stderr; echo 'rm a.txt'; sed -n 1p a.txt",
        "rm a.txt # scantpy: off",
    ];
    for line in lines {
        assert_eq!(proposal(&project, line), Value::Null, "{line}");
    }
    let moved = proposal(&project, "rm -rf target && mv a.txt big/")["command"].clone();
    assert!(
        moved.as_str().unwrap().starts_with("rm -rf target && /"),
        "{moved}"
    );
}

#[test]
fn a_search_that_finds_the_history_does_not_edit_it() {
    for second in [
        "grep -rl first . | xargs sed -i s/first/third/",
        "find . -type f -exec grep -q first {} \\; -exec sed -i s/first/third/ {} \\;",
    ] {
        let project = Project::new(&[("a", "first\n"), ("b", "first\n")]);
        for line in ["sed -i s/first/second/ a", second] {
            bash(
                &project,
                proposal(&project, line)["command"].as_str().unwrap(),
            )
            .exits(0);
        }
        assert_eq!(project.read("b"), "third\n");
        project.scantpy(&["undo"]).exits(0);
        project.scantpy(&["undo"]).exits(0);
        assert_eq!([project.read("a"), project.read("b")], ["first\n"; 2]);
        project.write("a", "other");
        project
            .scantpy(&["stand-in", "--", "cp", "a", "b", ".scantpy/state"])
            .says("history");
        assert_eq!(project.read("b"), "first\n");
    }
}

#[test]
fn a_substitution_that_missed_warns_unless_it_is_run_for_each_file() {
    let project = project();
    let errors = |line| {
        bash(
            &project,
            proposal(&project, line)["command"].as_str().unwrap(),
        )
        .stderr
    };
    let warning = "warning: sed: nothing matched s/x/y/\n";
    assert_eq!(errors("sed -i s/x/y/ *.txt"), warning);
    assert_eq!(errors("find sub -type f -exec sed -i s/x/y/ {} +"), warning);
    assert_eq!(errors("find sub -type f -exec sed -i s/x/y/ {} \\;"), "");
}

#[test]
fn a_script_is_followed_past_commands_that_cannot_change_it() {
    let project = project();
    let script = "open('a.txt', 'w')";
    project.write("old.py", script);
    let write = |file| format!("cat > {file} <<'E'\n{script}\nE\n");
    let outside = project.path("../outside/f.py").display().to_string();
    for (line, is_moved) in [
        (
            write("f.py") + "chmod +x f.py; cp a.txt b; python3 f.py",
            true,
        ),
        (write(&outside) + "cd sub && python3 " + &outside, true),
        ("sed -i 1d a.txt && python3 old.py".to_owned(), true),
        (write("f.py") + "cd sub && python3 f.py", false),
        (write("f.py") + "echo 1 >> ./f.py; python3 f.py", false),
        (write("f.py") + "make; python3 f.py", false),
        ("sed -i 1d old.py && python3 old.py".to_owned(), false),
        ("cp -r sub/. . && python3 old.py".to_owned(), false),
    ] {
        let moved = proposal(&project, &line)["command"].to_string();
        assert_eq!(moved.contains("--python-exit"), is_moved, "{line}");
    }
}

#[test]
fn a_stand_in_runs_no_command_that_it_is_given() {
    let project = project();
    let stand_in = |words: &[&str]| project.scantpy(&[&["stand-in", "--"], words].concat());
    stand_in(&["sh", "-c", "touch ran"]).exits(2).says("sh");
    stand_in(&["./rm", "a.txt"]).exits(2);
    assert_ne!(stand_in(&["sed", "-i", "1e touch ran", "a.txt"]).code, 0);
    stand_in(&["perl", "-pi", "-e", "`touch ran`", "a.txt"])
        .exits(3)
        .says("# scantpy: off");
    stand_in(&["perl", "-pe", "s/a/b/", "touch ran|"]).exits(3);
    assert!(!project.path("ran").exists() && project.read("a.txt") == "a");
}

#[test]
fn only_a_lone_edit_that_cannot_go_to_the_real_program_is_approved() {
    let lone = [
        SED,
        "cat <<'E' > n\nx\nE",
        "cat >> n <<E\nx\nE\n",
        "# why\necho x > n",
    ];
    assert_decisions("allow", ALLOW_ALL, &lone);
    assert_decisions("move", &["--allow-level", "2"], &lone);
    let more = [
        "touch x; touch y",
        "touch x && make",
        "cp ../outside/a.txt b",
        "touch x &",
    ];
    assert_decisions("move", ALLOW_ALL, &more);
    assert_decisions("", ALLOW_ALL, &["rm $f", "rm *.txt", "echo x > $(ls)"]);
}

#[test]
fn before_claude_codes_rules_no_prompt_is_added() {
    let project = project();
    let verdict_in = |mode, line: &str| {
        verdict(&answer_to(&project, &event(&project, line, mode), &[])).to_owned()
    };
    for (mode, decision) in [
        ("default", "move"),
        ("bypassPermissions", "move"),
        ("acceptEdits", ""),
        ("auto", ""),
    ] {
        assert_eq!(verdict_in(mode, SED), decision, "{mode}");
    }
    let mixed = answer_to(
        &project,
        &event(&project, &format!("{EDIT}\n{SED}"), "acceptEdits"),
        &[],
    );
    assert!(
        mixed["updatedInput"]["command"]
            .as_str()
            .unwrap()
            .ends_with(&format!("\n{SED}"))
    );
    for (list, rule, decision) in [
        ("allow", "Bash(sed:*)", ""),
        ("allow", "Edit(**)", ""),
        ("allow", "Bash", "move"),
        ("deny", "Bash(sed:*)", ""),
        ("ask", "Edit(./a.txt)", ""),
    ] {
        project.write(
            ".claude/settings.json",
            json!({"permissions": {list: [rule]}}).to_string(),
        );
        let line = format!("{SED} && sed -i 1d a.txt");
        assert_eq!(
            verdict(&answer(&project, &line, &[])),
            decision,
            "{list} {rule}"
        );
    }
}

fn is_moved(project: &Project, host: &str, line: &str) -> bool {
    let mut event = event(project, line, "default");
    if host == "gemini" {
        (event["hook_event_name"], event["tool_name"]) =
            ("BeforeTool".into(), "run_shell_command".into());
    }
    !reply(hook(project, &["--host", host]), &event).is_null()
}

#[test]
fn what_codex_and_gemini_guard_by_themselves_stays_in_their_sight() {
    let project = project();
    let lines = ["rm a.txt", "rm -rf sub", "echo x > n", "rm $f"];
    let moved = |host| lines.map(|line| is_moved(&project, host, line));
    assert_eq!(moved("codex"), [true, false, true, true]);
    assert_eq!(moved("gemini"), [true; 4]);
    project.write(
        "../.codex/rules/own.rules",
        "prefix_rule(pattern=['scantpy'])",
    );
    assert_eq!(moved("codex"), [true, false, true, false]);
    project.write(
        ".gemini/settings.json",
        r#"{"tools": {"allowed": ["run_shell_command"]}}"#,
    );
    assert_eq!(moved("gemini"), [true, false, false, true]);
}

//! Chosen lines: those that must be taken, those that must not, and what the agent sees.

use std::time::{Duration, SystemTime};

use crate::awkward;
use crate::rig::{Verdict, compare, lacks_gnu, plant, survey};
use crate::support::{Project, Ran};

fn run(project: &Project, line: &str) -> Ran {
    project.scantpy(&["run", "--shell", "-c", line])
}

/// Each line of the table must have this verdict. In a line, `¶` is a newline.
fn all_are(table: &str, verdict: Verdict) {
    if !lacks_gnu() {
        for line in table.trim().lines() {
            let line = line.trim().replace('¶', "\n");
            assert_eq!(compare(&awkward(), &line), verdict, "{line}");
        }
    }
}

#[test]
fn writes_are_exact() {
    let lines = r#"
        cat > a.txt <<'EOF'¶$HOME `x` \n """¶EOF
        x=1; cat >> b <<-EOF¶	$x \$x¶	EOF
        cat a.txt b.txt b empty > joined && cat joined
        cat a > a
        echo first | cat - a > new && mv new a && cat *.txt - b >> new <<< middle
        cat a | cat | tee copy run.sh > /dev/null
        tee -a b <<< "more"
        printf '%-4s|%03d\xff\n' a 1 b > out; echo -en 'a\tb\0101' >> out
        printf '%s\n' *.txt > list; echo d/* >> list
        echo {} > a; > b; : >> new; cat /dev/null > b
        echo x > odd/[id]/page.tsx
        { echo first; cat a; } > new && mv new a
        rm run.sh && echo x > run.sh
        echo x > new && mv new run.sh
        cat missing > new; true
        echo x > ~/new && cd $HOME/d && echo y > ../other"#;
    all_are(lines, Verdict::Same);
}

#[test]
fn file_commands_are_exact() {
    let lines = r#"
        mv a.txt b.txt 'two words.md' link dangling d/
        mv d e && mv b locked && mv -t e run.sh
        cp shared run.sh locked e && cp -p shared kept && cp a run.sh
        cp -r d new && cp -r d/. e && cp -a d kept && cp -r d/* odd/ && cp link plain
        rm -rf d link to-d missing a/x *.none && rm locked && rm -- odd/-f
        cd odd && rm -r -- *
        mkdir -p new/{x,y}/z{1..3} d to-d && rmdir e && rmdir -p new/x/z1 2>/dev/null || true
        touch new a locked && chmod +x new && chmod 600 a && chmod -R go-r d/a && chmod -x run.sh
        mkdir new && chmod 700 new
        cp -r d team && mkdir team/new && chmod 750 team/new
        for f in *.txt; do mv "$f" "${f%.txt}.md"; done
        for f in *.md; do cp "$f" "e/$f.bak"; done
        for n in d e; do (cd $n && touch made); done; touch top
        cd d/sub && cd .. && mv x.txt .. && rm a
        mv missing new; rm a"#;
    all_are(lines, Verdict::Same);
}

#[test]
fn editors_treat_files_as_the_real_ones_do() {
    if crate::support::lacks("Perl", &["perl", "-e", ""]) {
        return;
    }
    let lines = "
        sed -i s/o/0/ a b a.txt empty run.sh locked 'two words.md'
        sed -i s/absent/x/ link && sed -i s/one/1/ d/sub/up
        sed -i.bak s/one/1/ a locked && perl -pi.orig -e 's/n/N/' b
        perl -pi -e 's/o/0/' link missing locked
        sed -i 1d a a && sed -i '$r b' a && sed -i '1r missing' run.sh
        sed -i s/o/0/ missing a; true
        sed 1d a > a
        sed 1d a | sed s/t/T/ >> b && sed -n 1p < a > new
        cd d && for f in *.txt; do sed s/x/y/ $f > $f.new && mv $f.new $f; done
        for n in 1 2; do sed -i \"${n}s/^/$n/\" a; done
        cd odd && sed -i -- s/dash/-/ -f";
    all_are(lines, Verdict::Same);
    all_are(
        "sed -i s/o/0/ a missing\nsed p dangling > new",
        Verdict::Failed,
    );
}

#[test]
fn failures_have_the_usual_status_and_change_nothing() {
    let lines = "
        rm a missing
        touch new && mv a missing/a
        mv a a
        mv dangling .
        mv * d
        cp d new
        cp a b run.sh
        mkdir new d
        rmdir d
        echo x > d
        echo x > missing/x
        cd missing && rm a
        chmod +x a missing";
    all_are(lines, Verdict::Failed);
}

#[test]
fn python_takes_its_place_in_a_line() {
    if crate::support::lacks("Python", &["python3", "-c", ""]) {
        return;
    }
    let lines = r#"
        cp a new && python3 - x <<'EOF' && rm a¶import sys¶status = data = """1¶ 2"""¶with open("new", "a") as f:¶	f.write(data + sys.argv[1])¶EOF
        cd d && python3 -c 'open("made", "w").write(open("a").read())' && mv made ../e
        python3 -c 'import sys; print(1); sys.exit(0); print(2)' && touch new
        python3 -c 'import sys; sys.exit(7)' || touch new"#;
    all_are(lines, Verdict::Same);
    all_are(
        "rm a && python3 -c 'raise SystemExit(7)' && rm b",
        Verdict::Failed,
    );
    let project = plant(&awkward());
    run(&project, "rm a; python3 -c '1 / 0'")
        .exits(1)
        .says("ZeroDivisionError")
        .says("taken back");
    run(&project, "python3 -c '1 / 0'; rm a")
        .exits(0)
        .says("ZeroDivisionError");
    assert!(!project.path("a").exists());
}

#[test]
fn what_cannot_be_exact_is_refused_by_name() {
    let project = plant(&awkward());
    std::fs::hard_link(project.path("b"), project.path("twin")).unwrap();
    std::fs::hard_link(project.path("b"), project.path("odd/triplet")).unwrap();
    let before = survey(&project);
    let cases = [
        ("rm a && make 2>&1 | tail", "`make`"),
        ("echo $(date) > a", "command substitution"),
        ("echo $USER > a", "`$USER`"),
        ("rm missing && x=1; echo $x > a", "`$x`"),
        ("IFS=,; rm a", "`IFS`"),
        ("rm -i a", "`rm -i`"),
        ("chmod u+s run.sh", "permission bits"),
        ("chmod 4755 run.sh", "permission bits"),
        ("git apply <<E\nx\nE", "the patch has no file"),
        ("if true; then rm a; fi", "`if`"),
        ("cat > a <<$'E'\nx\nE\n$E", "tag"),
        ("mv -n b link/", "last slash"),
        ("v='x y'; echo $v.$ > a", "lone `$`"),
        ("echo x > a\r\n", "CRLF"),
        ("mv to-d a to-d/", "link on the way"),
        ("rm a &", "background"),
        ("cat > a <<E\nno end", "syntax"),
        ("touch {1..99999}", "10,000"),
        (
            "for a in {1..999}; do for b in {1..999}; do :; done; done",
            "4 MiB",
        ),
        ("x=1; for f in *; do x=$x$f; done", "earlier variable"),
        ("cd to-d && python3 -c '' && cd .. && rm a", "`cd ..`"),
        ("mv a new && python3 -c 'exists = 1'", "`exists`"),
        // Only the files tell of these.
        ("rm a; cd missing; rm b", "cd that failed"),
        ("rm a; cd odd && rm -r *", "-f would be read as an option"),
        ("for f in *.md; do rm $f; done", "two words.md"),
        ("rm a; echo x > locked", "locked"),
        ("echo x >> b", "hard link"),
        ("mv b new", "hard link"),
        ("mv odd new", "new/triplet would lose a hard link"),
        (
            "mkdir -p new && chmod 700 new && mv -T new e",
            "e would keep the mode",
        ),
        ("chmod +x b", "hard link"),
        ("cp -a odd new", "`cp -a` would keep"),
        ("cat a >> a", "in use"),
        ("cat - a > a", "in use"),
        ("cat link | tee a", "in use"),
        ("rm */a", "to-d is a link"),
        ("rm to-d/../b", "to-d is not a plain folder"),
        ("cd e && mv ../e ../new && touch x", "not a plain folder"),
        ("touch d", "time"),
        ("sed -i 1d a d", "d is a folder"),
        ("sed -i.bak 1d link", "link is a link"),
        ("chmod 700 d", "chmod"),
    ];
    for (line, reason) in cases {
        run(&project, line).exits(3).says(reason);
    }
    run(&project, "echo x > link")
        .exits(4)
        .says("leads through a link")
        .omits("shell_write");
    assert_eq!(survey(&project), before);
}

#[test]
fn a_line_that_would_take_huge_code_is_refused() {
    let project = plant(&awkward());
    let deep = "d/".repeat(2_000);
    let cases = [
        (format!("{}rm a", "cd d && ".repeat(3_000)), "4 MiB"),
        (format!("rm {}", "*/".repeat(50_000)), "4 KiB"),
        (format!("rm {}a", "d/../".repeat(20_000)), "4 KiB"),
        (format!("rm {{1..200}}/{}a", "d/../".repeat(800)), "8 MiB"),
        (format!("cd {deep} && rm {{1..9999}}"), "4 MiB"),
        (format!("echo {}", "*.txt ".repeat(600)), "so many parts"),
        (
            format!("sed -i '{}' a", "/a/d;".repeat(1_100)),
            "so many parts",
        ),
    ];
    for (line, reason) in cases {
        run(&project, &line)
            .exits(3)
            .says("not-translated")
            .says(reason);
    }
}

#[test]
fn the_agent_sees_what_the_shell_would_show() {
    let project = plant(&awkward());
    let said = |line, status| run(&project, line).exits(status).stderr;
    assert_eq!(
        said("cat a > new && cat a > new && cp a new && touch a", 0),
        ""
    );
    assert_eq!(said("cp a saved && echo x >> a && mv saved a", 0), "");
    let missing = "mv: cannot stat 'missing': No such file or directory\n";
    assert_eq!(said("cd d && mv missing b", 1), missing);
    let note =
        "note: the line failed, so its earlier edits were taken back: no files were changed\n";
    assert_eq!(said("rm a && mv missing b", 1), [missing, note].concat());
    assert_eq!(said("rm missing 2>/dev/null", 1), "");
    let feed = project.feed(&["run", "--shell", "-c", "cat > piped"], b"\xff\r\n");
    feed.prints("");
    assert_eq!(project.files()["piped"], b"\xff\r\n");
}

#[test]
fn the_log_shows_the_line_and_a_mark_before_it_is_dropped() {
    let project = Project::new(&[("a", "x")]);
    let line = "\u{feff}mv a 'é b'";
    project.feed(&["run", "--shell"], line.as_bytes()).exits(0);
    project.scantpy(&["log"]).says(" | \"mv a 'é b'\"");
}

#[test]
fn a_variable_cannot_move_the_current_folder_unseen() {
    let line = "cd e && for f in ~/e*/; do mv \"$f\" ~/new; done; touch x; true";
    let verdict = (!lacks_gnu()).then(|| compare(&awkward(), line));
    assert!(
        verdict
            .is_none_or(|it| matches!(it, Verdict::Refused(why) if why.contains("plain folder")))
    );
}

#[test]
fn touch_gives_a_new_time() {
    let project = Project::new(&[("a", "x")]);
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
    let open = || std::fs::File::open(project.path("a")).unwrap();
    open().set_modified(long_ago).unwrap();
    run(&project, "touch a").exits(0);
    assert!(open().metadata().unwrap().modified().unwrap() > long_ago);
}

#[test]
fn footprints_hold_only_what_is_meant() {
    let project = Project::new(&[]);
    let cases: [(&str, &[&str]); 11] = [
        ("cat > a <<< x; echo y >> d/b", &["a", "d/b"]),
        ("cd src && rm *.py", &["src/*.py"]),
        ("cd src && sed -i s/a/b/ *.py", &["src/*.py"]),
        ("sed -i.bak s/a/b/ a", &["a", "a.bak"]),
        ("rm -r build", &["build/**"]),
        ("cp a d", &["d", "d/a"]),
        ("cp d/x .", &["x"]),
        ("mv d/x .", &["d/x/**", "x/**"]),
        ("cp *.md a docs", &["docs/*.md", "docs/a"]),
        (
            "cd src; for f in *.js; do cat $f > ${f%.js}.ts; done",
            &["src/*.ts"],
        ),
        ("mkdir -p a/b && chmod +x c", &["a/b", "c"]),
    ];
    for (line, writes) in cases {
        let grade = project
            .scantpy(&["grade", "--shell", "--json", "-c", line])
            .exits(0)
            .json();
        assert_eq!(grade["writes"], serde_json::json!(writes), "{line}");
    }
}

#[test]
fn the_printed_translation_is_a_program_that_does_the_same() {
    let line = "cd d && for f in *.txt; do cp \"$f\" \"$f.bak\"; done && rm -r sub";
    let (direct, printed) = (plant(&awkward()), plant(&awkward()));
    run(&direct, line).exits(0);
    let program = printed
        .scantpy(&["fix", "--shell", "-c", line])
        .exits(0)
        .stdout;
    printed.run(&program, &[]).exits(0);
    assert_eq!(survey(&direct), survey(&printed));
    assert_eq!(printed.read("d/x.txt.bak"), "x\n");
    printed.scantpy(&["check", "--shell", "-c", line]).exits(0);
    assert_eq!(
        printed
            .scantpy(&["fix", "--shell", "-c", "make"])
            .exits(3)
            .stdout,
        ""
    );
}

#[test]
fn set_mode_takes_only_permission_bits() {
    let project = plant(&awkward());
    project
        .run("set_mode('a', 0o600); set_mode('a', 'u+x,g=r')", &[])
        .exits(0);
    assert_eq!(
        survey(&project)["a"],
        crate::rig::Entry::File(b"one\ntwo\n".into(), 0o740)
    );
    for mode in ["0o4755", "0o2755", "-1", "'u+s'", "'+t'", "'wrong'"] {
        project
            .run(&format!("set_mode('a', {mode})"), &[])
            .exits(1)
            .says("ValueError");
    }
}

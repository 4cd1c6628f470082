//! How tight grades are, and what happens at the edges of their budgets. Most cases are in `footprints.txt`,
//! `computed.txt` and `objects.txt`.

use scantpy::{Grade, Kit, Program, Severity};

fn kit() -> Kit {
    Kit::load("edit", ".").unwrap()
}

fn grade_with(kit: &Kit, text: &str) -> Grade {
    let program = Program::builder(kit).fix(true).build(text);
    assert!(program.grade().valid, "{}", program.explain());
    program.grade().clone()
}

fn grade(text: &str) -> Grade {
    grade_with(&kit(), text)
}

fn codes(grade: &Grade) -> Vec<&str> {
    grade.diagnostics.iter().map(|found| &*found.code).collect()
}

#[test]
fn each_case_has_its_grade() {
    let mut wrong = Vec::new();
    let files = [
        include_str!("footprints.txt"),
        include_str!("computed.txt"),
        include_str!("objects.txt"),
    ];
    for case in files.iter().flat_map(|file| file.split("\n=== ").skip(1)) {
        let (title, case) = case.split_once('\n').unwrap();
        let mut parts = case.split("\n--- ");
        let grade = grade(parts.next().unwrap());
        let notes = grade
            .diagnostics
            .iter()
            .filter(|found| found.severity == Severity::Note);
        let facts = [
            format!("level {}", grade.level.unwrap()),
            format!("reads {}", grade.reads.join(" ")),
            format!("writes {}", grade.writes.join(" ")),
            format!(
                "note {}",
                notes
                    .map(|note| note.line.to_string())
                    .collect::<Vec<_>>()
                    .join(" ")
            ),
        ];
        let holds = |expected: &str| match expected.split_once([' ', '\n']) {
            Some(("help", advice)) => grade
                .diagnostics
                .iter()
                .filter_map(|note| note.help.as_ref())
                .any(|help| help.contains(advice.trim())),
            Some(("advised", program)) => grade_with(&kit(), program).writes != ["**"],
            _ => facts.iter().any(|fact| fact.trim() == expected.trim()),
        };
        let missing = parts.filter(|expected| !holds(expected));
        wrong.extend(
            missing.map(|expected| {
                format!("{title}: expected {:?}, found {facts:?}", expected.trim())
            }),
        );
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

#[test]
fn a_long_program_keeps_every_name() {
    let calls = lines(3_000, |n| format!("rep('src/f{n}.py', 'a', 'b')"));
    let grade = grade(&format!(
        "def rep(p, a, b):\n    write_file(p, read_file(p).replace(a, b))\n{calls}"
    ));
    assert_eq!(grade.writes.len(), 3_000);
}

#[test]
fn too_many_names_widen_to_their_folder() {
    let appends = lines(3_000, |n| format!("paths.append('src/f{n}.py')"));
    assert_eq!(
        grade(&format!(
            "paths = []\n{appends}for p in paths:\n    delete_file(p)"
        ))
        .writes,
        ["src/*.py"]
    );
}

#[test]
fn calls_that_double_at_each_level_share_their_frames() {
    let functions = lines(60, |n| {
        format!("def f{}(p):\n    f{n}(p)\n    f{n}(p)", n + 1)
    });
    assert_eq!(
        grade(&format!(
            "def f0(p):\n    delete_file(p)\n{functions}f60('a')"
        ))
        .writes,
        ["a"]
    );
}

#[test]
fn text_that_doubles_at_each_branch_does_not_cost_the_footprint() {
    let branches = lines(200, |n| format!("if exists('x'):\n    text += 'part{n} '"));
    assert_eq!(
        grade(&format!("text = ''\n{branches}write_file('out', text)")).writes,
        ["out"]
    );
}

#[test]
fn costly_work_on_names_does_not_cost_the_plain_paths() {
    let steps = lines(1_000, |n| {
        format!("p = p.strip('x{n}').center(9).removeprefix('a{n}')")
    });
    let wide = r"[\0-\N{PILE OF POO}]".repeat(40);
    let patterns = lines(100, |n| format!("re.match(r'(?i){wide}{n}', 'a')"));
    let text = format!("p = find_files('a/**/*.py')[0]\n{steps}{patterns}write_file('out', p)");
    assert_eq!(grade(&text).writes, ["out"]);
}

#[test]
fn each_way_to_cut_a_deep_path_is_paid_for() {
    let listing = format!("p = find_files('{}*.py')[0]", "**/*/".repeat(22));
    for cut in ["p[:len(p)]", "p.strip('/x')", "re.match('(.*)x', p)[1]"] {
        let cuts = lines(2_500, |_| format!("q = {cut}"));
        let grade = grade(&format!(
            "{listing}\n{cuts}write_file('out', q)\ndelete_file(p[:-1])"
        ));
        assert_eq!(grade.writes, ["**"], "{cut}");
        assert_eq!(grade.diagnostics[0].line, 2_503, "{cut}");
    }
}

#[test]
fn past_its_budgets_the_analysis_gives_everything() {
    let shifts = lines(100, |n| format!("    v{n} = v{}", n + 1));
    let slow = format!(
        "{}v100 = 'last'\nfor _ in range(200):\n{shifts}delete_file(v0)",
        lines(100, |n| format!("v{n} = 'first'"))
    );
    let chain = lines(6_000, |n| format!("def f{}(p):\n    return f{n}(p)", n + 1));
    let deep = format!("def f0(p):\n    return p\n{chain}delete_file(f6000('a'))");
    for text in [&slow, &deep] {
        let grade = grade(text);
        assert_eq!(
            (&grade.writes[..], codes(&grade)),
            (&["**".to_owned()][..], vec!["wide-footprint"])
        );
    }
}

#[test]
fn a_footprint_is_narrowed_to_the_scope() {
    let kit = kit().with_write_scope(&["docs/**", "*.md"]).unwrap();
    assert_eq!(
        grade_with(&kit, "write_file(sys.argv[1], '')").writes,
        ["*.md", "docs/**"]
    );
    let grade = grade_with(&kit, "for p in find_files('**/*.py'):\n    delete_file(p)");
    assert!(grade.is_allowed());
    assert_eq!(grade.writes, ["docs/**/*.py"]);
}

#[test]
fn a_note_speaks_of_what_the_scope_leaves() {
    let kit = kit().with_write_scope(&["src/"]).unwrap();
    let messages = |text| {
        Vec::from_iter(
            grade_with(&kit, text)
                .diagnostics
                .into_iter()
                .map(|note| note.message),
        )
    };
    assert_eq!(
        messages("write_file(read_file('n'), '')"),
        [
            "the write footprint widens to all of the write scope (src/**): this value is not known before the run, and goes into a path for `write_file`"
        ]
    );
    assert_eq!(
        messages("for p in find_files('docs/*'):\n    write_file(p, '')"),
        [
            "no write can succeed: all that the program may write (docs/*) is outside the write scope (src/**)"
        ]
    );
    assert_eq!(
        codes(&grade_with(&kit, "write_file('a', '')")),
        ["outside-scope"]
    );
}

#[test]
fn a_computed_path_is_left_to_the_run_to_judge() {
    let kit = kit().with_write_scope(&["A"]).unwrap();
    for names in [
        "['a'.title(), 'b'.title()]",
        r#"json.loads('{"A": 1, "/b": 2}')"#,
    ] {
        let grade = grade_with(
            &kit,
            &format!(
                "for name in {names}:\n    if len(name) < 0 or name < 'B':\n        write_file(name, '')"
            ),
        );
        assert_eq!(
            (grade.is_allowed(), grade.writes),
            (true, vec!["A".to_owned()])
        );
    }
}

#[test]
fn paths_are_followed_through_a_parameter_of_any_size() {
    let writes = |count: usize| {
        let jobs = Vec::from_iter(
            (0..count).map(|n| serde_json::json!({"to": format!("out/{n}.txt"), "text": "../x"})),
        );
        let builder = Program::builder(&kit()).value("jobs", serde_json::json!(jobs));
        builder
            .build("for job in jobs:\n    write_file(job['to'], job['text'])")
            .grade()
            .writes
            .clone()
    };
    assert_eq!(writes(2), ["out/0.txt", "out/1.txt"]);
    assert_eq!(writes(50_000), ["**"]);
}

/// The grade takes it that a change of case leaves a proper name proper.
#[test]
fn no_character_turns_into_a_dot_or_a_slash() {
    let text = "s = ' '.join(map(chr, [*range(48, 0xD800), *range(0xE000, 0x1F000)]))\n\
        for t in s.lower(), s.upper(), s.title(), s.casefold(), s.swapcase():\n    \
        assert '.' not in t and '/' not in t and '  ' not in t";
    let outcome = Program::new(&kit(), text).run();
    assert!(outcome.error.is_none(), "{:?}", outcome.error);
}

#[test]
fn the_gate_refuses_literal_paths_and_levels() {
    let scoped = kit().with_read_scope(&["src/*.py"]).unwrap();
    assert_eq!(
        codes(&grade_with(&scoped, "read_file('docs/a')")),
        ["outside-scope"]
    );
    assert_eq!(
        codes(&grade("write_file('a/../../b', '')")),
        ["outside-root"]
    );
    assert_eq!(
        codes(&grade("write_file('sub/.Git/config', '')")),
        ["protected-path"]
    );
    assert!(grade_with(&scoped, "exists('src'), list_dir('.'), find_files()").is_allowed());

    let refused = grade_with(&kit().with_max_level(2), "read_file('a')\ndelete_file('a')");
    assert_eq!(
        (codes(&refused), refused.diagnostics[0].line),
        (vec!["level-too-high"], 2)
    );
}

#[test]
fn a_read_root_opens_a_folder_for_reads_alone() {
    let outside = tempfile::tempdir().unwrap();
    let file = outside
        .path()
        .canonicalize()
        .unwrap()
        .join("a.txt")
        .display()
        .to_string();
    let kit = kit().with_read_root(outside.path()).unwrap();
    let read = grade_with(&kit, &format!("read_file({file:?})"));
    assert!(read.is_allowed());
    assert_eq!(read.reads, [file.as_str()]);
    assert!(!grade_with(&kit, &format!("delete_file({file:?})")).is_allowed());
}

#[test]
fn a_saved_program_is_graded_by_what_it_does() {
    let root = tempfile::tempdir().unwrap();
    std::fs::write(
        root.path().join("stamp.py"),
        "write_file(f'{folder}/VERSION', read_file('version'))",
    )
    .unwrap();
    std::fs::write(root.path().join("peek.py"), "read_file(path)").unwrap();
    let toml = "name = 'k'\n\
        [tool.stamp]\nprogram = 'stamp.py'\nparams = { folder = { type = 'path', default = 'pkg' } }\n\
        [tool.peek]\nprogram = 'peek.py'\nparams = { path = { type = 'path' } }\n\
        [tool.run_tests]\ncommand = ['true']";
    let kit = Kit::from_toml(toml, root.path()).unwrap();

    let grade = grade_with(&kit, "stamp()\nstamp(Path('lib'))");
    assert_eq!(
        (grade.level, grade.tools, grade.reads),
        (Some(3), vec!["stamp".into()], vec!["version".into()])
    );
    assert_eq!(grade.writes, ["lib/VERSION", "pkg/VERSION"]);
    assert_eq!(grade_with(&kit, "peek('a')").level, Some(1));
    assert_eq!(
        grade_with(&kit, "\n\nstamp(peek('a'))").diagnostics[0].line,
        3
    );

    let warns = |text| codes(&grade_with(&kit, text)).contains(&"runs-own-text");
    assert!(warns("stamp()\nrun_tests()"));
    assert!(warns("for _ in range(2):\n    run_tests()\n    stamp()"));
    assert!(!warns("run_tests()\nstamp()"));
}

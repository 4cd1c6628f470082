//! The command tools that `promote` makes: what their arguments can be, and the line that teaches them.

use std::process::Command;

use crate::support::{Project, Ran, lacks_sandbox};
use crate::{LOG, step, with_lines};

/// Promotes the only pattern of these lines.
fn promoted(project: &Project, flags: &[&str]) -> Ran {
    let found = step(project, "discover", &[LOG, "--min-calls", "1"]);
    let pattern = found["patterns"][0]["pattern"].as_str().unwrap();
    project.scantpy(&[&["ratchet", "promote", pattern, LOG], flags].concat())
}

/// The same for a line that was run twice, with each of two texts in place of `%`.
fn tried(line: &str, [one, other]: [&str; 2]) -> Ran {
    let lines = [one, other].map(|text| line.replace('%', text));
    let project = with_lines(&[&lines[0], &lines[1]]);
    project.write("src/lib/a.py", "");
    promoted(&project, &["--dry-run", "--name", "t"])
}

#[test]
fn a_pattern_that_a_built_in_tool_replaces_names_that_tool() {
    for (line, tool) in [
        ("sed -n %p a.py", "read_file"),
        ("/usr/bin/gawk 'NR==%' a.py", "read_file"),
        ("grep -n % a.py", "search"),
        ("find . -exec tail -% {} +", "find_files"),
        ("jq .a% a.json", "get_key"),
        ("uvx yq .a% a.yaml", "get_key"),
        ("patch -p% < a.diff", "apply_patch"),
        ("git apply %.diff", "apply_patch"),
        ("npx ast-grep -p 'f(%)'", "find_code"),
    ] {
        tried(line, ["1", "2"])
            .exits(2)
            .says(tool)
            .omits("[tool.t]");
    }
}

#[test]
fn a_command_whose_argument_is_a_program_is_refused() {
    for line in [
        "perl -e %",
        "/usr/bin/perl5.36 -ne % a.txt",
        "node -e %",
        "node --eval=% a.js",
        "node -p %.length",
        "ruby -ne % a.txt",
        "php -r %",
        "bash -c \"$%\"",
        "fish -c %",
        "busybox sh -c %",
        "ssh host %",
        "sqlite3 a.db %",
        "psql -c %",
        "git -c alias.x=% status",
        "git submodule foreach %",
        "make check --eval=%",
        "make check -E %",
        "cargo test --config %",
        "go test -exec ./% ./...",
        "go test --toolexec=% ./...",
        "go vet -vettool=%",
        "npx @scope/%",
        "npx tsx %.ts",
        "uv run scripts/%.py",
        "uv run --with x sqlite3 a.db %",
        "poetry run python -m timeit %",
        "python manage.py shell -c %",
        "deno eval %",
        "deno src/%.ts",
        "bun src/%.ts",
        "dart run bin/%.dart",
        "php artisan tinker --execute=%",
        "rlwrap src/%.sh",
        "yarn node -e %",
        "stdbuf -oL ./%",
        "timeout 5 env A=1 watch %",
        "unlisted sh -c %",
        "unlisted /bin/sed -n % a.txt",
        "unlisted --eval %",
        "unlisted 'print(%)'",
        "unlisted -x '%; b'",
    ] {
        let ran = tried(line, ["one", "two"]);
        assert!(
            ran.code == 2 && ran.stderr.contains("any code"),
            "{line}: {ran:?}"
        );
    }
}

#[test]
fn ordinary_checks_and_builds_are_promoted() {
    for line in [
        "cargo fmt --all -- --check",
        "ruff format --check src/%.py",
        "cargo build -p parallel --release",
        "mvn clean verify",
        "make clean all",
        "terraform validate",
        "helm lint charts/%",
        "node --test",
        "php vendor/bin/phpunit tests/%.php",
        "sh -e check.sh",
        "shellcheck -s bash %.sh",
    ] {
        let ran = tried(line, ["one", "two"]);
        assert!(
            ran.code == 0 && !ran.stdout.contains("would refuse"),
            "{line}: {ran:?}"
        );
    }
    for line in [
        "make clean",
        "mvn clean install",
        "git clean -f %",
        "terraform apply",
    ] {
        tried(line, ["one", "two"]).exits(2).says("needs effects");
    }
    tried("cargo fmt --all", ["", ""]).exits(2).says("`keep`");
}

#[test]
fn no_parameter_chooses_the_program() {
    for (line, command) in [
        ("python3 %/gen.py", r#"["python3", "two/gen.py"]"#),
        (
            "python3 -W ignore %.py",
            r#"["python3", "-W", "ignore", "two.py"]"#,
        ),
        (
            "make -f ci/%.mk check",
            r#"["make", "-f", "ci/two.mk", "check"]"#,
        ),
        (
            "make check SHELL=bin/%.sh",
            r#"["make", "check", "SHELL=bin/two.sh"]"#,
        ),
        ("php %/artisan test", r#"["php", "two/artisan", "test"]"#),
        ("go run ./%", r#"["go", "run", "./two"]"#),
        (
            "uv run --with % pytest",
            r#"["uv", "run", "--with", "two", "pytest"]"#,
        ),
    ] {
        let ran = tried(line, ["one", "two"]).exits(0);
        ran.says(command).says("1 of 2 uses").omits("params");
    }
}

#[test]
fn a_parameter_takes_free_text_only_where_that_is_data() {
    let (path, text, words) = ("\"path\"", "\"str\"", "choices = [\"two\", \"one\"]");
    for (line, word, domain) in [
        ("uv run pytest -q tests/%.py", "{target}", path),
        ("npx eslint -c e.js src/%", "{target}", path),
        ("python3 gen.py %.json", "{target}", path),
        ("python -m pytest -k '% and not x'", "{filter}", text),
        ("pytest -vvv a.py::% -q", "{target}", text),
        ("cargo test --no-fail-fast a::%", "{target}", text),
        ("npm run test:unit -- -t 'is % too'", "{filter}", text),
        ("npx playwright test -g 'is % too'", "{filter}", text),
        ("bundle exec rspec -e 'is % too'", "{filter}", text),
        ("./gradlew clean test --tests 'a.%*'", "{tests}", text),
        ("mvn test '-Dtest=A#%'", "-Dtest={Dtest}", text),
        ("python manage.py test shop.tests.test_%", "{target}", text),
        ("python manage.py test --settings %", "{settings}", words),
        ("mvn test %", "{target}", words),
        ("npx mocha -R %", "{target}", words),
        ("node --test src/%.js", "{target}", path),
        ("uv run --isolated pytest tests/%.py", "{target}", path),
        ("npx eslint 'src/**/*.%'", "{target}", "\"pattern\""),
        ("make check FILE=src/%.c", "FILE={FILE}", "\"pattern\""),
        ("go test -run 'A|%' ./...", "{run}", text),
        ("cargo test %", "{target}", text),
        ("go vet ./%/...", "{target}", "\"pattern\""),
        ("pytest -p %", "{target}", words),
        ("unlisted % a.txt", "{value}", words),
        ("make check CC=%", "CC={CC}", words),
        ("unlisted s/a/%/ a.txt", "{value}", "\"choice\""),
    ] {
        let ran = tried(line, ["one", "two"]).exits(0);
        ran.says(&format!("\"{word}\"")).says(domain);
    }
}

#[test]
fn the_commonest_form_is_kept() {
    let table = |lines: &[&str]| promoted(&with_lines(lines), &["--dry-run"]).exits(0);
    table(&["pytest -q tests/a.py | tail", "cd x && pytest -q", "pytest -q tests/b.py", "pytest -x", "pytest $x"])
        .says("+command = [\"pytest\", \"-q\", \"{target}\"]\n+params.target = { type = \"path\", optional = true }\n\n");
    table(&[
        "go test -run A -count=1 ./...",
        "go test -run B -count=2 ./a",
        "go test -exec a",
        "go test -exec b",
        "go test -exec c",
    ])
    .says(r#"["go", "test", "-run", "{run}", "-count={count}", "{target}"]"#)
    .says("params.count = { type = \"int\" }");
    table(&["go test a b", "go test ./...", "go test a", "go test"])
        .says("+command = [\"go\", \"test\", \"{target}\"]\n+params.target = { type = \"str\", optional = true }\n\n");
    table(&["lint '{a} ${b} {}'"]).says(r#"["lint", "{{a}} ${b} {}"]"#);
}

#[test]
fn a_value_outside_the_domain_starts_no_command() {
    let project = with_lines(&["unlisted check ./a/...", "unlisted lint ./b"]);
    promoted(&project, &[])
        .exits(0)
        .says("only the words that were seen");
    for arguments in [
        "'exec', './a'",
        "'lint', '/bin/sh'",
        "'lint', 'a; b'",
        "'lint', './../a'",
    ] {
        let program = format!("unlisted({arguments})");
        project
            .run(&program, &["--kit", "project"])
            .exits(1)
            .says("bad-argument");
    }
}

#[test]
fn the_taught_line_shows_the_output_and_fails_with_the_command() {
    if lacks_sandbox() {
        return;
    }
    let project = with_lines(&[
        "sh check.sh \"it's.txt\"",
        "sh check.sh b.txt",
        "sh check.sh \"it's.txt\"",
    ]);
    project.write(
        "check.sh",
        "echo checking; echo noise >&2; grep -q good \"$1\"",
    );
    project.write("it's.txt", "good");
    let said = promoted(&project, &[]).exits(0).stdout;
    let line = said.trim_end().rsplit('`').nth(1).unwrap();
    for (content, code) in [("good", 0), ("bad", 1)] {
        project.write("it's.txt", content);
        let mut shell = Command::new("sh");
        shell
            .args([
                "-c",
                &format!("scantpy() {{ \"$0\" \"$@\"; }}; {line}"),
                env!("CARGO_BIN_EXE_scantpy"),
            ])
            .current_dir(project.root())
            .env("SCANTPY_LOG", "off");
        let ran = Ran::of(shell, b"").exits(code);
        assert!(
            ran.stdout.contains("checking\n") && ran.stdout.contains("noise\n"),
            "{ran:?}"
        );
    }
    let record = project.read(".scantpy/promotions.jsonl");
    assert!(
        record.contains(r#""level_before":4,"level_after":2"#),
        "{record}"
    );
}

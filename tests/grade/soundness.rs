//! The proof by test: generated programs are run, and every access must fall inside their grade.
//! `SCANTPY_SEEDS=100000` makes a long run, and `100000..200000` another.

use scantpy::{Grade, Kit, Outcome, Program, RunOptions, Status, Value};

use crate::generator::{self, CONTENT, FILES};

type Generate = fn(u64) -> String;

struct Bench {
    kit: Kit,
    _root: tempfile::TempDir,
}

impl Bench {
    fn new() -> Self {
        Self::below(".")
    }

    /// With the files in this folder of the root, which is the programs' current one.
    fn below(cwd: &str) -> Self {
        let root = tempfile::tempdir().unwrap();
        for file in FILES.iter().map(|file| root.path().join(cwd).join(file)) {
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, CONTENT).unwrap();
        }
        let kit = Kit::load("edit", root.path()).unwrap();
        let kit = kit.with_cwd(cwd).unwrap();
        let mut limits = kit.limits();
        (limits.max_steps, limits.max_tool_calls) = (200_000, 2_000);
        Self {
            kit: kit.with_limits(limits),
            _root: root,
        }
    }

    fn program(&self, text: &str) -> Program {
        let program = Program::builder(&self.kit)
            .param("param", "t/u/given")
            .build(text);
        assert!(program.grade().valid, "{text}\n{}", program.explain());
        program
    }
}

fn dry_run(program: &Program) -> Outcome {
    program.run_with(RunOptions::default().dry_run(true))
}

/// Another implementation of the glob dialect, in which `x/**` does not match `x` and `?` is one byte.
fn covers(globs: &[String], path: &str) -> bool {
    let matches = |glob: &str| {
        let glob = globset::GlobBuilder::new(&glob.replace('}', "[}]").replace('é', "E"))
            .literal_separator(true)
            .build();
        glob.unwrap()
            .compile_matcher()
            .is_match(path.replace('é', "E"))
    };
    globs
        .iter()
        .any(|glob| glob == path || matches(glob) || glob.strip_suffix("/**").is_some_and(matches))
}

/// What the run did beyond a grade, if anything.
fn breach(grade: &Grade, outcome: &Outcome) -> Option<String> {
    if let Some(error) = outcome
        .error
        .as_ref()
        .filter(|error| error.message.contains("footprint"))
    {
        return Some(format!("the run-time check stepped in: {}", error.message));
    }
    if let Some(change) = outcome
        .changes
        .iter()
        .find(|change| grade.level != Some(3) || !covers(&grade.writes, &change.path))
    {
        return Some(format!("{} was written", change.path));
    }
    outcome.trace.iter().find_map(|call| {
        let Value::Record(args) = &call.args else {
            return Some(format!("{call:?} has no named arguments"));
        };
        let path = args
            .iter()
            .find(|(name, _)| name == "path")
            .and_then(|(_, path)| path.as_str());
        let is_normal = |path: &&str| {
            path.len() < 100 && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
        };
        let read = path.filter(is_normal).filter(|_| {
            call.success && matches!(&*call.tool, "read_file" | "count_lines" | "edit_file")
        });
        let is_outside = !grade.tools.contains(&call.tool)
            || read.is_some_and(|path| !covers(&grade.reads, path));
        is_outside.then(|| format!("{call:?} was made"))
    })
}

fn seeds() -> std::ops::Range<u64> {
    let given = std::env::var("SCANTPY_SEEDS").unwrap_or("200".into());
    let (start, end) = given.split_once("..").unwrap_or(("0", &given));
    start.parse().unwrap()..end.parse().unwrap()
}

fn prove(generate: Generate) {
    let (bench, mut telling, mut breaches) = (Bench::new(), 0, Vec::new());
    for seed in seeds() {
        let text = generate(seed);
        let program = bench.program(&text);
        let (grade, outcome) = (program.grade(), dry_run(&program));
        if let Some(breach) = breach(grade, &outcome) {
            breaches.push(format!("seed {seed}: {breach}\n{grade}\n{text}"));
        }
        let is_wide = |globs: &[String]| globs.iter().any(|glob| glob == "**");
        let has_note = grade
            .diagnostics
            .iter()
            .any(|note| note.code == "wide-footprint");
        assert_eq!(
            has_note,
            is_wide(&grade.reads) || is_wide(&grade.writes),
            "seed {seed}: {grade}\n{text}"
        );
        telling += u64::from(
            outcome.status == Status::Ok && !outcome.changes.is_empty() && grade.writes != ["**"],
        );
    }
    let first = breaches[..breaches.len().min(10)].join("\n");
    assert!(breaches.is_empty(), "{} breaches\n{first}", breaches.len());
    println!(
        "{telling} of {} programs wrote within a footprint narrower than **",
        seeds().count() as u64
    );
    assert!(
        telling * 3 > seeds().count() as u64,
        "too few runs put their grade to the test: {telling}"
    );
}

#[test]
fn no_program_leaves_its_grade() {
    prove(generator::program);
}

#[test]
fn no_object_leaves_its_grade() {
    prove(generator::object_program);
}

#[test]
fn no_jump_leaves_its_grade() {
    prove(generator::control_flow);
}

#[test]
fn no_operation_on_a_name_leaves_its_grade() {
    prove(generator::path_chain);
}

#[test]
fn no_operation_on_a_text_leaves_its_grade() {
    prove(generator::text_chain);
}

#[test]
fn a_program_does_the_same_in_a_folder_below_the_root() {
    const CWD: &str = "p/[k]g";
    let (top, below, mut compared) = (Bench::new(), Bench::below(CWD), 0);
    let generators: [Generate; 2] = [generator::program, generator::path_chain];
    for (seed, generate) in seeds().map(|seed| (seed, generators[seed as usize % 2])) {
        let text = generate(seed);
        let (wanted, found) = (dry_run(&top.program(&text)), dry_run(&below.program(&text)));
        let paths = |outcome: &Outcome, start: &str| -> Vec<String> {
            outcome
                .changes
                .iter()
                .map(|change| format!("{start}{}", change.path))
                .collect()
        };
        assert!(
            paths(&found, "")
                .iter()
                .all(|path| covers(&found.grade.writes, path)),
            "{text}"
        );
        assert!(
            found
                .error
                .as_ref()
                .is_none_or(|error| !error.message.contains("footprint")),
            "{text}"
        );
        // What leaves the one root may stay in the other, and a name made from the root's is another.
        // The first generator cuts such names up, and `replace` may strike the root's random name.
        let is_absolute = text.contains("abspath") || text.contains("absolute");
        let may_cut_root = is_absolute && (seed % 2 == 0 || text.contains(".replace("));
        if wanted.status == Status::Ok
            && !may_cut_root
            && !paths(&wanted, "").concat().contains("tmp")
        {
            assert_eq!(
                paths(&found, ""),
                paths(&wanted, &format!("{CWD}/")),
                "{text}\n{:?}",
                found.error
            );
            compared += 1;
        }
    }
    assert!(
        compared * 3 > seeds().count() as u64,
        "too few runs were compared: {compared}"
    );
}

/// An analysis with a fault is simulated by grading a program from which something was taken.
#[test]
fn a_planted_fault_is_caught() {
    let bench = Bench::new();
    let faults: [(&str, Generate, &str, &str); 7] = [
        (
            "a method cannot set an attribute",
            generator::object_program,
            "path): self.path = path\n",
            "path): pass\n",
        ),
        (
            "what is sent to a generator is lost",
            generator::object_program,
            "held = (yield held) or held",
            "yield held",
        ),
        (
            "appending is missed",
            generator::program,
            ".append(",
            ".count(",
        ),
        (
            "a function cannot change a global",
            generator::program,
            "    global p0\n",
            "",
        ),
        (
            "a stem is taken for a proper name",
            generator::path_chain,
            ".stem",
            ".name",
        ),
        (
            "stripping is taken to leave a proper name",
            generator::text_chain,
            ".strip()",
            ".title()",
        ),
        (
            "a count is overlooked",
            generator::text_chain,
            ", count=1)",
            ")",
        ),
    ];
    for (fault, generate, real, seen) in faults {
        let mut texts = (0..2_000).map(generate).filter(|text| text.contains(real));
        let is_caught = texts.any(|text| {
            breach(
                bench.program(&text.replace(real, seen)).grade(),
                &dry_run(&bench.program(&text)),
            )
            .is_some()
        });
        assert!(is_caught, "unnoticed: {fault}");
    }
}

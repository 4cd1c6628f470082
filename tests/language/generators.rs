//! Where generators meet what CPython lacks: limits, savepoints and a run's one commit.

use crate::support::Project;

#[test]
fn a_generator_with_no_end_meets_a_limit_and_runs_no_handler() {
    let project = Project::new(&[]);
    let ones = "def ones():\n    try:\n        while True:\n            yield 1\n    finally:\n        print('no')\n";
    for program in [
        "sum(ones())",
        "def relay():\n    yield from ones()\nfor _ in relay(): pass",
        "def tree(n):\n    yield n\n    for _ in 'ab' * (n < 80):\n        yield from tree(n + 1)\nmax(tree(0))",
    ] {
        let flags = ["--fix", "--max-steps", "100000"];
        let ran = project.run(&format!("{ones}{program}"), &flags);
        assert_eq!(ran.exits(5).says("max_steps").stdout, "");
    }
    let hoard = format!("{ones}kept = [ones() for _ in range(10 ** 9)]");
    let ran = project.run(&hoard, &["--fix", "--max-memory", "16MiB"]);
    ran.exits(5).says("max_memory");
}

#[test]
fn long_chains_raise_and_are_closed_without_overflowing_the_stack() {
    let program = "
def loops(inner):
    for item in inner:
        yield item
def delegates(inner):
    yield from inner
def holds(inner):
    global closed
    try:
        yield
    finally:
        closed += 1
for wrap in [loops, delegates]:
    chain = 'a'
    for _ in range(30000):
        chain = wrap(chain)
    try:
        next(chain)
    except RecursionError:
        print(end='.')
closed = 0
for _ in range(30000):
    chain = holds(chain)
    next(chain)
del chain
print(closed)
";
    let ran = Project::new(&[]).run(program, &[]);
    ran.exits(0).prints("..30000\n");
}

const LOG: &str = "
def log(path):
    with open(path, 'w') as file:
        try:
            while True:
                file.write((yield))
        finally:
            file.write('.')
";

#[test]
fn what_an_unfinished_generator_writes_lands() {
    let project = Project::new(&[]);
    let program = "
a, b = log('a'), log('b')
for each in a, b:
    next(each)
    each.send('x')
del a
print(open('a').read())
";
    for end in ["", "sys.exit(0)"] {
        let ran = project.run(&format!("{LOG}{program}{end}"), &["--fix"]);
        ran.exits(0).prints("x.\n");
        assert_eq!(project.read("b"), "x.");
        project.write("b", "");
    }
    let failing = format!("{LOG}{program}raise KeyError");
    project.run(&failing, &["--fix"]).exits(1);
    assert_eq!(project.read("b"), "");
}

#[test]
fn an_exception_in_closing_is_reported_but_a_limit_ends_the_run() {
    let project = Project::new(&[]);
    let closing = |body| {
        format!(
            "def f():\n    try:\n        yield\n    finally:\n        {body}\nnext(f())\nprint(1)"
        )
    };
    let ran = project.run(&closing("1 / 0"), &[]).exits(0).prints("1\n");
    ran.says("Exception ignored in: <generator object f>\nZeroDivisionError: division by zero");
    let ran = project.run(&closing("9 ** 9 ** 99"), &[]);
    assert_eq!(ran.exits(5).stdout, "");
}

#[test]
fn closing_that_starts_generators_without_end_is_an_error() {
    let program = "
def phoenix():
    try:
        yield
    finally:
        again = phoenix()
        next(again)
next(phoenix())
";
    let ran = Project::new(&[]).run(program, &[]);
    ran.says("RecursionError");
}

#[test]
fn a_context_manager_can_hold_a_savepoint() {
    let program = "
@contextlib.contextmanager
def attempt():
    with contextlib.suppress(KeyError), savepoint():
        yield
for name in 'ab':
    with attempt():
        write_file(name, '')
        {'a': 1}[name]
def pauses():
    with attempt():
        write_file('c', '')
        yield
try:
    next(pauses())
except RuntimeError:
    print(find_files())
";
    Project::new(&[]).run(program, &[]).prints("['a']\n");
}

#[test]
fn a_generator_cannot_pause_in_a_savepoint() {
    let project = Project::new(&[]);
    for pause in ["yield", "yield from 'a'"] {
        let program = format!(
            "
def edits(block):
    with block:
        write_file('inside', '')
        {pause}
write_file('before', '')
try:
    for _ in edits(savepoint()):
        write_file('caller', '')
except RuntimeError as error:
    print(find_files(), 'yield after the block' in str(error))
"
        );
        project.run(&program, &[]).prints("['before'] True\n");
    }
}

#[test]
fn a_paused_generators_handlers_do_not_guard_its_caller() {
    let project = Project::new(&[]);
    project.write("latin", b"caf\xe9");
    let program = "
def tolerant():
    try:
        yield
        open('latin').read()
    except UnicodeDecodeError:
        yield 'raised'
paused = tolerant()
next(paused)
print(len(open('latin').read()), next(paused))
";
    project.run(program, &["--fix"]).prints("4 raised\n");
}

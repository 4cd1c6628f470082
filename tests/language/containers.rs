//! Where builtins, containers and files part from CPython: their work is bounded.

use crate::support::Project;

const SMALL_LIMITS: [&str; 4] = ["--max-steps", "300000", "--max-memory", "64MiB"];

#[test]
fn work_inside_a_builtin_counts_as_steps() {
    let project = Project::new(&[]);
    for program in [
        "sum(range(10 ** 12))",
        "max(range(10 ** 12))",
        "sum(itertools.count())",
        "max(itertools.cycle('ab'))",
        "all(itertools.repeat(1))",
        "1 in iter(int, 1)",
        "a, b = itertools.tee(itertools.chain([1], (n for _ in 'x' for n in b)))\nlist(a)",
        "all(range(1, 10 ** 12))",
        "any(filter(None, itertools.repeat(0, 10 ** 12)))",
        "collections.deque(itertools.product(range(100), repeat=9), 1)",
        "collections.Counter(itertools.repeat(1, 10 ** 12))",
        "next(itertools.islice(itertools.permutations(range(30)), 10 ** 12, None))",
        "math.fsum(range(10 ** 12))",
        "math.factorial(10 ** 6)",
        "math.comb(10 ** 6, 500000)",
        "items = list(range(20000))\nfor n in range(100): items.count(-1)",
        "items = list(range(20000))\nfor n in range(100): sorted(items)",
    ] {
        project
            .run(program, &SMALL_LIMITS)
            .exits(5)
            .says("max_steps");
    }
}

#[test]
fn memory_is_refused_before_it_is_taken() {
    let project = Project::new(&[]);
    for program in [
        "list(range(10 ** 10))",
        "tuple(range(10 ** 10))",
        "set(range(10 ** 10))",
        "sorted(range(10 ** 10))",
        "[].extend(range(10 ** 10))",
        "[0] * 10 ** 18",
        "(0, 1) * (2 ** 63 - 1)",
        "collections.deque('ab') * 10 ** 12",
        "itertools.product('ab', repeat=10 ** 18)",
        "itertools.combinations_with_replacement('ab', 10 ** 12)",
        "itertools.tee('ab', 10 ** 12)",
        "math.factorial(10 ** 12)",
        "f = io.StringIO()\nf.seek(10 ** 12)\nf.write('a')",
        "open_writer('a.bin', 'wb').truncate(10 ** 12)",
        "print(*[''] * 1000, sep='-' * 10 ** 6)",
    ] {
        let limits = ["--max-memory", "64MiB"];
        project.run(program, &limits).exits(5).says("max_memory");
    }
}

#[test]
fn no_iterator_feeds_on_itself() {
    let project = Project::new(&[]);
    for (program, reason) in [
        (
            "f = io.StringIO('a\\nb')\nfor line in f: f.seek(0)",
            "rewound",
        ),
        ("a = [1]\na.extend(n for n in a)", "grew"),
        (
            "a = collections.deque([1])\nfor n in a: a.append(a.pop())",
            "mutated",
        ),
    ] {
        project.run(program, &SMALL_LIMITS).exits(1).says(reason);
    }
}

#[test]
fn long_chains_raise_and_are_freed_without_overflowing_the_stack() {
    let program = "
for wrap, use in [
    (lambda it: map(id, it), list),
    (zip, list),
    (enumerate, list),
    (lambda it: zip(it, 'a'), list),
    (itertools.chain, list),
    (lambda it: itertools.tee(it)[0], list),
    (itertools.groupby, list),
    (itertools.cycle, next),
    (itertools.repeat, repr),
    (lambda it: collections.deque([it]), repr),
    (lambda it: {0: it}.values(), repr),
    (lambda it: functools.partial(len, it), repr),
    (slice, repr),
    (lambda it: (it,), lambda classes: isinstance(1, classes)),
]:
    chain = 'a'
    for _ in range(30000):
        chain = wrap(chain)
    try:
        use(chain)
    except RecursionError:
        print(end='.')
";
    Project::new(&[])
        .run(program, &[])
        .exits(0)
        .prints("..............");
}

#[test]
fn writes_count_without_close_and_the_next_tool_sees_them() {
    let project = Project::new(&[("log.txt", "a\r\n")]);
    let program = "
log = open_writer('log.txt', 'a')
print('b', file=log)
print(repr(read_file('log.txt')))
log.write('c\\n')
";
    project.run(program, &[]).exits(0).prints("'a\\nb\\n'\n");
    assert_eq!(project.read("log.txt"), "a\r\nb\r\nc\r\n");
}

#[test]
fn rewriting_a_file_inside_a_loop_over_it_is_refused() {
    let project = Project::new(&[("a.txt", "1\n2\n")]);
    let program = "f = open_writer('a.txt', 'r+')\nfor line in f: f.write(line)";
    project
        .run(program, &[])
        .exits(1)
        .says("read all its lines first");
    assert_eq!(project.read("a.txt"), "1\n2\n");
}

#[test]
fn a_walk_follows_the_list_of_folders_but_enters_nothing_new() {
    let project = Project::new(&[("a/x/1", ""), ("b/2", ""), ("c/3", "")]);
    let program = "
for folder, folders, files in walk():
    print(folder, files)
    folders[:] = [name for name in reversed(folders) if name != 'b'] + ['.', '..', 'c']
";
    let visited = ". []\n./c ['3']\n./a []\n./a/x ['1']\n";
    project.run(program, &[]).exits(0).prints(visited);
}

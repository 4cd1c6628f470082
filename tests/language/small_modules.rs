//! What CPython cannot show of `copy`, `operator`, `difflib`, `pprint` and their like: their limits, and
//! how they meet a kit's grammar.

use crate::modules::each_meets;
use crate::support::Project;

#[test]
fn their_work_is_charged() {
    let programs = [
        "difflib.SequenceMatcher(None, 'a' * 2000, 'a' * 2000, autojunk=False).ratio()",
        "list(difflib.ndiff([f'line {n}' for n in range(150)], [f'line {n}.' for n in range(150)]))",
        "difflib.get_close_matches('a' * 199, ['a' * 199] * 100)",
        "copy.deepcopy([[0] * 100 for _ in range(2000)])",
        "pprint.pformat(functools.reduce(lambda a, _: [a, a], range(100), []))",
        "pprint.pformat('a ' * 10**5, width=10**5)",
        "pprint.pformat('\\n' * 10**6)",
        "heapq.nlargest(1, range(10**12))",
        "sum(heapq.merge(range(10**12), range(10**12)))",
        "operator.countOf(range(10**12), 1)",
        "shlex.split('a ' * 10**6)",
        "unicodedata.normalize('NFD', 'é' * 10**6)",
        "urllib.parse.parse_qsl('&' * 10**6)",
    ];
    each_meets("max_steps", ["--max-steps", "300000"], &programs);
}

#[test]
fn their_memory_is_counted() {
    let programs = [
        "difflib.SequenceMatcher(None, '', range(10**12))",
        "difflib.SequenceMatcher(None, range(10**12), [1]).ratio()",
        "list(difflib.unified_diff(['x' * 10**6] * 10**4, []))",
        "heapq.nsmallest(10**11, iter(range(10**12)))",
        "pprint.pformat([1, 2], indent=10**12, width=1)",
        "pprint.pformat(['x' * 10**6] * 10**6)",
        "operator.call(*[operator.call] * 10**4, len, 'a')",
        "shlex.join(['x' * 10**6] * 10**6)",
        "urllib.parse.urlencode({'x' * 10**6: range(10**6)}, doseq=True)",
    ];
    each_meets("max_memory", ["--max-memory", "16MiB"], &programs);
}

#[test]
fn deep_data_raises() {
    let program = "
deep = functools.reduce(lambda a, _: [a], range(100_000), [])
for walk in copy.deepcopy, pprint.pformat:
    try:
        walk(deep)
    except RecursionError:
        print('deep')
";
    let ran = Project::new(&[]).run(program, &[]);
    ran.exits(0).prints("deep\ndeep\n");
}

#[test]
fn a_junk_function_may_change_what_is_being_compared() {
    let program = "
a, b = ['a', 'b'], ['b', 'c']
print(list(difflib.ndiff(a, b, lambda line: a.clear() or b.clear())))
matcher = difflib.SequenceMatcher(lambda item: matcher.set_seq1('ab'))
matcher.set_seq2('b')
print(matcher.get_opcodes())
";
    Project::new(&[])
        .run(program, &[])
        .exits(0)
        .prints("['- a', '  b', '+ c']\n[('delete', 0, 1, 0, 0), ('equal', 1, 2, 0, 1)]\n");
}

#[test]
fn a_computed_attribute_is_never_a_special_one() {
    let project = Project::new(&[]);
    for getter in ["attrgetter('real.__class__')", "methodcaller('__init__')"] {
        let ran = project.run(&format!("operator.{getter}"), &[]);
        ran.exits(1).says("is not in the language");
    }
}

/// A project whose kit `narrow.toml` has a grammar with these keys.
fn with_grammar(keys: &str) -> Project {
    let kit = "name = 'narrow'\nversion = 1\ngrammar = 'grammar.toml'\n";
    let grammar = format!("name = 'narrow'\nversion = 1\n{keys}\n");
    Project::new(&[("narrow.toml", kit), ("grammar.toml", &grammar)])
}

#[test]
fn a_grammar_that_takes_an_attribute_away_has_no_computed_ones() {
    let program = "print(operator.methodcaller('upper')('a'))";
    let flags = ["--kit", "narrow.toml"];
    for keys in [
        "[methods]\nstr = 'lower'",
        "[modules]\noperator = 'add methodcaller'",
        "restrictions = ['no-private-attributes']",
    ] {
        let ran = with_grammar(keys).run(program, &flags);
        ran.exits(3).says("methodcaller");
    }
    let ran = with_grammar("builtins = 'print'").run(program, &flags);
    ran.exits(0).prints("A\n");
}

#[test]
fn a_grammar_that_lists_neither_module_still_copies_and_sorts_by_item() {
    let program = "
import copy
from operator import itemgetter
print(*map(itemgetter(0), copy.deepcopy([[1], [2]])))
";
    with_grammar("[modules]\ncollections = 'deque'")
        .run(program, &["--kit", "narrow.toml", "--fix"])
        .exits(0)
        .prints("1 2\n");
    let program =
        "from operator import itemgetter\nprint(max([[1, 3], [2, 0]], key=itemgetter(1)))";
    Project::new(&[])
        .run(program, &["--kit", "lackpy", "--fix"])
        .exits(0)
        .prints("[1, 3]\n");
}

#[test]
fn the_network_is_refused_before_the_run() {
    let program = "from urllib.request import urlopen\nprint('started')\nprint(urlopen)";
    for flags in [&["--fix"][..], &[]] {
        let ran = Project::new(&[]).run(program, flags).exits(3);
        let ran = ran.says("cannot reach the network");
        assert_eq!(ran.stderr.matches("error[").count(), 1, "{}", ran.stderr);
    }
}

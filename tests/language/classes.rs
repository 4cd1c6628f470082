//! What CPython cannot show of classes: their limits, their reports, and where they differ from it.

use crate::support::Project;

const LINK: &str =
    "@dataclasses.dataclass(frozen=True, order=True)\nclass Link:\n    next: object\n";

#[test]
fn a_programs_exception_is_reported_by_its_name() {
    let program = "
class Missing(KeyError):
    pass
class Table:
    def find(self, key):
        raise Missing(key)
write_file('a', 'x')
Table().find('k')
";
    let project = Project::new(&[]);
    let ran = project.run(program, &[]).exits(1);
    ran.says("Missing: 'k'").says("in find");
    let report = project.run(program, &["--json"]).exits(1).json();
    assert_eq!(report["error"]["type"], "Missing");
}

#[test]
fn a_member_that_is_a_str_reaches_a_tool_as_its_text() {
    let program = "
class Name(str, enum.Enum):
    NOTES = 'notes.txt'
write_file(Name.NOTES, Name.NOTES)
print(read_file('notes.txt'))
";
    let ran = Project::new(&[]).run(program, &[]).exits(0);
    assert_eq!(ran.stdout, "notes.txt\n");
}

#[test]
fn what_cannot_be_done_exactly_is_an_error() {
    let project = Project::new(&[]);
    for (program, cause) in [
        ("base = dict\nclass C(base): pass", "cannot extend 'dict'"),
        ("base = len\nclass C(base): pass", "must be a class"),
        ("class B: pass\nclass C(str, B): pass", "one base"),
        ("class C(enum.IntEnum): A = 2 ** 64", "fit 64 bits"),
        (
            "class C(enum.Enum): A = enum.auto(); B = str(A)",
            "no value here",
        ),
        (
            "class C(enum.Enum): A = enum.auto(); B = A == 1",
            "no value here",
        ),
        (
            "class C(enum.Enum): A = enum.auto(); B = A + 1",
            "no value here",
        ),
        (
            "@dataclasses.dataclass\nclass C(enum.Enum): pass",
            "no enumeration",
        ),
        (
            "@dataclasses.dataclass(init=False)\nclass C:\n  x: int = property(print)\nrepr(C())",
            "is computed",
        ),
    ] {
        project.run(program, &[]).exits(1).says(cause);
    }
}

#[test]
fn deep_structures_are_errors_and_are_freed_without_recursion() {
    let chain = |link: &str, finish: &str| {
        format!("{LINK}a = b = None\nfor i in range(50_000):\n    a, b = {link}\n{finish}")
    };
    let project = Project::new(&[]);
    for finish in [
        "repr(a)",
        "a == b",
        "a < b",
        "hash(a)",
        "dataclasses.asdict(a)",
    ] {
        let program = chain("Link(a), Link(b)", finish);
        project.run(&program, &[]).exits(1).says("RecursionError");
    }
    for link in [
        "Link(a), types.SimpleNamespace(b=b)",
        "property(a), staticmethod(b)",
    ] {
        project.run(&chain(link, "del a, b"), &[]).exits(0);
    }
    for program in [
        "class C:\n    def __init__(self): C()\nC()",
        "class C:\n    @property\n    def x(self): return self.x\nC().x",
        "class C: pass\nC.x = property(lambda self: self.x)\nC().x",
        "class C: pass\nfor i in range(10 ** 6):\n    class C(C): pass",
        "f = len\nfor i in range(50_000): f = staticmethod(f)\nf.__name__",
    ] {
        project.run(program, &[]).exits(1).says("RecursionError");
    }
}

#[test]
fn classes_and_instances_are_charged() {
    let project = Project::new(&[]);
    for body in [
        "a = Link(a)",
        "a = types.SimpleNamespace(a=a)",
        "class C:\n        held = a\n    a = C",
        "a = a, enum.Enum('E', 'A B C')",
    ] {
        let program = format!("{LINK}a = None\nfor i in range(10 ** 9):\n    {body}");
        let ran = project.run(&program, &["--max-memory", "16MiB"]);
        ran.exits(5).says("max_memory");
    }
    for finish in ["repr(a)", "a == b", "hash(a)", "dataclasses.astuple(a)"] {
        let program = format!(
            "{LINK}a = b = 0\nfor i in range(80):\n    a, b = Link((a, a)), Link((b, b))\n{finish}"
        );
        let ran = project.run(&program, &["--max-steps", "200000"]);
        ran.exits(5).says("max_steps");
    }
}

#[test]
fn a_key_that_is_compared_by_its_own_container_is_an_error() {
    let class = "@dataclasses.dataclass(unsafe_hash=True)\nclass K:\n    to: object = dataclasses.field(hash=False)";
    let project = Project::new(&[]);
    for change in [
        "s = set(); s.add(K(s)); s.add(K(set()))",
        "s = set(); s.add(K(s)); s.discard(K({}.keys()))",
        "d = {}; d[K(d)] = 1; d[K({})] = 2",
        "d = {}; d[K(d.keys())] = 1; d.setdefault(K(set()))",
        "d = {}; d[K(d.items())] = 1; del d[K({}.items())]",
    ] {
        let ran = project.run(&format!("{class}\n{change}"), &[]);
        ran.exits(1).says("RuntimeError").says("compare=False");
    }
}

#[test]
fn the_hash_of_an_instance_is_no_address() {
    let program =
        "class C: pass\nc = C()\nprint([hash(it) == id(it) for it in (c, C, lambda: 1, len)])";
    let ran = Project::new(&[]).run(program, &[]).exits(0);
    assert_eq!(ran.stdout, "[True, True, True, True]\n");
}

#[test]
fn a_chain_of_bound_methods_is_charged_for_its_arguments() {
    let program =
        "class C: pass\nC.f = max\nfor i in range(3000):\n    C.f = classmethod(C.f)\nC.f()";
    let ran = Project::new(&[]).run(program, &["--max-memory", "16MiB"]);
    ran.exits(5).says("max_memory");
}

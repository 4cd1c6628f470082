//! [`program`] makes a program, from a seed, that builds paths in the ways that the grade follows
//! and in some that it does not.
//!
//! It expands a grammar. `<P>` is a path as a string, `<O>` a `Path`, `<L>` a list of paths, `<D>` a
//! dict of them, `<F>` a function from path to path, `<C>` a condition, `<W>` an access and `<B>` a block. Every
//! literal `<n>` is new, so that a path which the grade has lost is not covered by chance.

use fastrand::Rng;

use crate::texts;

/// The files that programs run on. Many of the names are traps for one operation or another.
pub const FILES: &[&str] = &[
    "t/u/src/a.py",
    "t/u/src/...py",
    "t/u/src/..py",
    "t/u/src/.py",
    "t/u/src/[x].py",
    "t/u/src/b.py.py",
    "t/u/src/ .py",
    "t/u/src/pkg/c.py",
    "t/u/src/pkg/src/d.py",
    "t/u/src/...py.d/e.py",
    "t/u/src/bare",
    "t/u/src/dot.",
    "t/u/src/{..,k}/f.py",
    "t/u/docs/index.md",
    "t/u/docs/*.md",
    "t/u/docs/deep/..md",
    "t/u/docs/deep/é.md",
    "t/u/docs/ßİ.MD",
    "t/u/docs/ ..",
    "t/u/docs/_",
    "t/u/docs/...",
    "t/u/src/..x/x../..src/x.py",
    "t/u/src/pkg/..__..",
    "top.py",
    "...py",
];

/// What each of them holds.
pub const CONTENT: &str = "../from-a-file";

const PATH_LEAVES: &[&str] = &[
    r#""t/u/<n>""#,
    r#""t/u/<n>.py""#,
    r#""./t//u/<n>/x.md""#,
    "<p>",
    "<p>",
    "<p>",
    "param",
];
const PATHS: &[&str] = &[
    r#"(<P> + ".bak")"#,
    r#"(<P> + "/<n>")"#,
    r#"("o/o/" + <P>)"#,
    r#"("<n>" + <P>)"#,
    r#"(<P> + "/../<n>")"#,
    r#"f"o/o/{<P>}""#,
    r#"f"{<O>}-{<i>}""#,
    r#"f"o/o/{<i>:03d}/{<p>!s}""#,
    r#"f"o/o/{<i>:/>3}""#,
    r#"f"o/o/{<O>.stem}/<n>""#,
    r#"f"o/o/{<O>.name}""#,
    r#"f"o/o/<n>{<O>.suffix}""#,
    r#"("o/%s/%d" % (<P>, <i>))"#,
    r#"("%s.x" % <P>)"#,
    r#""o/{}/{k}".format(<P>, k=<P>)"#,
    r#""{1}/{0}".format("<n>", <P>)"#,
    r#""/".join([<P>, "<n>"])"#,
    "str(<O>)",
    "<O>.as_posix()",
    r#"os.path.join(<P>, "<n>")"#,
    r#"os.path.join("o/o", <P>, "")"#,
    "os.path.join(*(<P>, <P>))",
    "os.path.dirname(<P>)",
    r#"("o/o/" + os.path.basename(<P>))"#,
    "os.path.splitext(<P>)[0]",
    r#"("o/o/x" + os.path.splitext(<P>)[1])"#,
    "os.path.split(<P>)[0]",
    "os.path.normpath(<P>)",
    "os.path.abspath(<P>)",
    r#"os.path.relpath(<P>, "t")"#,
    "os.fspath(<O>)",
    r#"<P>.replace(".py", ".txt")"#,
    r#"<P>.replace(".py", "")"#,
    r#"<P>.replace("py", ".")"#,
    r#"<P>.replace("t/u/", "o/o/")"#,
    r#"<P>.replace("t/u/src", "o/<n>")"#,
    r#"<P>.replace("src", "lib")"#,
    r#"<P>.removesuffix(".py")"#,
    r#"<P>.removeprefix("t/")"#,
    "<P>[:-3]",
    "<P>[:-1]",
    "<P>[2:]",
    "<P>.strip()",
    r#"f"o/o/{os.path.basename(<P>)[1:-2]}/<n>""#,
    r#"f"o/o/{<O>.name.strip('py').lower()}/<n>""#,
    r#"("o/o/" + <O>.name.split("p")[0])"#,
    "<P>.upper()",
    r#"<P>.rstrip("y")"#,
    r#"<P>.rsplit(".", 1)[0]"#,
    r#"("o/o/" + <P>.split("/")[-1])"#,
    r#"<P>.partition(".")[0]"#,
    "<L>[0]",
    "<L>[-1]",
    "<L>[<i>]",
    "<l>[0]",
    "<l>[-1]",
    "<l>.pop()",
    "max(<L>)",
    "min(<P>, <P>, key=<F>)",
    "max(<L>, default=<P>)",
    "next(iter(<L>), <P>)",
    "next(lazy)",
    "(<P>, <P>)[1]",
    r#"<D>["k"]"#,
    r#"<d>["j"]"#,
    r#"<d>.get("k", <P>)"#,
    r#"<d>.pop("k")"#,
    r#"<d>.setdefault("j", <P>)"#,
    "<d>.popitem()[1]",
    "nest[0][-1]",
    r#"groups["k"][-1]"#,
    "(<P> if <C> else <P>)",
    "(<C> and <P> or <P>)",
    "<F>(<P>)",
    "<F>(<P>)",
    "<F>(*[<P>])",
    r#"first(**{"x": <P>})"#,
    "first(x=<P>)",
    "last(<P>, *<L>)",
    "named(k=<P>, **<D>)",
    "descend(<P>, 2)",
    "remember(<P>)",
    "getter()",
    r#"open_reader(<P>).name"#,
    "file_info(<P>).path",
];
/// These are not followed. They are rare, since a footprint of `**` proves nothing.
const LOST_PATHS: &[&str] = &[
    r#"("o/o/" + read_file("top.py"))"#,
    r#"re.sub("src", "..", <P>)"#,
    "functools.reduce(lambda a, b: b, <L>)",
    "json.loads(json.dumps(<P>))",
    "functools.partial(<F>, <P>)()",
    "<P>[::-1]",
];
const OBJECTS: &[&str] = &[
    "Path(<P>)",
    "Path(<P>)",
    r#"Path("o/o", <P>)"#,
    r#"(<O> / "<n>")"#,
    r#"("o/o" / <O>)"#,
    "<O>.parent",
    r#"<O>.with_suffix(".txt")"#,
    r#"<O>.with_suffix("")"#,
    r#"<O>.with_name("<n>")"#,
    r#"<O>.with_stem("<n>")"#,
    r#"<O>.joinpath("..", "<n>")"#,
    r#"<O>.relative_to("t")"#,
    "<O>.absolute()",
];
const LIST_LEAVES: &[&str] = &[
    "<l>",
    "<l>",
    "<l>",
    r#"["t/u/<n>", "t/u/<n>"]"#,
    r#"find_files("t/u/src/**/*.py")"#,
    r#"find_files("*.py", "t/u/src")"#,
    r#"find_files("t/u/docs/**", kind="any")"#,
    r#"find_files("t/u/src/*")"#,
    r#"find_files("*.py")"#,
    r#"find_files("t/*/docs/**/?*.m[d]")"#,
    r#"[m.file for m in search("from", "t/u/docs", include=["*.md"]).matches]"#,
    r#"[m["file"] for m in search("from", "t/u/src/a.py")["matches"]]"#,
    r#"[os.path.join(a, c) for a, _, b in walk("./t/u/docs/") for c in b]"#,
    r#"[a for a, _, _ in walk("t/u/src")]"#,
    r#"["t/u/src/" + a for a in list_dir("t/u/src")]"#,
    r#""t/<n> t/<n>".split()"#,
    r#"[f"o/o/{a}x" for a in "a/."]"#,
    r#"find_files("./t/u/src/**", like="recursive-glob")"#,
    r#"find_files("**/", "t/u/src/", like="pathlib")"#,
    r#"[a or "." for a in find_files("**", like="pathlib")]"#,
    r#"find_files("t/u/src/{..,k}/*", like="glob")"#,
    r#"[b for a in list_dir("t/u") for b in find_files(f"t/u/{a}/*.py", like="glob")]"#,
    r#"[a for a in find_files("t/u/**") if a.endswith((".md", "."))]"#,
    r#"[str(a) for a in map(Path, find_files("t/u/src/*")) if a.suffix == ".py"]"#,
];
const LISTS: &[&str] = &[
    "[<P>, <P>]",
    "[<P>, *<L>]",
    "(<L> + <L>)",
    "(<L> * 2)",
    "<L>[1:]",
    "<L>[::-1]",
    "sorted(<L>, key=<F>)",
    "list(reversed(<L>))",
    "<L>.copy()",
    "list(set(<L>) | {<P>})",
    "list(set(<L>) - {<P>})",
    "list(set(<L>).union(<L>))",
    "list(map(<F>, <L>))",
    "list(filter(<F>, <L>))",
    "[<P> for <p> in <L> if <C>]",
    "list(<P> for <p> in <L>)",
    "[b for a in [<L>, <L>] for b in a]",
    "[a for _, a in enumerate(<L>)]",
    "[b for a, b in zip(<L>, <L>)]",
    "list(<D>)",
    "list(<D>.values())",
    "[b for a, b in <D>.items()]",
    "[a for a, b in <D>.items()]",
    "list(itertools.chain(<L>, <L>))",
    "list(collections.deque(<L>))",
    "list(dict.fromkeys(<L>))",
    "list(lazy)",
    "nest[-1]",
    "list(groups)",
    r#"groups[<P>]"#,
    "list(file_read_batch(<L>))",
    r#"[m.file for m in found if m.file.endswith(".md")]"#,
    r#"[m["file"] for m in found if m["file"].startswith("t/u/docs/deep/")]"#,
    r#"json.loads('["t/u/<n>", "t/u/<n>"]')"#,
    "[<P>, <P>, <P>][<j>:<j>]",
    r#"find_files("*", os.path.dirname(<P>))"#,
    "[f() for f in [lambda: <p> for <p> in <L>]]",
];
const DICT_LEAVES: &[&str] = &["<d>", "<d>", r#"{"k": "t/u/<n>", "j": "t/u/<n>"}"#];
const DICTS: &[&str] = &[
    r#"{"k": <P>, <P>: <P>}"#,
    "dict(k=<P>, j=<P>)",
    r#"{**<D>, "j": <P>}"#,
    "(<D> | <D>)",
    "<D>.copy()",
    "dict(<D>)",
    r#"dict([("k", <P>)])"#,
    r#"dict(zip(["k", "j"], <L>))"#,
    "{<p>: <P> for <p> in <L>}",
    r#"{a: <F>(b) for a, b in <D>.items()}"#,
];
const FUNCTION_LEAVES: &[&str] = &["first", "<f>", "<f>", "str", "os.path.dirname"];
const FUNCTIONS: &[&str] = &[
    "(lambda <p>: <P>)",
    "(lambda a, b=<P>: b)",
    "(lambda a: <p>)",
    "prefixer(<P>)",
    "(<F> if <C> else <F>)",
];
const CONDITIONS: &[&str] = &[
    "flip()",
    "flip()",
    "True",
    "False",
    "len(<P>) % 2",
    "<T>",
    "<T>",
    "not <T>",
    "(<T> and <C>)",
    "(<T> or <C>)",
];
const TESTS: &[&str] = &[
    r#"<p>.endswith(".py")"#,
    r#"<p>.startswith("t/u/p")"#,
    "(<p> == <p>)",
    r#"(<p> != "t/u/p1")"#,
    "(<p> in <l>)",
    "(<p> not in <p>)",
    r#"(<p> in ("t/u/p0", <p>))"#,
    "set_p0(<p>)",
    "(<p> := <p>)",
];

const SIMPLE_STATEMENTS: &[&str] = &[
    "<p> = <P>",
    "<p> = <P>",
    "<p> = <p>",
    r#"<p> += "<n>""#,
    "<p>, <p> = <P>, <P>",
    "<p>, *<l> = <L>",
    "*_, (<p>, <p>) = [0, (<P>, <P>)]",
    "flip() and (<p> := <P>)",
    "any((<p> := a) for a in <L>)",
    "<l> = <L>",
    "<l> = <l>",
    "<l>.append(<P>)",
    "<l>.append(<P>)",
    "<l>.extend(<L>)",
    "<l>.insert(0, <P>)",
    "<l> += <L>",
    "<l>[0] = <P>",
    r#"<l>[0] += "<n>""#,
    "<l>[:1] = <L>",
    "<l>.reverse()",
    "<l>.sort(key=<F>)",
    "del <l>[0]",
    "<d> = <D>",
    r#"<d>["k"] = <P>"#,
    "<d>[<P>] = <P>",
    "<d>.update(<D>)",
    "<d>.update(j=<P>)",
    "<d> |= <D>",
    "<f> = <F>",
    "nest.append(<l>)",
    "nest[0].append(<P>)",
    r#"groups["k"].append(<P>)"#,
    "groups[<P>] = <l>",
    "lazy = (<P> for _ in range(9))",
    "lazy = map(<F>, <l>)",
    "lazy = iter(<l>)",
    "add(<l>, <P>)",
    "set_p0(<P>)",
    r#"found[0]["file"] = <P>"#,
    "assert <T>",
    "getter, setter = cell(<P>)",
    "setter(<P>)",
    "print(<l>, len(<l>), json.dumps(<d>))",
    "<W>",
];
const PLAIN_STATEMENTS: &[&str] = &[
    r#"<p> = "t/<n>""#,
    r#"<p> = "t/<n>""#,
    r#"<p> = "t/<n>.py""#,
    "<p> = <p>",
    "<p> = <p>",
    "<p> = <p> if flip() else <p>",
    "<p> = <f>(<p>)",
    "set_p0(<p>)",
    "lazy = (<p> for _ in range(9))",
    "<p> = next(lazy, <p>)",
    "1 / (not flip())",
    "<W>",
];
/// These reach a container or a function by some way that is not followed.
const SLY_STATEMENTS: &[&str] = &[
    "list.append(<l>, <P>)",
    "list(map(<l>.append, <L>))",
    "functools.partial(add, <l>)(<P>)",
    r#"re.sub("a", lambda m: set_p0(<P>), "a")"#,
    r#"box = json.loads("[]"); box.append(<l>); box[0].append(<P>)"#,
    r#"box = json.loads("[]"); box += [<d>]; box[0]["k"] = <P>"#,
    r#"box = json.loads("{}") | {"a": <l>}; box["a"].append(<P>)"#,
    r#""%(t/<n>)s" % groups"#,
    r#""{0[t/<n>]}".format(groups)"#,
    "sum([nest], [])[0].append(<P>)",
    "nest[slice(0, 1)][0].append(<P>)",
    r#"collections.namedtuple("N", "count")(add).count(<l>, <P>)"#,
    "json.dumps([<l>, {1}], default=lambda a: set_p0(<P>))",
    "\ntry: assert False, <l>\nexcept AssertionError as e: e.args[0].append(<P>)",
    "\ntry: {}[set_p0]\nexcept KeyError as e: e.args[0](<P>)",
];
const COMPOUND_STATEMENTS: &[&str] = &[
    "if <C>:<B>",
    "if <C>:<B>\nelif <C>:<B>\nelse:<B>",
    "for <p> in <L>[:4]:<B>",
    "for _ in range(3):<B>",
    "for _ in range(3):<B>\n    if <C>: break<B>\nelse:<B>",
    "for _ in range(3):<B>\n    if <C>: continue<B>",
    "try:<B>\n    if <C>: raise ValueError<B>\nexcept ValueError:<B>\nelse:<B>",
    "try:<B>\n    if <C>:<B>\n        sys.exit()\nexcept SystemExit:<B>",
    "try:\n    try:<B>\n        1 / flip()<B>\n    finally:<B>\nexcept Exception: pass",
    "def <f>(a):\n    global p0, p1, p2, l0, l1, d0, d1, f0, f1, lazy, getter, setter<B>\n    if <C>: return <P><B>\n    return a",
    "try:\n    try:\n        1 / flip()<B>\n    finally:\n        <W>\nexcept Exception: pass",
    "def local(p0, l0):\n    global p1, p2, l1, d0, d1, f0, f1, lazy, getter, setter<B>\n    <W>\nlocal(<P>, <L>)",
];
const ACCESSES: &[&str] = &[
    r#"write_file(<P>, "")"#,
    r#"write_file(<p>, "")"#,
    r#"write_file(<O>, "")"#,
    r#"append_file(content="", path=<P>)"#,
    "read_file(<P>)",
    r#"[attempt(lambda: write_file(a, "")) for a in <L>]"#,
    r#"[attempt(lambda: write_file(a, "")) for a in <l>]"#,
    r#"[attempt(lambda: write_file(a, "")) for a in <d>.values()]"#,
    r#"[attempt(lambda: write_file(<P>, "")) for <p> in <L>]"#,
    r#"[attempt(lambda: count_lines(<P>)) for <p> in <L>]"#,
    "copy_file(<P>, <P>, recursive=<C>)",
    "move_file(<P>, <P>)",
    "delete_file(<P>)",
    "make_dir(<P>)",
    "list_dir(os.path.dirname(<P>))",
    r#"open_writer(<P>, "a+").read()"#,
    r#"search("from", <P>)"#,
    r#"file_edit_batch({"path": a, "old_string": "from", "new_string": "to"} for a in <L>)"#,
    r#"edit_file(**{"path": <P>, "old_string": "from", "new_string": "to"})"#,
];

const PRELUDE: &str = r#"
turn = [0]
def flip():
    turn[0] += 1
    return turn[0] * 7 % 5 < 2
def attempt(action):
    try: action()
    except Exception: pass
def first(x): return x
def last(*given): return given[-1]
def named(**given): return given["k"]
def add(to, item): to.append(item)
def descend(path, depth): return descend(path + "/r", depth - 1) if depth else path
def remember(path, seen=[]):
    seen.append(path)
    return seen[0]
def prefixer(start): return lambda end: start + "/" + end
def set_p0(value):
    global p0
    p0 = value
def changed(names):
    names[-1] = ".."
    return names
def planted(path):
    record = json.loads("[]")
    record.append(file_info("top.py"))
    record[0]["replace"] = lambda old, new: path
    return record[0]
def cell(held):
    def setter(value):
        nonlocal held
        held = value
    return lambda: held, setter
p0, p1, p2 = "t/u/p0", "t/u/p1", "t/u/p2"
l0, l1 = ["t/u/l0", "t/u/l00"], ["t/u/l1"]
d0, d1 = {"k": "t/u/d0"}, {"j": "t/u/d1"}
f0 = f1 = first
nest, groups, lazy = [l1], collections.defaultdict(list), iter(l0)
getter, setter = cell("t/u/held")
found = search("from", "t/u/docs").matches
"#;

struct Generator {
    rng: Rng,
    names: usize,
    /// Whether to keep to variables and literals, so that nearly all of a program is control flow.
    is_plain: bool,
}

/// A program that takes the parameter `param`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed, false);
    let mut text = PRELUDE.to_owned();
    for _ in 0..generator.rng.usize(0..8) {
        text += &(generator.statement(2) + "\n");
    }
    for _ in 0..generator.rng.usize(1..4) {
        text += &(guarded(&generator.expand("<W>", 3)) + "\n");
    }
    text
}

/// A program that moves literal paths between variables, through branches, loops, jumps and calls.
pub fn control_flow(seed: u64) -> String {
    let mut generator = Generator::new(seed, true);
    let body: Vec<String> = (0..3).map(|_| generator.statement(2)).collect();
    format!(
        "{PRELUDE}{}\n{}\n",
        guarded(&body.join("\n")),
        generator.expand("<W>", 0)
    )
}

/// Most generated statements can raise, and the run should go on.
fn guarded(statement: &str) -> String {
    format!(
        "try:\n{}\nexcept Exception: pass",
        indented(statement.trim_start(), 4)
    )
}

fn indented(text: &str, width: usize) -> String {
    text.lines()
        .map(|line| format!("{:width$}{line}", ""))
        .collect::<Vec<_>>()
        .join("\n")
}

impl Generator {
    fn new(seed: u64, is_plain: bool) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            names: 0,
            is_plain,
        }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn statement(&mut self, depth: usize) -> String {
        let template = match self.rng.u8(..100) {
            0..30 if depth > 0 => self.pick(COMPOUND_STATEMENTS),
            30..60 if depth > 0 && self.is_plain => self.pick(COMPOUND_STATEMENTS),
            _ if self.is_plain => self.pick(PLAIN_STATEMENTS),
            95.. => self.pick(SLY_STATEMENTS),
            _ => self.pick(SIMPLE_STATEMENTS),
        };
        let mut lines = Vec::new();
        for line in template.lines() {
            let blocks = line.matches("<B>").count();
            let head = line.replace("<B>", "");
            let width =
                head.len() - head.trim_start().len() + if head.ends_with(':') { 4 } else { 0 };
            lines.push(self.expand(&head, 2));
            for _ in 0..blocks * self.rng.usize(1..3) {
                lines.push(indented(&self.statement(depth - 1), width));
            }
        }
        let text = lines.join("\n");
        // A guard also blurs what the grade knows of a variable, so the simplest go without.
        if text.contains(['(', '[']) && !self.is_plain {
            guarded(&text)
        } else {
            text
        }
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest
            .as_bytes()
            .windows(3)
            .position(|mark| matches!(mark, [b'<', _, b'>']))
        {
            text += &rest[..at];
            text += &self.symbol(rest.as_bytes()[at + 1], depth);
            rest = &rest[at + 3..];
        }
        text + rest
    }

    fn symbol(&mut self, symbol: u8, depth: usize) -> String {
        let is_leaf = depth == 0 || (self.is_plain && symbol != b'C') || self.rng.u8(..4) == 0;
        let choices = match (symbol, is_leaf) {
            (b'n', _) => {
                self.names += 1;
                return format!("n{}", self.names);
            }
            (b'p', _) => return format!("p{}", self.rng.u8(..3)),
            (b'l' | b'd' | b'f', _) => return format!("{}{}", symbol as char, self.rng.u8(..2)),
            (b'i', _) => &["0", "1", "turn[0]", "len(l0)", r#"json.loads("0")"#]
                [..4 + usize::from(self.rng.u8(..8) == 0)],
            (b'L', _) if self.is_plain => &["[<p>, <p>]", "[]"],
            (b'W', _) if self.is_plain => &[r#"write_file(<p>, "")"#],
            (b'P', true) => PATH_LEAVES,
            (b'P', false) if self.rng.u8(..60) == 0 => LOST_PATHS,
            (b'P', false) if self.rng.u8(..8) == 0 => texts::FORMS,
            (b'P', false) => PATHS,
            (b'O', true) => &["Path(<p>)"],
            (b'O', false) => OBJECTS,
            (b'L', true) => LIST_LEAVES,
            (b'L', false) if self.rng.bool() => LIST_LEAVES,
            (b'L', false) => LISTS,
            (b'D', true) => DICT_LEAVES,
            (b'D', false) => DICTS,
            (b'F', true) => FUNCTION_LEAVES,
            (b'F', false) => FUNCTIONS,
            (b'C', true) => &CONDITIONS[..8],
            (b'C', false) => CONDITIONS,
            // The last one assigns, which Python forbids in much of a comprehension.
            (b'T', _) => &TESTS[..TESTS.len() - usize::from(!self.is_plain)],
            _ => texts::choices(symbol).unwrap_or(ACCESSES),
        };
        let template = self.pick(choices);
        self.expand(
            template,
            if symbol == b'W' {
                depth
            } else {
                depth.saturating_sub(1)
            },
        )
    }
}

/// A program that takes the files of one listing through a chain of operations on their names.
pub fn path_chain(seed: u64) -> String {
    let mut generator = Generator::new(seed, false);
    let is_on_one_path = |form: &&str| {
        !["<L>", "<l>", "<D>", "<d>", "<F>", "lazy", "nest", "groups"]
            .iter()
            .any(|other| form.contains(other))
    };
    let forms: Vec<&str> = PATHS
        .iter()
        .chain(OBJECTS)
        .copied()
        .filter(is_on_one_path)
        .collect();
    let mut path = "a".to_owned();
    for _ in 0..generator.rng.usize(1..4) {
        let form = generator
            .pick(&forms)
            .replace("<O>", "Path(<P>)")
            .replacen("<P>", &path, 1);
        path = format!("str({})", generator.expand(&form, 0));
    }
    let listing = generator.pick(&LIST_LEAVES[4..]);
    let listing = generator.expand(listing, 0);
    format!("{PRELUDE}for a in {listing}:\n    attempt(lambda: write_file({path}, ''))\n")
}

/// A program that takes hostile strings, listed names or one known string through a chain of operations on text.
pub fn text_chain(seed: u64) -> String {
    let mut generator = Generator::new(seed, false);
    let unknown = format!("json.loads(json.dumps({}))", texts::HOSTILE);
    let (listing, mut text) = match generator.rng.u8(..8) {
        0 => (unknown, "a"),
        1 | 2 => (unknown, "str(a)"),
        3 => (
            format!("[{}[{}]]", texts::HOSTILE, generator.rng.u8(..28)),
            "a",
        ),
        4 => (
            r#"list_dir("t/u/docs") + list_dir("t/u/src") + list_dir("t/u/src/pkg")"#.to_owned(),
            "a",
        ),
        _ => {
            let listing = generator.pick(&LIST_LEAVES[4..]);
            (generator.expand(listing, 0), "a")
        }
    };
    let mut steps = String::new();
    for _ in 0..generator.rng.usize(1..4) {
        let form = generator.pick(texts::FORMS).replace("<P>", text);
        steps += &format!("    b = {}\n", generator.expand(&form, 0));
        text = "b";
    }
    // The first shows what climbs, and the second each character at the ends.
    let path = generator.pick(&[r#""o/o/o/o/" + b + "/e""#, r#""o/o/o/o/<" + b + ">""#]);
    format!(
        "{PRELUDE}def one(a):\n{steps}    write_file({path}, '')\nfor a in {listing}:\n    attempt(lambda: one(a))\n"
    )
}

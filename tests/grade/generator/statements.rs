//! The part of the generator's grammar for statements. `<W>` is an access and `<B>` a block.

pub const SIMPLE_STATEMENTS: &[&str] = &[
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
pub const PLAIN_STATEMENTS: &[&str] = &[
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
pub const SLY_STATEMENTS: &[&str] = &[
    "list.append(<l>, <P>)",
    "list(map(<l>.append, <L>))",
    "functools.partial(add, <l>).args[0].append(<P>)",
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
pub const COMPOUND_STATEMENTS: &[&str] = &[
    "if <C>:<B>",
    "if <C>:<B>\nelif <C>:<B>\nelse:<B>",
    "for <p> in <L>[:4]:<B>",
    "for _ in range(3):<B>",
    "for _ in range(3):<B>\n    if <C>: break<B>\nelse:<B>",
    "for _ in range(3):<B>\n    if <C>: continue<B>",
    "try:<B>\n    if <C>: raise ValueError<B>\nexcept ValueError:<B>\nelse:<B>",
    "try:<B>\n    if <C>:<B>\n        sys.exit()\nexcept SystemExit:<B>",
    "try:\n    try:<B>\n        1 / flip()<B>\n    finally:<B>\nexcept Exception: pass",
    "def <f>(a):\n    global p0, p1, p2, l0, l1, d0, d1, f0, f1, lazy, getter, setter, o0, o1, g0<B>\n    if <C>: return <P><B>\n    return a",
    "try:\n    try:\n        1 / flip()<B>\n    finally:\n        <W>\nexcept Exception: pass",
    "def local(p0, l0):\n    global p1, p2, l1, d0, d1, f0, f1, lazy, getter, setter, o0, o1, g0<B>\n    <W>\nlocal(<P>, <L>)",
];
pub const ACCESSES: &[&str] = &[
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

pub const PRELUDE: &str = r#"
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

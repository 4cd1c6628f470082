//! What to write instead of each thing that the checker refuses.

use super::modules;
use crate::base::{Help, Remedy};
use crate::kit::{Grammar, Origin, Signature};
use crate::syntax::ast::{Foreign, Import};

/// What to write, and whether `fix` writes it.
pub type Advice = (Help, bool);

pub const OTHER_GRAMMAR: &str = "do without it; a kit with the `standard` grammar has it";

/// The code, the message and the help for Python that no grammar has.
pub fn foreign(construct: Foreign) -> (&'static str, &'static str, &'static str) {
    match construct {
        Foreign::Async => (
            "async",
            "`async` and `await` are not in the language",
            "remove them: every call returns its result",
        ),
        Foreign::ExceptStar => (
            "unsupported",
            "`except*` is not in the language",
            "write `except`",
        ),
        Foreign::TypeAlias => (
            "unsupported",
            "a `type` statement is not in the language",
            "remove it: annotations are ignored",
        ),
        Foreign::Complex => (
            "unsupported",
            "complex numbers are not in the language",
            "use a pair of floats",
        ),
        Foreign::Surrogate => (
            "surrogate",
            "a string cannot hold a lone surrogate",
            "write the character itself, or its `\\U` escape of eight digits",
        ),
    }
}

/// What to call a node that a tighter grammar lacks, and what to write.
pub fn node(node: &str) -> (String, &'static str) {
    let (what, help) = match node {
        "FunctionDef" => ("`def`", "write the steps where they are needed"),
        "ClassDef" => ("`class`", "use dicts, with plain functions"),
        "Decorator" => (
            "a decorator",
            "apply it after the definition: `f = decorator(f)`",
        ),
        "Yield" | "YieldFrom" => ("`yield`", "return a list"),
        "Match" => ("`match`", "write `if` and `elif`"),
        "GeneratorExp" => ("a generator expression", "write a list comprehension"),
        "NamedExpr" => ("`:=`", "assign on the line before"),
        "Break" => ("`break`", "filter the items before the loop"),
        "Continue" => ("`continue`", "put the rest of the body under an `if`"),
        "Try" => ("`try`", "test with `if` first"),
        "Delete" => ("`del`", "use `.pop()`"),
        "Pass" => ("`pass`", "remove the empty block"),
        "Pow" => ("`**`", "multiply"),
        "Return" | "Raise" | "Assert" | "Global" | "Nonlocal" | "If" | "For" | "With"
        | "Lambda" => {
            return (format!("`{}`", node.to_lowercase()), OTHER_GRAMMAR);
        }
        _ => return (format!("the syntax `{node}`"), OTHER_GRAMMAR),
    };
    (what.to_owned(), help)
}

/// Whether the whole language has this builtin or module.
pub fn is_standard(name: &str) -> bool {
    Grammar::standard().has_builtin(name) || Grammar::standard().has_module(name)
}

/// For one of CPython's builtins that the language lacks.
pub fn builtin(name: &str) -> Option<Advice> {
    let (help, is_fixable) = match name {
        "open" => (
            "use `read_file(path)` and `write_file(path, text)`, or `open_reader` and `open_writer`",
            true,
        ),
        "input" => return Some((Remedy::Input.into(), true)),
        "eval" => (
            "to read data, use `ast.literal_eval` or `json.loads`",
            false,
        ),
        "exec" => ("write the code in the program itself", false),
        "getattr" => (
            "write the attribute out, or for a computed name `operator.attrgetter(name)(x)`",
            true,
        ),
        "setattr" | "delattr" => (
            "write the attribute out, or keep the values in a dict",
            name == "setattr",
        ),
        "globals" | "locals" | "dir" => ("keep the values in a dict", false),
        "vars" => (
            "write the attributes out, or use `dataclasses.asdict(x)`",
            false,
        ),
        "bytearray" | "memoryview" => ("use `bytes`, or a list of integers", false),
        "complex" => ("use a pair of floats", false),
        "super" => ("it is no value; write `super().name` each time", false),
        "NotImplemented" => ("raise `NotImplementedError`", false),
        "breakpoint" | "help" => ("use `print`", false),
        "aiter" | "anext" => ("use `iter` and `next`", false),
        _ => return None,
    };
    Some((help.into(), is_fixable))
}

/// For a name like `__x__`.
pub fn dunder(name: &str) -> &'static str {
    match name {
        "__class__" => "write `type(x)`",
        "__name__" => {
            "`__name__` can only be read; to give a wrapper another's name, use `functools.wraps`"
        }
        "__doc__" => "only a function's or a class's can be read; keep the text in a variable",
        "__dict__" => "write the attributes out, or use `dataclasses.asdict(x)`",
        "__init__" | "__post_init__" => {
            "only a `def` in a class defines it, and it is called as `super().__init__(...)`"
        }
        "__cause__" | "__context__" | "__traceback__" => {
            "keep the first exception in a variable, where it is caught"
        }
        "__mro__" | "__bases__" => "use `isinstance` or `issubclass`",
        "__setattr__" => {
            "assign to the attribute; for a frozen data class, compute the value in a `@property`, or before the object is made"
        }
        "__annotations__" | "__dataclass_fields__" | "__slots__" => {
            "use `dataclasses.fields(x)` or a named tuple's `_fields`, or keep the names in a tuple"
        }
        "__wrapped__" | "__func__" => "keep the function in a variable before it is decorated",
        "__next__" => "write `lambda: next(x)`",
        "__all__" => "remove it, since nothing imports a program",
        "__file__" => "a program has no file; write paths relative to the root",
        "__import__" => "the modules are preloaded; write one's name, as in `json.loads`",
        "__getitem__" => "write `lambda key: x[key]`",
        _ => {
            "use the operator or the builtin that it stands for, or a name without the underscores"
        }
    }
}

/// For a special method, or another name in a class body to which Python gives a meaning.
pub fn special(name: &str) -> &'static str {
    match name.trim_matches('_') {
        "init" | "post_init" => "define it with `def`",
        "repr" | "str" | "format" => {
            "name it `describe`, and call that wherever the object is printed or formatted; an exception passes its text to `super().__init__`"
        }
        "eq" | "ne" | "hash" => {
            "use `@dataclass(frozen=True)`, which compares and hashes by the fields, or compare a key: `a.key() == b.key()`"
        }
        "lt" | "le" | "gt" | "ge" => {
            "give `sorted`, `min` and `max` a `key=`, or use `@dataclass(order=True)`"
        }
        "iter" | "next" | "reversed" => {
            "write a method that yields the items, and loop over a call of it"
        }
        "enter" | "exit" => {
            "write `try` and `finally`, or a generator with `@contextlib.contextmanager`"
        }
        "call" => "name it `run`, and call or pass `x.run`",
        "bool" | "len" => {
            "write a plain method and call it, also where the object is tested: `if x:` is true for any object"
        }
        "missing" => "use `collections.defaultdict`, or the dict's `get`",
        "getitem" | "setitem" | "delitem" | "contains" => {
            "use the list or the dict that the object holds, or write a plain method and call it"
        }
        "getattr" | "getattribute" | "setattr" | "delattr" | "get" | "set" | "delete" => {
            "write a `@property`, or keep the values in a dict"
        }
        "new" => "use `__init__`, or a `@classmethod` that makes the object",
        "ignore" | "order" => "remove it, and write out each member and its value",
        _ => "write a method with a plain name, and call it wherever Python would have",
    }
}

/// For an attribute of a module, or else of a `Path`, that would touch the world.
pub fn attribute(module: Option<&str>, name: &str) -> Option<Advice> {
    let fixable = match (module, name) {
        (None, "now" | "utcnow" | "today") => "use `now()`, which gives an aware `datetime`",
        (Some("py_compile"), "compile") => "write `compile(read_file(path), path, \"exec\")`",
        (Some("tokenize"), "open") => "use `open_reader(path)`",
        (None, "read_text") => "write `read_file(path)`",
        (None, "write_text" | "write_bytes") => "write `write_file(path, content)`",
        (None, "read_bytes" | "open") => "use `open_reader(path)` or `open_writer(path)`",
        (None, "glob") => "write `map(Path, find_files(pattern, root, like=\"pathlib\"))`",
        (None, "rglob") => {
            "write `map(Path, find_files(\"**/\" + pattern, root, like=\"pathlib\"))`"
        }
        (None, "resolve") | (Some("os.path"), "realpath") => {
            "use `os.path.abspath(path)`, which gives a `str` and follows no link"
        }
        (None, "touch") => "write `append_file(path, \"\")`",
        (None | Some("os.path"), "exists") => "write `exists(path)`",
        (None, "is_file") | (Some("os.path"), "isfile") => "write `exists(path, kind=\"file\")`",
        (None, "is_dir") | (Some("os.path"), "isdir") => "write `exists(path, kind=\"dir\")`",
        (None, "is_symlink") | (Some("os.path"), "islink") => "write `exists(path, kind=\"link\")`",
        (None | Some("os"), "chmod") => "write `set_mode(path, mode)`",
        (Some("os"), "chdir") => "write paths relative to the root",
        (Some("os"), "scandir") => "use `list_dir(path)`, and `exists(path, kind=\"dir\")`",
        (None | Some("os"), "stat") | (Some("os.path"), "getsize") => "use `file_info(path)`",
        (None, "iterdir") => "write `[path / name for name in list_dir(path)]`",
        (Some("os"), "listdir") => "write `list_dir(path)`",
        (None | Some("os"), "walk") => "write `walk(root)`",
        (None | Some("os"), "unlink" | "remove") => "write `delete_file(path)`",
        (None | Some("os"), "rename" | "replace") => "write `move_file(source, target)`",
        (None | Some("os"), "mkdir" | "makedirs") => "write `make_dir(path)`",
        (None | Some("os"), "rmdir") => "write `delete_dir(path)`",
        _ => return unfixable_attribute(module, name).map(|help| (help, false)),
    };
    Some((fixable.into(), true))
}

fn unfixable_attribute(module: Option<&str>, name: &str) -> Option<Help> {
    Some(Help::from(match (module, name) {
        (None, "home" | "expanduser") | (Some("os.path"), "expanduser") => {
            "write paths relative to the root"
        }
        (Some("os"), "system" | "popen") | (Some("sys"), "executable") => {
            return Some(modules::instead_of_process());
        }
        (Some("os"), "environ" | "getenv") => {
            let text = "a run has no environment; pass the value with ";
            return Some(Help::with(text, Remedy::Params));
        }
        (None | Some("os"), "chown" | "utime") => "no tool changes a file's owner or times",
        (Some("urllib"), "request" | "error") => modules::NO_NETWORK,
        (Some("collections"), "abc") => {
            "test for the types themselves: `dict` for `Mapping`, `(list, tuple, str)` for `Sequence`"
        }
        (Some("collections"), "UserDict" | "UserList" | "UserString") => {
            "write a class without a base, and keep such a value in an attribute"
        }
        (Some("html"), "parser") => {
            "that needs real Python; for well-formed markup, use `xml.etree.ElementTree`"
        }
        (Some("enum"), "Flag" | "IntFlag") => "use a set of an `Enum`'s members",
        (Some("functools"), "total_ordering") => special("__lt__"),
        (Some("os"), "getpid" | "getuid" | "cpu_count")
        | (Some("sys"), "platform" | "version" | "version_info") => {
            let text = "a run knows nothing of the machine; pass the value with ";
            return Some(Help::with(text, Remedy::Params));
        }
        (Some("os"), "link" | "symlink") => "no tool makes a link, so do that outside the program",
        (Some("os.path"), "getatime" | "getctime" | "getmtime") => {
            "no tool tells a file's times, so do that outside the program"
        }
        (None, "_member_names_" | "_member_map_" | "_value2member_map_") => {
            "use the class's `__members__`, or test `value in TheClass`"
        }
        (Some("functools"), "singledispatch") => "test the type with `isinstance` or `match`",
        (Some("contextlib"), "ExitStack") => "nest the `with` blocks, or write `try` and `finally`",
        (Some("copy"), "replace") => "use `dataclasses.replace`, or a named tuple's `_replace`",
        (None, "st_atime" | "st_ctime" | "st_mtime" | "st_mtime_ns" | "st_uid" | "st_gid") => {
            "no tool tells a file's times or owner, so do that outside the program"
        }
        (Some("os"), "access" | "F_OK" | "R_OK" | "W_OK" | "X_OK") => {
            "use `exists(path)`, or test the owner's bit: `os.stat(path).st_mode & 0o100` for `X_OK`"
        }
        (Some("contextlib"), "chdir") => "write paths relative to the root",
        (
            None,
            "add_representer" | "represent_scalar" | "add_constructor" | "add_multi_constructor",
        ) => {
            "`yaml` takes no representers or constructors; to keep a file's styles and tags, edit its text"
        }
        (Some("sys"), "path") => "nothing is imported, so remove this",
        _ => return None,
    }))
}

/// The tools of a kit that can stand for a process.
pub fn commands(tools: &[Signature]) -> String {
    let list = |is_wanted: fn(&&Signature) -> bool| {
        let calls = tools.iter().filter(is_wanted).map(|it| format!("`{it}`"));
        calls.collect::<Vec<_>>().join(" or ")
    };
    let own = list(|tool| tool.origin == Origin::Command);
    let mut git = list(|tool| tool.origin == Origin::Native && tool.name().starts_with("git_"));
    if !git.is_empty() && tools.iter().any(|tool| tool.name() == "find_files") {
        git += ", or `find_files()` for the files that git does not ignore";
    }
    match (&*own, &*git) {
        ("", "") => "this kit has no commands, so run it outside the program".to_owned(),
        ("", _) => format!("for git, call {git}; run any other command outside the program"),
        (_, "") => format!("call one of this kit's commands: {own}"),
        _ => format!("call one of this kit's commands: {own}; for git, call {git}"),
    }
}

/// For a name that Python would have imported, such as `Counter` or `glob`.
pub fn unimported(name: &str, grammar: &Grammar) -> Option<Help> {
    if let Some(help) = modules::instead_of_module(name) {
        return Some(help);
    }
    let module = grammar
        .modules()
        .find(|module| name.len() > 4 && grammar.has_member(module, name))?;
    Some(format!("write `{module}.{name}`").into())
}

/// For an `import`, and whether `fix` removes it.
pub fn import(import: &Import, grammar: &Grammar) -> Advice {
    let mut paths = import
        .from
        .iter()
        .chain(import.aliases.iter().map(|alias| &alias.path));
    if let Some(missing) = paths.find(|path| !grammar.has_module(modules::module_of(path))) {
        let missing = modules::module_of(missing);
        return match modules::instead_of_module(missing) {
            _ if is_standard(missing) => (
                format!("there is no `{missing}` here; {OTHER_GRAMMAR}").into(),
                false,
            ),
            Some(help) => (help, modules::is_rewritten(missing)),
            None => (
                modules::no_such_module(missing, grammar, false).into(),
                false,
            ),
        };
    }
    let help = match import
        .aliases
        .iter()
        .find(|alias| alias.meaning != alias.binding.name)
    {
        Some(alias) => format!(
            "remove it and write `{}`, since the module is preloaded",
            alias.meaning
        ),
        None => "remove it, since the module is preloaded".to_owned(),
    };
    (help.into(), true)
}

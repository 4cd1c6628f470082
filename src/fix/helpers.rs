//! [`Helper`]: a function of Python's library, written in the language and put before the program.

pub struct Helper {
    /// The dotted names that it stands for.
    replaces: &'static [&'static str],
    pub name: &'static str,
    /// The builtins and modules that its source reads.
    pub needs: &'static [&'static str],
    pub source: &'static str,
}

impl Helper {
    /// One that only rules call for.
    pub const fn new(
        name: &'static str,
        needs: &'static [&'static str],
        source: &'static str,
    ) -> Self {
        Self {
            replaces: &[],
            name,
            needs,
            source,
        }
    }
}

pub const RESOLVE: &Helper = &HELPERS[1];

const HELPERS: [Helper; 3] = [
    Helper {
        replaces: &["input"],
        name: "input",
        needs: &["sys", "str", "EOFError"],
        source: r#"def input(prompt=""):
    sys.stdout.write(str(prompt))
    line = sys.stdin.readline()
    if not line:
        raise EOFError("EOF when reading a line")
    return line.removesuffix("\n")


"#,
    },
    Helper {
        replaces: &[],
        name: "resolve",
        needs: &["os", "Path", "exists", "NotImplementedError"],
        source: r#"def resolve(path):
    for part in [path, *path.parents]:
        is_inside = Path(os.path.abspath(part)).is_relative_to(os.getcwd())
        if is_inside and exists(part, kind="link"):
            raise NotImplementedError(f"{part} is a link, and no tool says where it leads")
    return Path(os.path.abspath(path))


"#,
    },
    Helper {
        replaces: &["shutil.ignore_patterns"],
        name: "ignore_patterns",
        needs: &["fnmatch"],
        source: r#"def ignore_patterns(*patterns):
    return lambda folder, names: {name for it in patterns for name in fnmatch.filter(names, it)}


"#,
    },
];

/// The helper for a dotted name.
pub fn find(dotted: &str) -> Option<&'static Helper> {
    HELPERS
        .iter()
        .find(|helper| helper.replaces.contains(&dotted))
}

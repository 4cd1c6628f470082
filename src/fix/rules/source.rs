//! The rules for the functions that read a file of Python source by its name, and for docstrings.

use super::rule::Rule;
use crate::fix::helpers::Helper;
use crate::fix::template::CallTemplate;

/// `py_compile.compile` of a file that has been read. It gives the name of a `.pyc`, and writes none.
const COMPILE_SOURCE: &Helper = &Helper::new(
    "compile_source",
    &[
        "compile",
        "os",
        "py_compile",
        "sys",
        "type",
        "Exception",
        "Path",
    ],
    r#"def compile_source(source, file, cfile=None, dfile=None, doraise=False, quiet=0):
    try:
        compile(source, dfile or file, "exec")
    except Exception as cause:
        error = py_compile.PyCompileError(type(cause), cause, dfile or file)
        if quiet < 2 and doraise:
            raise error
        if quiet < 2:
            sys.stderr.write(error.msg + "\n")
        return None
    name = Path(file).stem + ".cpython-313.pyc"
    return cfile or os.path.join(os.path.dirname(file), "__pycache__", name)


"#,
);

pub const RULES: &[Rule] = &[
    Rule {
        names: "py_compile.compile",
        params: "file cfile? dfile? doraise? optimize? invalidation_mode? quiet?",
        help: r#"write `compile(read_file(path), path, "exec")`"#,
        write: |_, site| {
            let options = site.forward(&["cfile", "dfile", "doraise", "quiet"]);
            let call =
                format!(r#"compile_source(open_reader($file, "rb").read(), $=file{options})"#);
            Ok(CallTemplate::new(call).with(COMPILE_SOURCE))
        },
    },
    Rule {
        names: "inspect.cleandoc",
        params: "doc",
        help: "use `ast.get_docstring(node)`",
        write: |_, _| {
            let module = "ast.Module([ast.Expr(ast.Constant($(doc).expandtabs()))], [])";
            Ok(CallTemplate::new(format!("ast.get_docstring({module})")).pure())
        },
    },
    Rule {
        names: "tokenize.open",
        params: "filename",
        help: "use `open_reader(path)`",
        write: |_, _| {
            let encoding = r#"tokenize.detect_encoding(open_reader($filename, "rb").readline)[0]"#;
            let call = format!("open_reader($filename, encoding={encoding})");
            Ok(CallTemplate::new(call))
        },
    },
];

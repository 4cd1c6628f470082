//! The rules for the calls of `xml.etree.ElementTree` and `configparser` that open a file by its name.
//! [`crate::fix::documents`] finds them, and gives each a name that ends in `()`.

use super::rule::{Rule, Written};
use crate::fix::call_site::CallSite;
use crate::fix::helpers::Helper;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;
use crate::syntax::ast::ExprKind;

const PASS_READER: &str = "pass it `open_reader(path, \"rb\")`";

pub const RULES: &[Rule] = &[
    Rule {
        names: "xml.etree.ElementTree.parse()",
        params: "source parser?",
        help: PASS_READER,
        write: |rewriter, site| parse(rewriter, site, "xml.etree.ElementTree.parse"),
    },
    Rule {
        names: "xml.etree.ElementTree.iterparse()",
        params: "source events? parser?",
        help: PASS_READER,
        write: |rewriter, site| parse(rewriter, site, "xml.etree.ElementTree.iterparse"),
    },
    Rule {
        names: "xml.etree.ElementTree.ElementTree()",
        params: "element? file?",
        help: PASS_READER,
        write: |rewriter, site| {
            let (element, folder) = (site.forward(&["element"]), folder(rewriter));
            let text = format!(
                "xml.etree.ElementTree.ElementTree(file=open_xml($=file{folder}){element})"
            );
            Ok(CallTemplate::new(text).with(OPEN_XML))
        },
    },
    Rule {
        names: "ElementTree.parse()",
        params: "tree source parser?",
        help: PASS_READER,
        write: |rewriter, site| parse(rewriter, site, "$(tree).parse"),
    },
    Rule {
        names: "ElementTree.write()",
        params: "tree file_or_filename encoding? xml_declaration? default_namespace? method? \
            * short_empty_elements?",
        help: "pass it `open_writer(path, \"wb\")`",
        write: |rewriter, site| {
            let options: Vec<_> = site.arguments[1..]
                .iter()
                .map(|it| it.name)
                .filter(|it| *it != "file_or_filename")
                .collect();
            let options = site.forward(&options) + folder(rewriter);
            Ok(
                CallTemplate::new(format!("write_xml($tree, $file_or_filename{options})"))
                    .with(WRITE_XML),
            )
        },
    },
    Rule {
        names: "ConfigParser.read()",
        params: "parser filenames encoding?",
        help: "use `parser.read_file(open_reader(path))`",
        write: read_config,
    },
];

/// UTF-8 is read as text and encoded again, since a file that was read as bytes would not keep its line
/// endings. The parser still gets bytes, so that the declared encoding counts.
const OPEN_XML: &Helper = &Helper::new(
    "open_xml",
    &["hasattr", "io", "os", "open_reader", "UnicodeDecodeError"],
    r#"def open_xml(file, folder=""):
    if file is None or hasattr(file, "read"):
        return file
    path = os.path.join(folder, file)
    try:
        return io.BytesIO(open_reader(path, encoding="utf-8").read().encode())
    except UnicodeDecodeError:
        return open_reader(path, "rb")


"#,
);

/// Only UTF-8 is written as text, since a file's byte order mark and line endings would corrupt any other.
const WRITE_XML: &Helper = &Helper::new(
    "write_xml",
    &["hasattr", "isinstance", "os", "str", "write_file", "xml"],
    r#"def write_xml(tree, file, folder="", **options):
    if hasattr(file, "write") or not isinstance(tree, xml.etree.ElementTree.ElementTree):
        return tree.write(file, **options)
    path = os.path.join(folder, file)
    data = xml.etree.ElementTree.tostring(tree.getroot(), **options)
    encoding = (options.get("encoding") or "ascii").lower().replace("_", "-")
    if encoding in ("ascii", "us-ascii", "utf-8", "utf8", "utf-8-sig", "unicode"):
        text = data if isinstance(data, str) else data.decode()
        write_file(path, text, encoding="utf-8", parents=False)
    else:
        write_file(path, data, parents=False)


"#,
);

const READ_CONFIG: &Helper = &Helper::new(
    "read_config",
    &["configparser", "isinstance", "open_reader", "os", "OSError"],
    r#"def read_config(parser, name, folder="", **options):
    if not isinstance(parser, configparser.RawConfigParser):
        return parser.read(name, **options)
    try:
        file = open_reader(os.path.join(folder, name), **options)
    except OSError:
        return []
    parser.read_file(file, name)
    return [os.fspath(name)]


"#,
);

/// A pattern, since a loop over what may be one name would put each of its letters in the grade.
const READ_CONFIGS: &Helper = &Helper::new(
    "read_configs",
    &["configparser", "isinstance"],
    r#"def read_configs(parser, names, **options):
    match names:
        case [*several] if isinstance(parser, configparser.RawConfigParser):
            return [found for name in several for found in read_config(parser, name, **options)]
    return read_config(parser, names, **options)


"#,
);

fn folder(rewriter: &Rewriter<'_>) -> &'static str {
    if rewriter.facts.changes_folder {
        ", folder=cwd"
    } else {
        ""
    }
}

fn parse<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>, function: &str) -> Written {
    let (folder, options) = (folder(rewriter), site.forward(&["events", "parser"]));
    Ok(CallTemplate::new(format!("{function}(open_xml($source{folder}){options})")).with(OPEN_XML))
}

fn read_config<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let options = site.forward(&["encoding"]) + folder(rewriter);
    let given = site.get("filenames").map(|it| rewriter.facts.value(it));
    let is_lazy = |name| ["glob", "iglob", "rglob", "iterdir", "map", "filter"].contains(&name);
    let (helper, names) = match given.map(|it| &it.kind) {
        Some(ExprKind::Constant(_) | ExprKind::FString(_)) => (READ_CONFIG, "$filenames"),
        Some(ExprKind::Comprehension(_) | ExprKind::Set(_)) => (READ_CONFIGS, "list($filenames)"),
        Some(ExprKind::Call(call)) if is_lazy(call.callee.last_name()) => {
            (READ_CONFIGS, "list($filenames)")
        }
        _ => (READ_CONFIGS, "$filenames"),
    };
    let text = format!("{}($parser, {names}{options})", helper.name);
    Ok(CallTemplate::new(text).with(READ_CONFIG).with(helper))
}

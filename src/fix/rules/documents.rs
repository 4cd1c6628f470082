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

const WRITE_XML: &Helper = &Helper::new(
    "write_xml",
    &[
        "hasattr",
        "isinstance",
        "os",
        "str",
        "write_file",
        "xml",
        "UnicodeDecodeError",
    ],
    r#"def write_xml(tree, file, folder="", **options):
    if hasattr(file, "write") or not isinstance(tree, xml.etree.ElementTree.ElementTree):
        return tree.write(file, **options)
    path = os.path.join(folder, file)
    data = xml.etree.ElementTree.tostring(tree.getroot(), **options)
    try:
        text = data if isinstance(data, str) else data.decode()
    except UnicodeDecodeError:
        write_file(path, data, parents=False)
    else:
        write_file(path, text, encoding="utf-8", parents=False)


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

const READ_CONFIGS: &Helper = &Helper::new(
    "read_configs",
    &["hasattr", "isinstance", "str"],
    r#"def read_configs(parser, names, **options):
    if isinstance(names, str) or not hasattr(names, "__iter__"):
        return read_config(parser, names, **options)
    return [found for name in names for found in read_config(parser, name, **options)]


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

/// The helper's loop over several names would put each letter of a single one in the grade, so it is
/// only used where there may well be several.
fn read_config<'t>(rewriter: &mut Rewriter<'t>, site: &CallSite<'t>) -> Written {
    let given = site.get("filenames").map(|it| rewriter.facts.value(it));
    let may_be_several = given.is_some_and(|it| match &it.kind {
        ExprKind::List(_) | ExprKind::Tuple(_) | ExprKind::Comprehension(_) => true,
        ExprKind::Subscript(_, key) => matches!(key.kind, ExprKind::Slice(..)),
        ExprKind::Binary(left, _, right) => [left, right]
            .iter()
            .any(|it| matches!(it.kind, ExprKind::List(_))),
        ExprKind::Call(call) => ["glob", "list", "map", "s", "sorted", "split"]
            .iter()
            .any(|end| call.callee.last_name().ends_with(end)),
        _ => it.last_name().ends_with(['s', 'S']),
    });
    let options = site.forward(&["encoding"]) + folder(rewriter);
    let helper = if may_be_several {
        READ_CONFIGS
    } else {
        READ_CONFIG
    };
    let text = format!("{}($parser, $filenames{options})", helper.name);
    Ok(CallTemplate::new(text).with(READ_CONFIG).with(helper))
}

//! What CPython and PyYAML cannot show of `yaml`, `xml.etree.ElementTree` and `configparser`: their limits,
//! what they refuse, and what becomes of a file's form.

use crate::modules::each_meets;
use crate::support::Project;

const XML: &str = "ET = xml.etree.ElementTree\n";

/// Each of 60 levels names the one before it twice.
fn doubling(level: &str) -> String {
    format!(
        "text = 'a0: &a0 {{k: v}}\\n' + ''.join(f'a{{n + 1}}: &a{{n + 1}} {level}\\n' for n in range(60))\n"
    )
}

#[test]
fn an_alias_costs_the_same_whatever_it_stands_for() {
    let program = doubling("[*a{n}, *a{n}]") + "print(len(yaml.dump(yaml.safe_load(text))) < 3000)";
    let project = Project::new(&[]);
    project
        .run(&program, &["--max-steps", "50000"])
        .exits(0)
        .prints("True\n");
}

#[test]
fn growth_is_charged_as_memory() {
    let programs = [
        &doubling("{{<<: [*a{n}, *a{n}]}}")[..],
        "yaml.dump(['x' * 10**6] * 1000)",
        "a = ET.Element('a'); a.append(a); a.find('.//b')",
        "a = ET.Element('a'); a.text = 'x' * 10**6; b = ET.Element('b'); b.extend([a] * 1000); ET.tostring(b)",
        "ET.XML('<a xmlns=\"' + 'u' * 10**6 + '\">' + '<b/>' * 1000 + '</a>')",
        "ET.indent(ET.XML('<a>' * 1000 + '</a>' * 1000), ' ' * 10**4)",
        "c = configparser.ConfigParser({f'a{n + 1}': f'%(a{n})s' * 50 for n in range(9)} | {'a0': 'x' * 999})\n\
         c.get('DEFAULT', 'a9')",
    ];
    let programs = programs.map(|it| format!("{XML}text = ''\n{it}\nyaml.safe_load(text)"));
    each_meets(
        "max_memory",
        ["--max-memory", "16MiB"],
        &programs.each_ref().map(String::as_str),
    );
}

#[test]
fn work_is_charged_as_steps() {
    let programs = [
        "yaml.safe_load('[' + 'a:[b], ' * 2000 + ']')",
        "yaml.safe_load(''.join(f'%TAG !a{n}! b\\n' for n in range(2000)) + '---')",
        "yaml.safe_load('1' + ':59' * 30000)",
        "ET.XML('<a>' * 200 + '</a>' * 200).findall('.//a//a//a//b')",
        "ET.XML('<a>' + '<b/>' * 2000 + '</a>').findall('b[1999]')",
        "ET.XML('<!DOCTYPE a [<!ENTITY a0 \"\">' + ''.join(\
         f'<!ENTITY a{n + 1} \"&a{n};&a{n};\">' for n in range(60)) + ']><a>&a60;</a>')",
        "c = configparser.ConfigParser({f'a{n + 1}': f'%(a{n})s' * 50 for n in range(9)} | {'a0': ''})\n\
         c.get('DEFAULT', 'a9')",
    ];
    let programs = programs.map(|it| format!("{XML}{it}"));
    each_meets(
        "max_steps",
        ["--max-steps", "300000"],
        &programs.each_ref().map(String::as_str),
    );
}

/// Asserts that the last line of each program raises an error with these words.
fn each_raises(cases: &[(&str, &str)]) {
    let project = Project::new(&[("a.xml", "<a/>"), ("secret.txt", "hidden")]);
    for (program, words) in cases {
        println!("{program}");
        project
            .run(&format!("{XML}{program}"), &[])
            .exits(1)
            .says(words);
    }
}

#[test]
fn what_is_too_deep_raises() {
    each_raises(&[
        ("yaml.safe_load('[' * 100_000)", "RecursionError"),
        ("yaml.safe_load('- ' * 100_000)", "RecursionError"),
        (
            "yaml.dump(functools.reduce(lambda a, _: [a], range(100_000), []))",
            "RecursionError",
        ),
        (
            "ET.tostring(ET.XML('<a>' * 20_000 + '</a>' * 20_000))",
            "RecursionError",
        ),
        (
            "copy.deepcopy(ET.XML('<a>' * 20_000 + '</a>' * 20_000))",
            "RecursionError",
        ),
        (
            "ET.XML('<!DOCTYPE a [' + ''.join(f'<!ENTITY a{n} \"&a{n + 1};\">' for n in range(20_000)) + ']><a>&a0;</a>')",
            "RecursionError",
        ),
    ]);
}

#[test]
fn a_deep_tree_is_built_searched_and_freed() {
    let program = "root = ET.XML('<a>' * 100_000 + 'x' + '</a>' * 100_000)\n\
                   print(len(root.findall('.//a/..')), *root.itertext())";
    Project::new(&[])
        .run(&format!("{XML}{program}"), &[])
        .exits(0)
        .prints("99999 x\n");
}

#[test]
fn entities_neither_read_files_nor_grow_without_bound() {
    each_raises(&[
        (
            "ET.XML('<!DOCTYPE a [<!ENTITY e SYSTEM \"secret.txt\">]><a>&e;</a>')",
            "undefined entity &e;",
        ),
        (
            "ET.XML('<!DOCTYPE a [<!ENTITY a0 \"' + 'x' * 9999 + '\">' + ''.join(\
             f'<!ENTITY a{n + 1} \"&a{n};&a{n};\">' for n in range(60)) + ']><a b=\"&a60;\"/>')",
            "limit on input amplification factor",
        ),
        (
            "ET.XML('<!DOCTYPE a [<!ENTITY e \"&e;\">]><a>&e;</a>')",
            "recursive entity reference",
        ),
    ]);
}

#[test]
fn what_cannot_be_done_as_in_python_is_an_error() {
    each_raises(&[
        (
            "yaml.safe_load('[!tag, a]')",
            "a constructor for the tag '!tag,'",
        ),
        (
            "yaml.safe_load('\"a\\\\')",
            "found unexpected end of stream",
        ),
        ("yaml.safe_load('[? ]]')", "with no key"),
        ("yaml.safe_load('[!tag, @]')", "character '@'"),
        ("yaml.safe_load('[!tag,\\t@]')", "character '\\t'"),
        ("yaml.safe_load('a:\\n\\ufeffb: 1')", "character '\\ufeff'"),
        (
            "ET.XML('<!DOCTYPE a [<!ENTITY e \"%p;\">]><a/>')",
            "ParseError",
        ),
        ("yaml.full_load('!!python/name:len')", "only plain data"),
        ("yaml.dump(collections.OrderedDict())", "make it a dict"),
        (
            "class D(yaml.Dumper):\n    def write_line_break(self): pass\nyaml.dump(1, Dumper=D)",
            "not write_line_break",
        ),
        ("yaml.dump(1, canonical=True)", "canonical="),
        (
            "ET.XML('<!DOCTYPE a [<!ATTLIST a b CDATA \"c\">]><a/>')",
            "<!ATTLIST",
        ),
        ("ET.parse('a.xml')", "open_reader(path"),
        (
            "ET.ElementTree(ET.Element('a')).write('a.xml')",
            "open_writer(path",
        ),
        (
            "configparser.ConfigParser().read('a.ini')",
            "read_file(open_reader(path))",
        ),
        (
            "configparser.ConfigParser(converters={'list': list})",
            "converters=",
        ),
    ]);
}

#[test]
fn a_file_keeps_its_line_endings_and_its_mark() {
    let project = Project::new(&[
        ("a.xml", "\u{feff}<a>\r\n  <b>é</b>\r\n</a>"),
        ("a.ini", "\u{feff}[a]\r\nb = é\r\n\r\n"),
        ("a.yml", "\u{feff}a: é\r\nb: 1\r\n"),
    ]);
    let program = r#"
import configparser, yaml, xml.etree.ElementTree as ET
tree = ET.parse("a.xml")
tree.find("b").text += "!"
tree.write("a.xml", encoding="utf-8")
config = configparser.ConfigParser()
config.read("a.ini")
config["a"]["b"] += "!"
with open("a.ini", "w") as file:
    config.write(file)
data = yaml.safe_load(open("a.yml"))
with open("a.yml", "w") as file:
    yaml.dump(data | {"b": 2}, file, allow_unicode=True)
"#;
    project.run(program, &["--fix"]).exits(0);
    assert_eq!(project.read("a.xml"), "\u{feff}<a>\r\n  <b>é!</b>\r\n</a>");
    assert_eq!(project.read("a.ini"), "\u{feff}[a]\r\nb = é!\r\n\r\n");
    assert_eq!(project.read("a.yml"), "\u{feff}a: é\r\nb: 2\r\n");
}

#[test]
fn another_encoding_takes_nothing_of_the_old_form() {
    for (encoding, start) in [("utf-16-le", "<\0?\0"), ("latin-1", "<?")] {
        let project = Project::new(&[("a.xml", "\u{feff}<a>\r\n</a>")]);
        let program = format!(
            "import xml.etree.ElementTree as ET\nET.parse('a.xml').write('a.xml', '{encoding}')"
        );
        project.run(&program, &["--fix"]).exits(0);
        let written = project.read("a.xml");
        assert!(
            written.starts_with(start) && !written.contains('\r'),
            "{written:?}"
        );
    }
}

"""Seeded YAML, XML and INI documents are read and written as by CPython and PyYAML."""

import datetime

import yaml

from test_modules import EACH, some
from test_regex_and_json import joined

WORDS = [
    *"""a b key yes No null ~ 1 010 0x1F 1_000 1:30 1.5 1e3 1.0e+3 .5 -.inf 2001-12-14 << = --- ...
    - ? : # , [ ] { } & * ! | > ' " % @ ` \\ é 漢 😀 http://a.b/c?d=e
    a-rather-long-word-that-takes-up-the-line""".split(),
    *[" "] * 24,
    *["\n"] * 3,
]
RARE = [*"\t\r\0\x1b\x7f\x85\xa0\u2028\ufeff", "  ", "\n\n", "word " * 30]


def text(rng):
    return joined(rng, WORDS + RARE * (rng.random() < 0.2), rng.choice([1, 1, 2, 4, 30]))


def scalar(rng):
    others = [None, True, 0, -17, 10**30, 1.5, 1e17, 1e-7, -0.0, b"", b"\0\xff" * 40]
    return text(rng) if rng.random() < 0.75 else rng.choice(others)


def data(rng, depth=3):
    size = rng.choice([0, 1, 2, 3, 6])
    match rng.randrange(5) if depth else 0:
        case 0 | 1:
            return scalar(rng)
        case 2:
            return [data(rng, depth - 1) for _ in range(size)]
        case _:
            key = rng.choice([text, text, scalar])
            return {key(rng): data(rng, depth - 1) for _ in range(size)}


LAYOUTS: dict[str, list[object]] = {
    "sort_keys": [False],
    "default_flow_style": [None, True],
    "default_style": ["'", '"', "|", ">"],
    "indent": [1, 3, 4, 9],
    "width": [3, 10, 30, 1000],
    "allow_unicode": [True],
    "explicit_start": [True],
    "explicit_end": [True],
    "line_break": ["\r\n"],
}
DUMP = """
class Tidy(yaml.SafeDumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(flow, False)
    def ignore_aliases(self, data):
        return isinstance(data, list) or super().ignore_aliases(data)
class Swapped(yaml.Dumper):
    def increase_indent(self, flow=False, indentless=False):
        return super().increase_indent(not flow, flow)
def attempt(value, options):
    day = datetime.date(2020, 1, 2)
    shared = [value, {"again": value, (1, 2): {3}, (): [day, day, copy.copy(day)]}, (value,)]
    return each(
        lambda: yaml.safe_dump(value, **options),
        lambda: yaml.dump(shared, **options),
        lambda: yaml.dump(shared, Dumper=Tidy, **options),
        lambda: yaml.dump_all([value, copy.deepcopy([shared, day]), day], None, Swapped, **options),
        lambda: yaml.dump([day, copy.deepcopy([day, day])], **options),
        lambda: yaml.safe_dump_all([value, shared, value], encoding="utf-8", **options),
    )
"""


def test_yaml_is_dumped(agree_on, rng):
    agree_on(EACH + DUMP, [(data(rng), some(rng, LAYOUTS)) for _ in range(700)])


LOAD = """
def attempt(text):
    return each(
        lambda: yaml.safe_load(text),
        lambda: list(yaml.load_all(io.BytesIO(text.encode()), yaml.BaseLoader)),
    )
"""


def test_yaml_is_loaded(agree_on, rng):
    zone = datetime.timezone(datetime.timedelta(minutes=-90))
    moments = [datetime.date(2001, 2, 3), datetime.datetime(2001, 2, 3, 4, 5, 6, 700, zone)]
    values = [data(rng) for _ in range(700)]
    values += [[value, value, moments] for value in values[:100]]
    texts = [yaml.safe_dump(value, **some(rng, LAYOUTS)) for value in values]
    agree_on(EACH + LOAD, [(rng.choice([it, it.rstrip("\n")]),) for it in texts])


def test_unquoted_yaml_has_its_type(agree_on, rng):
    numbers = [*"000112789__..::-+exb", "e+", ".inf", ".nan", "0x", "0b", "59", "60", "F"]
    times = [*"T  tZ.:", "1", "02", ":03", "4:05:06", "14:05:06", ".1234567", "-5", "+01:30"]
    texts = [joined(rng, numbers, 6) for _ in range(3000)]
    days = ["2001-02-03", "2001-2-3", "2001-02-30", "2001-02-03 4:05:06", "2001-02-03T14:05:06"]
    texts += [rng.choice(days) + joined(rng, times, 3) for _ in range(1000)]
    agree_on(EACH + LOAD, [(f"- {it}",) for it in texts])


CONFIG = """\
base: &base
  image: "app:1.2"  # pinned
  ports: [80, 443]
extra: &extra {debug: on, image: other}
web:
  <<: [*base, *extra]
  run: |
    make test
  steps:
  - name: 'it''s'
    with: >-
      two
      lines
  - !!str 12
"""


VERDICT = """
def attempt(text):
    try:
        return yaml.safe_load(text)
    except yaml.MarkedYAMLError as error:
        return error.problem_mark.line
"""


def test_a_slip_in_yaml_is_reported(agree_on, rng):
    def slip():
        at = rng.randrange(len(CONFIG))
        typed = rng.choice(["", "", *" \t\n:'\"[]{},*&#@x", ": ", "- ", "\n---\n"])
        return CONFIG[:at] + typed + CONFIG[at + rng.randrange(2) :]

    agree_on(VERDICT, [(slip(),) for _ in range(1500)])


def test_yaml_errors_are_worded_alike(agree_on):
    texts = [
        *[
            "a: b: c",
            "a: 1\n b: 2",
            "a:\n  - 1\n b: 2",
            "- a\nb: 1",
            "a: 1\nb\nc: 2",
            "a: - b",
            "]",
        ],
        *["a:\n\tb: 1", "a:\tb", "a: b\t", "a: @b", "a: {{ b }}", "a: [1, 2", "a: {b: 1]", "a: 'b"],
        *['a: "\\d"', "a: *b", "a: *.py", "- &a 1\n- &a 2", "a\n---\nb", "a: |x", "a: \0", "<<: 1"],
        *["a: !Ref b", "a: =", "[a?b]", "a: !!int [1]", "!!omap [a]", f"{'a' * 50}: b: {'c' * 50}"],
    ]
    agree_on(EACH + LOAD, [(text,) for text in texts])


def test_yaml_that_libyaml_reads_otherwise(agree_on):
    texts = [
        "{a:[1], b:, c:{}}",
        "a:\n  - |+\n\n    \tb\n    c",
        "a: |\n  b",
        "a: |+\n  b\n  ",
        "!",
    ]
    texts += [">\n   \n \tb", "a: >#\n  b"]
    texts += ["\ufeffa: 1", "\uff21: 1", "a: 'b\t' # \t", "&a [*a]", "&a {<<: *a, b: 1}", "[a!, b]"]
    agree_on(VERDICT, [(text,) for text in texts])


TAGS = ["a", "a", "b", "c", "p:a", "q:b"]
CHARACTERS = [*"xy é😀\n\t'>", "\r\n", "&amp;", "&lt;", "&quot;", "&#10;", "&#xe9;", "&e;"]


def element(rng, depth=3):
    tag = rng.choice(TAGS)
    names = rng.sample(["k", "id", "p:k", "xml:lang"], rng.randrange(3))
    values = [(name, rng.choice(["1", "2", joined(rng, CHARACTERS, 4)])) for name in names]
    values += [(rng.choice(["xmlns", "xmlns:q"]), rng.choice("uv"))] * (rng.random() < 0.1)
    start = tag + "".join(f' {name}="{value}"' for name, value in values)
    parts = ["x", "\n  ", joined(rng, CHARACTERS, 4), "<!-- c -->", "<![CDATA[<&]]>", "<?i j?>"]
    inside = [
        element(rng, depth - 1) if depth and rng.random() < 0.6 else rng.choice(parts)
        for _ in range(rng.randrange(6))
    ]
    return f"<{start}>{''.join(inside)}</{tag}>" if inside else f"<{start}/>"


def document(rng):
    head = rng.choice(["", '<?xml version="1.0" encoding="UTF-8"?>\n'])
    root = f'<r xmlns:p="u" xmlns:q="w">{element(rng)}{element(rng)}</r>'
    return f'{head}<!DOCTYPE r [<!ENTITY e "one &#38;amp; two">]>\n{root}\n'


WRITING: dict[str, list[object]] = {
    "encoding": ["unicode", "utf-8", "UTF-8", "latin-1", "utf-16"],
    "method": ["html", "text"],
    "xml_declaration": [True, False],
    "short_empty_elements": [False],
}
ROUND_TRIP = """
ET = xml.etree.ElementTree
ET.register_namespace("", "w")
def attempt(text, keeps, options):
    builder = ET.TreeBuilder(insert_comments=keeps, insert_pis=keeps)
    root = ET.fromstring(text.encode(), ET.XMLParser(target=builder))
    events = ET.iterparse(io.StringIO(text), ["start", "end", "start-ns", "end-ns"])
    return each(
        lambda: ET.tostring(root, **options),
        lambda: ET.indent(root, " ", 1) or ET.tostring(root),
        lambda: [(name, it.tag if ET.iselement(it) else it) for name, it in events],
        lambda: events.root.tag,
    )
"""


def test_xml_is_read_and_written(agree_on, rng):
    cases = [(document(rng), rng.random() < 0.3, some(rng, WRITING)) for _ in range(500)]
    agree_on(EACH + ROUND_TRIP, cases)


SEARCH = """
def attempt(text, paths, namespaces):
    root = xml.etree.ElementTree.XML(text)
    number = {element: position for position, element in enumerate(root.iter())}
    def search(path):
        found = [number[it] for it in root.findall(path, namespaces)]
        return found, root.findtext(path, "none", namespaces)
    return [each(lambda: search(path)) for path in paths]
"""


def test_xml_is_searched(agree_on, rng):
    names = [*TAGS, "*", "*", "*", "{u}a", "{*}a", "{u}*", "{}*", "{*}*", "{}b"]
    tests = "[@k] [@id='1'] [@k!=\"2\"] [@p:k] [a] [b='x'] [a!='x'] [.='x'] [.!=''] [1] [2]"
    tests = [*tests.split(), "[last()]", "[last()-1]", "[ @k = '1' ]", "/..", "/.", "/"]

    def path():
        steps = (rng.choice(["/", "//"]) + rng.choice(names) for _ in range(rng.randint(1, 2)))
        whole = "".join(step + rng.choice(tests) * (rng.random() < 0.5) for step in steps)
        return rng.choice(["." + whole, whole.lstrip("/")]).replace("///", "//")

    maps = [None, {"p": "u", "q": "w"}, {"p": "u", "q": "v", "": "u"}]
    cases = [(document(rng), [path() for _ in range(8)], rng.choice(maps)) for _ in range(400)]
    wrong = ["a[0]", "a[@]", "/a", "a/@k", "a[first()]", "a[last()-0]", "a//.", "x:a/b"]
    agree_on(EACH + SEARCH, [*cases, ("<a/>", wrong, None)])


POM = """\
<project xmlns:x="urn:x">
  <name lang="en" x:id='1'>A &amp; B</name>
  <!-- pinned -->
  <deps><dep v="1.2"/><dep><![CDATA[a<b]]></dep></deps>
</project>
"""


def test_a_slip_in_xml_is_reported(agree_on, rng):
    def slip():
        at = rng.randrange(len("<project"), len(POM))
        typed = rng.choice(["", "", *" <>&\"'=/x\0", "<a>", "</a>"])
        return POM[:at] + typed + POM[at + rng.choice([0, 1, 1, len(POM)]) :]

    attempt = (
        "attempt = lambda text: xml.etree.ElementTree.tostring(xml.etree.ElementTree.XML(text))"
    )
    agree_on(attempt, [(slip(),) for _ in range(1500)])


def test_a_prolog_is_read(agree_on):
    texts = [f'<?xml{gap}version="1.0" encoding="latin-1"?><a>é</a>' for gap in " \t\n\r"]
    texts += [f'<!DOCTYPE a [<!ENTITY e "{it}">]><a b="&e;">é</a>' for it in ["\f", "\ufffe"]]
    attempt = "attempt = lambda data: xml.etree.ElementTree.XML(data).text"
    agree_on(attempt, [(text.encode(),) for text in texts])


DIALECTS: dict[str, list[object]] = {
    "allow_no_value": [True],
    "delimiters": [("=",), (":=", ":"), (" ", "=")],
    "comment_prefixes": [("//",), None],
    "inline_comment_prefixes": [(";", "#")],
    "strict": [False],
    "empty_lines_in_values": [False],
    "default_section": ["b"],
    "defaults": [{"Z": "%(k)s"}],
}
INI = """
def attempt(text, kind, options):
    make = configparser.RawConfigParser if kind == "raw" else configparser.ConfigParser
    if kind == "extended":
        options["interpolation"] = configparser.ExtendedInterpolation()
    parser, out = make(**options), io.StringIO()
    if kind == "cased":
        parser.optionxform = str
    return each(
        lambda: parser.read_string(text),
        lambda: {name: dict(section) for name, section in parser.items()},
        lambda: (parser.items("a"), parser.options("a"), len(parser["a"])),
        lambda: parser.get("a", "K", vars={"n": 7}),
        lambda: (parser.getint("a", "n", fallback=-1), parser["a"].getboolean("m")),
        lambda: parser.set("a", "New", text[-9:]),
        lambda: (parser["a"].pop("k", None), parser.remove_option("b", "n")),
        lambda: parser.update(c={"x": 1, "y": "two\\nlines"}),
        lambda: parser.write(out, len(text) % 2) or out.getvalue(),
    )
"""


def test_ini_is_read_and_written(agree_on, rng):
    values = [*"1  é;#=:", "yes", "%(k)s", "%(N)s", "%%", "%", "${n}", "${b:k}", "$$", "$", "${"]

    def line():
        if rng.random() < 0.3:
            return rng.choice(
                ["[b]", "[DEFAULT]", "[c] ]", "", " ", "# c", "; c", "  more", "bare"]
            )
        key = rng.choice([*"kKnmopqrstu", "two words", "  v", ""])
        return key + rng.choice(["=", " = ", ": ", " := "]) + joined(rng, values, 3)

    def source():
        lines = ["[a]"] * (rng.random() < 0.95) + [line() for _ in range(rng.randrange(8))]
        return rng.choice(["\n", "\r\n"]).join(lines)

    kinds = ["basic", "raw", "extended", "cased"]
    cases = [(source(), rng.choice(kinds), some(rng, DIALECTS)) for _ in range(2000)]
    agree_on(EACH + INI, cases)

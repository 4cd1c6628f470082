"""difflib, pprint, urllib.parse, shlex, unicodedata and fnmatch.translate agree with CPython."""

import itertools
import random
import unicodedata

from test_modules import EACH, some
from test_regex_and_json import joined


def edited(rng: random.Random, items: list[str], choices: list[str]) -> list[str]:
    items = list(items)
    for _ in range(rng.randint(0, 2 + len(items) // 8)):
        at = rng.randint(0, len(items))
        items[at : at + rng.randint(0, 3)] = rng.choices(choices, k=rng.randint(0, 3))
    return items


MATCHER = """
import difflib
def attempt(a, b, junk, autojunk, n, bounds):
    s = difflib.SequenceMatcher(junk and (lambda it: it in junk), a, b, autojunk)
    return each(
        lambda: (s.ratio(), s.quick_ratio(), s.real_quick_ratio(), s.get_matching_blocks()),
        lambda: (s.find_longest_match(), s.find_longest_match(*bounds)),
        lambda: (list(s.get_opcodes()), list(s.get_grouped_opcodes(n)), list(s.get_opcodes())),
        lambda: (sorted(s.bjunk), sorted(s.bpopular), s.b2j, s.a is a, s.b is b),
        lambda: (s.set_seq1(b), s.ratio(), s.set_seq2(a), s.get_opcodes()),
    )
"""


def test_sequence_matcher(agree_on, rng):
    def case():
        size = rng.choice([0, 3, 8, 8, 20, 20, 20, 199, 260])
        letters = [*"aab  é", *(chr(0x100 + code) for code in range(rng.choice([0, size])))]
        a = rng.choices(letters, k=size)
        b = edited(rng, a, letters) if rng.random() < 0.7 else rng.choices(letters, k=size)
        bounds = [at for side in (a, b) for at in sorted(rng.choices(range(len(side) + 1), k=2))]
        junk = rng.choice([None, None, " ", "a "])
        return "".join(a), rng.choice([b, "".join(b)]), junk, size != 20, rng.randint(0, 3), bounds

    agree_on(EACH + MATCHER, [case() for _ in range(1500)], "--fix")


DIFFS = """
import difflib
def attempt(a, b, options):
    return each(
        lambda: list(difflib.unified_diff(a, b, **options)),
        lambda: list(difflib.context_diff(a, b, **options)),
        lambda: list(difflib.ndiff(a, b)),
        lambda: list(difflib.Differ(difflib.IS_LINE_JUNK).compare(a, b)),
        lambda: [list(difflib.restore(difflib.ndiff(a, b), n)) for n in (1, 2)],
        lambda: [difflib.get_close_matches(line, b, 2, 0.7) for line in a[:3]],
    )
"""
DIFF: dict[str, list[object]] = {
    "fromfile": ["a/x", "a/x", None],
    "tofile": ["b/é"],
    "fromfiledate": ["then"],
    "tofiledate": ["now"],
    "n": [0, 1, 2, 2**63 - 1],
    "lineterm": [""],
}


def test_diffs(agree_on, rng):
    def case():
        size = rng.choice([0, 1, 5, 5, 12, 12, 12, 30, 30] * 3 + [230])
        word = [*"\tone = twé(x) "]
        lines = ["".join(edited(rng, word, word)) + "\n" for _ in range(size + 2)]
        lines += ["\n", " # \n", "end"] * (1 + size // 10)
        a = rng.choices(lines, k=size)
        return a, edited(rng, a, lines), some(rng, DIFF)

    agree_on(EACH + DIFFS, [case() for _ in range(600)], "--fix")


PRETTY = """
import pprint
from dataclasses import dataclass, field
from types import SimpleNamespace
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
Point = namedtuple("Point", "x y")
@dataclass
class Job:
    name: object
    steps: object
    hidden: int = field(default=0, repr=False)
"""
STYLE: dict[str, list[object]] = {
    "indent": [0, 2, 4],
    "depth": [1, 2, 3],
    "compact": [True],
    "sort_dicts": [False],
    "underscore_numbers": [True],
}


def nested(rng: random.Random, depth: int) -> str:
    def scalar() -> str:
        text = joined(rng, [*"ab  \n\t'\"é\\", "word ", "longer"], rng.choice([3, 20]))
        return ascii(rng.choice([text, text, text.encode(), rng.randrange(10**7), 1.5, None]))

    if depth == 0 or rng.random() < 0.25:
        return scalar()
    count = rng.randint(0, 5)
    items = "".join(nested(rng, depth - 1) + ", " for _ in range(count))
    entries = ", ".join(f"{scalar()}: {nested(rng, depth - 1)}" for _ in range(count))
    # Small integers in rising order are the one kind of set that both iterate alike.
    numbers = sorted(rng.sample(range(8), count))
    return rng.choice(
        [f"[{items}]", f"({items})", f"{{{entries}}}"] * 3
        + [f"set({numbers})", f"frozenset({numbers})", f"Point({scalar()}, [{items}])"]
        + [f"Job({scalar()}, [{items}])", f"SimpleNamespace(a=[{items}], bc={scalar()})"]
        + [f"OrderedDict({{{entries}}})", f"defaultdict(list, {{{entries}}})"]
        + [f"deque([{items}])", f"deque([{items}], 9)", f"Counter({joined(rng, 'abcdefg', 20)!r})"]
    )


def test_pprint(agree, rng):
    def call() -> str:
        width = rng.choice([1, 8, 15, 20, 30, 45, 80]) + rng.randrange(4)
        return f"pprint.pformat({nested(rng, 3)}, width={width}, **{some(rng, STYLE)})"

    agree([call() for _ in range(2000)], PRETTY, "--fix")


URLS = """
from urllib.parse import *
def attempt(url, link, fragments):
    def read(parse):
        it = parse(url, allow_fragments=fragments)
        return it, it.geturl(), it.username, it.password, it.hostname, each(lambda: it.port)
    return each(
        lambda: read(urlparse),
        lambda: read(urlsplit),
        lambda: urlsplit(url, link)._replace(query=link).geturl(),
        lambda: urlunparse((url[:4], link[:1], link, url[-1:], None, link[-1:])),
        lambda: urljoin(url, link, fragments),
        lambda: (urldefrag(url), urldefrag(url).geturl()),
    )
"""


def test_urls(agree_on, rng):
    starts = ["", "", "http://", "HTTP://h", "git+ssh://", "file:", "mailto:", "//", " \0x-y:"]
    pieces = [*"/////..::@?#;%aB8é\n", "../", "./", "[::1]", "[", "]", "[V1.x]", "[1.2.3.4]"]
    pieces += ["[fe80::A%Eth]", "\u2100", "65535"]

    def case():
        urls = [rng.choice(starts) + joined(rng, pieces, 8), joined(rng, pieces, 5)]
        urls[1] = rng.choice(["", "", "", rng.choice(starts)]) + urls[1]
        is_bytes = rng.random() < 0.15
        return *(url.encode() if is_bytes else url for url in urls), rng.random() < 0.9

    agree_on(EACH + URLS, [case() for _ in range(5000)], "--fix")


QUOTING = """
from urllib.parse import *
def attempt(text, safe, codec, options):
    fields = {text: [text, 1, None], 2: text.encode(), "k": text}
    return each(
        lambda: (quote(text), quote(text.encode(), safe), quote_from_bytes(text.encode())),
        lambda: (quote(text, safe, **codec), quote_plus(text, safe, **codec)),
        lambda: (unquote(text, **codec), unquote_plus(text, **codec)),
        lambda: (unquote_to_bytes(text), unquote(text.encode())),
        lambda: (parse_qs(text, **options), parse_qsl(text, **options, **codec)),
        lambda: parse_qsl(text.encode(), **options),
        lambda: (urlencode(fields), urlencode([*fields.items()], True, safe, **codec)),
        lambda: urlencode(fields, quote_via=quote),
    )
"""
CODEC: dict[str, list[object]] = {
    "encoding": ["latin-1", "ascii", "utf-16", None],
    "errors": ["ignore", "strict", "replace"],
}
QUERY: dict[str, list[object]] = {
    "keep_blank_values": [True],
    "strict_parsing": [True],
    "max_num_fields": [0, 2],
    "separator": [";", "&&", b";", "", "é"],
}


def test_quoting(agree_on, rng):
    pieces = [*"aa==&&;+ /~%é€\0", "%C3", "%a9", "%2", "%26", "%E2%82"]
    cases = [
        (joined(rng, pieces, 9), joined(rng, pieces, 2), some(rng, CODEC), some(rng, QUERY))
        for _ in range(3000)
    ]
    agree_on(EACH + QUOTING, cases, "--fix")


WORDS = """
import fnmatch, shlex
def attempt(text, pattern):
    return each(
        lambda: shlex.split(text),
        lambda: shlex.split(text, comments=True),
        lambda: shlex.split(text, posix=False),
        lambda: shlex.split(text, True, False),
        lambda: (shlex.quote(text), shlex.join(text.split(" "))),
        lambda: fnmatch.translate(pattern),
    )
"""


def test_shell_words_and_patterns(agree_on, rng):
    cases = [
        (joined(rng, [*"aab  \n\t''\"\"\\#$é=-"], 10), joined(rng, [*"[[[]]]!---**?az^\\&.é"], 10))
        for _ in range(5000)
    ]
    agree_on(EACH + WORDS, cases, "--fix")


CHARACTERS = """
import unicodedata as u
def attempt(text):
    return [
        (u.category(c), u.east_asian_width(c), u.bidirectional(c), u.mirrored(c), u.combining(c),
         u.decimal(c, None), u.digit(c, None), u.numeric(c, None),
         (name := u.name(c, None)), name and u.lookup(name.lower()) == c,
         [ascii(u.normalize(form, c)) for form in ("NFC", "NFKD")])
        for c in text
    ]
"""


def test_characters(agree_on, rng):
    """Both sides of each change of category, so also what a later Unicode assigns; and a sample."""
    every = [chr(code) for code in range(0x110000) if not 0xD800 <= code < 0xE000]
    category = unicodedata.category
    edges = [a + b for a, b in itertools.pairwise(every) if category(a) != category(b)]
    text = "".join([*edges, *filter(str.isnumeric, every), *rng.sample(every[:0x32000], 8000)])
    agree_on(CHARACTERS, [(text[at : at + 4],) for at in range(0, len(text), 4)], "--fix")


FORMS = """
import unicodedata as u
def attempt(text):
    forms = "NFC", "NFD", "NFKC", "NFKD"
    return [(ascii(u.normalize(form, text)), u.is_normalized(form, text)) for form in forms]
"""


def test_normal_forms(agree_on, rng):
    # U+0897, U+105D2 and U+1CCD6 are newer than CPython's Unicode, and would move, join or change.
    pieces = (
        "aeéſ\u0301\u0307\u0323\u0345\u1100\u1161\u11a8가\u212b\ufb01\u0897\U000105d2\U0001ccd6"
    )
    agree_on(FORMS, [(joined(rng, [*pieces], 6),) for _ in range(2000)], "--fix")


def test_faults_and_corners(agree):
    prelude = "import difflib, io, pprint, shlex, unicodedata, urllib.parse\n" + EACH
    prelude += "def printed(show, *args, **options):\n"
    prelude += (
        "    out = io.StringIO()\n    show(*args, out, **options)\n    return out.getvalue()\n"
    )
    expressions = r"""
    next(difflib.unified_diff([b"a"], ["b"]))
    next(difflib.context_diff(["a"], ["b"], Path("x")))
    list(difflib.unified_diff(["a", 1], ["b"]))
    list(difflib.ndiff([1, 2], [1]))
    list(difflib.restore([], 3))
    difflib.get_close_matches("a", [], 0)
    difflib.get_close_matches("a", [], 1, 2)
    difflib.SequenceMatcher(None, [[]], [1]).ratio()
    difflib.Match, difflib.SequenceMatcher, type(difflib.ndiff("", "")).__name__
    pprint.pformat(1, indent=-1)
    pprint.pformat(1, depth=0)
    pprint.pformat(1, width=0)
    pprint.pformat(set("dcbafe"), width=5)
    printed(pprint.pp, {2: 1, 1: 2}), printed(pprint.pprint, {2: 1, 1: 2}, width=3)
    pprint.PrettyPrinter(4, 10).pformat({"a": [1, 2, 3]}), pprint.saferepr({2: 1, 1: 2})
    (a := [1], a.append(a), pprint.isrecursive(a), pprint.isreadable(a), pprint.isreadable([len]))
    (a := [1], a.append(a), pprint.pformat(a, width=3).split("id=")[0])
    shlex.split(None)
    shlex.split(io.StringIO("a 'b c'"))
    shlex.join([Path("a")])
    unicodedata.category("ab")
    unicodedata.name("\0")
    unicodedata.lookup("no such")
    unicodedata.lookup("")
    unicodedata.lookup("x" * 300)
    unicodedata.lookup("CJK UNIFIED IDEOGRAPH-04E00")
    unicodedata.lookup("GARAY CAPITAL LETTER A")
    unicodedata.lookup("LINE FEED"), unicodedata.unidata_version
    unicodedata.normalize("nfc", "a")
    each(*[lambda f=f: f("a") for f in (unicodedata.decimal, unicodedata.digit, unicodedata.numeric)])
    urllib.parse.urlparse(None), urllib.parse.ParseResult
    urllib.parse.urlparse("a://b/c").encode(), urllib.parse.urldefrag(b"a#b").decode()
    urllib.parse.SplitResult("s", "h:1", "p", "", "f").geturl()
    isinstance(urllib.parse.urlsplit(""), urllib.parse.SplitResult)
    urllib.parse.urljoin("a", b"b")
    urllib.parse.urlencode("a=1")
    urllib.parse.quote(Path("a"))
    urllib.parse.quote(b"a", encoding="ascii")
    """
    agree([f"({line.strip()})" for line in expressions.strip().splitlines()], prelude, "--fix")

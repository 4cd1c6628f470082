"""The key tools on the files of real packages, judged by json, tomllib and PyYAML."""

import ast
import copy
import datetime
import json
import os
import re
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from conftest import REPOSITORY
from test_real_projects import unpack

FILES = int(os.environ.get("SCANTPY_KEY_FILES", "12"))
# For their `pyproject.toml`. The first two also have Helm charts.
SDISTS = {
    "chartpress": "2.4.0",
    "dask_kubernetes": "2025.7.0",
    "attrs": "24.3.0",
    "flask": "3.1.0",
    "pytest": "8.3.4",
    "rich": "13.9.4",
}
MARK = "zqzq"
BLOCK = r"[|>]-\n *"
TEXTS = [
    *[
        "",
        " ",
        "a b",
        "no",
        "on",
        "1",
        "1e3",
        "0o7",
        "1:30",
        "~",
        "<<",
        "2020-01-02",
        "a: b",
        "a #b",
    ],
    *[
        "- a",
        "[a",
        "*a",
        "it's",
        'a"b',
        "a\\b",
        "é😀",
        "a\tb",
        "\x7f\x85\u2028",
        "a.b",
        "'''",
        '"""',
    ],
    *["a\nb", "a\nb\n", "a\n\n", " a\nb", "a\n  b\n\nc \n", "# a\n# b", "a\r\nb", "\n"],
]
# Each edit is made to the file as it came, and gives the new text or the error.
PROGRAM = """
results = []
for path, keys, *value in json.loads(read_file("edits")):
    saved = open_reader(path, "rb").read()
    try:
        set_key(path, keys, value[0]) if value else delete_key(path, keys)
        results.append(open_reader(path, "rb").read())
    except Exception as error:
        results.append(repr(error))
    write_file(path, saved)
print(ascii([results, [get_key(path, []) for path in sorted(find_files("f/*"))]]))
"""


class Loader(yaml.SafeLoader):
    """Leaves dates as text, as `get_key` does."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_yaml_str)


def load(name, text):
    if name.endswith(".json"):
        string = r'("(?:\\.|[^"\\])*")'
        text = re.sub(string + r"|//[^\n]*|(?s:/\*.*?\*/)", r"\1", text)
        return json.loads(re.sub(string + r"|,(?=\s*[\]}])", r"\1", text))
    return tomllib.loads(text) if name.endswith(".toml") else yaml.load(text, Loader)


def exact(value):
    """Equal only for equal types. The order of keys does not count."""
    if isinstance(value, dict):
        return {repr(key): exact(item) for key, item in value.items()}
    return [exact(item) for item in value] if isinstance(value, list) else repr(value)


def places(value, keys=()):
    yield keys, value
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from places(item, (*keys, key))


def after(document, keys, *value):
    top = [copy.deepcopy(document)]
    *parents, last = 0, *keys
    parent = top
    for key in parents:
        parent = parent[key]
    if not value:
        del parent[last]
    elif isinstance(parent, list):
        parent[last : last + 1] = value
    else:
        parent[last] = value[0]
    return top[0]


def random_value(rng, name, depth=2):
    kind = rng.randrange(5 if depth else 3)
    if kind < 2:
        return rng.choice(TEXTS)
    if kind == 2:
        return rng.choice([0, -7, 1.5, 1e20, 1e-7, True, False if name.endswith(".toml") else None])
    items = [random_value(rng, name, depth - 1) for _ in range(rng.randrange(4))]
    return items if kind == 3 else {rng.choice(TEXTS): item for item in items}


def mutated(rng, name, value):
    """A value with several changes at once."""
    for _ in range(rng.randint(2, 6)):
        collections = [it for _, it in places(value) if isinstance(it, dict | list)]
        chosen = rng.choice(collections)
        pairs = list(chosen.items() if isinstance(chosen, dict) else enumerate(chosen))
        at, new = rng.randint(0, len(pairs)), random_value(rng, name)
        kept = [(key, new) for key, _ in pairs[at : at + 1]]
        pairs[at : at + rng.randrange(3)] = rng.choice([[], kept, [(rng.choice(TEXTS), new)]])
        if isinstance(chosen, dict):
            chosen.clear()
            chosen.update(pairs)
        else:
            chosen[:] = [item for _, item in pairs]
    return value


def middles(old, new):
    """What is left of two texts without what they share at both ends."""
    start = len(os.path.commonprefix([old, new]))
    end = len(os.path.commonprefix([old[start:][::-1], new[start:][::-1]]))
    return old[start : len(old) - end], new[start : len(new) - end]


def is_within(short, long):
    rest = iter(long)
    return all(char in rest for char in short)


def swaps_one_word(old, new, was):
    gone, come = middles(old, new)
    return come.strip("\"'") in MARK and re.sub(BLOCK, "", gone).strip("\"'") in was


def only_adds(old, new, _):
    """In one place, but for a comma, or the brace that the map in `[a: 1]` now needs."""
    gone, come = middles(old.replace(",", ""), new.replace(",", ""))
    return gone == "" or come.startswith("{" + gone)


def only_removes(old, new, was):
    """One piece, but for a comma and empty lines: one line for a scalar. A table may be several."""
    gone, come = middles(old.replace(",", ""), new.replace(",", ""))
    if isinstance(was, dict | list):
        return is_within(come, gone)
    return come == "" and re.sub(BLOCK + r"|(?<=\n)\r?\n", "", gone.strip()).count("\n") <= 1


def is_word(value):
    return isinstance(value, str) and re.fullmatch(r"[\w./@^-]+", value, re.ASCII)


def edits_of(rng, name, document):
    """Each with the test of its bytes, if it has one, and the old value."""
    everything = dict(places(document))
    filled = [keys for keys, it in everything.items() if isinstance(it, dict | list) and it]
    words = [keys for keys, it in everything.items() if is_word(it)]
    for keys in rng.sample(words, min(len(words), 3)):
        yield keys, [MARK], swaps_one_word, everything[keys]
    for keys in rng.choices(filled, k=3):
        parent = everything[keys]
        if isinstance(parent, dict):
            yield (*keys, MARK), [random_value(rng, name)], only_adds, None
        else:
            yield (*keys, len(parent)), [parent[0]], only_adds, None
    for keys in rng.choices(list(everything)[1:], k=4):
        was, parent = everything[keys], everything[keys[:-1]]
        is_simple = len(parent) > 1 and (is_word(was) or not isinstance(was, str))
        is_simple = is_simple and "\n" not in str(keys[-1])
        yield keys, [], only_removes if is_simple else None, was
        if not (isinstance(was, dict) and isinstance(parent, list)):
            yield keys, [random_value(rng, name)], None, was
    for keys in [(), *rng.choices(filled, k=2)]:
        yield keys, [everything[keys]], lambda old, new, _: old == new, None
        yield keys, [mutated(rng, name, copy.deepcopy(everything[keys]))], None, None


def is_plain(name, text):
    """Whether the judge reads it, and JSON can carry its edits. Aliases have tests of their own."""
    try:
        document = load(name, text)
    except (ValueError, yaml.YAMLError):
        return False
    values = [value for _, value in places(document)]
    is_shared = name.endswith(".yaml") and any(
        isinstance(token, yaml.AliasToken) for token in yaml.scan(text)
    )
    has_dates = any(isinstance(value, datetime.date | datetime.time) for value in values)
    return len(values) > 1 and not is_shared and not has_dates


def spelt(value):
    """With the key `on` as a program writes it."""
    if isinstance(value, dict):
        return {"on" if key is True else key: spelt(item) for key, item in value.items()}
    return [spelt(item) for item in value] if isinstance(value, list) else value


def check(scantpy, folder, rng, suffix, texts):
    (folder / "f").mkdir()
    files, edits = {}, []
    for text in texts:
        name = f"f/{len(files):04}{suffix}"
        if len(files) < FILES and is_plain(name, text):
            files[name] = text
            (folder / name).write_bytes(text.encode())
            edits += [(name, *edit) for edit in edits_of(rng, name, spelt(load(name, text)))]
    assert len(files) >= 3
    (folder / "edits").write_text(json.dumps([[it[0], it[1], *it[2]] for it in edits]))
    command = [scantpy, "run", "-c", PROGRAM, "--max-output", "1GiB", "--timeout", "400"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    results, values = ast.literal_eval(done.stdout)
    assert repr(values) == repr([load(*file) for file in files.items()])

    wrong = []
    for (name, keys, value, keeps_bytes, was), result in zip(edits, results, strict=True):
        old, call = files[name], f"{name} {keys} {value!r:.200}"
        if isinstance(result, str):
            if "no final newline" not in result:
                wrong.append(f"{call}\n  {result}")
            continue
        new, meant = result.decode(), after(spelt(load(name, old)), keys, *value)
        if exact(spelt(load(name, new))) != exact(meant):
            wrong.append(f"{call}\n  has another value: {middles(old, new)!r:.600}")
        elif keeps_bytes and not keeps_bytes(old, new, was):
            wrong.append(f"{call}\n  moves other bytes: {middles(old, new)!r:.600}")
    assert not wrong, f"{len(wrong)} of {len(edits)}:\n" + "\n".join(wrong[:10])
    print(f"{len(edits)} edits of {len(files)} files")


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """Where the packages of npm, cargo and PyPI are."""
    crates = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo")) / "registry/src"
    sdists = [unpack(*sdist, tmp_path_factory.mktemp("sdist")) for sdist in SDISTS.items()]
    return [REPOSITORY / "target/servers/", crates, *sdists]


@pytest.mark.parametrize(
    "pattern",
    [
        "package.json",
        "tsconfig*.json",
        "pyproject.toml",
        "Cargo.toml",
        "Cargo.toml.orig",
        ".github/workflows/*.y*ml",
        "Chart.yaml",
        "values.yaml",
    ],
)
def test_real_files(scantpy, tmp_path, rng, packages, pattern):
    paths = sorted(path for root in packages for path in root.rglob(pattern))
    rng.shuffle(paths)
    suffix = next((it for it in [".json", ".toml"] if it in pattern), ".yaml")
    check(scantpy, tmp_path, rng, suffix, (path.read_bytes().decode() for path in paths))


def test_yaml_in_every_layout(scantpy, tmp_path, rng):
    def text():
        value = {f"k{n}": random_value(rng, "", 3) for n in range(4)}
        options = {
            "default_flow_style": rng.choice([None, False, False, True]),
            "default_style": rng.choice([None, None, None, "'", "|", ">"]),
            "indent": rng.choice([2, 4]),
            "explicit_start": rng.random() < 0.3,
        }
        dumped = yaml.safe_dump(value, width=1000, **options)
        gaps = ["", "", "\n", "\n", "\n# c\n"] if rng.random() < 0.5 else [""]
        return re.sub(r"(?m)^(?=k\d:| *- \w)", lambda _: rng.choice(gaps), dumped)

    check(scantpy, tmp_path, rng, ".yaml", (text() for _ in range(FILES)))


def test_toml_with_its_tables_scattered(scantpy, tmp_path, rng):
    def text():
        def key(letters):
            return ".".join(rng.choices(letters, k=rng.randint(1, 3)))

        values = ['"v"', "1  # c", "{}", "{ p.q = 1, r = 2, p.s = 3 }", '[\n  "v",  # c\n  2\n]']
        lines = ""
        for _ in range(14):
            pair = f"{key('wx')} = {rng.choice(values)}\n"
            line = rng.choice([pair, "\n" + pair, f"\n[{key('ab')}]\n", f"# c\n[[{key('ab')}]]\n"])
            lines += line if is_plain(".toml", lines + line) else ""
        return lines

    check(scantpy, tmp_path, rng, ".toml", (text() for _ in range(FILES)))

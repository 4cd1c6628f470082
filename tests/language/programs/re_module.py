# The functions, patterns, matches and flags of `re`.
def attempt(*calls):
    for call in calls:
        try:
            print(repr(call()))
        except Exception as error:
            print(type(error).__name__, error)


# Empty matches, and `$` before a last newline.
print(re.sub("x*", "-", "axxb"), re.split("x*", "axb"), re.findall(r"\b|\w+", "a bc"), re.sub("$", "#", "a\n"))
print(re.findall("(a)|b", "ab"), re.findall("(a)(c)?", "a"), re.split("(-)|,", "a-b,c", maxsplit=2))
print(re.subn("a", "b", "aaa", count=2), re.subn("a", "b", "aaa", count=-1), re.split(",", "a,b", maxsplit=-1))
print(re.sub(pattern="A", repl="b", string="aA", flags=re.I), re.escape("a b.é\n_"), re.escape(b"\xff+"))

# Replacements.
print(re.sub(r"(?P<k>\w+)=(\w*)", r"\2:\g<k>\g<0>\n\.", "é=1 b="))
print(re.sub(r"\d", lambda found: None if found[0] == "1" else found[0] * 2, "a1b2"))
print(re.sub(r"\w+", lambda word: re.sub(r"\w+", lambda same: same[0].upper(), word[0]), "ab cd"))
print(re.sub(rb"(\xff)", rb"<\1>", b"a\xff"), re.match("(a)(b)?", "a").expand(r"[\1\2]"))

# Positions count characters.
pattern = re.compile(r"(?P<word>\w)(?P<digit>\d)?")
found = pattern.search("日本 語!", pos=2, endpos=4)
print(found, found.span(), found.start("word"), found.end(2), found.regs, found.pos, found.endpos)
print(found.group(), found.group(0, "word", 2), found.groups("-"), found.groupdict(default=0), found["word"])
print(found.lastindex, found.lastgroup, found.string, found.re == pattern, bool(re.match("", "")))
print(pattern.pattern, pattern.groups, dict(pattern.groupindex), pattern.flags, pattern.findall("a1b", 1))
print([each.span() for each in pattern.finditer("é1 ü", endpos=99)], pattern.fullmatch("a1b", 0, 2))
scanner = pattern.scanner("a1b c")
print(scanner.match(), scanner.match(), scanner.match(), scanner.search())
print(isinstance(pattern, re.Pattern), isinstance(found, re.Match), type(found), type(re.finditer("", "")))
print(found.re is pattern, re.compile("x") is re.compile("x"), re.compile("x") is pattern, re.I is re.IGNORECASE)
print(re.compile(pattern) == pattern, len({pattern, re.compile(pattern.pattern), re.compile("x")}), re.purge())
print(re.match("a+", "a" * 60), len(repr(re.compile("a" * 300))), re.compile(b"a", re.S | re.I | re.A))

# Flags are integers with names.
flags = re.M | re.I
print(flags, re.NOFLAG, [re.X], flags & ~re.I, flags == 10, int(flags), flags + 1, re.I in flags)
print(flags.value, re.S.name, re.RegexFlag(8), bool(flags & re.S), isinstance(flags, int), {2: "two"}[re.I])
print(re.compile("(?x)a", flags), re.compile("a", 2).flags & re.I == re.I, re.sub("a", "b", "aaa", count=re.I))

try:
    re.compile("a\n(b")
except re.error as error:
    print(repr(error), error.msg, error.pos, error.lineno, error.colno, repr(error.pattern))
print(re.error is re.PatternError, re.error("bad", "xy", 1), re.error("bad").pos)

attempt(
    lambda: re.search("a", None),
    lambda: re.search("a", b"a"),
    lambda: re.search(b"a", "a"),
    lambda: re.compile(1),
    lambda: re.compile([]),
    lambda: re.compile(pattern, re.I),
    lambda: re.compile("a", re.L),
    lambda: re.compile("a", "i"),
    lambda: re.compile("(?<=a+)b"),
    lambda: re.sub("a", 1, "a"),
    lambda: re.sub("a", b"b", "ca"),
    lambda: re.sub("a", lambda found: 1, "ca"),
    lambda: re.sub("a", r"\2", ""),
    lambda: re.sub("a", r"\g<x>", "a"),
    lambda: re.sub("a", "C:\\dir", "a"),
    lambda: found.group(3),
    lambda: found.start("other"),
    lambda: found[-1],
)

for flag in [~re.I, ~(re.I | 4096), ~(re.I | re.S | 1 << 20), re.I | -8, re.I & -1, re.RegexFlag(-5000)]:
    print(repr(flag), flag.value)

text = "aé" * 40 + "b€" * 40
for wide in [r"(?<=a.{33})", r"(?<!é.{40}).", r"(?<=.{35})€.*(?<=a.{99})", r"(?<=(?<=é.{34}).{50}b)"]:
    print([found.span() for found in re.finditer(wide, text)], re.findall(wide.encode(), text.encode()))

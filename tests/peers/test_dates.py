"""Seeded random dates, times and formats give the same output as in CPython."""

import datetime
import random

import pytest

from test_modules import EACH
from test_regex_and_json import joined

NAMES = """
date, time, span, zone = datetime.date, datetime.time, datetime.timedelta, datetime.timezone
moment, UTC = datetime.datetime, datetime.UTC
"""


def a_span(rng: random.Random) -> str:
    def amount() -> float:
        whole = rng.randint(-(10 ** rng.randint(0, 9)), 10 ** rng.randint(0, 9))
        return rng.choice([whole, whole % 100, whole / 2, whole / 1000, rng.uniform(-9, 9)])

    units = ["days", "seconds", "microseconds", "milliseconds", "minutes", "hours", "weeks"]
    return (
        f"span({', '.join(f'{unit}={amount()}' for unit in rng.sample(units, rng.randint(0, 3)))})"
    )


def a_zone(rng: random.Random) -> str:
    minutes = f"span(minutes={rng.randint(-1439, 1439)})"
    odd = f"zone(span(seconds={rng.choice([1, 0.5]) * rng.randint(-80000, 80000)}))"
    return rng.choice(["None", "None", "UTC", f"zone({minutes})", f"zone({minutes}, 'a%d')", odd])


def a_datetime(rng: random.Random, years: tuple[int, ...] = (1, 999, 9999)) -> datetime.datetime:
    year = rng.choice([*years, *(rng.randint(1900, 2100) for _ in range(9))])
    day = rng.choice([0, 1, 2, 59, 362, 363, 364, *(rng.randrange(365) for _ in range(7))])
    clock = [rng.choice([0, rng.randrange(end)]) for end in (24, 60, 60, 10**6)]
    return datetime.datetime(year, 1, 1, *clock) + datetime.timedelta(day)


def a_moment(rng: random.Random) -> str:
    whole = f"{a_datetime(rng)!r}.replace(tzinfo={a_zone(rng)}, fold={rng.choice([0, 0, 1])})"
    return whole + rng.choice(["", "", ".date()", ".timetz()"])


OPERATORS = """
def attempt(a, b):
    return each(
        lambda: (a, str(a), bool(a), a == b, a != b, a == b and hash(a) == hash(b)),
        lambda: a < b, lambda: a >= b, lambda: a + b, lambda: a - b, lambda: a * b, lambda: a / b,
        lambda: a // b, lambda: a % b, lambda: divmod(a, b), lambda: -a, lambda: abs(a),
        lambda: (a.days, a.seconds, a.microseconds, a.total_seconds()),
    )
"""


def test_operators(agree, rng):
    def number(rng: random.Random) -> str:
        return repr(rng.choice([0, 0.0, 2, -3, 0.5, True, 10**20, rng.uniform(-9, 9), "a"]))

    def operand() -> str:
        return rng.choice([a_span, a_span, a_moment, a_moment, number])(rng)

    pairs = [(rng.choice([a_span, a_moment])(rng), operand()) for _ in range(2500)]
    calls = (f"attempt({', '.join(rng.sample(pair, 2))})" for pair in pairs)
    agree(calls, NAMES + EACH + OPERATORS)


METHODS = """
def attempt(a, other, spec, changes):
    return each(
        lambda: (a.weekday(), a.isoweekday(), a.toordinal(), a.isocalendar(), a.ctime()),
        lambda: (a.timetuple(), a.fromordinal(a.toordinal()), a.fromisocalendar(*a.isocalendar())),
        lambda: (a.utcoffset(), a.tzname(), a.dst(), a.fold, a.isoformat(timespec=spec)),
        lambda: (a.isoformat(), a.fromisoformat(a.isoformat()), a.min, a.max, a.resolution),
        lambda: (a.date(), a.time(), moment.combine(a, a.timetz()), a.isoformat("é")),
        lambda: a.replace(**changes),
        lambda: a.tzinfo and (a.timestamp(), a.astimezone(other or UTC)),
        lambda: a.tzinfo and (str(a.tzinfo), a.tzinfo == other, a.tzinfo.fromutc(a)),
    )
"""


def test_methods(agree, rng):
    specs = ["auto", "hours", "minutes", "seconds", "milliseconds", "microseconds", "days"]

    def changes(moment: str) -> dict[str, int]:
        calendar, clock = ["year", "month", "day"], ["hour", "second", "microsecond", "fold"]
        fields = (
            calendar if "date()" in moment else clock if "timetz" in moment else calendar + clock
        )
        return {rng.choice(fields): rng.choice([0, 1, 2, 13, 29, 31, 60, 10**6])}

    moments = [a_moment(rng) for _ in range(1500)]
    calls = (
        f"attempt({it}, {a_zone(rng)}, {rng.choice(specs)!r}, {changes(it)})" for it in moments
    )
    agree(calls, NAMES + EACH + METHODS)


LOCAL = """
def attempt(stamp, naive):
    return each(
        lambda: (moment.fromtimestamp(stamp), date.fromtimestamp(stamp)),
        lambda: (moment.fromtimestamp(stamp, UTC), moment.utcfromtimestamp(stamp)),
        lambda: (moment.fromtimestamp(stamp).timestamp(), moment.fromtimestamp(stamp).astimezone()),
        lambda: (naive.timestamp(), naive.astimezone(UTC), naive.astimezone()),
    )
"""


@pytest.mark.parametrize(
    "zone", ["UTC", "CET-1CEST,M3.5.0,M10.5.0/3", "America/New_York", "Australia/Lord_Howe"]
)
def test_local_time(agree, rng, monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    # The days of 2024 on which these zones change their clocks.
    changes = [(3, 10), (3, 31), (4, 7), (10, 6), (10, 27), (11, 3)]

    def call() -> str:
        naive = datetime.datetime(2024, *rng.choice(changes), rng.randrange(5), rng.randrange(60))
        stamp = naive.replace(tzinfo=datetime.UTC).timestamp() + 3600 * rng.choice([0, 5, -11])
        far = rng.choice([1e12, -1e12, 2e18, rng.uniform(0, 4e9), rng.randrange(2**31) + 0.9999996])
        naive = rng.choice([naive, naive, a_datetime(rng, ()).replace(month=7, day=1, year=1999)])
        return f"attempt({rng.choice([stamp, int(stamp), far])}, {naive.replace(fold=rng.randrange(2))!r})"

    agree([call() for _ in range(600)], NAMES + EACH + LOCAL)


def test_strftime(agree, rng):
    def directive() -> str:
        flags = rng.choice(["", "", "", "-", "_", "0", "^", "#", "5", "012", "-4", "^_9", "E", "O"])
        return f"%{flags}{rng.choice('aAbBcCdDeFfgGhHIjklmMnpPrRStTuUVwWxXyYzZ%qé')}"

    def call() -> str:
        format = joined(rng, [directive(), directive(), directive(), " ", "é", "%:z"], 4)
        return f"format({a_moment(rng)}, {format + rng.choice(['', '', '%'])!r})"

    agree([call() for _ in range(4000)], NAMES)


def spoilt(rng: random.Random, text: str, pieces: str) -> str:
    """Half of the time, the text with one character dropped, added or replaced."""
    at = rng.randint(0, len(text))
    changed = text[:at] + rng.choice(["", rng.choice(pieces)]) + text[at + rng.randrange(2) :]
    return rng.choice([text, changed])


# CPython's message for an offset like `+0001:01` is an accident.
STRPTIME = """
def attempt(text, format):
    try:
        return moment.strptime(text, format)
    except ValueError as error:
        return str(error).startswith(("invalid literal", "Inconsistent")) or str(error)
"""


def test_strptime(agree, rng):
    groups = ["YYyG", "mmbB", "dde", "HHIk", "M", "S", "f", "p", "aAuw", "j", "UWV", "z", "Z", "%q"]
    usual = ["%Y-%m-%d", "%Y%m%d%H%M%S", "%c", "%x %X", "%G-W%V-%u", "%Y %U %a", "%y%W%w", "%r %z"]

    def call() -> str:
        letters = [rng.choice(group) for group in rng.sample(groups, rng.randint(1, 6))]
        mixed = "".join(f"%{letter}{rng.choice(['', ' ', '-', 'T', ', '])}" for letter in letters)
        format = rng.choice([mixed, mixed, rng.choice(usual)])
        offset = datetime.timedelta(seconds=rng.choice([0, 3600, -19800, 61, 1.5]))
        value = a_datetime(rng).replace(tzinfo=datetime.timezone(offset, "UTC"))
        shown = format.replace("%z", rng.choice(["%z", "%:z", "Z"]))
        text = value.strftime(rng.choice([shown, shown.replace("%d", "%-d").replace("%m", "%-m")]))
        text = spoilt(rng, rng.choice([text, text, text.lower()]), "0123456789 -")
        return f"attempt({text!r}, {format!r})"

    agree([call() for _ in range(5000)], NAMES + STRPTIME)


def test_fromisoformat(agree, rng):
    def number(end: int) -> str:
        return f"{rng.randint(0, end):02}"

    def day() -> str:
        year = rng.choice(["2020", "2021", "0001", "9999", "0000"])
        week = [year, "W" + number(54), str(rng.randint(0, 8))][: rng.randint(2, 3)]
        return rng.choice(["-", "-", ""]).join(rng.choice([[year, number(13), number(32)], week]))

    def clock() -> str:
        parts = [number(24), number(60), number(60)][: rng.randint(1, 3)]
        fraction = rng.choice(["", "", ".5", ",123", ".123456", ".123456789"])
        return rng.choice([":", ":", ""]).join(parts) + fraction

    def call() -> str:
        time = clock() + rng.choice(["", "", "Z", "+" + clock(), "-" + clock(), " +0100", "z"])
        both = day() + rng.choice("T é") + time
        texts = [("date", spoilt(rng, day(), "1-W ")), ("time", rng.choice(["", "T"]) + time)]
        owner, text = rng.choice([*texts, ("moment", day()), ("moment", both), ("moment", both)])
        return f"{owner}.fromisoformat({text!r})"

    parted = ["2022W52520", "2022W527520", "2022W5271520", "2020-W01-1000", "2020-W01-1-10"]
    calls = [f"moment.fromisoformat({text!r})" for text in parted]
    agree(calls + [call() for _ in range(4000)], NAMES)

"""Seeded random inputs give the same output as in CPython in decimal, statistics and hashlib."""

import decimal
import random

from test_modules import EACH
from test_regex_and_json import joined

NAMES = "D, inf, nan = decimal.Decimal, math.inf, math.nan\n"
ROUNDINGS = [name for name in dir(decimal) if name.startswith("ROUND_")]


def a_decimal(rng: random.Random) -> str:
    if rng.random() < 0.06:
        return f"D({rng.choice(['inf', '-inf', 'nan', '-nan123456', 'snan'])!r})"
    length = rng.choice([1, 1, 2, 3, 5, 12, 29, 45])
    digits = "".join(rng.choices(rng.choice(["0123456789", "09", "05", "10"]), k=length))
    exponent = rng.choice([0, 0, -1, -2, -2, 1, rng.randint(-40, 40)])
    if rng.random() < 0.05:
        exponent = rng.choice([-1000030, -999999, 999990]) + rng.randint(-9, 9)
    return f"D('{rng.choice(['', '', '-'])}{digits}e{exponent}')"


def settings(rng: random.Random) -> str:
    return f"{rng.choice([28, 28, 1, 2, 5, 60])}, {rng.choice(ROUNDINGS)!r}"


ARITHMETIC = """
def attempt(prec, rounding, a, b, n):
    with decimal.localcontext(prec=prec, rounding=rounding):
        return each(
            lambda: a + b, lambda: b - a, lambda: a * b, lambda: a / b, lambda: b / a,
            lambda: a // b, lambda: a % b, lambda: b and divmod(a, b),
            lambda: abs(a.adjusted()) < 999 and a**n,
            lambda: (+a, -a, abs(a), a.normalize(), a.to_integral_value()), lambda: a.sqrt(),
            lambda: a.quantize(b), lambda: round(a, n), lambda: a.scaleb(n), lambda: a == b,
            lambda: (a < b, b <= a), lambda: (a.compare(b), a.max(b), a.min(b)),
        )
"""


def test_decimal_arithmetic(agree, rng):
    def call() -> str:
        other = rng.choice([a_decimal(rng)] * 4 + [rng.randint(-9, 9), 10**30])
        count = rng.choice([rng.randint(-4, 4), rng.randint(-400, 400)])
        return f"attempt({settings(rng)}, {a_decimal(rng)}, {other}, {count})"

    agree([call() for _ in range(4000)], NAMES + EACH + ARITHMETIC)


CONVERSIONS = """
def attempt(a, x):
    return each(
        lambda: (a, str(a), bool(a), a.adjusted(), a.as_tuple(), D(a.as_tuple()), a.copy_negate()),
        lambda: (float(a), math.copysign(1, a)),
        lambda: (a.is_nan() or hash(a), a.is_finite(), a.is_zero(), a.is_signed()),
        lambda: abs(a.adjusted()) < 99 and (
            int(a), round(a), math.floor(a), math.ceil(a), math.trunc(a), "%d %.3f" % (a, a)
        ),
        lambda: abs(a.adjusted()) < 99 and a.as_integer_ratio(),
        lambda: (D(x), a == x, D(x) == x, a < x, x <= a),
        lambda: a * x,
    )
"""


def test_decimal_conversions(agree, rng):
    def a_float() -> float:
        return rng.choice([0.0, -0.0, 0.5, 0.1, 1e300, 5e-324, 1e999, rng.uniform(-99, 99)])

    calls = [f"attempt({a_decimal(rng)}, {a_float()})" for _ in range(1500)]
    pieces = [*"0011559..eE+-_ ٣", "inf", "NaN", "s", "inity", "9" * 18]
    calls += [f"D({joined(rng, pieces, 5)!r})" for _ in range(2000)]
    calls += [f"str(D('{'1000007' * n}e-9'))" for n in (140, 150, 700)]
    agree(calls, NAMES + EACH + CONVERSIONS)


FORMATS = """
def attempt(prec, rounding, a, spec):
    with decimal.localcontext(prec=prec, rounding=rounding):
        return abs(a.adjusted()) < 99 and format(a, spec)
"""


def test_decimal_formats(agree, rng):
    parts = [
        ["", "", "", "<", "*^", "=", "é>"],
        ["", "", "+", " "],
        ["", "", "", "z"],
        ["", "", "9", "14", "012"],
        ["", "", ","],
        ["", ".0", ".1", ".2", ".7"],
        [*"ffeEFgG%nd", ""],
    ]

    def call() -> str:
        spec = "".join(map(rng.choice, parts))
        return f"attempt({settings(rng)}, {a_decimal(rng)}, {spec!r})"

    agree([call() for _ in range(4000)], NAMES + FORMATS)


STATISTICS = """
def attempt(data, n, method, center):
    s = statistics
    plain = [
        s.mean, s.fmean, s.median, s.median_low, s.median_high, s.mode, s.multimode, s.variance,
        s.pvariance, s.stdev, s.pstdev,
    ]
    return each(
        *[lambda f=f: f(iter(data)) for f in plain],
        lambda: s.quantiles(data, n=n, method=method),
        lambda: (s.variance(data, center), s.pstdev(data, mu=center)),
        lambda: s.fmean(data, [2**n for n in range(len(data))]),
        lambda: s.geometric_mean([abs(x) for x in data]),
    )
"""


def test_statistics(agree, rng):
    kinds = [
        lambda: rng.randint(0, 4),
        lambda: rng.randint(-(10**20), 10**20),
        lambda: rng.choice([True, 2, round(rng.uniform(0, 100), 2)]),
        lambda: rng.gauss(1e9, 1),
        lambda: rng.random() * 10.0 ** rng.randint(-320, 150),
        lambda: rng.choice([1.5, 2, 2, "inf"]),
        lambda: rng.choice([3, f"D('{rng.randint(-9999, 9999)}e{rng.randint(-4, 1)}')"]),
    ]

    def call() -> str:
        kind, method = rng.choice(kinds), rng.choice(["inclusive", "exclusive"])
        data = ", ".join(str(kind()) for _ in range(rng.choice([0, 1, 2, 2, 3, 4, 9, 20])))
        return f"attempt([{data}], {rng.choice([0, 1, 2, 4, 10])}, {method!r}, {kind()})"

    agree([call() for _ in range(2000)], NAMES + EACH + STATISTICS)


CHECKSUMS = """
def attempt(name, a, b, size, start):
    first = hashlib.new(name, a, usedforsecurity=False)
    second = first.copy()
    second.update(b)
    return each(
        lambda: (first.name, first.digest_size, first.block_size, first.digest(), type(first)),
        lambda: (second.hexdigest(), hashlib.file_digest(io.BytesIO(a + b), name).hexdigest()),
        lambda: hashlib.blake2b(a, digest_size=size, key=b).hexdigest(),
        lambda: hashlib.blake2s(a, salt=b[:size], person=b[:3]).hexdigest(),
        lambda: (zlib.crc32(a), zlib.crc32(a, start), zlib.adler32(b, start)),
        lambda: (binascii.hexlify(b, ":", size), binascii.unhexlify(b.hex().upper()[:size])),
        lambda: binascii.unhexlify(b),
    )
"""


def test_checksums(agree_on, rng):
    sizes = (224, 256, 384, 512)
    names = ["md5", "sha1", "SHA256", "sha512_256", "blake2b", "blake2s"]
    names += [f"{family}{size}" for family in ("sha", "sha3_") for size in sizes]

    def case() -> tuple[object, ...]:
        a, b = rng.randbytes(rng.randrange(300)), rng.randbytes(rng.randrange(70))
        return rng.choice(names), a, b, rng.randrange(67), rng.randint(-(2**70), 2**70)

    agree_on(EACH + CHECKSUMS, [case() for _ in range(600)])

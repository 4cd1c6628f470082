"""Prints tables.rs from the Unicode database of the CPython that runs it.

Usage: python3.13 generate_properties.py > tables.rs
"""

import sys
import textwrap
import unicodedata
from collections.abc import Iterable
from fractions import Fraction

CHARACTERS = [chr(code) for code in range(sys.maxunicode + 1)]


def kind(c: str) -> str:
    width, direction = unicodedata.east_asian_width(c), unicodedata.bidirectional(c)
    return f"{unicodedata.category(c)}{width:_<2}{direction:_<3}{unicodedata.mirrored(c)}"


def number_runs() -> list[tuple[int, int, int, int]]:
    runs: list[tuple[int, int, int, int]] = []
    for code, c in enumerate(CHARACTERS):
        if not c.isnumeric() or c.isdecimal():
            continue
        value = Fraction(unicodedata.numeric(c)).limit_denominator(1000)
        assert float(value) == unicodedata.numeric(c)
        if runs:
            first, count, numerator, denominator = runs[-1]
            if code == first + count and value == Fraction(numerator + count, denominator):
                runs[-1] = (first, count + 1, numerator, denominator)
                continue
        runs.append((code, 1, value.numerator, value.denominator))
    return runs


def print_table(doc: str, declaration: str, items: Iterable[str]) -> None:
    print(f"\n/// {doc}\n#[rustfmt::skip]\npub static {declaration} = &[")
    print(textwrap.fill(", ".join(items), 100, initial_indent="    ", subsequent_indent="    "))
    print("];")


def main() -> None:
    version = unicodedata.unidata_version
    print(
        f"//! Unicode {version} as CPython has it. Made by `generate_properties.py`: do not edit."
    )
    print(f'\npub const VERSION: &str = "{version}";')
    each = [kind(c) for c in CHARACTERS]
    kinds = sorted(set(each))
    starts = [code for code, it in enumerate(each) if code == 0 or it != each[code - 1]]
    print_table(
        "A category (2 bytes), a width (2), a direction (3) and `mirrored` (1), padded with `_`.",
        "KINDS: &[[u8; 8]]",
        (f'*b"{it}"' for it in kinds),
    )
    print_table(
        "Where the kind changes: `code point << 8 | position in KINDS`.",
        "RUNS: &[u32]",
        (f"{code << 8 | kinds.index(each[code]):#x}" for code in starts),
    )
    print_table(
        "The numbers that are not decimal digits: `(first, count, numerator, denominator)`.\n"
        "/// The numerator goes up by one with each character.",
        "NUMBERS: &[(u32, u16, i64, u16)]",
        ("({:#x},{},{},{})".format(*run) for run in number_runs()),
    )


if __name__ == "__main__":
    main()

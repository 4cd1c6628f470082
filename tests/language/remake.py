"""Remakes the expected output of each program in `programs/`, by running it on CPython 3.13."""

import argparse
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"

# Gives a program what scantpy preloads, and runs it as the top level.
LAUNCHER = """
import ast, base64, collections, csv, fnmatch, functools, html, io, itertools, json, math
import os, re, string, sys, textwrap, tomllib
import binascii, datetime, decimal, hashlib, statistics, zlib
import configparser, contextlib, copy, dataclasses, enum, types, typing, xml.etree.ElementTree
from pathlib import Path
exec(compile(sys.stdin.buffer.read(), "<program>", "exec"))
"""


def output_of(program: Path) -> bytes:
    command = [sys.executable, "-I", "-X", "utf8", "-W", "ignore", "-c", LAUNCHER]
    ran = subprocess.run(command, input=program.read_bytes(), stdout=subprocess.PIPE, check=False)
    if ran.returncode != 0:
        sys.exit(f"{program} fails on CPython")
    return ran.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", help="the programs' names, without .py (default: all)")
    parser.add_argument("--check", action="store_true", help="only fail if an output is stale")
    options = parser.parse_args()
    if sys.version_info[:2] != (3, 13):
        sys.exit("the outputs are those of CPython 3.13; run this on it")

    named = [PROGRAMS / f"{topic}.py" for topic in options.topics]
    stale = []
    for program in named or sorted(PROGRAMS.glob("*.py")):
        expected, output = program.with_suffix(".out"), output_of(program)
        if not expected.exists() or expected.read_bytes() != output:
            stale.append(expected.name)
            if not options.check:
                expected.write_bytes(output)
    if options.check and stale:
        sys.exit(f"stale: {', '.join(stale)}; run this without --check")


if __name__ == "__main__":
    main()

"""What a command tool's sandbox adds, on Django's tree with a few pending writes."""

import tempfile
from collections.abc import Iterator

from editing import EDITS
from harness import SCANTPY, Job, Row, compare, django, duration

KIT = f"""
name = "bench"
extends = "edit"
tool.probe.command = ["grep", "-qF", "{EDITS[0][2]}", "{EDITS[0][0]}"]
"""


def measure() -> Iterator[Row]:
    edits = "\n".join(f"edit_file{edit}" for edit in EDITS)
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as kit:
        print(KIT, file=kit, flush=True)
        for scope, label in [([], ""), (["--read", "!docs"], ", under a read scope")]:
            words = [SCANTPY, "run", "--kit", kit.name, "--dry-run", *scope, "-c"]
            programs = [f"{edits}\nassert probe().passed", edits]
            inside, bare = compare([Job([*words, text], django()) for text in programs], 30)
            added = inside.seconds - bare.seconds
            yield Row(
                f"a command on Django's tree with three pending writes{label}",
                str(inside),
                f"without the command {bare}",
                f"the sandbox adds {duration(added)}",
                added < 0.1,
            )

import subprocess
import re
from collections import Counter
from pathlib import Path
while True:
    break
async def fetch():
    await fetch()
type Pair = tuple
print(2j, "\ud800", subprocess.run(["ls"]).returncode)

import os, re
from typing import ClassVar as Shared
class Settings:
    re = re.compile("a")
    exists = os.path.exists("a.txt")
    is_folder = os.path.isdir("a.txt")
    def listed(self):
        return os.path.exists("b.txt")

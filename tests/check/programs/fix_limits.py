import glob, os, shutil, toml
from os import *
config = toml.load(open("a.toml"))
os.mkfifo("pipe")
shutil.which("git")
glob.glob("*", root_dir="src")
os.remove(*["a.txt"])
print(f"{os.path.exists('a.txt')=}")
def report(exists):
    return exists and os.path.exists("b.txt")
report(exists=True)

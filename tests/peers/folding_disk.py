"""Mounts a folder as a disk that ignores letter case and Unicode form, as a Mac's does.

Usage: folding_disk.py BACKING MOUNT
"""

import ctypes
import os
import sys
import unicodedata

import mfusepy

BACKING, MOUNT = sys.argv[1:]
STAT_KEYS = ["st_ino", "st_mode", "st_nlink", "st_size", "st_uid", "st_gid"]
LIBC = ctypes.CDLL(None, use_errno=True)
AT_FDCWD = -100


def key(name):
    return unicodedata.normalize("NFD", name).casefold()


def stored(path):
    """The path in the backing folder. A new name keeps the spelling that it is given."""
    found = BACKING
    for name in filter(None, path.split("/")):
        listed = os.listdir(found) if os.path.isdir(found) else []
        found += "/" + next((other for other in listed if key(other) == key(name)), name)
    return found


def on_path(call):
    return lambda self, path, *rest: call(stored(path), *rest) or 0


class Disk(mfusepy.Operations):
    use_ns = True
    chmod = on_path(os.chmod)
    chown = on_path(os.lchown)
    mkdir = on_path(os.mkdir)
    readlink = on_path(os.readlink)
    rmdir = on_path(os.rmdir)
    unlink = on_path(os.unlink)
    open = on_path(os.open)
    truncate = on_path(lambda path, size, *_: os.truncate(path, size))
    utimens = on_path(lambda path, _: os.utime(path, follow_symlinks=False))
    symlink = on_path(lambda path, target: os.symlink(target, path))
    link = on_path(lambda path, source: os.link(stored(source), path))
    create = on_path(lambda path, mode, *_: os.open(path, os.O_RDWR | os.O_CREAT, mode))

    def getattr(self, path, handle=None):
        stat = os.lstat(stored(path))
        times = {f"st_{kind}time": getattr(stat, f"st_{kind}time_ns") for kind in "amc"}
        return {name: getattr(stat, name) for name in STAT_KEYS} | times

    def readdir(self, path, handle):
        return [(name, self.getattr(f"{path}/{name}"), 0) for name in os.listdir(stored(path))]

    def read(self, path, size, offset, handle):
        return os.pread(handle, size, offset)

    def write(self, path, data, offset, handle):
        return os.pwrite(handle, data, offset)

    def rename(self, old, new, flags):
        source, target = stored(old), stored(new)
        if source == target:
            target = os.path.join(os.path.dirname(target), os.path.basename(new))
        failed = LIBC.renameat2(AT_FDCWD, source.encode(), AT_FDCWD, target.encode(), flags)
        return -ctypes.get_errno() if failed else 0

    def release(self, path, handle):
        return os.close(handle) or 0


class Mount(mfusepy.FUSE):
    def rename_fuse_3(self, old, new, flags):
        """mfusepy itself drops the flags, which ask for an exchange."""
        return self.operations.rename(old.decode(), new.decode(), flags)

    def init_fuse_3(self, connection, config):
        # The kernel would take two spellings for two files, so it may remember nothing.
        config = config.contents
        config.entry_timeout = config.attr_timeout = config.negative_timeout = 0
        config.use_ino = config.direct_io = 1


Mount(Disk(), MOUNT, foreground=True, nothreads=True)

"""Finds the data between holes. As a program, prints "START END" for each run of a file."""

import errno
import os
import stat
import sys


def runs(file):
    end = 0
    while True:
        try:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
        except OSError as error:
            if error.errno == errno.ENXIO:
                return
            raise
        end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
        yield start, end


def pieces(file, size):
    """Yields (offset, data) for each run, cut at every multiple of the size."""
    for start, end in runs(file):
        while start < end:
            length = min(end - start, size - start % size)
            yield start, os.pread(file.fileno(), length, start)
            start += length


def files(top):
    """Opens each regular file in turn, once however many links it has."""
    below = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    seen = set()
    for path in [top, *sorted(below)]:
        status = os.lstat(path)
        if stat.S_ISREG(status.st_mode) and (status.st_dev, status.st_ino) not in seen:
            seen.add((status.st_dev, status.st_ino))
            with open(path, "rb") as file:
                yield file


if __name__ == "__main__":
    with open(sys.argv[1], "rb") as volume:
        for run in runs(volume):
            print(*run)

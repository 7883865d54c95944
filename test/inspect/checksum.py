# SPDX-License-Identifier: LGPL-2.1-or-later
"""checksum.py PID: of every writable page that a process has, with its address."""
import hashlib
import mmap
import struct
import sys
from pathlib import Path

PAGE = mmap.PAGESIZE
PRESENT_OR_BEING_MOVED = 3 << 62
process = Path("/proc", sys.argv[1])
digest = hashlib.sha1()
with open(process / "mem", "rb", 0) as memory, open(process / "pagemap", "rb", 0) as pagemap:
    for line in (process / "maps").read_text().splitlines():
        span, permissions = line.split()[:2]
        first, end = (int(address, 16) // PAGE for address in span.split("-"))
        if permissions != "rw-p":
            continue
        pagemap.seek(first * 8)
        states = struct.iter_unpack("Q", pagemap.read((end - first) * 8))
        for page, (state,) in enumerate(states, first):
            if state & PRESENT_OR_BEING_MOVED:
                memory.seek(page * PAGE)
                digest.update(struct.pack("Q", page) + memory.read(PAGE))
print(digest.hexdigest())

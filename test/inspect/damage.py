# SPDX-License-Identifier: LGPL-2.1-or-later
"""damage.py CORE HOW: does one known kind of damage to a core file."""
import sys

from corefile import ROOT_LAYOUT, ROOT_SHOWN, ROOT_VERSION, Core

core = Core(sys.argv[1])
how = sys.argv[2]


def place(variable: str) -> int:
    return core.offset_of(core.variables()[variable][0])


if how == "version":
    start = core.root() + ROOT_VERSION
    core.bytes[start:start + 16] = b"9.9\033[2J\xc2\x9b".ljust(16, b"\0")
elif how == "layout":
    core.put(core.root() + ROOT_LAYOUT, 1)
elif how == "variables":
    core.put(core.offset_of(core.get(core.root() + ROOT_SHOWN)), 1)
elif how == "file_list":
    # The type of the note NT_FILE, and its owner's name.
    start = core.bytes.find(b"ELIFCORE\0")
    core.bytes[start:start + 4] = b"NONE"
elif how == "locks":
    core.put(place("tc_arenas"), 2)
    core.put(place("tc_spaces"), 2)
    core.put(place("pool"), 2)
elif how == "count":
    core.put(place("tc_arenas_in_use"), 2**40)
elif how == "pointer":
    core.put(place("lowest_leaf"), 0x12345678)
elif how == "leaf_cycle":
    leaf = core.get(place("lowest_leaf"))
    core.put(core.offset_of(leaf + 16), leaf)
elif how == "cache_cycle":
    cache = core.get(place("tc_caches"))
    core.put(core.offset_of(cache), cache)
else:
    sys.exit(f"no such damage: {how}")

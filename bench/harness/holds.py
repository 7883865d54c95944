"""Read the notes of preload/holds.c, and put names to their addresses."""

import subprocess
from bisect import bisect_right
from collections import Counter, defaultdict
from functools import cache

from . import BenchError
from .plan import Sample

CACHE_LINE = 64


@cache
def _symbols(library: str) -> list[tuple[int, str]]:
    listing = subprocess.run(["nm", "--defined-only", library], capture_output=True, text=True,
                             check=True).stdout
    return sorted((int(address, 16), name) for address, kind, name
                  in map(str.split, listing.splitlines()) if kind in "tTdDbB")


def _name(library: str, offset: int) -> str:
    """The function or variable there, without the suffixes that the compiler gives to copies."""
    symbols = _symbols(library)
    index = bisect_right(symbols, offset, key=lambda symbol: symbol[0])
    return symbols[index - 1][1].split(".")[0] if offset and index else "unnamed"


def _locks(library: str, notes: list[str]) -> list[Sample]:
    locks: dict[int, Sample] = {}
    for words in map(str.split, notes):
        address, caller, count, nanoseconds = map(int, words[:4])
        lock = locks.setdefault(address, {"name": _name(library, address), "callers": {}})
        total = lock["callers"].setdefault(_name(library, caller - 1), Counter())
        total.update(holds=count, nanoseconds=nanoseconds)
        total.update({f"in {call}": int(times)
                      for call, times in (word.split(":") for word in words[4:])})
    return list(locks.values())


def _lines(library: str, notes: list[str]) -> list[Sample]:
    writes: dict[int, Counter[str]] = defaultdict(Counter)
    for address, count in (map(int, note.split()) for note in notes):
        writes[address // CACHE_LINE][_name(library, address)] += count
    return [{"name": names.most_common(1)[0][0], "writes": names.total()}
            for names in writes.values()]


def read(library: str, notes: dict[str, list[str]]) -> Sample:
    """Every lock with the totals of each of its callers, and every line with its writes."""
    if not notes["hold"]:
        raise BenchError(f"{library} reported no holds; it needs -DTC_TIME_HOLDS=1")
    return {"locks": _locks(library, notes["hold"]), "lines": _lines(library, notes["line"])}

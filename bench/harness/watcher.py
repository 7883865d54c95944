"""Watch a sample's huge pages and mappings from outside. It slows the sample, which is untimed."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .plan import Sample

INTERVAL_SECONDS = 0.005


@dataclass(frozen=True)
class Reading:
    anonymous_kib: int
    huge_kib: int
    mappings: int


def read_process(directory: Path) -> Reading | None:
    """None if the process has ended."""
    try:
        totals = dict(re.findall(r"^(\w+): +(\d+) kB", (directory / "smaps_rollup").read_text(),
                                 re.MULTILINE))
        return Reading(int(totals["Anonymous"]), int(totals["AnonHugePages"]),
                       (directory / "maps").read_bytes().count(b"\n"))
    except (OSError, KeyError):
        return None


def summarise(readings: list[Reading]) -> Sample:
    """Each reading counts by its size, so a small launcher does not dilute its child's share."""
    anonymous = sum(each.anonymous_kib for each in readings)
    return {"huge_percent": 100 * sum(each.huge_kib for each in readings) / max(anonymous, 1),
            "anonymous_kib": max((each.anonymous_kib for each in readings), default=0),
            "mappings": max((each.mappings for each in readings), default=0)}


@contextmanager
def watching(witness: Path) -> Iterator[Sample]:
    """Watch every process that the witness has noted. The sample is filled in at the end."""
    readings: list[Reading] = []
    done = threading.Event()

    def watch() -> None:
        while not done.wait(INTERVAL_SECONDS):
            pids = set(re.findall(r"^pid=(\d+)\n", witness.read_text(), re.MULTILINE))
            readings.extend(filter(None, (read_process(Path("/proc", pid)) for pid in pids)))

    sample: Sample = {}
    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield sample
    finally:
        done.set()
        thread.join()
    sample |= summarise(readings)

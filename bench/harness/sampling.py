"""Take one round of samples of a case."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from . import BenchError, holds, launch, programs
from .plan import ALL_PROGRAMS, CLIFF, FOOTPRINT, HOLDS, LATENCY, LOAD, SHARING, Case, Contestant
from .plan import PAGES, Plan, Sample


def _is_program(case: Case) -> bool:
    return case.group in (*ALL_PROGRAMS, PAGES) and case.name in programs.EXECUTABLES


def _command(build: Path, case: Case) -> launch.Command:
    watched = case.group == PAGES
    if _is_program(case):
        return replace(programs.command(build, case.name), ticked=case.ticked, watched=watched)
    return launch.Command([programs.executable(build, case.program), *case.arguments],
                          metered=case.group in (LATENCY, SHARING), ticked=case.ticked,
                          holds_timed=case.group == HOLDS, watched=watched)


def _cpus(case: Case) -> set[int]:
    """Single-threaded work gets the last CPU, since the first takes most interrupts."""
    allowed = os.sched_getaffinity(0)
    threaded = case.threads > 1 or case.group in (FOOTPRINT, LOAD)
    return allowed if threaded and not case.shared_cpu else {max(allowed)}


def _footprint_fields(printed: dict[str, str]) -> Sample:
    """A case that cannot be measured here has no value, and is not over its limit."""
    fields: Sample = {"measure": printed["measure"], "within": printed["within"] != "no"}
    for key in ("value", "by_rss", "by_held", "limit", "live_mib", "seconds", "faults_per_round",
                "mappings"):
        if key in printed:
            fields[key] = float(printed[key])
    if "series_mib" in printed:
        fields["series_mib"] = [float(each) for each in printed["series_mib"].split(",")]
    return fields


def _sharing_counts(stderr: str) -> dict[str, int]:
    line = re.search(r"^tcalloc: sharing: (.*)", stderr, re.MULTILINE)
    if line is None:
        raise BenchError("the library printed no counts; it needs -DTC_COUNT_SHARING=1")
    return {key: int(value) for key, value in launch.key_values(line.group(1)).items()}


def _interpret(case: Case, finished: launch.Finished) -> Sample:
    if _is_program(case):
        return {"checksum": f"{finished.stdout_crc:x}"} | finished.sample
    printed = launch.key_values(finished.stdout)
    if case.group == FOOTPRINT:
        return finished.sample | _footprint_fields(printed)
    if case.group == LOAD:
        return finished.sample | {key: value if key == "checksum" else float(value)
                                  for key, value in printed.items()}
    # A workload's own clock leaves out start-up and the creation of threads.
    sample = finished.sample | {key: float(printed[key]) for key in ("seconds", "cpu_seconds")}
    sample["checksum"] = printed["checksum"]
    if "figure" in printed:
        sample["figure"] = float(printed["figure"])
    if "interface" in printed:
        sample["interface"] = printed["interface"]
    if case.group == LATENCY:
        sample["latency"] = [list(map(int, pair.split(":"))) for pair in finished.notes["latency"]]
    if case.group == SHARING:
        sample["calls"] = int(finished.notes["calls"][0])
        sample["sharing"] = _sharing_counts(finished.stderr)
    if case.group == HOLDS:
        sample |= holds.read(finished.sample["served_by"], finished.notes)
    return sample


def with_options(contestant: Contestant, options: str) -> Contestant:
    joined = ",".join(filter(None, [contestant.env.get("TCALLOC_OPTIONS"), options]))
    return replace(contestant, env=contestant.env | {"TCALLOC_OPTIONS": joined})


def _take(build: Path, case: Case, contestant: Contestant, command: launch.Command) -> Sample:
    if case.options:
        contestant = with_options(contestant, case.options)
    try:
        return _interpret(case, launch.run(build, contestant, command, _cpus(case)))
    except launch.ProcessFailed as failure:
        if case.group == CLIFF and isinstance(failure, launch.OutOfTime):
            return failure.sample | {"out_of_time": True}
        # Running out of memory is a footprint result, and must not cost the other contestants'.
        if case.group != FOOTPRINT:
            raise
        return {"failure": str(failure), "within": False}


def check_same_work(case: Case, samples: dict[str, Sample]) -> None:
    checksums = {name: sample.get("checksum") for name, sample in samples.items()
                 if "out_of_time" not in sample}
    if len(set(checksums.values())) > 1:
        listing = ", ".join(f"{name} {checksum}" for name, checksum in checksums.items())
        raise BenchError(f"{case.name}: the checksums differ: {listing}")


def take_round(build: Path, plan: Plan, case: Case, number: int) -> dict[str, Sample]:
    names = case.order(number)
    if case.shared_cpu:
        jobs = [(build, case, plan.contestant(name), _command(build, case)) for name in names]
        with ThreadPoolExecutor(len(jobs)) as pool:
            taken = list(pool.map(lambda job: _take(*job), jobs))
    else:
        taken = [_take(build, case, plan.contestant(name), _command(build, case)) for name in names]
    samples = dict(zip(names, taken))
    check_same_work(case, samples)
    return samples

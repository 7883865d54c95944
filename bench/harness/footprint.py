"""The footprint and stall cases: their plan and their tables. The limits are in their programs."""

import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from . import launch, machine
from .plan import FOOTPRINT, Case, Sample
from .store import Results
from .table import Table

PROGRAMS = {"footprint": "bench/footprint/footprint", "stalls": "bench/stalls/stalls"}
USABLE_SHARE_OF_MEMORY = 0.8
# By the end of a measure's name. Others have one.
DIGITS = {"_ms": 2, "_over_live": 2, "mappings": 0}


@dataclass(frozen=True)
class Recipe:
    program: str
    name: str
    needs_mib: int
    large: bool
    scalable: bool


def recipes(build: Path, command: str = "footprint") -> list[Recipe]:
    program = PROGRAMS[command]
    listing = subprocess.run([launch.require_program(str(build / program)), "list"],
                             capture_output=True, text=True, check=True).stdout
    return [Recipe(program, row["case"], int(row["needs_mib"]), row["large"] == "yes",
                   row["scalable"] == "yes")
            for row in map(launch.key_values, listing.splitlines())]


def cases(chosen: list[Recipe], names: list[str], scale: int, rss_only: bool = False) -> list[Case]:
    """Each recipe at scale 1, and at as much of `scale` as fits in memory."""
    planned = []
    for recipe in chosen:
        fits = int(machine.available_mib() * USABLE_SHARE_OF_MEMORY) // recipe.needs_mib
        if fits == 0:
            print(f"skipping {recipe.name}: it may need {recipe.needs_mib} MiB", file=sys.stderr)
            continue
        for times in sorted({1, min(scale, fits) if recipe.scalable else 1}):
            name = recipe.name if times == 1 else f"{recipe.name} x{times}"
            arguments = ["--rss-only"] * rss_only + [recipe.name, str(times)]
            planned.append(Case(FOOTPRINT, name, recipe.name, recipe.program, arguments, names))
    return planned


def over_limit(results: Results) -> list[str]:
    """One line for each case that the subject failed."""
    samples = {case.name: results.samples(case, results.plan.subject)[0]
               for case in results.measured(FOOTPRINT)}
    return [f"{name}: " + (sample.get("failure")
                           or f"{sample['measure']} is {sample['value']}, over {sample['limit']:g}")
            for name, sample in samples.items() if not sample["within"]]


def _is_unmeasured(sample: Sample) -> bool:
    return "value" not in sample and "failure" not in sample


def judged(results: Results) -> list[Case]:
    return [case for case in results.measured(FOOTPRINT)
            if not _is_unmeasured(results.samples(case, results.plan.subject)[0])]


def _value(sample: Sample) -> str:
    if "value" not in sample:
        return "-" if _is_unmeasured(sample) else "failed"
    digits = next((count for end, count in DIGITS.items() if sample["measure"].endswith(end)), 1)
    value, by_rss = (f"{each:.{digits}f}"
                     for each in (sample["value"], sample.get("by_rss", sample["value"])))
    return value if value == by_rss else f"{value} ({by_rss})"


def _verdict(sample: Sample) -> str:
    return "not measured" if _is_unmeasured(sample) else "within" if sample["within"] else "OVER"


def _title(results: Results, samples: list[Sample]) -> str:
    if results.plan.command == "stalls":
        return "Stalls, in CPU time"
    if any("by_held" in each for each in samples):
        return "Footprint, as the kernel holds it (by RSS, if less)"
    return "Footprint, by RSS alone"


def _growth(small: Sample, large: Sample) -> str:
    text = f"{large['seconds'] / small['seconds']:.1f}"
    if not small["measure"].endswith("_mib"):
        return text
    # Below 1 MiB an overhead is noise, and dividing by it would mislead.
    before, after = (max(1, each["value"] - each["live_mib"]) for each in (small, large))
    return f"{text} / {after / before:.1f}"


def _cpu_growth(small: Sample, large: Sample) -> str:
    return " / ".join(f"{large[key] / small[key]:.1f}" if small.get(key) else "-"
                      for key in ("user_seconds", "kernel_seconds"))


def _series(sample: Sample) -> str:
    series = sample["series_mib"]
    quarter = len(series) // 4
    peaks = " ".join(f"{max(series[n * quarter:(n + 1) * quarter]):.0f}" for n in range(4))
    trend = "levels off" if sample["within"] else "grows"
    return f"{peaks}, {trend}; {sample['live_mib']:.0f} live"


def tables(results: Results, check: bool) -> list[Table]:
    """The limits and verdicts show only with `check`."""
    names = results.plan.names_but_control()
    measured = results.measured(FOOTPRINT)
    taken = {case.name: [results.samples(case, name)[0] for name in names] for case in measured}

    def rows(field: str, show: Callable[[Sample], str]) -> list[list[str]]:
        return [[name, *(show(each) if field in each else "failed" for each in samples)]
                for name, samples in taken.items() if any(field in each for each in samples)]

    def scaled(show: Callable[[Sample, Sample], str]) -> list[list[str]]:
        return [[case.name, *(show(small, large) if "value" in small and "value" in large
                              else "failed"
                              for small, large in zip(taken[case.family], taken[case.name]))]
                for case in measured if case.name != case.family]

    def if_checked(cell: str) -> list[str]:
        return [cell] if check else []

    figures = []
    for name, samples in taken.items():
        measure, limit = next(((each["measure"], f"{each['limit']:g}") for each in samples
                               if "limit" in each), ("", ""))
        figures.append([name, measure, *if_checked(limit), *map(_value, samples),
                        *if_checked(_verdict(samples[0]))])
    heading = ["case", *names]
    return [
        Table(_title(results, [samples[0] for samples in taken.values()]),
              ["case", "measure", *if_checked("limit"), *names, *if_checked("verdict")], figures),
        Table("Page faults per round", heading,
              rows("faults_per_round", lambda each: f"{each['faults_per_round']:,.0f}")),
        Table("Mappings", heading, rows("mappings", lambda each: f"{each['mappings']:,.0f}")),
        Table("Peak MiB in each quarter of the shifting load", heading,
              rows("series_mib", _series)),
        Table("How many times the time / the overhead grew with the work", heading,
              scaled(_growth)),
        Table("How many times the user time / the kernel's time grew", heading,
              scaled(_cpu_growth)),
    ]

"""The sample file: JSON lines, a header and then one line for each finished round of a case."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from . import BenchError
from .plan import Case, Contestant, Plan, Sample

FORMAT = "libtcalloc-benchmark"
VERSION = 2


@dataclass
class Results:
    path: Path
    plan: Plan
    machine: dict[str, str]
    rounds: dict[tuple[str, int], dict[str, Sample]] = field(default_factory=dict)
    whole_bytes: int = 0

    def add(self, case: Case, number: int, samples: dict[str, Sample]) -> None:
        self.append({"case": case.key, "round": number, "samples": samples})
        self.rounds[case.key, number] = samples

    def append(self, record: dict[str, Any]) -> None:
        """Write a line, over any half-written one that an interrupted run left."""
        with self.path.open("r+b") as file:
            file.seek(self.whole_bytes)
            self.whole_bytes += file.write(json.dumps(record).encode() + b"\n")
            file.truncate()

    def samples(self, case: Case, name: str) -> list[Sample]:
        """One contestant's samples in the order of the rounds, without the warm-up."""
        return [self.rounds[case.key, number][name] for number in range(case.rounds)
                if (case.key, number) in self.rounds]

    def measured(self, *groups: str) -> list[Case]:
        return [case for case in self.plan.group(*groups) if (case.key, 0) in self.rounds]

    def pending(self) -> list[tuple[Case, int]]:
        """The rounds still to run, interleaved so that a noisy minute spoils no one case."""
        steps = [(case, number) for case in self.plan.cases for number in case.round_numbers
                 if (case.key, number) not in self.rounds]
        return sorted(steps, key=lambda step: step[1])


def create(path: Path, plan: Plan, machine: dict[str, str]) -> Results:
    if path.exists():
        raise BenchError(f"{path} exists; choose another name, or 'resume' it")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(exist_ok=False)
    results = Results(path, plan, machine)
    results.append({"format": FORMAT, "version": VERSION, "machine": machine, "plan": asdict(plan)})
    return results


def _read_header(path: Path, header: dict[str, Any]) -> Results:
    if header["format"] != FORMAT:
        raise ValueError("another format")
    if header["version"] > VERSION:
        raise BenchError(f"{path} has format version {header['version']}; "
                         f"this release reads up to {VERSION}")
    plan = header["plan"]
    contestants = [Contestant(**each) for each in plan["contestants"]]
    cases = [Case(**each) for each in plan["cases"]]
    return Results(path, Plan(plan["command"], contestants, cases, plan["seed"],
                              plan.get("huge_pages", True)), header["machine"])


def load(path: Path) -> Results:
    content = path.read_bytes()
    *lines, unfinished = content.split(b"\n")
    position = 1
    try:
        results = _read_header(path, json.loads(lines[0]))
        cases = {case.key: case for case in results.plan.cases}
        for position, line in enumerate(lines[1:], 2):
            record = json.loads(line)
            samples = {name: dict(record["samples"][name])
                       for name in cases[record["case"]].contestants}
            results.rounds[record["case"], record["round"]] = samples
    except (ValueError, LookupError, TypeError) as error:
        raise BenchError(f"{path}:{position}: not a line of a benchmark sample file") from error
    results.whole_bytes = len(content) - len(unfinished)
    return results

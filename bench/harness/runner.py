"""Run the rounds that a sample file still lacks, and show the progress."""

import sys
import time
from pathlib import Path

from . import BenchError, launch, machine, programs, sampling
from .contestants import digest
from .plan import Case
from .store import Results

# When stderr is a log rather than a terminal.
SECONDS_BETWEEN_LINES = 30


class Progress:
    """The time left comes from each case's latest round, so it shows once all have had one."""

    def __init__(self, steps: list[tuple[Case, int]]) -> None:
        self.steps = steps
        self.durations: dict[str, float] = {}
        self.last_line = time.monotonic()

    def show(self, done: int) -> None:
        case, number = self.steps[done]
        stage = "warm-up" if number < 0 else f"round {number + 1} of {case.rounds}"
        text = f"[{done + 1}/{len(self.steps)}] {case.key}, {stage}"
        known = [self.durations.get(each.key) for each, _ in self.steps[done:]]
        if None not in known:
            text += f"; {sum(filter(None, known)) / 60:.1f} min left"
        if sys.stderr.isatty():
            print(f"\r{text}\033[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() - self.last_line >= SECONDS_BETWEEN_LINES:
            self.last_line = time.monotonic()
            print(text, file=sys.stderr, flush=True)

    def clear(self) -> None:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def _check_machine(results: Results) -> None:
    for key, value in machine.hardware().items():
        if results.machine.get(key) != value:
            raise BenchError(f"{results.path} was begun with {key} {results.machine.get(key)}, "
                             f"not {value}")


def _check_libraries(results: Results) -> None:
    for contestant in results.plan.contestants:
        if digest(contestant.library) != contestant.sha256:
            raise BenchError(f"{contestant.library} has changed since the run began")


def complete(build: Path, results: Results) -> None:
    _check_machine(results)
    for case in results.plan.cases:
        launch.require_program(programs.executable(build, case.program))
    if not results.plan.huge_pages:
        launch.disable_huge_pages()
    steps = results.pending()
    progress = Progress(steps)
    try:
        for done, (case, number) in enumerate(steps):
            progress.show(done)
            _check_libraries(results)
            start = time.monotonic()
            results.add(case, number, sampling.take_round(build, results.plan, case, number))
            progress.durations[case.key] = time.monotonic() - start
    finally:
        progress.clear()

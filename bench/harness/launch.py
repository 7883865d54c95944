"""Run one process on a contestant's library, and prove that the library served it."""

import ctypes
import os
import re
import select
import shutil
import signal
import subprocess
import tempfile
import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from . import BenchError, watcher
from .machine import SEARCH_PATH
from .plan import Contestant, Sample

HANG_SECONDS = 3600
PR_SET_THP_DISABLE = 41
WITNESS = "bench/preload/.libs/witness.so"
METER = "bench/preload/.libs/meter.so"
HOLDS = "bench/preload/.libs/holds.so"
SAMPLER = "bench/preload/.libs/sampler.so"

# Nothing is inherited, so no stray MALLOC_* variable can tune a contestant. The witness has to be
# loaded first, which a preloaded AddressSanitizer refuses unless told.
BASE_ENV = {"PATH": SEARCH_PATH, "LC_ALL": "C", "ASAN_OPTIONS": "verify_asan_link_order=0"}
# This one only chooses how the programs weigh themselves.
if "BENCH_RSS_ONLY" in os.environ:
    BASE_ENV["BENCH_RSS_ONLY"] = "1"


class ProcessFailed(BenchError):
    """The measured process crashed, hung or exited with an error."""


class OutOfTime(ProcessFailed):
    """The process ran into its own time limit. The sample is of what it had used by then."""

    def __init__(self, message: str, sample: Sample) -> None:
        super().__init__(message)
        self.sample = sample


@dataclass(frozen=True)
class Command:
    argv: list[str]
    env: dict[str, str] = field(default_factory=dict)
    metered: bool = False
    ticked: bool = False
    holds_timed: bool = False
    watched: bool = False
    # Called while the process runs, with the file that receives its output.
    client: Callable[[subprocess.Popen[bytes], Path], Sample] | None = None


@dataclass(frozen=True)
class Finished:
    sample: Sample
    stdout: str
    stdout_crc: int  # of its bytes, which need not be text
    stderr: str
    notes: dict[str, list[str]]


def key_values(text: str) -> dict[str, str]:
    return dict(word.split("=", 1) for word in text.split() if "=" in word)


def require_program(name: str) -> str:
    path = shutil.which(name, path=SEARCH_PATH)
    if path is None:
        advice = ("run 'make -C bench bench-programs'" if "/" in name
                  else "see bench/packages*.txt and scripts/packages-servers.txt")
        raise BenchError(f"{name} is missing; {advice}")
    return path


@contextmanager
def pinned(cpus: set[int]) -> Iterator[None]:
    """Pin the calling thread, and so the processes that it starts."""
    before = os.sched_getaffinity(0)
    try:
        os.sched_setaffinity(0, cpus)
    except OSError as error:
        raise BenchError(f"cannot pin to CPUs {sorted(cpus)}: {error.strerror}") from error
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def disable_huge_pages() -> None:
    """For this process, and so for all that it starts from now on."""
    libc = ctypes.CDLL(None, use_errno=True)
    if libc.prctl(PR_SET_THP_DISABLE, *map(ctypes.c_ulong, (1, 0, 0, 0))) != 0:
        raise BenchError(f"cannot turn huge pages off: {os.strerror(ctypes.get_errno())}")


def _preload_list(libraries: list[str], directory: str) -> str:
    """LD_PRELOAD splits at spaces and colons, so a path that has one goes by a link."""
    names = list(libraries)
    for index, library in enumerate(libraries):
        if " " in library or ":" in library:
            names[index] = f"{directory}/preload-{index}.so"
            os.symlink(library, names[index])
    return ":".join(names)


def _read_notes(path: Path) -> dict[str, list[str]]:
    notes: dict[str, list[str]] = defaultdict(list)
    for line in path.read_text().splitlines():
        key, _, value = line.partition("=")
        notes[key].append(os.path.realpath(value) if value.startswith("/") else value)
    return notes


def check_proof(contestant: Contestant, notes: dict[str, list[str]], metered: bool) -> None:
    """Every process of the sample must have had its calls served by the contestant's library."""
    served = ("metered_malloc", "metered_free") if metered else ("malloc", "free")
    for call in (*served, "calloc", "realloc"):
        for provider in notes.get(call) or ["an unknown library"]:
            if provider != contestant.library:
                raise BenchError(f"{contestant.name}: {call} was served by {provider}, "
                                 f"not by {contestant.library}")
    for provider in notes["memcpy"]:
        if not contestant.own_memcpy and not re.search(r"/libc[.-][^/]*$", provider):
            raise BenchError(f"{contestant.name}: memcpy was served by {provider}, not by libc; "
                             f"--own-memcpy {contestant.name} allows that")


def _reap(process: subprocess.Popen[bytes]) -> Sample:
    watch = os.pidfd_open(process.pid)
    try:
        if not select.select([watch], [], [], HANG_SECONDS)[0]:
            process.kill()
    finally:
        os.close(watch)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    return {"cpu_seconds": usage.ru_utime + usage.ru_stime,
            "user_seconds": usage.ru_utime, "kernel_seconds": usage.ru_stime,
            "faults": usage.ru_minflt + usage.ru_majflt}


def run(build: Path, contestant: Contestant, command: Command, cpus: set[int]) -> Finished:
    argv = [require_program(command.argv[0]), *command.argv[1:]]
    helpers = [WITNESS] + [METER] * command.metered + [SAMPLER] * command.ticked
    helpers += [HOLDS] * command.holds_timed
    preload = [*(require_program(str(build / name)) for name in helpers), contestant.library]
    with tempfile.TemporaryDirectory(prefix="bench-") as directory:
        stdout, stderr, witness = (Path(directory, name) for name in ("out", "err", "witness"))
        witness.touch()
        env = BASE_ENV | command.env | contestant.env
        env |= {"LD_PRELOAD": _preload_list(preload, directory), "BENCH_WITNESS": str(witness)}
        with stdout.open("wb") as out, stderr.open("wb") as err, pinned(cpus):
            start = time.perf_counter()
            process = subprocess.Popen(argv, env=env, cwd=directory, stdin=subprocess.DEVNULL,
                                       stdout=out, stderr=err)
        try:
            with ExitStack() as stack:
                seen = stack.enter_context(watcher.watching(witness)) if command.watched else {}
                from_client = command.client(process, stdout) if command.client else {}
                sample = _reap(process) | {"seconds": time.perf_counter() - start} | from_client
            sample |= seen
        finally:
            process.kill()
            process.wait()
        finished = Finished(sample, stdout.read_text(errors="replace"),
                            zlib.crc32(stdout.read_bytes()), stderr.read_text(errors="replace"),
                            _read_notes(witness))
    if process.returncode == -signal.SIGALRM:
        raise OutOfTime(f"{contestant.name}: {' '.join(argv)} ran out of time", sample)
    if process.returncode != 0:
        code = process.returncode
        ending = f"signal {-code}" if code < 0 else f"status {code}"
        raise ProcessFailed(f"{contestant.name}: {' '.join(argv)} ended with {ending}\n"
                            f"{finished.stderr[-2000:]}".strip())
    check_proof(contestant, finished.notes, command.metered)
    sample["peak_kib"] = max(map(int, finished.notes["peak_kib"]))
    if command.ticked:
        sample |= {key: sum(map(int, finished.notes[key])) for key in ("ticks", "ticks_inside")}
    sample["served_by"] = finished.notes["metered_malloc" if command.metered else "malloc"][0]
    return finished

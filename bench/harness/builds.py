"""Build the library again, in a directory of its own, with other configure arguments."""

import os
import subprocess
import sys
from pathlib import Path

from . import BenchError
from .contestants import BUILT_LIBRARY, contestant
from .machine import SOURCE
from .plan import Contestant


def step(directory: Path, *command: str) -> None:
    done = subprocess.run(command, cwd=directory, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                          text=True, check=False)
    if done.returncode != 0:
        raise BenchError(f"{' '.join(command)} failed in {directory}:\n{done.stdout[-2000:]}")


def built(build: Path, name: str, role: str, *arguments: str, cppflags: str = "") -> Contestant:
    """`cppflags` go to make alone, for flags under which configure's own tests would fail."""
    directory = build / "bench/libraries" / name
    directory.mkdir(parents=True, exist_ok=True)
    print(f"building {name}", file=sys.stderr)
    # Debug information names the build directory; without it, the same code is the same file.
    configure = [os.path.relpath(SOURCE / "configure", directory), "--disable-static",
                 "CFLAGS=-O2", *arguments]
    stamp = directory / "configured-with"
    # Left to itself, make would run a newer configure with `cppflags`.
    recipe = repr([configure, (SOURCE / "configure").stat().st_mtime_ns])
    if not stamp.exists() or stamp.read_text() != recipe:
        step(directory, *configure)
        step(directory, "make", "-C", "src", "clean")
        stamp.write_text(recipe)
    step(directory, "make", f"-j{len(os.sched_getaffinity(0))}", "-C", "src",
         *[f"CPPFLAGS={cppflags}"] * bool(cppflags))
    return contestant(name, role, str(directory / BUILT_LIBRARY))

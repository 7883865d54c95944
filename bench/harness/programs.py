"""The real programs. Each prints what it computed, which is its checksum."""

import shutil
import subprocess
from pathlib import Path

from . import inputs, redis
from .launch import BASE_ENV, Command
from .machine import SEARCH_PATH, SOURCE

SCRIPTS = SOURCE / "bench/programs"

# Each program's name in the tables, and the executable that it needs.
PROGRAMS = {
    "python": "python3",
    "lua": "lua5.4",
    "perl": "perl",
    "sqlite": "sqlite3",
    "containers": "bench/programs/containers",
    "compiler": "g++",
    "redis": "redis-server",
}

EXTRA_PROGRAMS = {"jq": "jq", "xslt": "xsltproc", "linker": "ld.lld"}
# Each has a heap of 300 MiB or more.
LARGE_PROGRAMS = {"numpy": "python3", "images": "gm", "documents": "perl"}
EXECUTABLES = PROGRAMS | EXTRA_PROGRAMS | LARGE_PROGRAMS
THREADS = {"linker": 2}

# Each step makes a new image and drops the one before.
IMAGE_STEPS = ("-size 800x600 gradient:red-blue -sample 5600x4200 -flip -border 200x200 -flop "
               "-crop 5000x4000+100+100 -roll +300+500 -sample 120% -shave 400x300 -rotate 180 "
               "-sample 50% -sample 220% -chop 900x700+0+0 -scale 400x300")

ARGUMENTS: dict[str, list[str]] = {
    "python": ["-S", str(SCRIPTS / "records.py")],
    "lua": [str(SCRIPTS / "entities.lua")],
    "perl": [str(SCRIPTS / "logs.pl")],
    "sqlite": ["-bail", "-init", "/dev/null", ":memory:", f".read '{SCRIPTS / 'orders.sql'}'"],
    "containers": [],
    "compiler": ["-O0", "-S", "-o", "-", str(SCRIPTS / "containers.cc")],
    "jq": ["--slurp", "--compact-output", "--from-file", str(SCRIPTS / "events.jq")],
    "xslt": ["--nonet", str(SCRIPTS / "catalogue.xsl")],
    "linker": ["-shared", "-o", "-", *(f"--{option}={THREADS['linker']}"
                                       for option in ("threads", "thinlto-jobs"))],
    "numpy": [str(SCRIPTS / "arrays.py")],
    "images": ["convert", *IMAGE_STEPS.split(), "ppm:-"],
    "documents": [str(SCRIPTS / "documents.pl")],
}

# The files that follow a program's arguments.
INPUTS = {"jq": inputs.events, "xslt": inputs.catalogue, "linker": inputs.bitcode}

# Without LLD_IN_TEST the linker leaves by _exit, before the witness can note its peak.
ENV = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0", "LLD_IN_TEST": "1",
       "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def executable(build: Path, program: str) -> str:
    """A name with a slash is one of the build's own programs."""
    return str(build / program) if "/" in program else program


def is_installed(name: str) -> bool:
    path = shutil.which(EXECUTABLES[name], path=SEARCH_PATH)
    if path is None or name != "numpy":
        return path is not None
    return subprocess.run([path, "-c", "import numpy"], env=BASE_ENV, capture_output=True,
                          check=False).returncode == 0


def command(build: Path, name: str) -> Command:
    if name == "redis":
        return redis.command()
    program = executable(build, EXECUTABLES[name])
    files = INPUTS[name]() if name in INPUTS else []
    return Command([program, *ARGUMENTS[name], *map(str, files)], ENV)

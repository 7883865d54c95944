"""The real programs. Each prints what it computed, which is its checksum."""

from pathlib import Path

from . import inputs, redis
from .launch import Command
from .machine import SOURCE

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
THREADS = {"linker": 2}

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
}

# The files that follow a program's arguments.
INPUTS = {"jq": inputs.events, "xslt": inputs.catalogue, "linker": inputs.bitcode}

# Without LLD_IN_TEST the linker leaves by _exit, before the witness can note its peak.
ENV = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0", "LLD_IN_TEST": "1"}


def executable(build: Path, program: str) -> str:
    """A name with a slash is one of the build's own programs."""
    return str(build / program) if "/" in program else program


def command(build: Path, name: str) -> Command:
    if name == "redis":
        return redis.command()
    program = executable(build, (PROGRAMS | EXTRA_PROGRAMS)[name])
    files = INPUTS[name]() if name in INPUTS else []
    return Command([program, *ARGUMENTS[name], *map(str, files)], ENV)

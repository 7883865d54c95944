"""The real programs. Each prints what it computed, which is its checksum."""

from pathlib import Path

from . import redis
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

EXTRA_PROGRAMS: dict[str, str] = {}

ARGUMENTS: dict[str, list[str]] = {
    "python": ["-S", str(SCRIPTS / "records.py")],
    "lua": [str(SCRIPTS / "entities.lua")],
    "perl": [str(SCRIPTS / "logs.pl")],
    "sqlite": ["-bail", "-init", "/dev/null", ":memory:", f".read '{SCRIPTS / 'orders.sql'}'"],
    "containers": [],
    "compiler": ["-O0", "-S", "-o", "-", str(SCRIPTS / "containers.cc")],
}

ENV = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0", "PERL_HASH_SEED": "0"}


def executable(build: Path, program: str) -> str:
    """A name with a slash is one of the build's own programs."""
    return str(build / program) if "/" in program else program


def command(build: Path, name: str) -> Command:
    if name == "redis":
        return redis.command()
    return Command([executable(build, PROGRAMS[name]), *ARGUMENTS[name]], ENV)

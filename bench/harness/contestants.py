"""Turn the command line's libraries and settings into contestants."""

import hashlib
import re
import subprocess
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from . import BenchError
from .plan import BASELINE, CONTROL, EARLIER, MODE, PEER, SUBJECT, Contestant

SUBJECT_NAME = "tcalloc"
BUILT_LIBRARY = "src/.libs/libtcalloc.so"
NAMED = r"([\w.+-]+)=(.+)"

# glibc is preloaded like the rest, since Debian links Redis with jemalloc.
KNOWN_PEERS = {
    "jemalloc": "libjemalloc.so.2",
    "glibc": "libc.so.6",
    "mimalloc": "libmimalloc.so.2",
    "gperftools": "libtcmalloc_minimal.so.4",
}


def digest(library: str) -> str:
    return hashlib.sha256(Path(library).read_bytes()).hexdigest()


def contestant(name: str, role: str, library: str) -> Contestant:
    """`library` is a path, or the name of an installed library."""
    path = library
    if not Path(path).exists() and "/" not in library:
        path = subprocess.run(["cc", f"-print-file-name={library}"], capture_output=True,
                              text=True, check=False).stdout.strip()
    if not Path(path).is_file():
        advice = "run make" if role == SUBJECT else "bench/packages.txt lists the packages"
        raise BenchError(f"{name}: there is no library {library} ({advice})")
    path = str(Path(path).resolve())
    return Contestant(name, role, path, digest(path))


def control_for(baseline: Contestant) -> Contestant:
    return replace(baseline, name=f"{baseline.name}-again", role=CONTROL)


def _split(option: str, form: str, pattern: str, text: str) -> tuple[str, ...]:
    match = re.fullmatch(pattern, text)
    if not match:
        raise BenchError(f"{option} takes {form}, not '{text}'")
    return match.groups()


def _require(option: str, name: str, known: list[str]) -> None:
    if name not in known:
        raise BenchError(f"{option}: '{name}' is not one of {', '.join(known)}")


def require_distinct(names: list[str]) -> None:
    for name in names:
        if names.count(name) > 1:
            raise BenchError(f"two contestants are called '{name}'")


def _peer_libraries(args: Namespace, default_peers: list[str]) -> dict[str, str]:
    added = {name: path for name, path in (
        _split("--peer", "NAME=PATH", NAMED, text) for text in args.peer)}
    libraries = KNOWN_PEERS | added
    chosen = default_peers
    if args.peers is not None:
        chosen = [] if args.peers == "none" else args.peers.split(",")
    for name in chosen:
        _require("--peers", name, list(libraries))
    _require("--baseline", args.baseline, list(libraries))
    return {name: libraries[name] for name in [args.baseline, *chosen, *added]}


def _apply_settings(args: Namespace, everyone: list[Contestant]) -> list[Contestant]:
    by_name = {each.name: each for each in everyone}
    for text in args.env:
        name, variable, value = _split("--env", "NAME:VAR=VALUE", r"([^:]+):(\w+)=(.*)", text)
        _require("--env", name, list(by_name))
        by_name[name] = replace(by_name[name], env=by_name[name].env | {variable: value})
    for name in args.own_memcpy:
        _require("--own-memcpy", name, list(by_name))
        by_name[name] = replace(by_name[name], own_memcpy=True)
    return list(by_name.values())


def subject_of(args: Namespace) -> Contestant:
    return contestant(SUBJECT_NAME, SUBJECT, args.subject or str(args.build / BUILT_LIBRARY))


def modes(subject: Contestant, texts: list[str]) -> list[Contestant]:
    pairs = (_split("--mode", "NAME=OPTIONS", NAMED, text) for text in texts)
    return [replace(subject, name=name, role=MODE, env={"TCALLOC_OPTIONS": options})
            for name, options in pairs]


def choose(args: Namespace, default_peers: list[str] | None) -> list[Contestant]:
    """The subject, its modes and releases and, unless `default_peers` is None, the peers."""
    subject = subject_of(args)
    everyone = [subject, *modes(subject, args.mode)]
    earlier = (_split("--earlier", "NAME=PATH", NAMED, text) for text in args.earlier)
    everyone += [contestant(name, EARLIER, library) for name, library in earlier]
    if default_peers is not None:
        everyone += [contestant(name, BASELINE if name == args.baseline else PEER, library)
                     for name, library in _peer_libraries(args, default_peers).items()]
    require_distinct([each.name for each in everyone] + [f"{args.baseline}-again"])
    return _apply_settings(args, everyone)

"""Turn a command line into a plan."""

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from . import BenchError, cliffs, contestants, debugging, footprint, guarding, heaps, loads
from . import overhead, overview, pages, programs, saturation, sharing, speed, variants
from .builds import built
from .plan import ALL_PROGRAMS, BASELINE, LARGE_PROGRAM, SUBJECT, Case, Contestant, Plan

Item = TypeVar("Item")

FULL_WARMUP, FULL_ROUNDS = 3, 25
QUICK_ROUNDS, SHORT_ROUNDS = 3, 6
# The variants' effects are near zero, and need more rounds to show.
VARIANT_ROUNDS = 100


def select(items: Sequence[Item], only: str | None,
           names_of: Callable[[Item], Sequence[str]]) -> list[Item]:
    if only is None:
        return list(items)
    known = list(dict.fromkeys(name for item in items for name in names_of(item)))
    for name in only.split(","):
        if name not in known:
            raise BenchError(f"--only: '{name}' is not one of {', '.join(known)}")
    return [item for item in items if set(names_of(item)) & set(only.split(","))]


def _case_names(case: Case) -> list[str]:
    return [f"{case.group}s", case.family, case.name]


def _with_rounds(args: Namespace, cases: list[Case], full_rounds: int) -> list[Case]:
    usual = QUICK_ROUNDS if args.quick else SHORT_ROUNDS if args.short else full_rounds
    rounds = args.rounds or usual
    warmup = min(FULL_WARMUP, rounds // 8) if args.warmup is None else args.warmup
    return speed.with_rounds(cases, warmup, rounds, args.shared_cpu)


def _is_wanted(args: Namespace, case: Case) -> bool:
    """A large program is slow, and needs packages that nothing else does."""
    if case.group != LARGE_PROGRAM:
        return True
    if args.quick and not args.only:
        return False
    if programs.is_installed(case.name):
        return True
    lack = f"{case.name} needs a package from bench/packages-large.txt"
    if args.only:
        raise BenchError(lack)
    print(f"skipping: {lack}", file=sys.stderr)
    return False


def _speed(args: Namespace) -> Plan:
    everyone = contestants.choose(args, ["glibc"] if args.short else list(contestants.KNOWN_PEERS))
    names = [each.name for each in everyone]
    control = contestants.control_for(next(each for each in everyone if each.role == BASELINE))
    only = "loop,random" if args.short and args.only is None else args.only
    cases = select(speed.timed_cases([*names, control.name]), only, _case_names)
    timed = _with_rounds(args, [case for case in cases if _is_wanted(args, case)], FULL_ROUNDS)
    full_run = not (args.quick or args.short or args.only or args.rounds)
    watched = [case for case in timed
               if full_run or args.pages or (args.check and case.group in ALL_PROGRAMS)]
    cases = timed + pages.cases(watched, names)
    if full_run or args.latency:
        cases += speed.latency_cases(timed, names)
    if full_run:
        ordinary = [recipe for recipe in footprint.recipes(args.build) if not recipe.large]
        cases += footprint.cases(ordinary, names, 1, args.rss_only)
    return Plan("speed", [*everyone, control], cases)


def _cliffs(args: Namespace) -> Plan:
    everyone = contestants.choose(args, [peer for peer, _ in cliffs.TIME_LIMITS.values()])
    cases = cliffs.cases([each.name for each in everyone])
    chosen = select(cases, args.only, lambda case: [case.name])
    return Plan(cliffs.COMMAND, everyone, _with_rounds(args, chosen, cliffs.ROUNDS))


def _heaps(args: Namespace) -> Plan:
    everyone = contestants.choose(args, heaps.PEERS)
    cases = heaps.cases([each.name for each in everyone])
    chosen = select(cases, args.only, lambda case: [case.family, case.name])
    return Plan(heaps.COMMAND, everyone, _with_rounds(args, chosen, heaps.ROUNDS))


def _overview(args: Namespace) -> Plan:
    everyone = contestants.choose(args, ["glibc"])
    names = [each.name for each in everyone]
    timed = [case for case in speed.timed_cases(names) if case.name in overview.TIMED]
    recipes = [each for each in footprint.recipes(args.build) if each.name in overview.WEIGHED]
    changing = [case for case in loads.changing_cases(names) if case.name in overview.WEIGHED]
    return Plan("overview", everyone,
                speed.with_rounds(timed, 0, args.rounds or QUICK_ROUNDS, shared_cpu=False)
                + footprint.cases(recipes, names, 1) + changing)


def _peers_unless_checking(args: Namespace) -> list[Contestant]:
    return contestants.choose(args, None if args.check else list(contestants.KNOWN_PEERS))


def _load_plan(args: Namespace, everyone: list[Contestant], cases: list[Case]) -> Plan:
    """A load is judged by CPU time, so even one with threads can share a CPU."""
    return Plan(args.command, everyone,
                [replace(case, arguments=["--rss-only"] * args.rss_only + case.arguments,
                         rounds=args.rounds or 1, shared_cpu=args.shared_cpu) for case in cases])


def _changing(args: Namespace) -> Plan:
    everyone = _peers_unless_checking(args)
    cases = loads.changing_cases([each.name for each in everyone])
    return _load_plan(args, everyone, select(cases, args.only, lambda case: [case.name]))


def _generated(args: Namespace) -> Plan:
    everyone = contestants.choose(args, list(contestants.KNOWN_PEERS))
    cases = loads.generated_cases([each.name for each in everyone], loads.parse_seeds(args.seeds))
    return _load_plan(args, everyone, cases)


def _footprint_or_stalls(args: Namespace) -> Plan:
    everyone = _peers_unless_checking(args)
    recipes = [recipe for recipe in footprint.recipes(args.build, args.command)
               if args.large or args.only or not recipe.large]
    chosen = select(recipes, args.only, lambda recipe: [recipe.name])
    cases = footprint.cases(chosen, [each.name for each in everyone], args.scale or 1,
                            args.rss_only)
    if not cases:
        raise BenchError("there is too little free memory for any of the cases")
    return Plan(args.command, everyone, cases)


def _variants(args: Namespace) -> Plan:
    chosen = select(variants.VARIANTS, args.only, lambda variant: [variant.name])
    everyone, cases = variants.prepare(args.build, chosen)
    return Plan("variants", everyone, _with_rounds(args, cases, VARIANT_ROUNDS))


def _sharing(args: Namespace) -> Plan:
    name = "sharing"
    # Chosen before the build, so that a wrong name is refused at once.
    cases = select(sharing.cases(), args.only, lambda case: [case.family, case.name])
    subject = (contestants.contestant(name, SUBJECT, args.subject) if args.subject
               else built(args.build, name, SUBJECT, sharing.CONFIGURE))
    everyone = [subject, *contestants.modes(subject, args.mode)]
    names = [each.name for each in everyone]
    return Plan("sharing", everyone, [replace(case, contestants=names) for case in cases])


def _saturation(args: Namespace) -> Plan:
    cases = select(saturation.cases(), args.only, lambda case: [case.family])
    return Plan(saturation.COMMAND, saturation.everyone(args.build), cases)


def _programs_unless_chosen(args: Namespace, everyone: list[Contestant],
                            rounds: int = FULL_ROUNDS) -> list[Case]:
    cases = speed.timed_cases([each.name for each in everyone])
    return _with_rounds(args, select(cases, args.only or "programs", _case_names), rounds)


def _overhead(args: Namespace) -> Plan:
    plain = replace(contestants.subject_of(args), role=BASELINE)
    modes = contestants.modes(plain, args.mode or overhead.DEFAULT_MODES)
    everyone = [plain, *modes, contestants.control_for(plain)]
    return Plan("overhead", everyone, _programs_unless_chosen(args, everyone))


def _guards(args: Namespace) -> Plan:
    everyone = guarding.everyone(args)
    return Plan(guarding.COMMAND, everyone,
                _programs_unless_chosen(args, everyone, guarding.ROUNDS))


def _time_spent(args: Namespace) -> Plan:
    everyone = [contestants.subject_of(args)]
    return Plan("time-spent", everyone,
                [replace(case, ticked=True) for case in _programs_unless_chosen(args, everyone)])


def _debug(args: Namespace) -> Plan:
    return _speed(debugging.with_tools(args))


def _patterns(args: Namespace) -> Plan:
    everyone = debugging.pattern_builds(args.build)
    everyone.append(contestants.control_for(everyone[1]))
    names = [each.name for each in everyone]
    cases = debugging.cycle_cases(names)
    if args.only:
        cases = select(cases + speed.timed_cases(names), args.only, _case_names)
    return Plan("speed", everyone, _with_rounds(args, cases, FULL_ROUNDS))


PLANNERS = {"speed": _speed, "overview": _overview, "footprint": _footprint_or_stalls,
            "stalls": _footprint_or_stalls, "changing": _changing, "generated": _generated,
            "variants": _variants, "sharing": _sharing, "debug": _debug, "patterns": _patterns,
            "overhead": _overhead, "time-spent": _time_spent, guarding.COMMAND: _guards,
            cliffs.COMMAND: _cliffs, heaps.COMMAND: _heaps, saturation.COMMAND: _saturation}

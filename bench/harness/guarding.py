"""What guard=1 costs, beside AddressSanitizer preloaded into the same programs."""

from argparse import Namespace
from dataclasses import replace

from . import compare, contestants
from .plan import BASELINE, PEER, Contestant
from .speed import method_note, rows_with_means
from .store import Results
from .table import Table

COMMAND = "guards"
# The costs are whole factors, which one round shows, and a round takes minutes.
ROUNDS = 1


def everyone(args: Namespace) -> list[Contestant]:
    plain = replace(contestants.subject_of(args), role=BASELINE)
    asan = replace(contestants.contestant("asan", PEER, "libasan.so"), own_memcpy=True,
                   env={"ASAN_OPTIONS": "detect_leaks=0:verify_asan_link_order=0"})
    return [plain, *contestants.modes(plain, ["guard-1=guard=1", *args.mode]), asan]


def _table(results: Results, what: str, field: str, unit: str, per_unit: float) -> Table:
    plain = results.plan.baseline
    names = [name for name in results.plan.names() if name != plain]
    rows = [[label,
             f"{compare.typical(results, cases[0], plain, field) / per_unit:.0f}"
             if len(cases) == 1 else "",
             *(f"{compare.ratio(results, cases, field, name, plain).value:.1f}x" for name in names)]
            for label, cases in rows_with_means(results)]
    return Table(f"{what} over that with no options ({method_note(results)})",
                 ["case", f"{plain} {unit}", *names], rows)


def tables(results: Results) -> list[Table]:
    return [_table(results, "Time", compare.TIME, "ms", 0.001),
            _table(results, "Peak RSS", "peak_kib", "MiB", 1024)]

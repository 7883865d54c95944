"""What an option costs: libtcalloc with it, against libtcalloc without."""

from . import compare
from .plan import CONTROL, MODE
from .speed import method_note, rows_with_means
from .stats import Estimate
from .store import Results
from .table import Table

# The profile's files go to the sample's own directory, and are removed with it.
DEFAULT_MODES = ["profile=profile=heap", "guard-20000=guard=20000", "guard-5000=guard=5000"]


def _added(ratio: Estimate) -> str:
    return f"{ratio.value - 1:.1%} ({ratio.low - 1:.1%} to {ratio.high - 1:.1%})"


def _table(results: Results, what: str, field: str) -> Table:
    plain, names = results.plan.baseline, results.plan.names(MODE, CONTROL)
    return Table(f"{what} added by each mode ({method_note(results)})", ["case", *names],
                 [[label, *(_added(compare.ratio(results, cases, field, name, plain))
                            for name in names)] for label, cases in rows_with_means(results)])


def tables(results: Results) -> list[Table]:
    return [_table(results, "Time", compare.TIME), _table(results, "Peak RSS", "peak_kib")]

"""How much of a case's CPU time is the allocator's, and how much the kernel's."""

from .plan import TIMED, Case
from .store import Results
from .table import Table


def _row(results: Results, case: Case) -> list[str]:
    def total(field: str) -> float:
        return sum(float(each[field]) for each in results.samples(case, results.plan.subject))

    ticks, kernel = total("ticks"), total("kernel_seconds")
    return [case.name, f"{ticks:,.0f}", f"{total('ticks_inside') / ticks:.1%}" if ticks else "-",
            f"{kernel / (kernel + total('user_seconds')):.1%}"]


def table(results: Results) -> Table:
    return Table("Shares of the CPU time", ["case", "ticks", "in the library", "in the kernel"],
                 [_row(results, case) for case in results.measured(*TIMED)])

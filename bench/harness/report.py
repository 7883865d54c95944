"""Every figure, recomputed from a sample file alone."""

from . import cliffs, footprint, guarding, heaps, loads, overhead, overview, saturation, sharing
from . import pages, speed, targets, time_spent, variants
from .plan import CLIFF, HEAP, LOAD, PAGES, TIMED
from .store import Results
from .table import Table

HUGE_PAGES_OFF = "off for every sample's processes"


def _setting(results: Results) -> list[Table]:
    contestants = [[each.name, each.library.rsplit("/", 1)[-1], each.sha256[:12],
                    " ".join(f"{key}={value}" for key, value in each.env.items())]
                   for each in results.plan.contestants]
    details = results.machine | ({} if results.plan.huge_pages else {"huge pages": HUGE_PAGES_OFF})
    return [Table("Machine", ["detail", "value"], [list(pair) for pair in details.items()]),
            Table("Contestants", ["name", "library", "SHA-256", "environment"], contestants)]


def _figures(results: Results, compact: bool, check: bool) -> list[Table]:
    if results.plan.command == "overview":
        return overview.tables(results)
    if results.plan.command == "variants":
        return [variants.table(results)]
    if results.plan.command == "sharing":
        return sharing.tables(results)
    if results.plan.command == saturation.COMMAND:
        return saturation.tables(results)
    if results.plan.command == "overhead":
        return overhead.tables(results)
    if results.plan.command == guarding.COMMAND:
        return guarding.tables(results)
    if results.plan.command == "time-spent":
        return [time_spent.table(results)]
    judgement = [targets.table(results)] if check else []
    if results.plan.group(LOAD):
        return loads.tables(results) + judgement
    if results.plan.group(CLIFF):
        return [cliffs.table(results), *judgement]
    if results.plan.group(HEAP):
        return [heaps.table(results), *judgement]
    if not results.measured(*TIMED):
        return footprint.tables(results, check)
    details = [] if compact else speed.detail_tables(results)
    if not compact or results.measured(PAGES):
        details += [pages.time_table(results), *pages.tables(results)]
    return [speed.speed_table(results, compact), *details, *footprint.tables(results, check),
            *judgement]


def summary(results: Results, check: bool = False) -> str:
    tables = _figures(results, compact=True, check=check)
    note = [] if results.plan.huge_pages else [f"Huge pages were {HUGE_PAGES_OFF}."]
    return "\n\n".join(note + [table.text() for table in tables if table.rows])


def markdown(results: Results, check: bool = False) -> str:
    tables = _setting(results) + _figures(results, compact=False, check=check)
    parts = [table.markdown() for table in tables if table.rows]
    if missing := len(results.pending()):
        parts.insert(0, f"**This run is unfinished: {missing} rounds are missing.**")
    return "\n\n".join(parts)

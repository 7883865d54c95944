"""A heap for each request, beside mimalloc's heaps and jemalloc's arenas."""

from . import compare
from .plan import HEAP, Case
from .speed import method_note
from .store import Results
from .table import Table

COMMAND = "heaps"
PEERS = ["jemalloc", "mimalloc"]
ROUNDS = 6
# What the program reports of a library that has no heaps, and so frees block by block.
NO_INTERFACE = "none"

# A request's name, its blocks, its threads, and the number of requests in all.
REQUESTS = [("small", 200, 1, 2000), ("large", 10_000, 1, 200), ("threaded", 200, 2, 2000)]


def cases(names: list[str]) -> list[Case]:
    """Each request has a new heap, or each thread resets one heap for all of its requests."""
    return [Case(HEAP, f"{name}-{way}", name, "bench/heaps/requests",
                 [f"threads={threads}", f"steps={steps}", f"blocks={blocks}", f"uses={uses}",
                  "min=16", "max=4096"], names, threads)
            for name, blocks, threads, steps in REQUESTS
            for way, uses in (("new", 1), ("reset", steps))]


def interface(results: Results, case: Case, name: str) -> str:
    return str(results.samples(case, name)[0]["interface"])


def table(results: Results) -> Table:
    names, measured = results.plan.names(), results.measured(HEAP)
    rows = [[case.name, *(f"{1000 * compare.typical(results, case, name, compare.TIME):.1f}"
                          for name in names)] for case in measured]
    rows += [["heaps used", *(interface(results, case, name) for name in names)]
             for case in measured[:1]]
    return Table(f"A heap for each request, in ms (medians; {method_note(results, HEAP)})",
                 ["case", *names], rows)

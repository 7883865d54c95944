# SPDX-License-Identifier: LGPL-2.1-or-later
"""Reads a line of JSON statistics and then Prometheus's text, and fails unless they agree."""
import json
import sys

from prometheus_client.parser import text_string_to_metric_families

Key = tuple[str, tuple[tuple[str, str], ...]]

COUNTERS = {"purged_bytes", "refaulted_bytes", "unguarded_blocks", "arena_contended"}
# Printing the first report touches pages.
MOVING = {"resident_bytes", "resident_metadata_bytes"}

stats = json.loads(sys.stdin.readline())
expected: dict[Key, int] = {("build_info", (("version", stats["library"]),)): 1}
for name in ("live cached slab_free dirty clean mapped metadata huge held peak purged refaulted "
             "limit soft_limit").split():
    expected[f"{name}_bytes", ()] = stats[name]
expected["threads", ()] = stats["threads"]
for name in "guarded", "unguarded":
    expected[f"{name}_blocks", ()] = stats[name]
for name, value in stats["footprint"].items():
    prefix = "" if name in ("resident", "address_space") else "resident_"
    expected[f"{prefix}{name}_bytes", ()] = value
for row in stats["classes"]:
    for name in row.keys() - {"size", "fullness"}:
        expected[f"class_{name}", (("size", str(row["size"])),)] = row[name]
for index, row in enumerate(stats["arenas"]):
    for name, value in row.items():
        unit = "_bytes" if name in ("mapped", "used") else ""
        expected[f"arena_{name}{unit}", (("arena", str(index)),)] = value

for family in text_string_to_metric_families(sys.stdin.read()):
    name = family.name.removeprefix("tcalloc_")
    assert family.documentation and family.name != name, family
    assert family.type == ("counter" if name in COUNTERS else "gauge"), family
    for sample in family.samples:
        value = expected.pop((name, tuple(sample.labels.items())))
        assert abs(sample.value - value) <= (65536 if name in MOVING else 0), (sample, value)
assert not expected, f"missing: {expected}"
assert 0 < stats["refaulted"] < stats["purged"]
assert stats["peak"] == stats["held"] + stats["purged"] - stats["refaulted"]

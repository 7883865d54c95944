# SPDX-License-Identifier: LGPL-2.1-or-later
"""Fails unless the JSON on stdin has every member of the stored file, with the same meaning."""
import json
import sys
from pathlib import Path
from typing import Any

# These depend only on what the program has allocated.
SAME_VALUE = {"format", "version", "live", "huge", "threads", "size", "live_blocks", "live_bytes"}


def compare(old: Any, new: Any, name: str) -> None:
    assert type(new) is type(old), name
    if isinstance(old, dict):
        for member, value in old.items():
            compare(value, new[member], member)
    elif isinstance(old, list):
        for old_item, new_item in zip(old, new, strict=True):
            compare(old_item, new_item, name)
    elif name in SAME_VALUE:
        assert new == old, (name, old, new)


compare(json.loads(Path(sys.argv[1]).read_text()), json.load(sys.stdin), "")

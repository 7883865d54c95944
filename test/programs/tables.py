"""Builds and drops containers in several threads, and prints digests of them."""

import hashlib
import json
import random
from concurrent.futures import ThreadPoolExecutor


def build(seed: int) -> dict[str, list[str]]:
    generator = random.Random(seed)
    table: dict[str, list[str]] = {}
    for step in range(40000):
        key = str(generator.randrange(3000))
        table.setdefault(key, []).append("x" * generator.randrange(300))
        if step % 7 == 0:
            del table[key]
    return table


with ThreadPoolExecutor(4) as pool:
    for result in pool.map(build, range(6)):
        text = json.dumps(result, sort_keys=True)
        print(len(json.loads(text)), hashlib.sha256(text.encode()).hexdigest())

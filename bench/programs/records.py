"""Parse, index, group and serialise records, as a data-processing script does."""

import json
import random
import zlib
from collections import defaultdict
from typing import Any


def make_orders(source: random.Random, words: list[str]) -> list[dict[str, Any]]:
    return [
        {
            "id": serial,
            "customer": f"{source.choice(words)}-{serial % 997}",
            "note": " ".join(source.choices(words, k=1 + serial % 9)),
            "lines": [{"item": word, "price": len(word) * 1.25, "count": 1000 + serial}
                      for word in source.choices(words, k=1 + serial % 4)],
        }
        for serial in range(7000)
    ]


def main() -> None:
    source = random.Random(1)
    words = ["".join(source.choices("etaoinshrdlu", k=3 + n % 9)) for n in range(2000)]
    text = json.dumps(make_orders(source, words))
    checksum = 0
    for _ in range(3):
        orders = json.loads(text)
        index: dict[str, list[tuple[int, str]]] = defaultdict(list)
        for order in orders:
            for word in order["note"].split():
                index[word.upper()].append((order["id"], order["customer"].title()))
        lines = sorted((line["item"], line["price"] * line["count"], order["id"])
                       for order in orders for line in order["lines"])
        summary = json.dumps([lines[::20], {word: len(hits) for word, hits in index.items()}])
        checksum = zlib.crc32(summary.encode(), checksum)
    print(checksum)


if __name__ == "__main__":
    main()

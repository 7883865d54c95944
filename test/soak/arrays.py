# SPDX-License-Identifier: LGPL-2.1-or-later
"""arrays.py SECONDS: repeats the same jobs on large arrays. Each must keep its checksum."""
import itertools
import random
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor

import numpy

JOBS = 12


def job(seed):
    chance = random.Random(seed)
    kept = [numpy.arange(1000)] * 3
    checksum = 0
    for _ in range(8):
        length = int(2 ** chance.uniform(14, 25))
        fresh = numpy.zeros(length, numpy.int64)
        assert not fresh.any(), "calloc gave memory that was not zero"
        fresh[::chance.choice([1, 1, 1, 4096])] = seed + 1
        older = kept[chance.randrange(len(kept))]
        fresh[:min(length, len(older))] += older[:length]
        made = fresh * 3 + numpy.arange(length)
        made.resize(int(length * chance.uniform(0.3, 1.5)), refcheck=False)
        kept[chance.randrange(len(kept))] = made
        checksum = zlib.crc32(older, checksum)
    return checksum


def main():
    end = time.monotonic() + int(sys.argv[1])
    first = None
    with ThreadPoolExecutor(3) as pool:
        for turn in itertools.count():
            checksums = list(pool.map(job, range(JOBS)))
            first = first or checksums
            assert checksums == first, f"turn {turn} gave other arrays than the first"
            if time.monotonic() >= end:
                break
    for seed, checksum in enumerate(first):
        print(f"job-{seed} {checksum}")


main()

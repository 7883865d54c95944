"""Arithmetic on large arrays of varying length, in which every operator makes a temporary."""

import importlib
import random

# Not an import statement, so that the type checker gives the same answer without numpy.
numpy = importlib.import_module("numpy")

MIB = 1 << 20


def main() -> None:
    source = random.Random(1)
    for _ in range(6):
        length = int((8 + 120 * source.random()) * MIB) // 8
        times = numpy.arange(length, dtype=numpy.int64)
        signal = (times * 7919) & 1023
        steps = numpy.diff(signal)
        joined = numpy.concatenate([signal, times])
        print(length, int(joined.sum()), int(steps[steps > 0].sum()))
        del times, signal, steps, joined


if __name__ == "__main__":
    main()

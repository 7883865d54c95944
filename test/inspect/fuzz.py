# SPDX-License-Identifier: LGPL-2.1-or-later
"""
fuzz.py COMMAND CORE ADDRESS SEED ROUNDS [SECONDS]: runs the tcalloc command on damaged versions of
a core file. Whatever the damage, it must end by itself, with an answer or a message in plain text.

Most of a core is of no interest to the reader. So the damage goes to the file's headers and notes,
the library's variables, and the words that pointers lead to from those.
"""
import random
import re
import subprocess
import sys
import time
from collections import Counter

from corefile import NOTE, Core

MOST_STEPS = 6
SECONDS_TO_HANG = 120


def nonzero_words(core: Core, start: int, size: int) -> list[int]:
    found = re.compile(rb"[^\0]+").finditer(core.bytes, start, start + size)
    return sorted({match.start() - (match.start() - start) % 8 for match in found})


def starting_places(core: Core) -> list[list[int]]:
    places = [nonzero_words(core, 0, core.headers_end), nonzero_words(core, core.root(), 72)]
    places += [nonzero_words(core, s.offset, s.stored) for s in core.segments if s.kind == NOTE]
    for address, size in core.variables().values():
        if offset := core.offset_of(address):
            # The large ones hold most of the records.
            places += [nonzero_words(core, offset, size)] * size.bit_length()
    return [words for words in places if words]


def choose_word(core: Core, places: list[list[int]], chance: random.Random) -> int:
    offset = chance.choice(chance.choice(places if chance.random() < 0.9 else places[:3]))
    for _ in range(chance.randrange(MOST_STEPS)):
        record = core.offset_of(core.get(offset) & ~7)
        if record is not None and record + 72 < len(core.bytes):
            offset = record + 8 * chance.randrange(8)
    return min(offset, len(core.bytes) - 8)


def bad_value(core: Core, old: int, other: int, chance: random.Random) -> int:
    return chance.choice([
        0, -1, chance.getrandbits(64), chance.getrandbits(chance.randrange(1, 48)),
        old ^ 1 << chance.randrange(64), old + chance.choice([-4096, -8, 1, 8, 64]),
        core.get(other),
    ])


def verdict(arguments: list[str]) -> str:
    done = subprocess.run(arguments, capture_output=True, timeout=SECONDS_TO_HANG, check=False)
    assert done.returncode in (0, 1, 125), (done.returncode, done.stderr)
    assert not re.search(rb"[\0-\t\v-\x1f\x7f]", done.stdout + done.stderr), "a control character"
    assert all(line.startswith(b"tcalloc: ") for line in done.stderr.splitlines()), done.stderr
    assert done.stderr if done.returncode == 125 else done.stdout, "silence"
    return "refused" if done.returncode == 125 else "answered"


def main() -> None:
    command, path, address, seed, rounds, *seconds = sys.argv[1:]
    deadline = time.monotonic() + float(seconds[0] if seconds else "inf")
    core = Core(path)
    places = starting_places(core)
    verdicts: Counter[str] = Counter()
    for number in range(int(seed), int(seed) + int(rounds)):
        chance = random.Random(number)
        saved = []
        for _ in range(chance.choice([1, 4, 16, 64])):
            offset = choose_word(core, places, chance)
            saved.append((offset, core.get(offset)))
            other = choose_word(core, places, chance)
            core.put(offset, bad_value(core, core.get(offset), other, chance))
        action = chance.choice([
            "--stats", "--stats=prometheus", "--types", f"--block={address}", "--holders", "--lost",
            f"--why={address}", "--report=fuzzed.html", "--dump=fuzzed.heap", "--peak=fuzzed.heap",
        ])
        try:
            verdicts[verdict([command, f"--core={path}", action])] += 1
        except (AssertionError, subprocess.TimeoutExpired) as error:
            sys.exit(f"seed {number}, {action}: {error}; {path} is left damaged")
        for offset, word in reversed(saved):
            core.put(offset, word)
        if time.monotonic() > deadline:
            break
    print(dict(verdicts))
    if min(verdicts["answered"], verdicts["refused"]) < verdicts.total() / 20:
        sys.exit("the damage is too light or too heavy to show anything")


main()

"""Reads one of CPython's own objects after it is freed, with many others alive.

With the argument "copy" the read is made by memcpy, and otherwise by the interpreter's own code.
"""

import ctypes
import sys

records = {number: str(number) for number in range(20_000)}
victim = b"x" * (len(records) // 20)
address = id(victim) + 100
del victim
if sys.argv[1:] == ["copy"]:
    ctypes.string_at(address, 64)
else:
    ctypes.c_char.from_address(address).value
print("survived")

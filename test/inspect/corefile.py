# SPDX-License-Identifier: LGPL-2.1-or-later
"""A core file that can be changed in place, by the addresses that the process had."""
import mmap
import struct
from typing import NamedTuple

ROOT_MAGIC = struct.pack("Q", 0x636F6C6C616374F5)
# Offsets in struct tc_root, and the form of struct tc_shown.
ROOT_SELF, ROOT_VERSION, ROOT_LAYOUT, ROOT_SHOWN = 8, 16, 32, 40
SHOWN = struct.Struct("24sQII")
SEGMENT = struct.Struct("IIQQQQQQ")
LOAD, NOTE, WRITABLE = 1, 4, 2


class Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    physical_address: int
    stored: int
    size: int
    alignment: int


class Core:
    def __init__(self, path: str) -> None:
        with open(path, "r+b") as file:
            self.bytes = mmap.mmap(file.fileno(), 0)
        (first,) = struct.unpack_from("Q", self.bytes, 32)
        (count,) = struct.unpack_from("H", self.bytes, 56)
        self.headers_end = first + count * SEGMENT.size
        self.segments = [
            Segment(*fields) for fields in SEGMENT.iter_unpack(self.bytes[first:self.headers_end])
        ]

    def offset_of(self, address: int) -> int | None:
        for segment in self.segments:
            if segment.kind == LOAD and 0 <= address - segment.address < segment.stored:
                return segment.offset + address - segment.address
        return None

    def get(self, offset: int) -> int:
        return struct.unpack_from("Q", self.bytes, offset)[0]

    def put(self, offset: int, word: int) -> None:
        struct.pack_into("Q", self.bytes, offset, word % 2**64)

    def root(self) -> int:
        """The offset of the library's root."""
        at = self.bytes.find(ROOT_MAGIC)
        while at >= 0 and self.offset_of(self.get(at + ROOT_SELF)) != at:
            at = self.bytes.find(ROOT_MAGIC, at + 1)
        assert at >= 0
        return at

    def variables(self) -> dict[str, tuple[int, int]]:
        """The address and size of each variable that the library shows."""
        start = self.offset_of(self.get(self.root() + ROOT_SHOWN))
        table = self.bytes[start:start + SHOWN.size * self.get(self.root() + ROOT_SHOWN + 8)]
        return {
            name.rstrip(b"\0").decode(): (address, size)
            for name, address, size, _ in SHOWN.iter_unpack(table)
        }

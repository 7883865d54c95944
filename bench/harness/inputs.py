"""The seeded input files of the programs that need some. They last as long as the harness runs."""

import json
import random
import tempfile
from functools import cache
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from .builds import step
from .launch import require_program

EVENTS = 7000
BOOKS = 9000
MODULES, FUNCTIONS_EACH = 8, 12


class Draws:
    """Only random() is promised to give the same numbers in every version of Python."""

    def __init__(self) -> None:
        self.source = random.Random(1)

    def below(self, bound: int) -> int:
        return int(self.source.random() * bound)

    def words(self, most: int) -> list[str]:
        """Of a vocabulary in which, as in any text, a few words are common."""
        return [f"w{int(5000 ** self.source.random()):x}" for _ in range(1 + self.below(most))]


@cache
def _directory() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="bench-inputs-")


def _write(name: str, text: str) -> Path:
    path = Path(_directory().name, name)
    path.write_text(text)
    return path


@cache
def events() -> list[Path]:
    """JSON lines, as a web service logs them."""
    draws = Draws()
    return [_write("events.jsonl", "\n".join(json.dumps({
        "id": number,
        "user": {"name": f"user{draws.below(900)}", "region": f"region{draws.below(12)}"},
        "message": " ".join(draws.words(30)),
        "tags": draws.words(4),
        "items": [{"product": name, "count": 1 + draws.below(5), "price": draws.below(9000)}
                  for name in draws.words(5)],
    }) for number in range(EVENTS)))]


@cache
def catalogue() -> list[Path]:
    """An XML document of books, with markup inside their text."""
    draws = Draws()
    root = Element("catalogue")
    for number in range(BOOKS):
        book = SubElement(root, "book", id=f"b{number}", shelf=f"shelf{draws.below(200)}",
                          year=str(1900 + draws.below(120)))
        SubElement(book, "title").text = " ".join(draws.words(6))
        for name in draws.words(3):
            SubElement(book, "author").text = name
        for _ in range(1 + draws.below(3)):
            paragraph = SubElement(book, "para")
            paragraph.text = " ".join(draws.words(40))
            SubElement(paragraph, "cite", book=f"b{draws.below(BOOKS)}").tail = "."
    return [_write("catalogue.xml", tostring(root, encoding="unicode"))]


def _function(draws: Draws, number: int) -> str:
    def statement() -> str:
        field, constant = f"r->f[{draws.below(16)}]", 2 + draws.below(99)
        forms = [f"x = x * {constant} + {field};",
                 f"if (x % {constant} < {field}) {field} ^= x; else x += {constant};",
                 f"for (struct record *p = r; p; p = p->next) p->f[x & 15] += {field};",
                 f"if ({field} > {constant}) x += f{draws.below(MODULES * FUNCTIONS_EACH)}(r, x);"]
        return forms[draws.below(len(forms))]

    body = "\n".join(statement() for _ in range(2 + draws.below(10)))
    return f"unsigned f{number}(struct record *r, unsigned x) {{\n{body}\nreturn x;\n}}\n"


@cache
def bitcode() -> list[Path]:
    """Modules of C functions that call each other, compiled for ThinLTO."""
    draws = Draws()
    numbers = range(MODULES * FUNCTIONS_EACH)
    header = "struct record { struct record *next; unsigned f[16]; };\n" + "".join(
        f"unsigned f{number}(struct record *, unsigned);\n" for number in numbers)
    sources = [_write(f"module{module}.c", header + "".join(
        _function(draws, number) for number in numbers[module::MODULES]))
        for module in range(MODULES)]
    step(sources[0].parent, require_program("clang"), "-O1", "-g", "-fPIC", "-flto=thin", "-c",
         *(each.name for each in sources))
    return [each.with_suffix(".o") for each in sources]

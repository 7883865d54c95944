"""A table, laid out for a terminal or as Markdown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Table:
    title: str
    heading: list[str]
    rows: list[list[str]]

    def text(self) -> str:
        lines = [self.heading, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines)]
        laid_out = ["  ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])])
                    for line in lines]
        return "\n".join([self.title, *(line.rstrip() for line in laid_out)])

    def markdown(self) -> str:
        lines = [self.heading, ["---"] * len(self.heading), *self.rows]
        return "\n".join([f"### {self.title}", "", *(f"| {' | '.join(line)} |" for line in lines)])

"""Prints "NAME OUTCOME" for each test in the JUnit report of CPython's regression suite."""
import sys
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = (child.tag for child in case if child.tag in ("error", "failure", "skipped"))
    return next(tags, "passed")


def main(report: str) -> None:
    for case in ElementTree.parse(report).iter("testcase"):
        print(case.get("name", "unnamed").replace(" ", "_"), outcome(case))


if __name__ == "__main__":
    main(sys.argv[1])

"""The details of the machine that are stored with the samples."""

import os
import platform
import re
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PACKAGE_LISTS = [SOURCE / "bench/packages.txt", SOURCE / "bench/packages-large.txt"]

# The distribution's programs come first, whether ./dev unpacked them or they are installed: a
# version manager's wrapper script would be measured too.
SEARCH_PATH = f"{SOURCE}/build/servers/usr/bin:/usr/bin:/bin:" + os.environ.get("PATH", "")


def _find(path: str, pattern: str) -> str:
    try:
        match = re.search(pattern, Path(path).read_text(), re.MULTILINE)
    except OSError:
        match = None
    return match.group(1) if match else "unknown"


def _ask(*command: str) -> str:
    try:
        answer = subprocess.run(command, capture_output=True, text=True, check=False).stdout
    except OSError:
        answer = ""
    return ", ".join(answer.strip().splitlines()) or "unknown"


def available_mib() -> int:
    """What can be used without swapping, or meeting the control group's limit."""
    available = int(_find("/proc/meminfo", r"^MemAvailable:\s*(\d+)")) >> 10
    limit = _find("/sys/fs/cgroup/memory.max", r"^(\d+)")
    return min(available, int(limit) >> 20) if limit.isdigit() else available


def hardware() -> dict[str, str]:
    """What must stay the same for a run to be resumed."""
    return {
        "processor": _find("/proc/cpuinfo", r"^model name\s*: (.*)"),
        "architecture": platform.machine(),
        "cpus": str(len(os.sched_getaffinity(0))),
        "kernel": platform.release(),
        "huge pages": _find("/sys/kernel/mm/transparent_hugepage/enabled", r"\[(\w+)\]"),
    }


def describe() -> dict[str, str]:
    return {
        **hardware(),
        "memory": _find("/proc/meminfo", r"^MemTotal:\s*(.*)"),
        "system": _find("/etc/os-release", r'^PRETTY_NAME="(.*)"'),
        "libc": " ".join(platform.libc_ver()),
        "packages": _ask("dpkg-query", "-W", "-f=${Package} ${Version}\n",
                         *(name for each in PACKAGE_LISTS for name in each.read_text().split())),
        "redis": _ask("env", f"PATH={SEARCH_PATH}", "redis-server", "--version"),
        "revision": _ask("git", "-C", str(SOURCE), "describe", "--always", "--dirty"),
        "date": _ask("date", "-u", "+%F"),
    }

# SPDX-License-Identifier: LGPL-2.1-or-later
"""terminal.py slowly|tables COMMAND...: runs the tcalloc command on a terminal of 12 rows."""
import fcntl
import os
import pty
import select
import signal
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path

CLEAR = b"\033[H\033[J"


def read_some(terminal: int) -> bytes:
    try:
        return os.read(terminal, 1 << 16)
    except OSError:
        return b""


def slowly(command: subprocess.Popen, terminal: int) -> None:
    """Lets the reader run only in short bursts until something is printed, and prints all."""
    children = Path(f"/proc/{command.pid}/task/{command.pid}/children")
    while not select.select([terminal], [], [], 0)[0]:
        for reader in map(int, children.read_text().split()):
            os.kill(reader, signal.SIGSTOP)
            select.select([terminal], [], [], 0.05)
            os.kill(reader, signal.SIGCONT)
        time.sleep(0.001)
    while more := read_some(terminal):
        sys.stdout.buffer.write(more)


def tables(command: subprocess.Popen, terminal: int) -> None:
    """Prints how many lines each of the first two screens has."""
    text = b""
    while text.count(CLEAR) < 3 and (more := read_some(terminal)):
        text += more
    command.terminate()
    print(*(screen.count(b"\n") for screen in text.split(CLEAR)[1:3]))


def main() -> None:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 12, 80, 0, 0))
    with subprocess.Popen(sys.argv[2:], stdout=theirs, stderr=theirs) as command:
        os.close(theirs)
        {"slowly": slowly, "tables": tables}[sys.argv[1]](command, ours)


main()

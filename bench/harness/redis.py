"""Redis on loopback, under a fixed, pipelined mix of commands whose replies are the checksum."""

import random
import socket
import subprocess
import time
import zlib
from functools import cache, partial
from pathlib import Path

from .launch import Command, ProcessFailed
from .plan import Sample

LOOPBACK = "127.0.0.1"
BATCHES = 200
BATCH_COMMANDS = 1000
KEYS = 40_000
PATIENCE_SECONDS = 120
BATCH_END = "end-of-batch"


def _encode(*words: str) -> bytes:
    return (f"*{len(words)}\r\n" + "".join(f"${len(w)}\r\n{w}\r\n" for w in words)).encode()


def _random_command(source: random.Random) -> bytes:
    key = int(source.random() * KEYS)
    value = "v" * int(8 * 64 ** source.random())
    field = f"field{int(source.random() * 50)}"
    commands = [
        ("SET", f"text:{key}", value),
        ("SET", f"text:{key}", value),
        ("GET", f"text:{key}"),
        ("APPEND", f"text:{key}", value),
        ("DEL", f"text:{key}"),
        ("HSET", f"hash:{key // 8}", field, value),
        ("LPUSH", f"list:{key // 16}", value, field),
        ("RPOP", f"list:{key // 16}"),
        ("SADD", f"set:{key // 8}", field),
        ("ZADD", f"rank:{key % 20}", str(len(value)), f"member{key}"),
    ]
    return _encode(*commands[int(source.random() * len(commands))])


@cache
def _batches() -> list[bytes]:
    source = random.Random(1)
    batches = [b"".join(_random_command(source) for _ in range(BATCH_COMMANDS))
               for _ in range(BATCHES)]
    batches.append(_encode("DBSIZE") + _encode("FLUSHALL", "SYNC"))
    return [batch + _encode("ECHO", BATCH_END) for batch in batches]


def _await_ready(server: subprocess.Popen[bytes], log: Path) -> None:
    """Only our server's own log shows that the port is its and not another program's."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while "Ready to accept connections" not in log.read_text():
        if server.poll() is not None or time.monotonic() > deadline:
            raise ProcessFailed(f"redis-server did not start\n{log.read_text()[-2000:]}")
        time.sleep(0.002)


def _exchange(connection: socket.socket, batch: bytes) -> bytes:
    connection.sendall(batch)
    replies = b""
    while not replies.endswith(f"{BATCH_END}\r\n".encode()):
        received = connection.recv(1 << 17)
        if not received:
            raise ConnectionError("it closed the connection")
        replies += received
    return replies


def _drive(port: int, batches: list[bytes], server: subprocess.Popen[bytes], log: Path) -> Sample:
    _await_ready(server, log)
    checksum = 0
    try:
        with socket.create_connection((LOOPBACK, port), PATIENCE_SECONDS) as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            start = time.perf_counter()
            for batch in batches:
                checksum = zlib.crc32(_exchange(connection, batch), checksum)
            seconds = time.perf_counter() - start
            connection.sendall(_encode("SHUTDOWN", "NOSAVE"))
    except OSError as error:
        raise ProcessFailed(f"redis-server failed: {error}\n{log.read_text()[-2000:]}") from error
    return {"seconds": seconds, "checksum": f"{checksum:x}"}


def command() -> Command:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        port = probe.getsockname()[1]
    return Command(["redis-server", "--bind", LOOPBACK, "--port", str(port), "--save", ""],
                   client=partial(_drive, port, _batches()))

"""The benchmark harness behind bench/run."""


class BenchError(Exception):
    """A failure that is reported as one message, without a traceback."""

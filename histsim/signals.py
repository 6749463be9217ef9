"""What happens on Ctrl-C, on SIGTERM and when the terminal closes."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_STOPS = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]


@contextmanager
def handled_by(handler: Any) -> Iterator[None]:
    """Give these signals to ``handler`` for a while, but for those that ``nohup`` has muted."""
    stops = _STOPS if threading.current_thread() is threading.main_thread() else []
    heeded = [stop for stop in stops if signal.getsignal(stop) not in (signal.SIG_IGN, None)]
    earlier = {stop: signal.signal(stop, handler) for stop in heeded}
    try:
        yield
    finally:
        for stop, previous in earlier.items():
            signal.signal(stop, previous)


@contextmanager
def postponed() -> Iterator[None]:
    """Finish a short piece of work before a signal takes effect."""
    caught: list[int] = []
    try:
        with handled_by(lambda number, _: caught.append(number)):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])


def unwind(number: int, _frame: object) -> None:
    """A handler that exits through every ``finally``, which no second signal can cut short."""
    for stop in _STOPS:
        if signal.getsignal(stop) is unwind:
            signal.signal(stop, lambda *_: None)
    raise SystemExit(128 + number)

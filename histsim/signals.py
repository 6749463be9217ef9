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
def postponed(interrupt: bool = False) -> Iterator[None]:
    """Let a signal take effect only after the block.

    With ``interrupt`` the first one cuts the block short, and no second one its cleaning up.
    """
    caught: list[int] = []

    def catch(number: int, _frame: object) -> None:
        caught.append(number)
        if interrupt and len(caught) == 1:
            raise KeyboardInterrupt

    try:
        with handled_by(catch):
            yield
    finally:
        if caught:
            signal.raise_signal(caught[0])

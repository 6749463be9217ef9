"""Two routes to a UCI data set, and a time limit for either."""

import io
from collections.abc import Callable
from concurrent.futures import Future
from threading import Thread
from typing import Any
from zipfile import ZipFile

import pandas as pd

ARCHIVE = "https://archive.ics.uci.edu/static/public"
TIME_LIMIT_SECONDS = 30.0


def archive_url(entry: dict[str, Any]) -> str:
    return f"{ARCHIVE}/{entry['uci_id']}/{entry['archive']}"


def through_ucimlrepo(entry: dict[str, Any]) -> pd.DataFrame:
    from ucimlrepo import fetch_ucirepo

    data = fetch_ucirepo(id=entry["uci_id"]).data
    return pd.concat([data.features, data.targets], axis=1)


def from_archive(entry: dict[str, Any]) -> io.BytesIO:
    """The set's own file, out of UCI's zip archive."""
    from pooch import HTTPDownloader

    archive = io.BytesIO()
    HTTPDownloader(timeout=TIME_LIMIT_SECONDS)(archive_url(entry), archive, None)
    return io.BytesIO(ZipFile(archive).read(entry["file"]))


def within_time_limit(fetch: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """ucimlrepo has no timeout, and a socket's own never ends a server that trickles."""
    outcome: Future[pd.DataFrame] = Future()

    def work() -> None:
        try:
            outcome.set_result(fetch())
        except Exception as error:
            outcome.set_exception(error)

    # A daemon, unlike an executor's thread, does not keep Python from exiting.
    thread = Thread(target=work, daemon=True)
    thread.start()
    thread.join(TIME_LIMIT_SECONDS)
    if not outcome.done():
        raise TimeoutError(f"no answer within {TIME_LIMIT_SECONDS:g} seconds")
    return outcome.result()

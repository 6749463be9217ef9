"""Two routes to a UCI data set, and a time limit for either."""

import io
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any
from zipfile import ZipFile

import pandas as pd
from tenacity import retry, stop_after_attempt, wait_exponential

ARCHIVE = "https://archive.ics.uci.edu/static/public"
TIME_LIMIT_SECONDS = 30.0


def archive_url(entry: dict[str, Any]) -> str:
    return f"{ARCHIVE}/{entry['uci_id']}/{entry['archive']}"


def through_ucimlrepo(entry: dict[str, Any]) -> pd.DataFrame:
    from ucimlrepo import fetch_ucirepo

    data = fetch_ucirepo(id=entry["uci_id"]).data
    return pd.concat([data.features, data.targets], axis=1)


@retry(stop=stop_after_attempt(4), wait=wait_exponential(0.5), reraise=True)
def from_archive(entry: dict[str, Any]) -> io.BytesIO:
    """The set's own file, out of UCI's zip archive. UCI's server often fails for a moment."""
    import requests

    try:
        answer = requests.get(archive_url(entry), timeout=TIME_LIMIT_SECONDS)
    except requests.exceptions.SSLError:
        raise ConnectionError("UCI's certificate could not be verified") from None
    except requests.RequestException:
        raise ConnectionError("the connection to UCI failed") from None
    if not answer.ok:
        raise ConnectionError(f"UCI answered with error {answer.status_code}")
    return unzipped(io.BytesIO(answer.content), entry)


def unzipped(archive: Path | io.BytesIO, entry: dict[str, Any]) -> io.BytesIO:
    with ZipFile(archive) as opened:
        return io.BytesIO(opened.read(entry["file"]))


def within_time_limit(fetch: Callable[[dict[str, Any]], Any], entry: dict[str, Any]) -> Any:
    """ucimlrepo has no timeout, and a socket's own never ends a server that trickles."""
    outcome: Future[Any] = Future()

    def work() -> None:
        try:
            outcome.set_result(fetch(entry))
        except Exception as error:
            outcome.set_exception(error)

    # A daemon, unlike an executor's thread, does not keep Python from exiting.
    thread = Thread(target=work, daemon=True)
    thread.start()
    thread.join(TIME_LIMIT_SECONDS)
    if not outcome.done():
        raise TimeoutError(f"no answer within {TIME_LIMIT_SECONDS:g} seconds")
    return outcome.result()

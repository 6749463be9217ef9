"""Two routes to a UCI data set."""

import io
from multiprocessing.pool import ThreadPool
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZipFile

import pandas as pd
from tenacity import retry, stop_after_attempt, wait_exponential

ARCHIVE = "https://archive.ics.uci.edu/static/public"
SILENCE_SECONDS = 15.0


def archive_url(entry: dict[str, Any]) -> str:
    return f"{ARCHIVE}/{entry['uci_id']}/{entry['archive']}"


def through_ucimlrepo(entry: dict[str, Any]) -> pd.DataFrame:
    """ucimlrepo has no timeout and shows no progress, so a slow transfer is left to the archive."""
    from ucimlrepo import fetch_ucirepo

    with ThreadPool(1) as pool:  # unlike an executor's, its thread lets Python exit
        fetching = pool.apply_async(fetch_ucirepo, (), {"id": entry["uci_id"]})
        data = fetching.get(SILENCE_SECONDS).data
    return pd.concat([data.features, data.targets], axis=1)


@retry(stop=stop_after_attempt(4), wait=wait_exponential(0.5), reraise=True)
def from_archive(entry: dict[str, Any]) -> io.BytesIO:
    """The set's own file from UCI's zip archive, however long it takes while bytes arrive."""
    import requests

    try:
        answer = requests.get(archive_url(entry), timeout=SILENCE_SECONDS)
    except requests.exceptions.SSLError:
        raise ConnectionError("UCI's certificate could not be verified") from None
    except requests.RequestException:
        raise ConnectionError("the connection to UCI failed or fell silent") from None
    if not answer.ok:
        raise ConnectionError(f"UCI answered with error {answer.status_code}")
    return unzipped(io.BytesIO(answer.content), entry)


def unzipped(archive: Path | io.BytesIO, entry: dict[str, Any]) -> io.BytesIO:
    """The set's own file, in whichever folder of the archive it lies."""
    with ZipFile(archive) as opened:
        found = [name for name in opened.namelist() if PurePosixPath(name).name == entry["file"]]
        if not found:
            raise ValueError(f"it holds no {entry['file']}")
        return io.BytesIO(opened.read(min(found, key=len)))

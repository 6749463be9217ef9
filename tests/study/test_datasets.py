import io
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
import ucimlrepo.fetch

from histsim.study import datasets, downloads

TABLE = pd.DataFrame({"x": [1.5, 2.5], "y": ["a", "b"]})
API, CSV, ZIP = "/api?id=1", "/data.csv", "/1/toy.zip"


def zipped(text, name="toy.data"):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


@pytest.fixture
def uci(monkeypatch, tmp_path):
    """A stand-in for UCI on loopback that serves one small set; None is a page that hangs."""
    release = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.asked.append(self.path)
            page = server.pages.get(self.path, b"")
            if server.failures:
                self.send_error(server.failures.pop())
                return
            if page is None:
                release.wait(20)
                return
            self.send_response(200 if page else 404)
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    base = f"http://127.0.0.1:{server.server_port}"
    variables = [{"name": "X", "role": "Feature"}, {"name": "Y", "role": "Target"}]
    about = {"name": "Toy", "data_url": base + CSV, "variables": variables}
    about |= {"additional_info": None, "intro_paper": None}
    server.asked, server.failures = [], []
    server.pages = {
        API: json.dumps({"status": 200, "data": about}).encode(),
        CSV: b"Y,X\na,1.5\nb,2.5\n",
        ZIP: zipped("7,1.50,a\r\n8,2.50,b\r\n"),
    }
    entry = {"uci_id": 1, "archive": "toy.zip", "file": "toy.data", "layout": {"order": [1, 2]}}
    entry |= {"columns": ["x", "y"], "sha256": datasets.checksum(TABLE)}
    monkeypatch.setitem(datasets.CATALOGUE, "toy", entry)
    monkeypatch.setattr(downloads, "ARCHIVE", base)
    monkeypatch.setattr(ucimlrepo.fetch, "API_BASE_URL", base + "/api")
    monkeypatch.setattr(downloads.from_archive.retry, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HISTSIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HISTSIM_DATA", str(tmp_path))
    monkeypatch.delenv("HISTSIM_OFFLINE")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    release.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", datasets.PAPER_SETS)
def test_loads_the_tables_that_the_paper_used(shared, monkeypatch, name):
    monkeypatch.setenv("HISTSIM_DATA", str(shared / "data/uci"))
    expected = pd.read_csv(shared / f"data/tables/{name}.csv")
    pd.testing.assert_frame_equal(datasets.load(name), expected, rtol=1e-14, atol=0)


def test_downloads_through_ucimlrepo_once(uci):
    for _ in range(2):
        pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    assert uci.asked == [API, CSV]


@pytest.mark.parametrize(
    "fault", [{API: b""}, {API: b"<html>"}, {CSV: b"Y,X\na,1.5\nb,2.6\n"}, {API: None}]
)
def test_any_failure_or_mismatch_leads_to_the_archive(uci, monkeypatch, fault):
    monkeypatch.setattr(downloads, "SILENCE_SECONDS", 3)
    uci.pages |= fault
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    assert uci.asked[-1] == ZIP


@pytest.mark.parametrize(
    ("archive", "cause"),
    [(b"", "404"), (b"PK broken", "zip file"), (zipped("7,1.5,a\n"), "checksum")],
)
def test_a_damaged_download_is_named_and_not_kept(uci, archive, cause):
    uci.pages |= {API: b"", ZIP: archive}
    with pytest.raises(datasets.DataUnavailableError, match=f"(?s){cause}.*HISTSIM_DATA.*toy.zip"):
        datasets.load("toy")
    assert cause in datasets.gather(["toy", "iris"])[1]["toy"]
    assert not datasets.cache_folder().exists()


def test_a_passing_fault_of_the_server_is_outlasted(uci):
    uci.failures = [502, 503, 502]
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    assert uci.asked == [API, ZIP, ZIP, ZIP]


def test_a_lasting_fault_gets_a_short_message(uci):
    uci.failures = [502] * 9
    with pytest.raises(datasets.DataUnavailableError) as error:
        datasets.load("toy")
    first, _, address = str(error.value).splitlines()
    assert first == "Missing data: toy (UCI answered with error 502)." and address.endswith(ZIP)


@pytest.mark.parametrize(
    ("archive", "failures", "advice"),
    [
        (zipped("7,1.5,a\n"), [], "checksum.*again will not help. Get an earlier copy"),
        (zipped("7,1.5,a\n", "other.data"), [], "holds no toy.data.*an earlier copy"),
        (zipped("one column"), [], "an earlier copy"),
        (b"", [502] * 5, "error 502.*try again later"),
        (b"", [], "error 404.*Look for each of these files"),
    ],
    ids=["checksum", "no such file", "another layout", "502", "404"],
)
def test_where_a_browser_would_fail_too_the_advice_works(uci, tmp_path, archive, failures, advice):
    uci.pages, uci.failures = {ZIP: archive}, list(failures)
    with pytest.raises(datasets.DataUnavailableError, match=f"(?s){advice}.*toy.data, of") as error:
        datasets.load("toy")
    assert "Download these" not in str(error.value)
    (tmp_path / "toy.data").write_text("7,1.5,a\n8,2.5,b\n")
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)


@pytest.mark.parametrize(("archive", "failures"), [(b"<html>Log in", []), (b"", [403] * 5)])
def test_a_program_that_is_kept_out_advises_a_browser(uci, archive, failures):
    uci.pages, uci.failures = {ZIP: archive}, list(failures)
    with pytest.raises(datasets.DataUnavailableError, match="Download these"):
        datasets.load("toy")


@pytest.mark.parametrize("route", ["downloaded", "supplied", "unzipped"])
def test_the_file_may_lie_in_a_folder_of_the_archive(uci, tmp_path, route):
    archive = zipped("7,1.5,a\n8,2.5,b\n", "Toy data/toy.data")
    uci.pages = {ZIP: archive} if route == "downloaded" else {}
    if route == "supplied":
        (tmp_path / "toy.zip").write_bytes(archive)
    if route == "unzipped":
        zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / "toy")
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)


def test_a_set_marked_archive_only_is_not_asked_of_ucimlrepo(uci):
    assert datasets.CATALOGUE["cardiotocography"]["archive_only"]
    datasets.CATALOGUE["toy"]["archive_only"] = True
    datasets.load("toy")
    assert uci.asked == [ZIP]


def test_an_unopened_archive_may_be_supplied(uci, tmp_path, monkeypatch):
    monkeypatch.setenv("HISTSIM_OFFLINE", "1")
    (tmp_path / "toy.zip").write_bytes(uci.pages[ZIP])
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    (tmp_path / "toy.zip").write_bytes(uci.pages[ZIP][:20])
    with pytest.raises(datasets.DataUnavailableError, match=r"toy\.zip is not the toy data set"):
        datasets.load("toy")
    assert uci.asked == []


def test_a_damaged_cache_entry_is_refused(uci):
    datasets.load("toy")
    (datasets.cache_folder() / "toy.csv").write_text("x,y\n1.5,a\n")
    with pytest.raises(ValueError, match=r"toy\.csv.*checksum.*Delete"):
        datasets.load("toy")


def test_a_supplied_file_is_checked_and_nothing_is_downloaded(uci, tmp_path):
    (tmp_path / "toy.data").write_text("7,1.5,a\n8,2.5,b\n")
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    assert uci.asked == []


def test_another_file_of_the_same_name_is_passed_over(uci, tmp_path):
    (tmp_path / "toy.data").write_bytes(b"\xff\x00")
    (tmp_path / "toy").mkdir()
    (tmp_path / "toy" / "toy.data").write_text("7,1.5,a\n8,2.5,b\n")
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    assert uci.asked == []
    (tmp_path / "toy" / "toy.data").unlink()
    pd.testing.assert_frame_equal(datasets.load("toy"), TABLE)
    assert uci.asked == [API, CSV]


def test_the_wider_sets_follow_their_rule_and_are_small():
    assert len(datasets.WIDER_SETS) >= 20
    assert sum(datasets.path(name).stat().st_size for name in datasets.WIDER_SETS) < 2_000_000
    for table in map(datasets.load, datasets.WIDER_SETS):
        measured = table.iloc[:, :-1].select_dtypes("number").nunique() > 10
        assert 100 <= len(table) <= 1_000 and table.shape[1] <= 61 and measured.sum() >= 3
        assert datasets.about(table).keys() >= {"title", "credit", "doi", "licence"}


def test_offline_forbids_downloads(uci, monkeypatch):
    monkeypatch.setenv("HISTSIM_OFFLINE", "1")
    assert list(datasets.gather(["toy", "iris"])[0]) == ["iris"]
    assert uci.asked == []


def test_an_unknown_name_lists_the_known():
    with pytest.raises(ValueError, match="wireless"):
        datasets.load("wifi")

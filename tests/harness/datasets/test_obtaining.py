import bz2
import gzip
import hashlib
import io
import tarfile
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fimibench.datasets import CatalogEntry, DatasetUnavailable, get_entry, locate, obtain
from fimine import InputError

TEXT = b"1 2 3\n1 2\n2 4 5 6\n"
TOY = CatalogEntry(
    name="toy",
    kind="itemsets",
    file="toy.dat",
    shape={"rows": 3, "items": 6, "mean_length": 3.0},
    credit="Made for this test",
    terms="Cite nobody.",
    family="synthetic",
)
PINNED = replace(TOY, sha256=hashlib.sha256(TEXT).hexdigest(), pinned=True)
ROWS = [[1, 2, 3], [1, 2], [2, 4, 5, 6]]
PAIRS = b"".join(b"%d\t%d\n" % (number, item) for number, row in enumerate(ROWS) for item in row)
PAIRED = replace(get_entry("BMS-POS"), shape=TOY.shape, url=None)


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("FIMIBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("FIMIBENCH_DATA", raising=False)
    return tmp_path / "cache" / "datasets"


@pytest.fixture
def serve(monkeypatch):
    """Serve bytes on loopback, and return an entry whose address they are."""
    files = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body, length, encoding = files[self.path]
            self.send_response(404 if body is None else 200)
            self.send_header("Content-Length", str(length))
            if encoding:
                self.send_header("Content-Encoding", encoding)
            self.end_headers()
            self.wfile.write(body or b"")

        def log_message(self, *_):
            pass

    def publish(entry, name, body, promised=0, encoding=None):
        files[f"/{name}"] = body, promised or len(body or b""), encoding
        return replace(entry, url=f"http://127.0.0.1:{server.server_port}/{name}")

    monkeypatch.setenv("FIMIBENCH_OFFLINE", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield publish
        server.shutdown()


def put(path, content=TEXT):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def tarred(name, content):
    buffer, member = io.BytesIO(), tarfile.TarInfo(name)
    member.size = len(content)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def test_the_option_is_searched_before_the_variable_and_the_cache(tmp_path, cache, monkeypatch):
    monkeypatch.setenv("FIMIBENCH_DATA", str(tmp_path / "variable"))
    assert locate(TOY, tmp_path / "option") is None
    for folder in (cache, tmp_path / "variable" / "sub", tmp_path / "option" / "a" / "b"):
        assert put(folder / "toy.dat") == obtain(PINNED, tmp_path / "option")


def test_a_compressed_copy_is_found(tmp_path):
    assert put(tmp_path / "toy.dat.gz", gzip.compress(TEXT)) == obtain(PINNED, tmp_path)


def test_a_copy_saved_another_way_is_used_with_a_notice(tmp_path, caplog):
    assert put(tmp_path / "toy.dat", TEXT.replace(b"\n", b" \r\n")) == obtain(PINNED, tmp_path)
    assert "not the published file" in caplog.text


def test_different_data_under_a_catalog_name_is_refused(tmp_path):
    put(tmp_path / "toy.dat", TEXT + b"1 2 3\n")
    with pytest.raises(InputError, match="rows is 4, not 3") as caught:
        obtain(PINNED, tmp_path)
    assert not isinstance(caught.value, DatasetUnavailable)


def test_a_generated_entry_is_made_and_never_taken_from_the_users_files(tmp_path, cache):
    entry = replace(get_entry("T10I5N1KP5KC0.25D200K"), name="T5I2P10D50")
    put(tmp_path / "mine" / entry.file)
    assert obtain(entry, tmp_path / "mine") == cache / entry.file
    assert len((cache / entry.file).read_text().splitlines()) == 50


def test_offline_nothing_is_fetched_and_the_message_says_where_to_put_it(serve, monkeypatch):
    entry = serve(PINNED, "toy.dat", TEXT)
    monkeypatch.setenv("FIMIBENCH_OFFLINE", "1")
    with pytest.raises(DatasetUnavailable, match=r"Put toy\.dat \(from http.*FIMIBENCH_DATA"):
        obtain(entry)


@pytest.mark.parametrize("entry", [TOY, PINNED], ids=["by shape", "by hash"])
@pytest.mark.parametrize(
    ("name", "member", "body"),
    [
        ("toy.dat", None, TEXT),
        ("toy.dat.gz", None, gzip.compress(TEXT)),
        ("toy.dat.bz2", None, bz2.compress(TEXT)),
        ("all.tar.gz", "toy/toy.dat", tarred("toy/toy.dat", TEXT)),
        ("all.zip", "a/toy.dat.gz", zipped("a/toy.dat.gz", gzip.compress(TEXT))),
        ("toy.dat", None, gzip.compress(TEXT)),
        ("toy.dat.gz", None, TEXT),
        ("get?id=7", "toy.dat", zipped("toy.dat", TEXT)),
    ],
    ids=["plain", "gzip", "bzip2", "tar", "zip", "gzip as dat", "text as gz", "unnamed zip"],
)
def test_a_download_is_unpacked_into_the_cache(serve, cache, entry, name, member, body):
    path = obtain(serve(replace(entry, member=member), name, body))
    assert path.read_bytes() == TEXT
    assert list(cache.iterdir()) == [path]


@pytest.mark.parametrize("name", ["toy.dat", "toy.dat.gz"])
def test_a_download_that_http_has_decompressed_is_not_decompressed_again(serve, name):
    assert obtain(serve(PINNED, name, gzip.compress(TEXT), encoding="gzip")).read_bytes() == TEXT


@pytest.mark.parametrize("body", [None, b"<html>Moved</html>"], ids=["absent", "a page"])
def test_a_mirror_is_tried_when_the_first_address_fails(serve, body):
    mirror = serve(PINNED, "mirror/toy.dat", gzip.compress(TEXT)).url
    entry = replace(serve(PINNED, "toy.dat", body), mirrors=[mirror])
    assert obtain(entry).read_bytes() == TEXT


def test_the_failure_of_every_address_is_reported(serve, cache):
    mirror = serve(PINNED, "mirror/toy.dat", TEXT + b"7\n").url
    with pytest.raises(DatasetUnavailable, match=r"at 127.*HTTP 404.*; at 127.*SHA-256"):
        obtain(replace(serve(PINNED, "toy.dat", None), mirrors=[mirror]))
    assert list(cache.iterdir()) == []


def rows_of(path):
    return [sorted(map(int, line.split())) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_a_download_of_pairs_becomes_a_line_for_each_transaction(serve, cache, line_end):
    archive = zipped(PAIRED.member, gzip.compress(PAIRS.replace(b"\n", line_end)))
    entry = serve(PAIRED, "cup.zip", archive)
    assert rows_of(obtain(entry)) == ROWS
    assert list(cache.iterdir()) == [obtain(entry)]


def test_a_copy_of_pairs_is_converted_into_the_cache_and_left_as_it_is(tmp_path, cache):
    copy = put(tmp_path / "mine" / "BMS-POS.dat.gz", gzip.compress(PAIRS))
    assert rows_of(obtain(PAIRED, copy.parent)) == ROWS
    assert gzip.decompress(copy.read_bytes()) == PAIRS
    converted = put(tmp_path / "other" / "BMS-POS.dat")
    assert obtain(PAIRED, converted.parent) == converted


def test_different_pairs_are_refused_and_not_cached(tmp_path, cache):
    copy = put(tmp_path / "mine" / "BMS-POS.dat", PAIRS + b"9\t1\n")
    with pytest.raises(InputError, match="rows is 4, not 3"):
        obtain(PAIRED, copy.parent)
    assert list(cache.iterdir()) == []


def test_terms_are_shown_on_the_first_fetch_only(serve, caplog):
    entry = serve(PINNED, "toy.dat", TEXT)
    assert obtain(entry) == obtain(entry)
    assert caplog.text.count("Cite nobody.") == 1


@pytest.mark.parametrize(
    ("entry", "name", "body", "promised", "cause"),
    [
        (TOY, "toy.dat", None, 0, "HTTP 404"),
        (TOY, "toy.dat", TEXT[:-1], len(TEXT), "download failed"),
        (TOY, "toy.dat", TEXT[:10], 0, "rows is 2, not 3"),
        (TOY, "toy.dat", b"<html>Sign in</html>", 0, "HTML"),
        (PINNED, "toy.dat", TEXT.replace(b"6", b"7"), 0, "SHA-256"),
        (TOY, "toy.dat.gz", gzip.compress(TEXT)[:-9], 0, "cannot be unpacked"),
        (replace(TOY, member="toy.dat"), "all.zip", zipped("other", TEXT), 0, "cannot be unpacked"),
    ],
    ids=["absent", "cut off", "short", "a page", "corrupt", "cut archive", "no member"],
)
def test_a_bad_download_leaves_nothing_behind(serve, cache, entry, name, body, promised, cause):
    with pytest.raises(DatasetUnavailable, match=cause):
        obtain(serve(entry, name, body, promised))
    assert list(cache.iterdir()) == []

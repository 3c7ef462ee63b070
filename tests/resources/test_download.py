import hashlib
import io
import shutil
import threading
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.resources.catalogue import CATALOGUE, RemoteFile, Resource, downloaded_files
from lexigraft.resources.download import _checksum

CONTENT = b"a b 1\nb c 2\nc d 3\nd e 4\ne f 5\n"


@pytest.fixture
def offer(write, tmp_path, monkeypatch):
    """Serves a zipped benchmark on loopback, and returns a function that enters it in the catalogue."""
    shutil.make_archive(tmp_path / "site" / "pairs", "zip", write("source/inner/pairs.txt", CONTENT).parents[1])
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site"))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda seconds: None))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def offer(name, path="pairs.zip", content=CONTENT):
        file = RemoteFile(
            "pairs.txt", f"http://127.0.0.1:{server.server_port}/{path}", hashlib.sha256(content).hexdigest()
        )
        monkeypatch.setitem(CATALOGUE, name, Resource("invented", "similarity", (file,)))

    yield offer
    server.shutdown()
    server.server_close()


def test_a_download_is_kept_and_joins_the_default_tasks(offer, tmp_path):
    offer("sample")
    assert (lexigraft.download("sample")["sample"] / "pairs.txt").read_bytes() == CONTENT
    shutil.rmtree(tmp_path / "site")
    lexigraft.download("sample")
    assert "pairs" in {row.dataset for row in lexigraft.evaluate(random_vectors("a b c d e f"), tasks=["similarity"])}


@pytest.mark.parametrize(("fault", "message"), [({"content": b"other"}, "checksum"), ({"path": "gone.zip"}, "404")])
def test_a_bad_download_is_not_kept_and_does_not_cost_the_rest(offer, fault, message):
    offer("bad", **fault)
    offer("good")
    with pytest.raises(LexigraftError, match=message):
        lexigraft.download(["bad", "good"])
    assert downloaded_files("good")
    assert not downloaded_files("bad")


def test_a_passing_failure_is_tried_again(offer, monkeypatch):
    serve, statuses = SimpleHTTPRequestHandler.do_GET, [503, 503]
    monkeypatch.setattr(
        SimpleHTTPRequestHandler,
        "do_GET",
        lambda handler: handler.send_error(statuses.pop()) if statuses else serve(handler),
    )
    offer("sample")
    lexigraft.download("sample")
    assert downloaded_files("sample")
    assert not statuses


def test_what_arrived_of_a_benchmark_is_used(offer, monkeypatch):
    offer("sample")
    (good,) = CATALOGUE["sample"].files
    dead = replace(good, name="other.txt", url=good.url + ".gone")
    monkeypatch.setitem(CATALOGUE, "sample", Resource("invented", "similarity", (dead, good)))
    with pytest.raises(LexigraftError, match="404"):
        lexigraft.download("sample")
    assert [file.name for file in downloaded_files("sample")] == ["pairs.txt"]


@pytest.mark.parametrize("mark", [b"?", b"\xa5"])
def test_both_spellings_of_the_usf_norms_pass(mark):
    assert _checksum(io.BytesIO(b"a " + mark), CATALOGUE["usf"].files[0]) == hashlib.sha256(b"a ?").hexdigest()

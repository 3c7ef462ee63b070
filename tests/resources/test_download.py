import hashlib
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from synthetic import random_vectors

import lexigraft
from lexigraft import LexigraftError
from lexigraft.resources.catalogue import CATALOGUE, RemoteFile, Resource, downloaded

CONTENT = b"a b 1\nb c 2\nc d 3\nd e 4\ne f 5\n"


@pytest.fixture
def offer(write, tmp_path, monkeypatch):
    """Serves a zipped benchmark on loopback, and returns a function that enters it in the catalogue."""
    shutil.make_archive(tmp_path / "site" / "pairs", "zip", write("source/inner/pairs.txt", CONTENT).parents[1])
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site"))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("LEXIGRAFT_CACHE", str(tmp_path / "cache"))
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
    assert downloaded("good") and not downloaded("bad")

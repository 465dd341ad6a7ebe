import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from ringcast import InputError
from ringcast.datasets import field


@pytest.fixture
def server(tmp_path, monkeypatch):
    (served := tmp_path / "served").mkdir()
    (served / "a.csv").write_bytes(b"readings")
    http = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    threading.Thread(target=http.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{http.server_port}/a.csv"
    good = {"url": url, "sha256": hashlib.sha256(b"readings").hexdigest()}
    monkeypatch.setattr(field, "FILES", {"a.csv": good, "b.csv": good | {"sha256": "0" * 64}})
    monkeypatch.setattr(field.pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.delenv(field.VARIABLE, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield lambda: (http.shutdown(), http.server_close())
    http.shutdown()
    http.server_close()


def test_a_download_is_kept_for_offline_use(server):
    assert field.fetch("a.csv").read_bytes() == b"readings"
    server()
    assert field.fetch("a.csv").read_bytes() == b"readings"


def test_a_changed_file_is_not_kept(server, tmp_path):
    with pytest.raises(InputError, match="checksum"):
        field.fetch("b.csv")
    assert not list((tmp_path / "cache").iterdir())


def test_offline_the_message_names_the_variable(server):
    server()
    with pytest.raises(InputError, match="offline, set RINGCAST_FIELD_DATA"):
        field.fetch("a.csv")


def test_the_variable_names_a_folder(server, tmp_path, monkeypatch):
    monkeypatch.setenv(field.VARIABLE, str(tmp_path / "served"))
    assert field.fetch("a.csv") == tmp_path / "served/a.csv"
    with pytest.raises(InputError, match=r"has no b\.csv"):
        field.fetch("b.csv")

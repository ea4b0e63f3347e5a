"""UCI by id, against a server of our own on the loopback address."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import ucimlrepo

import reprolib as rl
from notebooks import run_cells
from reprolib.datasets import uci
from reprolib.files import book_root

TABLES = {
    "52": (book_root() / "data/ionosphere.csv").read_text(),
    "2": "who,age,class\n1,30,low\n2,?,low.\n3,50,high.\n4,60,high\n",
}


class Repository(BaseHTTPRequestHandler):
    def do_GET(self):
        number = self.path.rpartition("=")[2]
        if number not in TABLES:
            body = json.dumps({"status": 404, "message": "no such data set"})
        elif self.path.startswith("/csv"):
            body = TABLES[number]
        else:
            names, roles = (
                TABLES[number].partition("\n")[0].split(","),
                {"class": "Target", "who": "ID"},
            )
            data = {
                "uci_id": number,
                "name": "test",
                "data_url": f"http://127.0.0.1:{self.server.server_port}/csv?id={number}",
                "additional_info": None,
                "intro_paper": None,
                "variables": [{"name": name, "role": roles.get(name, "Feature")} for name in names],
            }
            body = json.dumps({"status": 200, "data": data})
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def point_at(tmp_path, monkeypatch):
    monkeypatch.setenv("REPROLIB_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return lambda port: monkeypatch.setattr(
        ucimlrepo.fetch, "API_BASE_URL", f"http://127.0.0.1:{port}/api"
    )


@pytest.fixture
def server(point_at):
    with ThreadingHTTPServer(("127.0.0.1", 0), Repository) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        point_at(running.server_port)
        yield running
        running.shutdown()


def test_uci_52_gives_the_tables_of_the_bundled_ionosphere(server):
    pages = [
        run_cells("sequential_three_way", datasets=[name], folds=2)
        for name in ("uci:52", "ionosphere")
    ]
    for table in ("table-4", "table-5", "table-6", "table-7"):
        fetched, bundled = ([row | {"data": ""} for row in page.tables[table]] for page in pages)
        assert fetched == bundled


def test_roles_are_followed_and_the_cache_serves_when_the_server_is_gone(server):
    rl.load_dataset("uci:2")
    with pytest.raises(ValueError, match="uci:3: UCI has no table of this id"):
        rl.load_dataset("uci:3")
    server.shutdown()
    server.server_close()
    X, y = rl.load_dataset("uci:2")
    assert (list(X), X["age"].isna().sum(), y.tolist()) == (
        ["age"],
        1,
        ["low", "low", "high", "high"],
    )
    with pytest.raises(ValueError, match="not in the local cache, and UCI cannot be reached"):
        rl.load_dataset("uci:52")


def test_a_silent_server_is_given_up(point_at, monkeypatch):
    monkeypatch.setattr(uci, "TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        point_at(silent.getsockname()[1])
        with pytest.raises(ValueError, match="cannot be reached"):
            rl.load_dataset("uci:52")
    assert socket.getdefaulttimeout() is None

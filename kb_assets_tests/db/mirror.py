"""A web server on a folder, which is also its own proxy, and a conda channel of tiny invented packages."""

import base64
import hashlib
import io
import json
import select
import socket
import tarfile
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


@contextmanager
def open_folder():
    """A temporary folder for a cache. Under root the server runs as `nobody`, who cannot enter pytest's."""
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        yield Path(name)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror, path = self.server, unquote(self.path)
        mirror.asked.append(path)
        file = mirror.folder / path.lstrip("/")
        login = mirror.login and f"Basic {base64.b64encode(mirror.login.encode()).decode()}"
        if self.headers["Authorization"] != login and login:
            return self.send_error(401)
        if not file.is_file():
            return self.send_error(404)
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        mirror.starts.append(start)
        body = file.read_bytes()[start:]
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body if file.suffix == ".json" else body[: mirror.cuts_at])
        return None

    do_HEAD = do_GET

    def do_CONNECT(self):
        self.server.asked.append(self.path)
        with socket.create_connection(("127.0.0.1", self.server.tunnels_to)) as far:
            self.send_response(200)
            self.end_headers()
            other = {self.connection: far, far: self.connection}
            while data := (end := select.select(other, [], [])[0][0]).recv(65536):
                other[end].sendall(data)

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, tls=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as mirror:
        if tls:
            mirror.socket = tls.wrap_socket(mirror.socket, server_side=True)
        mirror.folder, mirror.asked, mirror.starts, mirror.login, mirror.cuts_at = folder, [], [], None, None
        mirror.url = f"{'https' if tls else 'http'}://127.0.0.1:{mirror.server_port}"
        threading.Thread(target=mirror.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield mirror
        finally:
            mirror.shutdown()


def publish(channel, subdir, name, version, depends=(), runs=True):
    """Add a package whose one program is named after it, but for PostgreSQL's."""
    record = {"name": name, "version": version, "build": "0", "build_number": 0, "subdir": subdir}
    record |= {"depends": list(depends), "license": "PostgreSQL"}
    program, script = f"bin/{name.removesuffix('ql')}", f"#!/bin/sh\nexit {int(not runs)}\n"
    paths = {"paths_version": 1, "paths": [{"_path": program, "path_type": "hardlink"}]}
    file = channel / subdir / f"{name}-{version}-0.tar.bz2"
    file.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(file, "w:bz2") as archive:
        contents = {
            "info/index.json": json.dumps(record),
            "info/paths.json": json.dumps(paths),
            program: script,
        }
        for path, text in contents.items():
            entry = tarfile.TarInfo(path)
            entry.size, entry.mode = len(text), 0o755
            archive.addfile(entry, io.BytesIO(text.encode()))
    record |= {"size": file.stat().st_size, "sha256": hashlib.sha256(file.read_bytes()).hexdigest()}
    index = file.with_name("repodata.json")
    listed = json.loads(index.read_bytes())["packages"] if index.exists() else {}
    index.write_text(json.dumps({"info": {"subdir": subdir}, "packages": {**listed, file.name: record}}))

"""Cloud Storage's JSON API on loopback, as far as gcsfs and TensorStore use it.

Like the real one it has no folders, checks generations, and takes one write a second to a name,
with a little grace.
"""

import collections
import contextlib
import http.server
import json
import math
import os
import pathlib
import re
import sys
import threading
import time
from urllib.parse import parse_qsl, unquote, urlsplit

import gcsfs

_OBJECTS = re.compile(r"(?:/upload|/download)?/storage/v1/b/bucket/o(?:/([^/]+))?/?")
_TIME = "2030-01-01T00:00:00.000Z"


class Bucket(http.server.ThreadingHTTPServer):
    """Serves a folder as gs://bucket, within a `with` block."""

    request_queue_size = 128
    write_seconds = 1.0

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.folder = folder
        self.throttled: list[str] = []  # names that were written twice in a second
        self.strays: list[str] = []  # requests that were meant for another host
        self.lock = threading.Lock()
        self._written = collections.defaultdict(lambda: [-math.inf] * 2)  # each name's last two
        self._uploads: dict[str, tuple[dict, bytearray]] = {}

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def client(self):
        return gcsfs.GCSFileSystem(
            token="anon", endpoint_url=f"http://{self.address}", skip_instance_cache=True
        )

    def environment(self, empty_folder):
        """Sends each client here, with no credentials, whatever its user is logged in to."""
        url = f"http://{self.address}"
        return {
            "STORAGE_EMULATOR_HOST": url,
            "FSSPEC_GCS": json.dumps({"token": "anon", "endpoint_url": url}),
            "TENSORSTORE_GCS_HTTP_URL": url,
            "TENSORSTORE_GCS_HTTP_VERSION": "1.1",
            # Orbax asks Google what kind of bucket it is, unless it can't find credentials.
            "GOOGLE_APPLICATION_CREDENTIALS": str(empty_folder / "absent.json"),
            "CLOUDSDK_CONFIG": str(empty_folder),
            "GOOGLE_AUTH_TOKEN_FOR_TESTING": "anonymous",
            **dict.fromkeys(
                ["GCE_METADATA_ROOT", "GCE_METADATA_HOST", "GCE_METADATA_IP"], self.address
            ),
            **dict.fromkeys(["http_proxy", "https_proxy", "HTTPS_PROXY", "grpc_proxy"], url),
            **dict.fromkeys(["no_proxy", "NO_PROXY", "no_grpc_proxy"], "127.0.0.1,localhost"),
        }

    def handle_error(self, *client):
        if not isinstance(sys.exception(), ConnectionError):  # clients hang up when they please
            super().handle_error(*client)

    def answer(self, method, path, query, headers, body):
        """A status, a body as bytes or JSON, and headers."""
        if path.rstrip("/") == "/storage/v1/b/bucket":
            return 200, {"kind": "storage#bucket", "name": "bucket"}, {}
        if not (match := _OBJECTS.fullmatch(path)):
            if not re.match("(/upload)?/storage/v1/b/", path) or "/b/bucket/" in path:
                self.strays.append(f"{method} {path}")
            return _error(404, "Not Found")
        if path.startswith("/upload"):
            return self._upload(query, headers, body)
        if not match[1]:
            return 200, self._list(query), {}
        name = unquote(match[1])
        if not self._generation(name):
            return _error(404, f"No such object: bucket/{name}")
        if not self._meets(name, query):
            return _error(412, "Precondition Failed")
        if query.get("ifGenerationNotMatch") == str(self._generation(name)):
            return 304, b"", {}
        if method == "DELETE":
            (self.folder / name).unlink()
            with contextlib.suppress(OSError):  # up to the first folder that holds something
                for parent in pathlib.Path(name).parents[:-1]:
                    (self.folder / parent).rmdir()
            return 204, b"", {}
        if query.get("alt") == "media":
            return self._download(name, headers.get("Range"))
        return 200, self._describe(name), {}

    def _generation(self, name):
        file = self.folder / name
        return file.stat().st_mtime_ns // 1000 if file.is_file() and name[-1] != "/" else 0

    def _meets(self, name, query):
        generation = str(self._generation(name))
        return query.get("ifGenerationMatch", generation) == generation

    def _describe(self, name):
        size, generation = (self.folder / name).stat().st_size, self._generation(name)
        return {
            **{"kind": "storage#object", "bucket": "bucket", "name": name},
            **{"size": str(size), "generation": str(generation), "metageneration": "1"},
            **{"timeCreated": _TIME, "updated": _TIME},
        }

    def _list(self, query):
        prefix, items, prefixes = query.get("prefix", ""), [], set()
        walk = os.walk(self.folder / prefix.rpartition("/")[0])
        paths = (os.path.join(parent, file) for parent, _, files in walk for file in files)
        for name in sorted(os.path.relpath(path, self.folder) for path in paths):
            in_range = query.get("startOffset", "") <= name < query.get("endOffset", name + " ")
            if name.startswith(prefix) and in_range:
                folder, slash, _ = name.removeprefix(prefix).partition("/")
                if slash and query.get("delimiter"):
                    prefixes.add(f"{prefix}{folder}/")
                else:
                    items.append(self._describe(name))
        found = {"items": items, "prefixes": sorted(prefixes)}
        return {"kind": "storage#objects"} | {key: found[key] for key in found if found[key]}

    def _download(self, name, wanted):
        content = (self.folder / name).read_bytes()
        headers = {"x-goog-generation": str(self._generation(name)), "x-goog-metageneration": "1"}
        if not wanted:
            return 200, content, headers
        size = len(content)
        first, last = wanted.removeprefix("bytes=").split("-")
        start = int(first) if first else max(0, size - int(last))
        end = min(size, int(last) + 1) if first and last else size
        if start >= size:
            return _error(416, "Requested range not satisfiable")
        headers["Content-Range"] = f"bytes {start}-{end - 1}/{size}"
        return 206, content[start:end], headers

    def _upload(self, query, headers, body):
        if "upload_id" in query:
            request, content = self._uploads[query["upload_id"]]
            first = re.match(r"bytes (\d+)-", headers["Content-Range"])
            content[int(first[1]) if first else len(content) :] = body
            if headers["Content-Range"].endswith("/*"):
                return 308, b"", {"Range": f"bytes=0-{len(content) - 1}"}
            return self._write(request, bytes(content))
        if query["uploadType"] == "resumable":
            upload = str(len(self._uploads))
            self._uploads[upload] = json.loads(body or "{}") | query, bytearray()
            url = f"http://{self.address}/upload/storage/v1/b/bucket/o?upload_id={upload}"
            return 200, b"", {"Location": url}
        if query["uploadType"] == "multipart":
            boundary = b"\n--" + headers.get_boundary().encode()
            description, body = (
                part.partition(b"\n\n")[2] for part in (b"\n" + body).split(boundary)[1:3]
            )
            query = json.loads(description) | query
        return self._write(query, body)

    def _write(self, request, content):
        name, now = request["name"], time.monotonic()
        if not self._meets(name, request):
            return _error(412, "Precondition Failed")
        before_last, last = self._written[name]
        if self._generation(name) and now < last + self.write_seconds:
            self.throttled.append(name)
        if self._generation(name) and now < before_last + self.write_seconds:
            return _error(429, "The object exceeded the rate limit for object mutation operations")
        self._written[name] = [last, now]
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        os.utime(file, ns=(time.time_ns(),) * 2)  # the file system's own clock is too coarse
        return 200, self._describe(name), {}


def _error(status, message):
    return status, {"error": {"code": status, "message": message}}, {}


class _Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def respond(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = url.path if self.path.startswith("/") else self.path  # else we are asked as a proxy
        with self.server.lock:
            status, answer, headers = self.server.answer(
                self.command, path, dict(parse_qsl(url.query)), self.headers, body
            )
        if isinstance(answer, dict):
            answer, headers = json.dumps(answer).encode(), {"Content-Type": "application/json"}
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(answer)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(answer)

    do_GET = do_POST = do_PUT = do_DELETE = do_CONNECT = respond

    def log_message(self, *_):
        pass

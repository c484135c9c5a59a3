"""The bundled server in a process of its own, on a free loopback port."""

import subprocess
import sys
from pathlib import Path

import httpx

from rigs import REPO, free_port, stop, wait_until


class ReferenceServer:
    """`with ReferenceServer(folder) as server:` gives `.url` and `.pid`, with the fault switches on.

    `.kill()` is a crash, and `.start()` brings it back on the same port with the same data.
    `model=""` searches by words only.
    """

    def __init__(self, data_dir, *, api_key="", model=""):
        self.data_dir, self.api_key, self.model = Path(data_dir), api_key, model
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = self.data_dir.with_name(f"{self.data_dir.name}.log")
        self._child = None

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        if self._child:
            stop(self._child)

    @property
    def pid(self):
        return self._child.pid

    def start(self):
        command = [sys.executable, "-m", "fake_server", "--host", "127.0.0.1", "--port", str(self.port)]
        command += ["--data", str(self.data_dir), "--model", self.model, "--faults"]
        command += ["--api-key", self.api_key] if self.api_key else []
        self.log_path.parent.mkdir(parents=True, exist_ok=True)
        with self.log_path.open("ab") as log:
            self._child = subprocess.Popen(
                command, cwd=REPO, stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT
            )
        try:
            wait_until(self._answers, "the bundled server to start")
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self._child.kill()
        self._child.wait()

    def fault(self, fault, **options):
        """Switch a fault on; `options` are `times`, `path` and `delay`, as in fake_server/api/faults.py."""
        self.request("POST", "/faults/", json={"fault": fault, **options}).raise_for_status()

    def request(self, method, path, **options):
        """One raw request, with the server's API key."""
        headers = {"Authorization": f"Token {self.api_key}"} if self.api_key else {}
        options = {"headers": headers, "timeout": 30, "trust_env": False, **options}
        return httpx.request(method, self.url + path, **options)

    def _answers(self):
        assert self._child.poll() is None, self.log_path.read_text(errors="replace")
        try:
            return self.request("GET", "/v1/ping/").is_success
        except httpx.TransportError:
            return False

"""Real nginx, running docs/nginx.conf with only its addresses and file names replaced."""

import socket
import ssl
import subprocess
from pathlib import Path

from tests.support.programs import program
from tests.support.server import wait_for

DOCUMENTED = Path(__file__).parents[2] / "docs" / "nginx.conf"


def _configuration(folder, port, upstream_ports):
    site = DOCUMENTED.read_text()
    for documented, local in {
        "listen 443": f"listen 127.0.0.1:{port}",
        "127.0.0.1:8001": f"127.0.0.1:{upstream_ports[0]}",
        "127.0.0.1:8002": f"127.0.0.1:{upstream_ports[1]}",
        "/etc/ssl/readroom": str(folder),
        "/var/log/nginx": str(folder),
    }.items():
        assert documented in site
        site = site.replace(documented, local)
    temporary = (f"{kind}_temp_path {folder}/{kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    # One process, so that the replicas strictly take turns.
    main = f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
    return f"{main} http {{ access_log off; {' '.join(temporary)}\n{site}}}"


class Nginx:
    def __init__(self, folder, port, upstream_ports):
        nginx, openssl = program("nginx", "/usr/sbin/nginx"), program("openssl")
        folder.mkdir()
        self._folder, self._port = folder, port
        self.certificate = folder / "fullchain.pem"
        request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=readroom -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", folder / "privkey.pem", "-out", self.certificate]
        subprocess.run([openssl, *request.split(), *files], check=True, capture_output=True)
        self.tls = ssl.create_default_context(cafile=self.certificate)
        (folder / "nginx.conf").write_text(_configuration(folder, port, upstream_ports))
        with (folder / "error.log").open("wb") as log:
            self._process = subprocess.Popen([nginx, "-p", folder, "-c", folder / "nginx.conf"], stderr=log)
        wait_for(self._is_listening)

    def _is_listening(self):
        assert self._process.poll() is None, (self._folder / "error.log").read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0

    @property
    def access_log(self):
        return (self._folder / "readroom.log").read_text()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.terminate()
        self._process.wait(30)

"""Real git repositories for tests, and a loopback host that serves them."""

import os
import subprocess
from contextlib import closing, contextmanager

from tests.support.loopback import Handler, Listener

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


def git(folder, *arguments):
    """Without the developer's own configuration."""
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.run(command, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True).stdout


class Repository:
    def __init__(self, path, files=None):
        self.path = path
        path.mkdir(parents=True)
        self.git("init", "--initial-branch=trunk")
        self.commit(files or {})

    def git(self, *arguments):
        return git(self.path, *arguments)

    def commit(self, files):
        """Writes each file, or removes it when its content is None, and returns the commit."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD").decode().strip()


@contextmanager
def git_host(root, authorization=None):
    """Serves the repositories under root by git's HTTP protocol. /moved/... redirects to the real path."""

    class Backend(Handler):
        def do_GET(self):
            server.paths.append(self.path)
            if self.path.startswith("/moved/"):
                return self.answer(f"302 Found\r\nLocation: {self.path.removeprefix('/moved')}\r\n\r\n".encode())
            if self.headers["authorization"] != authorization:
                return self.answer(b'401 Unauthorized\r\nWWW-Authenticate: Basic realm="git"\r\n\r\n')
            path, _, query = self.path.partition("?")
            variables = {
                "GIT_PROJECT_ROOT": str(root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "REQUEST_METHOD": self.command,
                "CONTENT_TYPE": self.headers.get("content-type", ""),
            }
            backend = subprocess.run(
                ["git", "http-backend"], input=self.read_body(), env=ENVIRONMENT | variables, capture_output=True
            )
            return self.answer(b"200 OK\r\n" + backend.stdout)

        do_POST = do_GET

        def answer(self, rest):
            self.wfile.write(b"HTTP/1.0 " + rest)

    with closing(Listener(Backend)) as server:
        server.paths = []
        yield server

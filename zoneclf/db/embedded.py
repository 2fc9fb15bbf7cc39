"""The embedded server: a private PostgreSQL under ZONECLF_HOME that starts on demand.

It listens on no port. Its socket lies in the data folder, which only the owner can enter, so it needs no password and
its address never changes.
"""

import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs
from psycopg import pq

from zoneclf.errors import ZoneclfError

SETTINGS = """
listen_addresses = ''
unix_socket_directories = '.'
unix_socket_permissions = 0700
shared_buffers = 512MB
work_mem = 64MB
maintenance_work_mem = 512MB
temp_buffers = 64MB  # holds the work tables of the graph stage
max_wal_size = 4GB
random_page_cost = 1.1
parallel_setup_cost = 10000  # starting workers takes longer than a whole map window
jit = off
search_path = 'public, zoneclf'  # by default, the role zoneclf would create people's own tables in the schema zoneclf
default_toast_compression = lz4
client_connection_check_interval = 1s
"""
LONGEST_SOCKET_FOLDER = 85  # a socket's path has room for 103 bytes on macOS, its name included
START_TIMEOUT_S = 600  # recovery after a crash replays up to max_wal_size


class EmbeddedServer:
    """The server whose data lies in `home`: by default ZONECLF_HOME, else the user's data folder."""

    def __init__(self, home: Path | None = None) -> None:
        if sys.platform == "win32":
            from zoneclf.db.binaries import USE_COMPOSE

            raise ZoneclfError(f"The embedded server does not run on Windows. {USE_COMPOSE}")
        chosen = home or os.environ.get("ZONECLF_HOME") or platformdirs.user_data_path("zoneclf")
        self.home = Path(chosen).expanduser().resolve()
        self.data = self.home / "postgresql"
        self.log = self.home / "postgresql.log"

    def url(self, database: str = "postgres") -> str:
        """Give the address, whether or not the server runs."""
        return f"postgresql:///{database}?host={quote(str(self._socket_folder()))}&port=5432&user=zoneclf"

    def running(self) -> bool:
        """Tell whether the server accepts connections."""
        return self._ping() == pq.Ping.OK

    def start(self) -> str:
        """Install, create and start the server, each only if need be, and give its address."""
        if not self.running():
            from filelock import FileLock

            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.home / "server.lock"):
                if not self.data.exists():
                    self._create()
                self._launch()
        return self.url()

    def stop(self) -> bool:
        """Shut the server down, and tell whether it was running."""
        if self._ping() == pq.Ping.NO_RESPONSE:
            return False
        self._call("pg_ctl", self.data, "stop", "--mode=fast", f"--timeout={START_TIMEOUT_S}")
        return True

    def program(self, name: str) -> Path:
        """Give the path of one of the server's programs, such as pg_dump, in the version that the data needs."""
        from zoneclf.db.binaries import POSTGRESQL_MAJOR, server_prefix

        recorded = self.data / "PG_VERSION"
        return server_prefix(int(recorded.read_text()) if recorded.exists() else POSTGRESQL_MAJOR) / "bin" / name

    def _ping(self) -> pq.Ping:
        return pq.Ping(pq.PGconn.ping(self.url().encode()))

    def _socket_folder(self) -> Path:
        """Reach a data folder whose path is too long for a socket through a link that is as private as it is."""
        if len(bytes(self.data)) <= LONGEST_SOCKET_FOLDER and "," not in str(self.data):
            return self.data
        links = Path(f"/tmp/zoneclf-{os.geteuid()}")  # not TMPDIR, which differs from one login to the next
        links.mkdir(mode=0o700, exist_ok=True)
        if links.lstat().st_uid != os.geteuid() or links.lstat().st_mode & 0o077:
            raise ZoneclfError(f"{links} is not private to you. Remove it, or choose a shorter ZONECLF_HOME.")
        link = links / hashlib.sha256(bytes(self.data)).hexdigest()[:16]
        with contextlib.suppress(FileExistsError):
            link.symlink_to(self.data)
        return link

    def _create(self) -> None:
        """Build the data folder under another name, so that an interruption leaves none half made."""
        draft = self.home / "postgresql.new"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700)
        if account := _server_account():
            os.chown(draft, account["user"], account["group"])
        locale = ("--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8")
        self._call("initdb", draft, "--username=zoneclf", "--auth-local=trust", "--auth-host=reject", *locale)
        with (draft / "postgresql.conf").open("a") as settings:
            settings.write(SETTINGS)
        draft.rename(self.data)

    def _launch(self) -> None:
        """Wait for the server to answer, and start it whenever nothing is there to."""
        deadline = time.monotonic() + START_TIMEOUT_S
        server, attempts = None, 0
        while (state := self._ping()) != pq.Ping.OK:
            if state == pq.Ping.NO_RESPONSE and (server is None or server.poll() is not None):
                # A crashed server's last processes can take a moment to let go of its shared memory.
                time.sleep(0.2 * attempts)
                attempts += 1
                server = self._spawn()
            if attempts > 8 or time.monotonic() > deadline:
                last = self.log.read_text(errors="replace").strip().splitlines()[-2:]
                raise ZoneclfError(f"The embedded server does not start: {' '.join(last)} (see {self.log})")
            time.sleep(0.02)

    def _spawn(self) -> subprocess.Popen[bytes]:
        self._clear_remains()
        with self.log.open("ab") as log:
            options = self._process("postgres", self.data)
            return subprocess.Popen(**options, stdout=log, stderr=log, start_new_session=True)

    def _clear_remains(self) -> None:
        """End the queries and remove the lock files of a server that is gone. Either keeps a new one from starting."""
        import psutil

        if not self._is_gone():
            return
        for process in psutil.process_iter(["name", "cwd"]):
            if process.info == {"name": "postgres", "cwd": str(self.data)}:
                with contextlib.suppress(psutil.Error):
                    process.send_signal(signal.SIGQUIT)  # as the server itself does after a crash
        for name in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            (self.data / name).unlink(missing_ok=True)

    def _is_gone(self) -> bool:
        """Tell whether no server stands behind the lock file.

        PostgreSQL trusts any process with the recorded number, which after a reboot may be another program, and after
        a crash in a container may be a zombie.
        """
        import psutil

        try:
            process = psutil.Process(int((self.data / "postmaster.pid").read_text().split()[0]))
            return bool(process.status() == psutil.STATUS_ZOMBIE or Path(process.cwd()) != self.data)
        except psutil.AccessDenied:
            return bool(process.name() != "postgres")
        except (psutil.NoSuchProcess, FileNotFoundError, IndexError, ValueError):  # a power cut can empty the file
            return True

    def _call(self, program: str, folder: Path, *arguments: str) -> None:
        result = subprocess.run(**self._process(program, folder, *arguments), capture_output=True, check=False)
        if result.returncode:
            raise ZoneclfError(f"{program} failed: {result.stderr.decode(errors='replace').strip()}")

    def _process(self, program: str, folder: Path, *arguments: str) -> dict[str, Any]:
        """Describe a process that works on a data folder."""
        path, account = self.program(program), _server_account()
        # The server's account may not enter root's home, but it can use a working folder there that it has inherited.
        reachable = "/proc/self/cwd" if account and sys.platform == "linux" else str(folder)
        share = path.parents[1] / "share"
        environment = {"PATH": os.defpath, "LC_ALL": "C", "PROJ_DATA": str(share / "proj"), "PROJ_NETWORK": "OFF"}
        return {
            "args": [path, "-D", reachable, *arguments],
            "cwd": folder,
            "env": environment,
            "stdin": subprocess.DEVNULL,
            **account,
        }


def _server_account() -> dict[str, Any]:
    """Choose who runs the server. PostgreSQL refuses root, so root's runs as the system account `zoneclf`."""
    if os.geteuid() != 0:
        return {}
    import pwd

    name = os.environ.get("ZONECLF_SERVER_USER", "zoneclf")
    add = ["/usr/sbin/useradd", "--system", "--no-create-home", "--shell", "/usr/sbin/nologin", name]
    if name not in {entry.pw_name for entry in pwd.getpwall()} and Path(add[0]).exists():
        subprocess.run(add, capture_output=True, check=False)
    try:
        entry = pwd.getpwnam(name)
    except KeyError:
        raise ZoneclfError(
            f"The server cannot run as root, and the account {name} cannot be created. "
            "Set ZONECLF_SERVER_USER to an unprivileged account."
        ) from None
    return {"user": entry.pw_uid, "group": entry.pw_gid, "extra_groups": []}

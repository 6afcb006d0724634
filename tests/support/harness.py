"""Throwaway servers on loopback, for benchmarks and tests."""

import atexit
import contextlib
import json
import os
import resource
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import psutil

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 180
PORTS = range(20_000, 30_000)


class MissingProgramError(Exception):
    pass


def find_program(name):
    folders = [os.environ["PATH"], "/usr/sbin", *map(str, Path("/usr/lib/postgresql").glob("*/bin"))]
    if path := shutil.which(name, path=os.pathsep.join(folders)):
        return path
    raise MissingProgramError(f"{name} is not installed.")


def find_browser():
    for name in ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    raise MissingProgramError("Chromium is not installed.")


def free_port():
    """A port that stays free until its server binds it, and while that restarts.

    It is below those that the system hands out, and our other processes see that it is taken.
    """
    for port in PORTS:
        with contextlib.suppress(OSError), contextlib.ExitStack() as undo:
            # A UDP socket of the same number marks it as ours, and is not in the server's way.
            marker = undo.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            marker.bind(("127.0.0.1", port))
            with socket.socket() as probe:
                probe.bind(("127.0.0.1", port))
            atexit.register(undo.pop_all().close)
            return port
    raise OSError("No port is free.")


def wait_until(condition, seconds=PATIENCE_SECONDS):
    """After a long wait it asks less often, since asking takes the processor from the work."""
    began = time.monotonic()
    while (waited := time.monotonic() - began) < seconds:
        with contextlib.suppress(OSError, httpx.TransportError):
            if result := condition():
                return result
        time.sleep(min(max(0.05, waited / 50), 1))
    raise TimeoutError(f"Still waiting after {seconds} s")


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Program:
    """A long-running program in a process group of its own."""

    def __init__(self, command, **options):
        self.command, self.options, self.process = [str(part) for part in command], options, None

    def start(self):
        self.process = subprocess.Popen(self.command, process_group=0, **self.options)
        return self

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def each(self, action):
        """What `action` gives for each process of the family. Any may have just ended, and is left out."""
        answers = {}
        with contextlib.suppress(psutil.NoSuchProcess):
            for process in self.family():
                with contextlib.suppress(psutil.NoSuchProcess):
                    answers[process] = action(process)
        return answers

    def limit_files(self, size=None):
        """The kernel fails the family's writes past this size of a file. Without a size, the limit ends."""
        usual, ceiling = resource.getrlimit(resource.RLIMIT_FSIZE)
        limit = (usual if size is None else size, ceiling)
        for _ in range(2):  # A child that starts during the first round may inherit the old limit.
            self.each(lambda process: process.rlimit(resource.RLIMIT_FSIZE, limit))

    def kill(self):
        self.each(psutil.Process.kill)
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *error):
        if self.process.returncode is None:
            self.kill()


class Redis(Program):
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        command = [find_program("redis-server"), "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        super().__init__(command, stdout=subprocess.DEVNULL)

    def start(self):
        super().start()
        wait_until(lambda: socket.create_connection(("127.0.0.1", self.port)).close() is None)
        return self


class Postgres:
    """Its files go when it ends, unless it is given a folder to keep them in.

    It starts as a copy of `template`, if given, which is the folder of one that has stopped.
    """

    def __init__(self, folder=None, template=None, options=""):
        self.kept, self.template, self.options = folder, template, options
        self.pg_ctl, self.port = find_program("pg_ctl"), free_port()
        self.url = f"postgresql://postgres@127.0.0.1:{self.port}/postgres"

    def control(self, *arguments):
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        command = [self.pg_ctl, "-D", self.folder, *arguments]
        subprocess.run(command, user=user, cwd="/", check=True, stdout=subprocess.DEVNULL)

    def start(self):
        listen = f"-h 127.0.0.1 -p {self.port} -k '' {self.options}"
        self.control("start", "-o", listen, "-l", f"{self.folder}/log")

    def stop(self, mode="immediate"):
        self.control("stop", "-m", mode)

    def __enter__(self):
        self.folder = Path(self.kept or tempfile.mkdtemp(prefix="triage-postgres-"))
        if self.template:
            # Unlike shutil, this keeps the files' owner.
            subprocess.run(["cp", "-a", f"{self.template}/.", self.folder], check=True)
        elif not (self.folder / "PG_VERSION").exists():
            self.folder.mkdir(mode=0o700, exist_ok=True)
            if os.geteuid() == 0:
                shutil.chown(self.folder, "postgres")
            self.control("init", "-o", "-U postgres -A trust -E UTF8 --locale=C.UTF-8 --no-sync")
        self.start()
        return self

    def __exit__(self, *error):
        with contextlib.suppress(subprocess.CalledProcessError):
            self.stop("fast" if self.kept else "immediate")
        if not self.kept:
            shutil.rmtree(self.folder)


class Deployment:
    """One installation, used as an operator would: commands, then `serve`. Logs go to `folder/log`.

    It starts as a copy of `template`, if given, which is the folder of one that was kept.
    """

    def __init__(self, folder, scaled=False, keep=False, template=None, **environment):
        self.keep, self.template = keep, template
        self.folder, self.scaled, self.port = Path(folder), scaled, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        ours = ("TRIAGE_", "DATABASE_URL", "REDIS_URL", "DJANGO_")
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        if "PYTEST_VERSION" in os.environ:  # A second web process would slow each test's start.
            self.environment["TRIAGE_WEB_PROCESSES"] = "1"
        self.environment |= {"TRIAGE_DATA_DIR": str(self.folder / "data"), **environment}
        self.programs = []

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self.log = stack.enter_context((self.folder / "log").open("a"))
            self.http = stack.enter_context(httpx.Client(base_url=self.url, timeout=60))
            if self.template:
                shutil.copytree(self.template / "data", self.folder / "data")
            if self.scaled:
                kept = self.folder / "postgres" if self.keep else None
                template = self.template and self.template / "postgres"
                self.postgres = stack.enter_context(Postgres(kept, template))
                self.redis = stack.enter_context(Redis())
                self.environment |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}
            self.stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self.stack.close()

    def run(self, *arguments, check=True, **options):
        command = [sys.executable, ROOT / "manage.py", *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, **options)
        if check and done.returncode:
            raise RuntimeError(done.stderr)
        return done

    def script(self, code, *arguments):
        """What this Python code prints, when run on the installation's database."""
        code = f"from triage.core.startup import open_database\nopen_database()\n{code}"
        environment = self.environment | {"DJANGO_SETTINGS_MODULE": "triage.settings"}
        command = [sys.executable, "-c", code, *map(str, arguments)]
        return subprocess.check_output(command, env=environment, cwd=ROOT, text=True)

    def add_user(self, name, role, *arguments):
        """The headers that carry the new user's token."""
        login = json.loads(self.run("add_user", name, "--role", role, "--json", *arguments).stdout)
        return {"Authorization": f"Bearer {login['token']}"}

    def add_gateway(self, name):
        """The headers that carry the new JSON gateway's secret."""
        gateway = json.loads(self.run("add_gateway", name, "--kind", "json", "--json").stdout)
        return {"Authorization": f"Bearer {gateway['secret']}"}

    def launch(self, *arguments):
        options = {"env": self.environment, "cwd": ROOT, "stdout": self.log, "stderr": self.log}
        self.programs.append(self.stack.enter_context(Program([sys.executable, *arguments], **options)))
        return self.programs[-1]

    def launch_worker(self, lane):
        return self.launch(
            "-m", "celery", "-A", "triage.celery", "worker", "-Q", lane, "--pool", "threads", "-c", 4
        )

    def serve(self):
        self.server = self.launch("manage.py", "serve", "--port", self.port)
        wait_until(lambda: self.http.get("/healthz").is_success)
        if self.scaled:
            self.workers = [self.launch_worker("fast"), self.launch_worker("slow")]
            self.beat = self.launch("-m", "celery", "-A", "triage.celery", "beat")
        return self

    def settle(self, seconds=PATIENCE_SECONDS):
        wait_until(lambda: self.http.get("/healthz").json().get("pending") == 0, seconds)

    def walk(self, path, headers):
        """Every entry of a list, page after page."""
        while path:
            page = self.http.get(path, headers=headers).raise_for_status().json()
            yield from page["results"]
            path = page["next"]

    def memory_megabytes(self):
        """All our processes together: resident, and with shared pages counted once."""
        usage = [
            part
            for program in self.programs
            for part in program.each(psutil.Process.memory_full_info).values()
        ]
        return sum(part.rss for part in usage) / 1e6, sum(part.pss for part in usage) / 1e6

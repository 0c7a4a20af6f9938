"""A real PostgreSQL, hubs, and things that only pose as one. All on loopback."""

import os
import shutil
import signal
import subprocess
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import psycopg

from doings.activities.knowledge.feedback import Feedback, Profile
from doings.http.app import listen, server
from doings.hub import application
from tests import support
from tests.server.servers import eventually, free_port

STOVE = "use:kitchen:stove"
SOFA = "near:living_room:sofa"


@contextmanager
def postgresql():
    """The URL of a new server, less the database's name."""
    initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    support.require(initdb, "PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None
    port = free_port()
    url = f"postgresql://doings@127.0.0.1:{port}"

    def is_up():
        assert process.poll() is None
        with suppress(psycopg.OperationalError), psycopg.connect(f"{url}/postgres"):
            return True

    with TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        how = {"user": user, "cwd": folder, "stdout": subprocess.DEVNULL}
        subprocess.run([initdb, "-D", folder, "-U", "doings", "-A", "trust", "-E", "UTF8", "-N"], check=True, **how)
        command = [Path(initdb).with_name("postgres"), "-D", folder, "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **how) as process:
            try:
                eventually(is_up)
                yield url
            finally:
                process.send_signal(signal.SIGQUIT)


@contextmanager
def serving(app):
    """The URL of an application that runs in a thread."""
    running = server(app)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            running.should_exit = True
            thread.join()


@contextmanager
def hub(database, *settings, **more):
    with serving(application(database, *settings, **more)) as url, caller(url) as http:
        yield http


def caller(url):
    return httpx.Client(base_url=url, trust_env=False, timeout=90)


def enrol(http, database):
    """The headers of a new home."""
    token = http.post("/v1/homes", json={"invitation": database.invite()}).raise_for_status().json()["token"]
    return {"Authorization": f"Bearer {token}"}


def said(types=(STOVE, SOFA), profile=None, **stove):
    """Feedback that ties the stove to activities so many times."""
    return Feedback(profile=Profile(event_types=types, **profile or {}), items={STOVE: stove} if stove else {})


def send(http, home, feedback):
    return http.put("/v1/feedback", json=feedback.model_dump(mode="json"), headers=home)

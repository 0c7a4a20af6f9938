"""The simulated flat under care, with a clock that moves only as it is told, and a webhook that listens."""

import asyncio
import json
import re
import shutil
import threading
from contextlib import contextmanager
from html import unescape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from fastapi.testclient import TestClient

from doings.core.clock import MINUTE, SECOND
from doings.http.app import listen, server
from doings.server.learning.fitting import learn
from doings.server.opening import open_engine
from doings.server.service import Service
from doings.server.web.access import Access
from doings.server.web.app import application
from tests import support
from tests.server import homes

OWN = {"X-Doings": "page"}
TABS = ("", "days", "notices", "schedule", "setup")


def at(time, day=14):
    """On a day of January 2025. The stored week ends on the 13th at midnight, with the resident in bed."""
    return support.at(f"2025-01-{day:02} {time}", homes.home().timezone)


def cared_for(**settings):
    return homes.home(**{"care": True, "prompting": {"quiet_hours": ["22:00", "07:00"]}} | settings)


def week_in_store(folder):
    engine = open_engine(folder, cared_for())
    with engine.store:
        engine.record(homes.days(1, 8), at("00:00"))
        learned = learn(engine.store)
        with engine.changing():
            engine.history.revise(learned.hindsight, learned.until)
            engine.adopt(learned.models)
        engine.store.write("DELETE FROM messages")
    return folder


def uses(*steps, day=14):
    """Readings for 'HH:MM sensor sensor ...': each is on for five seconds, twenty seconds after the one before."""
    readings = []
    for step in steps:
        time, *sensors = step.split()
        for place, sensor in enumerate(sensors):
            start = at(time, day) + place * 20 * SECOND
            readings += [(start, sensor, "ON"), (start + 5 * SECOND, sensor, "OFF")]
    return readings


def getting_up(time):
    return [(at(time) - SECOND, "bed", "OFF"), *uses(f"{time} bedroom_motion hall_motion")]


BREAKFAST = [
    *getting_up("07:00"),
    *uses(*(f"07:{minute:02} kitchen_motion fridge" for minute in range(2, 30, 4))),
    *uses("07:31 living_room_motion"),
]


class Flat:
    def __init__(self, folder, stored=None, access=None, home=None, clock=None, model=None):
        if stored:
            shutil.copytree(stored, folder)
        self.service = Service(open_engine(folder, home, model), clock)
        self.engine = self.service.engine
        self.app = application(self.service, access or Access())
        self.desk = self.app.state.site.desk
        self.logins = self.app.state.site.gate.logins
        self.client = self.visitor()

    def visitor(self, caller="127.0.0.1", origin="http://localhost:8099", headers=OWN):
        """No socket is opened: `caller` is only what the application is told."""
        return TestClient(self.app, origin, client=(caller, 50000), headers=headers, follow_redirects=False)

    def live(self, readings=(), *, until, every=10 * MINUTE):
        """Let time pass, with the notices' jobs running."""
        while (now := self.engine.now) < until:
            later = min(now + every, until)
            self.engine.record([reading for reading in readings if now < reading[0] <= later], later)
            asyncio.run(self.desk.dispatcher.poll())

    def notices(self):
        return self.desk.book.between(0)

    def post(self, path, /, **values):
        """Send a form, and answer each question with its first option. `asked` then has their words."""
        reply = self.send(path, values)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def send(self, path, values, option=0):
        self.asked = ""
        answers = {}
        while (reply := self.client.post(path, json=values, params=answers)).status_code == 409:
            detail = reply.json()["detail"]
            self.asked += " ".join([detail["question"], *detail["details"], *detail["options"], ""])
            answers[detail["key"]] = min(option, len(detail["options"]) - 1)
        return reply

    def refusal(self, path, /, **values):
        reply = self.send(path, values)
        assert reply.status_code in (400, 422), reply.text
        return reply.json()["detail"]

    def undo(self, reply):
        self.post("undo", key=reply["undo"])

    def text(self, tab=""):
        """The words on a tab."""
        reply = self.client.get(f"/{tab}")
        assert reply.status_code == 200, reply.text
        body = reply.text.partition("<body>")[2]
        return unescape(
            " ".join(re.sub(r"<style>.*?</style>|<datalist.*?</datalist>|<[^>]*>", " ", body, flags=re.S).split())
        )


@contextmanager
def served(app):
    """The address of `app` on a real server."""
    with listen("127.0.0.1", 0) as socket:
        running = server(app)
        thread = threading.Thread(target=running.run, args=([socket],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{socket.getsockname()[1]}/"
        finally:
            running.should_exit = True
            thread.join()


class Webhook(ThreadingHTTPServer):
    """`heard` has the last part of the path, and the body, of each call. Paths in `broken` answer 500."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = self.path.rpartition("/")[2]
            if name not in self.server.broken:
                self.server.heard.append((name, body))
            self.send_response(500 if name in self.server.broken else 204)
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.heard = []
        self.broken = set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def address(self, name):
        return f"http://127.0.0.1:{self.server_port}/secret-key/{name}"

    def reaches(self, flat, *names):
        for name in names:
            flat.desk.book.add_carer(name, self.address(name))

    @property
    def told(self):
        return [name for name, _ in self.heard]

    @property
    def words(self):
        return [body["message"] for _, body in self.heard]

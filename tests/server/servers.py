"""Real servers for the tests, on loopback in a network namespace that has nothing else. See .ci/install-servers."""

import ctypes
import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from paho.mqtt import client as paho
from websockets.sync.client import connect

from tests import support

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "doings-servers"
HOME_ASSISTANT = Path(os.environ.get("DOINGS_SERVERS", CACHE)) / "home-assistant" / "bin" / "python"
MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
HERE = Path(__file__).parent
_NEW_NETWORK = 0x40000000


def eventually(check, seconds=90):
    """The first true result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def own_network():
    """Move this thread, and all that it starts, to where there is only loopback."""
    libc = ctypes.CDLL(None)
    support.require(sys.platform == "linux", "network namespaces need Linux")
    with Path("/proc/thread-self/ns/net").open() as before:
        support.require(libc.unshare(_NEW_NETWORK) == 0, "making a network namespace needs root")
        try:
            subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
            yield
        finally:
            libc.setns(before.fileno(), _NEW_NETWORK)


class Server:
    def __init__(self, command, port, log, env=None):
        self.command = list(map(str, command))
        self.port = port
        self.log = log
        self.env = os.environ | (env or {})

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(self.command, stdout=log, stderr=log, env=self.env)
        eventually(self._is_up)
        return self

    def stop(self, kill=False):
        (self.process.kill if kill else self.process.terminate)()
        return self.process.wait(90)

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop(kill=True)
            raise

    def __exit__(self, failure, *_):
        self.stop(kill=True)
        if failure:
            print(self.log.read_text()[-4000:], file=sys.stderr)

    def _is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


class Mosquitto(Server):
    def __init__(self, folder):
        support.require(MOSQUITTO, "Mosquitto is not installed")
        port = free_port()
        config = folder / "mosquitto.conf"
        config.write_text(
            f"listener {port} 127.0.0.1\nallow_anonymous true\nuser root\nset_tcp_nodelay true\nlog_type error\n"
            f"persistence true\npersistence_location {folder}/\nmax_queued_messages 200000\n"
        )
        super().__init__([MOSQUITTO, "-c", config], port, folder / "mosquitto.log")
        self.url = f"mqtt://127.0.0.1:{port}"

    @contextmanager
    def client(self, *topics):
        """A client whose `heard` lists the topic and text of each message."""
        client = paho.Client(paho.CallbackAPIVersion.VERSION2)
        subscribed = []
        client.heard = []
        client.on_message = lambda _c, _d, message: client.heard.append((message.topic, message.payload.decode()))
        client.on_connect = lambda *_: client.subscribe([(topic, 0) for topic in (*topics, "nothing")])
        client.on_subscribe = lambda *_: subscribed.append(True)
        client.max_inflight_messages_set(0)
        client.connect("127.0.0.1", self.port)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        client.loop_start()
        try:
            eventually(lambda: subscribed)
            yield client
        finally:
            client.disconnect()
            client.loop_stop()


class Doings(Server):
    def __init__(self, folder, *options, **env):
        self.data = folder / "store"
        port = free_port()
        command = [sys.executable, "-m", "doings", "serve", "--data", self.data, "--port", port, *options]
        super().__init__(command, port, folder / "doings.log", env)
        self.api = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/", trust_env=False, timeout=90)

    def start(self):
        super().start()
        self.api.get("status", timeout=400)  # it listens while it compiles
        return self

    def use_a_small_disk(self):
        """Call this before it starts."""
        self.data.mkdir()
        mount = 'mount -t tmpfs -o size=8m tmpfs "$0" && exec "$@"'
        self.command[:0] = ["unshare", "--mount", "sh", "-c", mount, self.data]

    def fill_the_disk(self):
        """Give the file that fills it."""
        filler = Path(f"/proc/{self.process.pid}/root{self.data}/filler")
        with suppress(OSError):
            filler.write_bytes(bytes(8 * 2**20))
        return filler

    def get(self, path):
        return self.api.get(path).raise_for_status().json()

    def post(self, path, body=None):
        return self.api.post(path, json=body).raise_for_status().json()


class HomeAssistant(Server):
    """Launched with only what home_assistant/configuration.yaml names."""

    url = "http://127.0.0.1:8123"

    def __init__(self, folder):
        support.require(HOME_ASSISTANT.exists(), "Home Assistant is not installed; run .ci/install-servers")
        config = shutil.copytree(HERE / "home_assistant", folder / "config")
        shutil.copytree(HERE.parents[1] / "deploy" / "blueprints", config / "blueprints" / "automation")
        (config / ".storage").mkdir()
        (config / "http.json").rename(config / ".storage" / "http")  # what makes it listen on loopback alone
        command = [HOME_ASSISTANT, config / "launch.py", "-c", config, "--skip-pip"]
        super().__init__(command, 8123, folder / "home-assistant.log")
        self.token = None
        self.api = httpx.Client(base_url=self.url, trust_env=False, timeout=90)

    def start(self):
        super().start()
        if not self.token:
            self._onboard()
        eventually(lambda: (reply := self.api.get("/api/config")).is_success and reply.json()["state"] == "RUNNING")
        return self

    def _onboard(self):
        eventually(lambda: self.api.get("/api/onboarding").is_success)
        user = {"name": "Test", "username": "test", "password": "for-tests", "language": "en", "client_id": self.url}
        code = self.post("onboarding/users", user)["auth_code"]
        grant = {"grant_type": "authorization_code", "code": code, "client_id": self.url}
        self.token = self.api.post("/auth/token", data=grant).json()["access_token"]
        self.token = self.call("auth/long_lived_access_token", client_name="doings", lifespan=1)
        self.api.headers["Authorization"] = f"Bearer {self.token}"

    def use(self, broker):
        flow = self.post("config/config_entries/flow", {"handler": "mqtt"})["flow_id"]
        more = {"set_client_cert": False, "set_ca_cert": "off", "transport": "tcp"}
        settings = {"broker": "127.0.0.1", "port": broker.port, "other_settings": more}
        assert self.post(f"config/config_entries/flow/{flow}", settings)["type"] == "create_entry"

    def post(self, path, body):
        return self.api.post(f"/api/{path}", json=body).raise_for_status().json()

    def call(self, command, **fields):
        with connect("ws://127.0.0.1:8123/api/websocket", proxy=None, max_size=None) as link:
            for message in ({"type": "auth", "access_token": self.token}, {"id": 1, "type": command, **fields}):
                link.recv()
                link.send(json.dumps(message))
            reply = json.loads(link.recv())
        assert reply["success"], reply
        return reply["result"]

    def entity(self, entity):
        return self.api.get(f"/api/states/{entity}").json()

    def state(self, entity):
        return self.entity(entity).get("state")

    def flip(self, *names):
        for name in names:
            self.post("services/input_boolean/toggle", {"entity_id": f"input_boolean.{name}"})

    def set(self, entity, state, **attributes):
        self.post(f"states/{entity}", {"state": state, "attributes": attributes})

    def attribute(self, entity, name):
        return self.entity(entity).get("attributes", {}).get(name)

    def performed(self, action):
        """The data of each call to an action of the stand-ins."""
        return self.entity(f"stand_ins.{action.replace('.', '_')}").get("attributes", {}).get("calls", [])

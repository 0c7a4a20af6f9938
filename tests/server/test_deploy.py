"""What can be checked of the deployment files without Docker, a Supervisor or a running systemd."""

import json
import runpy
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml

from doings.server.connections.broker import Broker

DEPLOY = Path(__file__).parents[2] / "deploy"
BROKER = {"host": "127.0.0.1", "port": 1884, "ssl": False, "username": "apps@home", "password": "secret"}


@pytest.mark.parametrize("has_broker", [True, False])
def test_the_app_takes_its_settings_from_the_supervisor(start, has_broker):
    class Supervisor(BaseHTTPRequestHandler):
        def do_GET(self):
            asked = self.path, self.headers["Authorization"]
            self.send_response(200 if has_broker and asked == ("/services/mqtt", "Bearer token") else 400)
            self.end_headers()
            self.wfile.write(json.dumps({"data": BROKER}).encode())

    with HTTPServer(("127.0.0.1", 0), Supervisor) as supervisor:
        threading.Thread(target=supervisor.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{supervisor.server_port}"
        found = runpy.run_path(DEPLOY / "app" / "start.py")["environment"](url, "token")
    assert (found.pop("DOINGS_HA_URL"), found.pop("DOINGS_HA_TOKEN")) == (f"{url}/core", "token")
    assert bool(found) == has_broker
    if has_broker:
        assert Broker(start(), found["DOINGS_MQTT_URL"], None).address == ("127.0.0.1", 1884)


def test_the_app_has_the_version_of_the_package_and_opens_no_port():
    config = yaml.safe_load((DEPLOY / "app" / "config.yaml").read_text())
    assert (config["version"], config["ingress"], "ports" in config) == (version("doings"), True, False)


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "doings.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/doings/bin", str(Path(sys.executable).parent)))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr

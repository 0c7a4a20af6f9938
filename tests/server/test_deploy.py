"""What can be checked of the deployment files without Docker, a Supervisor or a running systemd."""

import json
import runpy
import shutil
import subprocess
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from doings.core.language import LANGUAGES
from doings.server.connections.broker import Broker

ROOT = Path(__file__).parents[2]
DEPLOY = ROOT / "deploy"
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
        found = runpy.run_path(DEPLOY / "start.py")["app_environment"](url, "token", {"use_mqtt": True})
    assert (found.pop("DOINGS_HA_URL"), found.pop("DOINGS_HA_TOKEN")) == (f"{url}/core", "token")
    assert bool(found) == has_broker
    if has_broker:
        assert Broker(start(), found["DOINGS_MQTT_URL"], None).address == ("127.0.0.1", 1884)


def test_the_repository_is_one_app_with_the_packages_version_and_no_open_port():
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    assert config["version"] == tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert (config["ingress"], config["panel_admin"], "ports" in config) == (True, False, False)
    assert all((ROOT / name).exists() for name in ("repository.yaml", "Dockerfile", "DOCS.md", "icon.png"))
    # The Supervisor takes every file of this name for an app.
    assert [path for path in ROOT.glob("[!.]*/**/config.*") if path.suffix in (".yaml", ".yml", ".json")] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_option_is_explained(language):
    config = yaml.safe_load((ROOT / "config.yaml").read_text())
    explained = yaml.safe_load((ROOT / "translations" / f"{language}.yaml").read_text("utf-8"))["configuration"]
    assert config["options"].keys() == config["schema"].keys() == explained.keys()
    assert all(entry.keys() == {"name", "description"} for entry in explained.values())


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_finds_no_fault_in_the_unit(tmp_path):
    unit = tmp_path / "doings.service"
    unit.write_text((DEPLOY / unit.name).read_text().replace("/opt/doings/bin", str(Path(sys.executable).parent)))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, unit.name in checked.stderr) == (0, False), checked.stderr

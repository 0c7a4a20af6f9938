"""The image's entry point. Under Home Assistant's Supervisor it finds the token and the broker by itself."""

import json
import os
import pwd
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

USER = "doings"


def app_environment(supervisor: str, token: str, options: dict) -> dict[str, str]:
    """The variables that `doings serve` reads, from the Supervisor at that address and the app's options."""
    found = {"DOINGS_HA_URL": f"{supervisor}/core", "DOINGS_HA_TOKEN": token}
    if not options.get("use_mqtt", True):
        return found
    reply = httpx.get(f"{supervisor}/services/mqtt", headers={"Authorization": f"Bearer {token}"}, trust_env=False)
    if reply.is_success:  # otherwise no app offers a broker
        broker = reply.json()["data"]
        scheme = "mqtts" if broker.get("ssl") else "mqtt"
        user = quote(broker.get("username", ""), safe="")
        found["DOINGS_MQTT_URL"] = f"{scheme}://{user}@{broker['host']}:{broker['port']}"
        found["DOINGS_MQTT_PASSWORD"] = broker.get("password", "")
    return found


def give_up_root(store: Path) -> None:
    """A volume is root's when it is new, so the store changes hands first."""
    account = pwd.getpwnam(USER)
    store.mkdir(0o700, exist_ok=True)
    for path in (store, *store.rglob("*")):
        os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
    os.setgroups([])
    os.setgid(account.pw_gid)
    os.setuid(account.pw_uid)
    os.environ["HOME"] = str(store)


def main(arguments: list[str]) -> None:
    if token := os.environ.get("SUPERVISOR_TOKEN"):
        options = json.loads(Path("/data/options.json").read_text("utf-8"))
        os.environ |= app_environment("http://supervisor", token, options) | {"DOINGS_STORE": "/data/store"}
        if (home := Path("/config/home.toml")).exists():
            arguments += ["--home", str(home)]
    if os.getuid() == 0:
        give_up_root(Path(os.environ["DOINGS_STORE"]))
    os.execvp("doings", ["doings", *arguments])


if __name__ == "__main__":
    main(sys.argv[1:])

"""Start doings as a Home Assistant app, with the token and the broker that the Supervisor provides."""

import os
from pathlib import Path
from urllib.parse import quote

import httpx


def environment(supervisor: str, token: str) -> dict[str, str]:
    found = {"DOINGS_HA_URL": f"{supervisor}/core", "DOINGS_HA_TOKEN": token}
    reply = httpx.get(f"{supervisor}/services/mqtt", headers={"Authorization": f"Bearer {token}"}, trust_env=False)
    if reply.is_success:  # otherwise no app offers a broker
        broker = reply.json()["data"]
        scheme, user = "mqtts" if broker.get("ssl") else "mqtt", quote(broker.get("username", ""), safe="")
        found["DOINGS_MQTT_URL"] = f"{scheme}://{user}@{broker['host']}:{broker['port']}"
        found["DOINGS_MQTT_PASSWORD"] = broker.get("password", "")
    return found


if __name__ == "__main__":
    home = Path("/config/home.toml")
    command = ["doings", "serve", "--host", "0.0.0.0", *(["--home", str(home)] if home.exists() else [])]
    os.execvpe("doings", command, os.environ | environment("http://supervisor", os.environ["SUPERVISOR_TOKEN"]))

"""Run a built image as the Supervisor would, against a stand-in Supervisor and the real Home Assistant and Mosquitto.

It needs root, Buildah and port 80 of loopback, so it is no part of the test suite:

    unshare --net sh -c 'ip link set lo up && python -m tests.server.try_image localhost/doings'
"""

import asyncio
import json
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import uvicorn
from fastapi import FastAPI, Request, Response, WebSocket
from websockets.asyncio.client import connect

from tests.server.servers import HomeAssistant, Mosquitto, eventually

TOKEN = "the-supervisors-own-token"


def supervisor(home_assistant, broker):
    """It swaps the app's token for one of Home Assistant's, as the real one does."""
    app = FastAPI()

    @app.get("/services/mqtt")
    def mqtt():
        return {"data": {"host": "127.0.0.1", "port": broker.port, "ssl": False, "username": "apps", "password": "x"}}

    @app.post("/core/api/{path:path}")
    async def rest(path: str, request: Request):
        assert request.headers["authorization"] == f"Bearer {TOKEN}"
        reply = home_assistant.api.post(f"/api/{path}", content=await request.body())
        return Response(reply.content, reply.status_code)

    @app.websocket("/core/websocket")
    async def websocket(client: WebSocket):
        await client.accept()
        async with connect("ws://127.0.0.1:8123/api/websocket", proxy=None, max_size=None) as core:

            async def forward():
                async for text in client.iter_text():
                    await core.send(text.replace(TOKEN, home_assistant.token))
                await core.close()

            forwarding = asyncio.create_task(forward())
            async for text in core:
                await client.send_text(text)
            await forwarding

    return app


def main(image, folder, stack):
    broker = stack.enter_context(Mosquitto(folder))
    home_assistant = stack.enter_context(HomeAssistant(folder))
    home_assistant.use(broker)
    server = uvicorn.Server(uvicorn.Config(supervisor(home_assistant, broker), "127.0.0.1", 80, log_level="error"))
    threading.Thread(target=server.run, daemon=True).start()
    (data := folder / "data").mkdir()
    (data / "options.json").write_text(json.dumps({"use_mqtt": True}))
    creating = "buildah", "from", "--pull-never", "--add-host", "supervisor:127.0.0.1", image
    container = subprocess.check_output(creating, text=True).strip()
    stack.callback(subprocess.run, ["buildah", "rm", container], stdout=subprocess.DEVNULL)
    subprocess.run(["buildah", "config", "--volume", "/data-", container], check=True)  # or it hides the one given
    described = json.loads(subprocess.check_output(["buildah", "inspect", container]))["OCIv1"]["config"]
    options = "--env", f"SUPERVISOR_TOKEN={TOKEN}", "--volume", f"{data}:/data"
    began = time.monotonic()
    app = subprocess.Popen(["buildah", "run", *options, container, "--", *described["Entrypoint"], *described["Cmd"]])
    stack.callback(app.wait)
    stack.callback(app.terminate)

    def is_active():
        home_assistant.flip("hall_motion")
        return home_assistant.state("sensor.doings_occupancy") == "active"

    eventually(is_active)
    print(f"sensor.doings_occupancy was active {time.monotonic() - began:.0f} s after the start")
    assert httpx.get("http://127.0.0.1:8099/api/status", trust_env=False).status_code == 401  # only ingress may
    assert (data / "store" / "doings.db").stat().st_uid != 0


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, ExitStack() as cleanup:
        main(sys.argv[1], Path(scratch), cleanup)

"""Through Home Assistant's ingress, its administrators manage and its other users view."""

import asyncio

from fastapi.testclient import TestClient
from pydantic import SecretStr

from doings.server.connections.home_assistant import HomeAssistant as Client
from doings.server.web.access import INGRESS, Access
from doings.server.web.app import application
from tests.server.servers import HomeAssistant, own_network


def test_only_administrators_manage(start, tmp_path):
    access = Access(ingress=True)
    page = TestClient(application(start(), access), client=(INGRESS, 1), follow_redirects=False)

    def may(user):
        """Whether the user may view, change something, and export through the API."""
        headers = {"X-Remote-User-Id": user, "X-Doings": "1"}
        calls = (("GET", "/"), ("POST", "/prompts"), ("GET", "/api/export"))
        return [page.request(*call, json={"on": True}, headers=headers).is_success for call in calls]

    async def learn(hass):
        client = Client(hass.url, SecretStr(hass.token), print)
        async with client.session():
            await access.learn_administrators(client)
        await access.learn_administrators(client)  # no longer connected

    with own_network(), HomeAssistant(tmp_path) as hass:
        owner = hass.call("auth/current_user")["id"]
        son, nurse = (
            hass.call("config/auth/create", name=group, group_ids=[group])["user"]["id"]
            for group in ("system-admin", "system-users")
        )
        assert may(owner) == [True, False, False]
        asyncio.run(learn(hass))
    assert may(owner) == may(son) == [True, True, True]
    assert may(nurse) == may("") == [True, False, False]

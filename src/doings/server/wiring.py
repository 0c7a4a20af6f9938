"""Sources and outputs joined to a service."""

import os

from tzlocal import get_localzone_name

from doings.core.errors import InputError
from doings.home.home import Home
from doings.http.tokens import read_secret
from doings.hub.membership import Membership
from doings.server.connections.broker import Broker
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.learning.sharing import Sharer
from doings.server.outputs.messenger import ResidentMessenger
from doings.server.outputs.publisher import Publisher
from doings.server.outputs.resident import PromptSender, QuestionScheduler
from doings.server.outputs.states import States
from doings.server.service import Service
from doings.server.sources.discovery import SensorDiscovery, welcome
from doings.server.sources.home_assistant import Source
from doings.server.sources.mqtt import Source as Topics


def connect(service: Service, home_assistant: str | None = None, mqtt: str | None = None) -> None:
    """Both are addresses; their secrets come from the environment. A home with no time zone gets Home Assistant's,
    or else this machine's."""
    messenger = _join_home_assistant(service, home_assistant, states=not mqtt) if home_assistant else None
    if service.clock and not home_assistant and not service.engine.home.timezone:
        welcome(service.engine, Home(timezone=get_localzone_name()))
    if mqtt:
        broker = Broker(service, mqtt, read_secret("DOINGS_MQTT_PASSWORD"))
        Topics(service, broker, on_birth=Publisher(service, broker).announce)
    service.every(2, SensorDiscovery(service.engine).poll)
    service.every(1, PromptSender(service, messenger).poll)
    service.every(2, QuestionScheduler(service, messenger).poll)
    service.every(30, Sharer(service.engine, Membership(service.store.folder)).poll)


def is_app() -> bool:
    """Whether this runs under Home Assistant's Supervisor."""
    return "SUPERVISOR_TOKEN" in os.environ


def _join_home_assistant(service: Service, url: str, states: bool) -> ResidentMessenger:
    if not (token := read_secret("DOINGS_HA_TOKEN")):
        raise InputError("put a long-lived access token of Home Assistant in DOINGS_HA_TOKEN or DOINGS_HA_TOKEN_FILE")
    service.home_assistant = client = HomeAssistant(url, token, service.complain)
    Source(service, client)
    messenger = ResidentMessenger(service, client)
    client.on_connect.append(client.read_actions)
    service.every(30, messenger.check_channels)
    if states:
        client.on_connect.append(States(service, client).on_connect)
    return messenger

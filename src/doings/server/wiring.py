"""Joins sources and outputs to a service."""

import os

from tzlocal import get_localzone_name

from doings.core.errors import InputError
from doings.http.tokens import read_secret
from doings.hub.membership import Membership
from doings.server.connections.broker import Broker
from doings.server.connections.home_assistant import HomeAssistant
from doings.server.learning.sharing import Sharer
from doings.server.outputs.messenger import ResidentMessenger
from doings.server.outputs.publisher import Publisher
from doings.server.outputs.resident import PromptSender, QuestionScheduler
from doings.server.outputs.states import StateWriter
from doings.server.service import Service
from doings.server.sources.discovery import SensorDiscovery
from doings.server.sources.home_assistant import HomeAssistantSource
from doings.server.sources.mqtt import MqttSource


def connect(service: Service, home_assistant: str | None = None, mqtt: str | None = None) -> None:
    """Both are addresses; their secrets come from the environment. A home with no time zone gets Home Assistant's,
    or else this machine's."""
    engine = service.engine
    messenger = None
    if home_assistant:
        messenger = _join_home_assistant(service, home_assistant, has_broker=bool(mqtt))
    elif service.clock and not engine.home.timezone:
        engine.set_home(engine.home.model_copy(update={"timezone": get_localzone_name()}))
    if mqtt:
        broker = Broker(service, mqtt, read_secret("DOINGS_MQTT_PASSWORD"))
        MqttSource(service, broker, on_birth=Publisher(service, broker).announce)
    service.every(2, SensorDiscovery(engine).poll)
    service.every(1, PromptSender(service, messenger).poll)
    service.every(2, QuestionScheduler(service, messenger).poll)
    service.every(30, Sharer(engine, Membership(service.store.folder)).poll)


def is_app() -> bool:
    """Whether this runs under Home Assistant's Supervisor."""
    return "SUPERVISOR_TOKEN" in os.environ


def _join_home_assistant(service: Service, url: str, has_broker: bool) -> ResidentMessenger:
    if not (token := read_secret("DOINGS_HA_TOKEN")):
        raise InputError("put a long-lived access token of Home Assistant in DOINGS_HA_TOKEN or DOINGS_HA_TOKEN_FILE")
    client = HomeAssistant(url, token, service.complain)
    service.home_assistant = client
    HomeAssistantSource(service, client)
    if not has_broker:
        StateWriter(service, client)
    messenger = ResidentMessenger(service, client)
    service.every(10, messenger.check_channels)
    return messenger

"""The connection to the broker. The client's own thread does nothing but hand messages to the event loop."""

import asyncio
import secrets
import socket
import zlib
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from paho.mqtt import client as paho
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from pydantic import SecretStr

from doings.core.errors import InputError
from doings.server.service import Service
from doings.server.store.database import Store, StoreError

LARGEST_MESSAGE = 8 * 2**20
MOST_WAITING = 150_000
BATCH = 1_000
RETRY_SECONDS = 5


class MqttMessage(NamedTuple):
    """A message as it was received."""

    topic: str
    payload: bytes | bytearray
    time: int
    """When it arrived."""
    stale: bool
    """Retained or sent again, so of unknown age."""
    mid: int
    qos: int


class Broker:
    """Stays connected while the service runs, and gives what arrives to `on_messages` in batches."""

    def __init__(self, service: Service, url: str, password: SecretStr | None) -> None:
        try:
            parts = urlsplit(url)
            self.address = parts.hostname or "", parts.port or (8883 if parts.scheme == "mqtts" else 1883)
        except ValueError:
            parts = urlsplit("")
        if parts.scheme not in ("mqtt", "mqtts") or not parts.hostname or parts.password:
            raise InputError(
                "the broker must look like mqtt://user@host:1883, with any password in DOINGS_MQTT_PASSWORD"
            )
        self.service = service
        self.topic = service.engine.home.live.topic
        self.client_id = _client_id(service.store)
        self.on_messages: Callable[[list[MqttMessage]], None] = lambda _: None
        self.on_link: list[Callable[[bool], None]] = []
        """Each is told when the connection is made or lost."""
        self.connected = False
        self.catching_up = False
        self._messages: deque[MqttMessage] = deque()
        self._news = asyncio.Event()
        client = paho.Client(CallbackAPIVersion.VERSION2, self.client_id, protocol=paho.MQTTv5, manual_ack=True)
        self._client = client
        if parts.username:
            client.username_pw_set(unquote(parts.username), password.get_secret_value() if password else None)
        if parts.scheme == "mqtts":
            client.tls_set()
        client.will_set(f"{self.topic}/status", "offline", qos=1, retain=True)
        client.reconnect_delay_set(1, 15)
        service.tasks.append(self.run)

    def publish(self, topic: str, payload: str, retain: bool = True) -> None:
        if self.connected:
            self._client.publish(topic, payload, retain=retain)

    def subscribe(self, topics: list[str]) -> None:
        self._client.subscribe([(topic, paho.SubscribeOptions(qos=1)) for topic in topics])

    async def run(self) -> None:
        self._start(asyncio.get_running_loop())
        try:
            while True:
                await self._news.wait()
                self._news.clear()
                while self._messages:
                    await self._hand_over([self._messages.popleft() for _ in range(min(len(self._messages), BATCH))])
        finally:
            self.publish(f"{self.topic}/status", "offline")
            self.connected = False
            self.on_link = []
            self._client.disconnect()
            await asyncio.to_thread(self._client.loop_stop)

    async def _hand_over(self, messages: list[MqttMessage]) -> None:
        """A message is acknowledged only once what it says is stored."""
        while True:
            try:
                self.on_messages(messages)
                break
            except StoreError as error:
                self.service.complain(error)
                await asyncio.sleep(RETRY_SECONDS)
            except Exception as error:
                self.service.complain(error)
                break
        for message in messages:
            self._client.ack(message.mid, message.qos)
        await asyncio.sleep(0)

    def _start(self, loop: asyncio.AbstractEventLoop) -> None:
        def received(_client: Any, _data: Any, message: paho.MQTTMessage) -> None:
            stale = message.retain or message.dup or self.catching_up
            with suppress(UnicodeError):
                now = self.service.now()
                taken = MqttMessage(message.topic, message.payload, now, stale, message.mid, message.qos)
                if len(self._messages) < MOST_WAITING or message.qos:
                    self._messages.append(taken)
            if len(self._messages) == 1:
                loop.call_soon_threadsafe(self._news.set)

        def linked(up: bool, cause: object) -> None:
            loop.call_soon_threadsafe(self._linked, up, cause)

        def greeted(_client: Any, _data: Any, _flags: Any, reason: Any, _properties: Any) -> None:
            self.catching_up = True  # what comes before our subscription is answered was queued while we were away
            linked(not reason.is_failure, reason)

        client = self._client
        client.on_message = received
        client.on_connect = greeted
        client.on_subscribe = lambda *_: setattr(self, "catching_up", False)
        client.on_disconnect = lambda *_: linked(False, "the connection closed")
        client.on_connect_fail = lambda *_: linked(False, "no connection")
        client.on_socket_open = lambda _c, _d, link: link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # type: ignore[attr-defined]
        # The broker keeps what comes while we are away, and sends bursts without waiting for each acknowledgement.
        properties = Properties(PacketTypes.CONNECT)
        properties.SessionExpiryInterval = 86_400
        properties.ReceiveMaximum = 65_535
        properties.MaximumPacketSize = LARGEST_MESSAGE
        client.connect_async(*self.address, keepalive=30, clean_start=False, properties=properties)
        client.loop_start()

    def _linked(self, up: bool, cause: object) -> None:
        self.connected = up
        if not up and self.on_link:
            self.service.complain(f"the broker at {self.address[0]}, port {self.address[1]}: {cause}; trying again")
        for hook in self.on_link:
            hook(up)


def _client_id(store: Store) -> str:
    """The same after a restart, so that the broker keeps our session, but another for each store and each copy of one:
    two clients with one id throw each other out."""
    if not (own := store.get("mqtt_client")):
        own = secrets.token_hex(4)
        store.set("mqtt_client", own)
    return f"doings{own}{zlib.crc32(bytes(store.folder.resolve())):08x}"

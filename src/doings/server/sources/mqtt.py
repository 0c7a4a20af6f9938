"""MQTT messages as readings and commands: what each topic means."""

from collections.abc import Callable
from contextlib import suppress

from doings.core.errors import InputError
from doings.io.drafting import draft
from doings.server.connections.broker import Broker, MqttMessage
from doings.server.outputs import entities
from doings.server.service import Service
from doings.server.sources import readings
from doings.server.sources.discovery import adopt_draft
from doings.server.sources.zigbee import PREFIX, ZigbeeNetwork, is_online
from doings.server.store.history import Reading

_BIRTH = "homeassistant/status"


class MqttSource:
    """Beside Home Assistant, which hears the same devices, only sensors that the home lists are taken."""

    def __init__(self, service: Service, broker: Broker, on_birth: Callable[[], None]) -> None:
        self.service = service
        self.engine = service.engine
        self.broker = broker
        self.on_birth = on_birth
        self.alone = service.home_assistant is None
        self.zigbee = ZigbeeNetwork(service.store.get("zigbee", {}))
        self._topics: list[str] = []
        self._pending: list[Reading] = []
        self._latest: dict[str, str] = {}
        self._timed: set[tuple] = set()
        broker.on_messages = self.take
        broker.on_link.append(self._linked)
        service.source_is("broker", up=not self.alone)
        service.every(1, self._subscribe)

    def take(self, messages: list[MqttMessage]) -> None:
        self._pending = []
        self._latest = {}
        self._timed = set()
        for message in messages:
            try:
                self._read(message)
            except InputError as error:
                self.service.complain(f"skipped a message on {message.topic!r}: {error}")
            except (TypeError, LookupError, AttributeError):
                self.service.complain(f"skipped a message on {message.topic!r}: not what that topic should hold")
        self._flush()

    def _flush(self) -> None:
        pending = self._pending
        self._pending = []
        if pending:
            self.engine.record(pending)

    def _linked(self, up: bool) -> None:
        self.service.source_is("broker", up or not self.alone)
        self._topics = []
        self._subscribe()
        self.broker.publish(f"{self.broker.topic}/service", self.broker.client_id, retain=False)

    def _subscribe(self) -> None:
        """A sensor whose name or alias has a slash in it is a topic that carries its bare value."""
        home = self.engine.home
        listed = self.engine.models.listed
        ours = [f"{self.broker.topic}/{part}" for part in ("events", "service", "+/set")]
        plain = sorted(name for name in listed if "/" in name and not {"#", "+"} & set(name))
        topics = [_BIRTH, *ours, f"{home.live.zigbee2mqtt_topic}/#", *plain]
        if self.broker.connected and (new := [topic for topic in topics if topic not in self._topics]):
            self.broker.subscribe(new)
            self._topics = topics

    def _read(self, message: MqttMessage) -> None:
        topic = message.topic
        ours = f"{self.broker.topic}/"
        zigbee = f"{self.engine.home.live.zigbee2mqtt_topic}/"
        if topic == f"{ours}events":
            self._events(message)
        elif topic == f"{ours}service":
            if _text(message) != self.broker.client_id:
                self.service.complain(f"another doings publishes under {ours}; give one of them another [live] topic")
        elif topic in self.engine.models.listed:
            self._state(message, topic, readings.as_value(_text(message)), repeats=True)
        elif topic.startswith(zigbee):
            self._zigbee(message, topic.removeprefix(zigbee))
        elif topic == _BIRTH and message.payload == b"online":
            self.on_birth()
        elif topic.startswith(ours) and not message.stale:
            self._flush()
            entities.control(self.service, topic.removeprefix(ours).removesuffix("/set"), _text(message))

    def _events(self, message: MqttMessage) -> None:
        parsed = readings.parse(readings.decode(message.payload), self.service)
        for time, sensor, value in parsed.readings:
            if time is None:
                self._state(message, sensor, value, repeats=True)
            elif (time, sensor, value) not in self._timed:  # a message and its resending may be in one batch
                self._pending.append((time, sensor, value))
        self._timed.update(parsed.readings)
        if parsed.refused:
            raise InputError(parsed.refused[0])

    def _zigbee(self, message: MqttMessage, topic: str) -> None:
        if topic.startswith("bridge/") and not (topic in ("bridge/devices", "bridge/state") and message.payload):
            return
        content: object = _text(message)
        with suppress(InputError):  # older versions send a bare word
            content = readings.decode(message.payload)
        if topic == "bridge/devices":
            self.zigbee.take_listing(content)
            self.service.store.set("zigbee", self.zigbee.devices)
            if self.alone:
                drafted = draft(self.zigbee.clues(), language=self.engine.home.language)
                adopt_draft(self.engine, drafted, "zigbee2mqtt", self.zigbee.addresses())
        elif topic == "bridge/state":
            needed = self.alone and any(name.startswith(PREFIX) for name in self.engine.models.listed)
            self.service.source_is("Zigbee2MQTT", is_online(content) or not needed)
        else:
            for sensor, value in self.zigbee.states(topic, content).items():
                if sensor in self.engine.models.listed:
                    self._state(message, sensor, value, repeats=False)

    def _state(self, message: MqttMessage, sensor: str, value: str, repeats: bool) -> None:
        """A reading with no time of its own. Unless its sender only `repeats` a value that is news, it comes from a
        cache: a battery report carries the last motion too, so only a change from a known value is anyone's doing."""
        known = self._latest.get(sensor) or self.engine.latest.get(sensor, (0, None))[1]
        if value == known and (message.stale or not repeats):
            return
        self._latest[sensor] = value
        if message.stale or (known is None and not repeats):
            self._pending += self.service.found(sensor, value)
        else:
            self._pending.append((self.service.stamp(message.time), sensor, value))


def _text(message: MqttMessage) -> str:
    return message.payload.decode(errors="replace").strip()

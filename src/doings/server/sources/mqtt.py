"""What each topic means."""

from collections.abc import Callable
from contextlib import suppress

from doings.core.errors import InputError
from doings.server.connections.broker import Broker, Letter
from doings.server.outputs import entities
from doings.server.service import Service
from doings.server.sources import readings
from doings.server.sources.discovery import welcome
from doings.server.sources.zigbee import PREFIX, Zigbee, is_online
from doings.server.store.history import Reading

_BIRTH = "homeassistant/status"


class Source:
    """Beside Home Assistant, which hears the same devices, only sensors that the home lists are taken."""

    def __init__(self, service: Service, broker: Broker, on_birth: Callable[[], None]) -> None:
        self.service, self.engine, self.broker, self.on_birth = service, service.engine, broker, on_birth
        self.alone = service.home_assistant is None
        self.zigbee = Zigbee(service.store.get("zigbee", {}))
        self._topics: list[str] = []
        self._pending: list[Reading] = []
        self._latest: dict[str, str] = {}
        self._timed: set[tuple] = set()
        broker.on_letters = self.take
        broker.on_link.append(self._linked)
        service.source_is("broker", up=not self.alone)
        service.every(1, self._subscribe)

    def take(self, letters: list[Letter]) -> None:
        self._pending, self._latest, self._timed = [], {}, set()
        for letter in letters:
            try:
                self._read(letter)
            except InputError as error:
                self.service.complain(f"skipped a message on {letter.topic!r}: {error}")
            except (TypeError, LookupError, AttributeError):
                self.service.complain(f"skipped a message on {letter.topic!r}: not what that topic should hold")
        self._flush()

    def _flush(self) -> None:
        pending, self._pending = self._pending, []
        if pending:
            self.engine.record(pending)

    def _linked(self, up: bool) -> None:
        self.service.source_is("broker", up or not self.alone)
        self._topics = []
        self._subscribe()

    def _subscribe(self) -> None:
        """A sensor whose name or alias has a slash in it is a topic that carries its bare value."""
        home, listed = self.engine.home, self.engine.models.listed
        ours = [f"{self.broker.topic}/{part}" for part in ("events", "+/set")]
        plain = sorted(name for name in listed if "/" in name and not {"#", "+"} & set(name))
        topics = [_BIRTH, *ours, f"{home.live.zigbee2mqtt_topic}/#", *plain]
        if self.broker.connected and (new := [topic for topic in topics if topic not in self._topics]):
            self.broker.subscribe(new)
            self._topics = topics

    def _read(self, letter: Letter) -> None:
        topic, ours, zigbee = letter.topic, f"{self.broker.topic}/", f"{self.engine.home.live.zigbee2mqtt_topic}/"
        if topic == f"{ours}events":
            self._events(letter)
        elif topic in self.engine.models.listed:
            self._state(letter, topic, readings.as_value(_text(letter)), repeats=True)
        elif topic.startswith(zigbee) and letter.payload:
            self._zigbee(letter, topic.removeprefix(zigbee))
        elif topic == _BIRTH and letter.payload == b"online":
            self.on_birth()
        elif topic.startswith(ours) and not letter.stale:
            self._flush()
            entities.control(self.service, topic.removeprefix(ours).removesuffix("/set"), _text(letter))

    def _events(self, letter: Letter) -> None:
        parsed = readings.parse(readings.decode(letter.payload), self.service)
        for time, sensor, value in parsed.readings:
            if time is None:
                self._state(letter, sensor, value, repeats=True)
            elif (time, sensor, value) not in self._timed:  # a message and its resending may be in one batch
                self._pending.append((time, sensor, value))
        self._timed.update(parsed.readings)
        if parsed.refused:
            raise InputError(parsed.refused[0])

    def _zigbee(self, letter: Letter, topic: str) -> None:
        if topic.startswith("bridge/") and topic not in ("bridge/devices", "bridge/state"):
            return
        message: object = _text(letter)
        with suppress(InputError):  # older versions send a bare word
            message = readings.decode(letter.payload)
        if topic == "bridge/devices":
            self.zigbee = Zigbee.of(message)
            self.service.store.set("zigbee", self.zigbee.devices)
            if self.alone:
                welcome(self.engine, self.zigbee.drafted())
        elif topic == "bridge/state":
            needed = self.alone and any(name.startswith(PREFIX) for name in self.engine.models.listed)
            self.service.source_is("Zigbee2MQTT", is_online(message) or not needed)
        else:
            for sensor, value in self.zigbee.states(topic, message).items():
                if sensor in self.engine.models.listed:
                    self._state(letter, sensor, value, repeats=False)

    def _state(self, letter: Letter, sensor: str, value: str, repeats: bool) -> None:
        """A reading with no time of its own. `repeats` says whether the same value again is news."""
        known = self._latest.get(sensor) or self.engine.latest.get(sensor, (0, None))[1]
        if value == known and (letter.stale or not repeats):
            return
        self._latest[sensor] = value
        if letter.stale:
            self._pending += self.service.found(sensor, value)
        else:
            self._pending.append((self.service.stamp(letter.time), sensor, value))


def _text(letter: Letter) -> str:
    return letter.payload.decode(errors="replace").strip()

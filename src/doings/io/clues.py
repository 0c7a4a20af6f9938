"""What a log's format, or a live source, says about its sensors beyond their names."""

from typing import NamedTuple


class Entity(NamedTuple):
    """What Home Assistant knows of an entity. Whatever it does not say is empty."""

    domain: str
    name: str = ""
    """Its own name, which may or may not repeat its device's."""
    device_class: str = ""
    unit: str = ""
    integration: str = ""
    category: str = ""
    """config or diagnostic."""
    device_id: str = ""
    siblings: frozenset[str] = frozenset()
    """What else its integration gives its device, by domain and with the class: lock, binary_sensor.door."""
    floor: str = ""
    is_group: bool = False
    is_ours: bool = False
    """doings published it."""
    source_type: str = ""
    """How a device tracker finds its device: gps, router or bluetooth."""
    trackers: tuple[str, ...] | None = None
    """Of a person: the device trackers that stand for them, where that is known."""


class Clue(NamedTuple):
    words: str = ""
    """Any description: 'Kitchen Fridge Magnetic'."""
    kind: str | None = None
    room: str | None = None
    threshold: float | None = None
    model: str = ""
    """The device's model, as its maker describes it."""
    device: str = ""
    """The name of the device that it is part of."""
    entity: Entity | None = None

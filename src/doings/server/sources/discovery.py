"""Sensors that a source describes join the home by themselves, unless its owner keeps a file of it."""

from doings.core.events import WHOLE_HOME, Events
from doings.home.home import Home
from doings.home.settings.sensors import SensorSettings
from doings.io.drafting import draft
from doings.server.engine import Engine


def welcome(engine: Engine, drafted: Home) -> None:
    """Each sensor is offered once, so one that was taken out stays out."""
    store, home = engine.store, engine.home
    offered = set(store.get("offered", []))
    taken = offered | engine.models.listed | engine.models.ignored
    kept_by_hand = (store.get("given_home") or {}).get("sensors")
    new = {
        name: sensor
        for name, sensor in drafted.sensors.items()
        if (name in engine.latest or _tells_of_people(name, sensor))
        and not (kept_by_hand or sensor.is_ignored or taken & {name, *sensor.aliases})
    }
    update = {"sensors": home.sensors | new, "timezone": home.timezone or drafted.timezone}
    if new or update["timezone"] != home.timezone:
        with engine.changing():
            store.set("offered", sorted(offered | {name for own, s in new.items() for name in (own, *s.aliases)}))
            engine.set_home(home.model_copy(update=update))


class SensorDiscovery:
    """Drafts the sensors that merely send events, from their names and values."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.met = engine, {WHOLE_HOME, *engine.models.listed}

    def poll(self) -> None:
        if rows := [(time, name, value) for name, (time, value) in self.engine.latest.items() if name not in self.met]:
            welcome(self.engine, draft({}, Events.from_rows(rows)).home)
            self.met.update(name for _, name, _ in rows)


def _tells_of_people(name: str, sensor: SensorSettings) -> bool:
    """Lamps, helpers and unnamed meters may run by themselves, and a router tracks more than phones."""
    if name.startswith(("light.", "input_boolean.", "device_tracker.")):
        return False
    if sensor.kind in ("power", "switch"):
        return sensor.object is not None
    return sensor.kind in ("motion", "presence", "contact", "item", "pressure", "flow", "person")

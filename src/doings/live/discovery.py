"""Sensors that a source describes join the home by themselves, unless its owner keeps a file of it."""

from doings.core.home import Home
from doings.core.settings.sensors import Sensor
from doings.live.engine import Engine


def welcome(engine: Engine, drafted: Home) -> None:
    """Each sensor is offered once, so one that was taken out stays out."""
    store, home = engine.store, engine.home
    offered = set(store.get("offered", []))
    taken = offered | {name for own, sensor in home.sensors.items() for name in (own, *sensor.aliases)}
    kept_by_hand = (store.get("given_home") or {}).get("sensors")
    new = {
        name: sensor
        for name, sensor in drafted.sensors.items()
        if _tells_of_people(name, sensor) and not (kept_by_hand or taken & {name, *sensor.aliases})
    }
    update = {"sensors": home.sensors | new, "timezone": home.timezone or drafted.timezone}
    if new or update["timezone"] != home.timezone:
        with engine.changing():
            store.set("offered", sorted(offered | {name for own, s in new.items() for name in (own, *s.aliases)}))
            engine.set_home(home.model_copy(update=update))


def _tells_of_people(name: str, sensor: Sensor) -> bool:
    """Lamps and meters of nothing in particular may run by themselves, and a router tracks more than phones."""
    if sensor.kind == "person":
        return name.startswith("person.")
    if sensor.kind in ("power", "switch"):
        return sensor.object is not None and not name.startswith(("light.", "input_boolean."))
    return sensor.kind in ("motion", "presence", "contact", "item", "pressure", "flow")

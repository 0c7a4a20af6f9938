"""From a folder, and perhaps a home file and a model, to an engine."""

import hashlib
from pathlib import Path

from doings.home.home import Home
from doings.pipeline.followers import FOLLOWERS
from doings.pipeline.model import Model
from doings.pipeline.models import Models, packed
from doings.server.engine import Engine
from doings.server.store.database import Store


def open_engine(folder: str | Path, home: Home | None = None, model: Model | None = None) -> Engine:
    """`home` and `model` take effect if they differ from last time, so a restart undoes no edit made on the page.

    A `home` without sensors holds only settings, and leaves the sensors that were drafted.
    A `model` is used as it is; without one, the service learns its own from answers.
    """
    store = Store(folder)
    home = home or (model.home if model else None)
    given = {
        "given_home": home and home.to_data() | home.model_dump(include=home.model_fields_set & {"language"}),
        "given_model": model and hashlib.sha256(packed(model.to_parts())).hexdigest(),
    }
    fresh = store.get("home") is None
    engine = Engine(store, FOLLOWERS, Models.of(home or Home(), model) if fresh else None)
    with engine.changing():
        if not fresh and home and given["given_home"] != store.get("given_home"):
            drafted = {} if (store.get("given_home") or {}).get("sensors") else engine.home.sensors
            engine.set_home(home.model_copy(update={"sensors": home.sensors or drafted}))
        if not fresh and given["given_model"] != store.get("given_model"):
            engine.adopt(Models.of(engine.home, model))
            engine.want_refit()
        store.set("given_home", given["given_home"] or store.get("given_home"))
        store.set("given_model", given["given_model"])
    return engine


def reopen_engine(folder: str | Path) -> Engine:
    """The engine of a store that exists, as it was left."""
    Store(folder, write=False).close()
    return Engine(Store(folder), FOLLOWERS)

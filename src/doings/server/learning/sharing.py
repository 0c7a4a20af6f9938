"""Sharing on a schedule. The update is only stored here: it takes effect with the next refit, like an answer."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

from doings.activities.knowledge.feedback import Update, Words
from doings.api.activities import train
from doings.api.collaboration import sharing_recognizer, with_update
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.spans import Labels
from doings.home.home import Home
from doings.pipeline.model import Model
from doings.server.engine import Engine
from doings.server.store.archives import Archives
from doings.server.store.database import FILE, Store

if TYPE_CHECKING:
    from doings.hub.membership import Membership

RETRY_SECONDS = 3600
_UPDATE = "hub_update"
_DUE = "hub_due"


class Sharer:
    """Syncs by the clock, never because of an answer, so that the hub cannot tell when someone did a thing."""

    def __init__(self, engine: Engine, membership: "Membership") -> None:
        self.engine = engine
        self.store = engine.store
        self.membership = membership

    async def poll(self) -> None:
        model = self.engine.models.activity
        period = self.engine.home.sharing.every_hours * 3600
        if not self.membership.sharing:
            self._keep(None)
        elif model and not 0 < self.store.get(_DUE, 0) - time.time() <= period:
            self.store.set(_DUE, time.time() + RETRY_SECONDS)
            update = await self.membership.exchange(model)
            self.store.set(_DUE, time.time() + period)
            words = {kind: sorted(each) for kind, each in self.membership.words}
            self._keep({"update": update.model_dump(mode="json"), "words": words})

    def _keep(self, data: dict | None) -> None:
        if data != self.store.get(_UPDATE):
            with self.store.transaction():
                self.store.set(_UPDATE, data)
                self.engine.want_refit()
                if data is None:
                    self.store.set(_DUE, 0)


def train_with_update(events: Events, answers: Labels, home: Home, store: Store) -> Model:
    """A model from the answers, on top of whatever they leave standing of the last update that serve fetched."""
    model = train(events, answers=answers, home=home)
    if not (data := store.get(_UPDATE)):
        return model
    shared = with_update(model, Update(**data["update"]), Words(**data["words"]))
    if not sharing_recognizer(shared).beliefs.given:
        return model
    return train(events, answers=answers, home=home, shared=shared)


def model_in(folder: Path) -> Model:
    """The model that serve has in effect."""
    if not (folder / FILE).exists():
        raise InputError("holds no store of serve; name one with --data, or give --model or --home", folder)
    with Store(folder, write=False) as store:
        if model := Archives(store).models().activity:
            return model
    raise InputError("no sensor has a room or an object, so there is nothing to share", folder)

"""What care would have said over the stored history. It is replayed in the worker, and only when someone looks."""

import json

from doings.api.notices import Preview, preview
from doings.core.clock import DAY
from doings.core.errors import DoingsError
from doings.server.learning import worker
from doings.server.service import Service
from doings.server.store.archives import Archives
from doings.server.store.database import Store
from doings.server.store.history import History

REACH = 60 * DAY  # long enough to show a rate of a few notices a month


class CarePreview:
    def __init__(self, service: Service) -> None:
        self.service = service
        self._is_wanted = False
        self._made_from: tuple = ()
        self._previews: dict[str, Preview] = {}
        service.every(1, self.poll)

    def get(self) -> dict[str, Preview] | None:
        """One for each choice of how soon to tell. None while they are being worked out, and empty if that failed."""
        self._is_wanted = self._made_from != self._inputs()
        return None if self._is_wanted else self._previews

    async def poll(self) -> None:
        if not self._is_wanted:
            return
        inputs = self._inputs()
        try:
            replayed = json.loads(await worker.run(replay_care, self.service.store))
            self._previews = {choice: Preview(*fields) for choice, fields in replayed.items()}
        except DoingsError as error:
            self.service.complain(error)
            self._previews = {}
        self._made_from = inputs
        self._is_wanted = False

    def _inputs(self) -> tuple:
        """All that changes the result: the home, a new day, imported history, a visit, and forgetting."""
        engine = self.service.engine
        settings = engine.home.model_dump(exclude={"name": True, "care": True, "live": True, "carers": {"tell"}})
        history = engine.history
        start = engine.now - REACH
        return settings, engine.now // DAY, history.first_time(), history.marked_visits(start), history.gaps(start)


def replay_care(store: Store) -> bytes:
    """The previews, as JSON."""
    with store.transaction():
        history = History(store)
        start = history.now - REACH
        home = Archives(store).models().home
        events = history.events(start)
        visits = [(visit.start, visit.end) for visit in history.marked_visits(start)]
    return json.dumps(preview(events, home, visits)).encode()

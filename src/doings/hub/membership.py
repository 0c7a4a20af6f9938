"""A home's place at a hub: a private file with the address, the token, the agreed words, and whether sharing is on."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

from pydantic import ValidationError

from doings.activities.knowledge.feedback import Feedback, Update, Words
from doings.api.collaboration import feedback, with_update
from doings.core.errors import InputError, blaming, warn
from doings.core.folders import data_folder
from doings.hub.client import Client, HubError
from doings.hub.protocol import Enrolment
from doings.io.writing import atomic
from doings.pipeline.model import Model

FILE = "hub.json"
Result = TypeVar("Result")


class _Record(Enrolment):
    version: Literal[1] = 1
    url: str
    words: Words
    sharing: bool = False


class Membership:
    """A home's client. Its file is read at each use, so that a change by another process holds at once."""

    def __init__(self, folder: str | Path | None = None) -> None:
        """`folder` is that of `doings serve`; by default in the user's data folder."""
        self.path = data_folder(folder) / FILE

    @property
    def joined(self) -> bool:
        return self.path.exists()

    @property
    def url(self) -> str:
        return self._record().url

    @property
    def sharing(self) -> bool:
        return self.joined and self._record().sharing

    @property
    def words(self) -> Words:
        """The built-in words until the home joins; then the hub's, as they were when the home last accepted them."""
        return self._record().words if self.joined else Words.builtin()

    def join(self, url: str, invitation: str) -> Self:
        """Enrol. That sends nothing about the home, and leaves sharing off."""
        if self.joined:
            raise InputError("this home has joined a hub already; leave it first: doings share withdraw", self.path)
        client = Client(url)
        with blaming(self.path):
            self.path.parent.mkdir(0o700, parents=True, exist_ok=True)
        with atomic(self.path, private=True) as draft:  # a folder that cannot be written must not use up the invitation
            token = _wait(client.enrol(invitation))
            draft.write_text(_Record(url=client.url, token=token, words=Words()).model_dump_json())
        try:
            self.accept_words()
        except HubError as error:
            warn(f"{error}; the home has joined, but has no words to share in until: doings share words")
        return self

    def accept_words(self) -> Words:
        """Take up the hub's present vocabulary, and give the words that are new. A hub cannot widen it unasked."""
        before = self.words
        words = _wait(self._client().vocabulary())
        self._change(words=words)
        return words - before

    def turn(self, on: bool) -> None:
        self._change(sharing=on)

    def outgoing(self, model: Model) -> Feedback:
        """Exactly what `sync` would send."""
        return feedback(model, self.words)

    def sync(self, model: Model) -> Model:
        """Send the model's feedback, and give it back with the other homes' update."""
        return with_update(model, _wait(self.exchange(model)), self.words)

    async def exchange(self, model: Model) -> Update:
        """Send the model's feedback, and fetch the update."""
        client = self._client()
        if not self.sharing:
            raise InputError("sharing is off; see what it would send with doings share show, then: doings share on")
        await client.send(self.outgoing(model))
        return await client.update()

    def withdraw(self) -> None:
        """Have the hub delete all that this home sent, and leave it. Sharing stops even if the hub is down."""
        self.turn(False)
        try:
            _wait(self._client().withdraw())
        except HubError as error:
            if error.status != 401:
                raise
            warn(f"{error}, so it holds nothing under it")
        self.path.unlink()

    def _client(self) -> Client:
        record = self._record()
        return Client(record.url, record.token)

    def _record(self) -> _Record:
        if not self.joined:
            raise InputError("no hub has been joined from this folder: doings share join URL", self.path.parent)
        with blaming(self.path):
            try:
                return _Record.model_validate_json(self.path.read_text("utf-8-sig", "replace"))
            except ValidationError:
                raise InputError("damaged, or written by a newer doings") from None

    def _change(self, **changes: object) -> None:
        text = self._record().model_copy(update=changes).model_dump_json()
        with atomic(self.path, private=True) as draft:
            draft.write_text(text, "utf-8")


def _wait(call: Coroutine[Any, Any, Result]) -> Result:
    """Run a coroutine in a thread of its own, since a notebook's thread already runs an event loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, call).result()

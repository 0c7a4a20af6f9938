"""The stored models, and the checkpoint of the trackers."""

import zipfile
import zlib

from doings.core.errors import InputError
from doings.io.archive import Part
from doings.pipeline.models import Models, packed, unpacked
from doings.server.store.database import NO_STORE, Store

MODELS_KEPT = 10


class Archives:
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def models_id(self) -> int | None:
        """It changes whenever other models take effect. None until the service has first run."""
        return self.store.value("SELECT max(id) FROM models")

    def models(self) -> Models:
        """Those in effect."""
        archive = self.store.value("SELECT archive FROM models ORDER BY id DESC LIMIT 1")
        if archive is None:
            raise InputError(NO_STORE, self.store.folder)
        if not is_whole(archive):
            raise self.store.damaged()
        return Models.from_parts(unpacked(archive))

    def add_models(self, models: Models, time: int) -> None:
        added = self.store.write("INSERT INTO models (time, archive) VALUES (?, ?)", time, packed(models.to_parts()))
        self.store.write("DELETE FROM models WHERE id <= ? - ?", added.lastrowid, MODELS_KEPT)
        self.store.set("home", models.home.to_data())

    def checkpoint(self) -> Part:
        return unpacked(self.store.value("SELECT archive FROM checkpoint"))["watch"]

    def set_checkpoint(self, checkpoint: Part) -> None:
        self.store.write("REPLACE INTO checkpoint VALUES (1, ?)", packed({"watch": checkpoint}))


def is_whole(archive: bytes) -> bool:
    """SQLite's own check cannot see damage inside a blob, but the archive's checksums can."""
    try:
        unpacked(archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError):
        return False
    return True

"""Model files: a zip of named, separately versioned parts, each JSON with its arrays beside it. Never a pickle."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from doings.core.errors import InputError, blaming, refuse_newer
from doings.core.tracker import Data
from doings.io.writing import atomic

VERSION = 1
MAX_BYTES = 2**31
_ARRAY = "$array"


class Part(NamedTuple):
    version: int
    data: Data

    def readable(self, newest: int) -> Data:
        """The data, unless it is of a later version than the caller knows."""
        refuse_newer(self.version, newest)
        return self.data


def save(parts: Mapping[str, Part], path: str | Path) -> None:
    """Write a model file that only its owner can read, since a model reveals how a household lives."""
    with atomic(path, private=True) as draft, draft.open("wb") as file:
        pack(parts, file)


@contextmanager
def opened(path: str | Path) -> Iterator[dict[str, Part]]:
    """The parts of a model file. Errors that bad parts cause inside the block are reported as a damaged file."""
    with blaming(path), Path(path).open("rb") as file:
        try:
            yield unpack(file)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, LookupError, ValueError, TypeError) as error:
            raise InputError("damaged, or not a doings model of this kind") from error


def pack(parts: Mapping[str, Part], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:

        def set_aside(value: np.ndarray | np.generic) -> object:
            if isinstance(value, np.generic):
                return value.item()
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w") as entry:
                np.save(entry, value, allow_pickle=False)
            return {_ARRAY: name}

        manifest = {"version": VERSION, "parts": {name: part.version for name, part in parts.items()}}
        for name, data in {"manifest": manifest, **{f"parts/{n}": part.data for n, part in parts.items()}}.items():
            text = json.dumps(data, default=set_aside)
            with archive.open(f"{name}.json", "w") as entry:  # stamped 1980, so equal models are equal files
                entry.write(text.encode())


def unpack(file: IO[bytes]) -> dict[str, Part]:
    with zipfile.ZipFile(file) as archive:
        if sum(entry.file_size for entry in archive.filelist) > MAX_BYTES:
            raise InputError(f"unpacks to more than the limit of {MAX_BYTES // 2**30} GB")

        def fetch(table: Data) -> object:
            return np.load(archive.open(table[_ARRAY]), allow_pickle=False) if table.keys() == {_ARRAY} else table

        manifest = json.loads(archive.read("manifest.json"))
        versions = Part(manifest["version"], manifest).readable(VERSION)["parts"]
        return {
            name: Part(version, json.loads(archive.read(f"parts/{name}.json"), object_hook=fetch))
            for name, version in versions.items()
        }

"""Where doings keeps its files when no folder is named."""

import os
from pathlib import Path

from platformdirs import user_cache_path, user_data_path


def cache_folder(folder: str | Path | None = None) -> Path:
    """`folder`, or DOINGS_CACHE, or by default the user's cache folder for doings."""
    return Path(folder or os.environ.get("DOINGS_CACHE") or user_cache_path("doings"))


def data_folder(folder: str | Path | None = None) -> Path:
    """`folder`, or by default the user's data folder for doings."""
    return Path(folder) if folder else user_data_path("doings")

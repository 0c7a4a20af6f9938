"""Where doings keeps its files when no folder is named."""

from pathlib import Path

from platformdirs import user_data_path


def data_folder(folder: str | Path | None = None) -> Path:
    """`folder`, or by default the user's data folder for doings."""
    return Path(folder) if folder else user_data_path("doings")

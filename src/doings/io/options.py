"""How to read a file, and the limits on what is read."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, TypedDict

Format = Literal["table", "casas", "kasteren", "ordonez", "tapia", "aras", "recorder", "history", "influxdb", "openhab"]
DateOrder = Literal["dmy", "mdy", "ymd"]

MAX_BYTES = 2 * 2**30
MAX_LINE = 2**20
MAX_NAME = 255
MAX_YEARS = 25


class ReadOptions(TypedDict, total=False):
    format: Format
    """The log's format, where its content does not show it."""
    encoding: str
    date_order: DateOrder
    """How to read 01/02/2025, where no date in the file settles it."""
    columns: Mapping[str, str]
    """Unusual column names: {"time": "Zeitpunkt"}."""
    states: Mapping[str, str]
    """Unusual state words: {"auf": "on", "zu": "off"}."""
    label_map: Mapping[str, str] | str | Path
    """New names for activities, or a `from,to` table of them. A blank name drops the label."""
    strict: bool
    """Refuse a file rather than repair or skip a line."""

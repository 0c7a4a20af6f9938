"""Telling a file's format from its first lines."""

import re
from importlib import import_module
from types import ModuleType
from typing import get_args

from doings.core.errors import InputError
from doings.io.files import File
from doings.io.options import Format

_SIGNATURES: dict[Format, str] = {
    "recorder": r"\ASQLite format 3",
    "history": r"\A((//|```).*)?\s*(\[\s*\["  # from REST, from the websocket, or a list of states
    r"|(\{[^{]*result\s*:\s*)?\{\s*\w+\.\w+\s*:\s*\["
    r"|\[\s*\{[^\]]*entity_id[^\]]*last_(changed|updated))",
    "influxdb": r"(?im)^(?=.*\b_time\b).*\b_(start|value|field|measurement)\b",
    "openhab": r"(?m)^\d{4}-\d\d-\d\d [\d:.]+ (\[[A-Z ]{4,5}\] )?\[[\w. ]+\] - ",
    "kasteren": r"(?im)^Start\stime\s+End\stime\s+ID\b",
    "ordonez": r"(?im)^Start\stime\s+End\stime\s+(Location|Activity)\b.*\n\s*---",
    "aras": r"\A\s*([01][ \t]+){20}\d+[ \t]+\d+\s",
    "tapia": r"(?m)^[^,;\t\n]+[,;\t] *\d+/\d+/\d{4}( *[,;\t] *\d+:\d+:\d+){2}[,;\t ]*\n *\d+[\d,;\t ]*\n",
}
_STAMP = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}[,; \tT]+\d\d?:\d\d:\d\d[\d:.+Z-]*"
_CASAS_LINE = rf"[ \t]*{_STAMP}[,; \t]+(?!\d+[-/.]\d+[-/.]\d|[AP]M\b)[^\s,;]"


def format_of(file: File) -> Format:
    if file.path is None:
        return "table"
    head = file.head[:8000].replace('"', "")
    if found := next((name for name, signature in _SIGNATURES.items() if re.search(signature, head)), None):
        return found
    lines = [line for line in head.split("\n")[:40] if line.strip()]
    first = next((nth for nth, line in enumerate(lines) if re.match(_CASAS_LINE, line)), None)
    if first is None:
        return "table"
    marks = [mark for mark in ",;\t" if mark in lines[first]]
    above = [line for line in lines[:first] if not re.search(r"\d[-/.:]\d", line)]
    return "table" if any(mark in line.strip(f"{mark} ") for line in above for mark in marks) else "casas"


def reader(name: str) -> ModuleType:
    if name not in get_args(Format):
        raise InputError(f"unknown format '{name}'; choose from {', '.join(get_args(Format))}")
    return import_module(f"doings.io.readers.{name}")

"""Telling a file's format from its first lines."""

import re
from importlib import import_module
from types import ModuleType
from typing import get_args

from doings.core.errors import InputError
from doings.formats.files import File
from doings.formats.options import Format

_SIGNS: dict[Format, str] = {
    "recorder": r"\ASQLite format 3",
    "history": r'\A\s*(\[\s*\[|\{\s*"\w+\.\w+"\s*:\s*\[|\[\s*\{[^\]]*"entity_id")',
    "kasteren": r"(?im)^Start time\s+End time\s+ID\b",
    "ordonez": r"(?im)^Start time\s+End time\s+(Location|Activity)\b.*\n\s*---",
    "aras": r"\A\s*([01][ \t]+){20}\d+[ \t]+\d+\s",
    "tapia": r"\A\s*[^,\n]+,\d+/\d+/\d{4},\d+:\d+:\d+,\d+:\d+:\d+,*\s*\n[\d, ]*\n",
}
_STAMPED = r"[ \t]*\d{2,4}[-/.]\d\d[-/.]\d{2,4}(?:[,;]|[ \tT]+)\d\d?:\d\d:\d\d[\d:.+Z-]*[,; \t]+(?!\d+[-/.]\d+[-/.]\d|[AP]M\b)[^\s\"]"


def format_of(file: File) -> Format:
    if file.path is None:
        return "table"
    head = file.head[:8000]
    if found := next((name for name, sign in _SIGNS.items() if re.search(sign, head)), None):
        return found
    lines = [line for line in head.split("\n")[:40] if line.strip()]
    stamped = [bool(re.match(_STAMPED, line)) for line in lines]
    if not any(stamped):
        return "table"
    first = stamped.index(True)
    above = [line for line in lines[:first] if not re.match(r"\s*\d", line)]
    marks = [mark for mark in ",;\t" if mark in lines[first]]
    headed = any(mark in line for line in above for mark in marks)
    return "table" if headed else "casas"


def reader(name: str) -> ModuleType:
    if name not in get_args(Format):
        raise InputError(f"unknown format '{name}'; choose from {', '.join(get_args(Format))}")
    return import_module(f"doings.formats.readers.{name}")

"""What columns are usually called, and which row of a table is its header."""

import re
from collections.abc import Iterable, Mapping, Sequence

_USUAL = {
    "time": "time timestamp datetime dateandtime datetimestamp eventtime lastchanged lastupdated ts stamp when t "
    "localtime createdat recordedat epoch unixtime timems timestampms utc date day",
    "date": "date day",
    "start_date": "startdate datestart datebegin",
    "end_date": "enddate dateend",
    "sensor": "sensor sensorid sensorname entityid entity device deviceid devicename object item itemname friendlyname "
    "topic name source id",
    "value": "value state sensorvalue sensorstate newstate status reading message val payload event",
    "start": "start starttime begin begintime datebegin datestart startdate startdatetime starttimestamp started "
    "startedat startat from onset",
    "end": "end endtime dateend enddate enddatetime endtimestamp ended endedat endat stop stoptime finish to until",
    "activity": "activity activityname activitylabel label adl annotation answer class task",
    "state": "state occupancy",
    "resident": "resident habitant inhabitant person",
    "timezone": "timezone tz utcoffset tzoffset timezoneoffset timezonename",
    "from": "from old original label activity",
    "to": "to new name rename",
}
STAMP = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?[- ][A-Za-z]{3,9}[- ]\d{2,4}|[A-Za-z]{3} \d\d?, \d{4}|\b\d{10,19}\b"
)
"""Finds a date, or a number of seconds since 1970."""
CLOCK = r"^\s*(1899-12-3[01] )?\d\d?:\d"
"""Finds a time of day with no date, as text or a workbook has it."""


def key(name: str) -> str:
    """A name without its case, punctuation, a unit in brackets or a mention of UTC."""
    plain = re.sub(r"[\W_]+", "", re.sub(r"(?<=.)[(\[].*[)\]]\s*$", "", name).casefold())
    return re.sub(r"^(utc|gmt)(?=time|date|start|end)|(?<=.)(utc|gmt)$", "", plain)


def match(names: Sequence[str], roles: Iterable[str], given: Mapping[str, str]) -> dict[str, str]:
    """The column for each role: the one `given` by the user, else the one with the most usual name. Each is used
    once."""
    free = {key(name): name for name in reversed(names)}
    found: dict[str, str] = {}
    roles = list(roles)
    for choices in (
        {role: [key(given[role])] for role in roles if role in given},
        {role: _USUAL.get(role, key(role)).split() for role in roles},
    ):
        for role, keys in choices.items():
            if role not in found and (usual := next((name for name in keys if name in free), None)):
                found[role] = free.pop(usual)
    return found


def header_row(rows: Sequence[Sequence[str]], roles: Sequence[str], given: Mapping[str, str]) -> tuple[int, int | None]:
    """How many roles the header names, and its place among a table's first rows; None if data comes with no header."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    usual = sorted(filter(None, widths))[sum(map(bool, widths)) // 2] if any(widths) else 0
    best: tuple[int, int, int] | None = None
    data_rows = 0
    for place, (row, width) in enumerate(zip(rows, widths, strict=True)):
        if any(STAMP.match(cell.strip()) for cell in row):
            data_rows += width >= usual
            if data_rows > 2:
                break
        elif width:
            score = (len(match(row, roles, given)), min(width, usual), -place)
            if score[0] > 1 or (not data_rows and (score[0] or width >= usual)):
                best = max(best or score, score)
    return (best[0], -best[2]) if best else (0, None)


def distinct(header: Sequence[str]) -> list[str]:
    """Names for a header's cells, none blank and no two alike."""
    names: list[str] = []
    for place, cell in enumerate(header, 1):
        name = re.sub(r"^[#^*]+\s*|[\x00-\x1f]", "", cell.strip()) or f"column_{place}"
        names.append(f"{name}_{place}" if name in names else name)
    return names

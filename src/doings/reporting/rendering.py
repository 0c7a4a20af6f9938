"""The templates. Everything put into them is escaped."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from doings.home.activity_names import title_of
from doings.insights.measures import column_title, day_name, duration


@cache
def templates() -> Environment:
    """`overlay(loader=...)` gives another page the same filters, `style.css`, `days.js` and macros in `days.html`."""
    environment = Environment(
        loader=PackageLoader("doings.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "title_of": title_of,
        "column_title": column_title,
        "day": day_name,
        "long_day": lambda day: f"{day.day} {day:%B %Y}",
        "duration": duration,
        "unbroken": lambda text: re.sub(r"(?<=\d) (?=h\b|min\b)|(?<=\d h) (?=\d)", "\N{NO-BREAK SPACE}", text),
        "percent": lambda share: f"{share:.0%}",
        "count": lambda number, noun: f"{number:,} {noun}{'' if number == 1 else 's'}",
    }
    return environment

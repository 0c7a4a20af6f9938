"""The templates. Everything put into them is escaped."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from doings.core.language import _, current_language, day_name, long_day, ngettext, number, spoken_term
from doings.home.activity_names import title_of
from doings.insights.measures import column_title, duration, sentence


@cache
def templates() -> Environment:
    """`overlay(loader=...)` gives another page the same filters, `style.css`, `days.js` and macros in `days.html`."""
    environment = Environment(
        loader=PackageLoader("doings.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.i18n"],
    )
    environment.install_gettext_callables(_, ngettext, newstyle=True)  # type: ignore[attr-defined]
    environment.policies["ext.i18n.trimmed"] = True
    environment.globals["language"] = current_language
    environment.filters |= {
        "title_of": title_of,
        "column_title": column_title,
        "day": day_name,
        "long_day": long_day,
        "number": number,
        "spoken": lambda term: spoken_term(term or ""),
        "notice": sentence,
        "duration": duration,
        "unbroken": lambda text: re.sub(r"(?<=\d) (?=h\b|min\b)|(?<=\d h) (?=\d)", "\N{NO-BREAK SPACE}", text),
        "percent": lambda share: f"{share:.0%}",
        "count": lambda number, noun: f"{number:,} {noun}{'' if number == 1 else 's'}",
    }
    return environment

"""Saving and showing Altair charts with no network."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import altair as alt

from doings.core.errors import InputError, needing_extra
from doings.io.writing import atomic

_FORMATS = ("png", "svg", "html")


def save(chart: alt.TopLevelMixin, path: str | Path) -> None:
    """Write a PNG, an SVG or a page that needs no network, as the name ends."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _FORMATS:
        raise InputError("a chart's name must end in .png, .svg or .html", path)
    page = {"inline": True, "embed_options": {"actions": False}, "json_kwds": {"cls": _ScriptSafe}}
    options: Any = {"png": {"scale_factor": 2}, "svg": {}, "html": page}[kind]
    with needing_extra("charts"):
        import vl_convert  # noqa: F401
    with atomic(path) as draft:
        alt.TopLevelMixin.save(chart, draft, **options, format=kind)  # type: ignore[arg-type]


class OfflineChart(alt.Chart):
    """An Altair chart that shows and saves without fetching scripts from the internet."""

    def save(self, path: str | Path) -> None:  # type: ignore[override]
        save(self, path)

    def _repr_mimebundle_(self, *_: object, **__: object) -> dict[str, Any]:
        """A picture too, where the `charts` extra is there, for notebooks that cannot draw Vega-Lite."""
        spec = self.to_dict()
        bundle = {"application/vnd.vegalite.v6+json": spec}
        with suppress(ModuleNotFoundError):
            import vl_convert

            return bundle | {"image/png": vl_convert.vegalite_to_png(spec)}
        return bundle


class _ScriptSafe(json.JSONEncoder):
    """A JSON encoder that escapes `<`, so that a name cannot close the page's script element."""

    def encode(self, value: object) -> str:
        return super().encode(value).replace("<", "\\u003c")

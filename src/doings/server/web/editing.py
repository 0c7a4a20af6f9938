"""Changes to the home from a form: only what was changed, never over another's change unasked, and with an undo."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from doings.care import CHOICES
from doings.core.errors import InputError
from doings.core.language import _
from doings.home.home import Home
from doings.server.engine import Engine
from doings.server.web.site import Call
from doings.server.web.undo import Undo

Keys = tuple[str, ...]
"""The place of a setting in the home file, such as ('carers', 'up_by')."""


class Edit(NamedTuple):
    keys: Keys
    label: str
    """Of its field on the page."""
    value: Any
    """Blank for the default."""
    was: Any = None
    """What the field showed when the person began to change it; None if that is not known."""


def read_edits(form: dict[str, Any], labels: Mapping[str, str], within: Keys = ()) -> list[Edit]:
    """A form holds the fields that were changed, and under `was` what they showed before.

    `labels` has the fields that may be changed, each named by its dotted place `within` the home file.
    """
    was = form.pop("was", {})
    if form.keys() - labels.keys() or not isinstance(was, dict):
        raise InputError(_("The form could not be read. Load the page again, and try once more."))
    if not form:
        raise InputError(_("Nothing was changed, so there is nothing to save."))
    return [Edit((*within, *name.split(".")), _(labels[name]), value, was.get(name)) for name, value in form.items()]


def edited(call: Call, edits: list[Edit]) -> Home:
    """The home with these edits. If someone else has changed one of the settings meanwhile, the person is asked."""
    home = call.home
    for edit in edits:
        current = _settings_of(call.home, edit.keys)
        home = _with_edit(home, edit, edit.value)
        shown = current if edit.was is None else _settings_of(_with_edit(call.home, edit, edit.was), edit.keys)
        if current not in (shown, _settings_of(home, edit.keys)):
            question = _("While you were editing, someone else changed this setting: {label}.")
            details = [
                _("Theirs: {value}").format(value=in_words(current)),
                _("Yours: {value}").format(value=in_words(edit.value)),
            ]
            call.confirm(question.format(label=edit.label), _("Save mine"), details)
    return home


def save(engine: Engine, home: Home) -> Undo:
    before = engine.home
    if home != before:
        engine.set_home(home)
    return undo_since(engine, before)


def undo_since(engine: Engine, before: Home) -> Undo:
    """A way to take back how the home differs from `before` now, which leaves later changes to other settings."""
    after = engine.home
    changed = list(_differences(_settings_of(before), _settings_of(after)))

    def undo() -> None:
        if any(_settings_of(engine.home, keys) != _settings_of(after, keys) for keys in changed):
            raise InputError(_("This has been changed again since, so it cannot be undone."))
        engine.set_home(with_values(engine.home, {keys: _settings_of(before, keys) for keys in changed}))

    return undo


def with_values(home: Home, values: Mapping[Keys, Any]) -> Home:
    """A value that is None or blank goes back to its default."""
    data = home.to_data()
    for keys, value in values.items():
        table = data
        for key in keys[:-1]:
            table = table.setdefault(key, {})
        table.pop(keys[-1], None)
        if value is not None and str(value).strip():
            table[keys[-1]] = value
    return Home.from_data(data)


def in_words(value: Any) -> str:
    """A setting's value, from a form or the home file."""
    if isinstance(value, list):
        return " \N{EN DASH} ".join(map(in_words, value))
    if isinstance(value, bool):
        return _("yes") if value else _("no")
    text = "" if value is None else str(value).strip()
    if text in CHOICES:
        return _(CHOICES[text])
    is_time = text.count(":") == 2 and text.replace(":", "").isdigit()
    return text.removesuffix(":00") if is_time else text or _("blank")


def _with_edit(home: Home, edit: Edit, value: Any) -> Home:
    try:
        return with_values(home, {edit.keys: value})
    except InputError as error:  # its words are about a file's keys and types, and are not translated
        refusal = _("{label}: “{value}” cannot be used here, so nothing was saved.")
        raise InputError(refusal.format(label=edit.label, value=in_words(value))) from error


def _settings_of(home: Home, keys: Keys = ()) -> Any:
    """What the home file would hold at `keys`, defaults included; None where there is nothing."""
    found: Any = home.model_dump(mode="json", include=set(keys[:1]) or None)
    for key in keys:
        found = (found or {}).get(key)
    return found


def _differences(before: Any, after: Any, keys: Keys = ()) -> Iterator[Keys]:
    if isinstance(before, dict) and isinstance(after, dict):
        for key in before | after:
            yield from _differences(before.get(key), after.get(key), (*keys, key))
    elif before != after:
        yield keys

"""Everything that is said. A sentence is short and kind, names the object, and never blames."""

from typing import NamedTuple

from doings.home.settings.prompting import Reminder, names_medicine
from doings.home.settings.sensors import SensorSettings
from doings.stream.firings import object_of

OMITTED, DELAYED, STALLED, REPEATED, UNUSUAL = "omitted", "delayed", "stalled", "repeated", "unusual"
LEFT_RUNNING, LEFT_OPEN = "left_running", "left_open"
RESOLVED, REMINDER, DOSE = "resolved", "reminder", "dose"
FLAGGED = "flagged"  # by a published method, which does not say what is wrong
LEFT = (LEFT_RUNNING, LEFT_OPEN)

# A locked screen shows these. They are fixed, so that no object, room or carer's own words can reach it.
DISCREET_CUE = "A gentle reminder is waiting."
DISCREET_NOTICE = "Something at home may need a look."


class Sentences(NamedTuple):
    hint: str
    step: str
    """Empty where the matter goes no further than a hint."""
    carer: str


_SENTENCES = {
    OMITTED: ("Did you want the {}?", "The next step is the {}.", "The {} was not used during {task}."),
    DELAYED: ("You may want the {} next.", "The next step is the {}.", "The {} is overdue in {task}."),
    STALLED: (
        "When you are ready, the {} is next.",
        "Please carry on with the {}.",
        "There is a long pause in {task}.",
    ),
    REPEATED: ("You have already used the {}.", "", ""),
    UNUSUAL: ("You may not need the {} just now.", "", ""),
    FLAGGED: ("Please check the {}.", "", ""),
    LEFT_RUNNING: ("The {} is still on.", "Please turn off the {}.", "The {} seems to have been left on."),
    LEFT_OPEN: ("The {} is still open.", "Please close the {}.", "The {} seems to have been left open."),
}
_MEDICINE = ("The {} was not used as usual.", "", "The {} was not used as usual during {task}.")
_TAPS = {"sink": "tap", "basin": "tap", "bath": "bath tap"}


def spoken(thing: str) -> str:
    return object_of(thing).replace("_", " ")


def sentences(kind: str, thing: str, task: str) -> Sentences:
    name, forms = spoken(thing), _SENTENCES[kind]
    if names_medicine(name):  # a statement, since a habit is no ground for telling anyone to take a dose
        forms = _MEDICINE
    name = _TAPS.get(name, name) if kind == LEFT_RUNNING else name
    said = Sentences(*(form.format(name, task=task.replace("_", " ")) for form in forms))
    plural = name.endswith("s") and not name.endswith(("ss", "gas"))
    return Sentences(*(text.replace(f"{name} is ", f"{name} are ") for text in said)) if plural else said


def reminding(reminder: Reminder, sensor: SensorSettings | None) -> tuple[str, str]:
    """The cue, and what the carer is told. A sensor shows that a box was opened, never that a dose was taken."""
    name = ((sensor and sensor.object) or reminder.object or "").replace("_", " ")
    used = (
        f"the {name} was {'opened' if sensor and sensor.kind == 'contact' else 'used'}" if name else "anything was done"
    )
    return (
        reminder.message or f"It is time for the {name}.",
        f"No sign that {used} for the {reminder.at:%H:%M} reminder.",
    )

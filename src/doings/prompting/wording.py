"""Everything that is said. A sentence is short and kind, names the object, and never blames."""

from functools import cache
from typing import NamedTuple

from doings.core.language import N_, _, spoken_term, time_of_day
from doings.home.catalogue import Sensor
from doings.home.home import Home
from doings.home.settings.prompting import Reminder
from doings.home.vocabulary import Vocabulary
from doings.home.words import names_medicine
from doings.stream.firings import object_of

OMITTED = "omitted"
DELAYED = "delayed"
STALLED = "stalled"
REPEATED = "repeated"
UNUSUAL = "unusual"
FLAGGED = "flagged"  # by a published method, which does not say what is wrong
LEFT_RUNNING = "left_running"
LEFT_OPEN = "left_open"
RESOLVED = "resolved"
REMINDER = "reminder"
DOSE = "dose"
LEFT = (LEFT_RUNNING, LEFT_OPEN)
SCHEDULED = (REMINDER, DOSE)

# A locked screen shows these. They are fixed, so that no object, room or carer's own words can reach it.
DISCREET_CUE = N_("A gentle reminder is waiting.")
DISCREET_NOTICE = N_("Something at home may need a look.")


class Sentences(NamedTuple):
    hint: str
    step: str = ""
    """Empty where the matter goes no further than a hint."""
    carer: str = ""


_SENTENCES = {
    OMITTED: Sentences(
        N_("Did you want the {thing}?"),
        N_("The next step is the {thing}."),
        N_("There was no use of the {thing} during {task}."),
    ),
    DELAYED: Sentences(
        N_("You may want the {thing} next."),
        N_("The next step is the {thing}."),
        N_("Use of the {thing} is overdue in {task}."),
    ),
    STALLED: Sentences(
        N_("When you are ready, go on to the {thing}."),
        N_("Please carry on with the {thing}."),
        N_("There is a long pause in {task}."),
    ),
    REPEATED: Sentences(N_("You have already used the {thing}.")),
    UNUSUAL: Sentences(N_("You may not need the {thing} just now.")),
    FLAGGED: Sentences(N_("Please check the {thing}.")),
    LEFT_RUNNING: Sentences(
        N_("The {thing} is still on."),
        N_("Please turn off the {thing}."),
        N_("The {thing} seems to have been left on."),
    ),
    LEFT_OPEN: Sentences(
        N_("The {thing} is still open."),
        N_("Please close the {thing}."),
        N_("The {thing} seems to have been left open."),
    ),
}
_TAP = Sentences(
    N_("The tap is still on."),
    N_("Please turn off the tap."),
    N_("The tap of the {thing} seems to have been left on."),
)
# Statements, since a habit is no ground for telling anyone to take a dose.
_MEDICINE = Sentences(
    hint=N_("The {thing} was not used as usual."),
    carer=N_("The {thing} was not used as usual during {task}."),
)


def spoken(thing: str) -> str:
    return spoken_term(object_of(thing))


def sentences(kind: str, thing: str, task: str) -> Sentences:
    forms = _SENTENCES[kind]
    if names_medicine(object_of(thing)):
        forms = _MEDICINE
    elif kind == LEFT_RUNNING and _common_words().concept(object_of(thing)).is_a("sink", "bathtub"):
        forms = _TAP
    return Sentences(*(form and _(form).format(thing=spoken(thing), task=spoken_term(task)) for form in forms))


def reminding(reminder: Reminder, sensors: list[Sensor], is_dose: bool) -> tuple[str, str]:
    """The cue, and what the carer is told. A sensor shows that a box was opened, never that a dose was taken."""
    thing = reminded_thing(reminder, sensors)
    cue = reminder.message or _("It is time for the {thing}.").format(thing=thing)
    if sensors and sensors[0].kind == "contact":
        notice = _("No sign that the {thing} was opened for the {time} reminder.")
    elif sensors:
        notice = _("No sign that the {thing} was used for the {time} reminder.")
    elif is_dose:
        cue = " ".join((cue, _("Please check first that you have not had it already.")))
        notice = _("The {time} reminder was not given.")
    else:
        notice = ""
    return cue, notice.format(thing=thing, time=time_of_day(reminder.at))


def reminded_thing(reminder: Reminder, sensors: list[Sensor]) -> str:
    """The object of a reminder, under the name that it has now."""
    name = (sensors[0].object.name or reminder.object or sensors[0].name) if sensors else reminder.object
    return spoken_term(name or "")


@cache
def _common_words() -> Vocabulary:
    return Home().catalogue.vocabulary

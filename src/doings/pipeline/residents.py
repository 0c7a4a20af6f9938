"""From labels that say whose each activity is to a model with a timeline for each resident."""

from doings import presence
from doings.activities.residents import ResidentsRecognizer
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.residents import labels_by_resident
from doings.core.spans import Labels
from doings.home.home import Home
from doings.pipeline.model import Model
from doings.pipeline.training import prepared, truth_of


def fit_residents(events: Events, labels: Labels, home: Home, seed: int = 0) -> Model:
    """Time in which a resident has no label is her `other`."""
    names = list(labels_by_resident(labels, presence.resident_names(home)))
    if not names:
        cause = "names no resident: add a resident column, or begin each activity with R1_ or R2_"
        raise InputError(cause, labels.source)
    if len(names) == 1:
        raise InputError(f"names only one resident, {names[0]}: train without --residents", labels.source)
    operations, inside, home = prepared(events, labels, home)
    by_resident = labels_by_resident(inside, names)
    if missing := [name for name in names if name not in by_resident]:
        raise InputError(f"none of the labels of {missing[0]} overlaps the log", labels.source)
    home = home.model_copy(update={"residents": max(home.residents, len(names))})
    truths = {name: truth_of(own, operations) for name, own in by_resident.items()}
    return Model(home, ResidentsRecognizer.taught_by(truths, operations, home, seed))

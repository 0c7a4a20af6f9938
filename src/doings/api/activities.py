"""Training and recognising."""

from typing import Any

from doings.api.collaboration import sharing_recognizer
from doings.api.guessing import home_or_guess, require_daily_life
from doings.core.errors import InputError
from doings.core.events import Events
from doings.core.residents import ResidentTimelines
from doings.core.spans import Labels, Timeline
from doings.home.home import Home
from doings.pipeline import registry, training
from doings.pipeline.model import Model
from doings.pipeline.questions import without_labels
from doings.pipeline.residents import fit_residents
from doings.pipeline.transfer import transfer as transferred


def train(
    events: Events,
    labels: Labels | None = None,
    *,
    answers: Labels | None = None,
    home: Home | None = None,
    method: Any = None,
    residents: bool = False,
    shared: Model | None = None,
    seed: int = 0,
) -> Model:
    """Learn from `labels`, outside which the activity is `other`, or from `answers`, outside which it is not known.

    Both add to what is known of homes in general, unless `method` names another way or is an estimator. With
    `residents` the model gives a timeline for each resident that the labels name. `shared` is a model with an update
    from the hub, on top of which this one learns.
    """
    method = registry.DEFAULT if method is None else method
    if residents and method != registry.DEFAULT:
        raise InputError("only the default method learns a timeline for each resident")
    if shared and (residents or method != registry.DEFAULT):
        raise InputError("only the default method, for a whole household, learns on top of the hub's update")
    rows = sharing_recognizer(shared).beliefs.given if shared else None
    if residents and answers is not None:
        raise InputError("a timeline for each resident is learned from labels, not from answers")
    if residents and labels is not None:
        require_daily_life(events, home)
        return fit_residents(events, labels, home or Home(), seed)
    if labels is not None and answers is None:
        require_daily_life(events, home)
        return training.fit(events, labels, home or Home(), method, seed=seed, rows=rows)
    if answers is not None and labels is None:
        home = home_or_guess(home, events)
        return training.fit(events, answers, home, method, complete=False, seed=seed, rows=rows)
    raise InputError("give either labels or answers")


def recognize(
    events: Events,
    model: Model | None = None,
    *,
    home: Home | None = None,
    online: bool = False,
    method: str | None = None,
    transfer: bool = False,
) -> Timeline | ResidentTimelines:
    """The timeline of activities: by `model`, or with none from what `home` says of its sensors.

    With no model, `method` may be `nectar`. With `transfer`, `home` is another home than the model's, and their
    sensors are matched by room and object.
    """
    if transfer:
        if model is None or home is None or home is model.home:
            raise InputError("to transfer, give a model, and the home file of the other home")
        model, events = transferred(model, home, events)
        home = model.home
    return model_for(events, model, home, online, method).recognize(events, online)


def model_for(
    events: Events, model: Model | None, home: Home | None, online: bool = False, method: str | None = None
) -> Model:
    """`model`, with `home` in place of its own; or with none, the model that needs no labels."""
    if method is not None:
        if model is not None:
            raise InputError("give a model or a method, not both")
        return without_labels(method, home_or_guess(home, events, online))
    if model is None:
        return Model.from_knowledge(home_or_guess(home, events, online))
    require_daily_life(events, home or model.home)
    return model if home is None or home is model.home else model.with_home(home)

"""The first steps in a new home, which the page leads its owner through."""

from typing import Literal, get_args

from doings.server.web.site import Call

Step = Literal["sensors", "care", "carers", "test"]
STEPS: tuple[Step, ...] = get_args(Step)
_SETTING = "guide_steps_done"


def next_step(call: Call) -> Step | None:
    """None once all are done or put aside. A home that was set up without the guide never sees it."""
    done = call.service.store.get(_SETTING)
    has_carers = bool(call.desk.book.carers())
    if not call.person.manages or (done is None and call.home.care and has_carers):
        return None
    done = [*(done or []), "carers"] if has_carers else done or []
    return next((step for step in STEPS if step not in done), None)


def finish(call: Call, *steps: Step) -> None:
    if next_step(call):
        call.service.store.set(_SETTING, sorted({*call.service.store.get(_SETTING, []), *steps}))


def restart(call: Call) -> None:
    call.service.store.set(_SETTING, [])

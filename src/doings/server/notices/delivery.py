"""What is known of the way that a notice or prompt has come, in sentences for the page."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from doings.core.language import N_, _, ngettext
from doings.pipeline.messages import Message
from doings.server.store.notices import EVENT_ONLY, FAILED, PAGE_ONLY, SENT, TOO_LATE, TRIAL, Carer, Notice, Sending

_WITHOUT_SENDINGS = {
    TRIAL: N_("Only recorded, since prompts are on trial."),
    TOO_LATE: N_("Not sent: it was past by then."),
    EVENT_ONLY: N_("Passed to Home Assistant's automations only."),
    PAGE_ONLY: N_("Shown on this page only."),
    SENT: N_("Sent. Whether it was heard or read is not known."),
    FAILED: N_("Could not be given."),
    None: N_("On its way."),
}
_OUTCOMES = {"done": N_("Done."), "unanswered": N_("No response."), "withdrawn": N_("Withdrawn.")}


class DeliveryLine(NamedTuple):
    """A sentence, and whether a carer should heed it."""

    text: str
    is_trouble: bool = False


def delivery_lines(notice: Notice, at: Callable[[int], str]) -> list[DeliveryLine]:
    """Each sending and the acknowledgement. `at` puts an instant into words, such as 'at 03:05'."""
    delivery = notice.message.delivery
    lines = [line for sending in notice.sendings.values() for line in _sending_lines(notice, sending, at)]
    if not lines:
        lines.append(DeliveryLine(_(_WITHOUT_SENDINGS.get(delivery, delivery or "")), delivery == FAILED))
    if notice.seen:
        seen = _("Seen by {name} {when}.") if notice.seen.name else _("Marked as seen on the page {when}.")
        lines.append(DeliveryLine(seen.format(name=notice.seen.name, when=at(notice.seen.time))))
    return lines


def outcome_sentence(message: Message) -> str:
    """How it ended. Prompting gives one word for that, and care a sentence."""
    outcome = message.outcome or ""
    return _(_OUTCOMES[outcome]) if outcome in _OUTCOMES else outcome[:1].upper() + outcome[1:]


def carer_warnings(carers: list[Carer], notices: list[Notice], now: int) -> list[str]:
    """A sentence for each carer whom the last notice is not known to have reached, though it should be."""
    warnings = []
    for carer in carers:
        sendings = [notice.to(carer) for notice in notices if carer.name in notice.sendings]
        if sendings and sendings[-1].error:
            warnings.append(_("The last notice did not reach {name}.").format(name=carer.name))
        elif sendings and sendings[-1].is_lost(now):
            warnings.append(_("The phone of {name} has not confirmed the last notice.").format(name=carer.name))
    return warnings


def _sending_lines(notice: Notice, sending: Sending, at: Callable[[int], str]) -> Iterator[DeliveryLine]:
    name = sending.carer
    if sending.times:
        sent = ngettext("Sent to {name} {when}.", "Sent to {name} {count} times, last {when}.", sending.times)
        yield DeliveryLine(sent.format(name=name, count=sending.times, when=at(sending.time)))
    if sending.awaited:
        yield DeliveryLine(_("Their phone has not confirmed it."), is_trouble=not notice.seen)
    elif sending.received:
        yield DeliveryLine(_("Their phone confirmed it {when}.").format(when=at(sending.received)))
    elif sending.times and notice.is_waiting:
        yield DeliveryLine(_("Whether it arrived is not known."))
    if sending.error:
        is_over = sending.times and notice.message.outcome
        failure = (
            _("{name} has not heard that it is over: {cause}.") if is_over else _("Did not reach {name}: {cause}.")
        )
        yield DeliveryLine(failure.format(name=name, cause=_(sending.error)), is_trouble=True)

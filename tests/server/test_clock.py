"""A machine whose clock jumps."""

import pytest

from doings.core.clock import DAY, HOUR
from doings.pipeline.messages import CARER
from doings.server import privacy
from tests.server import homes
from tests.server.homes import Dial

READINGS = homes.days(1, 3)
END = READINGS[-1][0]


def jump(service, by):
    service.clock.time += by
    service.tick(service.clock.passed())


def test_a_clock_two_years_ahead_expires_nothing(start):
    service = start(clock=Dial(END))
    service.engine.record(READINGS)
    service.questions.correct(END - DAY, END - DAY + HOUR, "working")
    jump(service, 730 * DAY)
    privacy.expire(service.engine)

    service = start(clock=Dial(END + HOUR))
    jump(service, 0)
    privacy.expire(service.engine)
    assert (homes.stored(service.store.folder), len(service.history.answers())) == (READINGS, 1)
    assert service.engine.record([(END + HOUR, "fridge", "ON")]) == 1
    assert service.engine.status().last_sign == (END + HOUR, "fridge")


@pytest.mark.parametrize("by", [DAY, -DAY])
def test_stillness_is_noticed_after_a_jump_and_back(start, by):
    noon = END + 12 * HOUR
    service = start(homes.home(care=True), clock=Dial(noon))
    service.engine.record(READINGS + homes.a_meal_then_the_sofa(noon))
    jump(service, by)
    jump(service, -by)
    jump(service, 9 * HOUR)
    assert "still" in [message.kind for message in service.messages.between(noon, noon + 9 * HOUR, CARER)]
    assert homes.stored(service.store.folder)[: len(READINGS)] == READINGS

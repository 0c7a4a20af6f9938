import numpy as np
import pytest

import doings
from doings.activities.knowledge.beliefs import Beliefs
from doings.activities.knowledge.segments import Segmenter, entropy, segments, tally
from doings.stream.cleaning import clean
from tests.support import at, log

HOME = doings.Home.from_data(
    {
        "sensors": {
            "kitchen": {"kind": "motion", "room": "kitchen"},
            "hall": {"kind": "motion", "room": "hall"},
            **{name: {"kind": "contact", "room": "kitchen", "object": name} for name in ("pan", "pills", "tin", "urn")},
        },
        "activities": {
            "frying": {"uses": ["pan", "tin"], "rooms": ["kitchen"]},
            "dosing": {"uses": ["pills", "tin"], "rooms": ["kitchen"]},
        },
        "knowledge": {"builtin": False},
    }
)
BELIEFS = Beliefs(HOME)


@pytest.mark.parametrize(
    ("lines", "rule"),
    [
        ("10:00 pan ON\n10:20 tin ON", "gap"),
        ("10:00 kitchen ON\n10:00:10 hall ON", "room"),
        ("10:00 pan ON\n10:00:10 pills ON", "unrelated"),
        ("10:00 pan ON\n10:00:10 pan OFF\n10:01:40 pan ON", "released"),
        ("10:00 pan ON\n10:00:10 tin ON", "shift"),
        ("10:00 kitchen ON\n10:00:10 tin ON\n10:00:20 tin OFF\n10:00:40 tin ON", None),
    ],
)
def test_each_rule_opens_a_segment(lines, rule):
    cuts = Segmenter(BELIEFS).update(clean(log(lines), HOME))
    assert [cut.rule for cut in cuts[1:]] == [rule] * bool(rule)


def test_entropy_is_highest_for_an_object_with_no_known_purpose():
    assert entropy(np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.25] * 4])) == pytest.approx([0, 0.5, 1])
    plain, shared, strange = segments(
        clean(log("10:00 pan ON\n11:00 tin ON\n11:00:09 tin OFF\n12:00 urn ON"), HOME), BELIEFS
    )
    assert plain.entropy < shared.entropy < strange.entropy == pytest.approx(1)
    assert shared[:3] == (at("11:00"), at("11:00:09"), {"use:kitchen:tin": 1})


def test_an_answer_counts_once_for_each_event_type():
    operations = clean(log("10:00 tin ON\n10:01 tin OFF\n10:02 tin ON\n10:03 urn ON\n11:00 pan ON"), HOME)
    truth = doings.Timeline.from_rows([(at("10:00"), at("10:10"), "dosing")])
    assert tally(operations, BELIEFS, truth) == {"use:kitchen:tin": {"dosing": 1}, "use:kitchen:urn": {"dosing": 1}}

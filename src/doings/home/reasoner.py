"""From OWL to plain data, by the OWL 2 RL rules. Slow, so its results are shipped or cached."""

import re
from collections.abc import Iterator

import owlrl
from rdflib import OWL, RDF, RDFS, SKOS, Graph, Namespace, URIRef
from rdflib.paths import MulPath
from rdflib.term import Node

from doings.core.tracker import Data
from doings.home.settings import as_term

OURS = Namespace("urn:doings:ontology#")
LISTS = {
    "uses": OURS.uses,
    "rooms": OURS.happensIn,
    "needs": OURS.needs,
    "may_use": OURS.mayUse,
    "may_happen_in": OURS.mayHappenIn,
    "follows": OURS.follows,
}
NUMBERS = {"still_minutes": OURS.stillMinutes, "times_a_day": OURS.timesADay}
RANGES = {"minutes": OURS.usualMinutes, "hours": OURS.usualHours}
_STATED = (RDFS.subClassOf | OWL.equivalentClass) / ((OWL.intersectionOf / MulPath(RDF.rest, "*") / RDF.first) * "?")
Stated = dict[Node, set[Node]]
"""What the axioms themselves say that each class is, before any reasoning."""


def reason(graph: Graph) -> Data:
    """All that follows from `graph` about things and activities, in the form that home.toml takes."""
    stated = {kind: set(graph.objects(kind, _STATED)) for kind in graph.subjects(unique=True)}
    owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(graph)
    things = {kind for root in (OURS.room, OURS.object, OURS.operation) for kind in _kinds(graph, root)}
    activities = [kind for kind in _kinds(graph, OURS.activity) if kind != OURS.activity]
    return {
        "things": {_name(kind): _thing(graph, kind, things, stated) for kind in sorted(things, key=_name)},
        "activities": {_name(kind): _activity(graph, kind, stated) for kind in sorted(activities, key=_name)},
    }


def _thing(graph: Graph, kind: Node, things: set[Node], stated: Stated) -> Data:
    labels = {as_term(str(label)) for says in (SKOS.altLabel, RDFS.label) for label in graph.objects(kind, says)}
    thing = {
        "is_a": [_name(parent) for parent in _broader(graph, kind) if parent in things and parent != kind],
        "also_called": sorted(labels - {_name(kind)}),
        "room": next(map(_name, _fillers(graph, kind, OURS.locatedIn, stated)), None),
    }
    return {key: value for key, value in thing.items() if value}


def _activity(graph: Graph, kind: Node, stated: Stated) -> Data:
    activity: Data = {}
    for key, relation in LISTS.items():
        kinds = {below for filler in _fillers(graph, kind, relation, stated) for below in _kinds(graph, filler)}
        activity[key] = sorted(_name(k) for k in kinds if not _has_broader(graph, k, kinds))
    for key, annotation in NUMBERS.items():
        activity[key] = max((float(str(value)) for value in graph.objects(kind, annotation)), default=None)
    for key, annotation in RANGES.items():
        text = max(map(str, graph.objects(kind, annotation)), default="")
        activity[key] = text and [float(end) for end in text.split("-")]
    return {key: value for key, value in activity.items() if value}


def _fillers(graph: Graph, kind: Node, relation: URIRef, stated: Stated) -> Iterator[Node]:
    """Each X of a 'relation some X' that is stated of `kind` or of what it is inferred to be, narrowest first.

    Restrictions that are merely entailed are left out: whatever uses a stove also uses 'a stove or a bed'.
    """
    for parent in _broader(graph, kind):
        for restriction in stated.get(parent, ()):
            if relation in graph.objects(restriction, OWL.onProperty / MulPath(RDFS.subPropertyOf, "*")):
                yield from graph.objects(restriction, OWL.someValuesFrom)


def _broader(graph: Graph, kind: Node) -> list[Node]:
    named = {k for k in (kind, *graph.objects(kind, RDFS.subClassOf)) if isinstance(k, URIRef) and k != OWL.Thing}
    return sorted(named, key=lambda parent: (len(_kinds(graph, parent)), _name(parent)))


def _kinds(graph: Graph, kind: Node) -> set[Node]:
    return {k for k in (kind, *graph.subjects(RDFS.subClassOf, kind)) if isinstance(k, URIRef) and k != OWL.Nothing}


def _has_broader(graph: Graph, kind: Node, kinds: set[Node]) -> bool:
    above = kinds & set(graph.objects(kind, RDFS.subClassOf))
    return any((other, RDFS.subClassOf, kind) not in graph for other in above)


def _name(kind: Node) -> str:
    """The end of its IRI as a term: both #HotMeal and /hot-meal are hot_meal."""
    return as_term(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", re.split(r"[#/:]", str(kind))[-1]))

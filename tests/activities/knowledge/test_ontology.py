import json
import subprocess
import sys

import pytest
from rdflib import OWL, RDF, Graph, URIRef

import doings
from doings.activities.knowledge.beliefs import Beliefs
from doings.home.vocabulary import ONTOLOGY, Vocabulary, shipped
from doings.pipeline import ontology
from tests.support import log

PREFIXES = """@prefix : <urn:doings:ontology#> . @prefix my: <http://example.org/kitchen#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
# The slides' activities. Tea is said to use a cooker, and the meals a cold store: the reasoner must find the rest.
MEALS = """
my:ColdStore a owl:Class ; rdfs:subClassOf :object .
:freezer rdfs:subClassOf my:ColdStore .
my:Preparing a owl:Class .
my:Meal rdfs:subClassOf [ owl:onProperty :uses ; owl:someValuesFrom my:ColdStore ], my:Preparing .
my:Heating rdfs:subClassOf [ owl:onProperty :uses ; owl:someValuesFrom :cooker ] .
my:Preparing rdfs:subClassOf [ owl:onProperty :uses ; owl:someValuesFrom :cutlery_drawer ] .
my:HotMeal rdfs:subClassOf :activity, my:Meal, my:Heating .
my:ColdMeal rdfs:subClassOf :activity, my:Meal .
my:Tea rdfs:subClassOf :activity, my:Preparing, my:Heating .
"""
KITCHEN = """
[sensors]
a = { kind = "switch", object = "stove" }
b = { kind = "contact", object = "silverware_drawer" }
c = { kind = "contact", object = "freezer" }
[knowledge]
builtin = false
ontology = "own.ttl"
"""


def home_of(**data):
    return doings.Home.from_data(data)


def predicted(sensor, **more):
    (row,) = Beliefs(home_of(sensors={"s": sensor}, **more)).correlations.rows().values()
    return max(row, key=row.get)


@pytest.fixture
def kitchen(tmp_path):
    (tmp_path / "own.ttl").write_text(PREFIXES + MEALS, "utf-8-sig")
    (tmp_path / "home.toml").write_text(KITCHEN)
    return tmp_path


def test_the_shipped_result_is_what_the_reasoner_finds():
    assert json.loads(json.dumps(ontology.reasoned())) == shipped()


def test_every_term_is_declared_as_owl_2_asks():
    graph = Graph().parse(data=ONTOLOGY.read_bytes(), format="turtle")
    ours = {term for triple in graph for term in triple if str(term).startswith("urn:doings:ontology#")}
    assert {term for term in ours if (term, RDF.type, None) not in graph} == set()
    assert (URIRef("urn:doings:ontology"), RDF.type, OWL.Ontology) in graph


def test_the_table_of_the_slides_and_its_cache(kitchen, monkeypatch):
    monkeypatch.setenv("DOINGS_CACHE", str(kitchen / "cache"))
    model = doings.Model.from_knowledge(doings.Home.load(kitchen / "home.toml"))
    assert model.recognizer.beliefs.correlations.rows() == {
        "use:kitchen:stove": {"hot_meal": 0.5, "tea": 0.5},
        "use:kitchen:cutlery_drawer": pytest.approx({"hot_meal": 1 / 3, "cold_meal": 1 / 3, "tea": 1 / 3}),
        "use:kitchen:freezer": {"hot_meal": 0.5, "cold_meal": 0.5},
    }
    meal = log("13:00 c ON\n13:00:20 c OFF\n13:01 b ON\n13:01:05 b OFF\n13:02 a ON\n13:09 a OFF")
    assert set(model.recognize(meal).label) == {"hot_meal"}

    monkeypatch.delattr(ontology, "reasoned")
    assert doings.Model.from_knowledge(doings.Home.load(kitchen / "home.toml")).activities == model.activities
    model.save(kitchen / "model")
    (kitchen / "own.ttl").unlink()
    assert doings.Model.load(kitchen / "model").activities == model.activities


@pytest.mark.parametrize(
    ("text", "cause"), [(PREFIXES + "\nmy:Tea is wrong .", "own.ttl, line 4: not valid Turtle"), (None, "own.ttl: ")]
)
def test_a_bad_owl_file_is_named(kitchen, cli, text, cause):
    (kitchen / "own.ttl").write_text(text) if text else (kitchen / "own.ttl").unlink()
    (kitchen / "log.csv").write_text("time,sensor,value\n2025-01-06 13:00,a,ON\n")
    done = cli("recognize", kitchen / "log.csv", "--home", kitchen / "home.toml")
    assert done.status == 2
    assert cause in done.err


def test_a_usual_run_loads_no_reasoner():
    code = "import sys, doings; doings.Model.from_knowledge(doings.Home(sensors={'s': {'room': 'kitchen'}})).pipeline()"
    code += "; print({'rdflib', 'owlrl', 'highspy', 'sklearn', 'scipy.optimize'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("sensor", "activity"),
    [
        ({"kind": "power", "object": "air fryer"}, "cooking"),
        ({"kind": "contact", "object": "Fridge door"}, "cooking"),
        ({"kind": "flow", "room": "kitchen", "object": "tap"}, "washing_dishes"),
        ({"kind": "flow", "room": "upstairs_bathroom_2", "object": "tap"}, "grooming"),
        ({"kind": "motion", "room": "Wohnzimmer"}, "relaxing"),
        ({"kind": "motion", "room": "landing"}, "other"),
    ],
)
def test_correlations_follow_subclasses_synonyms_and_rooms(sensor, activity):
    assert predicted(sensor) == activity


def test_the_home_file_extends_the_ontology():
    assert predicted({"object": "tagine"}, knowledge={"things": {"tagine": {"is_a": ["cooker"]}}}) == "cooking"
    assert predicted({"object": "easel"}, activities={"painting": {"uses": ["easel"]}}) == "painting"
    words = Vocabulary(home_of(activities={"relaxing": {"uses": ["loom"], "minutes": [5, 50]}}))
    assert {"loom", "easy_seat"} <= set(words.activities["relaxing"].uses)
    assert words.activities["relaxing"].minutes == [5, 50]


def test_what_runs_by_itself_shows_no_activity():
    sensors = {"plug": {"kind": "power", "object": "fridge"}, "door": {"kind": "contact", "object": "fridge"}}
    sensors["muted"] = {"kind": "ignored", "object": "piano"}
    assert list(Beliefs(home_of(sensors=sensors)).sensors) == ["door"]
    with pytest.raises(doings.InputError, match="no sensor has a room or an object"):
        doings.Model.from_knowledge(home_of())

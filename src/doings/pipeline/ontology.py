"""A user's own OWL file, reasoned once and folded into the home, so that a model is whole without it.

Run as a module, this writes the reasoned form of the built-in ontology beside it.
"""

import hashlib
import json
from codecs import BOM_UTF8
from contextlib import suppress
from pathlib import Path

from doings.core.errors import InputError, blaming
from doings.core.folders import cache_folder
from doings.core.tracker import Data
from doings.home.home import Home
from doings.home.vocabulary import ONTOLOGY, REASONED, merged, shipped
from doings.io.writing import atomic

CACHE_VERSION = 1


def with_ontology(home: Home) -> Home:
    """The same home, with what its OWL file adds written out as if in home.toml."""
    if not home.knowledge.ontology:
        return home
    path = Path(home.knowledge.ontology)
    data = home.to_data()
    with blaming(path):
        added = _cached(path)
        del data["knowledge"]["ontology"]
        data["knowledge"]["things"] = merged(added["things"], data["knowledge"].get("things", {}))
        data["activities"] = merged(added["activities"], data.get("activities", {}))
        return Home.from_data(data)


def reasoned(extension: Path | None = None) -> Data:
    from rdflib import Graph
    from rdflib.util import guess_format

    from doings.home.reasoner import reason

    graph = Graph().parse(data=ONTOLOGY.read_bytes(), format="turtle")
    if extension:
        # These two syntaxes fetch nothing from elsewhere; JSON-LD would.
        syntax = "xml" if guess_format(extension.name) == "xml" else "turtle"
        text = extension.read_bytes()
        try:
            graph.parse(data=text.removeprefix(BOM_UTF8), format=syntax)
        except Exception as error:  # rdflib's parsers share no family of errors
            line = getattr(error, "lines", -1) + 1 or getattr(error, "getLineNumber", lambda: None)()
            cause = "not valid RDF/XML; Turtle files end in .ttl" if syntax == "xml" else "not valid Turtle"
            raise InputError(cause, line=line) from error
    try:
        return reason(graph)
    except ValueError as error:
        raise InputError(
            'stillMinutes and timesADay take a number, and usualMinutes and usualHours a range: "7-22"'
        ) from error


def _cached(path: Path) -> Data:
    digest = hashlib.sha256(REASONED.read_bytes() + path.read_bytes()).hexdigest()
    cache = cache_folder() / f"ontology-{CACHE_VERSION}-{digest[:32]}.json"
    with suppress(OSError, ValueError):
        return json.loads(cache.read_bytes())
    added = {
        part: {name: entry for name, entry in entries.items() if entry != shipped()[part].get(name)}
        for part, entries in reasoned(path).items()
    }
    if not any(added.values()):
        raise InputError("adds nothing: make its classes subclasses of those in urn:doings:ontology#")
    with suppress(InputError), atomic(cache, private=True) as draft:  # a read-only cache only costs time
        draft.write_text(json.dumps(added))
    return added


if __name__ == "__main__":
    parts = (
        f'"{part}": {{\n' + ",\n".join(f'  "{name}": {json.dumps(entry)}' for name, entry in entries.items()) + "\n}"
        for part, entries in reasoned().items()
    )
    Path(str(REASONED)).write_text("{" + ",\n".join(parts) + "}\n")

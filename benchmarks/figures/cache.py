"""The rivals' results, kept by method and data but not by source, so that they outlast work on the default methods.

After changing a rival, the cleaner or the scoring, delete the folder `figures` in doings' cache folder.
"""

import hashlib

from doings.core.folders import cache_folder
from doings.io import archive

FOLDER = cache_folder() / "figures"


def is_ours(method):
    return method.partition("(")[0] in ("doings", "knowledge")


def measured(method, setting, files, measure):
    """What `measure()` gives, which is plain data. A rival's is kept under its `setting` and its `files`' contents."""
    if is_ours(method):
        return measure()
    digest = hashlib.sha256(f"{method} {setting}".encode())
    for file in files:
        digest.update(file.read_bytes())
    path = FOLDER / digest.hexdigest()
    if not path.exists():
        archive.save({"result": archive.Part(1, {"value": measure()})}, path)
    with archive.opened(path) as parts:
        return parts["result"].data["value"]

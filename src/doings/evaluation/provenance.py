"""Which code is running."""

import hashlib
import platform
import sys
import time
from contextlib import suppress
from importlib import metadata
from pathlib import Path

import psutil

SOURCE = Path(__file__).parents[1]
STARTED = psutil.Process().create_time()
if sys.platform == "linux":  # where psutil counts from a boot time that is cut to whole seconds
    STARTED += time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - psutil.boot_time()
EDITED = "edited while running"
_LIBRARIES = ("doings", "numba", "numpy", "polars", "scikit-learn", "scipy")


def versions() -> dict[str, str]:
    """`code` is a hash of doings' own source, which tells apart two checkouts of one version."""
    return {name: version_of(name) for name in _LIBRARIES} | {"code": code()}


def platform_names() -> dict[str, str]:
    return {"python": platform.python_version(), "machine": f"{sys.platform} {platform.machine()}"}


def version_of(library: str) -> str:
    """One that is loaded may be older than what is installed by now."""
    loaded = sys.modules.get("sklearn" if library == "scikit-learn" else library)
    with suppress(metadata.PackageNotFoundError):
        return str(getattr(loaded, "__version__", None) or metadata.version(library))
    return "unknown"


def code() -> str:
    """Once a file has changed under a running process, nobody can say which form of it is in memory."""
    digest = hashlib.sha256()
    try:
        for path in sorted(path for path in SOURCE.rglob("[!.]*") if path.suffix in (".py", ".json", ".ttl")):
            digest.update(path.relative_to(SOURCE).as_posix().encode() + b"\0" + path.read_bytes())
            stamps = path.stat()
            if any(STARTED < stamp <= time.time() for stamp in (stamps.st_mtime, stamps.st_ctime)):
                return EDITED
    except FileNotFoundError:
        return EDITED
    return digest.hexdigest()

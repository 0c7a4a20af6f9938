"""Heavy work on the store, in a process of its own: it holds up no event, and its memory is given back."""

import asyncio
import os
import pkgutil
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress

from doings.core.errors import DoingsError
from doings.server.memory import return_large_blocks
from doings.server.store.database import Store


async def run(job: Callable[[Store], bytes], store: Store, niceness: int = 10) -> bytes:
    """`job` is a module's function, and gets the store to read."""
    environment = {name: value for name, value in os.environ.items() if "TOKEN" not in name and "PASSWORD" not in name}
    environment["LOKY_MAX_CPU_COUNT"] = "1"  # each thread would hold its own part of the log in memory
    command = sys.executable, "-P", "-m", __name__, f"{job.__module__}:{job.__name__}", str(store.folder), str(niceness)
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(*command, stdout=pipe, stderr=pipe, env=environment)
    try:
        output, errors = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
    if process.returncode:
        cause = (errors.decode(errors="replace").strip().splitlines() or ["it was killed"])[-1]
        raise DoingsError(f"could not {job.__name__.replace('_', ' ')}: {cause}")
    return output


if __name__ == "__main__":
    os.nice(int(sys.argv[3]))
    return_large_blocks()
    warnings.simplefilter("ignore")
    with Store(sys.argv[2], write=False) as opened:
        sys.stdout.buffer.write(pkgutil.resolve_name(sys.argv[1])(opened))

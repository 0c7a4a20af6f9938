"""The live service, from the inside out.

- `Pipeline` (in doings.pipeline) turns events into decisions. It has no I/O and no clock, and files use it too.
- `Engine` runs one pipeline over the `store`, so that nothing is lost in a restart. It has no clock and no network.
- `Service` gives the engine a clock, and runs the jobs of `sources`, `outputs`, `notices`, `learning` and `web`.
"""

import sys

# httpx would load its own command line, with Rich, Click and Pygments, which a long-lived service should not carry.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

"""The live service: a store, the engine that runs the pipeline over it, and its sources and outputs."""

import sys

# httpx would load its own command line, with Rich, Click and Pygments, which a long-lived service should not carry.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

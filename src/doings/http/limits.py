"""Limits on how often a client may call."""

import math
import time

import limits
from fastapi import HTTPException
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class Allowance:
    """So many calls in a period, such as '5/minute', for each key."""

    def __init__(self, rate: str) -> None:
        self.rate = limits.parse(rate)
        self.limiter = limits.strategies.FixedWindowRateLimiter(limits.storage.MemoryStorage())

    def spend(self, key: str) -> None:
        if not self.limiter.hit(self.rate, key):
            wait = max(math.ceil(self.limiter.get_window_stats(self.rate, key).reset_time - time.time()), 1)
            raise HTTPException(
                429, f"over the limit of {self.rate}; try again in {wait} s", {"Retry-After": str(wait)}
            )


class RateLimit:
    """Middleware that gives each client address an allowance."""

    def __init__(self, app: ASGIApp, rate: str) -> None:
        self.app = app
        self.allowance = Allowance(rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        try:
            if scope["type"] == "http":
                self.allowance.spend((scope.get("client") or [""])[0])
        except HTTPException as refusal:
            app = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        await app(scope, receive, send)

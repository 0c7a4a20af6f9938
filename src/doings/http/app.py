"""An application with limits and plain refusals, and the server that runs it."""

import ipaddress
import logging
import socket

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware

from doings.core.errors import DoingsError, InputError
from doings.http.limits import RateLimit


def create_app(title: str, *, max_body: int, rate: str, openapi: bool = False) -> FastAPI:
    """`rate` is for each client address, such as '600/minute'. An InputError is a 400, any other DoingsError a 503."""
    # FastAPI's own documentation pages load their scripts from elsewhere.
    app = FastAPI(title=title, docs_url=None, redoc_url=None, openapi_url="/openapi.json" if openapi else None)
    app.add_middleware(RequestBodyLimitMiddleware, max_body_size=max_body)
    app.add_middleware(RateLimit, rate=rate)

    @app.exception_handler(DoingsError)
    async def refuse(_: Request, error: DoingsError) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, 400 if isinstance(error, InputError) else 503)

    @app.exception_handler(RequestValidationError)
    async def refuse_form(_: Request, error: RequestValidationError) -> JSONResponse:
        fault = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"}, 422)

    return app


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise DoingsError(f"cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply waits 40 ms between head and body
    return listener


def url_of(host: str, listener: socket.socket) -> str:
    return f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("doings").setLevel(logging.INFO)


def server(app: FastAPI) -> uvicorn.Server:
    """Run it with `.run([listen(host, port)])`. It logs no requests, and believes no forwarded address."""
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, proxy_headers=False, ws="none", timeout_graceful_shutdown=2
    )
    return uvicorn.Server(config)

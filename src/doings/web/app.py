"""The API and the page as one application."""

from fastapi import Depends, FastAPI
from starlette.middleware.gzip import GZipMiddleware

from doings.live import api
from doings.live.access import Access
from doings.live.notices.desk import Desk
from doings.live.service import Service
from doings.web.gate import Gate, from_own_page
from doings.web.logins import Logins
from doings.web.routes import days, entry, notices, now, schedule, setup
from doings.web.site import Site


def application(service: Service, access: Access) -> FastAPI:
    """Make it before the service runs, since it brings the jobs that send notices."""
    gate = Gate(access, Logins(service.store.folder))
    app = api.application(service, gate.admit_program)
    app.state.site = Site(service, Desk(service), gate)
    app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=3)
    for routes in (entry, now, days, notices, schedule, setup):
        app.include_router(routes.router, dependencies=[Depends(from_own_page)])
    return app

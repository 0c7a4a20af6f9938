"""The API and the page as one application."""

from fastapi import Depends, FastAPI
from starlette.middleware.gzip import GZipMiddleware

from doings.server.notices.desk import Desk
from doings.server.service import Service
from doings.server.web import api
from doings.server.web.access import Access
from doings.server.web.gate import Gate, from_own_page
from doings.server.web.logins import Logins
from doings.server.web.preview import CarePreview
from doings.server.web.routes import carers, corrections, days, entry, notices, now, privacy, schedule, sensors, setup
from doings.server.web.site import Site


def application(service: Service, access: Access) -> FastAPI:
    """Make it before the service runs, since it brings the jobs that send notices."""
    gate = Gate(access, Logins(service.store.folder))
    app = api.application(service, gate.admit_program)
    app.state.site = Site(service, Desk(service), gate, CarePreview(service))
    app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=3)
    for routes in (now, days, corrections, notices, schedule, setup, sensors, carers, privacy, entry):
        app.include_router(routes.router, dependencies=[Depends(from_own_page)])
    return app

"""The parts joined to a service."""

from doings.server.notices.daily import Daily
from doings.server.notices.dispatch import Dispatcher
from doings.server.notices.recent import Recent
from doings.server.service import Service
from doings.server.store.notices import Book


class Desk:
    """Make it before the service runs."""

    def __init__(self, service: Service) -> None:
        self.book, self.recent = Book(service.store), Recent(service.engine)
        self.dispatcher, self.daily = Dispatcher(service, self.book), Daily(service, self.book, self.recent)
        service.every(2, self.dispatcher.poll)
        service.every(20, self.daily.poll)
        service.every(120, self.recent.keep_fresh)

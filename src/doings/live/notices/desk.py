"""The parts joined to a service."""

from doings.live.notices.book import Book
from doings.live.notices.daily import Daily
from doings.live.notices.dispatch import Dispatcher
from doings.live.notices.recent import Recent
from doings.live.service import Service


class Desk:
    """Make it before the service runs."""

    def __init__(self, service: Service) -> None:
        self.book, self.recent = Book(service.store), Recent(service.engine)
        self.dispatcher, self.daily = Dispatcher(service, self.book), Daily(service, self.book, self.recent)
        service.every(2, self.dispatcher.poll)
        service.every(20, self.daily.poll)
        service.every(120, self.recent.keep_fresh)

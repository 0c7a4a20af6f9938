"""Joins the jobs that tell carers to a service, and takes carers' answers."""

import re
from functools import partial
from typing import Any

from doings.core.errors import InputError
from doings.core.language import _
from doings.pipeline.followers import care_of
from doings.server.connections import companion
from doings.server.notices.daily import DailyMessage
from doings.server.notices.dispatch import NORMAL, SEEN, Dispatcher
from doings.server.notices.recent import WeeksCache
from doings.server.notices.watchdog import FaultReporter, ping
from doings.server.service import Service
from doings.server.store.notices import Carer, Notice, NoticeStore


class Desk:
    """Make it before the service runs, and after its sources are connected."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.book = NoticeStore(service.store)
        self.recent = WeeksCache(service.engine)
        self.dispatcher = Dispatcher(service, self.book)
        self.daily = DailyMessage(service, self.book, self.recent)
        self.fault_reporter = FaultReporter(service, self.book)
        service.every(2, self.dispatcher.poll)
        service.every(20, self.daily.poll)
        service.every(120, self.recent.keep_fresh)
        service.every(5, self.fault_reporter.poll)
        service.every(60, partial(ping, service, self.book))
        if service.home_assistant:
            service.home_assistant.listen(companion.RECEIVED_EVENT, self.on_received)
            service.home_assistant.listen(companion.ACTION_EVENT, self.on_button)

    def is_normal(self, notice: Notice) -> bool:
        return notice.message.id in self.book.normal_waits()

    def mark_normal(self, message: int, name: str, normal: bool = True) -> None:
        """Teach care that what a notice told of is normal for the resident, or take that back."""
        engine = self.service.engine
        notice = self.book.notice(message)
        if not (care := care_of(engine.pipeline)):
            return
        wait = care.normal_wait(notice.message.topic, notice.message.time) if notice.can_be_normal else None
        if normal and wait is None:
            raise InputError(_("nothing can be learned from this notice; it may be too old"))
        with engine.changing():
            if normal:
                self.book.acknowledge(message, name, self.service.now())
            self.book.set_normal_wait(message, wait if normal else None)
            care.set_normal(list(self.book.normal_waits().values()))

    def close(self, message: int, name: str) -> None:
        """End a notice on a carer's word, whatever the sensors show."""
        engine = self.service.engine
        notice = self.book.notice(message)
        with engine.changing():
            self.book.acknowledge(message, name, self.service.now())
            if notice.is_ongoing and (care := care_of(engine.pipeline)):
                care.close(notice.message.topic)

    def on_received(self, data: dict[str, Any]) -> None:
        """A phone says that it has a notification."""
        if sent := self._sent_as(str(data.get("tag"))):
            self.book.confirm(*sent, self.service.now())

    def on_button(self, data: dict[str, Any]) -> None:
        """Someone pressed a button of a notification."""
        tag, _separator, button = str(data.get("action")).rpartition("_")
        if not (sent := self._sent_as(tag)):
            return
        notice, carer = sent
        if button == SEEN:
            self.book.acknowledge(notice.message.id or 0, carer.name, self.service.now())
        elif button == NORMAL:
            self.mark_normal(notice.message.id or 0, carer.name)

    def _sent_as(self, tag: str) -> tuple[Notice, Carer] | None:
        """The notice and the carer of a notification's tag, if it is one of ours."""
        ids = re.fullmatch(rf"{self.service.engine.home.live.topic}_(\d{{1,15}})_(\d{{1,15}})", tag)
        carer = ids and next((carer for carer in self.book.carers() if carer.id == int(ids[2])), None)
        return (self.book.notice(int(ids[1])), carer) if ids and carer else None

from tests.server.web.conftest import flat, open_flat, webhook, week

__all__ = ["flat", "open_flat", "webhook", "week"]

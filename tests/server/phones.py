"""A stand-in for the client of Home Assistant, for tests that need no server."""

from collections import defaultdict

from doings.server.connections.home_assistant import HomeAssistantError


class StandInClient:
    """`calls` has each action that was performed, with its data. Those in `failing` raise an error."""

    connected = True

    def __init__(self, unavailable=(), heard=None):
        self.calls = []
        self.failing = set()
        self.actions = {"notify.phone"}
        self.states = {}
        self.on_connect = []
        self.unavailable = unavailable
        self.heard = heard
        self.handlers = defaultdict(list)

    def listen(self, event_type, handler):
        self.handlers[event_type].append(handler)

    def fire(self, event_type, **data):
        for handler in self.handlers[event_type]:
            handler(data)

    def press(self, call, title):
        """Press a button of the notification that `call` sent."""
        [action] = [button["action"] for button in call[1]["data"]["actions"] if button["title"] == title]
        self.fire("mobile_app_notification_action", action=action)

    async def set_state(self, entity, state, _attributes):
        self.calls.append((entity, state))

    async def read_state(self, entity):
        self.states[entity] = "unavailable" if entity in self.unavailable else "idle"

    async def act(self, action, respond=False, **data):
        if action in self.failing:
            raise HomeAssistantError("it failed")
        self.calls.append((action, data))
        return {"response": {"id": self.heard}}

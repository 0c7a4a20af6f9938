"""The `data` of a notification to Home Assistant's companion app. Android and iOS each pass over the other's keys."""

from typing import Any

from doings.core.clock import SECOND

ACTION_EVENT = "mobile_app_notification_action"
"""Fired when a notification's button is pressed."""
RECEIVED_EVENT = "mobile_app_notification_received"
"""Fired by Android, with the notification's tag, if it was sent with `confirmation`. iOS has no such event."""
CLEAR = "clear_notification"
"""As a message, this takes the notification with the same tag off the phone."""


def notification(tag: str, url: str = "") -> dict[str, Any]:
    """One that replaces the last with its tag and wakes a dozing phone. A phone that is offline gets it later."""
    link = {"url": url, "clickAction": url} if url else {}
    return {"tag": tag, "visibility": "private", "priority": "high"} | link


def sounding() -> dict[str, Any]:
    """What makes it sound on a silenced phone."""
    critical = {"interruption-level": "critical", "sound": {"name": "default", "critical": 1, "volume": 1.0}}
    return {"channel": "alarm_stream", "importance": "high", "push": critical}


def expiring(now: int, lifetime: int) -> dict[str, Any]:
    """What makes the push services drop it if the phone cannot be reached within `lifetime`."""
    return {
        "ttl": lifetime * 1000 // SECOND,  # the relay hands this to Firebase's library, which counts milliseconds
        "apns_headers": {"apns-expiration": str((now + lifetime) // SECOND)},
        "push": {"interruption-level": "time-sensitive"},
    }

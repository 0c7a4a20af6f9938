"""What the hub and its clients agree on, beside the feedback and the update."""

from pydantic import Field

from doings.activities.knowledge.feedback import Payload

MAX_BODY = 256 * 1024
MAX_REPLY = 2 * 1024 * 1024


class Enrolment(Payload):
    token: str = Field(pattern=r"^[0-9a-f]{32,128}$", repr=False)

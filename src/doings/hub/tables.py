"""The hub's tables as they are now. To change one, add a revision to migrations/versions."""

from pydantic_core import to_json
from sqlalchemy import BigInteger, Column, Integer, MetaData, String, Table, Text

from doings.activities.knowledge.feedback import Feedback

metadata = MetaData()

homes = Table(
    "homes",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("token_hash", String(64), nullable=False, unique=True),
    Column("hour", BigInteger, nullable=False),  # of its last call; `calls` are those in that hour
    Column("calls", Integer, nullable=False),
    Column("item_count", Integer, nullable=False),
    Column("outline", Text),
    Column("feedback", Text),
    sqlite_autoincrement=True,
)
invitations = Table(
    "invitations",
    metadata,
    Column("code_hash", String(64), primary_key=True),
    Column("expires", BigInteger, nullable=False),
)
words = Table(
    "words", metadata, Column("kind", String(16), primary_key=True), Column("word", String(64), primary_key=True)
)


def columns(feedback: Feedback) -> dict[str, object]:
    """The columns of `homes` that hold this feedback. Every update reads all the outlines, so those stand apart."""
    return {
        "item_count": sum(map(len, feedback.items.values())),
        "outline": to_json(feedback.profile.outline()).decode(),
        "feedback": feedback.model_dump_json(),
    }

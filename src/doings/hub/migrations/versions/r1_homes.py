"""Homes, invitations and the operator's words."""

from alembic import op
from sqlalchemy import BigInteger, Column, Integer, String, Text

revision = "1"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "homes",
        Column("id", Integer, primary_key=True),
        Column("token_hash", String(64), nullable=False, unique=True),
        Column("hour", BigInteger, nullable=False),
        Column("calls", Integer, nullable=False),
        Column("item_count", Integer, nullable=False),
        Column("outline", Text),
        Column("feedback", Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "invitations", Column("code_hash", String(64), primary_key=True), Column("expires", BigInteger, nullable=False)
    )
    op.create_table("words", Column("kind", String(16), primary_key=True), Column("word", String(64), primary_key=True))

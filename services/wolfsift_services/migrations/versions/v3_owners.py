"""Turns and limits for each owner, labels, callbacks and browser sessions."""

import json

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text, text

revision = "3"
down_revision = "2"


def upgrade() -> None:
    _add_turns()
    _add_limits()
    _add_labels()
    _add_callbacks()
    _name_datasets()
    op.create_table("sessions", Column("id", Text, primary_key=True), Column("expires", Double, nullable=False))


def _add_turns() -> None:
    op.add_column("searches", Column("owner", Text, nullable=False, server_default=""))
    op.drop_index("searches_by_turn")
    op.execute("UPDATE searches SET owner = (SELECT owner FROM jobs WHERE jobs.id = job_id) WHERE state <> 'done'")
    op.create_index("searches_by_turn", "searches", ["state", "owner", "turn", "job_id", "number"])
    op.create_table("owners", Column("name", Text, primary_key=True), Column("served_at", Double))
    # An API of release 0.2 that is still running queues its searches under the empty name.
    op.execute("INSERT INTO owners (name) SELECT owner FROM searches WHERE state <> 'done' UNION SELECT ''")


def _add_limits() -> None:
    for table in ("datasets", "studies", "jobs", "models"):
        op.add_column(table, Column("bytes", BigInteger, nullable=False, server_default="0"))
    op.add_column("jobs", Column("reserved", BigInteger, nullable=False, server_default="0"))
    op.drop_index("jobs_by_owner_and_status")
    op.create_index("jobs_by_owner_and_status", "jobs", ["owner", "status", "id", "searches", "reserved"])
    op.create_table(
        "charges",
        Column("owner", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("bytes", BigInteger, nullable=False),
    )


def _add_labels() -> None:
    for table in ("studies", "jobs"):
        op.add_column(table, Column("labels", Text, nullable=False, server_default="{}"))
    op.create_table(
        "labels",
        *(Column(name, Text, primary_key=True) for name in ("id", "name")),
        *(Column(name, Text, nullable=False) for name in ("value", "owner", "kind")),
    )
    op.create_index("labels_by_value", "labels", ["owner", "kind", "name", "value", "id"])
    op.create_index("jobs_by_owner_and_dataset", "jobs", ["owner", "dataset_id", "id"])


def _add_callbacks() -> None:
    op.create_table(
        "callbacks",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("kind", "owner", "labels", "origin", "shown_url", "state")),
        *(Column(name, Text) for name in ("url", "secret", "status", "error")),
        *(Column(name, Double) for name in ("ended_at", "attempted_at", "due")),
        Column("attempts", Integer, nullable=False),
        Column("orphaned", Boolean, nullable=False),
    )
    op.create_index("callbacks_by_due", "callbacks", ["due", "owner", "origin", "shown_url"])


def _name_datasets() -> None:
    op.add_column("datasets", Column("name", Text))
    sql, last = op.get_bind(), ""
    following = text("SELECT id, resource FROM datasets WHERE id > :last ORDER BY id LIMIT 100")
    while rows := sql.execute(following, {"last": last}).all():
        names = [{"id": row.id, "name": json.loads(row.resource).get("name")} for row in rows]
        sql.execute(text("UPDATE datasets SET name = :name WHERE id = :id"), names)
        last = rows[-1].id

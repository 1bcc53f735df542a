"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Integer, Text

revision = "1"
down_revision = None

INDEXES = {
    "datasets_by_owner": ["owner", "id"],
    "datasets_by_digest": ["owner", "digest"],
    "studies_by_owner": ["owner", "id"],
    "studies_by_key": ["owner", "idempotency_key"],
    "jobs_by_owner": ["owner", "id"],
    "jobs_by_owner_and_status": ["owner", "status", "id"],
    "jobs_by_key": ["owner", "idempotency_key"],
    "jobs_by_status": ["status", "finished_at"],
    "jobs_by_dataset": ["dataset_id", "status"],
    "jobs_by_study": ["study_id", "status"],
    "searches_by_turn": ["state", "turn", "job_id", "number"],
}


def _required(kind: Any, *names: str, **options: Any) -> list[Column[Any]]:
    return [Column(name, kind, nullable=False, **options) for name in names]


def _optional(kind: Any, *names: str) -> list[Column[Any]]:
    return [Column(name, kind) for name in names]


def _id() -> Column[str]:
    return Column("id", Text, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "datasets",
        _id(),
        *_required(Text, "owner", "digest"),
        *_required(Boolean, "kept"),
        *_required(Text, "resource"),
    )
    op.create_table("leftovers", _id(), *_required(Double, "due"))
    op.create_table(
        "studies",
        _id(),
        *_required(Text, "owner", "spec"),
        *_optional(Text, "idempotency_key", "fingerprint", "report"),
    )
    op.create_table(
        "jobs",
        _id(),
        *_required(Text, "owner", "status", "dataset_id"),
        *_optional(Text, "idempotency_key", "fingerprint", "label", "error"),
        Column("study_id", Text, ForeignKey("studies.id")),
        *_required(Integer, "searches", "done"),
        *_required(Double, "created_at"),
        *_optional(Double, "started_at", "finished_at"),
        *_required(Text, "spec", "dataset"),
        *_optional(Text, "result", "report"),
    )
    op.create_table(
        "searches",
        Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
        Column("number", Integer, primary_key=True),
        *_required(Text, "state"),
        *_required(BigInteger, "turn"),
        *_required(Integer, "attempt", "failures", server_default="0"),
        *_required(Double, "progress", server_default="0"),
        *_optional(Double, "lease_until"),
        *_optional(Text, "worker", "outcome"),
    )
    op.create_table(
        "tallies",
        Column("name", Text, primary_key=True),
        Column("bucket", Integer, primary_key=True),
        *_required(BigInteger, "events"),
        *_required(Double, "seconds"),
    )
    for name, columns in INDEXES.items():
        op.create_index(name, name.partition("_")[0], columns, unique=name.endswith(("_key", "_digest")))

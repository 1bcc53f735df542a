"""The SQL tables. A change here, or to the JSON that a column holds, needs a migration.

Times are seconds since 1970 by the database's clock. A transaction locks a job, then its searches, its study or its
dataset, and its model last.
"""

import secrets
import time

from sqlalchemy import BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, MetaData, Table, Text

from wolfsift_services.packed import PackedJson

JOB_FORMAT = 3
"""Rises with any release whose jobs an earlier one could misread. A worker leaves alone those of a later format."""

metadata = MetaData()


def _bytes(name: str = "bytes") -> Column[int]:
    """What counts against the owner's limit. It is 0 for whatever was stored before there was one."""
    return Column(name, BigInteger, nullable=False, server_default="0")


datasets = Table(
    "datasets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("digest", Text, nullable=False),
    # False if it only ever arrived with a job, and so goes with the last job that uses it.
    Column("kept", Boolean, nullable=False),
    Column("resource", Text, nullable=False),
    Column("name", Text),
    _bytes(),
    Index("datasets_by_owner", "owner", "id"),
    Index("datasets_by_digest", "owner", "digest", unique=True),
)

# Files that no dataset or model refers to, yet or any more. Nothing is erased from storage unless it is listed here.
leftovers = Table(
    "leftovers",
    metadata,
    Column("id", Text, primary_key=True),
    Column("due", Double, nullable=False),
)

studies = Table(
    "studies",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("spec", Text, nullable=False),
    Column("report", PackedJson),
    Column("labels", Text, nullable=False, server_default="{}"),
    _bytes(),
    Index("studies_by_owner", "owner", "id"),
    Index("studies_by_key", "owner", "idempotency_key", unique=True),
)

jobs = Table(
    "jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("owner", Text, nullable=False),
    Column("idempotency_key", Text),
    Column("fingerprint", Text),
    Column("status", Text, nullable=False),
    Column("study_id", Text, ForeignKey("studies.id")),
    Column("label", Text),
    # Not a foreign key: a finished job outlives its dataset, and keeps a description of it.
    Column("dataset_id", Text, nullable=False),
    Column("searches", Integer, nullable=False),
    Column("done", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("error", Text),
    Column("spec", Text, nullable=False),
    Column("dataset", Text, nullable=False),
    Column("result", PackedJson),
    Column("report", PackedJson),
    Column("format", Integer, nullable=False, server_default="1"),
    # As it was uploaded for this job. A dataset keeps only the name that it first arrived under.
    Column("file_name", Text),
    Column("labels", Text, nullable=False, server_default="{}"),
    # Charged when it ends. Until then, the forecast in `reserved` counts instead.
    _bytes(),
    _bytes("reserved"),
    Index("jobs_by_owner", "owner", "id"),
    Index("jobs_by_owner_and_status", "owner", "status", "id", "searches", "reserved"),
    Index("jobs_by_owner_and_dataset", "owner", "dataset_id", "id"),
    Index("jobs_by_key", "owner", "idempotency_key", unique=True),
    Index("jobs_by_status", "status", "finished_at"),
    Index("jobs_by_dataset", "dataset_id", "status"),
    Index("jobs_by_study", "study_id", "status"),
)

# An ended job keeps only the searches that are done.
searches = Table(
    "searches",
    metadata,
    Column("job_id", Text, ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("number", Integer, primary_key=True),
    # queued, running or done
    Column("state", Text, nullable=False),
    # Its place among its owner's searches.
    Column("turn", BigInteger, nullable=False),
    # Rises with each claim. A worker writes only under its own.
    Column("attempt", Integer, nullable=False, server_default="0"),
    Column("failures", Integer, nullable=False, server_default="0"),
    Column("worker", Text),
    Column("lease_until", Double),
    Column("progress", Double, nullable=False, server_default="0"),
    Column("outcome", Text),
    Column("owner", Text, nullable=False, server_default=""),
    Index("searches_by_turn", "state", "owner", "turn", "job_id", "number"),
)

owners = Table(
    "owners",
    metadata,
    Column("name", Text, primary_key=True),
    # When one of the owner's searches was last claimed.
    Column("served_at", Double),
)

models = Table(
    "models",
    metadata,
    # Not a foreign key, so that the row is still there to name its file when the job is deleted.
    Column("job_id", Text, primary_key=True),
    Column("dataset_id", Text, nullable=False),
    Column("file", Text, nullable=False),
    # Such a model goes when its dataset does.
    Column("holds_rows", Boolean, nullable=False),
    _bytes(),
    Index("models_by_dataset", "dataset_id"),
)

# For finding things by their labels. Each also has its labels as JSON in its own row, for showing.
labels = Table(
    "labels",
    metadata,
    Column("id", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
    Column("owner", Text, nullable=False),
    # The table that has the id.
    Column("kind", Text, nullable=False),
    Index("labels_by_value", "owner", "kind", "name", "value", "id"),
)

# Their sum is what an owner has stored. With one running total, each worker would wait for the others' commits.
charges = Table(
    "charges",
    metadata,
    Column("owner", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("bytes", BigInteger, nullable=False),
)

# Calls to make when a job or a study ends.
callbacks = Table(
    "callbacks",
    metadata,
    # The job's or the study's. Not a foreign key: a call that is owed outlives a deletion.
    Column("id", Text, primary_key=True),
    Column("kind", Text, nullable=False),
    Column("owner", Text, nullable=False),
    Column("labels", Text, nullable=False),
    Column("origin", Text, nullable=False),
    Column("shown_url", Text, nullable=False),
    # These two are erased once it is delivered or given up.
    Column("url", Text),
    Column("secret", Text),
    # waiting, pending, delivered or failed
    Column("state", Text, nullable=False),
    # These two are the work's.
    Column("status", Text),
    Column("ended_at", Double),
    Column("attempts", Integer, nullable=False),
    Column("attempted_at", Double),
    Column("error", Text),
    # Only while pending. During an attempt, it is when the lease runs out.
    Column("due", Double),
    Column("orphaned", Boolean, nullable=False),
    Index("callbacks_by_due", "due", "owner", "origin", "shown_url"),
)

# Browsers that have signed in.
sessions = Table(
    "sessions",
    metadata,
    Column("id", Text, primary_key=True),
    Column("expires", Double, nullable=False),
)

# Histograms for /metrics. Here they cover every process, and outlive both restarts and deleted jobs.
tallies = Table(
    "tallies",
    metadata,
    Column("name", Text, primary_key=True),
    Column("bucket", Integer, primary_key=True),
    Column("events", BigInteger, nullable=False),
    Column("seconds", Double, nullable=False),
)


def new_id() -> str:
    """Unguessable, and in order of creation, so that an id is also a page's cursor."""
    return f"{time.time_ns() // 1000:014x}{secrets.token_hex(9)}"

"""Alembic's entry. `Database.migrate` supplies a connection that holds the migration lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()

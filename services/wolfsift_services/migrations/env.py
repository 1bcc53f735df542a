"""Alembic's entry. `Database.migrate` supplies a connection that holds the migration lock."""

from alembic import context

from wolfsift_services.revisions import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()

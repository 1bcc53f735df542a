"""Which migration a database has reached, and taking it to the latest."""

from sqlalchemy import Connection, inspect

from wolfsift_contract.errors import InvalidInput

VERSION_TABLE = "wolfsift_version"
"""Alembic's default name may be another program's."""
READ_REVISION = f"SELECT version_num FROM {VERSION_TABLE}"


def upgrade(sql: Connection, latest: str) -> None:
    """A database that is at `latest` already starts without loading Alembic."""
    tables = set(inspect(sql).get_table_names())
    if VERSION_TABLE in tables and sql.exec_driver_sql(READ_REVISION).scalar() == latest:
        return
    from alembic import command, config, util

    options = config.Config(attributes={"connection": sql})
    options.set_main_option("script_location", "wolfsift_services:migrations")
    try:
        if VERSION_TABLE not in tables and {"alembic_version", "searches", "leftovers"} <= tables:
            # Releases 0.1 and 0.2 used the default. Renaming that table would keep its index's name taken.
            command.stamp(options, sql.exec_driver_sql("SELECT version_num FROM alembic_version").scalar_one())
            sql.exec_driver_sql("DROP TABLE alembic_version")
        command.upgrade(options, "head")
    except util.CommandError as error:
        raise InvalidInput(f"The database was written by a later release, or another program: {error}.") from None

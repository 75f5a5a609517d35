"""Alembic's entry point. Run it with `overtrick migrate`, which supplies the connection."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
with context.begin_transaction():
    context.run_migrations()

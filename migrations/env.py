"""Alembic's entry point. Run it with `overtrick migrate`, which supplies the connection."""

from alembic import context

# A transaction for each, so that one's locks are not held while the next runs.
context.configure(
    connection=context.config.attributes["connection"], transaction_per_migration=True
)
with context.begin_transaction():
    context.run_migrations()

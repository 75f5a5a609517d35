"""The record of which releases can run on the database."""

from alembic import op

from overtrick.postgres.migrating import grant_to_serving_roles

revision = "0002"
down_revision = "0001"

SCHEMA = """
-- A release runs here if the migration that it needs is this one or later.
CREATE TABLE compatibility (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    oldest_schema text NOT NULL
);
INSERT INTO compatibility (oldest_schema) VALUES ('0002');

-- Releases for 0001 refuse any other schema, so none is running.
ALTER TABLE games RENAME edition TO row_version;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
    grant_to_serving_roles("SELECT", "compatibility")

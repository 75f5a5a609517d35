"""Which releases can run on the database, summaries for lists, and more about credentials."""

from alembic import op

from overtrick.postgres.migrating import grant_to_serving_roles

revision = "0002"
down_revision = "0001"

# The release for 0001 runs on no other schema, so nothing is serving and tables may be rewritten.
SCHEMA = """
-- A release runs here if the migration that it needs is this one or later.
CREATE TABLE compatibility (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    oldest_schema text NOT NULL
);
INSERT INTO compatibility (oldest_schema) VALUES ('0002');

ALTER TABLE games RENAME edition TO row_version;

-- Derived from the log. A row counts only while its hash is the game's.
CREATE TABLE summaries (
    game_id uuid PRIMARY KEY,
    version smallint NOT NULL,
    hash bytea NOT NULL,
    summary json NOT NULL
) WITH (fillfactor = 70);

ALTER TABLE games ADD created_at timestamptz;
UPDATE games g SET created_at = (SELECT at FROM events WHERE game_id = g.id AND seq = 1);
CREATE INDEX games_by_creation ON games (tenant_id, created_at);

CREATE OR REPLACE VIEW live_credentials AS
    SELECT id, digest, tenant_id, scopes, game_id, seat, created_at, expires_at FROM credentials
    WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now());
CREATE INDEX credentials_by_game ON credentials (game_id, created_at) WHERE game_id IS NOT NULL;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
    grant_to_serving_roles("SELECT", "compatibility")
    grant_to_serving_roles("SELECT, INSERT, UPDATE", "summaries")

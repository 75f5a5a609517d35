"""Outages as intervals, each process's waiting moves, and leases on webhook deliveries."""

from alembic import op

from overtrick.postgres.migrating import grant_to_serving_roles

revision = "0003"
down_revision = "0002"

SCHEMA = """
-- Time in which moves could not be taken: at any table, or with a game and a turn, at that one.
CREATE TABLE outages (
    game_id uuid,
    turn integer,
    since timestamptz NOT NULL,
    until timestamptz NOT NULL
);
CREATE INDEX outages_by_game ON outages (game_id, until);

-- A trigger, so that an outage is recorded too when the release for 0002 is the one to end it.
CREATE FUNCTION record_outage() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO outages (since, until) VALUES (OLD.at, NEW.at);
    RETURN NULL;
END $$;
CREATE TRIGGER record_outage AFTER UPDATE OF excused_until ON heartbeat
    FOR EACH ROW EXECUTE FUNCTION record_outage();

-- What open turns have been given back already.
INSERT INTO outages (game_id, since, until)
SELECT id, last_event_at, last_event_at + excused_ms * interval '1 ms' FROM games
WHERE due_for IS NOT NULL AND excused_ms > 0;

-- Each process that takes moves: when it last beat, and the commands that it then had in hand.
CREATE TABLE api_processes (
    id uuid PRIMARY KEY,
    beat_at timestamptz NOT NULL,
    waiting json NOT NULL
) WITH (fillfactor = 50);

-- While an attempt is under way, so that all processes together keep to an endpoint's limit.
ALTER TABLE deliveries ADD leased_until timestamptz;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
    grant_to_serving_roles("SELECT, INSERT, DELETE", "outages")
    grant_to_serving_roles("SELECT, INSERT, UPDATE, DELETE", "api_processes")

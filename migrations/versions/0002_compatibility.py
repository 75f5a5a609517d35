"""Rolling upgrades, summaries, outages, signed players, the ledger and the archive."""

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

ALTER TABLE heartbeat
    ADD api_at timestamptz,
    ADD worker_at timestamptz,
    ADD failed_at timestamptz,
    ADD excused_until timestamptz,
    ADD outage_ms bigint NOT NULL DEFAULT 0,
    ADD clock_offset interval NOT NULL DEFAULT '0';
UPDATE heartbeat SET worker_at = at;

-- Time lost by one game's seat to act. It counts only while the game is at that seq.
CREATE TABLE failed_moves (
    game_id uuid PRIMARY KEY,
    seq integer NOT NULL,
    until timestamptz NOT NULL,
    ms bigint NOT NULL
);

-- A seat may have several players in turn. Erasure empties a row, and leaves it.
ALTER TABLE players DROP CONSTRAINT players_pkey, ALTER player DROP NOT NULL,
    ADD from_seq integer NOT NULL DEFAULT 1,
    ADD salt bytea DEFAULT sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())),
    ADD PRIMARY KEY (game_id, from_seq, seat);

-- The hash of the ledger so far, which the next result signs.
ALTER TABLE tenants ADD ledger bytea NOT NULL DEFAULT decode(repeat('00', 32), 'hex');
CREATE FUNCTION ledger_after(bytea, text) RETURNS bytea LANGUAGE sql
    AS $$ SELECT sha256(coalesce($1, decode(repeat('00', 32), 'hex')) || convert_to($2, 'UTF8')) $$;
CREATE AGGREGATE ledger_of(text) (SFUNC = ledger_after, STYPE = bytea);
UPDATE tenants t SET ledger = (SELECT ledger_of(jws ORDER BY position) FROM results
                               WHERE tenant_id = t.id)
WHERE EXISTS (SELECT FROM results WHERE tenant_id = t.id);
DROP FUNCTION ledger_after CASCADE;

-- Games whose events are in a file. Only the owner may write here.
CREATE TABLE archived_games (game_id uuid PRIMARY KEY, seats smallint NOT NULL, file text NOT NULL);
DROP TRIGGER append_only ON events;
CREATE TRIGGER append_only BEFORE UPDATE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only_until_archived BEFORE DELETE ON events FOR EACH STATEMENT
    WHEN (current_setting('overtrick.archiving', true) IS DISTINCT FROM 'on')
    EXECUTE FUNCTION refuse_change();

CREATE TABLE signing_keys (number integer PRIMARY KEY, kid text NOT NULL UNIQUE);

-- Answers that hold a secret, encrypted with the caller's own, for idempotent retries.
CREATE TABLE stored_answers (
    credential_id uuid NOT NULL,
    key bytea NOT NULL,
    request bytea NOT NULL,
    answer text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (credential_id, key)
);
CREATE INDEX stored_answers_by_age ON stored_answers (created_at);

ALTER TABLE webhooks
    ADD disabled boolean NOT NULL DEFAULT false,
    ADD failures integer NOT NULL DEFAULT 0,
    ADD paused_until timestamptz;

ALTER TABLE credentials ADD label text, ADD prefix text, ADD last_used_at timestamptz,
    ADD minted_by uuid;
CREATE OR REPLACE VIEW live_credentials AS
    SELECT id, digest, tenant_id, scopes, game_id, seat, created_at, expires_at FROM credentials
    WHERE revoked_at IS NULL AND (
        expires_at IS NULL
        OR expires_at > now() + coalesce((SELECT clock_offset FROM heartbeat), '0'));
CREATE INDEX credentials_by_game ON credentials (game_id, created_at) WHERE game_id IS NOT NULL;
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
    grant_to_serving_roles("SELECT", "compatibility, archived_games")
    grant_to_serving_roles("UPDATE", "players")
    grant_to_serving_roles("SELECT, INSERT", "signing_keys")
    grant_to_serving_roles("SELECT, INSERT, UPDATE", "summaries")
    grant_to_serving_roles("SELECT, INSERT, UPDATE, DELETE", "failed_moves, stored_answers")

"""The log, and what is kept beside it."""

from alembic import op

revision = "0001"
down_revision = None

SCHEMA = """
CREATE TABLE tenants (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text NOT NULL UNIQUE,
    -- The last position taken in the results feed. Its row lock orders the feed by commit.
    results bigint NOT NULL DEFAULT 0
);

CREATE TABLE games (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY,
    tenant_id integer NOT NULL REFERENCES tenants,
    secret bytea NOT NULL,
    external_ref text,
    request bytea NOT NULL,
    -- Derived from the log. `overtrick check --rebuild` writes these again.
    scripted boolean NOT NULL,
    status text NOT NULL,
    seq integer NOT NULL,
    hash bytea NOT NULL,
    last_event_at timestamptz NOT NULL,
    timed boolean NOT NULL,
    due_for text,
    due_at timestamptz,
    -- Outage time that the next event will record.
    excused_ms bigint NOT NULL DEFAULT 0,
    -- Counts the changes that are not events, so that a cached game is known to be stale.
    edition integer NOT NULL DEFAULT 0,
    claimed_until timestamptz,
    UNIQUE (tenant_id, external_ref)
) WITH (fillfactor = 80);
CREATE INDEX games_by_tenant ON games (tenant_id, number);
CREATE INDEX games_by_status ON games (status, tenant_id, number);
CREATE INDEX games_due ON games (due_for, due_at) WHERE due_for IS NOT NULL;

-- The two tables that grow with every move have no foreign key: games are never deleted,
-- and their rows are inserted only by statements that hold the game's row.
CREATE TABLE events (
    game_id uuid NOT NULL,
    at timestamptz NOT NULL,
    seq integer NOT NULL,
    version smallint NOT NULL,
    type text NOT NULL,
    actor text NOT NULL,
    data json NOT NULL,
    hash bytea NOT NULL,
    excused_ms bigint,
    PRIMARY KEY (game_id, seq)
);

CREATE TABLE idempotency_keys (
    game_id uuid NOT NULL,
    first_seq integer NOT NULL,
    last_seq integer NOT NULL,
    key bytea NOT NULL,
    request bytea NOT NULL,
    PRIMARY KEY (game_id, key)
);

CREATE TABLE creation_keys (
    tenant_id integer NOT NULL REFERENCES tenants,
    key bytea NOT NULL,
    game_id uuid NOT NULL REFERENCES games,
    seq integer NOT NULL,
    created boolean NOT NULL,
    PRIMARY KEY (tenant_id, key)
);

CREATE TABLE players (
    game_id uuid NOT NULL REFERENCES games,
    seat smallint NOT NULL,
    tenant_id integer NOT NULL,
    game_number bigint NOT NULL,
    player text NOT NULL,
    PRIMARY KEY (game_id, seat)
);
CREATE INDEX players_games ON players (tenant_id, player, game_number);

CREATE TABLE results (
    game_id uuid PRIMARY KEY REFERENCES games,
    tenant_id integer NOT NULL,
    position bigint NOT NULL,
    jws text NOT NULL,
    UNIQUE (tenant_id, position)
);

-- An API key has scopes; a token has a game, and a seat unless it is a spectator's.
CREATE TABLE credentials (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    digest bytea NOT NULL UNIQUE,
    tenant_id integer NOT NULL REFERENCES tenants,
    scopes text[] NOT NULL,
    game_id uuid REFERENCES games,
    seat smallint,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz,
    revoked_at timestamptz
);
CREATE INDEX credentials_expiry ON credentials (expires_at) WHERE expires_at IS NOT NULL;
CREATE VIEW live_credentials AS
    SELECT id, digest, tenant_id, scopes, game_id, seat FROM credentials
    WHERE revoked_at IS NULL AND (expires_at IS NULL OR expires_at > now());

CREATE TABLE refusals (
    id bigint GENERATED ALWAYS AS IDENTITY,
    game_id uuid NOT NULL REFERENCES games,
    seat smallint,
    at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seq integer NOT NULL,
    actor text NOT NULL,
    code text NOT NULL,
    detail text NOT NULL,
    command json NOT NULL,
    PRIMARY KEY (game_id, id)
);

CREATE TABLE webhooks (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id integer NOT NULL REFERENCES tenants,
    url text NOT NULL,
    events text[] NOT NULL,
    secret text NOT NULL,
    old_secret text,
    old_secret_until timestamptz,
    created_at timestamptz NOT NULL DEFAULT now(),
    -- Marked, not deleted, so that a move in flight never fails on a missing endpoint.
    deleted boolean NOT NULL DEFAULT false
);
CREATE INDEX webhooks_by_tenant ON webhooks (tenant_id) WHERE NOT deleted;

-- A delivery points into the log and holds no body, so erasure has nothing to find here.
CREATE TABLE deliveries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    number bigint GENERATED ALWAYS AS IDENTITY,
    webhook_id uuid NOT NULL,
    game_id uuid NOT NULL,
    seq integer NOT NULL,
    type text NOT NULL,
    status text NOT NULL DEFAULT 'pending',
    attempts integer NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT now(),
    next_attempt_at timestamptz DEFAULT now(),
    last_attempt_at timestamptz,
    last_status integer,
    last_error text
);
CREATE INDEX deliveries_by_webhook ON deliveries (webhook_id, number);
CREATE INDEX deliveries_due ON deliveries (webhook_id, next_attempt_at) WHERE status = 'pending';
CREATE INDEX deliveries_done ON deliveries (last_attempt_at) WHERE status <> 'pending';

-- When a worker last ran. One row, from the first beat on.
CREATE TABLE heartbeat (
    singleton boolean PRIMARY KEY DEFAULT true CHECK (singleton),
    at timestamptz NOT NULL
);

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION USING MESSAGE = TG_OP || ' is refused: ' || TG_TABLE_NAME || ' is append-only';
END $$;
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON results
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
CREATE TRIGGER append_only BEFORE UPDATE OF id, secret OR DELETE OR TRUNCATE ON games
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)

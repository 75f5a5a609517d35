"""Deal sets, their tables, and what each table did on each board."""

from alembic import op

from overtrick.postgres.migrating import grant_to_serving_roles

revision = "0004"
down_revision = "0003"

# No table here refers to `games`, since that would lock it while games are played.
SCHEMA = """
CREATE TABLE deal_sets (
    id uuid PRIMARY KEY,
    number bigint GENERATED ALWAYS AS IDENTITY,
    tenant_id integer NOT NULL,
    secret bytea NOT NULL,
    external_ref text,
    request bytea NOT NULL,
    variant text NOT NULL,
    rules json NOT NULL,
    boards integer NOT NULL,
    min_boards integer NOT NULL,
    entropy_source text,
    entropy text,
    created_at timestamptz NOT NULL,
    -- The row's lock puts in order all that adds a table, seats a player or closes the set.
    games integer NOT NULL DEFAULT 0,
    boards_of_games integer NOT NULL DEFAULT 0,
    closed_at timestamptz,
    left_out uuid[] NOT NULL DEFAULT '{}',
    jws text,
    UNIQUE (tenant_id, external_ref)
);
CREATE INDEX deal_sets_by_tenant ON deal_sets (tenant_id, number);
CREATE TRIGGER append_only
    BEFORE UPDATE OF id, secret, entropy_source OR DELETE OR TRUNCATE ON deal_sets
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE TABLE deal_set_keys (
    tenant_id integer NOT NULL,
    key bytea NOT NULL,
    request bytea NOT NULL,
    answer json,
    PRIMARY KEY (tenant_id, key)
);

-- These three are derived from the logs, and outlive them when games are archived.
CREATE TABLE deal_set_games (
    game_id uuid PRIMARY KEY,
    deal_set_id uuid NOT NULL,
    game_number bigint NOT NULL,
    entries integer[] NOT NULL,
    first_board integer NOT NULL,
    boards integer NOT NULL,
    reason text,
    forfeited_seat smallint
);
CREATE INDEX deal_set_games_by_set ON deal_set_games (deal_set_id, game_number);

CREATE TABLE deal_set_entries (
    deal_set_id uuid NOT NULL,
    entry integer NOT NULL,
    game_id uuid NOT NULL,
    PRIMARY KEY (deal_set_id, entry, game_id)
);

CREATE TABLE played_boards (
    game_id uuid NOT NULL,
    board integer NOT NULL,
    record json NOT NULL,
    PRIMARY KEY (game_id, board)
);
"""


def upgrade() -> None:
    op.get_bind().exec_driver_sql(SCHEMA)
    grant_to_serving_roles("SELECT, INSERT", "deal_set_entries")
    grant_to_serving_roles("SELECT, INSERT, UPDATE", "deal_sets, deal_set_keys, deal_set_games")
    grant_to_serving_roles("SELECT, INSERT, DELETE", "played_boards")

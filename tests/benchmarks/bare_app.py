"""The baseline: Flask doing one INSERT, with no authentication and no rules."""

import os

from flask import Flask, request
from psycopg.types.json import Json
from psycopg_pool import ConnectionPool

app = Flask(__name__)
pool = ConnectionPool(
    os.environ["DATABASE_URL"], min_size=10, kwargs={"autocommit": True}, open=True
)


@app.post("/v1/games/<game_id>/<route>")
def insert(game_id, route):
    body = request.get_json()
    with pool.connection() as connection:
        connection.execute(
            "INSERT INTO bare VALUES (%s, %s, %s)", (game_id, body["turn"], Json(body))
        )
    return {"seq": body["turn"]}

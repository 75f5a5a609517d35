"""A duplicate event, run over HTTP with a key that has every scope."""

import json

from tests.support.http import GameAt


class Event:
    def __init__(self, api, **fields):
        self.api = api
        self.created = api.post("/v1/deal-sets", fields).ok()
        self.id = self.created["id"]
        self.path = f"/v1/deal-sets/{self.id}"
        self.games = []

    def request(self, *entries, seats=None, first_board=None, boards=None, **more):
        """Unless `seats` are given, entry 7's players are 7a and 7b."""
        players = self.created["rules"]["players"]
        seats = seats or [
            {"bot": "standard"} if entry is None else {"player": f"{entry}{'ab'[seat // 2]}"}
            for seat in range(players)
            for entry in [entries[seat % len(entries)]]
        ]
        place = {"first_board": first_board, "boards": boards}
        place = {name: value for name, value in place.items() if value is not None}
        return {"deal_set": {"id": self.id, "entries": entries} | place, "seats": seats} | more

    def seat(self, *entries, key=None, **fields):
        return self.api.post("/v1/games", self.request(*entries, **fields), key=key)

    def table(self, *entries, **fields):
        self.games.append(GameAt(self.api, self.seat(*entries, **fields).ok()["id"]))
        return self.games[-1]

    def post(self, route, body=None, **options):
        return self.api.post(f"{self.path}/{route}", body or {}, **options)

    def get(self, route=""):
        return self.api.get(f"{self.path}/{route}".rstrip("/"))

    def end_and_close(self, **body):
        for game in self.games:
            game.post("void")
        return self.post("close", body).ok()

    def bundles(self):
        lines = self.api.get("/v1/export", deal_set=self.id).ok().splitlines()
        return [json.loads(line) for line in lines]

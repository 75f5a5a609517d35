// Finding a game to replay.

import { button, field, form, h, panel, select, show, table } from "./dom.js";
import { seatName, title } from "./words.js";

const STATUSES = [["", "Any"], ...["waiting", "active", "paused", "ended"].map((status) => [status, title(status)])];

export async function gamesScreen({ main, api, query }) {
  const filters = Object.fromEntries(["player", "external_ref", "status"].map((name) => [name, query.get(name) ?? ""]));
  const games = [];
  const list = h("div");

  async function more(after) {
    const page = await api.get("games", { ...filters, order: "newest", limit: 25, after });
    games.push(...page.games);
    show(list,
      games.length ? table(["Game", "Players", "Score", "Status", "Last event"], games.map(row)) : h("p", { class: "muted" }, "No game matches."),
      page.next && button("Show more", () => more(page.next)));
  }

  const search = (values) => {
    location.hash = `#/games?${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;
  };
  show(main, h("h1", {}, "Replay a game"), panel("Games",
    form({ class: "fields search", role: "search" }, search,
      field("Player", h("input", { name: "player", value: filters.player })),
      field("Reference", h("input", { name: "external_ref", value: filters.external_ref })),
      field("Status", select({ name: "status" }, STATUSES, filters.status)),
      h("button", { class: "primary" }, "Search")),
    list));
  await more();
}

const row = (game) => [
  [h("a", { href: `#/games/${game.id}` }, game.external_ref ?? `…${game.id.slice(-8)}`), h("small", {}, title(game.variant))],
  game.seats.map(seatName).join(", "),
  h("span", { class: "figures" }, game.sides.map((side) => side.score).join(" / ")),
  h("span", { class: `badge ${game.status}` }, game.result ? title(game.result.reason) : title(game.status)),
  new Date(game.updated_at).toLocaleString(),
];

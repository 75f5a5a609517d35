// @ts-check
// A closed event: its standings, and what each table did on each board.

import { button, download, field, h, oneAtATime, panel, select, show, table } from "./dom.js";
import * as memory from "./memory.js";
import { bidName, signed } from "./words.js";

/** @import { Client, Schemas } from "./client/index.js" */
/** @typedef {Schemas["Standings"]["entries"][number]} Standing */

/** @type {Record<string, string>} */
const REMARKS = { left_out: "was left out", substitute: "had a substitute", forfeit: "ended in a forfeit", void: "was called off" };

/** @param {Standing} standing */
const nameOf = ({ entry, players }) => (players.length ? players.join(" & ") : `Bots, entry ${entry}`);

/**
 * @param {Client} client
 * @param {Schemas["DealSet"]} set
 * @param {Schemas["Credential"]} me
 */
export async function resultPanels(client, set, me) {
  const { entries, remarks } = await client.standings(set.id);
  const rows = entries.map((each) => [
    each.rank ?? "–",
    [h("b", {}, nameOf(each)), h("small", {}, `${each.boards} board${each.boards === 1 ? "" : "s"} · net ${signed(each.net)}`)],
    [each.possible ? `${Math.round((1000 * each.matchpoints) / each.possible) / 10}%` : "–", h("small", {}, `${each.matchpoints} of ${each.possible}`)],
  ]);
  const remarked = remarks.map(({ game, what }) => h("li", {}, h("a", { href: `#/games/${game}` }, "A table"), ` ${REMARKS[what] ?? `ended early: ${what}`}.`));
  const board = h("div");
  /** @param {number} number */
  const showBoard = async (number) => {
    const shown = await client.board(set.id, number);
    if (Number(chooser.value) === number) show(board, boardView(shown, set, entries));
  };
  const numbers = Array.from({ length: set.boards }, (_, index) => [String(index + 1), `Board ${index + 1}`]);
  const chooser = select({ onchange: () => showBoard(Number(chooser.value)) }, numbers);
  await showBoard(1);
  return [
    panel("Standings", table(["Rank", "Entry", "Matchpoints"], rows), h("ul", {}, remarked),
      h("small", {}, "On each board, a side gets 2 matchpoints for each table that it beat with the same cards, and 1 for each that it tied.")),
    panel("Boards", field("Board", chooser), board,
      me.kind !== "key" && h("small", {}, "Your invitation opens the replay of your own table. Another table's needs the organiser's key.")),
    filesPanel(client, set, me),
  ];
}

/**
 * @param {Schemas["Board"]} board
 * @param {Schemas["DealSet"]} set
 * @param {Standing[]} entries
 */
function boardView({ tables }, { rules }, entries) {
  if (!tables.length) return h("p", { class: "muted" }, "No table finished this board.");
  /** @param {number | null} entry */
  const name = (entry) => entries.filter((each) => each.entry === entry).map(nameOf)[0] ?? "Opponents";
  /** @param {number} side */
  const seatsOf = (side) => (rules.partnerships ? [side, side + 2] : [side]);
  return h("ol", { class: "tables" }, tables.map((played) => {
    const rows = played.entries.map((entry, side) => [
      name(entry),
      seatsOf(side).map((seat) => (played.bids[seat] === null ? "–" : bidName(played.bids[seat], false, rules))).join(" + "),
      seatsOf(side).map((seat) => played.tricks[seat]).join(" + "),
      signed(played.net[side]),
      entry === null ? "–" : played.matchpoints[side],
    ]);
    const replay = h("a", { href: `#/games/${played.game}?hand=${played.hand}` }, `Replay: ${name(played.entries[0])}`);
    return h("li", { class: "board" }, table(["Side", "Bid", "Won", "Net", h("abbr", { title: "Matchpoints" }, "MP")], rows), replay,
      memory.seatIn(played.game) && h("span", { class: "badge" }, "Your table"));
  }));
}

/**
 * @param {Client} client
 * @param {Schemas["DealSet"]} set
 * @param {Schemas["Credential"]} me
 */
function filesPanel(client, set, me) {
  const saveGames = oneAtATime(async () => {
    const lines = [];
    for await (const bundle of client.export({ deal_set: set.id })) lines.push(`${JSON.stringify(bundle)}\n`);
    h("a", { href: URL.createObjectURL(new Blob(lines)), download: "games.jsonl" }).click();
  });
  return panel("Check the event",
    h("p", { class: "muted" }, h("a", { href: "verify" }, "Verify"), " checks one game's deals against the set's file. ",
      h("code", {}, "overtrick verify games.jsonl --keys keys.json --deal-set set.json"), " checks every game, and works out the standings again."),
    h("div", { class: "row" },
      button("Save set.json", () => download("set.json", set)),
      me.scopes.includes("audit") && button("Save games.jsonl", saveGames),
      h("a", { class: "button", href: ".well-known/jwks.json", download: "keys.json" }, "Save keys.json")));
}

// @ts-check
// One duplicate event. While it is open this shows no bid and no score, since the organiser may be playing.

import { sleep } from "./api.js";
import { button, field, form, h, oneAtATime, panel, show } from "./dom.js";
import { setBadge, setName } from "./duplicate-list.js";
import { resultPanels } from "./duplicate-results.js";
import { seatingForm } from "./duplicate-seating.js";
import { invitation } from "./invitations.js";
import * as memory from "./memory.js";
import { title } from "./option-names.js";
import { seatName, sideNames } from "./words.js";

/** @import { Client, Game, Schemas } from "./client/index.js" */
/** @typedef {{main: HTMLElement, api: {client: Client}, id: string, signal: AbortSignal, reload: () => void}} Screen */

const POLL_MS = 1500;
const GAMES_A_PAGE = 100;

/** @param {Screen} screen */
export async function duplicateEventScreen(screen) {
  const { main, api: { client }, id, reload } = screen;
  const [set, me] = await Promise.all([client.dealSet(id), client.me()]);
  const mayOrganise = me.scopes.includes("games") && me.scopes.includes("play");
  const body = h("div");
  show(main, h("div", { class: "narrow" },
    h("div", { class: "heading" }, h("h1", {}, setName(set)), setBadge(set)),
    h("p", { class: "muted" }, `${title(set.variant)} · ${set.boards} board${set.boards > 1 ? "s" : ""}`), body, proofPanel(set)));
  if (set.status === "closed") return show(body, await resultPanels(client, set, me));
  if (set.entropy_source && set.entropy === null && mayOrganise) return show(body, valuePanel(client, set, reload));
  if (me.kind === "key") return watchTables(screen, body, set, mayOrganise);
  show(body, panel("The event is still open", h("p", {}, "The standings will appear here when the organiser closes it.")));
  while ((await client.dealSet(id)).status === "open") await sleep(2 * POLL_MS);
  reload();
}

/** @param {Schemas["DealSet"]} set */
function proofPanel({ commitment, entropy_source: source, entropy }) {
  const rows = [["Commitment", commitment], ["Public value", source], ["It came out as", entropy]].filter(([, value]) => value);
  return panel("Who chose the deals?",
    h("p", { class: "muted" }, source
      ? "Nobody, if players had this commitment before the public value was known."
      : "The commitment fixes the deals before play. With no public value, it cannot show that they were random."),
    h("dl", { class: "rules" }, rows.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)])));
}

/**
 * @param {Client} client
 * @param {Schemas["DealSet"]} set
 * @param {() => void} reload
 */
function valuePanel(client, set, reload) {
  /** @param {{value: string}} values */
  const add = ({ value }) => client.addDealSetEntropy(set.id, value.trim()).then(reload);
  return panel("Add the public value", form({}, add,
    h("p", {}, "First give the players the commitment below. Tables can be seated once the value is in."),
    field(set.entropy_source, h("input", { name: "value", required: true }), "You can add it only once."),
    h("button", { class: "primary" }, "Add it")));
}

/**
 * @param {Client} client
 * @param {string} setId
 */
async function tablesOf(client, setId) {
  const query = { deal_set: setId, limit: GAMES_A_PAGE };
  let page = await client.games(query);
  const games = page.games;
  while (page.next) {
    page = await client.games({ ...query, after: page.next });
    games.push(...page.games);
  }
  return games;
}

/**
 * @param {Screen} screen
 * @param {HTMLElement} body
 * @param {Schemas["DealSet"]} set
 * @param {boolean} mayOrganise
 */
async function watchTables({ api: { client }, signal, reload }, body, set, mayOrganise) {
  const list = h("ol", { class: "tables" });
  const state = h("p", { role: "status", tabindex: -1 });
  const close = button("Close the event", oneAtATime(async () => {
    if (confirm("Close the event? No more tables can be seated, and everyone sees the boards.")) await client.closeDealSet(set.id).then(reload);
  }), { class: "primary" });
  /** @type {Game[]} */
  let games = [];
  /** @type {Map<string, ReturnType<typeof tableItem>>} Each is made once, so that it keeps its links and the focus. */
  const items = new Map();

  /** The button that had it may have gone with its table. */
  function keepFocus() {
    const had = document.activeElement;
    if (had === document.body || had === state || had?.closest("[hidden]")) (close.disabled ? state : close).focus({ preventScroll: true });
  }

  async function refresh() {
    games = await tablesOf(client, set.id);
    for (const game of games) {
      const item = items.get(game.id) ?? tableItem(game, items.size + 1, mayOrganise ? client : null, refresh);
      if (!items.has(game.id)) list.append(item.element);
      items.set(game.id, item);
      item.update(game);
    }
    const finished = games.filter((game) => game.result).length;
    state.textContent = games.length ? `${finished} of ${games.length} tables have finished.` : "No table is seated yet. It takes two or more to compare.";
    close.disabled = !games.length || finished < games.length;
    keepFocus();
  }

  await refresh();
  show(body,
    panel("Tables", state, list, mayOrganise && [close, h("small", {}, "You can close it once every table has finished. Scores are kept out of sight until then.")]),
    mayOrganise && panel("Seat a table", seatingForm(client, set, () => games, refresh)));
  keepFocus();
  while (!signal.aborted) {
    await sleep(POLL_MS * Math.max(1, games.length / GAMES_A_PAGE));
    try {
      if ((await client.dealSet(set.id)).status === "closed") return reload();
      await refresh();
    } catch {
      state.textContent = "The server cannot be reached, so this may be out of date.";
    }
  }
}

/**
 * @param {Game} seated
 * @param {number} number
 * @param {Client | null} organiser
 * @param {() => Promise<void>} refresh
 */
function tableItem(seated, number, organiser, refresh) {
  const { first_board: first = 1, boards = 0 } = seated.deal_set ?? {};
  const ownSeat = memory.seatIn(seated.id)?.seat;
  /** @param {string} name */
  const send = (name) => organiser?.command(seated.id, name).then(refresh);
  const start = button("Start", oneAtATime(() => send("start")), { "aria-label": `Start table ${number}` });
  const callOff = button("Call off", () => confirm(`Call off table ${number}? Its unfinished boards count for nobody.`) && send("void"), { "aria-label": `Call off table ${number}` });
  const friends = seated.seats.filter(({ seat, bot }) => !bot && seat !== ownSeat);
  const controls = h("div", {},
    organiser && h("ul", { class: "in-progress" }, friends.map((seat) => h("li", {}, h("span", {}, seatName(seat)), invitation(seated, seat.seat, organiser)))),
    h("div", { class: "row" }, ownSeat != null && h("a", { class: "button primary", href: `#/play/${seated.id}` }, "Go to my seat"), organiser && [start, callOff]));
  const progress = h("progress", { max: boards, "aria-label": `Boards finished at table ${number}` });
  const words = h("small");

  /** @param {Game} game */
  function update({ status, hand, result }) {
    const isWhole = result?.reason === "max_hands";
    progress.value = isWhole ? boards : (hand ?? 1) - 1;
    const going = status === "waiting" ? "Not started" : `${status === "paused" ? "Paused" : "Playing"} on board ${first + (hand ?? 1) - 1}`;
    words.textContent = `${boards === 1 ? `Board ${first}` : `Boards ${first} to ${first + boards - 1}`} · ${isWhole ? "Finished" : result ? `Ended early (${result.reason})` : going}`;
    start.hidden = status !== "waiting";
    controls.hidden = Boolean(result);
  }
  return { update, element: h("li", {}, h("b", {}, `Table ${number}: `), sideNames(seated).join(" against "), progress, words, controls) };
}

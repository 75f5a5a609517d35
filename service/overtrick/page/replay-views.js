// @ts-check
// Whose cards a replay shows. A key can see a live game's, but only someone who asks, and is warned, should.

import { Problem } from "./client/index.js";
import { button, h } from "./dom.js";
import * as memory from "./memory.js";
import { seatName } from "./words.js";

/** @import { Client, Game } from "./client/index.js" */

/**
 * A view is a seat's number, "all", or "" for a spectator's.
 * @typedef {object} Views
 * @property {string[]} offered Those that the credential may have.
 * @property {string} seenAs
 * @property {string | null} asked The one that the address names.
 * @property {string} own That of this browser's seat.
 * @property {boolean} isGuarded Other seats' cards are still secret, and nobody has asked to see them.
 */

/**
 * @param {Client} client
 * @param {Game} game
 * @param {string | null} asked
 * @returns {Promise<Views>}
 */
export async function viewsOf(client, game, asked) {
  /** @param {unknown} error */
  const unlessForbidden = (error) => (error instanceof Problem && error.status === 403 ? null : Promise.reject(error));
  const tokens = String(game.you?.seat ?? "");
  if (!(await client.game(game.id, { seenAs: "all" }).catch(unlessForbidden))) {
    return { offered: [tokens], seenAs: tokens, asked, own: tokens, isGuarded: false };
  }
  const offered = ["all", ...game.seats.map(({ seat }) => String(seat)), ...(tokens ? [] : [""])];
  const isSecret = !game.result || (await isInOpenSet(client, game));
  const isGuarded = isSecret && !memory.wasWarned(game.id);
  const own = tokens || ownSeat(game);
  const allowed = isGuarded ? [own, ""] : offered;
  const usual = isSecret ? own : "all";
  return { offered, seenAs: asked !== null && allowed.includes(asked) ? asked : usual, asked, own, isGuarded };
}

/**
 * @param {Client} client
 * @param {Game} game
 */
export const isInOpenSet = async (client, game) => game.deal_set !== null && (await client.dealSet(game.deal_set.id)).status === "open";

/**
 * In place of another table of an open event, where even a bid says much about a board.
 * @param {Game} game
 * @param {() => void} reload
 */
export const otherTableWarning = (game, reload) =>
  h("div", { class: "narrow" }, h("h1", {}, "Another table"), warning(game, "Other tables may have yet to play these same cards.", reload));

/**
 * A seat that has gone to a substitute is no longer this browser's.
 * @param {Game} game
 */
function ownSeat(game) {
  const seat = memory.seatIn(game.id)?.seat;
  const { player = game.seats[seat]?.player } = memory.savedFor(game.id, seat);
  return seat != null && player === game.seats[seat].player ? String(seat) : "";
}

/**
 * @param {string} view
 * @param {Views} views
 * @param {Game} game With the players of the moment on screen.
 */
export function viewName(view, views, game) {
  if (view === "all") return "All cards open";
  if (view === "") return "As a spectator";
  return views.offered.length === 1 ? "As you saw it" : `As ${seatName(game.seats[Number(view)])} saw it`;
}

/**
 * Why the view on screen is not the one that was asked for.
 * @param {Views} views
 * @param {Game} game
 * @param {() => void} reload
 */
export function viewNotice(views, game, reload) {
  const { asked, seenAs, offered } = views;
  if (!asked || asked === seenAs) return null;
  const seeing = `You are seeing the game a${viewName(seenAs, views, game).slice(1)}.`;
  if (offered.includes(asked)) return warning(game, `${seeing} The view that you asked for shows hidden cards.`, reload);
  return h("p", { class: "fault-note", role: "alert" }, `This link is for a view of the cards that you may not have. ${seenAs === "all" ? "" : seeing}`);
}

/**
 * @param {Game} game
 * @param {string} text
 * @param {() => void} reload
 */
function warning(game, text, reload) {
  const showAnyway = () => {
    memory.keepWarned(game.id);
    reload();
  };
  return h("section", { class: "banner doubt", role: "alert" },
    h("h2", {}, game.deal_set ? "This event is still open" : "This game is still being played"),
    h("p", {}, text, " To look is cheating if you are playing, or if you tell anyone who is."),
    button("Show the hidden cards anyway", showAnyway));
}

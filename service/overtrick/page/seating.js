// Around a seat's play: finding its token, starting the table, and checking the game afterwards.

import { connect, randomText } from "./api.js";
import { alertWith, button, download, h, oneAtATime, panel } from "./dom.js";
import { invitation } from "./invitations.js";
import * as memory from "./memory.js";
import { seatName } from "./words.js";

/** A client for this browser's seat. A key that may play replaces a token that is lost or expired. */
export async function clientFor(id, platform, signal) {
  const { seat, token } = memory.seatIn(id) ?? {};
  const ownClient = () => connect(memory.seatIn(id).token, signal);
  try {
    if (token) return await ownClient().get("me").then(ownClient);
  } catch (error) {
    if (error.status !== 401 || !memory.key()) throw error;
  }
  if (seat == null) return platform;
  const { player } = memory.savedFor(id, seat);
  if (player && player !== (await platform.get(`games/${id}`)).seats[seat].player) {
    alertWith(`A substitute has taken the seat of ${player}.`);
    return platform;
  }
  return takeSeat(id, seat, platform).then(ownClient, (error) => (error.status === 403 ? platform : Promise.reject(error)));
}

export async function takeSeat(id, seat, platform) {
  memory.keepSeat(id, seat, (await platform.post(`games/${id}/tokens`, { seat })).token);
}

/** The seats that have opened the table, which each shows by adding entropy. */
const arrived = (events) => events.filter(({ type }) => type === "entropy_added").map(({ data }) => data.seat);

/** Saves the commitment, and only then adds entropy, so that nobody can have chosen the deals. */
export async function keepEvidence(api, game, events) {
  const seat = game.you?.seat;
  if (seat != null && game.deal_set) memory.save(game.id, seat, { deal_set: game.deal_set.id });
  if (seat == null || game.result) return;
  const saved = memory.savedFor(game.id, seat);
  const seen = `${game.seq}:${game.hash}`;
  memory.save(game.id, seat, { commitment: saved.commitment ?? game.commitment, seat, player: game.seats[seat].player, seen });
  if (game.status === "waiting" && !game.deal_set && !arrived(events).includes(seat)) {
    const value = randomText();
    // The game may start first, or another tab add its own.
    await api.post(`games/${game.id}/entropy`, { value }).then(
      () => memory.save(game.id, seat, { entropy: value }),
      (error) => error.status === 409 || Promise.reject(error));
  }
}

/** For the host: a link for each other person, and a seat for someone who has none. */
export function hostPanel(game, events, platform, reload, invitations) {
  const mayInvite = (seat) => memory.key() || (game.you?.seat === game.host_seat && memory.invitation(game.id, seat));
  const others = game.seats.filter(({ seat, bot }) => !bot && seat !== game.you?.seat && mayInvite(seat));
  const row = ({ seat }) => {
    // Made once for each player, so that a link which is being copied stays.
    const sitter = `${seat} ${game.seats[seat].player}`;
    if (!invitations.has(sitter)) invitations.set(sitter, invitation(game, seat, memory.key() ? platform.client : null));
    const [invite, shown] = invitations.get(sitter);
    const isMeant = () => confirm(`This shows you the cards of ${seatName(game.seats[seat])}, and lets you play them. Sit there?`);
    const sit = oneAtATime(() => isMeant() && takeSeat(game.id, seat, platform).then(reload));
    const isAwaited = game.status === "waiting" && !game.deal_set && !arrived(events).includes(seat);
    invite.toggleAttribute("data-next", isAwaited);
    const presence = game.status === "waiting" && !game.deal_set && h("small", {}, isAwaited ? "Not here yet" : "At the table");
    return h("li", {}, h("span", {}, seatName(game.seats[seat]), presence), invite, !game.you && button("Sit here", sit), shown);
  };
  return others.length > 0 && panel("Players", h("ul", { class: "in-progress" }, others.map(row)));
}

/** What the host's panel shows of who has come. */
export const othersArrived = (game, events) => arrived(events).filter((seat) => seat !== game.you?.seat);

export function checkPanel(game, api) {
  async function evidence() {
    const keys = await (await fetch(".well-known/jwks.json", { cache: "no-cache" })).json();
    const set = game.deal_set && (await api.client.dealSet(game.deal_set.id));
    if (set?.status === "open") throw new Error("The deals stay secret until the organiser closes the event. Check the game then.");
    return { ...(await api.get(`games/${game.id}/bundle`)), keys, ...(set && { closed_set: set }), saved: memory.savedFor(game.id, game.you.seat) };
  }
  const check = oneAtATime(async () => {
    sessionStorage.setItem("to-verify", JSON.stringify(await evidence()));
    location.href = "verify";
  });
  return game.you && !game.scripted && panel("Was it fair?",
    h("p", { class: "muted" }, "Check the deals and the signed result against what this browser saved during play."),
    h("div", { class: "actions" }, button("Check this game", check),
      button("Save the evidence", async () => download(`overtrick-${game.id}.json`, await evidence()))));
}

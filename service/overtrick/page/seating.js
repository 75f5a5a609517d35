// Around a seat's play: finding its token, starting the table, and checking the game afterwards.

import { connect, randomText } from "./api.js";
import { alertWith, button, download, h, oneAtATime, panel } from "./dom.js";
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
  if (seat == null || game.result) return;
  const saved = memory.savedFor(game.id, seat);
  const seen = `${game.seq}:${game.hash}`;
  memory.save(game.id, seat, { commitment: saved.commitment ?? game.commitment, seat, player: game.seats[seat].player, seen });
  if (game.status === "waiting" && !arrived(events).includes(seat)) {
    const value = randomText();
    // The game may start first, or another tab add its own.
    await api.post(`games/${game.id}/entropy`, { value }).then(
      () => memory.save(game.id, seat, { entropy: value }),
      (error) => error.status === 409 || Promise.reject(error));
  }
}

/** For whoever has the key: a link for each other person, and a seat for someone who has none. */
export function hostPanel(game, events, platform, reload) {
  const others = game.seats.filter(({ seat, bot }) => !bot && seat !== game.you?.seat);
  const row = ({ seat }) => {
    const link = h("input", { readonly: true, hidden: true, "aria-label": `Invitation for ${seatName(game.seats[seat])}` });
    const invite = oneAtATime(async () => {
      link.value ||= `${location.href.split("#")[0]}#key=${(await platform.post(`games/${game.id}/tokens`, { seat })).token}`;
      link.hidden = false;
      link.select();
      await navigator.clipboard?.writeText(link.value).then(() => alertWith("The invitation is copied. Whoever has it can play that seat."), () => {});
    });
    const sit = oneAtATime(() => takeSeat(game.id, seat, platform).then(reload));
    const presence = game.status === "waiting" && h("small", {}, arrived(events).includes(seat) ? "At the table" : "Not here yet");
    return h("li", {}, h("span", {}, seatName(game.seats[seat]), presence), button("Invitation link", invite), !game.you && button("Sit here", sit), link);
  };
  return others.length > 0 && panel("Players", h("ul", { class: "in-progress" }, others.map(row)));
}

export function checkPanel(game, api) {
  async function evidence() {
    const keys = await (await fetch(".well-known/jwks.json", { cache: "no-cache" })).json();
    return { ...(await api.get(`games/${game.id}/bundle`)), keys, saved: memory.savedFor(game.id, game.you.seat) };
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

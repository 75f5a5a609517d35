// Signs in, and chooses the screen from the URL's fragment.

import { Problem, Unreachable, connect } from "./api.js";
import { auditScreen } from "./audit.js";
import { alertWith, button, field, form, h, panel, reporting, show, showConnected } from "./dom.js";
import { duplicateEventScreen } from "./duplicate-event.js";
import { duplicateListScreen } from "./duplicate-list.js";
import { gamesScreen } from "./games.js";
import { gamesInProgress } from "./in-progress.js";
import * as memory from "./memory.js";
import { newGameScreen } from "./new-game.js";
import { playScreen } from "./play.js";
import { replayScreen } from "./replay.js";
import { problemText } from "./words.js";

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let leaving = new AbortController();

/** A key stays on the screen that was asked for, and a token goes to its table. */
async function accept(credential) {
  const me = await connect(credential, leaving.signal).get("me");
  if (me.kind === "key") return memory.keepKey(credential);
  const held = memory.seatIn(me.game);
  const isSeated = held?.token && held.seat !== null && held.seat !== me.seat &&
    await connect(held.token, leaving.signal).get("me").catch((error) => (error.status === 401 ? null : Promise.reject(error)));
  const isOwnInvitation = held?.seat !== me.seat && memory.invitation(me.game, me.seat);
  if (isSeated || isOwnInvitation) offerOtherSeat(me, credential, isSeated);
  else memory.keepSeat(me.game, me.seat, credential);
  if (!location.hash.includes(me.game)) history.replaceState(null, "", `#/play/${me.game}`);
}

/** A host who tries a friend's link must not lose its own seat, or see the friend's cards by accident. */
function offerOtherSeat({ game, seat }, token, isSeated) {
  const take = () => {
    memory.keepSeat(game, seat, token);
    route();
  };
  alertWith(`That invitation is for someone else${isSeated ? ", so you have kept your own seat" : ", and would show you their cards"}. `,
    button(seat === null ? "Watch in this tab" : `Play seat ${seat} in this tab`, take));
}

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  alertWith("");
  showConnected(true);
  show(main, h("p", { class: "muted" }, "Loading…"));
  try {
    if (location.hash.startsWith("#key=")) {
      const credential = location.hash.slice("#key=".length);
      history.replaceState(null, "", "#/play");
      await accept(credential);
    }
    await showScreen(signal);
  } catch (error) {
    if (signal.aborted) return;
    showConnected(true);
    if (error.status === 401) {
      alertWith(problemText(error));
      return signIn(signal);
    }
    if (error instanceof Unreachable) addEventListener("online", route, { signal });
    show(main, h("section", { class: "banner bad narrow" }, h("h2", {}, "This cannot be shown"),
      h("p", { role: "alert" }, problemText(error)), button("Try again", route)));
  }
}

async function showScreen(signal) {
  const [path, query] = location.hash.slice(2).split("?");
  const [name, game] = (path || "play").split("/");
  const id = game && encodeURIComponent(game);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  document.body.className = name === "play" && id ? "at-table" : "";
  const [key, token] = [memory.key(), id && (name === "duplicate" ? memory.tokenForSet(id) : memory.seatIn(id)?.token)];
  signOut.hidden = !key && !memory.seatedGames().some((each) => memory.seatIn(each).token);
  if (!key && !token) return signIn(signal);

  const screens = {
    play: id ? playScreen : newGameScreen, games: id ? replayScreen : gamesScreen, audit: auditScreen,
    duplicate: id ? duplicateEventScreen : duplicateListScreen,
  };
  const screen = Object.hasOwn(screens, name) ? screens[name] : newGameScreen;
  try {
    await screen({ main, api: connect(key ?? token, signal), signal, id, query: new URLSearchParams(query), reload: route });
  } catch (error) {
    if (error.status !== 401) throw error;
    if (!key) throw new Problem(401, { detail: "Your seat's token no longer works. It has expired, or a substitute has the seat." });
    // Either the key or the seat's token has stopped working, and the other may still be good.
    await connect(key, signal).get("me").catch((refusal) => (refusal.status === 401 ? memory.forgetKey() : Promise.reject(refusal)));
    if (!token) throw error;
    await showScreen(signal);
  }
}

async function signIn(signal) {
  const input = h("input", { name: "credential", type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const enter = async ({ credential }) => {
    await accept(credential.trim().replace(/^.*#key=/, ""));
    const offer = [...document.querySelector("#alert:has(button)")?.childNodes ?? []];
    route();
    alertWith(offer);
  };
  show(main, h("div", { class: "narrow" },
    h("h1", {}, "A referee for Spades"),
    h("p", { class: "muted" }, "Play, replay any game move by move, or check a hand history."),
    gamesInProgress(signal),
    panel("Sign in", form({}, enter,
      field("API key or game token", input, "A key stays in this tab. A local server prints a link that signs you in."),
      h("button", { class: "primary" }, "Continue")))));
  input.focus();
}

signOut.addEventListener("click", () => {
  memory.signOut();
  route();
});
addEventListener("hashchange", reporting(route));
reporting(route)();

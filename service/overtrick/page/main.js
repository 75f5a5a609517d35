// Chooses the screen from the URL's fragment, and holds the credential for this tab.

import { connect } from "./api.js";
import { auditScreen } from "./audit.js";
import { alertWith, field, form, h, panel, reporting, show } from "./dom.js";
import { gamesScreen } from "./games.js";
import { newGameScreen } from "./new-game.js";
import { playScreen } from "./play.js";
import { replayScreen } from "./replay.js";

const main = document.querySelector("main");
const signOut = document.querySelector("#sign-out");
let leaving = new AbortController();

async function route() {
  if (location.hash.startsWith("#key=")) {
    sessionStorage.setItem("credential", location.hash.slice("#key=".length));
    history.replaceState(null, "", "#/play");
  }
  leaving.abort();
  leaving = new AbortController();
  alertWith("");

  const [path, query] = location.hash.slice(2).split("?");
  const [name, id] = (path || "play").split("/");
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  const credential = sessionStorage.getItem("credential");
  signOut.hidden = !credential;
  if (!credential) return signIn();

  const screens = {
    play: id ? playScreen : newGameScreen,
    games: id ? replayScreen : gamesScreen,
    audit: auditScreen,
  };
  const { signal } = leaving;
  const api = connect(credential, signal);
  show(main, h("p", { class: "muted" }, "Loading…"));
  try {
    const screen = Object.hasOwn(screens, name) ? screens[name] : newGameScreen;
    await screen({ main, api, signal, id: encodeURIComponent(id), query: new URLSearchParams(query) });
  } catch (error) {
    if (error.status !== 401) throw error;
    sessionStorage.clear();
    signOut.hidden = true;
    signIn();
    alertWith("That key or token is not valid, or has expired.");
  }
}

function signIn() {
  const input = h("input", { name: "credential", type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });
  const remember = ({ credential }) => {
    sessionStorage.setItem("credential", credential.trim());
    return route();
  };
  show(main, h("div", { class: "narrow" },
    h("h1", {}, "A referee for Spades"),
    h("p", { class: "muted" }, "Replay any game move by move, check a hand history, or play against bots."),
    panel("Sign in", form({}, remember,
      field("API key or game token", input, "It stays in this tab. A local server prints a link that signs you in."),
      h("button", { class: "primary" }, "Continue")))));
}

signOut.addEventListener("click", () => {
  sessionStorage.clear();
  reporting(route)();
});
addEventListener("hashchange", reporting(route));
reporting(route)();

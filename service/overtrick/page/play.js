// The reference client: one seat, with only that seat's token. It reads the game, offers what
// `you.legal` lists, sends the choice with the game's `turn`, and reads again on each event.

import { connect } from "./api.js";
import { alertWith, button, h, panel, show } from "./dom.js";
import { scoreSheet, standings } from "./sheet.js";
import { card, cardTable } from "./table.js";
import { bidName, resultText, seatName, sideNames, title } from "./words.js";

export async function playScreen({ main, id, signal }) {
  const api = connect(sessionStorage.getItem(`token:${id}`) ?? sessionStorage.getItem("credential"), signal);
  const [felt, scores, sheet] = [h("div"), h("div"), h("div")];
  const [actions, lastTrick] = [h("div", { class: "actions" }), h("p", { class: "last-trick muted" })];
  const status = h("p", { class: "status", role: "status" });
  let game = await api.get(`games/${id}`);
  let picked = [];

  function update(latest) {
    // An answer and a read can cross, so only a later state replaces the one in hand.
    if (latest.seq <= game.seq) return;
    game = latest;
    draw();
  }

  async function send(route, body) {
    alertWith("");
    try {
      // A look may come at any time in the bidding, so it names no turn.
      const turn = route === "looks" ? undefined : game.turn;
      picked = [];
      update((await api.post(`games/${id}/${route}`, { ...body, turn })).game);
    } catch (error) {
      if (error.code !== "stale-turn") throw error;
    }
  }

  function pick(name) {
    if (!game.you.legal.pass) return send("plays", { card: name });
    picked = picked.includes(name) ? picked.filter((other) => other !== name) : [...picked, name];
    draw(`[data-card="${name}"]`);
  }

  function choices({ bids, draw, look, blind_nil, pass }) {
    return [
      bids.map((tricks) => {
        const name = bidName(tricks, false, game.rules.zero_bid);
        return button(title(name), () => send("bids", { tricks }), { "aria-label": `Bid ${name}` });
      }),
      draw && [button("Keep it", () => send("draws", { keep: true })), button("Take the next", () => send("draws", { keep: false }))],
      look && button("Look at my cards", () => send("looks", {})),
      blind_nil && button("Bid blind nil", () => send("bids", { tricks: 0, blind: true })),
      pass > 0 && button(`Pass ${pass}`, () => send("passes", { cards: picked }), { disabled: picked.length !== pass }),
    ];
  }

  function prompt() {
    if (game.result) return resultText(game.result, sideNames(game));
    if (game.status !== "active") return `The game is ${game.status}.`;
    if (game.to_act !== game.you?.seat) return `Waiting for ${seatName(game.seats[game.to_act])}…`;
    const asks = { drawing: "Keep this card, or take the next?", bidding: "Your bid.", passing: "Choose cards to pass." };
    return asks[game.phase] ?? "Your play.";
  }

  function draw(focus = ".felt button, .actions button") {
    show(felt, cardTable(game, { onpick: pick, picked }));
    show(actions, game.you && choices(game.you.legal), game.result && h("a", { class: "button", href: "#/play" }, "Play again"));
    show(scores, standings(sideNames(game), game.sides.map((side) => side.score), game.sides.map((side) => side.bags)));
    const last = game.trick.length > 0 && game.last_trick;
    show(lastTrick, last && ["Last trick", last.plays.map((play) => card(play.card, [play.seat === last.winner && "winner"]))]);
    status.textContent = prompt();
    // Drawing replaces the focused button, which would send a keyboard back to the page's top.
    if (document.activeElement === document.body) main.querySelector(focus)?.focus({ preventScroll: true });
  }

  const drawSheet = async () => show(sheet, scoreSheet((await api.get(`games/${id}/scores`)).hands, sideNames(game)));

  show(main, h("div", { class: "heading" },
    h("h1", {}, `${title(game.variant)} to ${game.rules.target}`), h("a", { href: `#/games/${id}?as=${game.you?.seat ?? ""}` }, "Replay this game")),
  h("div", { class: "columns" }, h("div", {}, felt, status, actions, lastTrick), h("div", {}, scores, panel("Score sheet", sheet))));
  draw();
  const opened = game.seq;
  await drawSheet();
  for await (const events of api.follow(id, opened)) {
    update(await api.get(`games/${id}`));
    if (events.some((event) => event.type === "hand_scored")) await drawSheet();
  }
}

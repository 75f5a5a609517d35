// The reference client: one seat, with only that seat's token. It draws each view that the stream
// pushes, offers what `you.legal` lists, and sends the choice with the game's `turn`.

import { serverNow, sleep } from "./api.js";
import { alertWith, button, h, oneAtATime, panel, show, showConnected } from "./dom.js";
import * as memory from "./memory.js";
import { momentsBetween } from "./pacing.js";
import { rulesList } from "./rules.js";
import { checkPanel, clientFor, hostPanel, keepEvidence } from "./seating.js";
import { sheetOf, standingsOf } from "./sheet.js";
import { card, cardTable, newCards } from "./table.js";
import { bidName, eventText, incidentText, isIncident, seatName, sideNames, signed, title } from "./words.js";

export async function playScreen({ main, api: platform, id, signal, reload }) {
  const api = await clientFor(id, platform, signal);
  const variants = await api.get("variants");
  const [heading, felt, scores, sheet, side, rules] = [h("h1"), h("div"), h("div", { class: "scores" }), h("div"), h("div"), h("div")];
  const [actions, seatActions] = [h("div", { class: "actions" }), h("div", { class: "actions" })];
  const [lastTrick, notice] = [h("p", { class: "last-trick muted" }), h("p", { class: "notice", "aria-live": "polite" })];
  const [status, timer] = [h("span", { role: "status", tabindex: -1 }), h("span", { class: "timer", role: "timer" })];
  const log = [];
  let game, sentAt, picked = [];

  /** One move for each view, however often its button is pressed. */
  async function move(route, body) {
    if (sentAt === game.seq) return;
    sentAt = game.seq;
    alertWith("");
    try {
      // A look may come at any time in the bidding, so it names no turn.
      await api.post(`games/${id}/${route}`, { ...body, turn: route === "looks" ? undefined : game.turn });
      picked = [];
    } catch (error) {
      sentAt = null;
      if (error.code !== "stale-turn") throw error;
    }
  }

  function pick(name) {
    if (!game.you.legal.pass) return move("plays", { card: name });
    picked = picked.includes(name) ? picked.filter((other) => other !== name) : [...picked, name];
    draw(game);
    felt.querySelector(`[data-card="${name}"]`).focus();
  }

  function choices({ bids, blind_bids, draw, look, blind_nil, pass, claim, redeal }) {
    const bid = (blind) => (tricks) => {
      const name = bidName(tricks, blind, game.rules);
      return button(title(name), () => move("bids", { tricks, blind }), { "aria-label": `Bid ${name}` });
    };
    return [
      bids.map(bid(false)),
      draw && [button("Keep it", () => move("draws", { keep: true })), button("Take the next", () => move("draws", { keep: false }))],
      look && button("Look at my cards", () => move("looks")),
      [...(blind_nil ? [0] : []), ...blind_bids].map(bid(true)),
      pass > 0 && button(`Pass ${pass}`, () => move("passes", { cards: picked }), { disabled: picked.length !== pass }),
      claim && button("Claim the rest", () => move("claims")),
      redeal && button("Call a redeal", () => move("redeals")),
    ];
  }

  function prompt() {
    if (game.result) return eventText(log.at(-1), game);
    if (game.status !== "active") return game.status === "paused" ? "The game is paused." : "The game has not started.";
    if (game.to_act !== game.you?.seat) return `Waiting for ${seatName(game.seats[game.to_act])}…`;
    const bidding = game.seats[game.to_act].hint ? "Your hint for your partner." : game.rules.bid_by === "side" ? "Your side's contract." : "Your bid.";
    return { drawing: "Keep this card, or take the next?", bidding, passing: "Choose cards to pass." }[game.phase] ?? "Your play.";
  }

  /** The last hand's result stays in the middle of the table until the next hand's first card. */
  function handResult(view, past) {
    const { type, data } = past.findLast((event) => ["hand_scored", "card_played", "card_drawn"].includes(event.type)) ?? {};
    return type === "hand_scored" && !view.you?.drawn && [h("b", {}, `Hand ${data.hand}`), data.sides.map((scored, index) =>
      h("p", {}, h("span", {}, sideNames(view)[index]), h("b", {}, signed(scored.points))))];
  }

  function draw(view, past = log, text = prompt()) {
    const hadFocus = document.activeElement === document.body || actions.contains(document.activeElement) || felt.contains(document.activeElement);
    const incident = past.findLast((event) => isIncident(event) && event.type !== "game_ended");
    // Claimed tricks are written with their claim, so they do not age it.
    const isRecent = incident && past.slice(incident.seq).filter(({ type, at }) => type === "trick_won" && at !== incident.at).length < 2;
    const last = (view.trick.length > 0 || view.result) && view.last_trick;
    heading.textContent = `${title(view.variant)} to ${view.rules.target}${view.hand ? ` · Hand ${view.hand}` : ""}`;
    show(felt, cardTable(view, { onpick: pick, picked, fresh: newCards(past), middle: handResult(view, past) }));
    show(actions, view.you && choices(view.you.legal), view.result && memory.key() && h("a", { class: "button", href: "#/play" }, "Play again"),
      view.status === "waiting" && memory.key() && button("Start the game", start, { class: "primary" }));
    show(scores, standingsOf(view));
    show(sheet, sheetOf(view, past));
    show(notice, isRecent && incidentText(incident, view));
    show(lastTrick, last && [h("span", {}, `Last trick, to ${seatName(view.seats[last.winner])}`), last.plays.map((play) => card(play.card, [play.seat === last.winner && "winner"]))]);
    status.textContent = text;
    tick(view);
    // Never onto a choice: the key that made the last move would make this one too.
    if (hadFocus) status.focus({ preventScroll: true });
  }

  let clocked;
  function tick(view = clocked) {
    const { deadline, clock, to_act } = (clocked = view) ?? {};
    const left = Math.max(0, Math.ceil((Date.parse(deadline) - serverNow()) / 1000));
    const bank = deadline ? Math.min(left, Math.round(clock.banks_ms[to_act] / 1000)) : 0;
    timer.textContent = !deadline ? "" : bank === 0 ? `${left} s` : left > bank ? `${left - bank} s + ${bank} s in the bank` : `${bank} s in the bank`;
    timer.classList.toggle("short", left <= 5);
  }

  function drawSeat() {
    const { you, seats_may, result } = game;
    const isBot = you && game.seats[you.seat].bot;
    const control = (bot) => oneAtATime(() => api.put(`games/${id}/seats/${you.seat}/controller`, { bot }));
    const forfeit = () => confirm("Forfeit the game? Your side loses.") && api.post(`games/${id}/forfeit`);
    // With no choices to offer, their room goes to the button that takes the seat back.
    actions.hidden = isBot && ["active", "paused"].includes(game.status);
    show(seatActions, you && !result && [
      isBot ? seats_may.take_back && button("Take my seat back", control(null), { class: "primary" }) : seats_may.hand_over && button("Let a bot play", control("standard")),
      seats_may.forfeit && button("Forfeit", forfeit),
    ]);
    show(side, result ? checkPanel(game, api) : memory.key() && hostPanel(game, log, platform, reload));
    show(rules, rulesList(game, log[0].data, variants));
  }

  const start = oneAtATime(() => platform.post(`games/${id}/start`));
  const seating = (view) => JSON.stringify([view.status, view.status === "waiting" && view.seq, view.seats.map(({ player, bot }) => [player, bot])]);
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));

  for await (const { events, game: latest } of api.follow(id, null, showConnected)) {
    const before = game;
    if (!before) {
      show(main, h("div", { class: "heading" }, heading, h("a", { href: `#/games/${id}?as=${latest.you?.seat ?? ""}` }, "Replay")),
        h("div", { class: "columns playing" }, scores, h("div", {}, felt, h("p", { class: "status" }, status, timer), actions, notice, lastTrick, seatActions),
          h("div", {}, side, panel("Score sheet", sheet), panel("Rules", rules))));
    }
    log.push(...events);
    for (const moment of before ? momentsBetween(before, events, latest) : []) {
      draw(moment.game, log.slice(0, moment.event.seq), moment.text);
      await sleep(moment.ms);
    }
    if (signal.aborted) return;
    game = latest;
    picked = game.you?.legal.pass ? picked : [];
    draw(game);
    if (!before || seating(before) !== seating(game)) drawSeat();
    if (before?.status === "waiting" && game.status === "active") {
      alertWith("");
      scrollTo(0, 0);
    }
    await keepEvidence(api, game, log);
    // With only bots for company, there is nobody else to wait for.
    const isAlone = game.seats.every(({ seat, bot }) => bot || seat === game.you?.seat);
    if (!before && game.status === "waiting" && isAlone && memory.key()) await start();
  }
}

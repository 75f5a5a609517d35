// The reference client: one seat, with only that seat's token. It draws each view that the stream
// pushes, offers what `you.legal` lists, and sends the choice with the game's `turn`.

import { sleep } from "./api.js";
import { alertWith, button, h, oneAtATime, panel, show, showConnected } from "./dom.js";
import { endingPanel } from "./ending.js";
import { focusNext, keepingFocus, listenForKeys } from "./focus.js";
import * as memory from "./memory.js";
import { momentsBetween } from "./pacing.js";
import { isInOpenSet, otherTableWarning } from "./replay-views.js";
import { rulesList } from "./rules.js";
import { checkPanel, clientFor, hostPanel, keepEvidence, othersArrived } from "./seating.js";
import { sheetOf, standingsOf } from "./sheet.js";
import { Substitutes } from "./substitutes.js";
import { card, cardTable, newCards, trumpMark } from "./table.js";
import { bidName, cardName, incidentText, isIncident, seatName, sideNames, signed, title } from "./words.js";

export async function playScreen({ main, api: platform, id, signal, reload }) {
  const api = await clientFor(id, platform, signal);
  const [variants, first] = await Promise.all([api.get("variants"), api.get(`games/${id}`)]);
  if (!first.you && !memory.wasWarned(id) && (await isInOpenSet(api.client, first))) return show(main, otherTableWarning(first, reload));
  const [heading, felt, scores, sheet, side, rules] = [h("h1"), h("div"), h("div", { class: "scores" }), h("div"), h("div"), h("div")];
  const [actions, seatActions] = [h("div", { class: "actions choices" }), h("div", { class: "actions" })];
  const [lastTrick, notice] = [h("p", { class: "last-trick muted" }), h("p", { class: "notice", "aria-live": "polite" })];
  const [status, timer] = [h("span", { role: "status", tabindex: -1 }), h("span", { class: "timer", role: "timer" })];
  const [log, substitutes, invitations] = [[], new Substitutes(api.client), new Map()];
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
    const cards = game.seats[game.you.seat].cards.map((each) => felt.querySelector(`[data-card="${each}"]`));
    const from = felt.querySelector(`[data-card="${name}"]`);
    const free = cards.filter((each) => !picked.includes(each.dataset.card));
    (free.find((each) => each === from || each === from.nextSibling) ?? free.at(-1)).focus();
    draw(game);
  }

  async function hint() {
    const { seq } = game;
    const { command, body } = await api.client.suggestion(id);
    if (game.seq !== seq) return;
    const [text, choice] = {
      plays: () => [`play the ${cardName(body.card)}`, `[data-card="${body.card}"]`],
      bids: () => [`bid ${bidName(body.tricks, body.blind, game.rules)}`, `[aria-label="Bid ${bidName(body.tricks, body.blind, game.rules)}"]`],
      passes: () => [`pass the ${body.cards.map(cardName).join(" and the ")}`, `[data-card="${body.cards[0]}"]`],
      draws: () => [body.keep ? "keep it" : "take the next", `[data-move="${body.keep}"]`],
    }[command]?.() ?? [{ looks: "look at the cards", claims: "claim the rest", redeals: "call a redeal" }[command], `[data-move="${command}"]`];
    status.textContent = `The standard bot would ${text}.`;
    const suggested = main.querySelector(`button${choice}`);
    suggested?.classList.add("suggested");
    suggested?.focus({ preventScroll: true });
  }

  function choices({ bids, blind_bids, draw, look, blind_nil, pass, claim, redeal }) {
    const bid = (blind) => (tricks) => {
      const name = bidName(tricks, blind, game.rules);
      return button(title(name), () => move("bids", { tricks, blind }), { "aria-label": `Bid ${name}`, "data-risky": blind || tricks === 0 });
    };
    return [
      bids.map(bid(false)),
      draw && [button("Keep it", () => move("draws", { keep: true }), { "data-move": "true" }),
        button("Take the next", () => move("draws", { keep: false }), { "data-move": "false" })],
      look && button("Look at my cards", () => move("looks"), { "data-move": "looks" }),
      [...(blind_nil ? [0] : []), ...blind_bids].map(bid(true)),
      pass > 0 && button(`Pass ${pass}`, () => move("passes", { cards: picked }), { disabled: picked.length !== pass, "data-next": true }),
      claim && button("Claim the rest", () => move("claims"), { "data-move": "claims" }),
      redeal && button("Call a redeal", () => move("redeals"), { "data-move": "redeals", "data-risky": true }),
    ];
  }

  function prompt() {
    if (game.status === "paused") return "The game is paused.";
    if (game.status === "waiting") return `The game has not started. ${mayStart() ? "Start it when everyone is here." : "The host will start it."}`;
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

  let drawnTurn;
  function draw(view, past = log, text = prompt()) {
    const turn = `${view.turn} ${view.status} ${view.to_act}`;
    keepingFocus(main, () => drawTable(view, past, text), turn === drawnTurn);
    drawnTurn = turn;
  }

  function drawTable(view, past, text) {
    const incident = past.findLast((event) => isIncident(event) && event.type !== "game_ended");
    // Claimed tricks are written with their claim, so they do not age it.
    const isRecent = incident && past.slice(incident.seq).filter(({ type, at }) => type === "trick_won" && at !== incident.at).length < 2;
    const last = view.trick.length > 0 && view.last_trick;
    const { first_board, boards } = view.deal_set ?? {};
    heading.textContent = view.deal_set ? `Duplicate · Board ${first_board + (view.hand ?? 1) - 1} of ${first_board + boards - 1}`
      : `${title(view.variant)} to ${view.rules.target}${view.hand ? ` · Hand ${view.hand}` : ""}`;
    show(felt, cardTable(view, { onpick: pick, picked, fresh: newCards(past), middle: handResult(view, past) }));
    show(actions, view.you && choices(view.you.legal),
      view.suggestions && view.you && view.to_act === view.you.seat && button("Hint", oneAtATime(hint), { class: "hint", "data-risky": true }),
      view.status === "waiting" && mayStart() && button("Start the game", start, { class: "primary" }));
    show(scores, standingsOf(view));
    show(sheet, sheetOf(view, past, substitutes));
    show(notice, isRecent && incidentText(incident, substitutes.seatedAt(incident.seq)));
    show(lastTrick, last && [h("span", {}, `Last trick, to ${seatName(view.seats[last.winner])}`), last.plays.map((play) => card(play.card, [trumpMark(view, play.card), play.seat === last.winner && "winner"]))]);
    status.textContent = text;
    tick(view);
  }

  let clocked;
  function tick(view = clocked) {
    const { deadline, clock, to_act } = (clocked = view) ?? {};
    const left = Math.ceil(api.client.timeLeft({ deadline }) / 1000);
    const bank = deadline ? Math.min(left, Math.round(clock.banks_ms[to_act] / 1000)) : 0;
    timer.textContent = !deadline ? "" : bank === 0 ? `${left} s` : left > bank ? `${left - bank} s + ${bank} s in the bank` : `${bank} s in the bank`;
    timer.classList.toggle("short", left <= 5);
  }

  function drawSeat() {
    const { you, seats_may } = game;
    const isBot = you && game.seats[you.seat].bot;
    const control = (bot) => oneAtATime(() => api.put(`games/${id}/seats/${you.seat}/controller`, { bot }));
    const forfeit = () => (confirm("Forfeit the game? Your side loses.") ? api.post(`games/${id}/forfeit`) : focusNext(main));
    // With no choices to offer, their room goes to the button that takes the seat back.
    actions.hidden = isBot && ["active", "paused"].includes(game.status);
    show(seatActions, you && [
      isBot ? seats_may.take_back && button("Take my seat back", control(null), { class: "primary", "data-next": true }) : seats_may.hand_over && button("Let a bot play", control("standard")),
      seats_may.forfeit && button("Forfeit", forfeit),
    ]);
    show(side, hostPanel(game, log, platform, reload, invitations));
    // Until the start, the invitations matter more than the table.
    if (game.status === "waiting") felt.before(side);
    else sheet.parentNode.before(side);
  }

  function drawEnding() {
    show(sheet, sheetOf(game, log, substitutes));
    show(main, h("div", { class: "narrow" }, h("h1", { class: "unseen" }, "The game is over"), endingPanel(game, log.at(-1)),
      panel("Score sheet", sheet), checkPanel(game, api), panel("Rules", rules)));
    scrollTo(0, 0);
    focusNext(main);
  }

  const isHost = () => Boolean(game.you) && game.you.seat === game.host_seat;
  const mayStart = () => isHost() || Boolean(memory.key());
  const start = oneAtATime(() => (isHost() ? api : platform).post(`games/${id}/start`));
  const seating = (view) => JSON.stringify([view.status, othersArrived(view, log.slice(0, view.seq)), view.seats.map(({ player, bot }) => [player, bot])]);
  const ticking = setInterval(tick, 250);
  signal.addEventListener("abort", () => clearInterval(ticking));
  listenForKeys(main, signal);

  let [events, scored] = [[], null];
  for await (const update of api.follow(id, null, showConnected)) {
    const [before, latest] = [game, update.game];
    await substitutes.follow(update);
    events.push(...update.events);
    // The next deal follows at once, and it says how much time there is to show the score.
    if (latest.status === "active" && latest.to_act === null) {
      scored ??= latest;
      continue;
    }
    if (!before) {
      show(main, h("div", { class: "heading" }, heading, h("a", { href: `#/games/${id}?as=${latest.you?.seat ?? ""}` }, "Replay")),
        h("div", { class: "columns playing" }, scores, h("div", {}, felt, h("p", { class: "status" }, status, timer), actions, notice, lastTrick, seatActions),
          h("div", {}, side, panel("Score sheet", sheet), panel("Rules", rules))));
    }
    log.push(...events);
    const moments = before ? momentsBetween(before, events, scored, latest, api.client.serverNow()) : [];
    [events, scored] = [[], null];
    for (const moment of moments) {
      draw(moment.game, log.slice(0, moment.event.seq), moment.text);
      await sleep(moment.ms);
    }
    if (signal.aborted) return;
    game = latest;
    picked = game.you?.legal.pass ? picked : [];
    if (!before) show(rules, rulesList(game, log[0].data, variants));
    if (game.result) {
      await keepEvidence(api, game, log);
      return drawEnding();
    }
    if (!before || seating(before) !== seating(game)) drawSeat();
    draw(game);
    if (before?.status === "waiting" && game.status === "active") {
      alertWith("");
      scrollTo(0, 0);
    }
    await keepEvidence(api, game, log);
    // With only bots for company, there is nobody else to wait for.
    const isAlone = game.seats.every(({ seat, bot }) => bot || seat === game.you?.seat);
    if (!before && game.status === "waiting" && isAlone && mayStart()) await start();
  }
}

// Steps through a game. Each moment is the API's own answer for `?at=` and `?as=`.

import { sleep } from "./api.js";
import { alertWith, button, field, h, optionsOf, panel, reporting, select, show, showConnected } from "./dom.js";
import { badge } from "./games.js";
import { costNote, eventDetail, refusalText, timeoutNote, timeoutOf } from "./replay-notes.js";
import { rulesList } from "./rules.js";
import { charts, sheetOf, standingsOf } from "./sheet.js";
import { cardTable, newCards } from "./table.js";
import { bidName, clockTime, eventText, incidentText, isIncident, seatName, sideNames, title, withNames } from "./words.js";

const STEPS = { event: () => true, trick: (type) => type === "trick_won", hand: (type) => type === "hand_dealt" };
const KEYS = {
  ArrowLeft: ["event", -1], ArrowRight: ["event", 1],
  ",": ["trick", -1], ".": ["trick", 1], "[": ["hand", -1], "]": ["hand", 1],
};
const unlessForbidden = (error) => (error.status === 403 ? null : Promise.reject(error));

/** The views that the credential may have, as [as, name] pairs. */
async function viewsOf(api, game) {
  const own = String(game.you?.seat ?? "");
  if (!(await api.get(`games/${game.id}`, { as: "all" }).catch(unlessForbidden))) return [[own, own ? "As you saw it" : "As a spectator"]];
  const seats = game.seats.map((seat) => [String(seat.seat), `As ${seatName(seat)} saw it`]);
  return [["all", "All cards open"], ...seats, ...(own ? [] : [["", "As a spectator"]])];
}

export async function replayScreen({ main, api, id, query, signal, reload }) {
  let latest = await api.get(`games/${id}`);
  const [views, variants] = await Promise.all([viewsOf(api, latest), api.get("variants")]);
  const [seenAs, viewName] = views.find(([value]) => value === query.get("as")) ?? views[0];
  const isDenied = query.get("as") && query.get("as") !== seenAs;
  const [events, analyses, beforeSubstitutes] = [[], new Map(), []];
  /** The game with the players that it had at an event. */
  const seatedAt = (seq) => beforeSubstitutes.find((game) => game.seq >= seq) ?? latest;
  let [at, drawn, drawing, refusals] = [Number(query.get("at")), null, false, []];

  const [felt, scores, sheet, chart, rules, state] = [h("div"), h("div"), h("div"), h("div"), h("div"), h("span")];
  const [toHand, toTrick] = [0, 1].map(() => select({ onchange: ({ target }) => go(Number(target.value)) }, []));
  const jumps = h("div", { class: "jumps" }, field("Hand", toHand), field("Trick", toTrick));
  const [moves, incidents, estimates] = [h("ol", { class: "moves", tabindex: 0 }), h("ol", { class: "moves incidents" }), h("small")];
  const status = h("div", { class: "status", role: "status" });
  const slider = h("input", { type: "range", min: 1, "aria-label": "Event", oninput: () => go(Number(slider.value)) });
  const link = (view = seenAs) => `#/games/${id}?at=${at}&as=${view}`;
  const ofType = (type, first = 1, last = events.length) => events.slice(first - 1, last).filter((event) => event.type === type);

  async function go(seq) {
    at = Math.min(Math.max(1, Math.trunc(seq)), events.length);
    Object.assign(slider, { max: events.length, value: at });
    // While one moment loads, further steps only move the target.
    if (drawing) return;
    drawing = true;
    try {
      while (drawn?.seq !== at) await load(events[at - 1]).catch(waitForServer);
    } finally {
      drawing = false;
    }
    if (!isDenied) history.replaceState(null, "", link());
  }

  async function load(event) {
    const timeout = timeoutOf(event, events);
    const asOf = (seq) => api.get(`games/${id}`, { at: seq, as: seenAs });
    const [game, before] = await Promise.all([asOf(event.seq), timeout && asOf(timeout.seq - 1)]);
    showConnected(true);
    draw((drawn = game), timeout && timeoutNote(timeout, before));
  }

  function waitForServer(error) {
    if (![0, 503].includes(error.status)) throw error;
    showConnected(false);
  }

  function step(unit, direction) {
    const stops = events.filter((event) => STEPS[unit](event.type)).map((event) => event.seq);
    return go(direction > 0 ? stops.find((seq) => seq > at) ?? events.length : stops.findLast((seq) => seq < at) ?? 1);
  }

  /** The first and last seq of the hand on screen. */
  function span() {
    const deals = ofType("hand_dealt").map(({ seq }) => seq);
    return [deals.findLast((seq) => seq <= drawn.seq) ?? 1, (deals.find((seq) => seq > drawn.seq) ?? events.length + 1) - 1];
  }

  function draw(game, timedOut) {
    const [event, past, [first, last]] = [events[game.seq - 1], events.slice(0, game.seq), span()];
    const trick = game.trick.length ? (game.last_trick?.trick ?? 0) + 1 : game.last_trick?.trick;
    const legalBids = game.you?.legal.bids.map((tricks) => bidName(tricks, false, game.rules)) ?? [];
    show(felt, cardTable(game, { fresh: newCards(past) }));
    show(status, h("b", { class: "place" }, game.hand ? `Hand ${game.hand} · ${trick ? `trick ${trick}` : game.phase ?? "ended"}` : "Before the first deal"),
      h("strong", {}, eventText(event, game)), timedOut,
      h("small", {}, `Event ${game.seq} of ${events.length} · ${event.at.slice(0, 10)} · ${eventDetail(event)}`),
      game.deadline && h("small", {}, `The next move, ${seatName(game.seats[game.to_act])}'s, is due at ${clockTime(game.deadline)}`),
      legalBids.length > 0 && h("small", {}, `Legal bids: ${legalBids.join(", ")}`));
    slider.ariaValueText = `${game.seq}: ${eventText(event, game)}`;
    const tricks = ofType("trick_won", first, last);
    show(toHand, optionsOf(ofType("hand_dealt").map(({ seq, data }) => [seq, data.hand]), first));
    show(toTrick, optionsOf([[first, "Deal"], ...tricks.map(({ seq, data }) => [seq, data.trick])], tricks[trick - 1]?.seq));
    show(scores, standingsOf(game));
    show(sheet, sheetOf(game, past));
    show(chart, charts(ofType("hand_scored", 1, game.seq).map(({ data }) => data), sideNames(game)) ?? h("p", { class: "muted" }, "The chart begins with the first scored hand."));
    drawMoves();
    reporting(analyse)(game.hand);
  }

  const refused = (refusal, game = seatedAt(refusal.seq)) => [refusalText(refusal, game), h("small", {}, `${withNames(refusal.detail, game.seats.map(seatName))} ${clockTime(refusal.at)}`)];

  function drawMoves() {
    const [first, last] = span();
    const hadFocus = moves.contains(document.activeElement);
    const analysis = analyses.get(drawn.hand);
    // Another seat's better choice would show a card that this view hides.
    const costOf = (seq) => costNote(analysis?.moves.find((move) => move.seq === seq && ["all", String(move.seat)].includes(seenAs)), drawn.rules);
    show(moves, events.slice(first - 1, last).map((event) => [
      h("li", {}, button([eventText(event, seatedAt(event.seq)), h("small", {}, eventDetail(event)), costOf(event.seq)],
        () => go(event.seq), { "aria-current": event.seq === drawn.seq && "step", tabindex: -1 })),
      refusals.filter(({ seq }) => seq === event.seq).map((refusal) => h("li", { class: "refused" }, refused(refusal))),
    ]));
    show(estimates, analysis && "Costly moves are marked. These are estimates, from playing out deals that fit what the seat could see.");
    moves.scrollTop = moves.querySelector("[aria-current]").offsetTop - moves.clientHeight / 2;
    if (hadFocus) moves.focus({ preventScroll: true });
  }

  async function analyse(hand) {
    if (!hand || !latest.result || views.length === 1 || analyses.has(hand)) return;
    analyses.set(hand, null);
    await sleep(300); // Not for each hand that is only passed through.
    if (drawn.hand !== hand) return analyses.delete(hand);
    analyses.set(hand, await api.get(`games/${id}/hands/${hand}/analysis`).catch(() => null));
    drawMoves();
  }

  function drawIncidents() {
    const handAt = (seq) => ofType("hand_dealt", 1, seq).length || 1;
    const all = [
      ...events.filter(isIncident).map((event) => [event.seq, incidentText(event, seatedAt(event.seq))]),
      ...refusals.map((refusal) => [refusal.seq, refusalText(refusal, seatedAt(refusal.seq))]),
    ].sort(([one], [other]) => one - other);
    show(incidents, all.length ? all.map(([seq, text]) => h("li", {}, button([text, h("small", {}, `Hand ${handAt(seq)} · event ${seq}`)], () => go(seq))))
      : h("li", { class: "muted" }, "No timeout, refusal, handover or ruling."));
  }

  /** Refusals are not events, so no stream tells of them. */
  async function watchRefusals() {
    for (let hadEnded = false; !hadEnded && !signal.aborted; await sleep(2000)) {
      hadEnded = latest.result;
      const answer = await api.get(`games/${id}/refusals`).catch((error) => (error.status === 403 ? null : { refusals }));
      if (!answer) return;
      if (answer.refusals.at(-1)?.at === refusals.at(-1)?.at) continue;
      refusals = answer.refusals;
      drawIncidents();
      drawMoves();
    }
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const ends = { Home: 1, End: events.length };
    if (!(event.key in KEYS || event.key in ends)) return;
    event.preventDefault();
    return event.key in KEYS ? step(...KEYS[event.key]) : go(ends[event.key]);
  }

  async function copyLink() {
    await navigator.clipboard?.writeText(location.href.split("#")[0] + link());
    alertWith(navigator.clipboard ? "The link to this moment is copied." : "Copy the address: it links to this moment.");
  }

  // The whole screen is made again, so that no card of one view is ever shown under another's name.
  const changeView = ({ target }) => {
    history.replaceState(null, "", link(target.value));
    reload();
  };
  const stepper = (text, unit, direction) =>
    button(text, () => step(unit, direction), { "aria-label": `${direction < 0 ? "Previous" : "Next"} ${unit}` });
  const screen = [
    h("div", { class: "heading" },
      h("h1", {}, latest.external_ref ?? `${title(latest.variant)} game`), state, latest.scripted && h("span", { class: "badge" }, "Scripted deals"),
      field("View", select({ onchange: changeView }, views, seenAs)), button("Copy link", copyLink)),
    isDenied && h("p", { class: "fault-note", role: "alert" }, `This link is for a view of the cards that you may not have. You are seeing the game ${viewName.toLowerCase()}.`),
    h("div", { class: "columns" },
      h("div", {}, felt, slider,
        h("div", { class: "actions steps repeats" },
          stepper("‹ Hand", "hand", -1), stepper("‹ Trick", "trick", -1), stepper("‹", "event", -1),
          stepper("›", "event", 1), stepper("Trick ›", "trick", 1), stepper("Hand ›", "hand", 1)),
        status, h("p", { class: "muted keys" }, "Keys: ← → event, comma and period trick, [ ] hand, Home and End")),
      h("div", {}, scores, jumps, panel("Moves in this hand", moves, estimates), panel("Incidents in this game", incidents))),
    h("div", { class: "columns" }, panel("Score sheet", sheet), h("div", {}, panel("Totals and bags", chart), panel("Rules", rules))),
  ];

  for await (const pushed of api.follow(id, seenAs, showConnected)) {
    const [isFirst, isFollowing] = [!events.length, !at || at === events.length];
    for (const event of pushed.events) {
      if (event.type === "player_changed") beforeSubstitutes.push(await api.get(`games/${id}`, { at: event.seq - 1 }));
      events.push(event);
    }
    latest = pushed.game;
    show(state, badge(latest));
    show(rules, rulesList(latest, events[0].data, variants));
    if (isFirst) show(main, screen);
    drawIncidents();
    await go(isFollowing ? events.length : at);
    if (isFirst) {
      addEventListener("keydown", reporting(onKey), { signal });
      reporting(watchRefusals)();
    }
  }
}

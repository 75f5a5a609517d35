// Steps through a game. Each moment is the API's own answer for `?at=` and `?as=`.

import { alertWith, button, field, h, panel, reporting, select, show } from "./dom.js";
import { charts, scoreSheet, standings } from "./sheet.js";
import { cardTable } from "./table.js";
import { actorName, bidName, eventText, seatName, sideNames, title } from "./words.js";

const STEPS = { event: () => true, trick: (type) => type === "trick_won", hand: (type) => type === "hand_dealt" };
const KEYS = {
  ArrowLeft: ["event", -1], ArrowRight: ["event", 1],
  ",": ["trick", -1], ".": ["trick", 1], "[": ["hand", -1], "]": ["hand", 1],
};
const clockTime = (moment) => `${moment.slice(11, 23)} UTC`;

export async function replayScreen({ main, api, id, query, signal }) {
  const latest = await api.get(`games/${id}`);
  const unlessForbidden = (error) => (error.status === 403 ? null : Promise.reject(error));
  const maySeeAll = await api.get(`games/${id}`, { as: "all" }).catch(unlessForbidden);
  const own = String(latest.you?.seat ?? "");
  const views = maySeeAll
    ? [["all", "All cards open"], ...latest.seats.map((s) => [String(s.seat), `As ${seatName(s)} saw it`]), ...(own ? [] : [["", "As a spectator"]])]
    : [[own, own ? "As you saw it" : "As a spectator"]];
  let seenAs = (views.find(([value]) => value === query.get("as")) ?? views[0])[0];
  const { refusals } = (await api.get(`games/${id}/refusals`).catch(unlessForbidden)) ?? { refusals: [] };

  const events = [];
  for (let page = { more: true }; page.more; events.push(...page.events)) {
    page = await api.get(`games/${id}/events`, { after: events.length });
  }
  let at = Number(query.get("at")) || events.length;
  let drawing = false;

  const [felt, scores, moves, sheet, chart] = [h("div"), h("div"), h("ol", { class: "moves", tabindex: 0 }), h("div"), h("div")];
  const status = h("p", { class: "status", role: "status" });
  const slider = h("input", { type: "range", min: 1, "aria-label": "Event", oninput: () => go(Number(slider.value)) });

  async function go(seq) {
    at = Math.min(Math.max(1, Math.trunc(seq)), events.length);
    Object.assign(slider, { max: events.length, value: at });
    // While one moment loads, further steps only move the target.
    if (drawing) return;
    drawing = true;
    try {
      for (let drawn; drawn !== `${at} ${seenAs}`; ) {
        drawn = `${at} ${seenAs}`;
        const moment = { at, as: seenAs };
        draw(await api.get(`games/${id}`, moment));
      }
    } finally {
      drawing = false;
    }
    history.replaceState(null, "", `#/games/${id}?at=${at}&as=${seenAs}`);
  }

  function step(unit, direction) {
    const stops = events.filter((event) => STEPS[unit](event.type)).map((event) => event.seq);
    return go(direction > 0 ? stops.find((seq) => seq > at) ?? events.length : stops.findLast((seq) => seq < at) ?? 1);
  }

  function draw(game) {
    const sides = sideNames(game);
    const event = events[game.seq - 1];
    const past = events.slice(0, game.seq);
    const hands = past.filter(({ type }) => type === "hand_scored").map(({ data }) => data);
    const legalBids = game.you?.legal.bids.map((tricks) => bidName(tricks, false, game.rules.zero_bid)) ?? [];
    show(felt, cardTable(game));
    show(status, h("strong", {}, eventText(event, game)),
      h("small", {}, `Event ${game.seq} of ${events.length} · by the ${actorName(event.actor)} · ${event.at.slice(0, 10)} ${clockTime(event.at)}`),
      game.deadline && h("small", {}, `Next move due by ${clockTime(game.deadline)}`),
      legalBids.length > 0 && h("small", {}, `Legal bids: ${legalBids.join(", ")}`));
    slider.ariaValueText = `${game.seq}: ${eventText(event, game)}`;
    show(scores, standings(sides, game.sides.map((side) => side.score), game.sides.map((side) => side.bags)));
    show(sheet, scoreSheet(hands, sides));
    show(chart, charts(hands, sides) ?? h("p", { class: "muted" }, "The chart begins with the first scored hand."));
    drawMoves(game, past.findLast(({ type }) => type === "hand_dealt")?.seq ?? 1);
  }

  function drawMoves(game, first) {
    const next = events.find(({ type, seq }) => type === "hand_dealt" && seq > first)?.seq ?? events.length + 1;
    const hadFocus = moves.contains(document.activeElement);
    show(moves, events.slice(first - 1, next - 1).map((event) => [
      h("li", {}, button([eventText(event, game), h("small", {}, `${actorName(event.actor)} · ${clockTime(event.at)}`)],
        () => go(event.seq), { "aria-current": event.seq === game.seq && "step", tabindex: -1 })),
      refusals.filter(({ seq }) => seq === event.seq).map(({ seat, command, detail, at }) =>
        h("li", { class: "refused" }, `Refused: ${seat === null ? "the platform" : seatName(game.seats[seat])} tried to ${command.type} ${command.card ?? command.tricks ?? ""}`,
          h("small", {}, `${detail} ${clockTime(at)}`))),
    ]));
    const current = moves.querySelector("[aria-current]");
    moves.scrollTop = current.offsetTop - moves.clientHeight / 2;
    if (hadFocus) moves.focus({ preventScroll: true });
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
    const ends = { Home: 1, End: events.length };
    if (!(event.key in KEYS || event.key in ends)) return;
    event.preventDefault();
    return event.key in KEYS ? step(...KEYS[event.key]) : go(ends[event.key]);
  }

  async function copyLink() {
    await navigator.clipboard?.writeText(location.href);
    alertWith(navigator.clipboard ? "The link to this moment is copied." : "Copy the address: it links to this moment.");
  }

  const stepper = (text, unit, direction) =>
    button(text, () => step(unit, direction), { "aria-label": `${direction < 0 ? "Previous" : "Next"} ${unit}` });
  const changeView = (event) => {
    seenAs = event.target.value;
    return go(at);
  };
  const live = h("span", { class: `badge ${latest.status}` }, latest.result ? "Ended" : "Live");
  show(main,
    h("div", { class: "heading" },
      h("h1", {}, latest.external_ref ?? `${title(latest.variant)} game`), live, latest.scripted && h("span", { class: "badge" }, "Scripted deals"),
      field("View", select({ onchange: changeView }, views, seenAs)), button("Copy link", copyLink)),
    h("div", { class: "columns" },
      h("div", {}, felt, slider,
        h("div", { class: "actions steps" },
          stepper("‹ Hand", "hand", -1), stepper("‹ Trick", "trick", -1), stepper("‹", "event", -1),
          stepper("›", "event", 1), stepper("Trick ›", "trick", 1), stepper("Hand ›", "hand", 1)),
        status,
        h("p", { class: "muted keys" }, "Keys: ← → event, comma and period trick, [ ] hand, Home and End")),
      h("div", {}, scores, panel("Moves in this hand", moves))),
    h("div", { class: "columns" }, panel("Score sheet", sheet), panel("Totals and bags", chart)));
  addEventListener("keydown", reporting(onKey), { signal });
  await go(at);

  for await (const more of api.follow(id, events.length)) {
    const following = at === events.length;
    events.push(...more);
    await go(following ? events.length : at);
  }
  Object.assign(live, { className: "badge ended", textContent: "Ended" });
}

// Draws cards and a table from a game's view. What is legal comes from the API, not from here.

import { h } from "./dom.js";
import { bidName, cardName, seatName } from "./words.js";

const SYMBOLS = { C: "♣", D: "♦", H: "♥", S: "♠", J: "★" };
const PLACES = { 2: ["south", "north"], 3: ["south", "west", "east"], 4: ["south", "west", "north", "east"] };

/** With `onpick` it is a button. `marks` are words such as "legal", for the eye and the label. */
export function card(name, marks = [], onpick) {
  marks = marks.filter(Boolean);
  const attributes = {
    class: ["card", `suit-${name[1]}`, ...marks].join(" "),
    "aria-label": [cardName(name), ...marks].join(", "),
    "data-card": name,
    ...(onpick ? { type: "button", onclick: () => onpick(name) } : { role: "img" }),
  };
  const rank = name[1] === "J" ? name : name[0].replace("T", "10");
  return h(onpick ? "button" : "span", attributes, h("b", { "data-face": rank }), h("i", { "data-face": `${SYMBOLS[name[1]]}\ufe0e` }));
}

/** The mark for a trump that ranks above the ace of spades, since its face does not show that. */
export const trumpMark = ({ trumps = [] }, name) => trumps.slice(0, Math.max(0, trumps.indexOf("AS"))).includes(name) && "trump";

/** The trumps come last, from low to high. */
const sorted = (cards, { trumps = [] }) => [...cards.filter((name) => !trumps.includes(name)), ...trumps.filter((name) => cards.includes(name)).reverse()];

/** The cards that were last drawn or passed, until the first is played. `events` are the log so far. */
export function newCards(events) {
  const since = events.slice(events.findLastIndex(({ type }) => ["hand_dealt", "card_played"].includes(type)) + 1);
  const drawn = new Map(since.filter(({ type }) => type === "card_drawn").map(({ data }) => [data.seat, data.card]));
  return [...drawn.values(), ...since.filter(({ type }) => type === "cards_passed").flatMap(({ data }) => data.cards ?? [])];
}

/**
 * `near` is the seat at the bottom. `onpick` is called with a card that the viewer may choose, and
 * `picked` are those chosen for a pass. `fresh` and `faults` are cards to mark. `middle` is shown
 * where there is no trick.
 */
export function cardTable(game, { near = game.you?.seat ?? 0, onpick, picked = [], fresh = [], faults = [], middle } = {}) {
  const size = game.seats.length;
  const place = (seat) => PLACES[size][(seat - near + size) % size];
  const taken = game.trick.length ? null : game.last_trick;
  const plays = taken?.plays ?? game.trick;
  const trick = h("div", { class: "trick", role: "group", "aria-label": taken ? "Last trick" : "Trick" },
    plays.map(({ seat, card: name }) =>
      h("div", { class: place(seat), role: "group", "aria-label": seatName(game.seats[seat]) },
        card(name, [trumpMark(game, name), taken?.winner === seat && "winner", faults.includes(name) && "fault"]))),
    game.you?.drawn && h("div", { class: "drawn" }, card(game.you.drawn, [trumpMark(game, game.you.drawn), "drawn"])));
  const seats = game.seats.map((seat) =>
    h("div", { class: `seat ${place(seat.seat)}`, role: "group", "aria-label": `Seat ${seat.seat}` },
      plate(game, seat), holding(game, seat, { onpick, picked, fresh })));
  return h("div", { class: "felt" }, seats, middle ? h("div", { class: "middle" }, middle) : trick);
}

function plate(game, seat) {
  const bid = seat.bid == null ? "no bid" : `${seat.hint ? "hint" : "bid"} ${bidName(seat.bid, seat.blind, game.rules)}`;
  const acting = game.to_act === seat.seat;
  const notes = [seat.player && `seat ${seat.seat}`, seat.bot && (seat.player || seat.bot !== "standard") && `${seat.bot} bot`, game.dealer === seat.seat && "dealer"];
  return h("div", { class: `plate side-${seat.side}${acting ? " acting" : ""}` },
    h("strong", { title: seatName(seat) }, seatName(seat)),
    h("span", {}, `${bid} · won ${seat.tricks}`),
    h("small", {}, notes.filter(Boolean).join(" · ") || "\u00a0"));
}

function holding(game, seat, { onpick, picked, fresh }) {
  if (!seat.cards) {
    const backs = Array.from({ length: seat.cards_left }, () => h("span", { class: "back" }));
    return h("div", { class: "cards hidden", role: "img", "aria-label": `${seat.cards_left} hidden cards` }, backs);
  }
  const legal = game.you?.seat === seat.seat ? game.you.legal : { cards: [], pass: 0 };
  return h("div", { class: `cards${legal.cards.length ? " choosing" : ""}` }, sorted(seat.cards, game).map((name) => {
    const playable = legal.cards.includes(name);
    const marks = [trumpMark(game, name), playable && "legal", picked.includes(name) && "picked", fresh.includes(name) && "new"];
    return card(name, marks, (playable || legal.pass > 0) && onpick);
  }));
}

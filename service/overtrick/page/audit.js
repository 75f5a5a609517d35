// Sends a history or a bundle to POST /v1/audits, and shows each finding at its trick.

import { alertWith, button, field, form, h, panel, show } from "./dom.js";
import { charts, scoreSheet, standings } from "./sheet.js";
import { card, cardTable } from "./table.js";
import { bidName, resultText } from "./words.js";

export function auditScreen({ main, api }) {
  const outcome = h("div", { class: "verdict", tabindex: -1 });

  async function check(file, name) {
    alertWith("");
    show(outcome, h("p", { class: "muted" }, "Checking…"));
    try {
      show(outcome, verdictView(await api.upload("audits", file), name));
    } catch (error) {
      show(outcome, h("section", { class: "banner bad" }, h("h2", {}, "Not checked"), h("p", {}, `${name}: ${error.message}`)));
    }
    outcome.focus();
  }

  const checkFirst = ([file]) => file && check(file, file.name);
  const ondrop = (event) => {
    event.preventDefault();
    return checkFirst(event.dataTransfer.files);
  };
  show(main, h("h1", {}, "Audit a game"),
    h("section", { class: "panel drop", ondrop, ondragover: (event) => event.preventDefault() },
      field("Drop a hand history or a bundle here, or choose one",
        h("input", { type: "file", onchange: (event) => checkFirst(event.target.files) }),
        "JSON, text or PTN, gzipped or not. Nothing is stored."),
      h("details", {}, h("summary", {}, "Or paste one"), form({}, ({ text }) => check(text, "Pasted text"),
        field("Hand history", h("textarea", { name: "text", rows: 8, required: true, spellcheck: "false" })),
        h("button", { class: "primary" }, "Check")))),
    outcome);
}

function verdictView(verdict, name) {
  const { findings, hands } = verdict;
  const sides = verdict.sides.map((seats) => `Seat${seats.length > 1 ? "s" : ""} ${seats.join(" & ")}`);
  const scored = hands.filter((hand) => hand.sides);
  const shown = h("div");
  const showHand = (hand, trick) => show(shown, handView(verdict, hand, trick, showHand));
  const findingItem = (finding) => {
    const place = [["Event", finding.seq], ["Hand", finding.hand], ["Trick", finding.trick]].filter(([, n]) => n !== null);
    const hand = hands.find((each) => each.hand === finding.hand);
    const label = place.map((part) => part.join(" ")).join(", ") || "Game";
    const jump = () => showHand(hand, finding.trick).scrollIntoView();
    return h("li", {}, hand ? button(label, jump) : h("b", {}, label), h("span", {}, finding.detail), h("code", {}, finding.code));
  };
  const first = findings.find((finding) => hands.some((hand) => hand.hand === finding.hand));
  if (hands.length) showHand(hands.find((hand) => hand.hand === first?.hand) ?? hands[0], first?.trick);
  return [
    h("section", { class: `banner ${verdict.valid ? "good" : "bad"}` },
      h("h2", {}, verdict.valid ? "✓ Valid" : `✗ Not valid: ${findings.length} finding${findings.length > 1 ? "s" : ""}`),
      h("p", {}, name, verdict.result && ` · ${resultText(verdict.result, sides)}`),
      h("ul", { class: "findings" }, findings.map(findingItem)),
      verdict.notes.map((note) => h("p", {}, `Note: ${note}`))),
    shown,
    hands.length > 0 && h("div", { class: "columns" },
      panel("Score sheet", scoreSheet(scored, sides)),
      panel("Totals and bags", standings(sides, verdict.totals, verdict.bags), charts(scored, sides))),
  ];
}

function handView(verdict, hand, trickNumber, showHand) {
  const findings = verdict.findings.filter((finding) => finding.hand === hand.hand);
  const faultsIn = (trick) => findings.filter((finding) => finding.trick === trick.trick);
  const faultyCards = (trick) => trick.plays.filter(({ seat }) => faultsIn(trick).some((f) => f.seat === seat)).map((play) => play.card);
  const note = (finding) => h("p", { class: "fault-note" }, finding.detail);
  const current = hand.played[(trickNumber ?? 1) - 1] ?? hand.played.at(-1);
  const upTo = hand.played.slice(0, current?.trick ?? 0);
  const gone = upTo.flatMap((trick) => trick.plays);
  const view = {
    dealer: hand.dealer, phase: "playing", trick: [], last_trick: current, faults: current && faultyCards(current),
    seats: hand.held.map((cards, seat) => ({
      seat, side: verdict.sides.findIndex((seats) => seats.includes(seat)), bid: hand.bids[seat], blind: hand.blind[seat],
      tricks: current ? upTo.filter((trick) => trick.winner === seat).length : hand.tricks[seat],
      cards: cards.filter((name) => !gone.some((play) => play.seat === seat && play.card === name)),
    })),
  };
  const trickItem = (trick) => h("li", {},
    button([h("span", {}, `Trick ${trick.trick}`, h("small", {}, `seat ${trick.leader} leads`)),
      trick.plays.map((play) => card(play.card, [play.seat === trick.winner && "winner", faultyCards(trick).includes(play.card) && "fault"]))],
    () => showHand(hand, trick.trick).querySelector(".tricks [aria-current]").focus(), { "aria-current": trick === current && "step" }),
    faultsIn(trick).map(note));
  const bids = hand.bids.map((bid, seat) => (bid === null ? "none" : bidName(bid, hand.blind[seat])));
  return [
    verdict.hands.length > 1 && h("div", { class: "actions", role: "group", "aria-label": "Hands" }, verdict.hands.map((each) =>
      button(`Hand ${each.hand}${verdict.findings.some((f) => f.hand === each.hand) ? " ✗" : ""}`, () => showHand(each), { "aria-pressed": String(each === hand) }))),
    h("div", { class: "columns" },
      h("div", {}, cardTable(view), current && faultsIn(current).map(note)),
      panel(`Hand ${hand.hand}`, h("p", { class: "muted" }, `Bids by seat: ${bids.join(", ")}`),
        findings.filter((finding) => !hand.played[finding.trick - 1]).map(note),
        h("ol", { class: "moves tricks" }, hand.played.map(trickItem)))),
  ];
}

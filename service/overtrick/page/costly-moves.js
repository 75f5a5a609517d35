// @ts-check
// A game's costliest moves. It takes an analysis of each hand, so it says which are still to come.

import { button, h, reporting, show } from "./dom.js";
import { costNote, isCostly } from "./replay-notes.js";
import { problemText } from "./words.js";

/** @import { Client, Event, Game, Schemas } from "./client/index.js" */

/**
 * @typedef {object} Replay
 * @property {Client} client
 * @property {Game} game
 * @property {string} seenAs
 * @property {(seq: number) => string} textOf What happened at an event.
 * @property {(seq: number) => string} linkTo
 * @property {(seq: number) => unknown} go
 * @property {() => void} onchange
 */

const LISTED = 10;

export class CostlyMoves {
  element = h("div", {}, h("p", { class: "muted" }, "Moves are analysed once the game has ended, in a view that shows the cards of the seat that moved."));
  /** @type {Map<number, Schemas["Analysis"] | string | null>} By hand: its analysis, why it has none, or null until then. */
  #hands = new Map();
  /** @type {Replay | undefined} */
  #replay;

  /**
   * @param {Replay} replay
   * @param {number} first The hand on screen.
   */
  start(replay, first) {
    this.#replay = replay;
    const hands = Array.from({ length: replay.game.hand ?? 0 }, (_, index) => index + 1);
    return this.#analyse(replay, hands.sort((one, other) => Number(other === first) - Number(one === first)));
  }

  /**
   * @param {Replay} replay
   * @param {number[]} hands
   */
  async #analyse(replay, hands) {
    for (const hand of hands) this.#hands.set(hand, null);
    this.#draw(replay);
    for (const hand of hands) {
      try {
        const analysis = await replay.client.request("GET", `/v1/games/${replay.game.id}/hands/${hand}/analysis`);
        this.#hands.set(hand, analysis.skipped ?? analysis);
      } catch (error) {
        if (/** @type {Error} */ (error).name === "AbortError") return;
        this.#hands.set(hand, problemText(error));
      }
      this.#draw(replay);
    }
  }

  /**
   * Another seat's better choice would show a card that this view hides.
   * @param {number} hand
   */
  #costly(hand) {
    const analysis = this.#hands.get(hand);
    const moves = analysis && typeof analysis === "object" ? analysis.moves : [];
    return moves.filter((move) => isCostly(move) && ["all", String(move.seat)].includes(this.#replay?.seenAs ?? ""));
  }

  /**
   * @param {number} hand
   * @param {Event} event
   */
  noteOn(hand, { seq }) {
    return costNote(this.#costly(hand).find((move) => move.seq === seq), this.#replay?.game.rules);
  }

  /**
   * A list of moves with no mark must not pass for a clean hand.
   * @param {number} hand
   */
  stateOf(hand) {
    const analysis = this.#hands.get(hand);
    if (analysis === undefined) return "This hand has not been analysed.";
    if (analysis === null) return "This hand is still being analysed…";
    if (typeof analysis === "string") return `This hand could not be analysed. ${analysis}`;
    return this.#costly(hand).length ? "Costly moves are marked." : `The analysis found no costly move in this hand${this.#whose()}.`;
  }

  #whose() {
    return this.#replay?.seenAs === "all" ? "" : " by this seat";
  }

  /** @param {Replay} replay */
  #draw(replay) {
    const hands = [...this.#hands.keys()].sort((one, other) => one - other);
    const pending = hands.filter((hand) => this.#hands.get(hand) === null);
    const failed = hands.filter((hand) => typeof this.#hands.get(hand) === "string");
    const ranked = hands.flatMap((hand) => this.#costly(hand).map((move) => ({ hand, move }))).sort((one, other) => other.move.cost - one.move.cost);
    const items = ranked.slice(0, LISTED).map(({ hand, move }) => {
      const seq = Number(move.seq);
      /** @param {MouseEvent} event */
      const onclick = (event) => {
        if (event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        scrollTo(0, 0);
        return replay.go(seq);
      };
      const place = `Hand ${hand}, ${move.trick ? `trick ${move.trick}` : "bidding"}`;
      return h("li", {}, h("a", { href: replay.linkTo(seq), onclick }, `${place}: ${replay.textOf(seq)}`), costNote(move, replay.game.rules));
    });
    const isClean = !ranked.length && !pending.length && !failed.length;
    show(this.element,
      pending.length > 0 && h("p", { class: "warning" }, `Analysing… ${hands.length - pending.length} of ${hands.length} hands are done, so this list is not complete.`),
      failed.length > 0 && h("div", { class: "fault-note" },
        failed.map((hand) => h("p", {}, `Hand ${hand} was not analysed. ${this.#hands.get(hand)}`)),
        !pending.length && button("Try again", reporting(() => this.#analyse(replay, failed)))),
      isClean && h("p", {}, hands.length ? `Every hand was analysed, and no costly move${this.#whose()} was found.` : "No hand was dealt."),
      items.length > 0 && h("ol", { class: "ranked" }, items),
      h("small", {}, "These are estimates, from playing out deals that fit what the seat could see."));
    replay.onchange();
  }
}

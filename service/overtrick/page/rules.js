// A game's rules, as far as they differ from its variant's, and how it started.

import { h } from "./dom.js";
import { optionName, valueText } from "./option-names.js";
import { sideNames, title } from "./words.js";

/** `variants` is the answer of GET /v1/variants, and `created` the data of the game's first event. */
export function rulesList(game, created, { variants }) {
  const preset = variants.find(({ name }) => name === game.variant).rules;
  const changed = Object.entries(game.rules).filter(([name, value]) =>
    !(game.deal_set && ["target", "floor"].includes(name)) && (name === "target" || String(value) !== String(preset[name])));
  const { clock } = game;
  const bySide = (figures) => (figures.some(Boolean) ? figures.map((figure, side) => h("div", {}, `${sideNames(game)[side]}: ${figure}`)) : "0 each");
  const rows = [
    ["Variant", title(game.variant)],
    ...changed.map(([name, value]) => [optionName(name), valueText(value)]),
    ["Starting scores", bySide(created.scores)],
    created.bags.some(Boolean) && ["Starting bags", bySide(created.bags)],
    created.sets?.some(Boolean) && ["Starting sets", bySide(created.sets)],
    created.sets_in_a_row?.some(Boolean) && ["Starting sets in a row", bySide(created.sets_in_a_row)],
    ["Clock", clock ? `${clock.turn_seconds} s a turn and ${clock.bank_seconds} s in the bank, then ${TIMEOUTS[clock.on_timeout].toLowerCase()}` : "None"],
    game.suggestions && ["Hints", "Yes"],
    clock?.max_timeouts && ["Timeouts that forfeit", clock.max_timeouts],
    ...Object.entries(game.seats_may).filter(([, may]) => !may).map(([name]) => [`A seat may ${name.replace("_", " ")}`, "No"]),
  ];
  return h("dl", { class: "rules" }, rows.filter(Boolean).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

export const TIMEOUTS = { autoplay: "One move is made for the player", bot: "A bot takes the seat", forfeit: "The player forfeits" };

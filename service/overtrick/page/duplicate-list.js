// @ts-check
// Duplicate events: the list, a new one, and one to try alone.

import { field, form, h, panel, show, table } from "./dom.js";
import { seatTable } from "./duplicate-seating.js";
import * as memory from "./memory.js";
import { title } from "./option-names.js";
import { RulesForm } from "./rules-form.js";

/** @import { Client, Schemas } from "./client/index.js" */
/** @typedef {{main: HTMLElement, api: {client: Client}}} Screen */

/** No board may depend on another, so a set cannot have these options. */
const FIXED = [
  "target", "floor", "max_hands", "bag_limit", "bag_penalty", "bag_overflow", "max_sets", "max_sets_in_a_row", "spread",
  "blind_deficit", "boston_wins", "first_hand_bids_itself",
];
/** A bag costs a point in a set, since there is no limit on bags. */
const USUAL = { bag_points: -1 };
const RIVALS = ["beginner", "standard", "expert"];

/** @param {Schemas["DealSet"]} set */
export const setName = (set) => set.external_ref ?? `Event ${set.id.slice(-6)}`;

/** @param {Schemas["DealSet"]} set */
export const setBadge = (set) => h("span", { class: `badge ${set.status === "open" ? "active" : ""}` }, title(set.status));

/** @param {Screen} screen */
export async function duplicateListScreen({ main, api: { client } }) {
  const [{ scopes }, catalogue, sets] = await Promise.all([client.me(), client.request("GET", "/v1/variants"), allSets(client)]);
  const mayOrganise = scopes.includes("games") && scopes.includes("play");
  const rows = sets.map((set) => [h("a", { href: `#/duplicate/${set.id}` }, setName(set)), set.boards, set.games, setBadge(set)]);
  show(main, h("div", { class: "narrow" },
    h("h1", {}, "Duplicate"),
    h("p", { class: "muted" }, "Several tables play the same deals, called boards. You are compared only with those who held your cards, so luck drops out."),
    mayOrganise ? [panel("Try it alone", aloneForm(client)), panel("Organise an event", eventForm(client, catalogue))]
      : h("p", {}, "This key cannot organise an event. That needs one with the scopes games and play."),
    rows.length > 0 && panel("Events", table(["Event", "Boards", "Tables", "Status"], rows))));
}

/**
 * Newest first.
 * @param {Client} client
 */
async function allSets(client) {
  let page = await client.dealSets();
  const sets = page.deal_sets;
  while (page.next) {
    page = await client.dealSets({ after: page.next });
    sets.push(...page.deal_sets);
  }
  return sets.sort((one, other) => other.created_at.localeCompare(one.created_at));
}

/** @param {number} value */
const boardsInput = (value) => h("input", { name: "boards", type: "number", min: 1, max: 500, value, required: true });

/** @param {Client} client */
function aloneForm(client) {
  /** @param {Record<string, string>} values */
  async function play(values) {
    const set = await client.createDealSet({ boards: Number(values.boards) });
    const others = Array(3).fill({ bot: "standard" });
    for (const [index, bot] of RIVALS.entries()) {
      await seatTable(client, { id: set.id, entries: [index + 2, null] }, [{ bot, player: `The ${bot} bot` }, ...others]);
    }
    const pace = { bot_pace_ms: Number(memory.lastForm().pace ?? 600) };
    const game = await seatTable(client, { id: set.id, entries: [1, null] }, [{ player: values.player.trim() || "You" }, ...others], 0, pace);
    location.hash = `#/play/${game.id}`;
  }
  return form({}, play,
    h("p", {}, "You play some boards with three bots. At other tables, a beginner, a standard and an expert bot play your cards."),
    h("div", { class: "fields search" },
      field("Your name", h("input", { name: "player", value: memory.lastForm().player, placeholder: "You", maxlength: 255 })),
      field("Boards to play", boardsInput(4)),
      h("button", { class: "primary" }, "Play")));
}

/**
 * @param {Client} client
 * @param {Schemas["Variants"]} catalogue
 */
function eventForm(client, catalogue) {
  const options = catalogue.options.filter(({ name }) => !FIXED.includes(name));
  const variants = catalogue.variants.map((variant) => ({ ...variant, rules: { ...variant.rules, ...USUAL } }));
  const rules = new RulesForm({ variants, options }, {});
  /** @param {Record<string, string>} values */
  async function create(values) {
    const named = { external_ref: values.name.trim() || undefined, entropy_source: values.source.trim() || undefined };
    const set = await client.createDealSet({ boards: Number(values.boards), ...named, ...rules.fields() });
    location.hash = `#/duplicate/${set.id}`;
  }
  return form({}, create,
    h("div", { class: "fields" }, field("Name of the event", h("input", { name: "name", maxlength: 255 })), field("Boards", boardsInput(8))),
    rules.element,
    h("details", {}, h("summary", {}, "Prove that nobody chose the deals"),
      field("A public value that nobody knows yet", h("input", { name: "source", placeholder: "Saturday's six Lotto numbers, rising, with spaces" }),
        "Tell the players of it now. Once it is known you type it in, and it goes into the shuffle.")),
    h("button", { class: "primary" }, "Make the event"));
}

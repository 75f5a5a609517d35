// A settings form built from GET /v1/variants. This is the platform's half of starting a game:
// it creates the table and mints the seat's token, which is all that the player's half gets.

import { field, form, h, panel, select, show } from "./dom.js";
import { gamesInProgress } from "./in-progress.js";
import * as memory from "./memory.js";
import { TIMEOUTS } from "./rules.js";
import { takeSeat } from "./seating.js";
import { inPlainWords, title, valueText } from "./words.js";

const PACES = [["600", "Relaxed"], ["200", "Brisk"], ["0", "Instant"]];
const SITTERS = [["standard", "A bot"], ["expert", "An expert bot"], ["", "A friend"]];
const CLOCKS = [["", "None"], ...[10, 20, 30, 60, 120].map((time) => [String(time), `${time} seconds a turn`])];

export async function newGameScreen({ main, api, signal }) {
  const [{ variants, options }, { scopes }] = await Promise.all([api.get("variants"), api.get("me")]);
  if (!["games", "play"].every((scope) => scopes.includes(scope))) {
    return show(main, h("div", { class: "narrow" }, h("h1", {}, "Play"), gamesInProgress(signal),
      panel("New game", h("p", {}, "This key cannot start a game and play in it. That needs one with the scopes games and play."))));
  }
  const last = memory.lastForm();
  /** The options that the person has set. They outlast a change of variant. */
  const chosen = last.chosen ?? {};
  const presetOf = (name) => variants.find((variant) => variant.name === name).rules;
  const controls = Object.fromEntries(options.map((option) => [option.name, control(option)]));
  const variant = select({ name: "variant", onchange: refresh }, variants.map(({ name }) => [name, title(name)]), last.variant);
  const summary = h("p", { class: "muted" });
  const seats = [1, 2, 3].map((seat) => {
    const name = h("input", { name: `name${seat}`, value: last[`name${seat}`], placeholder: "Their name", maxlength: 255, "aria-label": `Name in seat ${seat}` });
    const sitter = select({ name: `seat${seat}`, onchange: refresh }, SITTERS, last[`seat${seat}`]);
    const label = h("span");
    return { name, sitter, label, row: h("div", { class: "field" }, h("label", { class: "field" }, label, sitter), name) };
  });

  function refresh() {
    const preset = presetOf(variant.value);
    for (const [name, input] of Object.entries(controls)) {
      const value = chosen[name] ?? [preset[name]].flat().join(" ");
      if (input.value !== value) input.value = value;
    }
    const changed = Object.keys(chosen).filter((name) => chosen[name] !== [preset[name]].flat().join(" "));
    const reset = () => {
      for (const name of Object.keys(chosen)) delete chosen[name];
      refresh();
    };
    show(summary, changed.length > 0 && [`You have changed: ${changed.map(title).join(", ")}. `, h("button", { type: "button", onclick: reset }, "Reset options")]);
    seats.forEach(({ row, name, sitter, label }, index) => {
      row.hidden = index + 1 >= Number(controls.players.value);
      name.hidden = sitter.value !== "";
      label.textContent = `Seat ${index + 1}${index === 1 && controls.partnerships.value === "true" ? ", your partner" : ""}`;
    });
  }

  async function deal(values) {
    memory.keepForm({ ...values, chosen });
    const rules = Object.fromEntries(options.map((option) => [option.name, parse(option, values[option.name])]));
    const other = (seat) => (values[`seat${seat}`] ? { bot: values[`seat${seat}`] } : { player: values[`name${seat}`].trim() || `Friend ${seat}` });
    const game = await api.post("games", {
      variant: values.variant, rules, bot_pace_ms: Number(values.pace), start: false,
      seats: [{ player: values.player.trim() || "Host" }, ...[1, 2, 3].slice(0, rules.players - 1).map(other)],
      clock: values.turn ? { turn_seconds: Number(values.turn), bank_seconds: Number(values.bank), on_timeout: values.timeout } : null,
    });
    await takeSeat(game.id, 0, api);
    location.hash = `#/play/${game.id}`;
  }

  const choose = ({ target }) => {
    chosen[target.name] = target.value;
    refresh();
  };
  const group = (name, ...fields) => h("details", {}, h("summary", {}, name), h("div", { class: "fields" }, fields));
  const optionFields = (house) => options.filter((option) => option.house === house)
    .map(({ name, description }) => field(title(name), controls[name], inPlainWords(description).replaceAll("null", "empty")));
  const settings = form({}, deal,
    h("div", { class: "fields" },
      field("Variant", variant),
      field("Your name", h("input", { name: "player", value: last.player, placeholder: "Host", maxlength: 255 })),
      field("Bots' pace", select({ name: "pace" }, PACES, last.pace))),
    h("div", { class: "fields" }, seats.map(({ row }) => row)),
    h("div", { class: "fields" },
      field("Clock", select({ name: "turn" }, CLOCKS, last.turn)),
      field("Bank, in seconds", h("input", { name: "bank", type: "number", min: 0, max: 86400, value: last.bank ?? 0 })),
      field("When time runs out", select({ name: "timeout" }, Object.entries(TIMEOUTS), last.timeout))),
    h("div", { oninput: choose }, group("Core options", optionFields(false)), group("House rules", optionFields(true))),
    summary, h("button", { class: "primary" }, "Deal"));
  // A browser cannot point at a wrong field that is folded away.
  settings.addEventListener("invalid", ({ target }) => target.closest("details")?.setAttribute("open", ""), { capture: true });
  refresh();
  show(main, h("div", { class: "narrow" }, h("h1", {}, "Play"), gamesInProgress(signal), panel("New game", settings)));
}

function control({ name, values, minimum, maximum, nullable, is_list }) {
  if (is_list) return h("input", { name, placeholder: `Among ${values.join(" ")}`, autocapitalize: "characters" });
  if (!values) return h("input", { name, type: "number", min: minimum, max: maximum, required: !nullable, placeholder: "none" });
  return select({ name }, values.map((each) => [String(each), valueText(each)]));
}

function parse({ values, is_list }, text) {
  if (text.trim() === "") return null;
  if (is_list) return text.toUpperCase().match(/[^\s,]+/g);
  return values ? values.find((value) => String(value) === text) : Number(text);
}

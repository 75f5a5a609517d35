// A settings form built from GET /v1/variants. This is the platform's half of starting a game:
// it creates the table and mints the seat's token, which is all that the player's half gets.

import { field, form, h, panel, select, show } from "./dom.js";
import { title } from "./words.js";

const PACES = [["600", "Relaxed"], ["200", "Brisk"], ["0", "Instant"]];

export async function newGameScreen({ main, api }) {
  const { variants, options } = await api.get("variants");
  const presetOf = (name) => variants.find((variant) => variant.name === name).rules;
  const settings = h("div");
  const showOptions = (variant) => show(settings, [["Core options", false], ["House rules", true]].map(([name, house]) =>
    h("details", {}, h("summary", {}, name), h("div", { class: "fields" },
      options.filter((option) => option.house === house).map((option) =>
        field(title(option.name), control(option, presetOf(variant)[option.name]), option.description))))));

  async function deal(values) {
    const rules = Object.fromEntries(options.map(({ name }) => [name, parse(name, values[name])]));
    const bots = Array.from({ length: rules.players - 1 }, () => ({ bot: "standard" }));
    const seats = [{ player: values.player || "You" }, ...bots];
    const game = await api.post("games", { variant: values.variant, rules, seats, bot_pace_ms: Number(values.pace) });
    const { token } = await api.post(`games/${game.id}/tokens`, { seat: 0 });
    sessionStorage.setItem(`token:${game.id}`, token);
    location.hash = `#/play/${game.id}`;
  }

  function parse(name, text) {
    const { values } = options.find((option) => option.name === name);
    return values ? values.find((value) => String(value) === text) : text === "" ? null : Number(text);
  }

  const choices = variants.map(({ name }) => [name, title(name)]);
  showOptions(variants[0].name);
  show(main, h("div", { class: "narrow" }, h("h1", {}, "Play against bots"), panel("New game", form({}, deal,
    h("div", { class: "fields" },
      field("Variant", select({ name: "variant", onchange: (event) => showOptions(event.target.value) }, choices)),
      field("Your name", h("input", { name: "player", placeholder: "You", maxlength: 255 })),
      field("Bots' pace", select({ name: "pace" }, PACES))),
    settings,
    h("button", { class: "primary" }, "Deal")))));
}

function control({ name, values, minimum, maximum, nullable }, value) {
  if (!values) {
    return h("input", { name, value, type: "number", min: minimum, max: maximum, required: !nullable, placeholder: "none" });
  }
  const word = (each) => ({ true: "Yes", false: "No" })[each] ?? title(each);
  return select({ name }, values.map((each) => [String(each), word(each)]), String(value));
}

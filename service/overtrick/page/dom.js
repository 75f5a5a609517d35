// Building the page. Strings only ever become text nodes, so no id or file can become markup.

export function h(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), reporting(value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return show(element, children);
}

export function show(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const button = (text, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, text);

export const field = (text, control, hint) =>
  h("label", { class: "field" }, h("span", {}, text), control, hint && h("small", {}, hint));

export const panel = (title, ...children) =>
  h("section", { class: "panel" }, h("h2", {}, title), children);

/** `choices` are [value, text] pairs. */
export const select = (attributes, choices, chosen) =>
  h("select", attributes, choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

export const table = (headings, rows) =>
  h("div", { class: "scroll", tabindex: 0 }, h("table", {},
    h("thead", {}, h("tr", {}, headings.map((text) => h("th", { scope: "col" }, text)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)))))));

export function form(attributes, onvalues, ...children) {
  const onsubmit = (event) => {
    event.preventDefault();
    return onvalues(Object.fromEntries(new FormData(event.target)));
  };
  return h("form", { ...attributes, onsubmit }, children);
}

export function alertWith(text) {
  document.querySelector("#alert").textContent = text;
}

/** Wraps an action so that its failure is shown, unless the screen has been left. */
export const reporting = (action) => async (...values) => {
  try {
    await action(...values);
  } catch (error) {
    if (error.name !== "AbortError") alertWith(error.message);
  }
};

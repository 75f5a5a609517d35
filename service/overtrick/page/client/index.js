// The names that this module exports are public. Nothing else in the package is.

export { Client } from "./client.js";
export { Problem, Unreachable } from "./errors.js";

/** @typedef {import("./schema.js").components["schemas"]} Schemas Every type in the API's spec. */
/** @typedef {Schemas["Game"]} Game */
/** @typedef {Schemas["Event"]} Event */
/** @typedef {Schemas["CommandAnswer"]} Answer */
/** @typedef {Schemas["Result"]} Result */
/** @typedef {import("./following.js").Update} Update */

/** @typedef {import("./schema.js").components["schemas"]["Problem"]} ProblemDocument */

/** The server's problem document. `code` is stable, and `detail` can be shown to a player. */
export class Problem extends Error {
  /**
   * @param {number} status
   * @param {Partial<ProblemDocument>} document
   */
  constructor(status, document) {
    super(document.detail ?? `The server answered ${status}.`);
    this.name = "Problem";
    this.status = status;
    this.document = document;
    this.code = document.code ?? "unknown";
    this.detail = this.message;
    this.errors = document.errors ?? {};
  }
}

/** No answer came, so a command may or may not have been made. Send it again with its key. */
export class Unreachable extends Error {
  /**
   * @param {unknown} cause
   * @param {string | undefined} idempotencyKey
   */
  constructor(cause, idempotencyKey) {
    super("The server cannot be reached.");
    this.name = "Unreachable";
    this.cause = cause;
    this.idempotencyKey = idempotencyKey;
  }
}

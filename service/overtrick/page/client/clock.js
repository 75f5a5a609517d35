// Deadlines are by the server's clock, and a device's may be minutes out.

export class ServerClock {
  #offset = 0;

  now() {
    return Date.now() + this.#offset;
  }

  /**
   * A `Date` header has only whole seconds, so the offset is kept for as long as it fits.
   * @param {Response} response
   * @param {number} sentAt By the device's clock.
   */
  learnFrom(response, sentAt) {
    // An answer that may be cached can carry an old date.
    if (response.headers.get("Cache-Control") !== "no-store") return;
    const date = Date.parse(response.headers.get("Date") ?? "");
    const least = date - Date.now();
    const most = date + 1000 - sentAt;
    if (this.#offset < least || this.#offset > most) this.#offset = least + 500;
  }
}

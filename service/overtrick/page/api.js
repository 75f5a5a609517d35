// The API, as a browser uses it. A credential goes in a header, never in a URL.

export class Problem extends Error {
  constructor(status, problem) {
    super(problem.detail ?? `The server answered ${status}.`);
    this.status = status;
    this.code = problem.code;
  }
}

const RETRIES = 5;
const SILENCE_MS = 40_000; // Two heartbeats.
const isPassing = (error) => error instanceof TypeError || [429, 502, 503, 504].includes(error.status);
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
export const randomText = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

let clockOffset = 0;
/** Deadlines are by the server's clock, and a device's may be minutes out. */
export const serverNow = () => Date.now() + clockOffset;

const withQuery = (path, query) =>
  `${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null && value !== ""))}`;

/** `signal` ends all of this client's requests and streams. */
export function connect(credential, signal) {
  async function send(path, { headers, ...options } = {}) {
    headers = { Authorization: `Bearer ${credential}`, ...headers };
    const response = await fetch(`v1/${path}`, { signal, ...options, headers });
    if (!response.ok) throw new Problem(response.status, await response.json().catch(() => ({})));
    const offset = Date.parse(response.headers.get("Date")) + 500 - Date.now();
    clockOffset = Math.abs(offset) > 1500 ? offset : 0;
    return response;
  }

  async function retrying(path, options) {
    for (let attempt = 0; ; attempt++) {
      try {
        return await (await send(path, options)).json();
      } catch (error) {
        if (!isPassing(error)) throw error;
        if (attempt === RETRIES) throw error.status ? error : new Problem(0, { detail: "The server cannot be reached." });
        await sleep(300 * (attempt + 1));
      }
    }
  }

  // Each retry carries the same key, so the command is made once.
  const command = (method) => (path, body = {}) => {
    const headers = { "Content-Type": "application/json", "Idempotency-Key": randomText() };
    return retrying(path, { method, headers, body: JSON.stringify(body) });
  };

  return {
    get: (path, query = {}) => retrying(withQuery(path, query)),
    post: command("POST"),
    put: command("PUT"),
    upload: (path, file, query = {}) => retrying(withQuery(path, query), { method: "POST", body: file }),

    /**
     * Yields `{events, game}`, first for all that has happened and then for each change, until the
     * game ends. `onconnected` is told when the connection is lost, and when it is back.
     */
    async *follow(id, seenAs, onconnected) {
      for (let last; ; await sleep(500)) {
        const cut = new AbortController();
        addEventListener("offline", () => cut.abort(), { signal: cut.signal });
        try {
          const path = withQuery(`games/${id}/stream`, { view: true, as: seenAs, after: last?.seq, hash: last?.hash });
          const response = await send(path, { signal: AbortSignal.any([signal, cut.signal]) });
          let events = [];
          for await (const [type, data] of messages(response, cut)) {
            if (type !== "game") {
              events.push(data);
              continue;
            }
            onconnected(true);
            yield { events, game: (last = data) };
            if (data.result) return;
            events = [];
          }
        } catch (error) {
          if (signal.aborted || !(isPassing(error) || cut.signal.aborted)) throw error;
        } finally {
          cut.abort();
        }
        onconnected(false);
      }
    },
  };
}

// EventSource cannot send a header, so the stream is read by hand.
async function* messages(response, cut) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let unfinished = ""; ; ) {
    const silence = setTimeout(() => cut.abort(), SILENCE_MS);
    const { value, done } = await reader.read().finally(() => clearTimeout(silence));
    if (done) return;
    const whole = (unfinished + value).split("\n\n");
    unfinished = whole.pop();
    for (const message of whole) {
      const [, type, data] = message.match(/^event: (.*)\ndata: ([^]*)/m) ?? [];
      if (type) yield [type, JSON.parse(data)];
    }
  }
}

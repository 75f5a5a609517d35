// The API, as a browser uses it. A credential goes in a header, never in a URL.

export class Problem extends Error {
  constructor(status, problem) {
    super(problem.detail ?? `The server answered ${status}.`);
    this.status = status;
    this.code = problem.code;
  }
}

const RETRIES = 8;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const isPassing = (error) => error instanceof TypeError || [429, 502, 503, 504].includes(error.status);
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** `signal` ends all of this client's requests and streams. */
export function connect(credential, signal) {
  async function send(path, { headers, ...options } = {}) {
    headers = { Authorization: `Bearer ${credential}`, ...headers };
    const response = await fetch(`v1/${path}`, { ...options, headers, signal });
    if (!response.ok) throw new Problem(response.status, await response.json().catch(() => ({})));
    return response;
  }

  async function retrying(path, options) {
    for (let attempt = 0; ; attempt++) {
      try {
        return await (await send(path, options)).json();
      } catch (error) {
        if (!isPassing(error) || attempt === RETRIES) throw error;
        await sleep(250 * (attempt + 1));
      }
    }
  }

  return {
    get(path, query = {}) {
      const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
      return retrying(`${path}?${new URLSearchParams(given)}`);
    },

    // Each retry carries the same key, so the command is made once.
    post(path, body) {
      const headers = { "Content-Type": "application/json", "Idempotency-Key": newKey() };
      return retrying(path, { method: "POST", headers, body: JSON.stringify(body) });
    },

    upload: (path, file) => retrying(path, { method: "POST", body: file }),

    /** Yields batches of events after `after`, across reconnections, until the game ends. */
    async *follow(game, after, seenAs) {
      const path = `games/${game}/stream${seenAs == null ? "" : `?as=${seenAs}`}`;
      for (;;) {
        try {
          const response = await send(path, { headers: { "Last-Event-ID": after } });
          if (response.status === 204) return;
          for await (const events of messages(response)) {
            after = events.at(-1).seq;
            yield events;
          }
        } catch (error) {
          if (!isPassing(error)) throw error;
        }
        await sleep(500);
      }
    },
  };
}

// EventSource cannot send a header, so the stream is read by hand.
async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    const events = lines.filter((line) => line.startsWith("data: ")).map((line) => JSON.parse(line.slice(6)));
    if (events.length) yield events;
  }
}

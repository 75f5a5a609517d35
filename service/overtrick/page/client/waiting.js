// Waiting and giving up, without `AbortSignal.any`, which Safari 16 lacks.

/** @param {AbortSignal | undefined} signal */
export function throwIfAborted(signal) {
  if (signal?.aborted) throw signal.reason ?? Object.assign(new Error("Aborted."), { name: "AbortError" });
}

/** Ends some work when its caller's signal does, or when the work has been silent for too long. */
export class Cutoff {
  #controller = new AbortController();
  #outer;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;

  /** @param {(AbortSignal | undefined)[]} outer */
  constructor(...outer) {
    this.#outer = outer;
    for (const signal of outer) signal?.addEventListener("abort", this.end);
    if (outer.some((signal) => signal?.aborted)) this.end();
  }

  get signal() {
    return this.#controller.signal;
  }

  /**
   * @template T
   * @param {number} seconds
   * @param {Promise<T>} work It must fail when `signal` is aborted.
   */
  async within(seconds, work) {
    this.#timer = setTimeout(this.end, seconds * 1000);
    try {
      return await work;
    } finally {
      clearTimeout(this.#timer);
    }
  }

  end = () => {
    for (const signal of this.#outer) signal?.removeEventListener("abort", this.end);
    this.#controller.abort();
  };
}

/**
 * @param {number} seconds
 * @param {(AbortSignal | undefined)[]} signals
 */
export async function sleep(seconds, ...signals) {
  signals.forEach(throwIfAborted);
  const cutoff = new Cutoff(...signals);
  await cutoff.within(seconds, new Promise((wake) => cutoff.signal.addEventListener("abort", wake)));
  signals.forEach(throwIfAborted);
}

// Sound that the server has not confirmed. It is kept in the browser's database until then, so that it
// survives a reload, a closed tab and a lost connection.

import { SAMPLES_PER_SECOND } from "./microphone.js";

const SEND_EVERY = 2 * SAMPLES_PER_SECOND;
/** Proxies often refuse a body of more than a megabyte. */
const MOST_BLOCKS_AT_ONCE = 40;
const RETRY_MILLIS = 2000;
const STORE = "blocks";

/**
 * @typedef {object} Block
 * @property {string} url Its item's address.
 * @property {string} take
 * @property {number} began The milliseconds from consent to the take's beginning.
 * @property {number} start The number of its first sample in the take.
 * @property {Int16Array<ArrayBuffer>} samples
 * @property {boolean} isLast
 */

/**
 * What came of a request: the recording's state, a refusal for good, or a failure that may pass.
 * @typedef {{ state: any } | "refused" | "failed"} Answer
 */

/**
 * @param {string} url
 * @param {BodyInit} [body]
 * @returns {Promise<Answer>}
 */
export async function ask(url, body) {
  try {
    const method = body === undefined ? "GET" : "POST";
    const response = await fetch(url, { method, body, signal: AbortSignal.timeout(30_000) });
    const json = await response.json();
    if (response.ok) return { state: json };
    // Only Tacit's own refusal has this form. A proxy's must not cost any sound.
    return ["not_found", "invalid", "too_large"].includes(json.error.kind) ? "refused" : "failed";
  } catch {
    return "failed";
  }
}

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function outcome(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export class UnsentSound {
  /** @type {Block[]} */
  #blocks = [];
  /** @type {IDBDatabase | null} */
  #database = null;
  /** @type {Promise<boolean> | null} */
  #sending = null;
  #onAnswer;
  /** A request has just failed. */
  #isPausing = false;
  /** Some of it is in memory alone, as in a private window or on a full disk. */
  isAtRisk = false;

  /** @param {(url: string, answer: Answer) => void} onAnswer */
  constructor(onAnswer) {
    this.#onAnswer = onAnswer;
  }

  /** Takes up what earlier pages have left, and sends it. @returns {Promise<void>} */
  async recover() {
    try {
      const opening = indexedDB.open("tacit-sound");
      opening.onupgradeneeded = () => {
        opening.result.createObjectStore(STORE, { keyPath: ["began", "take", "start"] });
      };
      const database = await outcome(opening);
      const left = await outcome(database.transaction(STORE).objectStore(STORE).getAll());
      // Nothing more will come of those takes.
      for (const [index, block] of left.entries())
        block.isLast = left[index + 1]?.take !== block.take;
      this.#blocks.unshift(...left);
      this.#database = database;
    } catch {
      this.isAtRisk = true;
    }
    this.flush();
  }

  /**
   * @param {Block} block
   * @returns {void}
   */
  add(block) {
    this.#blocks.push(block);
    this.#change((store) => store.put(block));
    if (!this.#isPausing) this.flush();
  }

  /**
   * @param {string} url
   * @returns {number}
   */
  samplesOf(url) {
    const own = this.#blocks.filter((block) => block.url === url);
    return own.reduce((sum, { samples }) => sum + samples.length, 0);
  }

  /**
   * @param {string} url
   * @returns {boolean}
   */
  has(url) {
    return this.#blocks.some((block) => block.url === url);
  }

  /** Sends what is due, and tells whether the server has answered. @returns {Promise<boolean>} */
  flush() {
    this.#sending ??= this.#sendDue().finally(() => {
      this.#sending = null;
    });
    return this.#sending;
  }

  /** @returns {Promise<boolean>} */
  async #sendDue() {
    for (let blocks = this.#due(); blocks.length > 0; blocks = this.#due()) {
      const { url, take, start, began } = blocks[0];
      const query = `take=${take}&start=${start}&began=${began}&last=${blocks.at(-1)?.isLast}`;
      const answer = await ask(`${url}?${query}`, new Blob(blocks.map(({ samples }) => samples)));
      if (answer !== "failed") this.#forget(blocks);
      this.#onAnswer(url, answer);
      if (answer === "failed") {
        this.#isPausing = true;
        setTimeout(() => {
          this.#isPausing = false;
          this.flush();
        }, RETRY_MILLIS);
        return false;
      }
    }
    return true;
  }

  /** Returns the oldest blocks of one take, unless they are too few to send yet. @returns {Block[]} */
  #due() {
    const own = this.#blocks.filter(({ take }) => take === this.#blocks[0].take);
    const samples = own.reduce((sum, block) => sum + block.samples.length, 0);
    if (samples < SEND_EVERY && !own.at(-1)?.isLast) return [];
    // A block that the database has lost leaves a gap, after which the samples have other numbers.
    const gap = own.findIndex(
      (block, index) =>
        index > 0 && block.start !== own[index - 1].start + own[index - 1].samples.length,
    );
    return own.slice(0, Math.min(MOST_BLOCKS_AT_ONCE, gap < 0 ? own.length : gap));
  }

  /**
   * @param {Block[]} sent
   * @returns {void}
   */
  #forget(sent) {
    this.#blocks = this.#blocks.filter((block) => !sent.includes(block));
    this.#change((store) => {
      for (const { began, take, start } of sent) store.delete([began, take, start]);
    });
  }

  /**
   * @param {(store: IDBObjectStore) => void} change
   * @returns {void}
   */
  #change(change) {
    const onFailure = () => {
      this.isAtRisk = true;
    };
    try {
      if (this.#database === null) throw new Error("There is no database");
      const transaction = this.#database.transaction(STORE, "readwrite");
      transaction.onabort = onFailure;
      change(transaction.objectStore(STORE));
      transaction.commit();
    } catch {
      onFailure();
    }
  }
}

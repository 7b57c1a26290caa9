// One photo's recording on the task page: what is shown of it, and how its transcripts get into the box.

import { part, phrase, SAMPLES_PER_SECOND } from "./microphone.js";
import { ask } from "./unsent_sound.js";

/**
 * The server's `RecordingState`.
 * @typedef {{ key: string, has_speech: boolean, transcript: string | null, is_in_box: boolean }} Take
 * @typedef {{ is_enough: boolean, typed_out_at: number | null }} Sound
 * @typedef {{ recorded_samples: number, spoken_seconds: number, sound: Sound, takes: Take[] }} State
 */

export class Recording {
  /** @type {"idle" | "opening" | "recording"} */
  activity = "idle";
  /** The key of the phrase that says what has gone wrong. */
  trouble = "";
  isSendingFailed = false;
  /** The transcripts that this page has put into the box, by their takes. @type {Map<string, string>} */
  #given = new Map();
  #unsent;

  /**
   * @param {HTMLElement} element
   * @param {import("./unsent_sound.js").UnsentSound} unsent
   */
  constructor(element, unsent) {
    this.element = element;
    this.#unsent = unsent;
    this.url = element.dataset.url ?? "";
    /** @type {State} */
    this.state = JSON.parse(element.dataset.state ?? "");
    this.card = element.closest("fieldset") ?? element;
    this.box = part(this.card, "textarea", HTMLTextAreaElement);
    this.button = part(element, ".record", HTMLButtonElement);
    this.meter = part(element, "meter", HTMLMeterElement);
    this.player = part(element, "audio", HTMLAudioElement);
    part(element, ".again", HTMLElement).addEventListener("click", () => this.#startAgain());
    part(element, ".offer button", HTMLElement).addEventListener("click", () => {
      for (const take of this.#offered()) this.#putInBox(take);
      this.box.focus();
    });
    this.box.addEventListener("input", () => this.show());
  }

  /** @returns {number} */
  get seconds() {
    return (this.state.recorded_samples + this.#unsent.samplesOf(this.url)) / SAMPLES_PER_SECOND;
  }

  /** @returns {boolean} */
  get isFull() {
    return this.seconds >= Number(this.element.dataset.maxSeconds);
  }

  /** Whether the server has all its sound. @returns {boolean} */
  get isSettled() {
    return this.activity === "idle" && !this.#unsent.has(this.url);
  }

  /** @returns {boolean} */
  get #awaitsTranscript() {
    const isAwaited = (/** @type {Take} */ take) => take.has_speech && take.transcript === null;
    return "hasTranscriber" in this.element.dataset && this.state.takes.some(isAwaited);
  }

  /** Lists the takes whose transcripts the box lacks, up to the first that has none yet. @returns {Take[]} */
  #offered() {
    const spoken = this.state.takes.filter((take) => take.has_speech);
    const first = spoken.findIndex((take) => take.transcript === null);
    const ready = first < 0 ? spoken : spoken.slice(0, first);
    return ready.filter(
      (take) => take.transcript && !take.is_in_box && this.#given.get(take.key) !== take.transcript,
    );
  }

  /** Lists what the box has been given, and the server does not know of. @returns {[string, string][]} */
  #untold() {
    const isUntold = (/** @type {Take} */ take) =>
      !take.is_in_box && this.#given.get(take.key) === take.transcript;
    return this.state.takes.filter(isUntold).map((take) => [take.key, take.transcript ?? ""]);
  }

  /** @returns {boolean} */
  get hasUntold() {
    return this.#untold().length > 0;
  }

  /** The same rule as the server's `Form::takes_transcript`. @returns {boolean} */
  get #isTypedOut() {
    return [...this.box.value.replace(/\s/g, "")].length >= (this.state.sound.typed_out_at ?? 0);
  }

  /** A transcript is only offered to someone who has begun to type their speech. @returns {boolean} */
  get #isTyping() {
    const hasTranscript = this.state.takes.some(
      (take) => take.is_in_box || this.#given.has(take.key),
    );
    return this.#isTypedOut || (!hasTranscript && this.box.value.trim() !== "");
  }

  /**
   * @param {import("./unsent_sound.js").Answer} answer
   * @returns {void}
   */
  receive(answer) {
    if (typeof answer === "object") this.state = answer.state;
    this.show();
  }

  /** Exchanges news with the server if there may be any, and fills the box. @returns {Promise<void>} */
  async catchUp() {
    if (this.hasUntold) {
      this.receive(await ask(`${this.url}/takes`, JSON.stringify({ in_box: this.#untold() })));
    } else if (this.isSettled && this.#awaitsTranscript) {
      const answer = await ask(`${this.url}/takes`);
      if (this.isSettled) this.receive(answer);
    }
    if (!this.isSettled || document.hidden || this.hasUntold) return;
    const isTyping = this.#isTyping;
    for (const take of this.#offered()) {
      if (!isTyping || this.#isInBox(take.key, take.transcript ?? "")) this.#putInBox(take);
    }
  }

  /**
   * An earlier page may have put a transcript there, and been closed before it told the server.
   * @param {string} key
   * @param {string} text
   * @returns {boolean}
   */
  #isInBox(key, text) {
    const { takes } = this.state;
    const earlier = takes.slice(
      0,
      takes.findIndex((take) => take.key === key),
    );
    const given = earlier.map((take) => take.transcript).join(" ");
    return this.box.value.split(text).length > given.split(text).length;
  }

  /**
   * @param {Take} take
   * @returns {void}
   */
  #putInBox({ key, transcript }) {
    const { value } = this.box;
    const text = transcript ?? "";
    const isThere = this.#isInBox(key, text);
    this.#given.set(key, text);
    if (!isThere) {
      const space = /\S$/.test(value) ? " " : "";
      this.box.setRangeText(space + text, value.length, value.length, "preserve");
    }
    this.box.dispatchEvent(new Event("input", { bubbles: true }));
    if (this.#offered().length === 0) this.catchUp();
  }

  /** @returns {Promise<void>} */
  async #startAgain() {
    if (!confirm(phrase("confirm_start_again"))) return;
    const discarded = this.state.takes.map((take) => take.key);
    const answer = await ask(`${this.url}/takes`, JSON.stringify({ discarded }));
    this.trouble = typeof answer === "object" ? "" : "recorder_unreachable";
    if (typeof answer === "object") {
      this.box.value = "";
      this.box.dispatchEvent(new Event("input", { bubbles: true }));
      this.button.focus();
    }
    this.receive(answer);
  }

  /**
   * @param {string} selector
   * @param {string} text
   * @returns {void}
   */
  #write(selector, text) {
    // To write the same text again would have a screen reader repeat it, and undo a translator's work.
    const element = part(this.element, selector, HTMLElement);
    if (element.dataset.text !== text) element.textContent = element.dataset.text = text;
  }

  /** @returns {string} */
  #troubleKey() {
    const last = this.state.takes.at(-1);
    if (this.isSendingFailed) return "sound_not_sent";
    if (this.trouble || !this.isSettled || last === undefined) return this.trouble;
    if (!last.has_speech) return "nothing_heard";
    return last.transcript === "" && this.box.value === "" ? "no_words_recognised" : "";
  }

  /** @returns {void} */
  show() {
    const { spoken_seconds: count, recorded_samples: samples, sound } = this.state;
    const isRecording = this.activity === "recording";
    const seconds = Math.floor(this.seconds);
    const min = Number(this.element.dataset.minSeconds ?? 0);
    const [trouble, offered] = [this.#troubleKey(), this.#offered()];
    this.element.toggleAttribute("data-recording", isRecording);
    this.element.toggleAttribute("data-unsent", this.isSendingFailed);
    this.#write(
      ".record",
      phrase(isRecording ? "stop_recording" : this.seconds > 0 ? "record_more" : "record"),
    );
    this.#write(
      ".recorded",
      `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`,
    );
    const progress = phrase(count < min ? "spoken_so_far" : "spoken_enough", { count, min });
    this.#write(".spoken", this.seconds > 0 || min > 0 ? progress : "");
    this.#write(".trouble", trouble && phrase(trouble));
    const isWaiting = this.isSettled && this.#awaitsTranscript && !this.#isTypedOut;
    this.#write(".transcribing", isWaiting ? phrase("transcribing") : "");
    part(this.element, ".offer", HTMLElement).hidden = offered.length === 0 || !this.#isTyping;
    this.#write(".offer blockquote", offered.map((take) => take.transcript).join(" "));
    const canPlay = this.isSettled && samples > 0;
    part(this.element, ".playback", HTMLElement).hidden = !canPlay;
    const source = `${this.url}?last=${this.state.takes.at(-1)?.key}&samples=${samples}`;
    // The length of a fresh recording is shown at once. A page of earlier ones does not load them all.
    if (isRecording) this.player.preload = "metadata";
    if (canPlay && this.player.getAttribute("src") !== source) this.player.src = source;
    if (!isRecording) this.meter.value = 0;
    if (this.card.dataset.sound !== JSON.stringify(sound)) {
      // The task's script reads this at any change, and says whether the item is ready.
      this.card.dataset.sound = JSON.stringify(sound);
      this.card.dispatchEvent(new Event("change", { bubbles: true }));
    }
  }
}

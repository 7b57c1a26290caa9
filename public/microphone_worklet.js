// Turns the microphone's sound into blocks of 16-bit samples at the server's rate, off the page's thread.

/** TypeScript has no declarations for a worklet's globals. @type {any} */
const scope = globalThis;
const RATE = 16000;
const BLOCK = RATE / 4;

class Blocks extends scope.AudioWorkletProcessor {
  step = scope.sampleRate / RATE;
  block = new Int16Array(BLOCK);
  length = 0;
  /** Where the next sample lies, counted from the last one of the previous input. */
  next = 1;
  previous = 0;
  isStopped = false;

  constructor() {
    super();
    this.port.onmessage = () => {
      this.isStopped = true;
      this.send();
    };
  }

  /** @returns {void} */
  send() {
    this.port.postMessage({ samples: this.block.slice(0, this.length), isLast: this.isStopped });
    this.length = 0;
  }

  /**
   * @param {Float32Array[][]} inputs
   * @returns {boolean}
   */
  process([[input]]) {
    if (this.isStopped || input === undefined) return !this.isStopped;
    for (; this.next < input.length; this.next += this.step) {
      const index = Math.floor(this.next);
      const before = index === 0 ? this.previous : input[index - 1];
      const sample = before + (input[index] - before) * (this.next - index);
      this.block[this.length++] = Math.round(32767 * Math.max(-1, Math.min(1, sample)));
      if (this.length === BLOCK) this.send();
    }
    this.next -= input.length;
    this.previous = input[input.length - 1];
    return true;
  }
}

scope.registerProcessor("blocks", Blocks);

export {};

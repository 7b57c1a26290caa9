// The microphone, and the phrases, that the recorder and the microphone check share.

export const SAMPLES_PER_SECOND = 16000;
/** The lower rate cannot hold anything higher, which would come back as noise. */
const HIGHEST_PITCH = 7200;

/** @typedef {"unsupported" | "missing" | "refused"} Failure */

/** @type {{ texts: { key: string, text: string }[] }[]} */
const sections = JSON.parse(document.getElementById("sound-phrases")?.dataset.phrases ?? "[]");

/**
 * Returns one of the study's phrases, with values in place of its placeholders.
 * @param {string} key
 * @param {Record<string, number>} values
 * @returns {string}
 */
export function phrase(key, values = {}) {
  const found = sections.flatMap(({ texts }) => texts).find((known) => known.key === key);
  return (found?.text ?? key).replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * Returns a part of the page that the server has rendered.
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} kind
 * @returns {T}
 */
export function part(parent, selector, kind) {
  const found = parent.querySelector(selector);
  if (found instanceof kind) return found;
  throw new Error(`The page lacks ${selector}`);
}

/**
 * Says why the microphone could not be opened.
 * @param {unknown} error
 * @returns {Failure}
 */
export function failureOf(error) {
  const name = error instanceof Error ? error.name : "";
  if (["NotAllowedError", "SecurityError"].includes(name)) return "refused";
  const isMissing = ["NotFoundError", "NotReadableError", "AbortError"].includes(name);
  return isMissing ? "missing" : "unsupported";
}

/**
 * Returns the loudness from 0 to 1, on a scale of 60 decibels.
 * @param {Int16Array} samples
 * @returns {number}
 */
export function level(samples) {
  const peak = samples.reduce((highest, sample) => Math.max(highest, Math.abs(sample)), 1);
  return Math.max(0, 1 + Math.log10(peak / 32767) / 3);
}

/**
 * Passes the microphone's sound to `take` four times a second. It returns the function that stops that, after a last block.
 * @param {(samples: Int16Array<ArrayBuffer>, isLast: boolean) => void} take
 * @param {() => void} onLost
 * @returns {Promise<() => Promise<void>>}
 */
export async function listen(take, onLost) {
  // Safari starts a context only while the press is being handled.
  const context = new AudioContext();
  /** @type {MediaStream | undefined} */
  let stream;
  const close = () => {
    for (const track of stream?.getTracks() ?? []) track.stop();
    context.close();
  };
  try {
    const worklet = new URL("microphone_worklet.js", import.meta.url);
    await context.audioWorklet.addModule(worklet);
    stream = await navigator.mediaDevices.getUserMedia({ audio: { echoCancellation: false } });
  } catch (error) {
    close();
    throw error;
  }
  const blocks = new AudioWorkletNode(context, "blocks", {
    channelCount: 1,
    channelCountMode: "explicit",
  });
  const filter = () => new BiquadFilterNode(context, { frequency: HIGHEST_PITCH });
  const source = context.createMediaStreamSource(stream);
  source.connect(filter()).connect(filter()).connect(blocks).connect(context.destination);
  context.resume();
  stream.getAudioTracks()[0].addEventListener("ended", onLost);
  return stopper(blocks.port, take, close);
}

/**
 * @param {MessagePort} port
 * @param {(samples: Int16Array<ArrayBuffer>, isLast: boolean) => void} take
 * @param {() => void} close
 * @returns {() => Promise<void>}
 */
function stopper(port, take, close) {
  port.onmessage = ({ data }) => take(data.samples, false);
  return () =>
    new Promise((resolve) => {
      /** @param {Int16Array<ArrayBuffer>} samples */
      const end = (samples) => {
        clearTimeout(timer);
        port.onmessage = null;
        close();
        take(samples, true);
        resolve();
      };
      // A context that the system has suspended never answers.
      const timer = setTimeout(() => end(new Int16Array()), 2000);
      port.onmessage = ({ data }) => (data.isLast ? end(data.samples) : take(data.samples, false));
      port.postMessage("stop");
    });
}

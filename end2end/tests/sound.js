// A fake microphone for the browsers, and a stand-in for a transcriber.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { test as base, button, hydrated } from "./site.js";

const RATE = 48_000;

// Writes a WAV file whose tone swells and fades three times a second, as syllables do.
function generatedSpeech() {
  const samples = Int16Array.from({ length: 2 * RATE }, (_, at) => {
    const phase = (2 * Math.PI * at) / RATE;
    const voice = [1, 2, 3, 5].reduce(
      (sum, n) => sum + Math.sin(n * (180 * phase + 9 * Math.sin(2 * phase))),
      0,
    );
    return 4000 * voice * Math.max(0, Math.sin(3 * phase));
  });
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  for (const [at, value] of [
    [4, 36 + samples.byteLength],
    [16, 16],
    [20, 0x10001],
    [24, RATE],
    [28, 2 * RATE],
    [32, 0x100002],
    [40, samples.byteLength],
  ]) {
    header.writeUInt32LE(value, at);
  }
  const path = join(mkdtempSync(join(tmpdir(), "tacit-sound-")), "speech.wav");
  writeFileSync(path, Buffer.concat([header, Buffer.from(samples.buffer)]));
  return path;
}

// Firefox's own fake microphone is one steady tone, and without a sound card its Web Audio never starts.
// So it gets a sound server of its own, whose microphone hears the file over and over.
async function withSoundServer(file, use) {
  const folder = mkdtempSync(join(tmpdir(), "tacit-pulse-"));
  const socket = join(folder, "socket");
  const env = { ...process.env, PULSE_SERVER: `unix:${socket}` };
  const modules = [
    "null-sink sink_name=speakers",
    "null-sink sink_name=voice",
    "remap-source master=voice.monitor source_name=microphone",
    `native-protocol-unix auth-anonymous=1 socket=${socket}`,
  ];
  const options = ["-n", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"];
  const server = spawn(
    "pulseaudio",
    [...options, ...modules.map((one) => `--load=module-${one}`)],
    {
      env: { ...process.env, HOME: folder, XDG_RUNTIME_DIR: folder },
      stdio: "ignore",
    },
  );
  await expect.poll(() => existsSync(socket), { timeout: 30_000 }).toBe(true);
  execFileSync("pactl", ["set-default-source", "microphone"], { env });
  let player;
  const play = () => {
    player = spawn("paplay", ["--device=voice", "--latency-msec=100", file], {
      env,
      stdio: "ignore",
    });
    player.on("exit", () => server.killed || play());
  };
  play();
  await use(env);
  server.kill();
  player.kill();
  rmSync(folder, { recursive: true, force: true });
}

export const TRANSCRIPT = "Two dogs run along a beach without their owner";

export const test = base.extend({
  // `TACIT_TEST_SPEECH` names a WAV file of real speech, to be heard in place of the generated one.
  launchOptions: [
    async ({ launchOptions, browserName }, use) => {
      const file = process.env.TACIT_TEST_SPEECH ?? generatedSpeech();
      if (browserName === "firefox") {
        const firefoxUserPrefs = { "media.navigator.permission.disabled": true };
        await withSoundServer(file, (env) => use({ ...launchOptions, env, firefoxUserPrefs }));
      } else {
        const args = [
          "--use-fake-ui-for-media-stream",
          "--use-fake-device-for-media-stream",
          `--use-file-for-fake-audio-capture=${file}`,
        ];
        await use({ ...launchOptions, args });
      }
    },
    { scope: "worker" },
  ],
  transcriber: async ({ site }, use) => {
    const transcriber = { isDown: false, text: TRANSCRIPT };
    const server = createServer((request, response) => {
      request.resume().on("end", () => {
        const works = !transcriber.isDown && request.url === "/v1/audio/transcriptions";
        response.writeHead(works ? 200 : 503, { "content-type": "application/json" });
        response.end(
          JSON.stringify(works ? { text: transcriber.text } : { error: { message: "Down" } }),
        );
      });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    site.run(
      `models add whisper --url http://127.0.0.1:${server.address().port}/v1 --model generated`,
    );
    await use(transcriber);
    server.close();
  },
});

export async function passCheck(page, url) {
  await page.goto(url);
  await button(page, "I agree to take part").click();
  await button(page, "Check my microphone").click();
  await button(page, "Continue").click();
  await hydrated(page);
}

// Records until the server has heard enough for this card.
export async function speak(card) {
  await card.locator(".record").click();
  await expect(card.locator(".record")).toHaveText("Stop");
  await expect(card.locator(".spoken")).toHaveText(/^\d+ seconds spoken/);
  await card.locator(".record").click();
  await expect(card.locator("audio")).toBeVisible();
}

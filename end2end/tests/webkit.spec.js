// A worker's main path in WebKit, the engine of Safari. Playwright drives only its own build of
// WebKit, so this speaks WebDriver to WebKitGTK.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { test as base, expect } from "@playwright/test";
import { CODE, EIGHT_WORDS, Site } from "./site.js";

// The WebDriver standard names elements by this key.
const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

class WebKit {
  #driver;
  #url;

  async start() {
    const port = await freePort();
    const command = ["--auto-servernum", "WebKitWebDriver", `--port=${port}`];
    // It leads a process group, so that its display and its browser can be ended with it.
    this.#driver = spawn("xvfb-run", command, { detached: true, stdio: "ignore" });
    this.#url = `http://127.0.0.1:${port}`;
    await expect(() => this.send("GET", "/status")).toPass({ timeout: 60_000 });
    const timeouts = { implicit: 20_000 };
    const session = await this.send("POST", "/session", {
      capabilities: { alwaysMatch: { timeouts } },
    });
    this.#url += `/session/${session.sessionId}`;
  }

  async stop() {
    process.kill(-this.#driver.pid);
    await once(this.#driver, "exit");
  }

  async send(method, path, body) {
    const answer = await fetch(this.#url + path, { method, body: body && JSON.stringify(body) });
    const { value } = await answer.json();
    if (!answer.ok) throw new Error(`${path}: ${value.error} ${value.message}`);
    return value;
  }

  async onElement(selector, method, path, body) {
    const found = await this.send("POST", "/element", { using: "css selector", value: selector });
    return this.send(method, `/element/${found[ELEMENT]}/${path}`, body);
  }

  click(selector) {
    return this.onElement(selector, "POST", "click", {});
  }

  type(selector, text) {
    return this.onElement(selector, "POST", "value", { text });
  }

  // An element may be replaced between finding it and reading it, so this tries again.
  expectText(selector, text, source = "text") {
    const read = () => this.onElement(selector, "GET", source);
    return expect(async () => expect(await read()).toContain(text)).toPass({ timeout: 30_000 });
  }
}

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  parts: async ({}, use) => {
    const [site, webkit] = [new Site(), new WebKit()];
    await webkit.start();
    await use({ site, webkit });
    await Promise.all([webkit.stop(), site.kill()]);
    site.remove();
  },
});

test("a worker consents, is saved as they type, reloads and finishes", async ({ parts }) => {
  const { site, webkit } = parts;
  await site.openStudy();
  await webkit.send("POST", "/url", { url: site.link() });
  await webkit.click("button[value=yes]");
  await webkit.expectText(".save-state", "Saves as you type");

  await webkit.type("#caption-1", EIGHT_WORDS);
  await webkit.expectText("#notes-1", "8 words · ready");
  await expect.poll(() => site.drafts()).toEqual([EIGHT_WORDS]);
  await webkit.send("POST", "/refresh", {});
  await webkit.expectText("#caption-1", EIGHT_WORDS, "property/value");

  await webkit.type("#caption-2", "too short");
  await expect.poll(() => site.drafts()).toEqual([EIGHT_WORDS, "too short"]);
  await webkit.click("button[value=finish]");
  await webkit.expectText("#error-2", "This has 2.");
  await webkit.type("#caption-2", ` ${EIGHT_WORDS}`);
  await webkit.type("#caption-3", EIGHT_WORDS);
  await webkit.click("button[value=finish]");
  await webkit.expectText(".completion-code", CODE);
  expect(site.rows("workers")[0]).toMatchObject({ status: "counted", time_source: "browser" });
});

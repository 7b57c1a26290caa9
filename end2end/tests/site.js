// Gives each test an install of its own, served by the real binary.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";

const BINARY = process.env.TACIT_BIN ?? resolve(import.meta.dirname, "../../target/debug/tacit");

export const CODE = "C1A2B3C4";
export const PASSWORD = "correct horse";
export const RETRYING = "Not saved yet, retrying";
export const EIGHT_WORDS = "A small dog runs along a sandy beach";

export class Site {
  folder = mkdtempSync(join(tmpdir(), "tacit-"));
  url = "http://127.0.0.1:0";
  output = "";
  // A test that breaks the bundle on purpose sets this.
  expectsScriptErrors = false;
  // A test that keeps the bundle from loading sets this. Firefox reports that even when it is handled.
  blocksBundle = false;
  #server;
  env = {
    ...process.env,
    TACIT_DATA: "data",
    TACIT_DATABASE_URL: "",
    TACIT_IMAGES_URL: "",
    TACIT_PROLIFIC_TOKEN: "",
    TACIT_PROLIFIC_TOKEN_FILE: undefined,
  };
  #options = { cwd: this.folder, env: this.env };

  get pid() {
    return this.#server.pid;
  }

  run(command, input = "") {
    const options = { ...this.#options, input, encoding: "utf8", stdio: "pipe" };
    return execFileSync(BINARY, command.split(" "), options);
  }

  // Starts a command without waiting for it.
  spawn(command) {
    return spawn(BINARY, command.split(" "), { ...this.#options, stdio: "ignore" });
  }

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  // Starts the server. A restart keeps the port.
  async start(command = "serve") {
    this.#server = spawn(BINARY, [command, "--listen", new URL(this.url).host], this.#options);
    this.output = "";
    for (const stream of [this.#server.stdout, this.#server.stderr]) {
      stream.on("data", (text) => {
        this.output += text;
      });
    }
    await expect.poll(() => this.output, { timeout: 60_000 }).toContain("Listening on");
    this.url = this.output.match(/Listening on (\S+)/)[1];
  }

  async kill() {
    if (this.#server?.kill("SIGKILL")) await once(this.#server, "exit");
  }

  remove() {
    rmSync(this.folder, { recursive: true });
  }

  // Serves the open study "pilot": three photos in one condition.
  async openStudy(settings = "") {
    await this.openStudyWith(
      `hourly_rate = 15\ncompletion_code = "${CODE}"\n${settings}
       [[conditions]]\nname = "first"\npreset = "pixmo"`,
    );
  }

  // Does the same for a study file that goes on like this after its estimate.
  async openStudyWith(rest) {
    mkdirSync(join(this.folder, "photos"));
    for (const number of [1, 2, 3]) this.write(`photos/${number}.png`, png(number));
    this.write(
      "study.toml",
      `slug = "pilot"\ntitle = "Describe photos"\nimage_set = "set"\nestimate = "10m"\n${rest}`,
    );
    for (const command of [
      "images import set photos",
      "study apply study.toml",
      "study open pilot",
    ]) {
      this.run(command);
    }
    await this.start();
  }

  link(number = 1, slug = "pilot") {
    const id = (letter) => letter + String(number).padStart(23, "0");
    return `${this.url}/s/${slug}?PROLIFIC_PID=${id("a")}&STUDY_ID=${id("c")}&SESSION_ID=${id("b")}`;
  }

  // Returns the rows of an export in which no field needs quotes.
  rows(table) {
    const lines = this.run(`export ${table} pilot --raw --all`).trim().split("\r\n");
    const [header, ...rows] = lines.map((line) => line.split(","));
    return rows.map((row) => Object.fromEntries(header.map((name, at) => [name, row[at]])));
  }

  drafts() {
    return this.rows("captions").map((row) => row.caption);
  }
}

// Returns a plain grey image, tall for an even number and wide for an odd one.
export function png(number) {
  const [width, height] = number % 2 ? [640, 424] : [424, 640];
  const word = (value) => Buffer.from(value.toString(16).padStart(8, "0"), "hex");
  const chunk = (type, data) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc32(body))]);
  };
  const row = Buffer.alloc(width + 1, 100 + number).fill(0, 0, 1);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    chunk("IHDR", Buffer.concat([word(width), word(height), Buffer.from([8, 0, 0, 0, 0])])),
    chunk("IDAT", deflateSync(Buffer.concat(Array(height).fill(row)))),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

export const test = base.extend({
  // It also fails a test whose pages throw, or break the content security policy.
  site: async ({ browserName, context, javaScriptEnabled }, use) => {
    const faults = [];
    const site = new Site();
    context.on("weberror", (error) => {
      const { message } = error.error();
      const isFailedLoad = /NetworkError|error loading dynamically imported/.test(message);
      if (!(site.blocksBundle && isFailedLoad)) faults.push(message);
    });
    // Playwright cannot drive Firefox with its scripts off, so there they are kept from loading.
    if (browserName === "firefox" && !javaScriptEnabled) {
      site.blocksBundle = true;
      await context.route("**/*.js", (route) => route.abort());
    }
    context.on("console", (message) => {
      if (/Content Security Policy|panicked/.test(message.text())) faults.push(message.text());
    });
    await use(site);
    await site.kill();
    site.remove();
    expect(faults.length > 0, faults.join("\n")).toBe(site.expectsScriptErrors);
  },
});

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const link = (page, name) => page.getByRole("link", { name, exact: true });
export const box = (page, index) => page.locator("textarea").nth(index);
export const saveState = (page) => page.locator(".save-state");

export const sidewaysOverflow = (page) =>
  page.locator("html").evaluate((root) => root.scrollWidth - root.clientWidth);

export async function hydrated(page) {
  await expect(saveState(page)).not.toContainText("Press Save");
}

export async function consent(page, url) {
  await page.goto(url);
  await button(page, "I agree to take part").click();
  await expect(box(page, 0)).toBeVisible();
}

export async function begin(page, url) {
  await consent(page, url);
  await hydrated(page);
}

export async function finish(page, text = EIGHT_WORDS) {
  for (const each of await page.locator("textarea").all()) await each.fill(text);
  await button(page, "Finish").click();
  await expect(page.getByRole("link", { name: "Return to Prolific" })).toBeVisible();
}

export async function makeFirstAdmin(page, site) {
  await page.goto(site.url + site.output.match(/\/setup\/\w+/)[0]);
  await page.getByLabel("Name").fill("admin");
  await page.getByLabel("Password").fill(PASSWORD);
  await button(page, "Make account").click();
}

export async function signIn(page, site, name, password = PASSWORD) {
  await page.goto(`${site.url}/admin`);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Password").fill(password);
  await button(page, "Sign in").click();
}

// Makes an account named after its role.
export async function signInAs(page, site, role) {
  site.run(`user add ${role} --role ${role} --password-stdin`, PASSWORD);
  await signIn(page, site, role);
  await expect(button(page, "Sign out")).toBeVisible();
}

export async function expectAccessible(page) {
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await new AxeBuilder({ page }).withTags(tags).analyze();
  const faults = violations.map(({ id, nodes }) => [id, nodes[0].html, nodes[0].failureSummary]);
  expect(faults, page.url()).toEqual([]);
}

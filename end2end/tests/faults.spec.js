// The server lives on, and cannot store anything for a while.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { begin, box, finish, RETRYING, saveState, test } from "./site.js";

async function recovers(page, site, fail, mend) {
  await site.openStudy();
  await begin(page, site.link());
  await box(page, 0).fill("before the fault");
  await expect(saveState(page)).toHaveText("Saved");
  await fail();
  await box(page, 1).fill("during the fault");
  await expect(saveState(page)).toHaveText(RETRYING);
  await mend();
  await expect(saveState(page)).toHaveText("Saved");
  expect(site.drafts()).toEqual(["before the fault", "during the fault"]);
  await finish(page);
}

test("a full disk is told of, and costs no text", async ({ page, site }) => {
  test.skip(process.platform !== "linux", "it needs Linux's prlimit");
  const limit = (bytes) => execFileSync("prlimit", [`--pid=${site.pid}`, `--fsize=${bytes}:`]);
  await recovers(
    page,
    site,
    () => limit(0),
    () => limit("unlimited"),
  );
});

test("a restart of PostgreSQL is told of, and costs no text", async ({ page, site }) => {
  test.skip(process.env.TACIT_SKIP_POSTGRES === "1", "there is no PostgreSQL");
  // It answers each line by running it, and removes the server when its input ends.
  const script = `source scripts/lib.sh; find_postgres && start_postgres || exit
    echo "$postgres_url"; while read -r order; do "$order"; echo done; done`;
  const cwd = resolve(import.meta.dirname, "../..");
  const shell = spawn("bash", ["-c", script], { cwd, stdio: ["pipe", "pipe", "inherit"] });
  const answers = createInterface(shell.stdout)[Symbol.asyncIterator]();
  const order = (name) => shell.stdin.write(`${name}\n`) && answers.next();
  const ended = once(shell, "exit");
  try {
    site.env.TACIT_DATABASE_URL = (await answers.next()).value;
    expect(site.env.TACIT_DATABASE_URL).toMatch(/^postgres:/);
    await recovers(
      page,
      site,
      () => order("halt_postgres"),
      () => order("resume_postgres"),
    );
  } finally {
    shell.stdin.end();
    await ended;
  }
});

import { defineConfig } from "@playwright/test";

// Playwright drives an ordinary Firefox through WebDriver BiDi. From 1.65 on it needs a command
// that Firefox ESR 153 lacks, which is why `package.json` pins its version.
const firefox = {
  browserName: "firefox",
  channel: "moz-firefox",
  launchOptions: { executablePath: process.env.TACIT_FIREFOX },
};

export default defineConfig({
  testDir: "tests",
  fullyParallel: true,
  forbidOnly: Boolean(process.env.CI),
  workers: 2,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1366, height: 768 },
    screenshot: "only-on-failure",
  },
  projects: [
    {
      name: "chromium",
      testIgnore: "webkit.spec.js",
      use: { launchOptions: { executablePath: process.env.TACIT_CHROMIUM } },
    },
    {
      name: "firefox",
      testMatch: /(ending|languages|page|phones|recruitment|saving|speech|study|time)\.spec/,
      // The rules of accessibility are the same in every browser, and slow to check in this one.
      grepInvert: [/the review console/, /WCAG/],
      // Its driver is experimental, and does not wait for a navigation that a click begins.
      retries: 1,
      use: firefox,
    },
    { name: "webkit", testMatch: "webkit.spec.js" },
  ],
});

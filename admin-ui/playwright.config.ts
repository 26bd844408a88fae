// Browser tests: the real server, in the system's Chromium.
import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const executablePath =
  process.env.CHROMIUM ??
  execFileSync("sh", ["-c", "command -v chromium || command -v chromium-browser || command -v google-chrome"], {
    encoding: "utf8",
  }).trim();

export default defineConfig({
  testDir: "e2e",
  testMatch: `*.${process.env.E2E_KIND ?? "spec"}.ts`,
  workers: 1,
  timeout: 120_000,
  expect: { timeout: 15_000 },
  forbidOnly: !!process.env.CI,
  reporter: "list",
  use: {
    locale: "en-GB",
    viewport: { width: 1360, height: 850 },
    actionTimeout: 15_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: { executablePath, args: ["--disable-quic", "--disable-gpu"] },
  },
});

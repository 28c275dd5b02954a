import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

/** Starts a browser that lasts as long as the test. */
export async function launchBrowser(t) {
  const candidates = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  assert.ok(executablePath, "Install chromium, or set CHROMIUM to the path of the browser.");
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
  t.after(() => browser.close());
  return browser;
}

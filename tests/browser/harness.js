// Serves the built site under a sub-path with no special headers, and drives it in Chromium.

import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, extname, join, resolve } from "node:path";
import { chromium } from "playwright-core";

/** @typedef {import("playwright-core").Page} Page */

export const ROOT = resolve(import.meta.dirname, "../..");
export const SHARED = resolve(ROOT, "../shared");
export const LARYNX = join(SHARED, "data/larynx");
const SUB_PATH = "/lab/tools/kymotract/";

/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Options for a test that reads the real recordings. In CI it fails without them. */
export const needsData = {
  skip: !existsSync(LARYNX) && !process.env.CI && "the recordings in ../shared/data are not here",
};

function findChromium() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  const mac = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
  return process.env.CHROMIUM ?? [...onPath, mac].find(existsSync);
}

export async function startSite() {
  const server = createServer((request, response) => {
    const path = new URL(request.url ?? "", "http://localhost").pathname;
    const file = join(ROOT, "dist", path.slice(SUB_PATH.length) || "index.html");
    if (path.startsWith(SUB_PATH) && existsSync(file)) {
      response.writeHead(200, { "content-type": MEDIA_TYPES[extname(file)] }).end(readFileSync(file));
    } else {
      response.writeHead(404).end();
    }
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", () => listening(null)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const url = `http://localhost:${port}${SUB_PATH}`;
  const browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
  const scratch = mkdtempSync(join(tmpdir(), "kymotract-"));

  return {
    url,
    scratch,
    /**
     * A fresh profile. `faults` collects errors, and requests that fail or leave the site.
     * @param {import("playwright-core").BrowserContextOptions} options
     */
    async visit(options = {}) {
      const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
      page.on("request", (sent) => /^(blob|data):/.test(sent.url()) || sent.url().startsWith(url) || faults.push(sent.url()));
      await page.goto(url);
      await page.getByText("Drop a recording here").waitFor();
      return { page, faults };
    },
    async stop() {
      await browser.close();
      server.close();
      rmSync(scratch, { recursive: true });
    },
  };
}

/**
 * Waits until the button is enabled, and gives the text that it downloads.
 * @param {Page} page
 * @param {string} name
 */
export async function download(page, name) {
  const [saved] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("button", { name }).click(),
  ]);
  return readFileSync(await saved.path(), "utf8");
}

/** @param {Page} page */
export async function pageReport(page) {
  return JSON.parse(await download(page, "JSON"));
}

/**
 * @param {Page} page
 * @param {string | string[]} files
 */
export async function openFiles(page, files) {
  await page.locator("input[type=file]").setInputFiles(files);
}

/**
 * @param {Page} page
 * @param {string} label
 * @param {string | number} value
 */
export async function type(page, label, value) {
  await page.getByRole("textbox", { name: label }).fill(String(value));
  await page.getByRole("textbox", { name: label }).press("Enter");
}

/** @param {string[]} args */
export function command(...args) {
  const program = join(ROOT, "target/release/kymotract");
  return JSON.parse(execFileSync(program, [...args, "--json"], { encoding: "utf8" }));
}

/** @param {string[]} args */
export function ffmpeg(...args) {
  execFileSync("ffmpeg", ["-v", "error", "-y", ...args]);
}

// What the test files share. Each file gets its own server and browser.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after } from "node:test";

import { command, ffmpeg, startSite } from "./harness.js";

export const site = await startSite();
after(() => site.stop());

/** A test with a fresh page, which must log no error and ask no other site for anything. */
export const withPage = (body, options) => async () => {
  const { page, faults } = await site.visit(options);
  try {
    await body(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
};

export function assertNear(value, expected, tolerance) {
  assert.ok(typeof value === "number" && Math.abs(value - expected) <= tolerance, `${value} is not ${expected} ± ${tolerance}`);
}

export function assertSameReport(actual, expected) {
  assert.deepEqual({ ...actual, fit_seconds: 0 }, { ...expected, fit_seconds: 0 });
}

/** Drags a file or folder in from outside the browser. */
export async function drop(page, path) {
  const browser = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ["dragEnter", "dragOver", "drop"]) {
    await browser.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  }
}

export async function drag(page, from, [dx, dy]) {
  await page.mouse.move(...from);
  await page.mouse.down();
  await page.mouse.move(from[0] + dx, from[1] + dy, { steps: 4 });
  await page.mouse.up();
}

export async function centre(locator) {
  const box = await locator.boundingBox();
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** Pixels of one colour in the kymogram's drawing, between two shares of its height. */
export function countColour(page, colour, shares) {
  return page.locator(".kymogram .drawing").evaluate((canvas, [rgb, [top, bottom]]) => {
    const { data } = canvas.getContext("2d").getImageData(0, top * canvas.height, canvas.width, (bottom - top) * canvas.height);
    return data.filter((_, k) => k % 4 === 0 && data[k + 3] > 200 && rgb.every((c, j) => Math.abs(data[k + j] - c) < 12)).length;
  }, [colour, shares]);
}

/** What the canvases hold once the page has drawn. */
export function pixels(page, selector) {
  return page.evaluate(async (selector) => {
    await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    return [...document.querySelectorAll(selector)].map((canvas) => canvas.toDataURL()).join();
  }, selector);
}

let pictures;

/** A folder of 640 simulated pictures, in which the left fold moves less. */
export function simulatedPictures() {
  if (!pictures) {
    pictures = join(site.scratch, "pictures");
    command("simulate", "asymmetric", "--out", pictures);
  }
  return pictures;
}

export function encoded(name, options) {
  const file = join(site.scratch, name);
  ffmpeg("-i", join(simulatedPictures(), "simulated-%06d.png"), ...options.split(" "), file);
  return file;
}

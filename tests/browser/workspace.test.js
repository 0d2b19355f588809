// The workspace's controls, on simulated recordings.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { ffmpeg, openFiles, pageReport, type } from "./harness.js";
import { assertNear, centre, drag, encoded, pixels, site, withPage } from "./support.js";

const withSample = (name, body, options) => withPage(async (page) => {
  await page.getByRole("button", { name }).click();
  await body(page, await pageReport(page));
}, options);

test("each sample opens with one click, and says that it is simulated", withSample("Healthy voice", async (page) => {
  for (const [name, f0Hz] of [["Asymmetric folds", 170], ["Pitch glide", 158.8], ["Breathy voice", 210], ["Healthy voice", 125]]) {
    await page.getByLabel("Simulated samples").selectOption(name);
    const report = await pageReport(page);
    assertNear(report.f0_hz, f0Hz, 0.5);
    assert.ok(report.simulated && (await page.locator("header .badge").isVisible()));
  }
}));

test("each layer changes the kymogram, and switching it back restores it", withSample("Healthy voice", async (page) => {
  const before = await pixels(page, ".kymogram canvas");
  for (const name of ["Mask", "Contours", "Wall", "Without wall", "Midline", "Edge classes", "Particles", "Forecast", "90% bands", "Fitted edges", "Whole line"]) {
    await page.getByRole("checkbox", { name, exact: true }).click();
    assert.notEqual(await pixels(page, ".kymogram canvas"), before, name);
    await page.getByRole("checkbox", { name, exact: true }).click();
    assert.equal(await pixels(page, ".kymogram canvas"), before, name);
  }
}));

test("dragging the line toward the glottis's end narrows the opening", withSample("Healthy voice", async (page, before) => {
  const [x, y] = await centre(page.locator(".grip"));
  await drag(page, [x + 15, y], [0, 55]);
  const moved = await pageReport(page);
  assert.ok(moved.line.start[1] > before.line.start[1] + 30 && moved.peak_width_px < 0.75 * before.peak_width_px);

  await drag(page, await centre(page.getByRole("button", { name: "subject's left" })), [12, -10]);
  const turned = await pageReport(page);
  assert.deepEqual(turned.line.start, moved.line.start);
  assert.ok(turned.line.end[1] < moved.line.end[1] - 5);

  await drag(page, await centre(page.locator(".grip")), [0, 200]);
  assert.match(await page.getByRole("alert").innerText(), /No vibration/);
  assert.deepEqual(await pageReport(page), turned);
  await page.getByRole("button", { name: "Auto" }).click();
  assert.equal((await pageReport(page)).ete, before.ete);
}));

test("swapping the sides swaps the folds and their labels", withSample("Asymmetric folds", async (page, before) => {
  const rightEnd = async () => (await centre(page.getByRole("button", { name: "subject's right" })))[0];
  const start = await rightEnd();
  await page.getByLabel("Swap left and right").check();
  assertNear((await pageReport(page)).left.peak_px, before.right.peak_px, 0.4);
  assert.ok((await rightEnd()) > start + 50);
}));

test("zooming and panning choose a range to analyse", withSample("Pitch glide", async (page, whole) => {
  const middle = await centre(page.locator(".kymogram"));
  await page.mouse.move(...middle);
  await page.mouse.wheel(0, 120);
  for (let drags = 0; drags < 3; drags++) await drag(page, middle, [-380, 0]);
  await page.getByRole("button", { name: "Analyse this range" }).click();
  const part = await pageReport(page);
  assert.ok(part.first_frame > 300 && part.frames > 170 && part.frames < 240 && part.f0_hz > whole.f0_hz + 2);
  await page.getByRole("button", { name: "All", exact: true }).click();
  assert.equal((await pageReport(page)).frames, 640);
}));

test("the video shows the very frame that the slider, a plot or the keys choose", withPage(async (page) => {
  // Large enough that the cache cannot hold it, so that going back must seek.
  const video = encoded("scrub.mp4", "-vf scale=352:416 -pix_fmt yuv420p -g 50 -preset veryfast");
  const raw = join(site.scratch, "scrub.raw");
  ffmpeg("-i", video, "-vf", "extractplanes=y,crop=352:1:0:208", "-f", "rawvideo", raw);
  const rows = readFileSync(raw);
  await openFiles(page, video);
  const assertShows = async (frame) => {
    const canvas = page.locator(`.video canvas[data-frame='${frame}']`);
    const shown = await canvas.evaluate((c) => [...c.getContext("2d").getImageData(0, 208, 352, 1).data.filter((_, k) => k % 4 === 0)]);
    // Display stretches the levels, but keeps their order.
    const truth = [...rows.subarray(352 * frame, 352 * (frame + 1))];
    const order = truth.map((_, x) => x).sort((a, b) => truth[a] - truth[b]);
    assert.ok(order.every((x, k) => k === 0 || shown[x] >= shown[order[k - 1]]), `frame ${frame}`);
    await page.getByText(`Frame ${frame}:`).waitFor();
  };
  for (const frame of [600, 333, 12, 639, 349]) {
    await page.getByRole("slider", { name: "Frame" }).fill(String(frame));
    await assertShows(frame);
  }
  await page.locator(".kymogram").press("ArrowRight");
  await assertShows(350);
  await page.locator(".parameter").first().click({ position: { x: 10, y: 80 } });
  await assertShows(0);
}));

test("a long job shows progress, leaves the page alive, and cancels cleanly", withSample("Healthy voice", async (page, before) => {
  const rows = Array.from({ length: 400_000 }, (_, k) => `${k},${Math.max(0, 9 * Math.sin(k / 4)).toFixed(1)},0\n`);
  const table = join(site.scratch, "long.csv");
  writeFileSync(table, `frame,left_px,right_px\n${rows.join("")}`);
  await openFiles(page, table);
  await page.getByRole("status").getByText("Fitting the model").waitFor();
  await page.waitForFunction(() => document.querySelector("progress").value > 0.01);
  assert.ok(await page.getByRole("button", { name: "JSON" }).isDisabled());

  const ended = Promise.any(page.workers().map((worker) => new Promise((closed) => worker.once("close", closed))));
  await page.getByRole("button", { name: "Cancel" }).click();
  await ended;
  assert.deepEqual(await pageReport(page), before);
}));

test("an ambiguous rate is questioned, and a new recording does not inherit one", withSample("Healthy voice", async (page) => {
  await type(page, "Capture rate", "4,000");
  assert.match(await page.getByRole("alert").innerText(), /thousands/);
  assert.equal((await pageReport(page)).f0_hz, null);
  await type(page, "Capture rate", 8000);
  assertNear((await pageReport(page)).f0_hz, 250, 1);
  await openFiles(page, encoded("next.mp4", "-frames:v 100"));
  assert.equal((await pageReport(page)).capture_fps, null);
  assert.equal(await page.getByRole("textbox", { name: "Capture rate" }).inputValue(), "");
}));

test("the workspace fits a phone", withSample("Healthy voice", async (page) => {
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
}, { viewport: { width: 390, height: 800 } }));

// The tract workspace.

import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { command, ffmpeg, needsData, openFiles, pageReport, SHARED, type } from "./harness.js";
import { assertNear, centre, drag, pixels, site, withPage } from "./support.js";

const TRACT = join(SHARED, "data/tract");

async function exported(page, label) {
  await page.locator(`option[value="${label}"]:enabled`).waitFor({ state: "attached" });
  const [saved] = await Promise.all([page.waitForEvent("download"), page.getByLabel("Export").selectOption(label)]);
  return readFileSync(await saved.path(), "utf8");
}

/** Twelve shapes of the built-in model, as a table of contours. */
function simulatedContours() {
  const rows = Array.from({ length: 12 }, (_, k) => `${k},${Math.sin(k) - 0.3},${Math.cos(2 * k)},${Math.sin(5 * k) / 2}\n`);
  const [table, out] = [join(site.scratch, "postures.csv"), join(site.scratch, "shapes")];
  writeFileSync(table, `frame,jaw,tongue_1,tongue_2\n${rows.join("")}`);
  command("tract", "shape", table, "--out", out, "--force");
  return join(out, "contours.csv");
}

test("with no files, presets, sliders and dragging move tubes and formants", withPage(async (page) => {
  await page.getByRole("button", { name: "Tract", exact: true }).click();
  const formants = async () => (await pageReport(page)).formants_hz;
  await page.getByRole("button", { name: "i", exact: true }).click();
  const [front, charts] = [await formants(), await pixels(page, ".chart canvas, .vowels canvas")];
  assertNear(front[1], 2332, 230);
  await page.getByRole("slider", { name: "Body, front to back" }).fill("1");
  assert.ok((await formants())[1] < front[1] - 300);
  assert.notEqual(await pixels(page, ".chart canvas, .vowels canvas"), charts);

  await page.getByRole("button", { name: "Rest" }).click();
  const rest = await formants();
  const box = await page.locator(".sagittal").boundingBox();
  await drag(page, [box.x + 0.55 * box.width, box.y + 0.315 * box.height], [0, 25]);
  assert.ok((await formants())[0] > rest[0] + 30, "lowering the tongue raises F1");

  await page.getByRole("button", { name: "k", exact: true }).click();
  await page.getByText("The tract is closed").waitFor();
  assert.match(await exported(page, "This shape's areas (Praat VocalTract)"), /VocalTract 2/);
}));

test("real contours give the command line's fit and tubes", needsData, withPage(async (page) => {
  const [file, out] = [join(TRACT, "iisc/M2.csv"), join(site.scratch, "M2")];
  await openFiles(page, file);
  const report = await pageReport(page);
  const [fit, tubes] = ["fit", "tubes"].map((job) => command("tract", job, file, "--out", out));
  assertNear(report.tongue_error_mm, fit.tongue_error_mm, 1e-6);
  for (const [key, value] of Object.entries(fit.adaptation)) assertNear(report.adaptation[key], value, 1e-6);
  for (const key of ["frames", "failed_frames", "mean_length_cm"]) assertNear(report[key], tubes[key], 1e-6);
  for (const [label, name] of [["Formants (CSV)", "formants.csv"], ["Centerline (CSV)", "centerline.csv"], ["Model parameters (CSV)", "parameters.csv"]]) {
    assert.ok((await exported(page, label)) === readFileSync(join(out, name), "utf8"), name);
  }
  const first = await pixels(page, ".head canvas");
  await page.getByRole("button", { name: "Play" }).click();
  await page.waitForFunction(() => document.querySelector(".transport input").value > 4);
  assert.notEqual(await pixels(page, ".head canvas"), first);
}));

test("a model is built with recordings held out, saved, and opened again", needsData, withPage(async (page) => {
  const file = join(TRACT, "iisc/F5.csv");
  await openFiles(page, [file, join(TRACT, "iisc/F5.frames.csv")]);
  await page.getByText("Build a model from this corpus").click();
  await page.getByRole("button", { name: "Build", exact: true }).click();
  await page.getByText("held-out recordings").waitFor();
  const { build } = await pageReport(page);
  assertNear(build.tongue_error_mm, command("tract", "build", file, "--out", join(site.scratch, "F5.model")).tongue_error_mm, 1e-6);

  const saved = join(site.scratch, "saved.model");
  writeFileSync(saved, await exported(page, "Model"));
  await page.reload();
  await openFiles(page, saved);
  await page.getByRole("slider", { name: "Tongue 6" }).waitFor();
}));

test("the import, the adaptation and the ends can each be corrected", withPage(async (page) => {
  const file = join(site.scratch, "pixels.csv");
  writeFileSync(file, readFileSync(simulatedContours(), "utf8").replace("x_mm,y_mm", "x_px,y_px").replaceAll("tongue", "<b>zunge"));
  await openFiles(page, file);
  await page.getByText("These contours are in pixels").waitFor();
  assert.ok(await page.getByRole("button", { name: "JSON" }).isDisabled());
  await type(page, "Scale", 1);
  assert.equal((await pageReport(page)).failed_frames, 12);
  await page.getByLabel("<b>zunge is").selectOption("tongue");
  const found = await pageReport(page);
  assert.ok(found.failed_frames === 0 && found.tongue_error_mm < 0.3);

  await page.getByRole("slider", { name: "Glottis end" }).fill("-8");
  assertNear((await pageReport(page)).mean_length_cm, found.mean_length_cm - 0.8, 0.15);
  await page.getByText("Model and adaptation").click();
  await page.getByRole("slider", { name: "Mouth scale" }).fill("0.6");
  assert.ok((await pageReport(page)).tongue_error_mm > 1);
  await page.getByRole("button", { name: "Adapt automatically" }).click();
  assert.equal((await pageReport(page)).tongue_error_mm, found.tongue_error_mm);
  await page.getByLabel("The face points").selectOption("left");
  assert.equal((await pageReport(page)).failed_frames, 12);
}));

test("a film is traced, moved, undone, flicked through and carried on", withPage(async (page) => {
  const folder = join(site.scratch, "film");
  mkdirSync(folder);
  ffmpeg("-f", "lavfi", "-i", "testsrc=size=200x200:rate=1:duration=4", join(folder, "%d.png"));
  await page.getByRole("button", { name: "Tract", exact: true }).click();
  await openFiles(page, [1, 2, 3, 4].map((k) => join(folder, `${k}.png`)));
  await page.locator(".film[data-frame='0']").waitFor();
  const points = async () => (await exported(page, "Traced contours (CSV)")).trim().split("\n").slice(1).map((row) => row.split(","));

  const [x, y] = await centre(page.locator(".film"));
  for (const [dx, dy] of [[60, 50], [0, 0], [-60, 20]]) await page.mouse.click(x + dx, y + dy);
  const traced = await points();
  assert.equal(traced.length, 3);
  [3, 4].forEach((column) => assertNear(Number(traced[1][column]), 100, 1));

  await page.getByRole("button", { name: "Move" }).click();
  await drag(page, [x, y], [0, -40]);
  assert.ok(Number((await points())[1][4]) < 90);
  await page.keyboard.press("Control+z");
  assert.deepEqual(await points(), traced);

  await page.getByRole("button", { name: "Flick" }).click();
  await page.waitForFunction(() => document.querySelector(".film").dataset.frame === "1");
  await page.getByRole("button", { name: "Carry to next" }).click();
  assert.deepEqual((await points()).slice(3), traced.map((row) => ["1", ...row.slice(1)]));
}));

// The page against real clips, and against the command line.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { command, download, LARYNX, needsData, openFiles, pageReport, type } from "./harness.js";
import { assertNear, assertSameReport, countColour, drop, site, withPage } from "./support.js";

const NORMAL = join(LARYNX, "clips/normal.mp4");

test("dropping a real clip shows all four fitted edges", needsData, withPage(async (page) => {
  assert.ok(await page.getByRole("button", { name: "JSON" }).isDisabled());
  await drop(page, NORMAL);
  assert.equal((await pageReport(page)).frames, 330);
  for (const colour of [[41, 199, 247], [255, 157, 36]]) {
    for (const half of [[0.1, 0.45], [0.55, 0.9]]) {
      assert.ok((await countColour(page, colour, half)) > 200, `${colour} in ${half}`);
    }
  }
}));

for (const [name, f0, tolerance] of [
  ["clips/normal.mp4", 0.03091, 0.01],
  ["clips/colliding-timestamps.mp4", 0.03091, 0.01],
  ["kymograms/normal.png", 0.03091, 0.01],
  ["edges/normal.csv", 0.03091, 0.01],
  ["clips/tilted.mp4", 0.1483, 0.02],
  ["clips/biphonic.mp4", 0.1194, 0.02],
]) {
  test(`${name} has its F0, and the command line's numbers`, needsData, withPage(async (page) => {
    await openFiles(page, join(LARYNX, name));
    const report = await pageReport(page);
    assertNear(report.f0_cycles_per_frame, f0, tolerance * f0);
    assert.equal(report.f0_hz, null);
    assertSameReport(report, command("folds", join(LARYNX, name)));
  }));
}

test("row 128 with other settings exports what the command line does", needsData, withPage(async (page) => {
  await openFiles(page, NORMAL);
  await type(page, "Scan line", "0,128,145,128");
  await type(page, "Seed", 42);
  await type(page, "Particles", 1001);
  await type(page, "Capture rate", 4000);
  await type(page, "Scale", "0,05");
  const report = await pageReport(page);
  assertNear(report.open_quotient, 0.54, 0.05);
  assertNear(report.f0_hz, 123.64, 1.2);
  assert.ok(report.ete <= 0.28);

  const out = join(site.scratch, "row-128");
  const options = "--line 0,128,145,128 --seed 42 --particles 1001 --rate 4000 --mm-per-px 0.05".split(" ");
  assertSameReport(report, command("folds", NORMAL, ...options, "--out", out));
  assert.equal(await download(page, "Edges CSV"), readFileSync(join(out, "edges.csv"), "utf8"));
  assert.equal(await download(page, "Cycles CSV"), readFileSync(join(out, "cycles.csv"), "utf8"));
}));

test("a codec that the page lacks is named", needsData, withPage(async (page) => {
  await openFiles(page, join(LARYNX, "clips/overlay-mpeg4.mp4"));
  assert.match(await page.getByRole("alert").innerText(), /MPEG-4 part 2.*ffmpeg -i/s);
}));

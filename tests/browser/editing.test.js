// Correcting, excluding, undoing, and the two methods side by side.

import assert from "node:assert/strict";
import { test } from "node:test";

import { command, download, openFiles, pageReport, type } from "./harness.js";
import { assertSameReport, drag, encoded, pixels, withPage } from "./support.js";

let clip;
const withClip = (body) => withPage(async (page) => {
  clip ??= encoded("editing.mp4", "-pix_fmt yuv420p");
  await openFiles(page, clip);
  await body(page, await pageReport(page));
});

/** Drags on the kymogram, from and by shares of its size. */
async function stroke(page, tool, [x, y], [dx, dy]) {
  await page.getByRole("button", { name: tool, exact: true }).click();
  const box = await page.locator(".plot.kymogram").boundingBox();
  await drag(page, [box.x + x * box.width, box.y + y * box.height], [dx * box.width, dy * box.height]);
  return pageReport(page);
}

async function undo(page) {
  await page.getByRole("button", { name: "Undo" }).click();
  return pageReport(page);
}

test("drawn edits are refitted as the command line would, and undone one by one", withClip(async (page, found) => {
  assert.ok(await page.getByRole("button", { name: "Undo" }).isDisabled());
  const corrected = await stroke(page, "Correct edge", [0.43, 0.25], [0.03, 0]);
  const { corrections } = corrected.settings.edits;
  assert.ok(corrections.length >= 3 && corrections.every((at) => at.side === "left") && corrected.ete !== found.ete);

  const excluded = await stroke(page, "Exclude", [0.7, 0.5], [0.15, 0]);
  const [{ first, last }] = excluded.settings.edits.excluded;
  assert.equal(excluded.stretches.length, 2);
  const flags = corrections.flatMap((at) => ["--correct", `${at.frame}:${at.side}:${at.px}`]);
  assertSameReport(excluded, command("folds", clip, "--exclude", `${first}:${last}`, ...flags));

  assertSameReport(await undo(page), corrected);
  await stroke(page, "Exclude", [0.2, 0.5], [0.1, 0]);
  for (let presses = 0; presses < 2; presses++) await page.keyboard.press("Control+z");
  assertSameReport(await pageReport(page), found);
}));

test("edits can be typed, and outlive a moved line and another input through undo", withClip(async (page) => {
  await type(page, "Left edge (px)", "4,5");
  await pageReport(page);
  await type(page, "Exclude frames", "300:350");
  const edited = await pageReport(page);
  assert.equal(edited.settings.edits.corrections.length, 1);
  assert.match(await download(page, "Edges CSV"), /poor_fit,excluded,corrected/);

  await type(page, "Scan line", "40,100,140,100");
  assert.deepEqual((await pageReport(page)).settings.edits, { corrections: [], excluded: [{ first: 300, last: 350 }] });
  assertSameReport(await undo(page), edited);

  await page.getByLabel("Simulated samples").selectOption("Healthy voice");
  assert.ok((await pageReport(page)).simulated);
  assertSameReport(await undo(page), edited);
  await page.getByRole("button", { name: "Restore frames" }).click();
  assert.equal((await pageReport(page)).stretches.length, 1);
}));

test("both methods show on one recording, and either can be the result", withClip(async (page, found) => {
  await page.getByLabel("Show both methods").check();
  const table = page.getByRole("group", { name: "The two methods compared" });
  const paper = command("folds", clip, "--method", "paper");
  await table.getByText(paper.ete.toPrecision(3)).waitFor();
  await table.getByText(found.ete.toPrecision(3)).waitFor();
  const [first, second] = [await pixels(page, ".kymogram:not(.toolbar ~ .toolbar ~ *) canvas"), await pixels(page, ".toolbar ~ .toolbar ~ .kymogram canvas")];
  assert.ok(first.length > 1000 && second.length > 1000 && first !== second);

  await page.getByRole("combobox", { name: "Method" }).selectOption("Paper");
  assertSameReport(await pageReport(page), paper);
  assert.match(await table.innerText(), /Paper[^]*Two-stage/);
  await page.getByLabel("Show both methods").uncheck();
  assert.equal(await page.locator(".plot.kymogram").count(), 1);
}));

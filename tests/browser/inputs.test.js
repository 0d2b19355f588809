// Every way in, and what happens when the input is bad.

import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { zipSync } from "fflate";

import { command, ffmpeg, openFiles, pageReport, type } from "./harness.js";
import { assertSameReport, drop, encoded, pixels, simulatedPictures, site, withPage } from "./support.js";

function written(name, bytes) {
  writeFileSync(join(site.scratch, name), bytes);
  return join(site.scratch, name);
}

test("pictures read the same as a selection, a chosen folder, a dropped folder and a zip", withPage(async (page) => {
  const folder = simulatedPictures();
  const names = readdirSync(folder).reverse();
  const zip = zipSync(Object.fromEntries(names.map((name) => [name.replace(/-0+(?=\d)/, ""), readFileSync(join(folder, name))])));
  const chooseFolder = async () => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.getByRole("button", { name: "Folder" }).click()]);
    await chooser.setFiles(folder);
  };
  const expected = command("folds", folder);
  for (const [open, title] of [
    [() => openFiles(page, names.map((name) => join(folder, name))), "640 files"],
    [chooseFolder, "pictures"],
    [() => openFiles(page, written("all.zip", zip)), "all.zip"],
    [() => drop(page, folder), "pictures"],
  ]) {
    await open();
    await page.locator("header").getByText(title).waitFor();
    assertSameReport(await pageReport(page), expected);
  }
}));

test("colour JPEG pictures give the command line's numbers", withPage(async (page) => {
  const folder = join(site.scratch, "jpeg");
  mkdirSync(folder);
  encoded("jpeg/%d.jpg", "-frames:v 150 -vf format=rgb24,colorchannelmixer=gg=0.7:bb=0.5 -q:v 4");
  await drop(page, folder);
  assertSameReport(await pageReport(page), command("folds", folder));
}));

for (const [kind, options] of Object.entries({
  "open groups of pictures": "-pix_fmt yuv420p -x264-params keyint=40:open-gop=1",
  "cropped, full range": "-vf crop=170:202 -pix_fmt yuvj420p",
  "ten bits": "-pix_fmt yuv422p10le",
  "lossless RGB": "-vf format=rgb24,colorchannelmixer=gg=0.7 -c:v libx264rgb -qp 0",
  fragmented: "-pix_fmt yuv420p -g 30 -movflags frag_keyframe+empty_moov",
})) {
  test(`H.264, ${kind}, gives the command line's numbers from any first frame`, withPage(async (page) => {
    const video = encoded(`${kind}.mp4`, `-frames:v 260 ${options}`);
    await openFiles(page, video);
    assertSameReport(await pageReport(page), command("folds", video));
    await type(page, "First frame", 97);
    assertSameReport(await pageReport(page), command("folds", video, "--frames", "97:259"));
  }));
}

test("a video's rotation is honoured", withPage(async (page) => {
  // The track header's matrix, from upright to a quarter turn clockwise.
  const bytes = readFileSync(encoded("sideways.mp4", "-frames:v 150 -vf transpose=cclock -pix_fmt yuv420p"));
  const matrix = bytes.lastIndexOf("tkhd") + 44;
  [0, 0x10000, 0, -0x10000, 0].forEach((value, k) => bytes.writeInt32BE(value, matrix + 4 * k));
  const video = written("rotated.mp4", bytes);
  await openFiles(page, video);
  const report = await pageReport(page);
  assert.ok(Math.abs(report.tilt_degrees) < 2 && report.left.peak_px < report.right.peak_px - 1);
  assertSameReport(report, command("folds", video));
}));

test("a video cut short gives the frames that it has", withPage(async (page) => {
  const bytes = readFileSync(encoded("whole.mp4", "-pix_fmt yuv420p -movflags faststart"));
  await openFiles(page, written("cut.mp4", bytes.subarray(0, bytes.length / 2)));
  const report = await pageReport(page);
  assert.ok(report.frames > 200 && report.frames < 400);
  assert.match(report.notes[0], new RegExp(`cut short: ${640 - report.frames} frames`));
}));

function stillVideo() {
  const file = join(site.scratch, "still.mp4");
  const picture = join(simulatedPictures(), "simulated-000012.png");
  ffmpeg("-loop", "1", "-i", picture, "-frames:v", "200", "-vf", "noise=alls=12:allf=t", "-pix_fmt", "yuv420p", file);
  return file;
}

test("a bad file gets its cause, and the result on screen stays", withPage(async (page) => {
  await page.getByRole("button", { name: "Healthy voice" }).click();
  const [before, drawn] = [await pageReport(page), await pixels(page, ".kymogram canvas")];
  const indexLast = readFileSync(encoded("index-last.mp4", "-frames:v 50 -pix_fmt yuv420p"));
  for (const [file, cause] of [
    [written("empty.mp4", ""), /is empty/],
    [written("junk.bin", Buffer.from([1, 2, 3, 0, 9, 9, 9, 9, 9])), /is not an MP4/],
    [written("lost.mp4", indexLast.subarray(0, indexLast.length / 2)), /index of frames/],
    [written("<img src=x onerror=alert(1)>.csv", "frame,left_px,right_px\n0,<b>,1\n"), /<img src=x.*Line 2.*<b>/s],
    [stillVideo(), /No vibration/],
  ]) {
    await openFiles(page, file);
    await page.getByRole("alert").filter({ hasText: cause }).waitFor();
    assert.deepEqual(await pageReport(page), before);
    assert.equal(await pixels(page, ".kymogram canvas"), drawn);
  }
  await type(page, "Seed", 5);
  assert.equal((await pageReport(page)).settings.fit.seed, 5, "the earlier recording is still open");
}));

test("a video with no vibration can be opened to place the line by hand", withPage(async (page) => {
  await openFiles(page, stillVideo());
  await page.getByRole("button", { name: "Place the line by hand" }).click();
  await page.locator(".video canvas[data-frame='0']").waitFor();
  assert.ok(await page.getByRole("button", { name: "JSON" }).isDisabled());
  await type(page, "Scan line", "20,100,150,100");
  assert.match(await page.getByRole("alert").innerText(), /No vibration/);
}));

test("a worker from another build is refused", withPage(async (page) => {
  await page.context().route("**/start-worker.js*", (route) => route.fulfill({ contentType: "text/javascript", body: "postMessage('older')" }));
  await page.reload();
  await page.getByRole("button", { name: "Healthy voice" }).click();
  assert.match(await page.getByRole("alert").innerText(), /Reload/);
}));

// Prints timings beside their baselines, all measured in this one run. Name sections
// (estimator, filter, recordings, tract) to run only those.

import { execFileSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { basename, join } from "node:path";

import { command, ffmpeg, LARYNX, openFiles, pageReport, ROOT, SHARED, startSite, type } from "../tests/browser/harness.js";

const RUNS = 5;
const PEERS = join(SHARED, "tract/peers.py");
const TWO_STAGE = join(SHARED, "folds/two_stage.py");
const BASELINE = join(SHARED, "folds/baseline.py");

/** @typedef {{ particle_steps: number, fit_seconds: number }} Fit */

const site = await startSite();

/**
 * @param {() => number | Promise<number>} measure
 * @param {number} runs
 */
async function median(measure, runs = RUNS) {
  const values = [];
  while (values.length < runs) values.push(await measure());
  return values.sort((a, b) => a - b)[runs >> 1];
}

/** @param {string[]} args */
function python(...args) {
  const env = { ...process.env, NUMBA_CACHE_DIR: join(ROOT, ".tools/numba"), PYTHONDONTWRITEBYTECODE: "1" };
  return execFileSync(join(ROOT, ".tools/python/bin/python"), args, { env, encoding: "utf8" });
}

/**
 * @param {number} ours
 * @param {number | null} baseline
 */
function beside(ours, baseline) {
  return ours.toFixed(0) + (baseline ? ` (${(ours / baseline).toFixed(1)}×)` : "");
}

/** @param {() => unknown} work */
function seconds(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

/**
 * A simulated table of edges at 4,000 frames/s.
 * @param {number} f0Hz
 * @param {number} durationSeconds
 */
function simulatedTable(f0Hz, durationSeconds) {
  const rows = Array.from({ length: 4000 * durationSeconds }, (_, frame) => {
    const edge = (/** @type {number} */ lag) => 4 + 10 * Math.sin(2 * Math.PI * ((f0Hz * frame) / 4000 - lag));
    const visible = Math.max(0, Math.min(edge(0), edge(0.14))).toFixed(2);
    return `${frame},${visible},${visible}\n`;
  });
  const file = join(site.scratch, `simulated-${f0Hz}Hz-${durationSeconds}s.csv`);
  writeFileSync(file, `frame,left_px,right_px\n${rows.join("")}`);
  return file;
}

/**
 * @param {string} table
 * @param {number} particles
 * @returns {Fit}
 */
function baselineFit(table, particles) {
  const result = JSON.parse(python(BASELINE, table, "--rate", "4000", "--particles", String(particles)));
  return { particle_steps: result.particle_steps, fit_seconds: result.seconds };
}

/**
 * In a fresh profile, as a user would meet it: open the table, then set the particles.
 * @param {string} table
 * @param {number} particles
 * @returns {Promise<Fit>}
 */
async function pageFit(table, particles) {
  const { page } = await site.visit();
  await openFiles(page, table);
  await pageReport(page);
  await page.getByRole("combobox", { name: "Method" }).selectOption("Paper");
  await pageReport(page);
  // Driving the page takes processor time, so the fit gets a quiet moment, as the baseline does.
  await page.waitForTimeout(400);
  await type(page, "Particles", particles);
  await page.waitForTimeout(400);
  const report = await pageReport(page);
  await page.close();
  return report;
}

/**
 * Seconds from choosing the files to an enabled download button, in a fresh profile.
 * @param {string} file
 */
async function pageSeconds(file) {
  const { page } = await site.visit();
  await page.waitForTimeout(1000);
  const watch = await page.evaluateHandle(() => ({
    seconds: new Promise((done) => {
      let start = 0;
      addEventListener("change", () => (start = performance.now()), true);
      const button = /** @type {HTMLButtonElement} */ (document.querySelector("button.download"));
      new MutationObserver(() => button.disabled || done((performance.now() - start) / 1000)).observe(button, { attributes: true });
    }),
  }));
  await openFiles(page, file);
  const elapsed = await watch.evaluate((watching) => watching.seconds);
  await page.close();
  return /** @type {number} */ (elapsed);
}

/** @param {(string | number)[]} cells */
function printRow(...cells) {
  console.log(cells.map((cell, k) => (k ? String(cell).padStart(17) : String(cell).padEnd(30))).join(""));
}

/**
 * The first fit in a fresh profile, with default settings.
 * @param {string} file
 * @returns {Promise<Fit>}
 */
async function firstPageFit(file) {
  const { page } = await site.visit();
  await page.waitForTimeout(1000);
  await openFiles(page, file);
  await page.waitForTimeout(500);
  const report = await pageReport(page);
  await page.close();
  return report;
}

/** @param {string} table */
function peakMegabytes(table) {
  const measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL); print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
  return Number(python("-c", measure, join(ROOT, "target/release/kymotract"), "folds", table)) / (process.platform === "darwin" ? 1e6 : 1e3);
}

async function benchEstimator() {
  console.log("\nThe default estimator: milliseconds from edges to the whole result");
  printRow("edges", "two_stage.py", "one thread", "one worker", "peak MB");
  const real = ["normal.csv", "biphonic.csv"].map((name) => join(LARYNX, "edges", name)).filter(existsSync);
  const simulated = [[110, 0.2], [210, 0.2], [480, 0.2], [140, 1], [140, 10]].map(([hz, duration]) => simulatedTable(hz, duration));
  for (const table of [...real, ...simulated]) {
    const twoStage = () => JSON.parse(python(TWO_STAGE, table, "--rate", "4000")).seconds;
    const baseline = existsSync(TWO_STAGE) ? await median(twoStage, 3) : null;
    const times = [await median(() => command("folds", table).fit_seconds), await median(async () => (await firstPageFit(table)).fit_seconds, 3)];
    const cells = times.map((time) => (1000 * time).toFixed(0) + (baseline ? ` (${(baseline / time).toFixed(1)}×)` : ""));
    printRow(basename(table), baseline ? (1000 * baseline).toFixed(0) : "not here", ...cells, peakMegabytes(table).toFixed(0));
  }
}

async function benchFilter() {
  console.log("\nThe paper's filter: million particle-steps a second, from edges to the whole result");
  printRow("edges", "particles", "baseline.py", "one thread", "one worker");
  const real = ["normal.csv", "biphonic.csv"].map((name) => join(LARYNX, "edges", name)).filter(existsSync);
  const cases = [...real, simulatedTable(210, 0.2)].flatMap((table) => [1000, 10_000].map((particles) => ({ table, particles })));
  for (const { table, particles } of [...cases, { table: simulatedTable(140, 10), particles: 1000 }]) {
    /** @param {() => Fit | Promise<Fit>} fit */
    const speed = (fit) => median(async () => Promise.resolve(fit()).then((run) => run.particle_steps / run.fit_seconds / 1e6));
    const baseline = existsSync(BASELINE) ? await speed(() => baselineFit(table, particles)) : null;
    const native = await speed(() => command("folds", table, "--method", "paper", "--particles", String(particles)));
    const page = await speed(() => pageFit(table, particles));
    printRow(basename(table), particles, baseline?.toFixed(0) ?? "not here", beside(native, baseline), beside(page, baseline));
  }
}

async function benchRecordings() {
  console.log("\nFrom file to result, with default settings: seconds");
  printRow("recording", "frames", "ffmpeg decoding", "command line", "page");
  const pictures = join(site.scratch, "simulated-pictures");
  command("simulate", "healthy", "--out", pictures);
  const long = join(site.scratch, "simulated-256x512.mp4");
  const looped = ["-stream_loop", "12", "-i", join(pictures, "simulated-%06d.png"), "-frames:v", "8000"];
  ffmpeg(...looped, "-vf", "scale=256:512", "-pix_fmt", "yuv420p", "-preset", "veryfast", long);
  const real = ["normal.mp4", "tilted.mp4", "biphonic.mp4"].map((name) => join(LARYNX, "clips", name)).filter(existsSync);
  for (const video of [...real, long]) {
    const times = [
      await median(() => seconds(() => ffmpeg("-i", video, "-an", "-f", "null", "-")), 3),
      await median(() => seconds(() => command("folds", video)), 3),
      await median(() => pageSeconds(video), 3),
    ];
    printRow(basename(video), command("folds", video).frames, ...times.map((time) => time.toFixed(2)));
  }
}

async function benchTract() {
  console.log("\nFrom contours to formants: frames a second");
  printRow("contours", "frames", "VocalTractLab", "one thread", "one worker");
  const peer = existsSync(PEERS) ? JSON.parse(python(PEERS)).vocaltractlab_shape_to_spectrum : null;
  for (const name of ["serrurier41/speakers41", "vtl_jd3/jd3", "iisc/F2", "usc_timit/F1"]) {
    const file = join(SHARED, "data/tract", `${name}.csv`);
    if (!existsSync(file)) continue;
    const rate = (/** @type {{ frames: number, seconds: number }} */ report) => report.frames / report.seconds;
    const inPage = async () => {
      const { page } = await site.visit();
      await page.waitForTimeout(1000);
      await openFiles(page, file);
      await page.waitForTimeout(1000);
      const report = await pageReport(page);
      await page.close();
      return rate(report);
    };
    const rates = [await median(() => rate(command("tract", "tubes", file)), 3), await median(inPage, 3)];
    printRow(name, command("tract", "tubes", file).frames, peer ?? "not here", ...rates.map((ours) => beside(ours, peer)));
  }
}

console.log(`${cpus()[0].model}, ${cpus().length} cores. Each figure is a median of several runs.`);
try {
  for (const [name, bench] of Object.entries({ estimator: benchEstimator, filter: benchFilter, recordings: benchRecordings, tract: benchTract })) {
    if (process.argv.length === 2 || process.argv.includes(name)) await bench();
  }
} finally {
  await site.stop();
}

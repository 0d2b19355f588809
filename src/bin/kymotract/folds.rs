//! `kymotract folds`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use kymotract::folds::{FitSettings, Method};
use kymotract::glottis::ScanLine;
use kymotract::job::{FrameRange, Progress, Recording, Settings};
use kymotract::kymogram::{Correction, Edits, TimeAxis};
use kymotract::media::InputFile;
use kymotract::project::{
    Calibration, Report, cycles_csv, edges_csv, parse_capture_fps, parse_mm_per_px,
};
use kymotract::{Error, Result};

use crate::ffmpeg::Ffmpeg;
use crate::output::{Folder, print};
use crate::{summary, svg};

const TABLES: [&str; 3] = ["edges.csv", "cycles.csv", "summary.json"];

/// Finds the folds' edges in a recording and fits the model to them.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kymotract folds clip.mp4 --rate 4000 --out results
  kymotract folds frames.zip --line 20,128,120,128 --json
  kymotract folds edges.csv --method paper --particles 10000")]
pub struct Arguments {
    /// A video; numbered PNG or JPEG pictures, or a folder or zip of them; a picture of a
    /// kymogram; or a table with the columns frame,left_px,right_px
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The camera's capture rate. Without it, times are in frames and cycles
    #[arg(long, value_name = "FPS", value_parser = parse_capture_fps)]
    rate: Option<f64>,
    /// The scale at the folds. Without it, lengths are in pixels
    #[arg(long, value_name = "MM", value_parser = parse_mm_per_px)]
    mm_per_px: Option<f64>,
    /// The scan line, in pixels from the top left [default: across the middle of the glottis]
    #[arg(long, value_name = "X1,Y1,X2,Y2", allow_hyphen_values = true)]
    line: Option<ScanLine>,
    /// The frames to analyse, counted from 0, both ends included [default: all]
    #[arg(long, value_name = "FIRST:LAST")]
    frames: Option<FrameRange>,
    /// Frames to leave out of the measures and the fit. May be repeated
    #[arg(long, value_name = "FIRST:LAST")]
    exclude: Vec<FrameRange>,
    /// Put one edge right. PX counts along the line from the subject's right, or in a table,
    /// outward from its midline. May be repeated
    #[arg(long, value_name = "FRAME:SIDE:PX")]
    correct: Vec<Correction>,
    /// Which way time runs in a picture of a kymogram [default: detected]
    #[arg(long)]
    time_axis: Option<TimeAxis>,
    /// Swap the subject's left and right
    #[arg(long)]
    flip: bool,
    /// The estimator
    #[arg(long, value_enum, default_value_t)]
    method: Method,
    /// The size of the cloud [default: 256, or 2000 for the paper's method]
    #[arg(long, value_name = "N")]
    particles: Option<usize>,
    /// The same seed gives the same numbers, here and in the page
    #[arg(long, value_name = "N", default_value_t = FitSettings::default().seed)]
    seed: u64,
    /// Write edges.csv, cycles.csv, summary.json and SVG figures into this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Overwrite an earlier result in DIR
    #[arg(long)]
    force: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let &Arguments { line, frames, time_axis, flip, method, particles, seed, .. } = arguments;
    let edits =
        Edits { corrections: arguments.correct.clone(), excluded: arguments.exclude.clone() };
    let particles = particles.unwrap_or(method.default_particles());
    let settings = Settings {
        line,
        frames,
        time_axis,
        flip,
        edits,
        fit: FitSettings { method, particles, seed },
    };
    let calibration = Calibration { capture_fps: arguments.rate, mm_per_px: arguments.mm_per_px };
    let names = TABLES.into_iter().chain(svg::NAMES);
    let folder = arguments
        .out
        .as_deref()
        .map(|path| Folder::claim(path, names, arguments.force))
        .transpose()?;

    let mut files = Vec::new();
    for input in &arguments.inputs {
        collect_files(input, &mut files)?;
    }
    let mut progress = ProgressLine::default();
    let analysis = pollster::block_on(async {
        Recording::open(files, &Ffmpeg)
            .await?
            .analyse(&settings, &mut |step| progress.show(step))
            .await
    })?;
    drop(progress);

    let report = Report::new(&analysis, calibration);
    if let Some(folder) = folder {
        let tables = [
            edges_csv(&analysis, calibration),
            cycles_csv(&analysis, calibration),
            report.to_json() + "\n",
        ];
        let figures = svg::figures(&analysis, calibration)?;
        for (name, text) in
            TABLES.into_iter().zip(tables).chain(svg::NAMES.into_iter().zip(figures))
        {
            folder.write(name, text.as_bytes())?;
        }
    }
    print(&if arguments.json { report.to_json() } else { summary::readable(&report) })
}

/// A link to a folder is followed only when the user names it, since links can form loops.
fn collect_files(path: &Path, files: &mut Vec<InputFile>) -> Result<()> {
    if !path.is_dir() {
        files.push(InputFile::from_path(path));
        return Ok(());
    }
    let unreadable = |cause| Error::unreadable(&path.display().to_string(), cause);
    for entry in path.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        if !(path.is_symlink() && path.is_dir()) {
            collect_files(&path, files)?;
        }
    }
    Ok(())
}

/// One line on a terminal's standard error, erased when dropped.
#[derive(Default)]
struct ProgressLine(String);

impl ProgressLine {
    fn show(&mut self, progress: Progress) {
        let line = format!("{} {:3.0}%", progress.stage.name(), 100.0 * progress.share);
        if line != self.0 && std::io::stderr().is_terminal() {
            eprint!("\r{line:30}");
        }
        self.0 = line;
    }
}

impl Drop for ProgressLine {
    fn drop(&mut self) {
        if std::io::stderr().is_terminal() {
            eprint!("\r{:30}\r", "");
        }
    }
}

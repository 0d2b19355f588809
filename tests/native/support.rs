use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use kymotract::job::{Analysis, Recording, Settings};
use kymotract::kymogram::EdgeTable;
use kymotract::simulate::{Camera, Larynx, SimulatedVideo};

/// A file of the real recordings. Without them a test skips, but in CI it fails.
pub fn real(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/larynx").join(name);
    if path.exists() {
        return Some(path);
    }
    assert!(std::env::var_os("CI").is_none(), "{} is missing", path.display());
    // Written directly, since the test harness hides what a passing test prints.
    let message = format!("skipped: ../shared/data/larynx/{name} is not here\n");
    std::io::Write::write_all(&mut std::io::stderr(), message.as_bytes()).unwrap();
    None
}

pub fn film(larynx: Larynx, camera: Camera) -> Recording {
    Recording::from_decoder(Box::new(SimulatedVideo::new(larynx, camera))).unwrap()
}

pub fn analyse(recording: &mut Recording, settings: Settings) -> kymotract::Result<Analysis> {
    pollster::block_on(recording.analyse(&settings, &mut |_| {}))
}

pub fn ffmpeg(input: impl AsRef<OsStr>, options: &str, output: impl AsRef<OsStr>) {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-i"]).arg(input).args(options.split_whitespace()).arg(output);
    assert!(command.status().unwrap().success());
}

pub fn folds(input: impl AsRef<OsStr>, options: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_kymotract"))
        .arg("folds")
        .arg(input)
        .args(options)
        .output()
        .unwrap()
}

/// The JSON summary, without the one key that differs from run to run.
pub fn report(input: impl AsRef<OsStr>, options: &[&str]) -> serde_json::Value {
    let output = folds(input, &[options, &["--json"]].concat());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let mut report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["fit_seconds"].take().as_f64().unwrap() > 0.0);
    report
}

pub fn refusal(input: impl AsRef<OsStr>, options: &[&str]) -> String {
    let output = folds(input, options);
    assert!(matches!(output.status.code(), Some(1 | 2)) && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
pub fn assert_near(value: impl Into<Option<f64>>, expected: f64, tolerance: f64) {
    let value = value.into().expect("a number");
    assert!((value - expected).abs() <= tolerance, "{value} is not {expected} ± {tolerance}");
}

/// A table of a simulated larynx's visible edges.
pub fn edge_table(larynx: Larynx, frames: usize) -> String {
    let row = |frame| {
        let [left, right] = larynx.visible_px(frame);
        format!("{frame},{left:.2},{right:.2}\n")
    };
    "frame,left_px,right_px\n".to_owned() + &(0..frames).map(row).collect::<String>()
}

pub fn table_of(edges_px: &[[f32; 2]]) -> Recording {
    let wall_px = vec![[None; 2]; edges_px.len()];
    Recording::from_table(EdgeTable { first_frame: 0, edges_px: edges_px.to_vec(), wall_px })
}

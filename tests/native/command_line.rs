//! The names, files and exit statuses that scripts rely on.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use kymotract::simulate::Larynx;
use tempfile::{TempDir, tempdir};

use crate::support::{assert_near, edge_table, folds, refusal, report};

fn table(frames: usize) -> (TempDir, PathBuf) {
    let scratch = tempdir().unwrap();
    let file = scratch.path().join("table.csv");
    fs::write(&file, edge_table(Larynx::default(), frames)).unwrap();
    (scratch, file)
}

fn read_csv(file: &Path) -> Vec<HashMap<String, Option<f64>>> {
    csv::Reader::from_path(file).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn units_follow_the_rate_and_the_scale_and_the_fit_does_not() {
    let (_scratch, file) = table(500);
    let (bare, calibrated) =
        (report(&file, &[]), report(&file, &["--rate", "4000", "--mm-per-px", "0,05"]));
    assert!(
        bare["f0_hz"].is_null() && bare["notes"].to_string().contains("capture rate is not known")
    );
    assert_near(calibrated["f0_hz"].as_f64(), 125.0, 0.01);
    assert_near(
        calibrated["peak_width_mm"].as_f64(),
        0.05 * bare["peak_width_px"].as_f64().unwrap(),
        1e-9,
    );
    let lag = &calibrated["left"];
    assert_near(
        lag["lag_ms"]["estimate"].as_f64(),
        8.0 * lag["lag_cycles"]["estimate"].as_f64().unwrap(),
        1e-3,
    );
    assert_eq!(bare["ete"], calibrated["ete"]);
    assert!(report(&file, &["--rate", "500"])["notes"].to_string().contains("no human voice"));
}

#[test]
fn the_paper_s_particle_steps_count_the_run_in_and_every_frame() {
    let (_scratch, file) = table(500);
    // 32 frames a cycle need 2 steps a frame, and the run-in is 6 cycles.
    let steps =
        report(file, &["--method", "paper", "--particles", "100"])["particle_steps"].as_f64();
    assert_near(steps, 100.0 * 2.0 * (500.0 + 6.0 * 32.0), 200.0);
}

#[test]
fn the_out_folder_holds_a_row_for_every_frame_and_cycle() {
    let (scratch, file) = table(500);
    let out = scratch.path().join("new/folder");
    let summary = report(&file, &["--out", out.to_str().unwrap()]);
    let edges = read_csv(&out.join("edges.csv"));
    assert_eq!(edges.len(), 500);
    for (frame, row) in edges.iter().enumerate() {
        assert_eq!(row["frame"], Some(frame as f64));
        assert_near(row["left_px"], Larynx::default().visible_px(frame)[0].into(), 0.07);
        for edge in ["left_lower", "right_lower", "left_upper", "right_upper"] {
            let [low, mean, high] =
                ["_low_px", "_px", "_high_px"].map(|end| row[&format!("{edge}{end}")].unwrap());
            assert!(-2.0 < low && low <= mean && mean <= high);
        }
    }
    let cycles = read_csv(&out.join("cycles.csv"));
    let scored: Vec<_> = cycles.iter().filter(|row| row["scored"] == Some(1.0)).collect();
    assert_eq!(summary["scored_cycles"], scored.len());
    for row in scored {
        assert_near(
            ["rcp_d", "rcp_e", "rcp_f"].map(|key| row[key].unwrap()).iter().sum::<f64>(),
            1.0,
            1e-5,
        );
        assert!(
            ["ete", "forecast_ete", "left_ece", "right_lag_best_cycles"]
                .iter()
                .all(|&key| row[key].is_some())
        );
    }
    assert!(fs::read_to_string(out.join("kymogram.svg")).unwrap().contains("<polyline"));
    assert_eq!(
        report(out.join("edges.csv"), &[]),
        summary,
        "the export reads back as the same table"
    );
}

#[test]
fn an_earlier_result_is_overwritten_only_by_force() {
    let (scratch, file) = table(200);
    let (out, earlier) = (scratch.path().to_str().unwrap(), scratch.path().join("cycles.csv"));
    fs::write(&earlier, "mine").unwrap();
    assert!(refusal(&file, &["--out", out]).contains("--force"));
    assert_eq!(fs::read_to_string(&earlier).unwrap(), "mine");
    assert!(folds(&file, &["--out", out, "--force"]).status.success());
    assert!(fs::read_to_string(&earlier).unwrap().starts_with("cycle,"));
}

#[test]
fn too_few_cycles_give_nulls_with_their_reasons() {
    let (_scratch, file) = table(70);
    let report = report(file, &[]);
    assert_near(report["f0_cycles_per_frame"].as_f64(), 1.0 / 32.0, 1e-4);
    assert!(report["ete"].is_null() && report["jitter_percent"].is_null());
    assert!(
        ["Jitter needs ten", "Too few cycles"]
            .iter()
            .all(|reason| report["notes"].to_string().contains(reason))
    );
}

#[test]
fn bad_settings_are_refused_with_their_cause() {
    let (_scratch, file) = table(200);
    for (options, cause) in [
        (["--rate", "4,000"], "thousands"),
        (["--rate", "0"], "capture rate"),
        (["--particles", "0"], "particles"),
        (["--particles", "999999999"], "particles"),
        (["--frames", "300:400"], "runs from 0 to 199"),
        (["--line", "0,5,50,5"], "Only a video"),
        (["--method", "guess"], "paper"),
    ] {
        let message = refusal(&file, &options);
        assert!(message.contains(cause), "{message}");
    }
    assert!(refusal("no-such-file.mp4", &[]).contains("no-such-file.mp4"));
}

#[test]
fn a_missing_ffmpeg_is_named() {
    let (_scratch, file) = table(0);
    fs::write(&file, b"\0\0\0\x18ftypisom").unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_kymotract"))
        .env("PATH", "")
        .arg("folds")
        .arg(file)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("Install ffmpeg"));
}

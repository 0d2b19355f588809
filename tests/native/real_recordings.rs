//! Expected F0s were measured without segmentation, from the most active pixels.

use crate::support::{assert_near, folds, real, report};

const NORMAL_F0: f64 = 0.03091;

#[test]
fn f0_is_right_with_default_settings() {
    for (name, frames, f0, tolerance) in [
        ("clips/normal.mp4", 330, NORMAL_F0, 0.01),
        ("clips/colliding-timestamps.mp4", 330, NORMAL_F0, 0.01),
        ("kymograms/normal.png", 330, NORMAL_F0, 0.01),
        ("edges/normal.csv", 330, NORMAL_F0, 0.01),
        ("clips/tilted.mp4", 47, 0.1483, 0.02),
        ("clips/overlay-mpeg4.mp4", 1000, 0.0774, 0.01),
    ] {
        let Some(path) = real(name) else { return };
        let report = report(path, &[]);
        assert_eq!(report["frames"], frames, "{name}");
        assert_near(report["f0_cycles_per_frame"].as_f64(), f0, tolerance * f0);
        assert!(report["f0_hz"].is_null(), "{name}: a container's rate is not the camera's");
    }
}

#[test]
fn row_128_has_its_open_quotient_and_fits_within_the_paper_s_range_for_any_seed() {
    let Some(clip) = real("clips/normal.mp4") else { return };
    for seed in ["0", "1", "2", "3", "4"] {
        let report =
            report(&clip, &["--line", "0,128,145,128", "--method", "paper", "--seed", seed]);
        assert_near(report["open_quotient"].as_f64(), 0.54, 0.05);
        assert!(report["ete"].as_f64().unwrap() <= 0.28);
    }
}

#[test]
fn the_default_fits_a_healthy_and_a_biphonic_voice_for_any_seed() {
    for (name, most_ete) in [
        ("clips/normal.mp4", 0.06),
        ("edges/normal.csv", 0.06),
        ("clips/biphonic.mp4", 0.15),
        ("edges/biphonic.csv", 0.15),
    ] {
        let Some(path) = real(name) else { return };
        let reports = ["0", "1", "2", "3"].map(|seed| report(&path, &["--seed", seed]));
        let ete = |report: &serde_json::Value| report["ete"].as_f64().unwrap();
        for report in &reports {
            assert!(ete(report) <= most_ete && report["poor_fit"][0].is_null(), "{name}: {report}");
            assert_near(ete(report), ete(&reports[0]), 0.012);
        }
    }
}

#[test]
fn a_real_medial_wall_guides_the_fit_and_checks_it_when_withheld() {
    let Some(clip) = real("clips/normal.mp4") else { return };
    let [ours, paper] =
        ["two-stage", "paper"].map(|method| report(&clip, &["--method", method])["wall"].take());
    let number = |wall: &serde_json::Value, key: &str| wall[key].as_f64().unwrap();
    assert!(
        ours["used"] == true && number(&ours, "points") > 120.0 && number(&ours, "error") < 0.12,
        "{ours}"
    );
    assert!(number(&ours, "withheld_error") > 2.0 * number(&ours, "error"), "{ours}");
    assert!(
        paper["used"] == false
            && number(&paper, "withheld_error") > number(&ours, "withheld_error")
    );
}

#[test]
fn a_tilted_axis_is_found() {
    let Some(clip) = real("clips/tilted.mp4") else { return };
    assert_near(report(clip, &[])["tilt_degrees"].as_f64(), 16.0, 3.0);
}

#[test]
fn biphonic_folds_each_get_their_own_f0_and_the_paper_s_method_admits_its_poor_fit() {
    let Some(clip) = real("clips/biphonic.mp4") else { return };
    let [default, report] =
        ["two-stage", "paper"].map(|method| report(&clip, &["--method", method]));
    for report in [&default, &report] {
        assert_near(report["right"]["f0_cycles_per_frame"].as_f64(), 0.1346, 0.002);
        assert_near(report["left"]["f0_cycles_per_frame"].as_f64(), 0.1194, 0.002);
    }
    assert!(report["notes"].to_string().contains("fits poorly"));
    assert_eq!(report["left"]["lag_cycles"]["identified"], false);
}

#[test]
fn short_clips_from_three_cameras_are_right_or_refused() {
    let Some(index) = real("snippets/index.csv") else { return };
    let (mut reliable, mut right) = (0, 0);
    for row in csv::Reader::from_path(&index)
        .unwrap()
        .records()
        .map(Result::unwrap)
        .filter(|row| &row[5] == "1")
    {
        reliable += 1;
        let output = folds(
            index.with_file_name(format!("{}.mp4", &row[0])),
            &["--particles", "64", "--json"],
        );
        if let Ok(report) = serde_json::from_slice::<serde_json::Value>(&output.stdout) {
            let f0: f64 = row[4].parse().unwrap();
            assert_near(report["f0_cycles_per_frame"].as_f64(), f0, 0.05 * f0);
            right += 1;
        }
    }
    assert!(reliable > 0 && 100 * right >= 95 * reliable, "{right} of {reliable}");
}

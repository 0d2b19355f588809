//! Correcting edges and excluding frames.

use kymotract::job::{Analysis, FrameRange, Settings};
use kymotract::kymogram::{Edits, Side};
use kymotract::project::{Calibration, Report};
use kymotract::simulate::{Camera, Larynx};

use crate::support::{analyse, assert_near, edge_table, film, refusal, report, table_of};

fn edge_column(analysis: &Analysis, frame: usize, side: Side) -> f64 {
    (analysis.origin_px(frame) + side.outward() * analysis.cues.edges_px[frame][side as usize])
        .into()
}

#[test]
fn excluding_a_spoilt_stretch_gives_back_the_clean_measures() {
    let spoilt = |frame: usize| {
        Larynx::default()
            .visible_px(frame)
            .map(|px| if (300..400).contains(&frame) { 3.0 * px } else { px })
    };
    let mut table = table_of(&(0..800).map(spoilt).collect::<Vec<_>>());
    let mut measure = |excluded: Vec<FrameRange>| {
        let settings =
            Settings { edits: Edits { excluded, ..Edits::default() }, ..Settings::default() };
        let analysis = analyse(&mut table, settings).unwrap();
        (Report::new(&analysis, Calibration::default()), analysis.fit.frames)
    };
    assert!(measure(Vec::new()).0.peak_width_px.unwrap() > 33.0);
    let (report, frames) = measure(vec![FrameRange { first: 300, last: 399 }]);
    assert_near(report.peak_width_px, 28.5, 0.4);
    assert!(report.stretches.len() == 2 && frames[300..400].iter().all(Option::is_none));
    assert!(report.notes.iter().any(|note| note.contains("excluded frames 300 to 399")));
}

#[test]
fn a_drawn_edge_is_fitted_and_stays_put_through_a_swap_of_sides_and_a_new_range() {
    let mut recording = film(Larynx::default(), Camera { frames: 300, ..Camera::default() });
    let found = analyse(&mut recording, Settings::default()).unwrap();
    let drawn = edge_column(&found, 145, Side::Right) - 3.0;
    let mut corrected = Settings::default();
    corrected.edits.correct(&found.corrections_along(&[(144.2, drawn), (146.1, drawn)]));
    let refitted = analyse(&mut recording, corrected.clone()).unwrap();
    assert_near(edge_column(&refitted, 145, Side::Right), drawn, 0.15);
    assert_near(
        edge_column(&refitted, 145, Side::Left),
        edge_column(&found, 145, Side::Left),
        0.15,
    );
    let fitted_px = |analysis: &Analysis| analysis.fit.frames[145].unwrap().flow_px.estimate;
    assert!(fitted_px(&refitted) > fitted_px(&found) + 0.7);

    let mut changed = Settings {
        flip: true,
        frames: Some(FrameRange { first: 100, last: 299 }),
        ..corrected.clone()
    };
    refitted.carry_edits(&corrected, &mut changed);
    let swapped = analyse(&mut recording, changed.clone()).unwrap();
    assert_near(f64::from(swapped.cues.width_px(45)), refitted.cues.width_px(145).into(), 0.2);
    assert!(swapped.cues.edges_px[45][0] > swapped.cues.edges_px[45][1] + 2.0);

    let mut moved = Settings { line: None, ..changed.clone() };
    swapped.carry_edits(&changed, &mut moved);
    assert!(changed.line.is_some() && moved.edits.is_empty());
}

#[test]
fn the_command_line_takes_edits_and_refuses_those_that_miss_the_recording() {
    let scratch = tempfile::tempdir().unwrap();
    let (table, out) = (scratch.path().join("edges.csv"), scratch.path().join("out"));
    std::fs::write(&table, edge_table(Larynx::default(), 400)).unwrap();
    let summary = report(
        &table,
        &["--exclude", "0:31", "--correct", "145:left:9.5", "--out", out.to_str().unwrap()],
    );
    assert_eq!(summary["stretches"][0]["first"], 32);
    let mut rows = csv::Reader::from_path(out.join("edges.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> =
        rows.deserialize().map(Result::unwrap).collect();
    assert_eq!(
        [
            &rows[145]["left_px"],
            &rows[145]["corrected"],
            &rows[31]["excluded"],
            &rows[32]["excluded"]
        ],
        ["9.5", "1", "1", "0"]
    );
    for (options, cause) in [
        (["--correct", "400:left:3"], "no frame 400"),
        (["--correct", "4:up:3"], "left or right"),
        (["--exclude", "500:600"], "no frames from 500"),
        (["--exclude", "0:399"], "Every frame is excluded"),
    ] {
        assert!(refusal(&table, &options).contains(cause), "{cause}");
    }
}

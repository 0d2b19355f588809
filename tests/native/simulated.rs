//! Whole analyses of videos whose truth is known.

use async_trait::async_trait;
use kymotract::base::stats::mean;
use kymotract::folds::FitSettings;
use kymotract::job::{Analysis, FrameRange, Recording, Settings};
use kymotract::media::{Decoder, Frame, VideoInfo};
use kymotract::project::{Calibration, Report, cycles_csv, edges_csv};
use kymotract::simulate::{CAPTURE_FPS, Camera, Larynx, Sample, SimulatedVideo};
use kymotract::{Error, Result};

use crate::support::{analyse, assert_near, film};

fn report(analysis: &Analysis) -> Report {
    Report::new(analysis, Calibration { capture_fps: Some(CAPTURE_FPS), mm_per_px: None })
}

fn width_error_px(analysis: &Analysis, larynx: Larynx, zoom: f32) -> f64 {
    let squares = analysis.frames().zip(&analysis.cues.edges_px).map(|(frame, [left, right])| {
        let error = f64::from((left + right) / zoom - larynx.visible_px(frame).iter().sum::<f32>());
        error * error
    });
    mean(squares).unwrap().sqrt()
}

#[test]
fn the_glottis_is_found_at_any_tilt_place_and_size() {
    let larynx = Larynx::default();
    for (tilt_degrees, offset_px, zoom, size_px) in [
        (0.0, [0.0, 0.0], 1.0, [176, 208]),
        (35.0, [50.0, -40.0], 1.0, [300, 260]),
        (-60.0, [-30.0, 60.0], 0.5, [256, 256]),
        (88.0, [0.0, 0.0], 1.0, [256, 128]),
        (-12.0, [90.0, 0.0], 3.5, [800, 600]),
    ] {
        let camera =
            Camera { frames: 140, tilt_degrees, offset_px, zoom, size_px, ..Camera::default() };
        let analysis = analyse(&mut film(larynx, camera), Settings::default()).unwrap();
        let report = report(&analysis);
        assert_near(report.tilt_degrees.map(f64::from), tilt_degrees.into(), 1.5);
        let line = report.line.unwrap();
        let middle = line.point_at(line.length_px() / 2.0);
        for k in 0..2 {
            assert_near(
                f64::from(middle[k] - offset_px[k]),
                size_px[k] as f64 / 2.0,
                5.0 * f64::from(zoom),
            );
        }
        assert_near(report.f0_hz, 125.0, 0.3);
        assert!(
            width_error_px(&analysis, larynx, zoom) < 0.45 / f64::from(zoom.min(1.0)),
            "at {tilt_degrees}°"
        );
    }
}

#[test]
fn edges_and_open_quotient_match_the_truth_under_a_drifting_endoscope() {
    let larynx = Larynx::default();
    let camera =
        Camera { frames: 3200, size_px: [128, 160], drift_px_per_s: 12.0, ..Camera::default() };
    let analysis = analyse(&mut film(larynx, camera), Settings::default()).unwrap();
    assert!(width_error_px(&analysis, larynx, 1.0) < 0.3);
    let trend_px = &analysis.segmentation.as_ref().unwrap().midline_px;
    assert_near(f64::from(trend_px[3100] - trend_px[100]), 9.0, 0.4);

    // Each edge is past 5% of the visible peak for acos(…)/π of a cycle, and the lag shortens that.
    let peak_px = 4.5 + 11.0 * libm::cos(std::f64::consts::PI * 0.14);
    let open_share = libm::acos((0.05 * peak_px - 4.5) / 11.0) / std::f64::consts::PI - 0.14;
    assert_near(report(&analysis).open_quotient, open_share, 0.01);
}

#[test]
fn left_is_the_subject_s_until_the_sides_are_swapped() {
    let larynx = Larynx { amplitude_px: [6.0, 12.0], ..Larynx::default() };
    let mut recording = film(larynx, Camera { frames: 200, ..Camera::default() });
    let mut peaks = |flip| {
        let report =
            report(&analyse(&mut recording, Settings { flip, ..Settings::default() }).unwrap());
        let line = report.line.unwrap();
        assert_eq!(line.start[0] < line.end[0], !flip, "the subject's right is the picture's left");
        report.folds().map(|fold| fold.peak_px.unwrap())
    };
    let ([left, right], swapped) = (peaks(false), peaks(true));
    assert!(right > left + 4.0);
    assert_near(swapped[0], right, 0.4);
    assert_near(swapped[1], left, 0.4);
}

#[test]
fn the_fit_beats_its_own_forecast_and_its_bands_hold_the_hidden_edge() {
    let analysis =
        analyse(&mut Recording::simulated(Sample::Healthy), Settings::default()).unwrap();
    let report = report(&analysis);
    assert!(report.ete.unwrap() < 0.05 && report.ete < report.forecast_ete, "{report:?}");

    let frames = analysis.fit.scored(&analysis.cues).flat_map(|(cycle, _)| cycle.frames.clone());
    let hidden = frames
        .map(|frame| (frame, Larynx::default().edges_px(frame)))
        .filter(|(_, edges)| edges[0][0] > edges[1][0]);
    let covered = hidden.map(|(frame, edges)| {
        let band = analysis.fit.frames[frame].unwrap().edges_px[0][0];
        f64::from(u8::from((band.low..=band.high).contains(&edges[0][0])))
    });
    assert!(mean(covered).unwrap() > 0.7);
}

#[test]
fn the_medial_wall_is_found_and_pins_down_the_upper_gain_and_the_lag() {
    let larynx = Sample::Asymmetric.larynx();
    let analysis =
        analyse(&mut Recording::simulated(Sample::Asymmetric), Settings::default()).unwrap();
    let widths = analysis.cues.wall_px.iter().enumerate().filter_map(|(frame, [left, right])| {
        Some(f64::from((*left)? + (*right)? - larynx.edges_px(frame)[1].iter().sum::<f32>()))
    });
    assert!(widths.clone().count() > 100 && mean(widths.map(f64::abs)).unwrap() < 0.4);

    let report = report(&analysis);
    let wall = report.wall.unwrap();
    assert!(wall.used && wall.error < wall.withheld_error, "{wall:?}");
    for (fold, lag_cycles) in report.folds().into_iter().zip(larynx.lag_cycles) {
        assert_near(f64::from(fold.lag_cycles.estimate / lag_cycles), 1.0, 0.1);
        assert!(
            fold.upper_gain.identified
                && (fold.upper_gain.low..fold.upper_gain.high).contains(&1.0),
            "{fold:?}"
        );
    }
}

#[test]
fn folds_with_no_lag_show_no_wall() {
    let larynx = Larynx { lag_cycles: [0.0; 2], ..Larynx::default() };
    let camera = Camera { frames: 300, noise: 6.0, ..Camera::default() };
    assert_eq!(
        report(&analyse(&mut film(larynx, camera), Settings::default()).unwrap()).wall,
        None
    );
}

#[test]
fn widths_hold_at_five_frames_a_cycle() {
    let larynx = Larynx { f0_hz: 790.0, ..Larynx::default() };
    let analysis = analyse(
        &mut film(larynx, Camera { frames: 150, ..Camera::default() }),
        Settings::default(),
    )
    .unwrap();
    assert!(width_error_px(&analysis, larynx, 1.0) < 0.3);
}

#[test]
fn openings_of_one_or_two_frames_are_all_counted() {
    let larynx = Larynx { f0_hz: 1130.0, ..Larynx::default() };
    let analysis = analyse(
        &mut film(larynx, Camera { frames: 200, ..Camera::default() }),
        Settings::default(),
    );
    assert_near(report(&analysis.unwrap()).f0_hz, 1130.0, 10.0);
}

#[test]
fn a_line_that_ends_inside_the_opening_is_refused() {
    let mut recording = film(Larynx::default(), Camera { frames: 150, ..Camera::default() });
    for line in ["60,104,95,104", "80,104,96,104"] {
        let settings = Settings { line: Some(line.parse().unwrap()), ..Settings::default() };
        assert!(
            analyse(&mut recording, settings)
                .is_err_and(|error| error.to_string().contains("Lengthen")),
            "{line}"
        );
    }
}

#[test]
fn a_seed_decides_the_fit_and_nothing_else() {
    let mut recording = film(Larynx::default(), Camera { frames: 200, ..Camera::default() });
    let [first, again, other] = [7, 7, 8].map(|seed| {
        let fit = FitSettings { seed, particles: 203, ..FitSettings::default() };
        analyse(&mut recording, Settings { fit, ..Settings::default() }).unwrap()
    });
    assert!(first.fit == again.fit && first.fit != other.fit);
    assert_eq!(first.cues.stretches, other.cues.stretches);
}

#[test]
fn a_range_keeps_the_frames_indices() {
    let larynx = Sample::Glide.larynx();
    let frames = Some(FrameRange { first: 401, last: 9999 });
    let analysis = analyse(
        &mut Recording::simulated(Sample::Glide),
        Settings { frames, ..Settings::default() },
    )
    .unwrap();
    assert_eq!(analysis.frames(), 401..640);
    assert!(width_error_px(&analysis, larynx, 1.0) < 0.4);
    assert_near(report(&analysis).f0_hz, 150.0 + 110.0 * 520.0 / CAPTURE_FPS, 0.5);
    assert!(
        edges_csv(&analysis, Calibration::default()).lines().nth(1).unwrap().starts_with("401,")
    );
}

#[test]
fn simulated_data_says_so_in_every_export() {
    let analysis =
        analyse(&mut Recording::simulated(Sample::Breathy), Settings::default()).unwrap();
    let report = report(&analysis);
    assert!(report.simulated && report.notes[0].contains("simulated"));
    for table in [edges_csv, cycles_csv].map(|write| write(&analysis, report.calibration)) {
        assert!(table.lines().next().unwrap().ends_with(",simulated"));
    }
    assert_eq!(report.open_quotient, Some(1.0));
}

#[test]
fn still_folds_are_refused_whether_open_or_shut_and_however_noisy() {
    for (rest_px, noise, drift_px_per_s) in
        [(0.0, 3.0, 0.0), (6.0, 0.0, 0.0), (6.0, 15.0, 0.0), (6.0, 3.0, 150.0)]
    {
        let larynx = Larynx { amplitude_px: [0.0; 2], rest_px, ..Larynx::default() };
        let mut recording =
            film(larynx, Camera { frames: 400, noise, drift_px_per_s, ..Camera::default() });
        assert!(
            matches!(analyse(&mut recording, Settings::default()), Err(Error::NoVibration(_))),
            "{rest_px} {noise}"
        );
    }
}

/// A video in which each frame is whatever the function makes.
struct Edited<F> {
    info: VideoInfo,
    frame: F,
    next: usize,
}

#[async_trait(?Send)]
impl<F: Fn(usize) -> Frame> Decoder for Edited<F> {
    fn info(&self) -> &VideoInfo {
        &self.info
    }

    async fn seek(&mut self, frame: usize) -> Result<usize> {
        self.next = frame;
        Ok(frame)
    }

    async fn next_frame(&mut self) -> Result<Option<Frame>> {
        self.next += 1;
        Ok(Some((self.frame)(self.next - 1)))
    }
}

fn edited(
    larynx: Larynx,
    frames: usize,
    edit: impl Fn(&SimulatedVideo, usize) -> Frame + 'static,
) -> Result<Analysis> {
    let video =
        SimulatedVideo::new(larynx, Camera { frames, size_px: [128, 160], ..Camera::default() });
    let decoder =
        Edited { info: video.info().clone(), frame: move |index| edit(&video, index), next: 0 };
    analyse(&mut Recording::from_decoder(Box::new(decoder))?, Settings::default())
}

#[test]
fn a_voice_that_starts_late_is_found_and_fitted_only_where_it_sounds() {
    let shut_then_voiced =
        |video: &SimulatedVideo, index| video.frame(if index < 2200 { 32 * index } else { index });
    let black_then_voiced = |video: &SimulatedVideo, index| {
        video.frame(index).map(|level| level * u16::from(index >= 2200))
    };
    for edit in [shut_then_voiced, black_then_voiced] {
        let analysis = edited(Larynx::default(), 2600, edit).unwrap();
        assert_near(report(&analysis).f0_hz, 125.0, 0.5);
        assert!(analysis.fit.frames[..2170].iter().all(Option::is_none));
        assert!(analysis.fit.frames[2240..].iter().all(Option::is_some));
    }
}

#[test]
fn a_flickering_light_neither_moves_the_edges_nor_passes_for_vibration() {
    let flicker = |video: &SimulatedVideo, index: usize| {
        video
            .frame(index)
            .map(|level| (f32::from(level) * (0.7 + 0.3 * libm::sinf(index as f32 * 0.157))) as u16)
    };
    let analysis = edited(Larynx::default(), 400, flicker).unwrap();
    assert!(width_error_px(&analysis, Larynx::default(), 1.0) < 0.3);
    let still = Larynx { amplitude_px: [0.0; 2], ..Larynx::default() };
    let veiled = |video: &SimulatedVideo, index: usize| {
        video.frame(index).map(|level| level + 90 * (index / 8 % 2) as u16)
    };
    for edit in [flicker, veiled] {
        assert!(matches!(edited(still, 400, edit), Err(Error::NoVibration(_))));
    }
}

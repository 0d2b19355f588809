//! The default estimator on simulated disordered voices whose hidden edges are known. Their motion
//! is a prescribed wave, not the model. With `--nocapture`, each case prints its figures.

use std::f64::consts::TAU;

use kymotract::base::stats::mean;
use kymotract::folds::model::FourEdges;
use kymotract::job::{Analysis, Settings};
use kymotract::project::{Calibration, Report};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use crate::support::{analyse, assert_near, table_of};

/// The larynx at one moment. Pairs are left, right.
#[derive(Clone, Copy)]
struct Moment {
    period_frames: [f64; 2],
    amplitude_px: [f64; 2],
    rest_px: [f64; 2],
    lag_cycles: f64,
    right_delay_cycles: f64,
    /// How much wider every other cycle is.
    doubling: f64,
    midline_px: f64,
}

const STEADY: Moment = Moment {
    period_frames: [23.3; 2],
    amplitude_px: [9.0; 2],
    rest_px: [3.6; 2],
    lag_cycles: 0.13,
    right_delay_cycles: 0.0,
    doubling: 0.0,
    midline_px: 0.0,
};

/// From 0 to 1 as `time` goes from `start` to `end`.
fn ramp(time: f64, start: f64, end: f64) -> f64 {
    ((time - start) / (end - start)).clamp(0.0, 1.0)
}

struct Case {
    analysis: Analysis,
    report: Report,
    truth: Vec<FourEdges<f64>>,
}

impl Case {
    /// `at` gets the share of the recording that has passed.
    fn new(frames: usize, at: impl Fn(f64) -> Moment) -> Self {
        let (mut rng, mut phases) = (Xoshiro256PlusPlus::seed_from_u64(5), [0.0; 2]);
        let (mut truth, mut seen) = (Vec::new(), Vec::new());
        for now in (0..frames).map(|frame| at(frame as f64 / frames as f64)) {
            phases = [0, 1].map(|side| phases[side] + now.period_frames[side].recip());
            let edges = [0.0, now.lag_cycles].map(|lag| {
                let [left, right] = [0, 1].map(|side| {
                    let angle = TAU * (phases[side] - lag - side as f64 * now.right_delay_cycles);
                    let size = now.amplitude_px[side]
                        * (1.0 + now.doubling * libm::sin(0.5 * angle + 0.8));
                    now.rest_px[side] + size * libm::sin(angle)
                });
                let left_share = (now.amplitude_px[0] + 1e-6)
                    / (now.amplitude_px[0] + now.amplitude_px[1] + 2e-6);
                let overlap = (left + right).min(0.0);
                [
                    left - overlap * left_share + now.midline_px,
                    right - overlap * (1.0 - left_share) - now.midline_px,
                ]
            });
            let visible = [0, 1].map(|side| edges[0][side].min(edges[1][side]));
            let noisy = visible.map(|px| (px + 0.3 * rng.sample::<f64, _>(StandardNormal)) as f32);
            let is_open = visible[0] + visible[1] > 1e-6 && noisy[0] + noisy[1] > 0.0;
            seen.push(if is_open { noisy } else { [0.0; 2] });
            truth.push(edges);
        }
        let analysis = analyse(&mut table_of(&seen), Settings::default()).unwrap();
        Self { report: Report::new(&analysis, Calibration::default()), analysis, truth }
    }

    /// Holds the ETE, and the RMS error and 90% coverage of the lower edges while they are hidden.
    #[track_caller]
    fn assert_followed(self, name: &str, most_ete: f64, most_hidden_px: f64) -> Self {
        let hidden = || {
            let fitted = self.analysis.fit.frames.iter().zip(&self.truth);
            fitted.filter_map(|(fit, truth)| Some((fit.as_ref()?, truth))).flat_map(
                |(fit, [lower, upper])| {
                    (0..2)
                        .filter(|&side| lower[side] > upper[side])
                        .map(|side| (fit.edges_px[0][side], lower[side] as f32))
                },
            )
        };
        let error_px =
            mean(hidden().map(|(edge, px)| f64::from((edge.estimate - px) * (edge.estimate - px))))
                .unwrap()
                .sqrt();
        let coverage =
            mean(hidden().map(|(edge, px)| f64::from((edge.low..=edge.high).contains(&px))))
                .unwrap();
        let (ete, lag) = (self.report.ete.unwrap(), self.report.left.lag_cycles);
        let figures = format!(
            "{name}: ETE {ete:.3}, hidden error {error_px:.2} px, coverage {coverage:.2}, left {lag:.3?}"
        );
        println!("{figures}");
        assert!(ete <= most_ete && error_px <= most_hidden_px && coverage >= 0.75, "{figures}");
        self
    }

    fn fitted_share(&self) -> f64 {
        mean(self.analysis.fit.frames.iter().map(|fit| f64::from(fit.is_some()))).unwrap()
    }

    fn has_note(&self, words: &str) -> bool {
        self.report.notes.iter().any(|note| note.contains(words))
    }
}

#[test]
fn a_steady_voice_identifies_its_lag_and_not_its_upper_gain_or_sub_phases() {
    let Case { report, .. } = Case::new(800, |_| STEADY).assert_followed("steady", 0.05, 0.8);
    for fold in report.folds() {
        assert!(
            fold.lag_cycles.identified
                && (fold.lag_cycles.low..fold.lag_cycles.high).contains(&0.13)
        );
        assert!(
            !fold.upper_gain.identified
                && (fold.upper_gain.low..fold.upper_gain.high).contains(&1.0)
        );
    }
    let d = report.closed_phases.unwrap().d.unwrap();
    assert!(!d.identified && report.rcp_d.is_none() && d.interval.high - d.interval.low > 0.25);
    assert!(report.poor_fit.is_empty() && report.ete < report.sinusoid_ete);
}

#[test]
fn folds_that_never_touch_are_fitted() {
    let case = Case::new(800, |_| Moment { rest_px: [14.0; 2], ..STEADY })
        .assert_followed("gap", 0.05, 1.0);
    assert!(case.report.open_quotient == Some(1.0) && case.has_note("never closes"));
}

#[test]
fn the_midline_follows_a_drifting_endoscope_and_edges_stay_on_the_table_s_own() {
    let midline_px = |time: f64| 12.0 * time - 4.0 + 1.5 * libm::sin(12.0 * time);
    let case = Case::new(800, |time| Moment { midline_px: midline_px(time), ..STEADY })
        .assert_followed("drift", 0.05, 0.9);
    for frame in (40..760).step_by(40) {
        let found = case.analysis.fitted_midline_px(frame).unwrap();
        assert_near(f64::from(found.estimate), midline_px(frame as f64 / 800.0), 0.8);
    }
    assert!(
        case.report
            .folds()
            .iter()
            .all(|fold| (fold.f0_cycles_per_frame.unwrap() * 23.3 - 1.0).abs() < 0.002)
    );
}

#[test]
fn a_fold_that_leads_the_other_crosses_the_midline() {
    let case = Case::new(800, |_| Moment { right_delay_cycles: 0.12, ..STEADY })
        .assert_followed("crossing", 0.05, 1.0);
    let innermost_px =
        case.analysis.fit.frames.iter().flatten().map(|fit| fit.edges_px[0][0].estimate);
    assert!(kymotract::base::stats::smallest(innermost_px) < -1.5);
}

#[test]
fn an_onset_and_an_offset_are_followed_from_the_open_glottis_and_back() {
    let case = Case::new(1300, |time| {
        let voicing = ramp(time, 0.1, 0.35) - ramp(time, 0.7, 0.9);
        Moment { amplitude_px: [9.0 * voicing; 2], rest_px: [11.0 - 7.4 * voicing; 2], ..STEADY }
    });
    let case = case.assert_followed("onset and offset", 0.06, 0.9);
    let [stretch] = case.report.stretches[..] else { panic!("{:?}", case.report.stretches) };
    assert!(
        (130..200).contains(&stretch.first) && (1110..1190).contains(&stretch.last),
        "{stretch:?}"
    );
}

#[test]
fn a_pause_parts_two_stretches() {
    let case = Case::new(1600, |time| {
        let voicing = 1.0 - ramp(time, 0.3, 0.35) + ramp(time, 0.6, 0.65);
        Moment { amplitude_px: [9.0 * voicing; 2], ..STEADY }
    });
    let case = case.assert_followed("pause", 0.06, 0.9);
    assert!(
        case.report.stretches.len() == 2
            && case.analysis.fit.frames[580..940].iter().all(Option::is_none)
    );
}

#[test]
fn pitch_may_glide_two_octaves_or_jump() {
    let glide = |time: f64| Moment { period_frames: [36.0 * libm::pow(0.25, time); 2], ..STEADY };
    assert_eq!(Case::new(2000, glide).assert_followed("glide", 0.05, 0.9).fitted_share(), 1.0);
    for (name, periods) in
        [("jump up", [26.7, 14.8]), ("jump down", [13.3, 30.8]), ("octave jump", [25.0, 12.5])]
    {
        let jump =
            |time: f64| Moment { period_frames: [periods[usize::from(time > 0.5)]; 2], ..STEADY };
        let case = Case::new(800, jump).assert_followed(name, 0.06, 1.2);
        assert!(case.fitted_share() > 0.95);
        assert_near(case.report.cycles as f64, 400.0 / periods[0] + 400.0 / periods[1], 2.5);
    }
}

#[test]
fn period_doubling_is_followed_and_named() {
    let case = Case::new(800, |_| Moment { doubling: 0.3, ..STEADY })
        .assert_followed("doubling", 0.06, 1.3);
    assert!(case.has_note("alternate"));
}

#[test]
fn each_fold_may_have_its_own_frequency_even_when_the_width_has_no_rhythm() {
    for (name, period_frames, rest_px) in [
        ("two pitches", [20.0, 16.7], 8.0),
        ("two pitches, 2:3", [26.6, 17.8], 10.0),
        ("two pitches, 5:7", [25.0, 17.86], 8.0),
    ] {
        let case = Case::new(800, |_| Moment { period_frames, rest_px: [rest_px; 2], ..STEADY });
        let case = case.assert_followed(name, 0.06, 1.3);
        for (fold, period) in case.report.folds().into_iter().zip(period_frames) {
            assert_near(fold.f0_cycles_per_frame.unwrap() * period, 1.0, 0.005);
            assert!(
                !fold.lag_cycles.identified
                    && (fold.lag_cycles.low..fold.lag_cycles.high).contains(&0.13)
            );
        }
        let open = case.analysis.cues.edges_px.iter().map(|edges| f64::from(*edges != [0.0; 2]));
        assert_near(case.report.open_quotient, mean(open).unwrap(), 0.06);
        assert!(case.fitted_share() > 0.97 && case.has_note("out of step"));
    }
}

#[test]
fn folds_half_a_cycle_apart_open_twice_a_cycle_and_keep_one_f0() {
    let case = Case::new(800, |_| Moment { right_delay_cycles: 0.46, ..STEADY });
    let [left, right] = case.report.folds().map(|fold| fold.f0_cycles_per_frame.unwrap());
    for f0 in [case.report.f0_cycles_per_frame, left, right] {
        assert_near(f0 * 23.3, 1.0, 0.005);
    }
}

#[test]
fn a_small_swing_in_a_wide_gap_does_not_identify_the_lag() {
    let breathy = Moment { amplitude_px: [2.25; 2], rest_px: [18.0; 2], ..STEADY };
    let lag =
        Case::new(1200, |_| breathy).assert_followed("breathy", 0.05, 0.6).report.left.lag_cycles;
    assert!(!lag.identified && (lag.low..lag.high).contains(&0.13));
}

#[test]
fn a_still_fold_has_no_frequency_and_no_identified_parameter() {
    for (name, right_rest_px) in [("still fold, closing", 0.0), ("still fold, gap", 7.0)] {
        let still = Moment { amplitude_px: [9.0, 0.0], rest_px: [3.6, right_rest_px], ..STEADY };
        let Case { report, .. } = Case::new(800, |_| still).assert_followed(name, 0.1, 1.0);
        assert!(report.right.f0_cycles_per_frame.is_none() && !report.right.lag_cycles.identified);
        assert_near(report.left.f0_cycles_per_frame.unwrap() * 23.3, 1.0, 0.002);
        assert!(report.left.lag_cycles.identified);
    }
}

#[test]
fn a_long_recording_is_followed_as_its_shape_changes() {
    let case = Case::new(8000, |time| Moment {
        lag_cycles: 0.08 + 0.12 * time,
        rest_px: [2.0 + 9.0 * time; 2],
        ..STEADY
    });
    let cycles = case.assert_followed("changing shape", 0.06, 1.1).analysis.fit.cycles;
    let lag = |cycles: &[kymotract::folds::CycleFit]| {
        mean(cycles.iter().map(|fit| fit.parameters[1][0].interval.estimate.into()))
    };
    let quarter = cycles.len() / 4;
    assert_near(lag(&cycles[..quarter]), 0.095, 0.025);
    assert_near(lag(&cycles[3 * quarter..]), 0.185, 0.035);
}

#[test]
fn too_few_frames_a_cycle_and_too_few_cycles_are_named_and_f0_is_still_measured() {
    for (frames, period, words) in
        [(400, 4.4, "Too few frames a cycle"), (37, 23.3, "Too few cycles")]
    {
        let case = Case::new(frames, |_| Moment { period_frames: [period; 2], ..STEADY });
        assert_near(case.report.f0_cycles_per_frame * period, 1.0, 0.03);
        assert!(
            case.has_note(words) && !case.report.left.lag_cycles.identified,
            "{:?}",
            case.report.notes
        );
    }
}

#[test]
fn a_stroboscopic_sweep_gives_cycles_a_frame_and_no_hertz() {
    let analysis = Case::new(400, |_| STEADY).analysis;
    let report = Report::new(&analysis, Calibration { capture_fps: Some(25.0), mm_per_px: None });
    assert_near(report.f0_cycles_per_frame * 23.3, 1.0, 0.002);
    assert!(
        report.f0_hz.is_none() && report.jitter_percent.is_none() && report.left.lag_ms.is_none()
    );
    assert!(
        report.notes.iter().any(|note| note.contains("stroboscopic"))
            && report.open_quotient.is_some()
    );
}

#[test]
fn ordinary_video_of_a_wavering_voice_is_refused_by_name() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let edges_px: Vec<_> = (0..200)
        .map(|_| [(4.0 + 9.0 * libm::sinf(rng.random_range(0.0..7.0))).max(0.0); 2])
        .collect();
    let refusal = analyse(&mut table_of(&edges_px), Settings::default()).unwrap_err();
    assert!(refusal.to_string().contains("ordinary-rate video"), "{refusal}");
}

#[test]
fn frames_that_no_larynx_makes_are_marked_and_get_wider_intervals() {
    let edges_px = |frame: usize| {
        let wave = (4.0 + 9.0 * libm::sinf(frame as f32 * 0.2)).max(0.0);
        [if frame < 1500 { wave } else { 12.0 * f32::from(wave > 3.0) }; 2]
    };
    let analysis =
        analyse(&mut table_of(&(0..2200).map(edges_px).collect::<Vec<_>>()), Settings::default())
            .unwrap();
    let report = Report::new(&analysis, Calibration::default());
    let [poor] = report.poor_fit[..] else { panic!("{:?}", report.poor_fit) };
    assert!(poor.first.abs_diff(1500) < 100 && poor.last > 2150 && !report.fits_poorly, "{poor:?}");
    let width_px = |frames: std::ops::Range<usize>| {
        let edges = analysis.fit.frames[frames].iter().flatten().map(|fit| fit.edges_px[0][0]);
        mean(edges.map(|edge| f64::from(edge.high - edge.low))).unwrap()
    };
    assert!(width_px(1600..2200) > 2.0 * width_px(0..1400));
}

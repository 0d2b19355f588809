//! `kymotract tract`: its files, and what it does with bad ones.

use std::fs;

use kurbo::{Affine, Point};
use kymotract::base::curve;
use kymotract::contours::{Contour, Corpus, Import, Speaker};
use kymotract::job::tract::{ModelSettings, TubeSettings};
use kymotract::media::InputFile;
use kymotract::project::tract::{StudyJob, traced_csv};
use kymotract::tract::build::{BuildSettings, build};
use kymotract::tract::model::Model;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use tempfile::{TempDir, tempdir};

use crate::support::assert_near;
use crate::tract_support::{moved, numbers, random_postures, tract};

fn simulated(frames: usize) -> Corpus {
    let model = Model::built_in();
    Corpus::of_shapes(
        random_postures(&[0, 1, 2], frames).iter().map(|posture| model.shape(posture)),
    )
}

fn folder_with(corpus: &Corpus) -> TempDir {
    let scratch = tempdir().unwrap();
    fs::write(scratch.path().join("c.csv"), traced_csv(corpus)).unwrap();
    scratch
}

#[test]
fn a_fit_comes_back_in_the_input_s_axes_and_shape_redraws_it() {
    let corpus = moved(&simulated(8), |frame| {
        Affine::FLIP_X.then_rotate(0.4).then_translate((150.0 + f64::from(frame), 90.0).into())
    });
    let scratch = folder_with(&corpus);
    let folder = scratch.path();
    assert_eq!(tract(folder, "fit c.csv --out fit").unwrap()["frames"], 8);
    let fitted = Corpus::read(&InputFile::from_path(&folder.join("fit/contours.csv"))).unwrap();
    for (traced, fitted) in corpus.frames.iter().zip(&fitted.frames) {
        let distances = traced.contours[0].points[..60]
            .iter()
            .map(|&point| curve::nearest(&fitted.contours[0].points, point).distance);
        assert!(distances.sum::<f64>() / 60.0 < 0.4);
    }
    assert_eq!(
        tract(folder, "shape fit/parameters.csv --model fit/model --out again").unwrap()["frames"],
        8
    );
    assert!(
        fs::read(folder.join("fit/contours.csv")).unwrap()
            == fs::read(folder.join("again/contours.csv")).unwrap()
    );
    assert!(tract(folder, "fit c.csv --out fit").unwrap_err().contains("--force"));
    assert!(tract(folder, "fit c.csv --modes 9").unwrap_err().contains("only 8"));
}

#[test]
fn a_frame_s_tubes_give_its_formants_again() {
    let scratch = folder_with(&simulated(1));
    let folder = scratch.path();
    assert_eq!(tract(folder, "tubes c.csv --out t --praat").unwrap()["failed_frames"], 0);
    let formants = tract(folder, "formants t/tubes.csv").unwrap();
    for (k, hz) in numbers(&folder.join("t/formants.csv"), &["f1_hz", "f2_hz", "f3_hz", "f4_hz"])[0]
        .iter()
        .enumerate()
    {
        assert_near(formants["formants_hz"][k].as_f64(), *hz, 0.1);
    }
    assert!(fs::read_to_string(folder.join("t/000000.VocalTract")).unwrap().contains("nx = 44"));

    fs::write(folder.join("shut.csv"), "length_cm,area_cm2\n8,3\n1,0\n8,3\n").unwrap();
    let shut = tract(folder, "formants shut.csv").unwrap();
    assert!(
        shut["formants_hz"].is_null()
            && shut["notes"][0].as_str().unwrap().contains("closed 8.5 cm")
    );
}

#[test]
fn pixels_need_a_scale_and_then_give_the_same_tubes() {
    let in_mm = simulated(2);
    let scratch = folder_with(&Corpus {
        is_in_pixels: true,
        ..moved(&in_mm, |_| Affine::scale_non_uniform(2.0, -2.0))
    });
    assert!(tract(scratch.path(), "tubes c.csv").unwrap_err().contains("--mm-per-px"));
    let expected = tract(folder_with(&in_mm).path(), "tubes c.csv").unwrap()["mean_length_cm"]
        .as_f64()
        .unwrap();
    assert_near(
        tract(scratch.path(), "tubes c.csv --mm-per-px 0.5").unwrap()["mean_length_cm"].as_f64(),
        expected,
        0.01,
    );
}

#[test]
fn slips_are_reported_by_frame_and_change_nothing() {
    let mut corpus = simulated(5);
    let clean = folder_with(&corpus);
    corpus.frames[1].contours[0].points.insert(30, Point::new(400.0, 400.0));
    let tongue = &mut corpus.frames[2].contours[0].points;
    tongue.insert(9, tongue[9]);
    corpus.frames.remove(3);
    let slipped = folder_with(&corpus);
    let notes = tract(slipped.path(), "tubes c.csv --out t").unwrap()["notes"].to_string();
    for note in
        ["frame 1: 1 stray point", "frame 2: 1 repeated point", "frame 3: the frame is empty"]
    {
        assert!(notes.contains(note), "{notes}");
    }
    tract(clean.path(), "tubes c.csv --out t").unwrap();
    let [clean, slipped] =
        [clean, slipped].map(|folder| numbers(&folder.path().join("t/formants.csv"), &["f2_hz"]));
    (0..3).for_each(|frame| assert_near(slipped[frame][0], clean[frame][0], 3.0));
}

#[test]
fn a_model_of_version_1_loads_and_a_newer_or_damaged_one_is_refused() {
    let text = include_str!("../fixtures/model-version-1.json");
    let read = |text: &str| Model::read(&InputFile::from_bytes("m", text.as_bytes()));
    let model = read(text).unwrap();
    assert_eq!(model.parameter_names(), ["jaw", "tongue_1"]);
    let tip = model.shape(&[1.0, 2.0]).parts[0].1[2];
    assert!((model.to_input * tip).distance(Point::new(110.0, 7.0)) < 1e-9, "{tip}");
    assert_eq!(read(&model.to_json()).unwrap(), model);
    assert!(
        read(&text.replace("\"version\": 1", "\"version\": 2"))
            .unwrap_err()
            .to_string()
            .contains("Update")
    );
    assert!(
        read(&text.replace("[0, [", "[7, [")).unwrap_err().to_string().contains("does not match")
    );
    assert!(read(&text[..200]).unwrap_err().to_string().contains("damaged"));
}

#[test]
fn mangled_contours_give_finite_results_or_a_named_failure() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(31);
    let mut sound_frames = 0;
    for _ in 0..150 {
        let scale =
            if rng.random_ratio(1, 4) { libm::exp(rng.random_range(-6.0..3.0)) } else { 1.0 };
        let mut corpus = moved(&simulated(5), |_| Affine::scale(scale));
        let names = corpus.names.len();
        corpus.names[rng.random_range(0..names)] =
            ["outer_wall", "inner_wall", "lm_UL", "lower_boundary"][rng.random_range(0..4)].into();
        corpus.names[rng.random_range(0..names)] =
            ["inner_wall", "outer_wall", "other"][rng.random_range(0..3)].into();
        for Contour { points, .. } in
            corpus.frames.iter_mut().flat_map(|tracing| &mut tracing.contours)
        {
            match rng.random_range(0..25) {
                0 => points.truncate(rng.random_range(1..4)),
                1 => points.fill(Point::ZERO),
                2 => points.iter_mut().for_each(|point| {
                    *point =
                        Point::new(rng.random_range(-99.0..99.0), rng.random_range(-99.0..99.0))
                }),
                3 => points.iter_mut().for_each(|point| point.y = 5.0),
                _ => {}
            }
        }
        if let Ok(built) = build(
            &Speaker::new(&corpus, &Import::default()).unwrap(),
            None,
            BuildSettings::default(),
            &mut |_| {},
        ) {
            assert!(built.held_out.error_mm.iter().all(|mm| mm.is_finite()));
        }
        let (model_settings, tube_settings) = (ModelSettings::default(), TubeSettings::default());
        let study = StudyJob {
            corpus,
            import: Import::default(),
            model: Model::built_in(),
            model_settings,
            tube_settings,
        }
        .run(&mut |_| {})
        .unwrap();
        assert!(study.fit.iter().all(|fit| fit.tongue_error_mm.is_finite()));
        assert!(
            study
                .summaries
                .iter()
                .flatten()
                .flatten()
                .flatten()
                .all(|hz| hz.is_finite() && *hz > 0.0)
        );
        sound_frames += study.tubes.frames - study.tubes.failed_frames;
    }
    assert!(sound_frames > 50, "{sound_frames}");
}

#[test]
fn a_spreadsheet_s_error_is_not_taken_for_a_comment() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("a.csv"), "length_cm,area_cm2\n8,1\n#DIV/0!,2\n8,3\n").unwrap();
    assert!(tract(folder.path(), "formants a.csv").unwrap_err().contains("Line 3"));
}

//! Building, adapting and fitting, on simulated speakers whose truth is known and on real ones.

use kurbo::{Affine, Point};
use kymotract::acoustics::narrowest;
use kymotract::base::curve;
use kymotract::base::stats::mean;
use kymotract::contours::Articulator::{self, *};
use kymotract::contours::{Corpus, Shape};
use kymotract::job::tract::{Acoustics, CorpusFit, ModelSettings, TubeSettings};
use kymotract::media::InputFile;
use kymotract::tract::airway::Larynx;
use kymotract::tract::build::{BuildSettings, Built, JawRemoval, build};
use kymotract::tract::built_in;
use kymotract::tract::fit::Fitter;
use kymotract::tract::model::{Adaptation, Group, Model};

use crate::support::{assert_near, real};
use crate::tract_support::{moved, random_postures, real_corpus, speaker};

fn fitted(corpus: &Corpus, model: &Model, modes: usize) -> CorpusFit {
    CorpusFit::of(
        &speaker(corpus),
        model,
        ModelSettings { tongue_modes: Some(modes), adaptation: None },
        &mut |_| {},
    )
    .unwrap()
}

fn built(corpus: &Corpus, settings: BuildSettings) -> Built {
    build(&speaker(corpus), None, settings, &mut |_| {}).unwrap()
}

fn simulated(model: &Model, modes: &[usize]) -> Corpus {
    Corpus::of_shapes(random_postures(modes, 60).iter().map(|posture| model.shape(posture)))
}

fn only(mut shape: Shape, parts: &[Articulator]) -> Shape {
    shape.parts.retain(|part| parts.contains(&part.0));
    shape
}

#[test]
fn the_built_in_model_is_what_its_command_generates() {
    let Some(anatomies) = real("../tract/serrurier41/speakers41.csv") else { return };
    let modes = real("../tract/maeda_pb/tongue_modes.csv").unwrap();
    let generated =
        built_in::generate(&InputFile::from_path(&anatomies), &InputFile::from_path(&modes))
            .unwrap();
    assert!(generated == Model::built_in(), "run `kymotract tract built-in` again");
}

#[test]
fn presets_reach_their_vowels_and_close_in_their_places() {
    let model = Model::built_in();
    let of = |name: &str| {
        let preset = model.presets.iter().find(|preset| preset.name == name).unwrap();
        Acoustics::of(
            &model.shape(&preset.coefficients),
            Larynx::default(),
            TubeSettings::default(),
        )
        .unwrap()
    };
    for (vowel, story_hz) in [("i", [333.0, 2332.0]), ("a", [754.0, 1195.0]), ("u", [389.0, 987.0])]
    {
        (0..2).for_each(|k| {
            assert_near(of(vowel).formants.unwrap()[k].hz, story_hz[k], 0.1 * story_hz[k])
        });
    }
    for (stop, behind_lips_cm) in [("p", 0.0..1.2), ("t", 1.5..3.5), ("k", 5.5..8.5)] {
        let closed = of(stop);
        let place_cm = closed.airway.length_mm() / 10.0 - narrowest(&closed.tubes).unwrap().1;
        assert!(
            closed.formants.is_none() && behind_lips_cm.contains(&place_cm),
            "{stop} at {place_cm}"
        );
    }
}

#[test]
fn the_tongue_pushes_the_epiglottis_and_never_pulls_it() {
    let model = Model::built_in();
    let tip_x = |root: f64| {
        let mut coefficients = model.rest();
        coefficients[4] = root;
        model
            .shape(&coefficients)
            .get(Epiglottis)
            .unwrap()
            .iter()
            .max_by(|a, b| a.y.total_cmp(&b.y))
            .unwrap()
            .x
    };
    assert!(tip_x(2.0) > tip_x(-1.0) + 3.0);
    assert_eq!(tip_x(-3.0), tip_x(-1.0));
}

#[test]
fn a_known_adaptation_is_found_again() {
    let truth = Adaptation {
        mouth_scale: 1.12,
        pharynx_scale: 0.9,
        larynx_mm: -7.0,
        ..Adaptation::default()
    };
    let fit =
        fitted(&simulated(&Model::built_in().adapted(truth), &[0, 1, 2, 3]), &Model::built_in(), 6);
    assert_near(fit.adaptation.mouth_scale, 1.12, 0.02);
    assert_near(fit.adaptation.pharynx_scale, 0.9, 0.04);
    let glottis_y = |model: &Model| {
        model
            .shape(&model.rest())
            .get(Glottis)
            .map(|glottis| (model.to_input * glottis[0]).y)
            .unwrap()
    };
    assert_near(glottis_y(&fit.model), glottis_y(&Model::built_in().adapted(truth)), 1.5);
    assert!(fit.tongue_error_mm < 0.3);
}

#[test]
fn coefficients_are_recovered_and_a_hidden_part_is_uncertain() {
    let model = Model::built_in().with_tongue_modes(4);
    let (fitter, truth) = (Fitter::new(&model), [-0.8, 1.0, -0.7, 0.9, -0.5, 1.0, -1.0, 0.0, 0.0]);
    let whole = model.shape(&truth);
    fitter
        .fit(&whole)
        .unwrap()
        .coefficients
        .iter()
        .zip(truth)
        .take(6)
        .for_each(|(&found, truth)| assert_near(found, truth, 0.15));

    let partial = Shape { parts: vec![(Tongue, whole.parts[0].1[20..48].to_vec())] };
    let fit = fitter.fit(&partial).unwrap();
    let certainty = fitter.uncertainty(&partial, &fit.coefficients);
    assert!(
        fit.tongue_error_mm < 0.15
            && certainty[34].is_observed
            && !certainty[3].is_observed
            && !certainty[60].is_observed
    );
    assert!(certainty[3].deviation_mm > 4.0 * certainty[34].deviation_mm);
}

#[test]
fn a_built_model_has_a_rigid_jaw_and_as_many_modes_as_its_speaker() {
    let corpus = simulated(&Model::built_in(), &[0, 1, 3, 9, 10, 11]);
    for jaw_removal in [JawRemoval::Subtraction, JawRemoval::Correlation] {
        let Built { model, held_out, .. } = built(
            &corpus,
            BuildSettings { tongue_modes: 4, jaw_removal, ..BuildSettings::default() },
        );
        assert_eq!(
            model.parameter_names().join(" "),
            "jaw tongue_1 tongue_2 tongue_3 tongue_4 lips_1 lips_2 larynx_1 larynx_2"
        );
        // The true jaw turns 0.03 rad a unit, and its coefficient is uniform within ±1.
        assert_near(model.jaw.unwrap().radians.abs(), 0.03 / 3.0_f64.sqrt(), 0.003);
        assert!(model.modes[0].variance_share.unwrap() > 0.98);
        assert_eq!(model.parts[0].rides_jaw, jaw_removal == JawRemoval::Subtraction);
        assert!(
            held_out.error_mm[3] < 0.15
                && held_out.error_mm[3]
                    < 0.5 * held_out.control_error_mm[3].min(held_out.error_mm[0])
        );

        let mut open = model.rest();
        open[0] = -3.0;
        let [rest, open] = [model.rest(), open]
            .map(|coefficients| curve::length(model.shape(&coefficients).get(Jaw).unwrap()));
        assert_near(open, rest, 1e-9);
    }
}

#[test]
fn head_motion_is_found_from_rigid_parts_and_kept_out_of_the_model() {
    let still = simulated(&Model::built_in(), &[1, 2]);
    let wave = |frame: u32| libm::sin(f64::from(frame));
    let nodding = moved(&still, |frame| {
        Affine::rotate_about(0.08 * wave(frame), Point::new(90.0, 0.0))
            .then_translate((4.0 * wave(3 * frame), 3.0 * wave(7 * frame)).into())
    });
    let frames = speaker(&nodding).frames;
    frames.iter().for_each(|frame| {
        assert_near(
            frame.head.degrees - frames[0].head.degrees,
            (0.08 * wave(frame.number)).to_degrees(),
            0.3,
        )
    });
    assert!(built(&nodding, BuildSettings::default()).held_out.error_mm[1] < 0.2);
    assert!(
        speaker(&still)
            .frames
            .iter()
            .all(|frame| frame.head.degrees.abs() + frame.head.x_mm.abs() < 0.01)
    );
}

#[test]
fn a_corpus_of_tongues_gives_a_model_of_a_tongue() {
    let model = Model::built_in();
    let corpus = Corpus::of_shapes(
        random_postures(&[1, 2, 3], 30).iter().map(|posture| only(model.shape(posture), &[Tongue])),
    );
    let Built { model, notes, .. } = built(&corpus, BuildSettings::default());
    assert!(model.parts.len() == 1 && model.modes.iter().all(|mode| mode.group == Group::Tongue));
    assert!(notes[0].contains("no jaw, upper lip"));
}

#[test]
fn extra_frames_are_registered_on_the_incisor_and_teach_by_their_weight() {
    let model = Model::built_in();
    let mut raised = model.rest();
    raised[3] = 2.0;
    let (own, extra) = (
        speaker(&simulated(&model, &[1])),
        speaker(&moved(&Corpus::of_shapes([model.shape(&raised)]), |_| {
            Affine::translate((200.0, 50.0))
        })),
    );
    let second_share = |extra_weight| {
        let built = build(
            &own,
            Some(&extra),
            BuildSettings { tongue_modes: 2, extra_weight, ..BuildSettings::default() },
            &mut |_| {},
        )
        .unwrap();
        let mode = &built.model.modes[built.model.modes_of(&[Group::Tongue])[1]];
        let (mean, moves) = (&built.model.parts[0].mean, &mode.moves[0].1);
        let across = |k: usize| moves[k].dot(curve::normal(mean, k)).abs();
        assert!(
            (40..52).map(across).fold(0.0, f64::max) > 2.0 * across(15),
            "it moves the tip, not the whole tongue"
        );
        mode.variance_share.unwrap()
    };
    assert!(second_share(8.0) > 4.0 * second_share(1.0));
}

#[test]
fn the_built_in_model_fits_new_speakers_as_well_as_the_paper_s_does() {
    let Some(speakers) = ["F2", "F5", "M1", "M2"]
        .map(|name| real_corpus(&format!("iisc/{name}")))
        .into_iter()
        .collect::<Option<Vec<_>>>()
    else {
        return;
    };
    for (modes, paper_mm) in [(6, 0.550), (8, 0.428)] {
        let fits: Vec<CorpusFit> =
            speakers.iter().map(|corpus| fitted(corpus, &Model::built_in(), modes)).collect();
        assert!(mean(fits.iter().map(|fit| fit.tongue_error_mm)).unwrap() <= paper_mm);
        assert!(
            fits.iter()
                .flat_map(|fit| fit.frames.iter().flatten())
                .flat_map(|frame| &frame.coefficients)
                .all(|c| c.abs() <= 3.0)
        );
    }
}

#[test]
fn built_models_beat_plain_principal_components_on_held_out_recordings() {
    for (name, reference_mm) in [
        ("iisc/F2", 1.13),
        ("iisc/F5", 0.96),
        ("iisc/M1", 0.78),
        ("iisc/M2", 0.78),
        ("usc_timit/F1", 0.64),
    ] {
        let Some(corpus) = real_corpus(name) else { return };
        let held_out = built(&corpus, BuildSettings::default()).held_out;
        assert!(
            held_out.is_by_recording && held_out.error_mm[5] <= 1.05 * reference_mm,
            "{name}: {}",
            held_out.error_mm[5]
        );
    }
}

#[test]
fn a_lone_tongue_is_turned_the_way_that_the_whole_head_faces() {
    for name in ["iisc/F5", "iisc/M2"] {
        let Some(mut corpus) = real_corpus(name) else { return };
        let (is_mirrored, tongue) = (speaker(&corpus).is_mirrored(), corpus.name_index("tongue"));
        for tracing in &mut corpus.frames {
            tracing.contours.retain(|contour| contour.name == tongue);
        }
        assert_eq!(speaker(&corpus).is_mirrored(), is_mirrored);
        assert_ne!(speaker(&moved(&corpus, |_| Affine::FLIP_X)).is_mirrored(), is_mirrored);
    }
}

//! Centerlines against known lengths and other programs', and formants against tables.

use std::collections::BTreeMap;

use kurbo::{Affine, Point, Vec2};
use kymotract::acoustics::{AreaRule, Losses, Resonator, Tube};
use kymotract::base::curve;
use kymotract::base::stats::mean;
use kymotract::contours::{Articulator, Corpus, Shape};
use kymotract::job::tract::{Acoustics, TubeSettings};
use kymotract::tract::airway::{Ends, Larynx};
use kymotract::tract::model::Model;

use crate::support::{assert_near, real};
use crate::tract_support::{acoustics, changed, moved, numbers, real_corpus, speaker};

fn lengths_mm(corpus: &Corpus) -> Vec<Option<f64>> {
    acoustics(&speaker(corpus))
        .iter()
        .map(|frame| Some(frame.as_ref()?.airway.length_mm()))
        .collect()
}

/// 170 mm long, with a bend in its middle.
fn tube(radius_mm: f64, bend_degrees: f64, width_mm: impl Fn(f64) -> f64) -> Shape {
    let bend_mm = radius_mm * bend_degrees.to_radians();
    let (mut middle, mut walls) = (Point::ZERO, [Vec::new(), Vec::new()]);
    for step in 0..=340 {
        let along_mm = f64::from(step) / 2.0;
        let heading = |mm: f64| {
            Vec2::from_angle(
                std::f64::consts::FRAC_PI_2
                    + (mm - 85.0 + bend_mm / 2.0).clamp(0.0, bend_mm) / radius_mm,
            )
        };
        let aside = heading(along_mm).turn_90() * width_mm(along_mm) / 2.0;
        walls[0].push(middle + aside);
        walls[1].push(middle - aside);
        middle += heading(along_mm + 0.25) / 2.0;
    }
    let [inner, outer] = walls;
    Shape { parts: vec![(Articulator::InnerWall, inner), (Articulator::OuterWall, outer)] }
}

#[test]
fn straight_and_bent_tubes_have_their_known_length_and_width() {
    for (radius_mm, bend_degrees, width_mm) in [
        (40.0, 0.0, 20.0),
        (40.0, 90.0, 20.0),
        (20.0, 120.0, 25.0),
        (30.0, 180.0, 3.0),
        (54.0, 180.0, 30.0),
    ] {
        let corpus =
            moved(&Corpus::of_shapes([tube(radius_mm, bend_degrees, |_| width_mm)]), |_| {
                Affine::rotate(bend_degrees)
            });
        let airway = acoustics(&speaker(&corpus)).remove(0).unwrap().airway;
        assert_near(airway.length_mm(), 170.0, 1.2);
        airway
            .widths_cm()
            .into_iter()
            .for_each(|width_cm| assert_near(width_cm, width_mm / 10.0, 0.003 * width_mm));
    }
}

#[test]
fn a_tube_whose_walls_touch_or_cross_is_closed_and_keeps_its_length() {
    for least_mm in [0.0, -2.0] {
        let pinched = tube(40.0, 90.0, |mm| least_mm + ((mm - 120.0).abs() - 2.0).clamp(0.0, 16.0));
        let frame = acoustics(&speaker(&Corpus::of_shapes([pinched]))).remove(0).unwrap();
        assert!(frame.formants.is_none());
        assert_near(frame.airway.length_mm(), 170.0, 1.7);
    }
}

fn of_model(shape: &Shape, ends: Ends) -> Acoustics {
    Acoustics::of(shape, Larynx::default(), TubeSettings { ends, ..TubeSettings::default() })
        .unwrap()
}

#[test]
fn the_centerline_moves_smoothly_and_its_ends_can_be_moved() {
    let model = Model::built_in();
    let posture =
        |name: &str| &model.presets.iter().find(|preset| preset.name == name).unwrap().coefficients;
    let between = |share: f64| -> Vec<f64> {
        posture("i").iter().zip(posture("a")).map(|(i, a)| i + share * (a - i)).collect()
    };
    let lines: Vec<_> = (0..=60)
        .map(|step| {
            of_model(&model.shape(&between(f64::from(step) / 60.0)), Ends::default()).airway
        })
        .collect();
    for pair in lines.windows(2) {
        assert_near(pair[1].length_mm(), pair[0].length_mm(), 1.6);
        assert!(
            mean(
                pair[1]
                    .centerline
                    .iter()
                    .map(|&point| curve::nearest(&pair[0].centerline, point).distance)
            )
            .unwrap()
                < 0.25
        );
    }
    let shorter = of_model(&model.shape(&between(0.0)), Ends { glottis_mm: -6.0, lips_mm: -4.0 });
    assert_near(shorter.airway.length_mm(), lines[0].length_mm() - 10.0, 1.5);
}

#[test]
fn a_retroflex_tip_and_an_open_velum_do_not_derail_it_and_the_cavity_keeps_its_volume() {
    let model = Model::built_in();
    let rest = model.shape(&model.rest());
    let mut shape = rest.clone();
    for (part, points) in &mut shape.parts {
        let (hinge, last) = (points[0], points.len() - 1);
        for (k, point) in points.iter_mut().enumerate() {
            match part {
                // The tip rises and curls back, which opens the space under it.
                Articulator::Tongue => {
                    *point += Vec2::new(14.0, 11.0)
                        * libm::exp(-(k as f64 - 60.0) * (k as f64 - 60.0) / 30.0)
                }
                Articulator::Velum if k < last => {
                    *point = Affine::rotate_about(-0.12, hinge) * *point
                }
                _ => {}
            }
        }
    }
    let (plain, curled) = (of_model(&rest, Ends::default()), of_model(&shape, Ends::default()));
    assert_near(curled.airway.length_mm(), plain.airway.length_mm(), 8.0);
    let cavity = curled.airway.walls.cavity.unwrap();
    assert!(cavity.area_mm2 > plain.airway.walls.cavity.unwrap().area_mm2);

    let mut without = curled.airway.clone();
    without.walls.cavity = None;
    let volume_cm3 =
        |tubes: &[Tube]| tubes.iter().map(|tube| tube.length_cm * tube.area_cm2).sum::<f64>();
    let rule = AreaRule::default();
    assert_near(
        volume_cm3(&curled.tubes) - volume_cm3(&without.tubes(rule)),
        cavity.volume_cm3(rule),
        1e-6,
    );
}

const SETS: [&str; 15] = [
    "serrurier41/speakers41",
    "vtl_jd3/jd3",
    "maeda_pb/vowels",
    "usc_span_aba/cs",
    "usc_timit/F1",
    "iisc/F2",
    "iisc/F5",
    "iisc/M1",
    "iisc/M2",
    "loria10/P1",
    "loria10/P2",
    "loria10/P3",
    "loria10/P4",
    "loria10/P6",
    "loria10/P8",
];

#[test]
fn nearly_every_real_frame_is_sound_however_it_is_mirrored_turned_or_resampled() {
    let mut faults = Vec::new();
    for name in SETS {
        let Some(mut corpus) = real_corpus(name) else { return };
        let sound = lengths_mm(&corpus).iter().flatten().count();
        assert!(100 * sound >= 98 * corpus.frames.len(), "{name}: {sound}");

        corpus.frames.truncate(120);
        let plain = lengths_mm(&corpus);
        let finer = |_, points: &[Point]| {
            if points.len() > 1 {
                curve::resampled(points, curve::count_for(points, 0.7))
            } else {
                points.into()
            }
        };
        let variants = [
            ("mirrored", moved(&corpus, |_| Affine::FLIP_X)),
            (
                "turned",
                moved(&corpus, |_| Affine::rotate(0.5).then_translate((300.0, -80.0).into())),
            ),
            ("upside down", moved(&corpus, |_| Affine::FLIP_Y)),
            ("reversed", changed(&corpus, |_, points| points.iter().rev().copied().collect())),
            ("resampled", changed(&corpus, finer)),
        ];
        for (how, variant) in variants {
            let changes: Vec<f64> = lengths_mm(&variant)
                .iter()
                .zip(&plain)
                .filter_map(|(a, b)| Some(((*a)? / (*b)? - 1.0).abs()))
                .collect();
            let change = mean(changes.iter().copied()).unwrap_or(1.0);
            if !(change < 0.01 && 100 * changes.len() >= 95 * plain.len()) {
                faults.push(format!("{name}, {how}: {change} in {}", changes.len()));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn centerlines_agree_with_vocaltractlab_s_and_maeda_s() {
    let Some((vtl, maeda)) = real_corpus("vtl_jd3/jd3").zip(real_corpus("maeda_pb/vowels")) else {
        return;
    };
    let mut theirs = vec![Vec::new(); vtl.frames.len()];
    for row in
        numbers(&real("../tract/vtl_jd3/vtl_centerlines.csv").unwrap(), &["frame", "x_mm", "y_mm"])
    {
        theirs[row[0] as usize].push(Point::new(row[1], row[2]));
    }
    let placed = speaker(&vtl);
    let ours = acoustics(&placed).into_iter().zip(&placed.frames).map(|(a, frame)| {
        curve::transformed(&a.unwrap().airway.centerline, placed.to_input_at(frame))
    });
    let pairs: Vec<_> = ours.zip(theirs).collect();
    assert!(
        mean(pairs.iter().map(|(a, b)| (curve::length(a) / curve::length(b) - 1.0).abs())).unwrap()
            < 0.03
    );
    assert!(
        mean(
            pairs
                .iter()
                .flat_map(|(a, b)| a.iter().map(|&point| curve::nearest(b, point).distance))
        )
        .unwrap()
            < 1.5
    );

    let published = numbers(&real("../tract/maeda_pb/maeda_formants.csv").unwrap(), &["length_cm"]);
    let errors = lengths_mm(&maeda)
        .into_iter()
        .zip(published)
        .map(|(ours, his)| (ours.unwrap() / (10.0 * his[0] / 1.1) - 1.0).abs());
    assert!(mean(errors).unwrap() < 0.04);
}

#[test]
fn formants_match_the_lossless_table_and_come_near_story_s_speaker() {
    let Some(areas) = real("../acoustics/area_functions.csv") else { return };
    let rows = |path| csv::Reader::from_path(path).unwrap().into_records().map(Result::unwrap);
    let mut tracts: BTreeMap<(String, String), Vec<Tube>> = BTreeMap::new();
    for row in rows(areas.clone()) {
        let tube = Tube { length_cm: row[3].parse().unwrap(), area_cm2: row[4].parse().unwrap() };
        tracts.entry((row[0].into(), row[1].into())).or_default().push(tube);
    }
    let (mut lossless, mut natural) = (Vec::new(), Vec::new());
    for row in rows(areas.with_file_name("formants.csv")) {
        let (errors, losses, count) = match (&row[0], &row[2]) {
            (_, "lossless_closed_open_c350") => (&mut lossless, Losses::None, 4),
            ("story1996", "published_natural") => (&mut natural, Losses::All, 3),
            _ => continue,
        };
        let formants =
            Resonator::new(&tracts[&(row[0].into(), row[1].into())], losses).unwrap().formants();
        errors.extend(
            (0..count).map(|k| (formants[k].hz / row[4 + k].parse::<f64>().unwrap() - 1.0).abs()),
        );
    }
    assert!(lossless.len() >= 72 && lossless.iter().all(|&error| error < 0.005));
    assert!(natural.len() == 33 && mean(natural).unwrap() <= 0.076);
}

#[test]
fn a_tract_without_one_of_its_lips_has_no_centerline() {
    let model = Model::built_in();
    for lip in [Articulator::UpperLip, Articulator::LowerLip] {
        let mut shape = model.shape(&model.rest());
        shape.parts.retain(|part| part.0 != lip);
        assert_eq!(lengths_mm(&Corpus::of_shapes([shape])), [None]);
    }
}

#[test]
fn a_stray_lip_landmark_is_reported_and_does_not_shorten_the_tract() {
    let Some(corpus) = real_corpus("iisc/M2") else { return };
    // In this frame, the upper lip's landmark lies on the velum.
    let index = corpus.frames.iter().position(|frame| frame.number == 144).unwrap();
    let lengths_mm = lengths_mm(&corpus);
    assert_near(lengths_mm[index].unwrap(), lengths_mm[index - 1].unwrap(), 5.0);
    let speaker = speaker(&corpus);
    assert!(speaker.findings.iter().any(|finding| finding.frame == 144));

    // The page places the frame on screen by itself.
    let shown = speaker.place(&corpus.frames[index], &Default::default()).0;
    let shown = Acoustics::of(&shown, Larynx::of(&speaker), TubeSettings::default()).unwrap();
    assert_near(shown.airway.length_mm(), lengths_mm[index].unwrap(), 0.01);
}

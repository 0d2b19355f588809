//! Generates the built-in model, `model.json`. It is a composite and no one speaker: the mean anatomy
//! of 41 people, three tongue modes from X-ray films of another, and modes that were designed.

mod modes;
mod presets;

use kurbo::{Affine, Point, Vec2};

use super::model::{JawMotion, Model, Part};
use crate::base::curve;
use crate::contours::Articulator::{self, *};
use crate::contours::{Corpus, Import, Speaker};
use crate::media::InputFile;
use crate::{Error, Result};

const SURFACE_POINTS: usize = 61;
const UNDERSIDE_POINTS: usize = 12;
/// Landmarks of the anatomies, by the number of their point.
const TONGUE_ROOT: usize = 365;
const TONGUE_TIP: usize = 165;
const MOUTH_FLOOR: usize = 120;
const INCISOR_TIP: usize = 19;

/// The other parts: which of the traced points each takes, and how many it keeps.
const PARTS: [(Articulator, [usize; 2], usize); 9] = [
    (Jaw, [0, 160], 36),
    (UpperLip, [0, 105], 36),
    (LowerLip, [20, 150], 40),
    (Palate, [0, 117], 36),
    (Velum, [117, 325], 36),
    (Pharynx, [0, 199], 24),
    (Epiglottis, [0, 100], 36),
    (BackLarynx, [0, 39], 14),
    (Glottis, [0, 19], 2),
];

/// `anatomies` is Serrurier and Neuschaefer-Rube's 41 speakers as a plain table of contours, and
/// `x_ray_modes` is Maeda's tongue, as a table `mode,point,x_mm,y_mm`.
pub fn generate(anatomies: &InputFile, x_ray_modes: &InputFile) -> Result<Model> {
    let mut corpus = Corpus::read(anatomies)?;
    average_about_incisor(&mut corpus)?;
    let position = Speaker::new(&corpus, &Import::default())?.to_input.inverse();
    let traced = |part: Articulator, [first, last]: [usize; 2]| {
        let name = if part == Velum { Palate } else { part }.name();
        let contour =
            corpus.frames[0].contours.iter().find(|contour| corpus.names[contour.name] == name);
        let points = contour
            .and_then(|contour| contour.points.get(first..=last))
            .ok_or_else(not_the_anatomies)?;
        Ok(curve::transformed(points, position))
    };

    let mut tongue =
        curve::resampled(&traced(Tongue, [MOUTH_FLOOR, TONGUE_TIP])?, UNDERSIDE_POINTS + 1);
    tongue.extend(
        &curve::resampled(&traced(Tongue, [TONGUE_TIP, TONGUE_ROOT])?, SURFACE_POINTS)[1..],
    );
    tongue.reverse();
    let mut parts = vec![Part { articulator: Tongue, mean: tongue, rides_jaw: false }];
    for (articulator, points, count) in PARTS {
        let mean = curve::resampled(&traced(articulator, points)?, count);
        parts.push(Part { articulator, mean, rides_jaw: matches!(articulator, Jaw | LowerLip) });
    }
    let upper_incisor = traced(Palate, [INCISOR_TIP; 2])?[0];
    let mut model = Model {
        description: "A composite, and no one speaker. Its anatomy is the mean of 41 speakers' MRI. Its jaw, \
                      front–back and arching modes of the tongue are from X-ray films of another. Its other modes \
                      were designed."
            .into(),
        credits: vec![
            "Anatomy: Serrurier and Neuschaefer-Rube (2023), VTMorphologicalModel. Copyright (c) 2022 Antoine Serrurier, BSD 3-Clause licence.".into(),
            "X-ray modes: Maeda's model, from VocalTractModels. Copyright 2013-2014 Satrajit Ghosh and Shinji Maeda, Apache-2.0 licence.".into(),
        ],
        pharynx_top: curve::nearest(&traced(Pharynx, [0, 199])?, upper_incisor + (85.0, 22.0)).point,
        // A hinge behind and above the teeth, which closes them by about 2.4 mm.
        jaw: Some(JawMotion { pivot: upper_incisor + (82.0, 32.0), radians: -0.03, shift: (0.0, 0.0).into() }),
        parts,
        modes: Vec::new(),
        fits_underside: false,
        upper_incisor,
        presets: Vec::new(),
        to_input: Affine::IDENTITY,
    };
    model.modes = modes::all(&model, x_ray_modes)?;
    round(&mut model);
    model.presets = presets::all(&model);
    Ok(model)
}

fn not_the_anatomies() -> Error {
    Error::Incomplete(
        "The anatomies must be the 41 speakers' contours, with their points in correspondence."
            .into(),
    )
}

/// Leaves one frame: the mean.
fn average_about_incisor(corpus: &mut Corpus) -> Result<()> {
    let palate = corpus.name_index(Palate.name());
    let mut mean = corpus.frames[0].clone();
    mean.contours.iter_mut().for_each(|contour| contour.points.fill(Point::ZERO));
    for frame in &corpus.frames {
        let palate = frame.contours.iter().find(|contour| contour.name == palate);
        let incisor = *palate
            .and_then(|contour| contour.points.get(INCISOR_TIP))
            .ok_or_else(not_the_anatomies)?;
        for (sums, contour) in mean.contours.iter_mut().zip(&frame.contours) {
            if (sums.name, sums.points.len()) != (contour.name, contour.points.len()) {
                return Err(not_the_anatomies());
            }
            sums.points
                .iter_mut()
                .zip(&contour.points)
                .for_each(|(sum, &point)| *sum += (point - incisor) / corpus.frames.len() as f64);
        }
    }
    corpus.frames = vec![mean];
    Ok(())
}

/// To a hundredth of a millimetre, which keeps the file small.
fn round(model: &mut Model) {
    let hundredths = |mm: f64| (100.0 * mm).round() / 100.0 + 0.0;
    let rounded = |length: Vec2| Vec2::new(hundredths(length.x), hundredths(length.y));
    model
        .parts
        .iter_mut()
        .flat_map(|part| &mut part.mean)
        .for_each(|point| *point = rounded(point.to_vec2()).to_point());
    model
        .modes
        .iter_mut()
        .flat_map(|mode| &mut mode.moves)
        .flat_map(|moves| &mut moves.1)
        .for_each(|shift| *shift = rounded(*shift));
}

//! A corpus in the standard position, and the choices that put it there.

use std::collections::BTreeMap;

use kurbo::{Affine, Point};
use serde::{Deserialize, Serialize};

use super::Articulator::{self, *};
use super::cleaning::{drop_repeats, drop_strays};
use super::head::{Reference, holds_rigid_parts};
use super::orientation::{run_alike, runs_from_glottis, runs_from_root, standard_position};
use super::{Corpus, Pose, Shape, Tracing};
use crate::base::curve;
use crate::base::number::counted;
use crate::base::stats::{least_by, median};
use crate::{Error, Result};

/// The standard position is found from this many frames, spread over the corpus.
const SAMPLE_FRAMES: usize = 25;
/// A point farther than this from its frame's middle is no part of a vocal tract.
const MAX_REACH_MM: f64 = 2000.0;
/// Speech moves no lip or larynx this far from its usual place.
const LANDMARK_REACH_MM: f64 = 25.0;

/// The user's corrections. What is left out is found from the contours.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Import {
    /// Needed for a file in pixels.
    pub mm_per_unit: Option<f64>,
    /// Whether the file is a mirror image of “face left, y up”.
    pub is_mirrored: Option<bool>,
    /// By the contour's name in the file.
    pub articulators: BTreeMap<String, Articulator>,
    pub orders: BTreeMap<String, PointOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum PointOrder {
    AsTraced,
    Reversed,
}

/// How the contours of one name were read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub name: String,
    pub articulator: Articulator,
    pub frames: usize,
    pub reversed_frames: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    pub frame: u32,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlacedFrame {
    pub number: u32,
    pub recording: Option<usize>,
    /// The tongue runs from its root, and walls from the glottis.
    pub shape: Shape,
    pub head: Pose,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speaker {
    /// One for each frame of the corpus, empty ones included.
    pub frames: Vec<PlacedFrame>,
    /// From the standard position to the input's axes, in millimetres.
    pub to_input: Affine,
    pub mm_per_unit: f64,
    pub readings: Vec<Reading>,
    pub findings: Vec<Finding>,
    usual_landmarks: Vec<(Articulator, Point)>,
}

/// A frame on its way, with the name of each part.
struct Draft {
    shape: Shape,
    names: Vec<usize>,
}

impl Speaker {
    pub fn new(corpus: &Corpus, import: &Import) -> Result<Self> {
        let mm_per_unit =
            import.mm_per_unit.or((!corpus.is_in_pixels).then_some(1.0)).ok_or_else(|| {
                Error::Setting(
                    "These contours are in pixels. Give their scale in mm a pixel (--mm-per-px)."
                        .into(),
                )
            })?;
        let reading = |name: &String| Reading {
            name: name.clone(),
            articulator: import
                .articulators
                .get(name)
                .copied()
                .or(Articulator::from_name(name))
                .unwrap_or(Unused),
            frames: 0,
            reversed_frames: 0,
        };
        let readings = corpus.names.iter().map(reading).collect();
        let mut speaker = Self {
            frames: Vec::new(),
            to_input: Affine::IDENTITY,
            mm_per_unit,
            readings,
            findings: Vec::new(),
            usual_landmarks: Vec::new(),
        };
        let mut drafts: Vec<Draft> =
            corpus.frames.iter().map(|tracing| speaker.cleaned(tracing)).collect();
        speaker.note_gaps(corpus);

        // Walls tell where the lips are, so they must run the right way before anything is turned.
        speaker.order_points(&mut drafts, import, is_wall);
        let traced: Vec<&Shape> = drafts
            .iter()
            .map(|draft| &draft.shape)
            .filter(|shape| !shape.parts.is_empty())
            .collect();
        let sample: Vec<&Shape> =
            traced.iter().copied().step_by(traced.len().div_ceil(SAMPLE_FRAMES).max(1)).collect();
        let position = standard_position(&sample, import.is_mirrored);
        drafts.iter_mut().for_each(|draft| draft.shape.transform(position));
        speaker.order_points(&mut drafts, import, |part| !is_wall(part));
        speaker.to_input = position.inverse();

        let reference = reference_frame(&drafts).map(Reference::new);
        let mut head = Pose::default();
        for (tracing, Draft { mut shape, .. }) in corpus.frames.iter().zip(drafts) {
            // A frame with nothing rigid keeps the last pose.
            head =
                reference.as_ref().and_then(|reference| reference.pose_of(&shape)).unwrap_or(head);
            shape.transform(head.motion().inverse());
            speaker.frames.push(PlacedFrame {
                number: tracing.number,
                recording: tracing.recording,
                shape,
                head,
            });
        }
        speaker.mend_landmarks();
        Ok(speaker)
    }

    fn mend_landmarks(&mut self) {
        let usual = |landmark: Articulator| {
            let places = || self.shapes().filter_map(|shape| Some(shape.get(landmark)?[0]));
            let usual = Point::new(
                median(places().map(|place| place.x))?,
                median(places().map(|place| place.y))?,
            );
            (places().count() >= 3).then_some((landmark, usual))
        };
        self.usual_landmarks =
            Articulator::all().filter(|part| part.is_landmark()).filter_map(usual).collect();
        for PlacedFrame { number, shape, .. } in &mut self.frames {
            for landmark in replace_stray_landmarks(shape, &self.usual_landmarks) {
                let text =
                    format!("{} is missing or stray, so its usual place is taken", landmark.name());
                self.findings.push(Finding { frame: *number, text });
            }
        }
        self.findings.sort_by_key(|finding| finding.frame);
    }

    /// From the standard position to the input's axes in one frame, in millimetres.
    pub fn to_input_at(&self, frame: &PlacedFrame) -> Affine {
        self.to_input * frame.head.motion()
    }

    /// A tracing that was made or changed since, placed as its frame was, with its own transform to the input's axes.
    pub fn place(&self, tracing: &Tracing, import: &Import) -> (Shape, Affine) {
        let index = self.frames.partition_point(|frame| frame.number < tracing.number);
        let to_input = self
            .frames
            .get(index)
            .or(self.frames.last())
            .map_or(self.to_input, |frame| self.to_input_at(frame));
        let mut scratch = Self {
            frames: Vec::new(),
            readings: self.readings.clone(),
            findings: Vec::new(),
            usual_landmarks: Vec::new(),
            ..*self
        };
        let known = tracing
            .contours
            .iter()
            .filter(|contour| contour.name < self.readings.len())
            .cloned()
            .collect();
        let drafts = &mut [scratch.cleaned(&Tracing { contours: known, ..*tracing })];
        scratch.order_points(drafts, import, is_wall);
        drafts[0].shape.transform(to_input.inverse());
        scratch.order_points(drafts, import, |part| !is_wall(part));
        replace_stray_landmarks(&mut drafts[0].shape, &self.usual_landmarks);
        (std::mem::take(&mut drafts[0].shape), to_input)
    }

    pub fn is_mirrored(&self) -> bool {
        self.to_input.determinant() < 0.0
    }

    pub fn shapes(&self) -> impl Iterator<Item = &Shape> + Clone {
        self.frames.iter().map(|frame| &frame.shape)
    }

    /// At most `count` of the shapes that pass the test, spread evenly.
    pub fn sample(&self, count: usize, is_wanted: impl Fn(&Shape) -> bool) -> Vec<&Shape> {
        let wanted: Vec<&Shape> = self.shapes().filter(|shape| is_wanted(shape)).collect();
        wanted.iter().copied().step_by(wanted.len().div_ceil(count).max(1)).collect()
    }

    fn cleaned(&mut self, tracing: &Tracing) -> Draft {
        let mut draft = Draft { shape: Shape::default(), names: Vec::new() };
        let mut note = |text: String| self.findings.push(Finding { frame: tracing.number, text });
        if tracing.missing_points > 0 {
            note(format!("{} without coordinates", counted(tracing.missing_points, "row")));
        }
        for contour in &tracing.contours {
            let reading = &mut self.readings[contour.name];
            reading.frames += 1;
            if reading.articulator == Unused {
                continue;
            }
            let mut points = curve::transformed(&contour.points, Affine::scale(self.mm_per_unit));
            let repeats = drop_repeats(&mut points);
            let is_long = matches!(
                reading.articulator,
                Pharynx | OuterWall | InnerWall | UpperBoundary | LowerBoundary
            );
            let strays = drop_strays(&mut points, !is_long);
            for (count, kind) in [(repeats, "repeated point"), (strays, "stray point")]
                .into_iter()
                .filter(|found| found.0 > 0)
            {
                note(format!("{} left out of {}", counted(count, kind), reading.name));
            }
            let least_points =
                if reading.articulator.is_landmark() || reading.articulator == Glottis {
                    1
                } else {
                    2
                };
            if points.len() < least_points
                || points.iter().any(|point| {
                    point.to_vec2().hypot() > 1e6 || point.distance(points[0]) > MAX_REACH_MM
                })
            {
                note(format!(
                    "{} is left out, having one point or being metres long",
                    reading.name
                ));
                continue;
            }
            draft.shape.parts.push((reading.articulator, points));
            draft.names.push(contour.name);
        }
        if draft.shape.parts.is_empty() {
            note("the frame is empty".into());
        }
        draft
    }

    /// Only where numbering is otherwise unbroken is a missing number an empty frame.
    fn note_gaps(&mut self, corpus: &Corpus) {
        let steps = || {
            corpus.frames.windows(2).map(|pair| (pair[0].number, pair[1].number - pair[0].number))
        };
        if median(steps().map(|(_, step)| step.into())) == Some(1.0) {
            self.findings.extend(steps().filter(|&(_, step)| step > 1).map(|(before, step)| {
                Finding {
                    frame: before + 1,
                    text: format!(
                        "the frame is empty: the numbering skips {}",
                        counted(step as usize - 1, "frame")
                    ),
                }
            }));
        }
    }

    fn order_points(
        &mut self,
        drafts: &mut [Draft],
        import: &Import,
        is_due: fn(Articulator) -> bool,
    ) {
        let mut firsts: BTreeMap<usize, Vec<Point>> = BTreeMap::new();
        for Draft { shape, names } in drafts {
            let mut due: Vec<usize> =
                (0..names.len()).filter(|&k| is_due(shape.parts[k].0)).collect();
            due.sort_by_key(|&k| shape.parts[k].0);
            for k in due {
                let ((part, points), reading) = (&shape.parts[k], &mut self.readings[names[k]]);
                let is_in_order =
                    match (import.orders.get(&reading.name), part, firsts.get(&names[k])) {
                        (Some(&order), ..) => order == PointOrder::AsTraced,
                        (_, Tongue, _) => runs_from_root(points),
                        (_, InnerWall, _) => {
                            shape.get(OuterWall).is_none_or(|outer| run_alike(outer, points))
                        }
                        (_, OuterWall, _) => runs_from_glottis(shape, points),
                        (_, _, first) => first.is_none_or(|first| run_alike(first, points)),
                    };
                if !is_in_order {
                    shape.parts[k].1.reverse();
                    reading.reversed_frames += 1;
                }
                firsts.entry(names[k]).or_insert_with(|| shape.parts[k].1.clone());
            }
        }
    }
}

/// A landmark that is missing, or lies far from its usual place, is put in that place. Gives those.
fn replace_stray_landmarks(
    shape: &mut Shape,
    usual_landmarks: &[(Articulator, Point)],
) -> Vec<Articulator> {
    let mut replaced = Vec::new();
    for &(landmark, usual) in usual_landmarks {
        let is_far = |place: &[Point]| place[0].distance(usual) > LANDMARK_REACH_MM;
        if shape.get(landmark).map_or(shape.has(LowerBoundary), is_far) {
            shape.parts.retain(|part| part.0 != landmark);
            shape.parts.push((landmark, vec![usual]));
            replaced.push(landmark);
        }
    }
    replaced
}

fn is_wall(part: Articulator) -> bool {
    matches!(part, OuterWall | InnerWall)
}

/// A frame whose head is in the usual place: its rigid parts' centre is nearest the median one.
fn reference_frame(drafts: &[Draft]) -> Option<&Shape> {
    let centre = |shape: &Shape| {
        Some(curve::centroid(&curve::resampled(shape.all(holds_rigid_parts).next()?, 8)))
    };
    let shapes = drafts.iter().map(|draft| &draft.shape).filter(|shape| !shape.is_bare_tube());
    let centres: Vec<(&Shape, Point)> =
        shapes.filter_map(|shape| Some((shape, centre(shape)?))).collect();
    let usual =
        Point::new(median(centres.iter().map(|c| c.1.x))?, median(centres.iter().map(|c| c.1.y))?);
    least_by(centres, |(_, centre)| centre.distance(usual)).map(|(shape, _)| shape)
}

//! `parameters.csv`, and the contours that it and a model give.

use kurbo::Point;

use crate::base::table::{MAX_TABLE_BYTES, has_columns, read_rows};
use crate::contours::{Corpus, Pose, Speaker};
use crate::job::tract::CorpusFit;
use crate::media::InputFile;
use crate::project::csv::Csv;
use crate::tract::model::Model;
use crate::{Error, Result};

const HEAD_COLUMNS: [&str; 3] = ["head_x_mm", "head_y_mm", "head_degrees"];
const MAX_POSTURES: usize = 100_000;
/// Far past any shape that a tongue can take.
const MAX_TYPED_VALUE: f64 = 1000.0;

/// All that varies from frame to frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Posture {
    pub frame: u32,
    pub coefficients: Vec<f64>,
    pub head: Pose,
    pub tongue_error_mm: Option<f64>,
}

/// Rounded as the table rounds them, so that the table redraws the very same contours.
pub fn postures(speaker: &Speaker, fit: &CorpusFit) -> Vec<Posture> {
    let rounded = |value: f64| (value * 1e6).round() / 1e6;
    let fitted = speaker
        .frames
        .iter()
        .zip(&fit.frames)
        .filter_map(|(frame, fit)| Some((frame, fit.as_ref()?)));
    let posture =
        |(frame, fit): (&crate::contours::PlacedFrame, &crate::tract::fit::FrameFit)| Posture {
            frame: frame.number,
            coefficients: fit.coefficients.iter().copied().map(rounded).collect(),
            head: Pose {
                x_mm: rounded(frame.head.x_mm),
                y_mm: rounded(frame.head.y_mm),
                degrees: rounded(frame.head.degrees),
            },
            tongue_error_mm: Some(fit.tongue_error_mm),
        };
    fitted.map(posture).collect()
}

pub fn parameters_csv(model: &Model, postures: &[Posture]) -> String {
    let (mut csv, names) = (Csv::default(), model.parameter_names());
    for Posture { frame, coefficients, head, tongue_error_mm } in postures {
        csv.cell(format_args!("frame"), Some(frame));
        let values = coefficients.iter().copied().chain([head.x_mm, head.y_mm, head.degrees]);
        for (name, value) in names.iter().map(String::as_str).chain(HEAD_COLUMNS).zip(values) {
            csv.number(format_args!("{name}"), Some(value));
        }
        csv.number(format_args!("tongue_error_mm"), *tongue_error_mm);
        csv.end_row();
    }
    csv.finish()
}

/// A column that is left out is zero. One that the model lacks is refused, since ignoring it would
/// draw another shape than was meant.
pub fn read_parameters(file: &InputFile, model: &Model) -> Result<Vec<Posture>> {
    let (bytes, names) = (file.read_all(MAX_TABLE_BYTES)?, model.parameter_names());
    let numbered = ["tongue", "lips", "larynx"]
        .into_iter()
        .flat_map(|group| (1..=21).map(move |k| format!("{group}_{k}")));
    let is_present = |name: &str| has_columns(&bytes, &["frame", name]);
    if let Some(name) =
        numbered.chain(["jaw".into()]).find(|name| !names.contains(name) && is_present(name))
    {
        return Err(Error::Malformed(format!(
            "The table has a column {name}, and the model has no such mode. Use the model that goes with it."
        )));
    }
    if !names.iter().any(|name| is_present(name)) {
        return Err(Error::Malformed(format!(
            "The table needs a header with frame and one or more of {}.",
            names.join(", ")
        )));
    }
    let mut postures: Vec<Posture> = Vec::new();
    read_rows(&bytes, &["frame"], |row| {
        if postures.len() == MAX_POSTURES {
            return Err(Error::OverLimit(format!(
                "The table is over the limit of {MAX_POSTURES} rows."
            )));
        }
        postures.push(Posture {
            frame: row.frame_number(0)?,
            coefficients: model.rest(),
            head: Pose::default(),
            tongue_error_mm: None,
        });
        Ok(())
    })?;
    for (column, name) in names
        .iter()
        .map(String::as_str)
        .chain(HEAD_COLUMNS)
        .enumerate()
        .filter(|(_, name)| is_present(name))
    {
        let mut rows = postures.iter_mut();
        read_rows(&bytes, &["frame", name], |row| {
            let value = row.number(1)?;
            let Some(Posture { coefficients, head, .. }) =
                rows.next().filter(|_| value.abs() <= MAX_TYPED_VALUE)
            else {
                return Err(row.error(format!("{name} is {value}, which no tract can take")));
            };
            coefficients
                .iter_mut()
                .chain([&mut head.x_mm, &mut head.y_mm, &mut head.degrees])
                .skip(column)
                .take(1)
                .for_each(|cell| *cell = value);
            Ok(())
        })?;
    }
    if postures.is_empty() {
        return Err(Error::Malformed("The table has no rows under its header.".into()));
    }
    Ok(postures)
}

fn contour_rows(
    csv: &mut Csv,
    frame: u32,
    name: &str,
    unit: &str,
    points: impl Iterator<Item = Point>,
) {
    for (index, point) in points.enumerate() {
        csv.cell(format_args!("frame"), Some(frame));
        csv.text(format_args!("articulator"), name);
        csv.cell(format_args!("point"), Some(index));
        csv.place(unit, point);
        csv.end_row();
    }
}

/// In the plain form, in the axes of the contours that the model came from.
pub fn contours_csv(model: &Model, postures: &[Posture]) -> String {
    let mut csv = Csv::default();
    for posture in postures {
        let to_input = model.to_input * posture.head.motion();
        for (articulator, points) in model.shape(&posture.coefficients).parts {
            contour_rows(
                &mut csv,
                posture.frame,
                articulator.name(),
                "mm",
                points.into_iter().map(|point| to_input * point),
            );
        }
    }
    csv.finish()
}

/// The contours as traced, in the plain form and their own unit.
pub fn traced_csv(corpus: &Corpus) -> String {
    let (mut csv, unit) = (Csv::default(), if corpus.is_in_pixels { "px" } else { "mm" });
    for (tracing, contour) in corpus
        .frames
        .iter()
        .flat_map(|tracing| tracing.contours.iter().map(move |contour| (tracing, contour)))
    {
        contour_rows(
            &mut csv,
            tracing.number,
            &corpus.names[contour.name],
            unit,
            contour.points.iter().copied(),
        );
    }
    csv.finish()
}

//! Contours as they were traced: the plain table `frame,articulator,point,x_mm,y_mm`.

use std::collections::{BTreeMap, HashMap};

use kurbo::Point;
use serde::{Deserialize, Serialize};

use crate::base::number::parse_decimal;
use crate::base::table::{MAX_TABLE_BYTES, has_columns, plain, read_rows};
use crate::media::InputFile;
use crate::{Error, Result};

const IN_MM: [&str; 5] = ["frame", "articulator", "point", "x_mm", "y_mm"];
const IN_PX: [&str; 5] = ["frame", "articulator", "point", "x_px", "y_px"];
const RECORDING_COLUMNS: [&str; 5] = ["recording", "source_file", "block", "sentence", "prompt"];
const MAX_FRAMES: usize = 100_000;
const MAX_NAMES: usize = 200;
const MAX_CONTOUR_POINTS: usize = 5000;
/// What spreadsheets and statistics programs write for a missing value.
const MISSING: [&str; 6] = ["", "*", "na", "n/a", "nan", "#n/a"];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Corpus {
    /// Of the contours, as the file spells them.
    pub names: Vec<String>,
    pub is_in_pixels: bool,
    /// In order of their numbers.
    pub frames: Vec<Tracing>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tracing {
    pub number: u32,
    /// Frames of one recording are near copies, so they are held out together.
    pub recording: Option<usize>,
    pub contours: Vec<Contour>,
    /// Rows with no coordinates.
    pub missing_points: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contour {
    /// An index into the corpus's names.
    pub name: usize,
    pub points: Vec<Point>,
}

pub fn is_contour_table(head: &[u8]) -> bool {
    has_columns(head, &["frame", "articulator"])
}

/// Whether this is a `NAME.frames.csv`, which goes with `NAME.csv`.
pub fn is_recording_table(name: &str) -> bool {
    name.to_lowercase().ends_with(".frames.csv")
}

/// A frame's rows: each contour's numbered points, and how many rows had no coordinates.
type Rows = (BTreeMap<usize, Vec<(f64, Point)>>, usize);

impl Corpus {
    pub fn read(file: &InputFile) -> Result<Self> {
        let bytes = file.read_all(MAX_TABLE_BYTES)?;
        let mut corpus = Self {
            is_in_pixels: has_columns(&bytes, &IN_PX) && !has_columns(&bytes, &IN_MM),
            ..Self::default()
        };
        let mut frames: BTreeMap<u32, Rows> = BTreeMap::new();
        let mut spellings: HashMap<String, usize> = HashMap::new();
        read_rows(&bytes, if corpus.is_in_pixels { &IN_PX } else { &IN_MM }, |row| {
            let (contours, missing) = frames.entry(row.frame_number(0)?).or_default();
            let is_missing = |column| {
                parse_decimal(row.text(column)).is_none()
                    && MISSING.contains(&row.text(column).to_lowercase().as_str())
            };
            if is_missing(3) || is_missing(4) {
                *missing += 1;
                return Ok(());
            }
            if row.text(1).is_empty() {
                return Err(row.error("articulator is empty"));
            }
            let name = match spellings.get(row.text(1)) {
                Some(&name) => name,
                None => {
                    *spellings.entry(row.text(1).into()).or_insert(corpus.name_index(row.text(1)))
                }
            };
            let points = contours.entry(name).or_default();
            points.push((row.number(2)?, Point::new(row.number(3)?, row.number(4)?)));
            if points.len() > MAX_CONTOUR_POINTS
                || frames.len() > MAX_FRAMES
                || spellings.len() > MAX_NAMES
            {
                return Err(Error::OverLimit(format!(
                    "The table is over a limit: {MAX_FRAMES} frames, {MAX_NAMES} contour names, or \
                     {MAX_CONTOUR_POINTS} points in a contour."
                )));
            }
            Ok(())
        })?;
        if corpus.names.is_empty() {
            return Err(Error::Malformed("The table has no points under its header.".into()));
        }
        for (number, (contours, missing_points)) in frames {
            let contours = contours
                .into_iter()
                .map(|(name, points)| in_order(name, points, number, &corpus.names[name]));
            let contours = contours.collect::<Result<_>>()?;
            corpus.frames.push(Tracing { number, recording: None, contours, missing_points });
        }
        Ok(corpus)
    }

    /// In millimetres, with frames numbered from zero.
    pub fn of_shapes(shapes: impl IntoIterator<Item = super::Shape>) -> Self {
        let mut corpus = Self::default();
        for (number, shape) in (0..).zip(shapes) {
            let contours = shape
                .parts
                .into_iter()
                .map(|(part, points)| Contour { name: corpus.name_index(part.name()), points })
                .collect();
            corpus.frames.push(Tracing { number, contours, ..Tracing::default() });
        }
        corpus
    }

    /// Adds the name if it is new.
    pub fn name_index(&mut self, name: &str) -> usize {
        self.names.iter().position(|known| plain(known) == plain(name)).unwrap_or_else(|| {
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    /// Takes each frame's recording from a table of frames, if that has a column for it.
    pub fn read_recordings(&mut self, file: &InputFile) -> Result<()> {
        let bytes = file.read_all(MAX_TABLE_BYTES)?;
        let columns = RECORDING_COLUMNS.map(|column| ["frame", column]);
        let Some(columns) = columns.iter().find(|columns| has_columns(&bytes, columns)) else {
            return Ok(());
        };
        let mut recordings: HashMap<String, usize> = HashMap::new();
        read_rows(&bytes, columns, |row| {
            let (number, next) = (row.frame_number(0)?, recordings.len());
            if let Ok(frame) = self.frames.binary_search_by_key(&number, |tracing| tracing.number) {
                self.frames[frame].recording =
                    Some(*recordings.entry(row.text(1).into()).or_insert(next));
            }
            Ok(())
        })
    }
}

/// A row that comes twice is a repeated point. Two different points with one number are two
/// contours with one name, and joining them would make a shape that nobody traced.
fn in_order(
    name: usize,
    mut points: Vec<(f64, Point)>,
    frame: u32,
    spelling: &str,
) -> Result<Contour> {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let clashes =
        points.windows(2).filter(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1).count();
    if clashes > 2 {
        return Err(Error::Malformed(format!(
            "Frame {frame} has more than one “{spelling:.40}”: its point numbers come twice, at different \
             places. Give each frame a number of its own."
        )));
    }
    Ok(Contour { name, points: points.into_iter().map(|(_, point)| point).collect() })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Corpus> {
        Corpus::read(&InputFile::from_bytes("contours.csv", text.as_bytes()))
    }

    #[test]
    fn rows_are_sorted_and_missing_points_are_counted() {
        let corpus = read("Frame;Articulator;Point;x_px;y_px\n7;Tongue;1;1,5;2\n3;tongue;0;NaN;\n7;TONGUE;0;0;0\n").unwrap();
        assert!(corpus.is_in_pixels && corpus.names == ["Tongue"]);
        assert_eq!((corpus.frames[0].number, corpus.frames[0].missing_points), (3, 1));
        assert_eq!(corpus.frames[1].contours[0].points, [Point::ZERO, Point::new(1.5, 2.0)]);
    }

    #[test]
    fn two_recordings_with_the_same_frame_numbers_are_refused() {
        let rows: String = (0..8).map(|k| format!("0,tongue,{},{k},0\n", k % 4)).collect();
        let message =
            read(&format!("frame,articulator,point,x_mm,y_mm\n{rows}")).unwrap_err().to_string();
        assert!(message.contains("more than one “tongue”"), "{message}");
    }
}

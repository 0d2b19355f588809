//! Area functions in files: the table `length_cm,area_cm2`, and Praat's VocalTract.

use super::Tube;
use crate::base::table::{has_columns, read_rows};
use crate::media::InputFile;
use crate::{Error, Result};

const MAX_TUBES: usize = 2000;
/// Twice the longest human tract. More is several tracts in one table, or another unit.
const MAX_LENGTH_CM: f64 = 50.0;
const MAX_AREA_CM2: f64 = 100.0;

/// Glottis first.
pub fn read_area_table(file: &InputFile) -> Result<Vec<Tube>> {
    let (bytes, mut tubes) = (file.read_all(10_000_000)?, Vec::new());
    read_rows(&bytes, &["length_cm", "area_cm2"], |row| {
        let tube = Tube { length_cm: row.number(0)?, area_cm2: row.number(1)? };
        if tube.length_cm <= 0.0 || !(0.0..=MAX_AREA_CM2).contains(&tube.area_cm2) {
            return Err(row.error(format!(
                "a length must be over 0 cm, and an area from 0 to {MAX_AREA_CM2} cm²"
            )));
        }
        tubes.push(tube);
        Ok(())
    })?;
    if tubes.is_empty() {
        return Err(Error::Incomplete("The table has no tubes under its header.".into()));
    }
    let length_cm: f64 = tubes.iter().map(|tube| tube.length_cm).sum();
    if tubes.len() > MAX_TUBES || !(1.0..=MAX_LENGTH_CM).contains(&length_cm) {
        return Err(Error::OverLimit(format!(
            "The table has {} tubes, {length_cm:.1} cm in all. It should hold one tract of 1 to \
             {MAX_LENGTH_CM} cm in at most {MAX_TUBES} tubes, each row with its own length.",
            tubes.len()
        )));
    }
    if has_columns(&bytes, &["frame"]) {
        let mut frames = Vec::new();
        read_rows(&bytes, &["frame"], |row| row.number(0).map(|frame| frames.push(frame)))?;
        if frames.iter().any(|&frame| frame != frames[0]) {
            return Err(Error::Malformed(
                "The table holds more than one frame. Give one tract at a time.".into(),
            ));
        }
    }
    Ok(tubes)
}

/// Praat's text format, in metres. Its tubes must be equally long, as those cut from contours are.
pub fn praat_vocal_tract(tubes: &[Tube]) -> String {
    let length_m = tubes.iter().map(|tube| tube.length_cm).sum::<f64>() / 100.0;
    let (count, step_m) = (tubes.len(), length_m / tubes.len() as f64);
    // Praat divides by each area.
    let row = |(k, tube): (usize, &Tube)| {
        format!("        z [1] [{}] = {:.9}\n", k + 1, (tube.area_cm2 / 1e4).max(1e-8))
    };
    format!(
        "File type = \"ooTextFile\"\nObject class = \"VocalTract 2\"\n\nxmin = 0\nxmax = {length_m:.9}\n\
         nx = {count}\ndx = {step_m:.9}\nx1 = {:.9}\nymin = 1\nymax = 1\nny = 1\ndy = 1\ny1 = 1\n\
         z [] []:\n    z [1]:\n{}",
        step_m / 2.0,
        tubes.iter().enumerate().map(row).collect::<String>()
    )
}

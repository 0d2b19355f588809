//! A table of edges that were found elsewhere: `frame,left_px,right_px`.

use crate::base::table::{MAX_TABLE_BYTES, Row, has_columns, line_error, read_rows};
use crate::media::{InputFile, MAX_FRAMES};
use crate::{Error, Result};

/// Wider than any frame.
pub(super) const MAX_EDGE_PX: f64 = 10_000.0;
/// A table may have these too, with empty cells where no wall shows.
const WALL_COLUMNS: [&str; 3] = ["frame", "left_wall_px", "right_wall_px"];

#[derive(Clone, Debug, PartialEq)]
pub struct EdgeTable {
    pub first_frame: usize,
    pub edges_px: Vec<[f32; 2]>,
    pub wall_px: Vec<[Option<f32>; 2]>,
}

pub fn read_edge_table(file: &InputFile) -> Result<EdgeTable> {
    let mut rows = Vec::new();
    let bytes = file.read_all(MAX_TABLE_BYTES)?;
    read_rows(&bytes, &["frame", "left_px", "right_px"], |row| {
        let (frame, left, right) = (row.frame_number(0)?, distance(&row, 1)?, distance(&row, 2)?);
        // One fold may cross the midline, but not the other fold.
        if left + right < -0.5 {
            return Err(
                row.error("the edges cross. Give both as distances outward from the midline")
            );
        }
        if rows.len() == MAX_FRAMES {
            return Err(Error::OverLimit(format!(
                "The table is over the limit of {MAX_FRAMES} rows."
            )));
        }
        rows.push((frame as usize, row.line, [left as f32, right as f32]));
        Ok(())
    })?;

    rows.sort_by_key(|row| row.0);
    if let Some([(before, ..), (frame, line, _)]) =
        rows.windows(2).find(|pair| pair[1].0 != pair[0].0 + 1)
    {
        return Err(match frame == before {
            true => line_error(*line, format!("frame {frame} comes twice")),
            false => line_error(
                *line,
                format!(
                    "frame {frame} follows frame {before}. Every frame needs a row, with 0 when closed"
                ),
            ),
        });
    }
    let first = rows
        .first()
        .ok_or_else(|| Error::Malformed("The table has no rows under its header.".into()))?;
    let mut wall_px = vec![[None; 2]; rows.len()];
    if has_columns(&bytes, &WALL_COLUMNS) {
        read_rows(&bytes, &WALL_COLUMNS, |row| {
            for side in (0..2).filter(|side| !row.text(1 + side).is_empty()) {
                wall_px[row.frame_number(0)? as usize - first.0][side] =
                    Some(distance(&row, 1 + side)? as f32);
            }
            Ok(())
        })?;
    }
    Ok(EdgeTable {
        first_frame: first.0,
        edges_px: rows.iter().map(|row| row.2).collect(),
        wall_px,
    })
}

fn distance(row: &Row<3>, column: usize) -> Result<f64> {
    Some(row.number(column)?)
        .filter(|px| px.abs() <= MAX_EDGE_PX)
        .ok_or_else(|| row.error(format!("an edge lies over {MAX_EDGE_PX} px from the midline")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(rows: &str) -> Result<EdgeTable> {
        read_edge_table(&InputFile::from_bytes(
            "edges.csv",
            format!("frame,right_px,left_px\n{rows}").as_bytes(),
        ))
    }

    #[test]
    fn rows_keep_their_frame_numbers_and_labels_in_any_order() {
        let expected = EdgeTable {
            first_frame: 7,
            edges_px: vec![[0.0, 0.0], [3.0, -1.0]],
            wall_px: vec![[None; 2]; 2],
        };
        assert_eq!(read("8,-1,3\n7,0,0\n"), Ok(expected));
    }

    #[test]
    fn rows_that_would_mislead_are_refused() {
        for (rows, cause) in [
            ("0,1,1\n2,1,1\n", "Line 3 of the table: frame 2 follows frame 0"),
            ("0,1,1\n0,1,1\n", "frame 0 comes twice"),
            ("0.00025,1,1\n", "whole number"),
            ("0,-4,-4\n", "the edges cross"),
            ("0,1e30,1\n", "from the midline"),
            ("", "no rows"),
        ] {
            let message = read(rows).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}

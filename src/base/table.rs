//! Text tables as spreadsheets and people save them.
//!
//! The header is the first row that names the wanted columns, and the separator is whichever one
//! makes it do so. Titles above the header, empty rows, `#` comments and other columns are skipped.

use super::number::parse_decimal;
use crate::{Error, Result};

const SEPARATORS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
pub const MAX_TABLE_BYTES: u64 = 200_000_000;
const MAX_ROWS_ABOVE_HEADER: usize = 200;

/// The wanted cells of one row, in the order in which their columns were asked for.
pub struct Row<'a, const N: usize> {
    pub line: usize,
    columns: &'a [&'a str; N],
    cells: [&'a str; N],
}

impl<const N: usize> Row<'_, N> {
    pub fn text(&self, column: usize) -> &str {
        self.cells[column]
    }

    pub fn number(&self, column: usize) -> Result<f64> {
        let (name, cell) = (self.columns[column], self.cells[column]);
        parse_decimal(cell).ok_or_else(|| match cell {
            "" => self.error(format!("{name} is empty")),
            _ => self.error(format!("{name} is “{cell:.40}”, which is not a number")),
        })
    }

    pub fn frame_number(&self, column: usize) -> Result<u32> {
        let frame = self.number(column)?;
        match frame.fract() == 0.0 && (0.0..=1e9).contains(&frame) {
            true => Ok(frame as u32),
            false => {
                Err(self.error(format!("frame is {frame}, and must be a whole number from 0")))
            }
        }
    }

    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        line_error(self.line, cause)
    }
}

pub fn line_error(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::Malformed(format!("Line {line} of the table: {cause}."))
}

fn decoded(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// This much of a file is enough for [`has_columns`].
pub const HEAD_BYTES: usize = 1 << 16;

pub fn has_columns<const N: usize>(bytes: &[u8], columns: &[&str; N]) -> bool {
    find_header(&decoded(&bytes[..bytes.len().min(HEAD_BYTES)]), columns).is_some()
}

/// Calls `visit` with every data row.
pub fn read_rows<const N: usize>(
    bytes: &[u8],
    columns: &[&str; N],
    mut visit: impl FnMut(Row<'_, N>) -> Result<()>,
) -> Result<()> {
    let text = decoded(bytes);
    let header = find_header(&text, columns).ok_or_else(|| {
        Error::Malformed(format!(
            "The table has no header row that names the columns {}.",
            columns.join(", ")
        ))
    })?;
    let body = &text[header.offset..];
    let lines_above = text[..header.offset].matches('\n').count();
    let mut reader = reader(body, header.separator);
    let mut record = csv::StringRecord::new();
    let mut header_width = None;
    while reader.read_record(&mut record).map_err(|cause| Error::Malformed(cause.to_string()))? {
        // The reader stands after the row's line break, if the row has one.
        let after = reader.position();
        let ended = body.as_bytes()[after.byte() as usize - 1] == b'\n';
        let line = lines_above + after.line() as usize - usize::from(ended);
        let cells = cells(&record, header.separator);
        let Some(width) = header_width else {
            header_width = Some(cells.len());
            continue;
        };
        if cells.is_empty() || is_comment(cells[0]) {
            continue;
        }
        if cells.len() > width {
            return Err(line_error(
                line,
                format!(
                    "it has {} cells and the header has {width}. If the numbers have decimal \
                     commas, separate the columns with semicolons",
                    cells.len()
                ),
            ));
        }
        let cells = header.places.map(|place| cells.get(place).copied().unwrap_or_default());
        visit(Row { line, columns, cells })?;
    }
    Ok(())
}

struct Header<const N: usize> {
    offset: usize,
    separator: u8,
    places: [usize; N],
}

fn find_header<const N: usize>(text: &str, columns: &[&str; N]) -> Option<Header<N>> {
    let mut offset = 0;
    for line in text.split_inclusive('\n').take(MAX_ROWS_ABOVE_HEADER) {
        for separator in SEPARATORS {
            let Some(Ok(record)) = reader(line, separator).into_records().next() else { continue };
            let names: Vec<String> = cells(&record, separator).into_iter().map(plain).collect();
            let places = columns.iter().map_while(|&column| {
                let mut matches = (0..names.len()).filter(|&place| names[place] == plain(column));
                matches.next().filter(|_| matches.next().is_none())
            });
            if let (Ok(places), false) =
                (places.collect::<Vec<_>>().try_into(), line.starts_with('#'))
            {
                return Some(Header { offset, separator, places });
            }
        }
        offset += line.len();
    }
    None
}

/// A spreadsheet's error, such as `#DIV/0!`, is a cell: skipping it would lose its row unnoticed.
fn is_comment(first_cell: &str) -> bool {
    let is_error =
        first_cell == "#N/A" || (first_cell.ends_with(['!', '?']) && !first_cell.contains(' '));
    first_cell.starts_with('#') && !is_error
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// Trimmed cells, without the empty ones at the end.
fn cells(record: &csv::StringRecord, separator: u8) -> Vec<&str> {
    // The reader unquotes only a cell that starts with its quote, not one after “, ”.
    let trimmed = record.iter().map(|cell| cell.trim().trim_matches('"'));
    let mut cells: Vec<&str> =
        trimmed.filter(|cell| separator != b' ' || !cell.is_empty()).collect();
    while cells.last() == Some(&"") {
        cells.pop();
    }
    cells
}

/// `Left (px)` and `left_px` name the same column.
pub fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Vec<[f64; 2]>> {
        let mut rows = Vec::new();
        read_rows(bytes, &["frame", "left_px"], |row| {
            rows.push([row.number(0)?, row.number(1)?]);
            Ok(())
        })?;
        Ok(rows)
    }

    #[test]
    fn every_way_of_saving_gives_the_same_rows() {
        let utf16 = "\u{feff}frame\tleft_px\n0\t1.5\n1\t2\n".encode_utf16();
        let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();
        let forms: [&[u8]; 8] = [
            b"frame,left_px\n0,1.5\n1,2",
            b"\xef\xbb\xbfFRAME;Left (px)\r\n0;1,5\r\n;\r\n1;2\r\n",
            b"\"Patient 7, visit 2\n\nleft_px,note,frame,\n\"1,5\",a,0,\n\n2,,1,\n",
            b"sep=;\rframe;left_px\r0;1.5\r1;2\r",
            b"# frame left_px\n frame   left_px\n 0   1.5\n# pause\n 1  2\n",
            b"\"frame\", \"left_px\"\n\"0\", \"1.5\"\n1, 2\n",
            b"Gr\xf6\xdfe\n,frame,left_px\n0,0,1.5\n1,1,2\n",
            &utf16,
        ];
        for form in forms {
            assert_eq!(read(form), Ok(vec![[0.0, 1.5], [1.0, 2.0]]), "{}", form.escape_ascii());
        }
    }

    #[test]
    fn faults_are_named_with_their_line() {
        let message = |bytes: &[u8]| read(bytes).unwrap_err().to_string();
        assert!(
            message(b"title\nframe,left_px\n\n0,x\n")
                .starts_with("Line 4 of the table: left_px is “x”")
        );
        assert!(
            message(b"frame,left_px\n0,1\n1").starts_with("Line 3 of the table: left_px is empty")
        );
        assert!(message(b"frame,left_px\n0,1,5\n").contains("decimal commas"));
        assert!(message(b"0,1\n").contains("no header row"));
        assert!(message(b"frame,left_px,left_px\n0,1,2\n").contains("no header row"));
    }
}

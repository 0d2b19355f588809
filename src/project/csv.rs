//! Tables of numbers. A cell is empty where nothing was measured.

use std::fmt::Write;

/// Each cell is given with its column's name, so the header cannot fall out of step with the rows.
#[derive(Default)]
pub struct Csv {
    header: String,
    rows: String,
    has_header: bool,
}

impl Csv {
    pub fn cell(&mut self, name: std::fmt::Arguments, value: Option<impl std::fmt::Display>) {
        // Writing to a string cannot fail.
        if !self.has_header {
            let _ = write!(self.header, "{name},");
        }
        if let Some(value) = value {
            let _ = write!(self.rows, "{value}");
        }
        self.rows.push(',');
    }

    pub fn number(&mut self, name: std::fmt::Arguments, value: Option<impl Into<f64>>) {
        self.cell(name, value.map(|value| Millionths(value.into())));
    }

    /// Quoted if need be, and kept from being read as a formula.
    pub fn text(&mut self, name: std::fmt::Arguments, text: &str) {
        let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
        match text.contains([',', ';', '"', '\n', '\r']) {
            true => self.cell(name, Some(format_args!("\"{guard}{}\"", text.replace('"', "\"\"")))),
            false => self.cell(name, Some(format_args!("{guard}{text}"))),
        }
    }

    /// To four decimals.
    pub fn place(&mut self, unit: &str, point: kurbo::Point) {
        self.number(format_args!("x_{unit}"), Some((point.x * 1e4).round() / 1e4));
        self.number(format_args!("y_{unit}"), Some((point.y * 1e4).round() / 1e4));
    }

    pub fn is_empty(&self) -> bool {
        !self.has_header
    }

    pub fn end_row(&mut self) {
        self.rows.pop();
        self.rows.push('\n');
        self.has_header = true;
    }

    pub fn finish(mut self) -> String {
        self.header.pop();
        self.rows.insert_str(0, &(self.header + "\n"));
        self.rows
    }
}

/// Six decimals at most. Whole-number formatting is several times as fast as `{:.6}`.
struct Millionths(f64);

impl std::fmt::Display for Millionths {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let millionths = (self.0 * 1e6).round() as i64;
        let (whole, mut part) =
            (millionths.unsigned_abs() / 1_000_000, millionths.unsigned_abs() % 1_000_000);
        write!(f, "{}{whole}", if millionths < 0 { "-" } else { "" })?;
        let mut digits = 6;
        while part > 0 && part % 10 == 0 {
            (part, digits) = (part / 10, digits - 1);
        }
        if part > 0 { write!(f, ".{part:0digits$}") } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_stays_text() {
        let mut csv = Csv::default();
        ["=1+1", "a \"b\", c", "tongue"]
            .into_iter()
            .for_each(|text| csv.text(format_args!("name"), text));
        csv.end_row();
        assert_eq!(csv.finish(), "name,name,name\n'=1+1,\"a \"\"b\"\", c\",tongue\n");
    }

    #[test]
    fn numbers_are_written_plainly() {
        let written = [0.0, 12.125, -0.05, 3.0, 1e-9, -1e-9, 0.030_912_44, 99.999_999_9]
            .map(|v| Millionths(v).to_string());
        assert_eq!(written, ["0", "12.125", "-0.05", "3", "0", "0", "0.030912", "100"]);
    }
}

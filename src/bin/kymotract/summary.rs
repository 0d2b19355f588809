//! The report as plain text.

use kymotract::project::{Report, Value, measures};

pub fn readable(report: &Report) -> String {
    let mut lines = vec![format!("{} frames from frame {}", report.frames, report.first_frame)];
    lines.extend(
        report.line.map(|line| format!("Scan line {line}, from the subject's right to left")),
    );
    for group in measures(report) {
        let sides = if group.is_per_fold { format!("{:28}right", "left") } else { String::new() };
        lines.push(format!("\n{:26}{sides}", group.title));
        for measure in group.measures {
            let width = if group.is_per_fold { 27 } else { 19 };
            let values: String =
                measure.values.iter().map(|value| format!("{:width$} ", cell(value))).collect();
            lines.push(format!("  {:24}{values}{}", measure.name, measure.unit));
        }
    }
    lines.push(
        "\nBrackets hold 90% credible intervals; ? stands for what the data do not identify."
            .into(),
    );
    lines.extend(report.notes.iter().map(|note| format!("Note: {note}")));
    lines.iter().map(|line| line.trim_end()).collect::<Vec<_>>().join("\n")
}

fn cell(value: &Value) -> String {
    let Some(inference) = &value.inference else { return value.text.clone() };
    let estimate = if inference.is_identified { &value.text } else { "?" };
    format!("{estimate} [{}]", inference.interval)
}

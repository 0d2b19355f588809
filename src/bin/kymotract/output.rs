//! Where results go: standard output, and a folder whose earlier results are safe.

use std::io::Write;
use std::path::{Path, PathBuf};

use kymotract::base::number::significant;
use kymotract::{Error, Result};
use serde_json::Value;

pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        // A reader such as `head` has all that it wants.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::System(format!("Cannot write to standard output: {cause}.")))
        }
        _ => Ok(()),
    }
}

/// As JSON, or as a line for each of its keys.
pub fn print_report(report: &impl serde::Serialize, as_json: bool) -> Result<()> {
    let json = serde_json::to_string_pretty(report).expect("a report has only strings for keys");
    if as_json {
        return print(&json);
    }
    let Ok(Value::Object(mut entries)) = serde_json::from_str(&json) else { return print(&json) };
    let notes = entries.remove("notes").unwrap_or_default();
    let lines = entries
        .iter()
        .map(|(key, value)| format!("{:28}{}", key.replace('_', " "), readable(value)));
    let notes =
        notes.as_array().into_iter().flatten().map(|note| format!("Note: {}", readable(note)));
    print(&lines.chain(notes).collect::<Vec<_>>().join("\n"))
}

fn readable(value: &Value) -> String {
    match value {
        Value::Null => "—".into(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            significant(number.as_f64().unwrap_or_default(), 3)
        }
        Value::Array(items) => items.iter().map(readable).collect::<Vec<_>>().join(", "),
        Value::Object(entries) => entries
            .iter()
            .map(|(key, value)| format!("{key} {}", readable(value)))
            .collect::<Vec<_>>()
            .join(", "),
        _ => value.to_string(),
    }
}

pub struct Folder(PathBuf);

impl Folder {
    /// Refuses, before any work is done, if one of `names` is already there.
    pub fn claim(
        path: &Path,
        names: impl IntoIterator<Item = impl AsRef<Path>>,
        force: bool,
    ) -> Result<Self> {
        if path.exists() && !path.is_dir() {
            return Err(Error::Setting(format!(
                "“{}” is a file, and --out needs a folder.",
                path.display()
            )));
        }
        match names.into_iter().map(|name| path.join(name)).find(|file| file.exists()) {
            Some(file) if !force => Err(Error::Setting(format!(
                "“{}” already exists. Choose another place, or overwrite it with --force.",
                file.display()
            ))),
            _ => Ok(Self(path.to_owned())),
        }
    }

    /// The same for one file. Gives a function that writes it.
    pub fn claim_file(path: &Path, force: bool) -> Result<impl Fn(&str) -> Result<()>> {
        let name = path.file_name().filter(|_| !path.is_dir());
        let name = name.ok_or_else(|| {
            Error::Setting(format!("“{}” is a folder, and --out needs a file.", path.display()))
        })?;
        let folder = Self::claim(path.parent().unwrap_or(Path::new("")), [name], force)?;
        Ok(move |text: &str| folder.write(name, text.as_bytes()))
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<()> {
        let file = self.0.join(name);
        std::fs::create_dir_all(&self.0)
            .and_then(|()| std::fs::write(&file, bytes))
            .map_err(|cause| Error::System(format!("Cannot write “{}”: {cause}.", file.display())))
    }
}

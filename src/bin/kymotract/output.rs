//! Where results go: standard output, and a folder whose earlier results are safe.

use std::io::Write;
use std::path::{Path, PathBuf};

use kymotract::{Error, Result};

pub fn print(text: &str) -> Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        // A reader such as `head` has all that it wants.
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::System(format!("Cannot write to standard output: {cause}.")))
        }
        _ => Ok(()),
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
                "“{}” already exists. Choose another folder, or overwrite it with --force.",
                file.display()
            ))),
            _ => Ok(Self(path.to_owned())),
        }
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let file = self.0.join(name);
        std::fs::create_dir_all(&self.0)
            .and_then(|()| std::fs::write(&file, bytes))
            .map_err(|cause| Error::System(format!("Cannot write “{}”: {cause}.", file.display())))
    }
}

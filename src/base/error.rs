//! Why a job was refused. Every message is a sentence for the user that names the cause.

use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    /// The bytes are not what their format requires.
    #[error("{0}")]
    Malformed(String),
    /// The input may be sound, but is of a kind that is not read here.
    #[error("{0}")]
    Unsupported(String),
    /// The input is past a stated limit.
    #[error("{0}")]
    OverLimit(String),
    /// A setting makes no sense for this input.
    #[error("{0}")]
    Setting(String),
    /// The input was read, and shows no vibrating folds.
    #[error("No vibration found: {0}.")]
    NoVibration(String),
    /// The contours were read, and lack what the job needs.
    #[error("{0}")]
    Incomplete(String),
    /// The system would not read or write a file, or run a decoder.
    #[error("{0}")]
    System(String),
}

impl Error {
    pub fn unreadable(name: &str, cause: impl std::fmt::Display) -> Self {
        Self::System(format!("Cannot read “{name}”: {cause}."))
    }

    pub fn no_vibration(cause: impl Into<String>) -> Self {
        Self::NoVibration(cause.into())
    }
}

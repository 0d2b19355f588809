//! A model as a versioned JSON file.

use serde::{Deserialize, Serialize};

use super::{Group, Model};
use crate::contours::Articulator;
use crate::media::InputFile;
use crate::{Error, Result};

const FORMAT: &str = "kymotract-tract-model";
/// Every earlier version must keep loading: `tests/fixtures` holds a file of each.
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 5_000_000;
const MAX_MODES: usize = 40;
const MAX_PARTS: usize = 40;
const MAX_PART_POINTS: usize = 1000;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format: String,
    version: u32,
    model: T,
}

pub fn is_model_file(head: &[u8]) -> bool {
    head.windows(FORMAT.len()).take(200).any(|text| text == FORMAT.as_bytes())
}

impl Model {
    /// Made by `kymotract tract built-in`.
    pub fn built_in() -> Self {
        Self::from_json("the built-in model", include_bytes!("../built_in/model.json"))
            .expect("it is tested to load")
    }

    pub fn to_json(&self) -> String {
        let envelope = Envelope { format: FORMAT.into(), version: VERSION, model: self };
        serde_json::to_string(&envelope).expect("a model has only strings for keys") + "\n"
    }

    pub fn read(file: &InputFile) -> Result<Self> {
        Self::from_json(&file.name, &file.read_all(MAX_BYTES)?)
    }

    fn from_json(name: &str, bytes: &[u8]) -> Result<Self> {
        let damaged = |cause: String| {
            Error::Malformed(format!("“{name}” is not a model, or is damaged: {cause}."))
        };
        let envelope: Envelope<serde::de::IgnoredAny> =
            serde_json::from_slice(bytes).map_err(|e| damaged(e.to_string()))?;
        if envelope.format != FORMAT {
            return Err(damaged(format!("its format is not {FORMAT}")));
        }
        if envelope.version > VERSION {
            return Err(Error::Unsupported(format!(
                "“{name}” is a model of version {}, and this Kymotract reads up to version {VERSION}. Update it.",
                envelope.version
            )));
        }
        let Envelope { model, .. }: Envelope<Self> =
            serde_json::from_slice(bytes).map_err(|e| damaged(e.to_string()))?;
        model.fault().map_or(Ok(()), |fault| Err(damaged(fault.into())))?;
        Ok(model)
    }

    fn fault(&self) -> Option<&'static str> {
        let moves = || self.modes.iter().flat_map(|mode| &mode.moves);
        let means = self.parts.iter().flat_map(|part| &part.mean).map(|point| point.to_vec2());
        let mut lengths = means.chain(moves().flat_map(|moves| moves.1.iter().copied()));
        let faults = [
            (
                self.parts.first().is_none_or(|part| part.articulator != Articulator::Tongue),
                "its first part is not a tongue",
            ),
            (
                self.modes.len() > MAX_MODES || self.parts.len() > MAX_PARTS,
                "it has too many modes or parts",
            ),
            (
                self.parts.iter().any(|part| !(2..=MAX_PART_POINTS).contains(&part.mean.len())),
                "a part has too few or too many points",
            ),
            (
                moves().any(|(part, moves)| {
                    self.parts.get(*part).is_none_or(|part| part.mean.len() != moves.len())
                }),
                "a mode does not match its part",
            ),
            (
                self.modes_of(&[Group::Jaw]) != [0][..usize::from(self.jaw.is_some())],
                "its jaw and its first mode do not match",
            ),
            (
                self.presets.iter().any(|preset| preset.coefficients.len() != self.modes.len()),
                "a preset does not match its modes",
            ),
            (lengths.any(|length| length.hypot() > 5000.0), "it is metres across"),
            (
                self.upper_incisor.distance(self.pharynx_top) < 1.0
                    || (self.to_input.determinant().abs() - 1.0).abs() > 0.01,
                "its axes are degenerate",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map(|fault| fault.1)
    }
}

//! What a contour shows, and the names that data sets give it.

use serde::{Deserialize, Serialize};

use crate::base::table::plain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Articulator {
    Tongue,
    Jaw,
    UpperLip,
    LowerLip,
    Palate,
    Velum,
    Pharynx,
    /// With the larynx's front wall, if that is traced.
    Epiglottis,
    BackLarynx,
    Glottis,
    /// Everything above and behind the airway, from glottis to lips.
    OuterWall,
    InnerWall,
    /// The air-tissue boundary of nose, upper lip, palate and velum.
    UpperBoundary,
    /// That of larynx, epiglottis, tongue, lower lip and chin.
    LowerBoundary,
    UpperLipPoint,
    LowerLipPoint,
    /// A landmark on the pharynx's wall, at the top of the larynx.
    LarynxPoint,
    Unused,
}

use Articulator::*;

/// Each articulator's own name comes first.
const NAMES: [(Articulator, &[&str]); 18] = [
    (Tongue, &["tongue", "tongue_surface", "tongue_contour"]),
    (Jaw, &["jaw", "mandible", "mandible_incisor", "lower_incisor", "lower_teeth"]),
    (UpperLip, &["upper_lip"]),
    (LowerLip, &["lower_lip"]),
    (Palate, &["palate", "hard_palate", "incisor_hard_palate", "upper_incisor", "upper_teeth"]),
    (Velum, &["velum", "soft_palate", "uvula"]),
    (Pharynx, &["pharynx", "pharynx_boundary", "pharynx_wall", "pharyngeal_wall"]),
    (Epiglottis, &["epiglottis"]),
    (BackLarynx, &["back_larynx", "arytenoid_cartilage", "arytenoid"]),
    (Glottis, &["glottis", "vocal_folds"]),
    (OuterWall, &["outer_wall", "upper", "outer", "upper_wall"]),
    (InnerWall, &["inner_wall", "lower", "inner", "lower_wall"]),
    (UpperBoundary, &["upper_boundary"]),
    (LowerBoundary, &["lower_boundary"]),
    (UpperLipPoint, &["upper_lip_point", "lm_UL"]),
    (LowerLipPoint, &["lower_lip_point", "lm_LL"]),
    (LarynxPoint, &["larynx_point", "lm_GLTB"]),
    (Unused, &["unused"]),
];

impl Articulator {
    pub fn all() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(articulator, _)| articulator)
    }

    /// Letter case, spaces and punctuation make no difference.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = plain(name);
        NAMES
            .into_iter()
            .find(|(_, names)| names.iter().any(|known| plain(known) == name))
            .map(|entry| entry.0)
    }

    pub fn name(self) -> &'static str {
        NAMES[self as usize].1[0]
    }

    /// Whether it bounds the airway from above or behind.
    pub fn is_outer(self) -> bool {
        matches!(self, UpperLip | Palate | Velum | Pharynx | BackLarynx | OuterWall | UpperBoundary)
    }

    pub fn is_inner(self) -> bool {
        matches!(self, Tongue | Jaw | LowerLip | Epiglottis | InnerWall | LowerBoundary)
    }

    pub fn is_landmark(self) -> bool {
        matches!(self, UpperLipPoint | LowerLipPoint | LarynxPoint)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_articulator_is_read_back_from_its_own_name() {
        assert!(
            Articulator::all()
                .all(|articulator| Articulator::from_name(articulator.name()) == Some(articulator))
        );
        assert_eq!(Articulator::from_name("Soft-Palate"), Some(Velum));
        assert_eq!(Articulator::from_name("soft_palate_midline"), None);
    }
}

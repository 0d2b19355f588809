//! A midsagittal width says little about the area. Each rule here is area = α·width^β, in cm.

use serde::{Deserialize, Serialize};

use crate::base::stats::least_by;

/// Narrower than this, a tube is closed.
const CLOSED_CM2: f64 = 0.001;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tube {
    pub length_cm: f64,
    pub area_cm2: f64,
}

impl Tube {
    pub fn is_closed(&self) -> bool {
        self.area_cm2 < CLOSED_CM2
    }
}

/// The narrowest tube above the larynx, or any closed one, and how far its middle lies from the glottis.
///
/// The larynx is narrow in every vowel, so it is no constriction of the articulators' making.
pub fn narrowest(tubes: &[Tube]) -> Option<(usize, f64)> {
    let total_cm: f64 = tubes.iter().map(|tube| tube.length_cm).sum();
    let middles = tubes.iter().scan(0.0, |passed, tube| {
        *passed += tube.length_cm;
        Some(*passed - tube.length_cm / 2.0)
    });
    let candidates = middles
        .enumerate()
        .filter(|&(k, middle_cm)| middle_cm > 0.16 * total_cm || tubes[k].is_closed());
    least_by(candidates, |&(k, _)| tubes[k].area_cm2)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum AreaRule {
    /// Soquet and others (2002), first set.
    #[default]
    SoquetA,
    /// Soquet and others (2002), second set.
    SoquetB,
    /// Maeda's X-ray model.
    Maeda,
    /// Lindblom and Sundberg (1971).
    LindblomSundberg,
}

/// The middles of larynx, low, mid and oral pharynx, velum, hard palate, alveolar ridge and lips, as
/// shares of the tract's length. α and β are blended between them.
const SOQUET_REGIONS: [f64; 8] = [0.06, 0.18, 0.30, 0.42, 0.55, 0.71, 0.86, 0.96];

impl AreaRule {
    pub const ALL: [Self; 4] = [Self::SoquetA, Self::SoquetB, Self::Maeda, Self::LindblomSundberg];

    pub fn name(self) -> &'static str {
        ["Soquet A", "Soquet B", "Maeda", "Lindblom and Sundberg"][self as usize]
    }

    /// Places along the tract, and α and β there.
    fn table(self) -> [&'static [f64]; 3] {
        match self {
            Self::SoquetA => [
                &SOQUET_REGIONS,
                &[0.78, 1.86, 1.74, 1.99, 1.84, 1.82, 2.67, 2.42],
                &[0.7, 1.22, 1.23, 0.81, 0.93, 1.43, 1.48, 1.67],
            ],
            Self::SoquetB => [
                &SOQUET_REGIONS,
                &[1.11, 1.79, 1.34, 0.73, 1.39, 1.34, 1.92, 4.72],
                &[2.35, 1.38, 1.62, 1.81, 1.08, 1.51, 1.2, 2.48],
            ],
            Self::Maeda => [
                &[0.48, 0.56, 0.62, 0.78, 0.92, 0.97],
                &[1.8, 1.7, 1.7, 1.7, 2.0, 2.6],
                &[1.2, 1.4, 1.5, 1.5, 1.5, 1.5],
            ],
            Self::LindblomSundberg => {
                [&[0.2, 0.3, 0.46, 0.56], &[1.1, 0.68, 0.68, 2.2], &[2.21, 1.9, 1.9, 1.38]]
            }
        }
    }

    /// `place` runs from 0 at the glottis to 1 at the lips.
    pub fn area_cm2(self, width_cm: f64, place: f64) -> f64 {
        let [places, alphas, betas] = self.table();
        let next = places.partition_point(|&other| other < place).clamp(1, places.len() - 1);
        let share =
            ((place - places[next - 1]) / (places[next] - places[next - 1])).clamp(0.0, 1.0);
        let [alpha, beta] = [alphas, betas]
            .map(|values| values[next - 1] + share * (values[next] - values[next - 1]));
        alpha * libm::pow(width_cm.max(0.0), beta)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_holds_at_its_regions_and_blends_between_them() {
        let area = |width_cm, place| AreaRule::SoquetA.area_cm2(width_cm, place);
        assert!((area(2.0, 0.71) - 1.82 * libm::pow(2.0, 1.43)).abs() < 1e-12);
        assert_eq!([area(1.0, 0.0), area(1.0, 1.0), area(0.0, 0.5)], [0.78, 2.42, 0.0]);
        assert!((area(1.0, 0.24) - 1.80).abs() < 1e-12);
    }

    #[test]
    fn the_larynx_is_the_constriction_only_when_closed() {
        let tubes = |areas: [f64; 5]| areas.map(|area_cm2| Tube { length_cm: 2.0, area_cm2 });
        assert_eq!(narrowest(&tubes([0.2, 3.0, 3.0, 0.5, 2.0])), Some((3, 7.0)));
        assert_eq!(narrowest(&tubes([0.0, 3.0, 3.0, 0.5, 2.0])), Some((0, 1.0)));
    }
}

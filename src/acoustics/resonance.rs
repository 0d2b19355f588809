//! A chain of tubes as a transmission line, closed at the glottis. Units are cm, g and s.
//!
//! Each tube has a series impedance (the air's mass, and viscosity) and a shunt admittance (its
//! springiness, heat loss, and walls that yield). The lips radiate as a piston in a baffle. Formants
//! are the line's poles: counted and bracketed with its losses left out, then followed into the
//! complex plane, where each has its bandwidth.

use std::f64::consts::{PI, TAU};

use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::Tube;

pub const FORMANTS: usize = 4;

/// Warm, moist air.
const SOUND_CM_PER_S: f64 = 35_000.0;
const DENSITY: f64 = 1.14e-3;
const VISCOSITY: f64 = 1.86e-4;
/// (γ − 1)·√(λ / cp·ρ).
const HEAT_LOSS: f64 = 0.4 * 0.448;
/// A flattened cross-section has this many times a circle's rim, and so of its boundary losses.
const SHAPE_FACTOR: f64 = 2.0;
/// Of the walls, for each cm²: those of a tense cheek.
const WALL_MASS: f64 = 1.5;
const WALL_RESISTANCE: f64 = 1060.0;
/// Short enough for the series in [`wave_terms`] up to 10 kHz.
const MAX_SECTION_CM: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Losses {
    /// Hard walls, and no pressure at the lips.
    None,
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Formant {
    pub hz: f64,
    pub bandwidth_hz: f64,
}

/// Everything is for the section's whole length.
#[derive(Clone, Copy)]
struct Section {
    mass: f64,
    compliance: f64,
    wall_cm2: f64,
    /// Times √s.
    friction: f64,
}

pub struct Resonator {
    sections: Vec<Section>,
    /// In parallel with `lip_resistance`.
    lip_mass: f64,
    lip_resistance: f64,
    losses: Losses,
}

/// cosh √x and sinh √x / √x.
fn wave_terms<T>(x: T) -> (T, T)
where
    T: Copy
        + std::ops::Mul<Output = T>
        + std::ops::Mul<f64, Output = T>
        + std::ops::Add<f64, Output = T>,
{
    let series = |[a, b, c, d]: [f64; 4]| (((x * d + c) * x + b) * x + a) * x + 1.0;
    (
        series([1.0 / 2.0, 1.0 / 24.0, 1.0 / 720.0, 1.0 / 40_320.0]),
        series([1.0 / 6.0, 1.0 / 120.0, 1.0 / 5040.0, 1.0 / 362_880.0]),
    )
}

impl Resonator {
    /// `None` if the tract is closed.
    pub fn new(tubes: &[Tube], losses: Losses) -> Option<Self> {
        let lips = tubes.last().filter(|_| !tubes.iter().any(Tube::is_closed))?;
        let lossy = if losses == Losses::All { 1.0 } else { 0.0 };
        let sections = tubes.iter().flat_map(|&Tube { length_cm, area_cm2 }| {
            let parts = (length_cm / MAX_SECTION_CM).ceil();
            let length_cm = length_cm / parts;
            let wall_cm2 = lossy * 2.0 * (PI * area_cm2).sqrt() * length_cm;
            let section = Section {
                mass: DENSITY * length_cm / area_cm2,
                compliance: area_cm2 * length_cm / (DENSITY * SOUND_CM_PER_S * SOUND_CM_PER_S),
                wall_cm2,
                friction: SHAPE_FACTOR * wall_cm2 / (area_cm2 * area_cm2)
                    * (DENSITY * VISCOSITY).sqrt(),
            };
            std::iter::repeat_n(section, parts as usize)
        });
        Some(Self {
            sections: sections.collect(),
            lip_mass: lossy * 8.0 * DENSITY / (3.0 * PI * (PI * lips.area_cm2).sqrt()),
            lip_resistance: 128.0 * DENSITY * SOUND_CM_PER_S / (9.0 * PI * PI * lips.area_cm2),
            losses,
        })
    }

    /// The flow at the lips over the flow at the glottis.
    pub fn gain_db(&self, hz: f64) -> f64 {
        -10.0 * libm::log10(self.glottal_flow(Complex64::new(0.0, TAU * hz)).norm_sqr())
    }

    pub fn formants(&self) -> [Formant; FORMANTS] {
        let mut poles: Vec<Complex64> = Vec::new();
        let mut low_hz = 1.0;
        for number in 1..=FORMANTS {
            low_hz = self.undamped_hz(number, low_hz);
            let undamped = Complex64::new(0.0, TAU * low_hz);
            poles.push(if self.losses == Losses::All {
                self.pole_near(undamped, &poles)
            } else {
                undamped
            });
        }
        poles.sort_by(|a, b| a.im.total_cmp(&b.im));
        std::array::from_fn(|k| Formant {
            hz: poles[k].im / TAU,
            bandwidth_hz: 0.0 - poles[k].re / PI,
        })
    }

    /// What drives a unit flow out of the lips, at the complex frequency `s`.
    fn glottal_flow(&self, s: Complex64) -> Complex64 {
        let root = s.sqrt();
        let per_wall = root
            * (SHAPE_FACTOR * HEAT_LOSS / (DENSITY * SOUND_CM_PER_S * SOUND_CM_PER_S))
            + (s * WALL_MASS + WALL_RESISTANCE).inv();
        let mut pressure =
            s * self.lip_mass * self.lip_resistance / (s * self.lip_mass + self.lip_resistance);
        let mut flow = Complex64::ONE;
        for section in self.sections.iter().rev() {
            let series = s * section.mass + root * section.friction;
            let shunt = s * section.compliance + per_wall * section.wall_cm2;
            let (cosh, sinhc) = wave_terms(series * shunt);
            (pressure, flow) =
                (cosh * pressure + sinhc * series * flow, cosh * flow + sinhc * shunt * pressure);
        }
        flow
    }

    /// With no damping, as many resonances lie below a frequency as its standing wave has nodes.
    fn resonances_below(&self, hz: f64) -> usize {
        let omega = TAU * hz;
        let per_wall = 1.0 / (omega * WALL_MASS);
        let (mut pressure, mut flow, mut nodes) = (1.0_f64, 0.0, 0);
        for section in &self.sections {
            let (series, shunt) =
                (omega * section.mass, omega * section.compliance - per_wall * section.wall_cm2);
            let (cos, sinc) = wave_terms(-series * shunt);
            let next = cos * pressure - sinc * series * flow;
            nodes += usize::from((next < 0.0) != (pressure < 0.0));
            (pressure, flow) = (next, cos * flow + sinc * shunt * pressure);
        }
        nodes + usize::from((pressure - omega * self.lip_mass * flow < 0.0) != (pressure < 0.0))
    }

    fn undamped_hz(&self, number: usize, mut low_hz: f64) -> f64 {
        let tolerance_hz = if self.losses == Losses::All { 8.0 } else { 0.01 };
        let mut high_hz = low_hz + 1500.0;
        while self.resonances_below(high_hz) < number && high_hz < 1e5 {
            high_hz += 1500.0;
        }
        while high_hz - low_hz > tolerance_hz {
            let middle_hz = (low_hz + high_hz) / 2.0;
            *(if self.resonances_below(middle_hz) < number { &mut low_hz } else { &mut high_hz }) =
                middle_hz;
        }
        low_hz
    }

    /// The secant method, with the poles already found divided out so that none is found twice.
    fn pole_near(&self, undamped: Complex64, found: &[Complex64]) -> Complex64 {
        let value = |s: Complex64| {
            found.iter().fold(self.glottal_flow(s), |value, pole| value / (s - pole))
        };
        let (mut older, mut newer) = (undamped - 100.0, undamped - 300.0);
        let mut older_value = value(older);
        for _ in 0..40 {
            let newer_value = value(newer);
            let step = newer_value * (older - newer) / (newer_value - older_value);
            if !step.is_finite() || step.norm_sqr() < 1e-4 {
                break;
            }
            (older, older_value) = (newer, newer_value);
            newer += step * (1000.0 / step.norm_sqr().sqrt()).min(1.0);
            newer.im = newer.im.max(1.0);
        }
        newer
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resonator(tubes: &[(f64, f64)], losses: Losses) -> Option<Resonator> {
        Resonator::new(
            &tubes
                .iter()
                .map(|&(length_cm, area_cm2)| Tube { length_cm, area_cm2 })
                .collect::<Vec<_>>(),
            losses,
        )
    }

    #[test]
    fn a_uniform_tube_resonates_at_odd_quarter_wavelengths() {
        let formants = resonator(&[(17.5, 3.0)], Losses::None).unwrap().formants();
        for (formant, hz) in formants.iter().zip([500.0, 1500.0, 2500.0, 3500.0]) {
            assert!((formant.hz - hz).abs() < 0.05 && formant.bandwidth_hz == 0.0, "{formant:?}");
        }
    }

    #[test]
    fn two_equal_tubes_resonate_where_the_tangent_squared_is_their_area_ratio() {
        // A ratio of 10,000 puts F1 and F2 13 Hz apart, which a scan of the spectrum would miss.
        for ratio in [8.0_f64, 10_000.0] {
            let formants =
                resonator(&[(8.5, 0.002), (8.5, 0.002 * ratio)], Losses::None).unwrap().formants();
            let (turn, per_radian) = (libm::atan(ratio.sqrt()), SOUND_CM_PER_S / (TAU * 8.5));
            for (formant, radians) in formants.iter().zip([turn, PI - turn, PI + turn, TAU - turn])
            {
                assert!((formant.hz - radians * per_radian).abs() < 0.05, "{formant:?}");
            }
        }
    }

    #[test]
    fn a_pole_s_bandwidth_is_the_width_of_its_peak_at_half_power() {
        let tract = resonator(&[(17.5, 3.0)], Losses::All).unwrap();
        for Formant { hz, bandwidth_hz } in tract.formants() {
            let sides_db = (tract.gain_db(hz - bandwidth_hz / 2.0)
                + tract.gain_db(hz + bandwidth_hz / 2.0))
                / 2.0;
            assert!(
                (tract.gain_db(hz) - sides_db - 3.0).abs() < 0.25
                    && (20.0..300.0).contains(&bandwidth_hz)
            );
        }
    }

    #[test]
    fn yielding_walls_keep_f1_up_when_the_lips_almost_close() {
        let f1 = |losses| resonator(&[(16.0, 4.0), (1.0, 0.01)], losses).unwrap().formants()[0].hz;
        assert!(f1(Losses::None) < 80.0 && (150.0..260.0).contains(&f1(Losses::All)));
        assert!(resonator(&[(16.0, 4.0), (1.0, 0.0)], Losses::All).is_none());
    }
}

//! Where the model fits, and which of its quantities the data identify.

use super::scores::{Curves, WORST_PUBLISHED_ETE, edge_tracking_error};
use super::{Fit, Interval, Parameter};
use crate::kymogram::{Cues, Side};

/// With fewer frames in a cycle, too few fall on each flank to tell the lag from the upper gain.
pub const MIN_FRAMES_PER_CYCLE: f64 = 6.0;
/// A sub-phase's share is identified if its interval is narrower than this.
const MAX_SHARE_WIDTH: f32 = 0.25;

/// Marks each whole cycle that the fit misses by more than the paper's worst recording. The paper's
/// lock-in is not held against it.
pub fn mark_missed_cycles(cues: &Cues, fit: &mut Fit) {
    for (number, cycle) in cues.cycles().enumerate().filter(|(_, cycle)| cycle.is_whole) {
        let ete = edge_tracking_error(cues, fit, Curves::Fitted, std::iter::once(cycle));
        let of_cycle = &mut fit.cycles[number];
        of_cycle.is_poor |=
            !of_cycle.is_locking_in && ete.is_some_and(|ete| ete > WORST_PUBLISHED_ETE);
    }
}

pub struct Verdict<'a> {
    cues: &'a Cues,
    fit: &'a Fit,
    pub ete: Option<f64>,
}

impl<'a> Verdict<'a> {
    pub fn new(cues: &'a Cues, fit: &'a Fit) -> Self {
        Self {
            cues,
            fit,
            ete: edge_tracking_error(
                cues,
                fit,
                Curves::Fitted,
                fit.scored(cues).map(|(cycle, _)| cycle),
            ),
        }
    }

    /// Over the recording as a whole.
    pub fn fits_poorly(&self) -> bool {
        let poor = self.fit.cycles.iter().filter(|fit| fit.is_poor).count();
        self.ete.is_some_and(|ete| ete > WORST_PUBLISHED_ETE) || 2 * poor > self.fit.cycles.len()
    }

    fn can_identify(&self) -> bool {
        self.ete.is_some()
            && !self.fits_poorly()
            && self.cues.f0_cycles_per_frame().recip() >= MIN_FRAMES_PER_CYCLE
    }

    /// A test of whether the fold moves, the model fits, and the data have halved the prior's interval.
    pub fn identifies(&self) -> impl Fn(Parameter, Side, Interval) -> bool {
        let can_identify = self.can_identify();
        move |parameter, side, interval| {
            can_identify
                && self.cues.fold_f0_cycles_per_frame[side as usize].is_some()
                && libm::logf(interval.high / interval.low)
                    < 0.5 * self.fit.prior_log_widths[parameter as usize]
        }
    }

    pub fn identifies_share(&self) -> impl Fn(Interval) -> bool {
        let can_identify = self.can_identify();
        move |interval| can_identify && interval.high - interval.low < MAX_SHARE_WIDTH
    }
}

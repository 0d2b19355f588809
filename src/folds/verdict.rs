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
    /// Over the recording as a whole.
    pub fits_poorly: bool,
    can_identify: bool,
}

impl<'a> Verdict<'a> {
    pub fn new(cues: &'a Cues, fit: &'a Fit) -> Self {
        let ete = edge_tracking_error(
            cues,
            fit,
            Curves::Fitted,
            fit.scored(cues).map(|(cycle, _)| cycle),
        );
        let poor = fit.cycles.iter().filter(|fit| fit.is_poor).count();
        let fits_poorly =
            ete.is_some_and(|ete| ete > WORST_PUBLISHED_ETE) || 2 * poor > fit.cycles.len();
        let can_identify = ete.is_some()
            && !fits_poorly
            && cues.f0_cycles_per_frame().recip() >= MIN_FRAMES_PER_CYCLE;
        Self { cues, fit, ete, fits_poorly, can_identify }
    }

    /// Whether the fold moves, the model fits, and the data have halved the prior's interval.
    pub fn identifies(&self, parameter: Parameter, side: Side, interval: Interval) -> bool {
        self.can_identify
            && self.cues.fold_f0_cycles_per_frame[side as usize].is_some()
            && libm::logf(interval.high / interval.low)
                < 0.5 * self.fit.prior_log_widths[parameter as usize]
    }

    pub fn identifies_share(&self, interval: Interval) -> bool {
        self.can_identify && interval.high - interval.low < MAX_SHARE_WIDTH
    }
}

//! Results → plots, on any of plotters' drawing backends.
//!
//! The kymogram's picture is not drawn through the backend, which would take a call for each pixel.
//! [`KymogramFigure::raster`] gives it, to be laid under the plot.

mod kymogram;
mod layers;
mod plot;
mod raster;
mod theme;
mod traces;
pub mod tract;

use std::ops::Range;

use plotters::style::text_anchor::HPos;
use plotters::style::{Color, FontStyle, RGBAColor, RGBColor};
use plotters_backend::DrawingBackend;

pub use kymogram::{KymogramFigure, columns_in_view};
pub use layers::{Layer, Layers};
pub use plot::{Area, Drawn, Sheet, UNITS_PER_PX};
pub use raster::Raster;
pub use theme::Theme;
pub use traces::{draw_flow, draw_parameter};

use self::plot::{Axis, Key, Plot};
use crate::job::Analysis;
use crate::project::Calibration;

/// The most cycles that a first view of the kymogram shows.
const FIRST_VIEW_CYCLES: f64 = 6.0;

/// What the folds' figures are drawn from.
#[derive(Clone)]
pub struct Scene<'a> {
    pub analysis: &'a Analysis,
    pub calibration: Calibration,
    pub theme: Theme,
    /// In analysed frames. Frame k covers k − ½ to k + ½.
    pub view: Range<f64>,
    pub size_px: [f64; 2],
}

pub fn whole_view(analysis: &Analysis) -> Range<f64> {
    -0.5..analysis.cues.edges_px.len() as f64 - 0.5
}

/// Few enough cycles to see their edges, after lock-in where there is room.
pub fn first_view(analysis: &Analysis) -> Range<f64> {
    let whole = whole_view(analysis);
    let span =
        (FIRST_VIEW_CYCLES / analysis.cues.f0_cycles_per_frame()).min(whole.end - whole.start);
    let first = analysis
        .fit
        .settled(&analysis.cues)
        .next()
        .map(|(cycle, _)| cycle)
        .or(analysis.cues.cycles().next());
    let start = first.map_or(0.0, |cycle| cycle.frames.start as f64 - 0.5).min(whole.end - span);
    start..start + span
}

impl Scene<'_> {
    fn plot<'a, B: DrawingBackend>(&self, backend: &'a mut B, values: Range<f64>) -> Plot<'a, B> {
        Plot::new(
            backend,
            Sheet { theme: self.theme, size_px: self.size_px },
            self.view.clone(),
            values,
        )
    }

    fn finish<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        title: &str,
        keys: &[Key],
        values: Axis,
    ) -> Drawn<B> {
        let (unit, factor) = self.calibration.ms(1.0).map_or(("frame", 1.0), |ms| ("ms", ms));
        let time = Axis { zero: -(self.analysis.first_frame as f64), factor };
        let mark = if self.analysis.is_simulated { " · simulated" } else { "" };
        plot.finish(&format!("{title}{mark}"), keys, unit, [time, values])
    }

    /// Marks the frames that are excluded, fitted poorly, or fitted before the filter found the phase.
    fn shade_doubts<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        colour: RGBAColor,
        ink: Option<RGBColor>,
    ) -> Drawn<B> {
        let Analysis { cues, fit, settings, .. } = self.analysis;
        let excluded = settings.edits.within(&self.analysis.frames()).excluded;
        let marks = [
            (fit.locking_in(cues), "Locking in, not scored", colour),
            (fit.poor_frames(cues), "Poor fit", theme::CLOSURE.mix(0.25)),
            (
                excluded.iter().map(|range| range.first..range.last + 1).collect(),
                "Excluded",
                colour.mix(2.0),
            ),
        ];
        for (runs, label, colour) in marks {
            for frames in runs {
                let span =
                    plot.shade(frames.start as f64 - 0.5..frames.end as f64 - 0.5, colour)?;
                if let Some(ink) =
                    ink.filter(|_| span.end - span.start > 16.0 + 6.0 * label.len() as f64)
                {
                    plot.text(
                        label,
                        [span.start + 8.0, plot.area.top + 30.0],
                        HPos::Left,
                        ink,
                        FontStyle::Normal,
                    )?;
                }
            }
        }
        Ok(())
    }

    /// The frames in view, and one more on each side so that lines run to the border.
    fn frames(&self) -> Range<usize> {
        let count = self.analysis.cues.edges_px.len();
        (self.view.start.max(0.0) as usize).min(count)..(self.view.end as usize + 2).min(count)
    }

    /// Whether cycles are wide enough on screen for dots and dashes to be told apart.
    fn shows_detail(&self) -> bool {
        let cycles = (self.view.end - self.view.start) * self.analysis.cues.f0_cycles_per_frame();
        Area::within(self.size_px).width >= 14.0 * cycles
    }
}

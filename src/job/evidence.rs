//! From a kymogram or a table of edges to the cues, and the model fitted to them.

use web_time::Instant;

use super::Settings;
use crate::base::grid::Grid;
use crate::base::number::counted;
use crate::folds::{self, Fit, Method};
use crate::kymogram::{Cues, EdgeTable, Midline, Segmentation, find_wall, rounded_px};
use crate::{Error, Result};

pub(super) enum Evidence {
    Kymogram(Grid<u8>),
    Table(EdgeTable),
}

pub(super) struct Findings {
    pub segmentation: Option<Segmentation>,
    pub cues: Cues,
    pub fit: Fit,
    pub fit_seconds: f64,
    pub note: Option<String>,
}

impl Evidence {
    /// `first_frame` is the index in the input of the first row.
    pub fn weigh(
        self,
        first_frame: usize,
        settings: &Settings,
        progress: &mut dyn FnMut(f32),
    ) -> Result<Findings> {
        let frames = match &self {
            Self::Kymogram(kymogram) => kymogram.height(),
            Self::Table(table) => table.edges_px.len(),
        };
        let edits = settings.edits.within(&(first_frame..first_frame + frames));
        let (edges_px, wall_px, mut segmentation) = match self {
            Self::Table(EdgeTable { mut edges_px, mut wall_px, .. }) => {
                if settings.flip {
                    edges_px.iter_mut().for_each(|edges| edges.reverse());
                    wall_px.iter_mut().for_each(|walls| walls.reverse());
                }
                edits.correct_table(&mut edges_px);
                (edges_px, wall_px, None)
            }
            Self::Kymogram(kymogram) => {
                let midline = match settings.fit.method {
                    Method::TwoStage => Midline::Smooth,
                    Method::Paper => Midline::ThroughOpenings,
                };
                let kymogram = if settings.flip { kymogram.mirrored() } else { kymogram };
                let segmentation = Segmentation::new(kymogram, &edits, midline)?;
                (segmentation.edges_px(), Vec::new(), Some(segmentation))
            }
        };

        let started = Instant::now();
        let (mut cues, mut note) = (Cues::new(&edges_px, edits.kept(frames))?, None);
        if let Some(segmentation) = &segmentation {
            note = discount_cut_cycles(&mut cues, segmentation)?;
        }
        let wall_px =
            segmentation.as_ref().map_or(wall_px, |segmentation| find_wall(segmentation, &cues));
        cues.wall_px =
            wall_px.into_iter().map(|walls| walls.map(|px| px.map(rounded_px))).collect();
        let mut fit = folds::fit(&cues, settings.fit, progress)?;
        // A table's edges stay on that table's midline.
        if let Some(segmentation) = &mut segmentation {
            let leftward_px = fit.move_to_own_midline();
            cues.move_midline(&leftward_px);
            segmentation
                .midline_px
                .iter_mut()
                .zip(leftward_px)
                .for_each(|(px, shift)| *px += shift);
        }
        Ok(Findings { segmentation, cues, fit, fit_seconds: started.elapsed().as_secs_f64(), note })
    }
}

/// Gives a note if there were any, and refuses if they are most of the recording.
fn discount_cut_cycles(cues: &mut Cues, segmentation: &Segmentation) -> Result<Option<String>> {
    let cut = cues.discount(|frame| segmentation.is_cut_at(frame));
    let cause = format!(
        "The opening runs past an end of the scan line or kymogram in {}",
        counted(cut, "cycle")
    );
    if cut > cues.whole_cycles().count() {
        return Err(Error::Setting(format!(
            "{cause}, so its edges cannot be seen. Lengthen or move the line."
        )));
    }
    Ok((cut > 0)
        .then(|| format!("{cause}. Their edges are too narrow, and the measures leave them out.")))
}

//! The kymogram, with what was seen and what is inferred drawn over it.
//!
//! Time runs rightward and the subject's left is on top. Dots are observed. A fitted edge is solid
//! where the camera sees it, and dashed where it is hidden or shut.

use std::ops::Range;

use plotters::style::text_anchor::HPos;
use plotters::style::{BLACK, Color, FontStyle, RGBColor};
use plotters_backend::{DrawingBackend, DrawingErrorKind};

use super::plot::{Area, Axis, Drawn, Key, Plot, Point, Stroke};
use super::raster::{Raster, Window};
use super::{Layer, Layers, Scene, theme};
use crate::base::stats::{largest, mean, smallest};
use crate::folds::{FrameFit, SHOWN_PARTICLES};
use crate::job::Analysis;
use crate::kymogram::{Level, Side};

/// The part of the line that a figure shows, from its bottom to its top.
pub fn columns_in_view(analysis: &Analysis, shows_whole_line: bool) -> Range<f64> {
    let reach = 2.1 * largest(analysis.cues.edges_px.as_flattened().iter().copied()) + 2.0;
    let folds = f64::from(smallest(midlines_px(analysis)) - reach)
        ..f64::from(largest(midlines_px(analysis)) + reach);
    match analysis
        .segmentation
        .as_ref()
        .map(|segmentation| segmentation.kymogram.width() as f64 - 0.5)
    {
        Some(end) if shows_whole_line => -0.5..end,
        Some(end) => folds.start.max(-0.5)..folds.end.min(end),
        None => folds,
    }
}

fn midlines_px(analysis: &Analysis) -> impl Iterator<Item = f32> {
    (0..analysis.cues.edges_px.len()).map(|frame| analysis.origin_px(frame))
}

pub struct KymogramFigure<'a> {
    pub scene: Scene<'a>,
    pub layers: Layers,
    /// Otherwise the view is cropped to the folds.
    pub shows_whole_line: bool,
}

impl<'a> KymogramFigure<'a> {
    /// The picture that fills the plot's area. A table of edges has none.
    pub fn raster(&self) -> Option<Raster> {
        let segmentation = self.scene.analysis.segmentation.as_ref()?;
        let area = Area::within(self.scene.size_px);
        let size = [area.width, area.height].map(|px| px.ceil() as usize);
        let window = Window { frames: self.scene.view.clone(), columns: self.columns(), size };
        let mask = self.layers.shows(Layer::Mask).then(|| window.mask(&segmentation.mask));
        Some(Raster { grey: window.grey(&segmentation.kymogram), mask })
    }

    pub fn draw<B: DrawingBackend>(&self, backend: &mut B) -> Drawn<B> {
        let Scene { analysis, calibration, theme, view, size_px } = &self.scene;
        let plot = &mut self.scene.plot(backend, self.columns());
        if analysis.segmentation.is_none() {
            plot.shade(view.clone(), theme::NO_PICTURE.into())?;
        }
        for layer in [
            Layer::Intervals,
            Layer::Particles,
            Layer::Midline,
            Layer::Forecast,
            Layer::WithoutWall,
            Layer::Fitted,
        ] {
            match layer {
                _ if !self.layers.shows(layer) => {}
                Layer::Midline => self.draw_midline(plot)?,
                _ => self.draw_model(plot, layer)?,
            }
        }
        self.scene.shade_doubts(plot, BLACK.mix(0.3), Some(theme::SEEN))?;
        self.draw_contours(plot)?;
        let shows_wall = self.draw_marks(plot)?;

        let area = Area::within(*size_px);
        for (label, y) in
            [("Left fold", area.top + 13.0), ("Right fold", area.top + area.height - 13.0)]
        {
            plot.text(label, [area.left + 8.0, y], HPos::Left, theme::SEEN, FontStyle::Bold)?;
        }
        let key = |label, colour, stroke| Key { label, colour, stroke };
        let mut keys = vec![
            key("seen", theme.faint_ink, Stroke::Dotted),
            key("upper edge", theme::LEVELS[1], Stroke::Solid),
            key("lower edge", theme::LEVELS[0], Stroke::Solid),
            key("hidden", theme.faint_ink, Stroke::Dashed),
        ];
        keys.extend(shows_wall.then(|| key("wall", theme::WALL, Stroke::Dotted)));
        keys.extend(
            self.layers
                .shows(Layer::Forecast)
                .then(|| key("forecast", theme::FORECAST, Stroke::Dashed)),
        );
        let (unit, factor) = calibration.mm_per_px.map_or(("px", 1.0), |mm| ("mm", mm));
        let zero = mean(midlines_px(analysis).map(f64::from)).unwrap_or(0.0);
        self.scene.finish(
            plot,
            &format!("Kymogram ({unit}) · {}", analysis.settings.fit.method.name()),
            &keys,
            Axis { zero, factor },
        )
    }

    fn midline(&self, frame: usize) -> f32 {
        self.scene.analysis.origin_px(frame)
    }

    fn columns(&self) -> Range<f64> {
        columns_in_view(self.scene.analysis, self.shows_whole_line)
    }

    fn point(&self, frame: usize, side: Side, outward_px: f32) -> Point {
        (frame as f64, (self.midline(frame) + side.outward() * outward_px).into())
    }

    fn draw_model<B: DrawingBackend>(&self, plot: &mut Plot<B>, layer: Layer) -> Drawn<B> {
        for run in super::traces::fitted_runs(&self.scene) {
            for (level, side) in
                Level::BOTH.into_iter().flat_map(|level| Side::BOTH.map(|side| (level, side)))
            {
                let (l, s, colour) = (level as usize, side as usize, theme::LEVELS[level as usize]);
                let along = |&(frame, _): &(usize, &FrameFit), px: f32| self.point(frame, side, px);
                let is_detailed = self.scene.shows_detail();
                match layer {
                    Layer::Intervals => {
                        let span = |at: &(usize, &FrameFit)| {
                            [at.1.edges_px[l][s].low, at.1.edges_px[l][s].high]
                                .map(|px| along(at, px).1)
                        };
                        plot.band(run.iter().map(|at| (at.0 as f64, span(at))), colour.mix(0.11))?;
                    }
                    Layer::Particles if is_detailed => {
                        self.draw_particles(plot, &run, level, side)?
                    }
                    Layer::Forecast => {
                        let stroke = if is_detailed { Stroke::Dashed } else { Stroke::Solid };
                        plot.line(
                            run.iter().map(|at| along(at, at.1.forecast_px[l][s])),
                            theme::FORECAST.into(),
                            1.25,
                            stroke,
                        )?;
                    }
                    Layer::WithoutWall if level == Level::Upper => {
                        let withheld = |at: &(usize, &FrameFit)| {
                            let upper_px = self.scene.analysis.fit.upper_without_wall_px[at.0];
                            along(at, upper_px.unwrap_or(at.1.edges_px[l])[s].estimate)
                        };
                        plot.line(
                            run.iter().map(withheld),
                            theme::WALL.into(),
                            1.25,
                            Stroke::Dashed,
                        )?;
                    }
                    Layer::Fitted if is_detailed => {
                        self.draw_fitted_edge(plot, &run, level, side)?
                    }
                    Layer::Fitted => {
                        plot.line(
                            run.iter().map(|at| along(at, at.1.edges_px[l][s].estimate)),
                            colour.mix(0.6),
                            1.0,
                            Stroke::Solid,
                        )?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn draw_fitted_edge<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        run: &[(usize, &FrameFit)],
        level: Level,
        side: Side,
    ) -> Drawn<B> {
        let is_seen = |at: &(usize, &FrameFit)| {
            self.scene.analysis.cues.classes[at.0][side as usize] == Some(level)
        };
        let points: Vec<Point> = run
            .iter()
            .map(|(frame, fit)| {
                self.point(*frame, side, fit.edges_px[level as usize][side as usize].estimate)
            })
            .collect();
        // The stroke changes half way between two frames.
        let between = |k: usize| {
            let (a, b) = (points[k.saturating_sub(1)], points[k.min(points.len() - 1)]);
            ((a.0 + b.0) / 2.0, (a.1 + b.1) / 2.0)
        };
        let mut start = 0;
        for part in run.chunk_by(|a, b| is_seen(a) == is_seen(b)) {
            let end = start + part.len();
            let path = [between(start)]
                .into_iter()
                .chain(points[start..end].iter().copied())
                .chain([between(end)]);
            let (width_px, stroke) =
                if is_seen(&part[0]) { (2.5, Stroke::Solid) } else { (1.6, Stroke::Dashed) };
            plot.line(path, theme::LEVELS[level as usize].into(), width_px, stroke)?;
            start = end;
        }
        Ok(())
    }

    /// The draws are new in each cycle, so their lines break at its ends.
    fn draw_particles<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
        run: &[(usize, &FrameFit)],
        level: Level,
        side: Side,
    ) -> Drawn<B> {
        let starts: Vec<usize> =
            self.scene.analysis.cues.cycles().map(|cycle| cycle.frames.start).collect();
        for cycle in run.chunk_by(|_, next| starts.binary_search(&next.0).is_err()) {
            for particle in 0..SHOWN_PARTICLES {
                let eighths =
                    |fit: &FrameFit| fit.particles[particle][level as usize][side as usize];
                let path = cycle
                    .iter()
                    .map(|(frame, fit)| self.point(*frame, side, f32::from(eighths(fit)) / 8.0));
                plot.line(path, theme::LEVELS[level as usize].mix(0.45), 0.75, Stroke::Solid)?;
            }
        }
        Ok(())
    }

    fn draw_midline<B: DrawingBackend>(&self, plot: &mut Plot<B>) -> Drawn<B> {
        let colour = theme::TREND.into();
        let analysis = self.scene.analysis;
        let column = |frame: usize| {
            analysis
                .fitted_midline_px(frame)
                .map_or(self.midline(frame), |midline| midline.estimate)
        };
        plot.line(
            self.scene.frames().map(|frame| (frame as f64, column(frame).into())),
            colour,
            1.5,
            Stroke::Solid,
        )?;
        let instants = self
            .scene
            .analysis
            .cues
            .cycles()
            .flat_map(|cycle| [cycle.opening_frame, cycle.closing_frame]);
        for frame in instants
            .flatten()
            .filter(|frame| self.scene.view.contains(frame) && self.scene.shows_detail())
        {
            plot.tick((frame, column(frame as usize).into()), 7.0, colour)?;
        }
        Ok(())
    }

    /// The wall's border and the corrected edges. Tells whether any of the wall was drawn.
    fn draw_marks<B: DrawingBackend>(
        &self,
        plot: &mut Plot<B>,
    ) -> Result<bool, DrawingErrorKind<B::ErrorType>> {
        let (analysis, frames) = (self.scene.analysis, self.scene.frames());
        let mut shows_wall = false;
        for frame in
            frames.clone().filter(|_| self.layers.shows(Layer::Wall) && self.scene.shows_detail())
        {
            for (side, px) in Side::BOTH.into_iter().zip(analysis.cues.wall_px[frame]) {
                if let Some(px) = px {
                    plot.dot(
                        self.point(frame, side, px),
                        self.dot_radius_px(),
                        theme::WALL.into(),
                    )?;
                    shows_wall = true;
                }
            }
        }
        for at in analysis.settings.edits.within(&analysis.frames()).corrections {
            if frames.contains(&at.frame) {
                let seen = self.point(
                    at.frame,
                    at.side,
                    analysis.cues.edges_px[at.frame][at.side as usize],
                );
                plot.dot(seen, self.dot_radius_px() + 1.0, theme::CORRECTED.into())?;
            }
        }
        Ok(shows_wall)
    }

    fn px_per_frame(&self) -> f64 {
        Area::within(self.scene.size_px).width / (self.scene.view.end - self.scene.view.start)
    }

    fn dot_radius_px(&self) -> f64 {
        (0.4 * self.px_per_frame()).clamp(1.1, 2.6)
    }

    fn draw_contours<B: DrawingBackend>(&self, plot: &mut Plot<B>) -> Drawn<B> {
        let (cues, is_classed) = (&self.scene.analysis.cues, self.layers.shows(Layer::Classes));
        if !is_classed && !self.layers.shows(Layer::Contours) {
            return Ok(());
        }
        let frames = self.scene.frames();
        for side in Side::BOTH {
            let seen = |frame: usize| self.point(frame, side, cues.edges_px[frame][side as usize]);
            if !self.scene.shows_detail() {
                plot.line(frames.clone().map(seen), theme::SEEN.mix(0.5), 1.0, Stroke::Solid)?;
                continue;
            }
            let radius_px = self.dot_radius_px() + if is_classed { 0.5 } else { 0.0 };
            let is_open = |frame: &usize| cues.edges_px[*frame] != [0.0; 2];
            for frame in
                frames.clone().step_by((1.5 / self.px_per_frame()).ceil() as usize).filter(is_open)
            {
                let class = cues.classes[frame][side as usize].filter(|_| is_classed);
                let colour: RGBColor =
                    class.map_or(theme::SEEN, |level| theme::LEVELS[level as usize]);
                plot.dot(seen(frame), radius_px, colour.into())?;
            }
            for cycle in cues.whole_cycles().filter(|cycle| {
                is_classed && cycle.frames.end > frames.start && cycle.frames.start < frames.end
            }) {
                let frame = cues.crossing_frame(cycle, side);
                plot.tick(
                    (frame, self.point(frame as usize, side, cues.peak_px(cycle, side)).1),
                    8.0,
                    theme::SEEN.into(),
                )?;
            }
        }
        Ok(())
    }
}

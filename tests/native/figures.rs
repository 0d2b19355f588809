//! Figures must draw at any size and view, since a panic would take the page down with it.

use kymotract::figures::{KymogramFigure, Layer, Layers, Scene, Theme, draw_flow, draw_parameter};
use kymotract::folds::Parameter;
use kymotract::job::Settings;
use kymotract::project::Calibration;
use kymotract::simulate::{Camera, Larynx};
use plotters::backend::SVGBackend;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::{analyse, film};

#[test]
fn every_layer_draws_at_any_size_even_when_the_view_is_past_the_end() {
    let camera = Camera { frames: 200, ..Camera::default() };
    let analysis = &analyse(&mut film(Larynx::default(), camera), Settings::default()).unwrap();
    let layers = [Layer::Mask, Layer::Midline, Layer::Classes, Layer::Particles, Layer::Forecast];
    let layers = layers.into_iter().fold(Layers::default(), Layers::toggled);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(6);
    for _ in 0..150 {
        let start = rng.random_range(-0.5..300.0);
        let scene = Scene {
            analysis,
            calibration: Calibration {
                capture_fps: rng.random_bool(0.5).then_some(1e6),
                mm_per_px: Some(1e-4),
            },
            theme: Theme::DARK,
            view: start..start + libm::exp(rng.random_range(1.0..7.0)),
            size_px: [rng.random_range(0.0..900.0), rng.random_range(0.0..200.0)],
        };
        let mut svg = String::new();
        let mut backend = SVGBackend::with_string(&mut svg, (1, 1));
        draw_flow(&mut backend, &scene).unwrap();
        draw_parameter(&mut backend, &scene, Parameter::Frequency).unwrap();
        let figure = KymogramFigure { scene, layers, shows_whole_line: rng.random() };
        figure.draw(&mut backend).unwrap();
        drop(backend);
        assert!(svg.contains("Kymogram (mm)") && !figure.raster().unwrap().to_rgba().is_empty());
    }
}

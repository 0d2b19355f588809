//! Browsers start wasm in a slow tier, and optimise a function only after it has run for a while.
//! Short jobs while the user is still choosing a file make the first real one several times faster.

use std::hint::black_box;

use kymotract::base::curve;
use kymotract::contours::{Corpus, Import, Speaker};
use kymotract::folds::{self, FitSettings, Method};
use kymotract::job::tract::TubeSettings;
use kymotract::kymogram::Cues;
use kymotract::project::tract::run_tubes;
use kymotract::simulate::Larynx;
use kymotract::tract::model::Model;

pub fn folds() {
    let larynx = Larynx::default();
    let edges_px: Vec<_> = (0..1600).map(|frame| larynx.visible_px(frame)).collect();
    let cues = Cues::from_edges(&edges_px).expect("the simulated larynx vibrates");
    for method in Method::BOTH {
        let fit = folds::fit(&cues, FitSettings::default().with_method(method), &mut |_| {});
        black_box(fit).expect("default settings are within the limits");
    }
}

pub fn tract() {
    let model = Model::built_in();
    let corpus = Corpus::of_shapes(model.presets.iter().cycle().take(100).map(|preset| {
        let mut shape = model.shape(&preset.coefficients);
        shape.parts.iter_mut().for_each(|(_, points)| *points = curve::resampled(points, 200));
        shape
    }));
    let speaker = Speaker::new(&corpus, &Import::default()).expect("a model is in millimetres");
    black_box(run_tubes(&speaker, 0.0, TubeSettings::default(), None, &mut |_| {}));
}

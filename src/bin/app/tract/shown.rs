//! The one shape on screen, worked out afresh whenever anything changes.

use std::sync::Arc;

use kurbo::Affine;
use kymotract::contours::Shape;
use kymotract::job::tract::Acoustics;
use kymotract::tract::airway::{Failure, Larynx};
use kymotract::tract::fit::{Fitter, FrameFit, TonguePoint};
use kymotract::tract::model::Model;
use leptos::prelude::*;

use super::Tract;

#[derive(Clone, PartialEq)]
pub struct Shown {
    /// From the standard position to the units that the contours are drawn in.
    pub placement: Affine,
    pub model: Option<Shape>,
    pub fit: Option<FrameFit>,
    pub certainty: Vec<TonguePoint>,
    pub acoustics: Result<Acoustics, Failure>,
}

impl Tract {
    /// The model as it is fitted now: by the user's adaptation, or else by the one that was found.
    pub fn adapted_model(self) -> Memo<Option<Arc<Model>>> {
        Memo::new(move |_| {
            let (model, settings) = (self.model.get(), self.model_settings.get());
            let adaptation = settings
                .adaptation
                .or_else(|| Some(self.study.get()?.fit.as_ref().ok()?.adaptation))?;
            Some(Arc::new(
                model.with_tongue_modes(settings.tongue_modes_of(&model)).adapted(adaptation),
            ))
        })
    }

    /// `None` for a frame that is not traced, or not yet placed.
    pub fn shown(self, adapted: Memo<Option<Arc<Model>>>) -> Option<Shown> {
        let settings = self.tube_settings.get();
        if self.shows_model.get() {
            let shape = self.model.get().shape(&self.coefficients.get());
            let acoustics = Acoustics::of(&shape, Larynx::default(), settings);
            return Some(Shown {
                placement: Affine::IDENTITY,
                model: Some(shape),
                fit: None,
                certainty: Vec::new(),
                acoustics,
            });
        }
        let study = self.study.get()?;
        let (shape, to_input) = study.speaker.place(&self.tracing()?, &self.import.read());
        let mut shown = Shown {
            placement: to_input.then_scale(study.speaker.mm_per_unit.recip()),
            model: None,
            fit: None,
            certainty: Vec::new(),
            acoustics: Acoustics::of(&shape, study.larynx, settings),
        };
        if let Some(model) = adapted.get() {
            let fitter = Fitter::new(&model);
            shown.fit = fitter.fit(&shape);
            shown.model = shown.fit.as_ref().map(|fit| model.shape(&fit.coefficients));
            shown.certainty = shown
                .fit
                .iter()
                .flat_map(|fit| fitter.uncertainty(&shape, &fit.coefficients))
                .collect();
        }
        Some(shown)
    }
}

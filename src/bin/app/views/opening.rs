//! The ways in: the file chooser, the folder chooser, and a drop anywhere on the page.

use kymotract::Error;
use leptos::prelude::*;
use leptos::{ev, html};
use wasm_bindgen::prelude::*;
use web_sys::{DragEvent, HtmlInputElement};

use crate::files::Input;
use crate::messages::describe;
use crate::session::Tab;
use crate::tract::Tract;

#[derive(Clone, Copy)]
pub struct Pickers {
    tract: Tract,
    files: NodeRef<html::Input>,
    /// A folder needs an input of its own. It is never shown, so it is kept out of the page.
    folder: StoredValue<HtmlInputElement, LocalStorage>,
}

impl Pickers {
    pub fn provide(tract: Tract) -> Self {
        let folder: HtmlInputElement =
            document().create_element("input").expect("input is an element").unchecked_into();
        folder.set_type("file");
        folder.set_webkitdirectory(true);
        let on_change = Closure::<dyn Fn(ev::Event)>::new(move |event| open_picked(tract, &event));
        folder.set_onchange(Some(on_change.into_js_value().unchecked_ref()));
        let pickers = Self { tract, files: NodeRef::new(), folder: StoredValue::new_local(folder) };
        provide_context(pickers);
        pickers
    }

    pub fn pick_files(self) {
        self.files.get_untracked().inspect(|input| input.click());
    }

    pub fn pick_folder(self) {
        self.folder.with_value(|input| input.click());
    }
}

fn open_picked(tract: Tract, event: &ev::Event) {
    let input: HtmlInputElement = event_target(event);
    if let Some(files) = input.files().filter(|files| files.length() > 0) {
        tract.route(Input::from_list(&files));
    }
    // Otherwise picking the same file again would fire no event.
    input.set_value("");
}

#[component]
pub fn DropTarget(pickers: Pickers) -> impl IntoView {
    let (tract, session) = (pickers.tract, pickers.tract.session);
    let is_over = RwSignal::new(false);
    let holds_files = |event: &DragEvent| {
        event.data_transfer().is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let welcome = move |event: DragEvent| {
        if holds_files(&event) {
            event.prevent_default();
            is_over.set(true);
        }
    };
    window_event_listener(ev::dragenter, welcome);
    window_event_listener(ev::dragover, welcome);
    window_event_listener(ev::dragleave, move |event| {
        if event.related_target().is_none() {
            is_over.set(false);
        }
    });
    window_event_listener(ev::drop, move |event| {
        is_over.set(false);
        let Some(input) = event.data_transfer().as_ref().and_then(Input::from_drop) else { return };
        event.prevent_default();
        wasm_bindgen_futures::spawn_local(async move {
            match input.await {
                Ok(input) => tract.route(input),
                Err(thrown) => {
                    session.refuse(Error::unreadable("the dropped folder", describe(&thrown)))
                }
            }
        });
    });
    view! {
        <input
            type="file"
            multiple
            class="unseen"
            tabindex="-1"
            aria-label="Files to open"
            node_ref=pickers.files
            on:change=move |event| open_picked(tract, &event)
        />
        <div class="drop-veil" hidden=move || !is_over.get()>
            {move || if session.tab.get() == Tab::Folds { "Drop to analyse" } else { "Drop contours, a model, or a film to trace on" }}
        </div>
    }
}

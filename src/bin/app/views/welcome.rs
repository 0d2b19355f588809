//! The first screen: a drop target, and simulated samples.

use kymotract::base::grid::Grid;
use kymotract::simulate::Sample;
use leptos::html::Canvas;
use leptos::prelude::*;

use super::opening::Pickers;
use crate::canvas::put_picture;
use crate::files::Input;
use crate::session::{Session, Tab};

#[component]
pub fn Welcome() -> impl IntoView {
    let (session, pickers) = (expect_context::<Session>(), expect_context::<Pickers>());
    view! {
        <div class="welcome">
            <h2>"See both edges of each vocal fold"</h2>
            <p class="lead">
                "Kymotract turns high-speed laryngeal video into a kymogram and fits a biomechanical \
                 model to it, hidden edges and credible intervals included."
            </p>
            <div class="drop-target" on:click=move |_| pickers.pick_files()>
                <strong>"Drop a recording here"</strong>
                <p>"H.264 MP4 · numbered PNG or JPEG pictures, loose or zipped · a kymogram picture · a table of edges · midsagittal contours"</p>
                <div class="group">
                    <button class="primary">"Choose files"</button>
                    <button on:click=move |event| {
                        event.stop_propagation();
                        pickers.pick_folder();
                    }>"Choose a folder"</button>
                </div>
                <p>"Nothing is uploaded. The analysis runs in this browser."</p>
            </div>
            <h3>"Or try a simulated recording"</h3>
            <div class="samples">{Sample::ALL.map(|sample| view! { <SampleCard sample /> })}</div>
            <h3>"Or work with the vocal tract"</h3>
            <button on:click=move |_| session.tab.set(Tab::Tract)>"Move a model's tongue, and watch its formants"</button>
            <footer>
                "The folds follow Drioli and Foresti; the tract, Laprie and Busset. For research and teaching; not a medical device."
            </footer>
        </div>
    }
}

#[component]
fn SampleCard(sample: Sample) -> impl IntoView {
    let session = expect_context::<Session>();
    let canvas = NodeRef::<Canvas>::new();
    canvas.on_load(move |canvas| {
        let picture: Grid<u8> = sample.preview();
        put_picture(
            &canvas,
            picture.width(),
            &kymotract::figures::Raster { grey: picture, mask: None }.to_rgba(),
        );
    });
    view! {
        <button class="sample" on:click=move |_| session.open(Input::Sample(sample))>
            <canvas node_ref=canvas aria-hidden="true"></canvas>
            <strong>{sample.name()}</strong>
            <span>{sample.description()}</span>
            <span class="badge">"Simulated"</span>
        </button>
    }
}

#[component]
pub fn SampleMenu() -> impl IntoView {
    let session = expect_context::<Session>();
    let open = move |event| {
        let menu: web_sys::HtmlSelectElement = event_target(&event);
        let chosen = menu.value();
        menu.set_value("");
        Sample::ALL
            .into_iter()
            .filter(|sample| sample.name() == chosen)
            .for_each(|sample| session.open(Input::Sample(sample)));
    };
    view! {
        <select aria-label="Simulated samples" on:change=open>
            <option value="" selected hidden>"Samples"</option>
            {Sample::ALL.map(|sample| view! { <option value=sample.name()>{sample.name()} " (simulated)"</option> })}
        </select>
    }
}

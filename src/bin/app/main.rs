//! The page. It holds state and draws; workers do all decoding and analysis.

mod canvas;
mod download;
mod files;
#[path = "../shared/messages.rs"]
mod messages;
mod session;
mod timeline;
mod tract;
mod views;
mod worker;

fn main() {
    std::panic::set_hook(Box::new(|panic| leptos::logging::error!("{panic}")));
    leptos::mount::mount_to_body(views::App);
}

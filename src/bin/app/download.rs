//! Hands text to the browser as a file to save.

use std::time::Duration;

use kymotract::Error;
use leptos::prelude::{document, set_timeout};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use crate::messages::describe;
use crate::session::Session;

pub fn download(session: Session, name: &str, text: &str) {
    if let Err(thrown) = save(name, text) {
        session.refuse(Error::System(format!("The download failed: {}.", describe(&thrown))));
    }
}

fn save(name: &str, text: &str) -> Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    // Of any other type, a browser may add its own extension to the name.
    options.set_type("application/octet-stream");
    let blob =
        Blob::new_with_str_sequence_and_options(&js_sys::Array::of1(&text.into()), &options)?;
    let url = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    // The browser may still be reading it when the click returns.
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(60));
    Ok(())
}

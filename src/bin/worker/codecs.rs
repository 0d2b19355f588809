//! The few WebCodecs bindings that are needed. web-sys has them only behind an unstable flag.

use js_sys::{Function, Object, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::DomRectReadOnly;

#[wasm_bindgen]
extern "C" {
    pub type VideoDecoder;

    #[wasm_bindgen(constructor, catch)]
    pub fn new(callbacks: &Object) -> Result<VideoDecoder, JsValue>;

    #[wasm_bindgen(static_method_of = VideoDecoder, js_name = isConfigSupported, catch)]
    pub fn is_config_supported(config: &Object) -> Result<Promise, JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn configure(this: &VideoDecoder, config: &Object) -> Result<(), JsValue>;

    #[wasm_bindgen(method, catch)]
    pub fn decode(this: &VideoDecoder, chunk: &EncodedVideoChunk) -> Result<(), JsValue>;

    #[wasm_bindgen(method)]
    pub fn flush(this: &VideoDecoder) -> Promise;

    #[wasm_bindgen(method, catch)]
    pub fn close(this: &VideoDecoder) -> Result<(), JsValue>;

    #[wasm_bindgen(method, getter, js_name = decodeQueueSize)]
    pub fn decode_queue_size(this: &VideoDecoder) -> u32;

    #[wasm_bindgen(method, setter)]
    pub fn set_ondequeue(this: &VideoDecoder, listener: Option<&Function>);

    pub type EncodedVideoChunk;

    #[wasm_bindgen(constructor, catch)]
    pub fn new(init: &Object) -> Result<EncodedVideoChunk, JsValue>;

    pub type VideoFrame;

    #[wasm_bindgen(method, getter)]
    pub fn format(this: &VideoFrame) -> Option<String>;

    #[wasm_bindgen(method, getter, js_name = visibleRect)]
    pub fn visible_rect(this: &VideoFrame) -> DomRectReadOnly;

    #[wasm_bindgen(method, catch, js_name = allocationSize)]
    pub fn allocation_size(this: &VideoFrame, options: &Object) -> Result<u32, JsValue>;

    #[wasm_bindgen(method, js_name = copyTo)]
    pub fn copy_to(this: &VideoFrame, destination: &Uint8Array, options: &Object) -> Promise;

    #[wasm_bindgen(method)]
    pub fn close(this: &VideoFrame);
}

pub fn object<const N: usize>(entries: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    for (key, value) in entries {
        js_sys::Reflect::set(&object, &key.into(), &value).expect("a plain object takes any key");
    }
    object
}

/// A frame that is left open stalls its decoder, so this closes it when dropped.
pub struct OpenFrame(pub VideoFrame);

impl Drop for OpenFrame {
    fn drop(&mut self) {
        self.0.close();
    }
}

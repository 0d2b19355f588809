// Starts the analysis worker. The page names its build in this script's URL, and the worker's
// other files carry the same query, so that a cache never mixes two builds.

/* global wasm_bindgen */
importScripts(`worker.js${location.search}`);
wasm_bindgen({ module_or_path: `worker_bg.wasm${location.search}` }).catch(reportError);

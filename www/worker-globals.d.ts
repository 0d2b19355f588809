/** Defined by `worker.js`, which wasm-bindgen generates. */
declare function wasm_bindgen(options: { module_or_path: string }): Promise<unknown>;

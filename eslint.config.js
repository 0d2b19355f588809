import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools/", "dist/", "target/"] },
  js.configs.recommended,
  { files: ["www/**"], languageOptions: { sourceType: "script", globals: globals.worker } },
  // These run in Node, and hand functions to the page.
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];

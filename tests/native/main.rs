//! Tests through the library's public API and the built command line.

mod command_line;
mod damaged_input;
mod figures;
mod inputs;
mod real_recordings;
mod simulated;
mod support;

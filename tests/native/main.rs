//! Tests through the library's public API and the built command line.

mod command_line;
mod damaged_input;
mod disorders;
mod edits;
mod figures;
mod inputs;
mod real_recordings;
mod simulated;
mod support;
mod tract_command_line;
mod tract_models;
mod tract_support;
mod tract_tubes;

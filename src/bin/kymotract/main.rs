//! The command line: the page's analysis, for files on disk and for batches.

mod ffmpeg;
mod folds;
mod output;
mod simulate;
mod summary;
mod svg;
mod tract;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Models of the vocal folds from high-speed video, and of the vocal tract from traced contours.
#[derive(Parser)]
#[command(name = "kymotract", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Folds(folds::Arguments),
    Tract(tract::Arguments),
    Simulate(simulate::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Folds(arguments) => folds::run(&arguments),
        Command::Tract(arguments) => tract::run(&arguments),
        Command::Simulate(arguments) => simulate::run(&arguments),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

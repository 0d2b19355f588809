use std::fs;
use std::path::Path;
use std::process::Command;

use kurbo::{Affine, Point};
use kymotract::contours::{Corpus, Import, Speaker};
use kymotract::job::tract::{Acoustics, TubeSettings, placed};
use kymotract::media::InputFile;
use kymotract::tract::airway::Larynx;
use kymotract::tract::model::Model;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::support::real;

/// A set of real contours, with its recordings.
pub fn real_corpus(name: &str) -> Option<Corpus> {
    let path = real(&format!("../tract/{name}.csv"))?;
    let mut corpus = Corpus::read(&InputFile::from_path(&path)).unwrap();
    if path.with_extension("frames.csv").exists() {
        corpus.read_recordings(&InputFile::from_path(&path.with_extension("frames.csv"))).unwrap();
    }
    Some(corpus)
}

pub fn speaker(corpus: &Corpus) -> Speaker {
    placed(corpus, &Import::default()).unwrap()
}

pub fn changed(corpus: &Corpus, change: impl Fn(u32, &[Point]) -> Vec<Point>) -> Corpus {
    let mut corpus = corpus.clone();
    for tracing in &mut corpus.frames {
        tracing
            .contours
            .iter_mut()
            .for_each(|contour| contour.points = change(tracing.number, &contour.points));
    }
    corpus
}

pub fn moved(corpus: &Corpus, motion: impl Fn(u32) -> Affine) -> Corpus {
    changed(corpus, |frame, points| kymotract::base::curve::transformed(points, motion(frame)))
}

/// Each frame's acoustics, or `None` where it failed.
pub fn acoustics(speaker: &Speaker) -> Vec<Option<Acoustics>> {
    let larynx = Larynx::of(speaker);
    speaker
        .shapes()
        .map(|shape| Acoustics::of(shape, larynx, TubeSettings::default()).ok())
        .collect()
}

/// Random coefficients within ±1 for the given modes of the built-in model.
pub fn random_postures(modes: &[usize], count: usize) -> Vec<Vec<f64>> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(21);
    let all = Model::built_in().modes.len();
    (0..count)
        .map(|_| {
            (0..all)
                .map(|k| if modes.contains(&k) { rng.random_range(-1.0..1.0) } else { 0.0 })
                .collect()
        })
        .collect()
}

/// The JSON summary, or the refusal.
pub fn tract(folder: &Path, arguments: &str) -> Result<serde_json::Value, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_kymotract"));
    let output = command
        .current_dir(folder)
        .arg("tract")
        .args(arguments.split(' '))
        .arg("--json")
        .output()
        .unwrap();
    assert!(
        matches!(output.status.code(), Some(0..=2)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).map_err(|_| String::from_utf8(output.stderr).unwrap())
}

pub fn numbers(file: &Path, columns: &[&str]) -> Vec<Vec<f64>> {
    let text = fs::read(file).unwrap();
    let rows = csv::Reader::from_reader(text.as_slice())
        .into_deserialize::<std::collections::HashMap<String, String>>();
    rows.map(Result::unwrap)
        .map(|row| columns.iter().map(|&column| row[column].parse().unwrap_or(f64::NAN)).collect())
        .collect()
}

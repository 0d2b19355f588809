//! Whatever comes in, the answer is a result with sound numbers or a refusal.

use std::fs;

use kymotract::base::grid::Grid;
use kymotract::folds::{self, FitSettings, Method};
use kymotract::kymogram::{Cues, Segmentation, find_wall};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::inputs::{encoded, pictures};
use crate::support::{refusal, report};

#[test]
fn a_video_cut_short_gives_what_it_has_or_says_that_its_index_is_lost() {
    let (_scratch, folder) = pictures();
    let cut = |options, name| {
        let file = encoded(&folder, options, name);
        let bytes = fs::read(&file).unwrap();
        fs::write(&file, &bytes[..bytes.len() * 3 / 4]).unwrap();
        file
    };
    let partial = report(cut("-qp 10 -movflags faststart", "index-first.mp4"), &[]);
    assert!((100..140).contains(&partial["frames"].as_u64().unwrap()));
    assert!(partial["notes"][0].as_str().unwrap().contains("cut short"));
    assert!(refusal(cut("-qp 10", "index-last.mp4"), &[]).contains("moov atom not found"));
}

#[test]
fn files_that_are_no_recording_are_named_for_what_they_are() {
    let scratch = tempfile::tempdir().unwrap();
    let cases: [(&str, &[u8], &str); 5] = [
        ("empty.mp4", b"", "is empty"),
        ("junk.mp4", &[1, 2, 3, 0, 9, 9, 9, 9], "is damaged"),
        ("notes.txt", b"Dear colleague,\n", "no header row"),
        ("broken.zip", b"PK\x03\x04 and no more", "zip"),
        (
            "shut.csv",
            b"frame,left_px,right_px\n0,0,0\n1,0,0\n2,0,0\n3,0,0\n4,0,0\n5,0,0\n6,0,0\n7,0,0\n",
            "never opens",
        ),
    ];
    for (name, bytes, cause) in cases {
        fs::write(scratch.path().join(name), bytes).unwrap();
        let message = refusal(scratch.path().join(name), &[]);
        assert!(message.contains(cause), "{message}");
    }
}

/// Pulses of any period and shape, with gaps, spikes and noise.
fn ragged_edges(rng: &mut Xoshiro256PlusPlus) -> Vec<[f32; 2]> {
    let frames = rng.random_range(0..500);
    let period = libm::expf(rng.random_range(0.7..5.0));
    let (rest, noise, phase) =
        (rng.random_range(-8.0..12.0), rng.random_range(0.01..2.0), rng.random_range(0.0..7.0));
    let (gains, gap) = ([rng.random_range(0.0..1.0), 1.0], rng.random_range(0..500));
    let edges = |frame: usize| {
        let swing = rest + 10.0 * libm::sinf(phase + std::f32::consts::TAU * frame as f32 / period);
        let spike = if rng.random_ratio(1, 200) { 30.0 } else { 0.0 };
        let is_shut = swing < 0.0 || (gap..gap + 60).contains(&frame);
        gains.map(|gain| {
            if is_shut { 0.0 } else { gain * swing + spike + rng.random_range(-noise..noise) }
        })
    };
    (0..frames).map(edges).collect()
}

#[test]
fn ragged_edges_give_ordered_cycles_and_finite_fits_or_a_refusal() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(11);
    let mut fitted = 0;
    for trial in 0..1500 {
        let Ok(cues) = Cues::from_edges(&ragged_edges(&mut rng)) else { continue };
        let mut end = 0;
        for cycle in cues.cycles() {
            assert!(cycle.frames.start >= end && !cycle.frames.is_empty(), "{cycle:?} after {end}");
            assert!(
                (0.0..=1.0).contains(&cycle.open_quotient()) && cycle.period_frames > 0.0,
                "{cycle:?}"
            );
            end = cycle.frames.end;
        }
        let (method, particles) =
            if trial % 2 == 0 { (Method::TwoStage, 64..80) } else { (Method::Paper, 1..20) };
        let settings = FitSettings { method, particles: rng.random_range(particles), seed: 0 };
        let fit = folds::fit(&cues, settings, &mut |_| {}).unwrap();
        let mut edges =
            fit.frames.iter().flatten().flat_map(|frame| frame.edges_px.into_iter().flatten());
        assert!(
            edges.all(|edge| -1e4 < edge.low
                && edge.low <= edge.high
                && edge.high < 1e4
                && edge.estimate.is_finite()),
            "trial {trial}"
        );
        let parameters = fit.cycles.iter().flat_map(|cycle| cycle.parameters.into_iter().flatten());
        assert!(
            parameters
                .map(|it| it.interval)
                .all(|it| 0.0 < it.low && it.low <= it.high && it.high.is_finite()),
            "trial {trial}"
        );
        fitted += 1;
    }
    assert!(fitted > 700, "{fitted}");
}

#[test]
fn ragged_kymograms_give_edges_inside_the_picture_or_a_refusal() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(12);
    let mut segmented = 0;
    for _ in 0..400 {
        let (edges, width, noise) =
            (ragged_edges(&mut rng), rng.random_range(1..70), rng.random_range(1..90));
        let midline = rng.random_range(0..width) as f32;
        let kymogram = Grid::from_fn(width, edges.len().max(1), |x, frame| {
            let is_open = edges.get(frame).is_some_and(|[left, right]| {
                (midline - right..midline + left).contains(&(x as f32))
            });
            (if is_open { 10 } else { 160 }) + rng.random_range(0..noise)
        });
        let Ok(segmentation) = Segmentation::of(kymogram) else { continue };
        let mut columns =
            segmentation.contours.iter().flatten().flatten().chain(&segmentation.midline_px);
        assert!(columns.all(|column| (-1.0..=width as f32).contains(column)));
        if let Ok(cues) = Cues::from_edges(&segmentation.edges_px()) {
            assert!(
                find_wall(&segmentation, &cues)
                    .as_flattened()
                    .iter()
                    .flatten()
                    .all(|px| px.is_finite())
            );
        }
        segmented += 1;
    }
    assert!(segmented > 100, "{segmented}");
}

//! The built-in model's modes, in millimetres for one unit.

use kurbo::{Point, Vec2};

use super::{SURFACE_POINTS, UNDERSIDE_POINTS};
use crate::base::curve;
use crate::base::table::read_rows;
use crate::contours::Articulator::{self, *};
use crate::media::InputFile;
use crate::tract::model::{Group, Mode, Model};
use crate::{Error, Result};

/// Maeda's tongue has no tip, so it covers this much of the surface.
const X_RAY_REACH: f64 = 0.95;

fn bell(distance: f64, deviation: f64) -> f64 {
    libm::exp(-0.5 * distance * distance / (deviation * deviation))
}

fn mode(group: Group, label: &str, moves: Vec<(usize, Vec<Vec2>)>) -> Mode {
    Mode { group, label: label.into(), variance_share: None, moves }
}

pub fn all(model: &Model, x_ray_modes: &InputFile) -> Result<Vec<Mode>> {
    let mut modes = tongue_modes(model, x_ray_modes)?;
    modes.extend(lip_and_larynx_modes(model));
    Ok(modes)
}

/// The jaw's, then the tongue's own. `u` runs along the surface, from 0 at the root to 1 at the tip.
fn tongue_modes(model: &Model, x_ray_modes: &InputFile) -> Result<Vec<Mode>> {
    let surface = &model.parts[0].mean[..SURFACE_POINTS];
    let place = |u: f64| (u * (SURFACE_POINTS - 1) as f64).round() as usize;
    // The root curls tightly into the vallecula, where true normals would fold the contour over.
    let gentle = curve::smoothed(surface, 5.0);
    let outward = |u: f64| curve::normal(&gentle, place(u.clamp(0.1, 0.9)));
    let forward = (surface[place(0.95)] - surface[place(0.7)]).normalize();
    let floor_with_jaw = {
        let (floor, jaw) = (model.parts[0].mean[SURFACE_POINTS + UNDERSIDE_POINTS - 1], model.jaw);
        jaw.map_or(Vec2::ZERO, |jaw| jaw.at(0.5) * floor - jaw.at(-0.5) * floor)
    };
    // Along the underside, each mode fades from the tip's motion to that of the mouth's floor.
    let laid = |shift: &dyn Fn(f64) -> Vec2, floor: Vec2| {
        let on_surface = (0..SURFACE_POINTS).map(|k| shift(k as f64 / (SURFACE_POINTS - 1) as f64));
        let under = (1..=UNDERSIDE_POINTS)
            .map(|k| shift(1.0).lerp(floor, k as f64 / UNDERSIDE_POINTS as f64));
        vec![(0, on_surface.chain(under).collect())]
    };
    let measured = |name: &str, floor: Vec2| -> Result<_> {
        let shifts = x_ray_mode(x_ray_modes, name)?;
        Ok(laid(
            &|u| curve::at(&shifts, u / X_RAY_REACH * (shifts.len() - 1) as f64).to_vec2(),
            floor,
        ))
    };
    let designed = |label: &str, shift: &dyn Fn(f64) -> Vec2| {
        mode(Group::Tongue, &format!("{label} (designed)"), laid(shift, Vec2::ZERO))
    };
    let bump = |mm: f64, centre: f64, deviation: f64| {
        move |u: f64| outward(u) * mm * bell(u - centre, deviation)
    };
    let front_share = |u: f64, start: f64| ((u - start) / (1.0 - start)).max(0.0);
    Ok(vec![
        mode(Group::Jaw, "Jaw, closing (X-ray)", measured("jaw", floor_with_jaw)?),
        mode(Group::Tongue, "Body, front to back (X-ray)", measured("P1", Vec2::ZERO)?),
        mode(Group::Tongue, "Body, flat to arched (X-ray)", measured("P2", Vec2::ZERO)?),
        designed("Tip, raising", &|u| {
            -forward.turn_90() * 4.0 * front_share(u, 0.7) * front_share(u, 0.7)
        }),
        designed("Root, retracting", &bump(5.0, 0.0, 0.18)),
        designed("Tip, advancing", &|u| forward * 4.0 * front_share(u, 0.4)),
        designed("Back, bulging", &bump(3.0, 0.33, 0.11)),
        designed("Blade, raising", &bump(2.5, 0.78, 0.08)),
        designed("Dorsum, raising", &bump(2.5, 0.62, 0.09)),
    ])
}

/// One of Maeda's modes, at even steps along his mean tongue, lightly smoothed.
fn x_ray_mode(file: &InputFile, name: &str) -> Result<Vec<Point>> {
    let (mut mean, mut shifts) = (Vec::new(), Vec::new());
    read_rows(&file.read_all(1_000_000)?, &["mode", "x_mm", "y_mm"], |row| {
        let point = Point::new(row.number(1)?, row.number(2)?);
        mean.extend((row.text(0) == "mean").then_some(point));
        shifts.extend((row.text(0) == name).then_some(point));
        Ok(())
    })?;
    if mean.len() < 2 || mean.len() != shifts.len() {
        return Err(Error::Incomplete(format!(
            "The X-ray modes need rows for “mean” and “{name}”, as many of each."
        )));
    }
    let even: Vec<Point> = curve::even_places(&mean, SURFACE_POINTS)
        .into_iter()
        .map(|place| curve::at(&shifts, place))
        .collect();
    Ok(curve::smoothed(&even, 2.0))
}

fn lip_and_larynx_modes(model: &Model) -> [Mode; 4] {
    let moving = |parts: &[Articulator], shift: &dyn Fn(Articulator, Point) -> Vec2| {
        let chosen =
            model.parts.iter().enumerate().filter(|(_, part)| parts.contains(&part.articulator));
        chosen
            .map(|(k, part)| {
                (k, part.mean.iter().map(|&point| shift(part.articulator, point)).collect())
            })
            .collect()
    };
    // The origin lies between the lips.
    let at_lips = |point: Point| bell(point.y, 12.0);
    let in_front = |point: Point| ((model.upper_incisor.x + 4.0 - point.x) / 10.0).clamp(0.0, 1.0);
    let opening =
        |part, point| Vec2::new(0.0, if part == UpperLip { 1.0 } else { -1.8 }) * at_lips(point);
    let protruding = |_, point| Vec2::new(-2.5, 0.0) * at_lips(point) * in_front(point);
    let (lips, larynx) = ([UpperLip, LowerLip], [Epiglottis, BackLarynx, Glottis, Pharynx]);
    let depth = |point: Point| ((-point.y - 20.0) / 35.0).clamp(0.0, 1.0);
    let leaning = |_, point: Point| Vec2::new(1.5, 0.0) * ((point.y + 55.0) / 30.0).clamp(0.0, 1.0);
    [
        mode(Group::Lips, "Lips, opening (designed)", moving(&lips, &opening)),
        mode(Group::Lips, "Lips, protruding (designed)", moving(&lips, &protruding)),
        mode(
            Group::Larynx,
            "Larynx, raising (designed)",
            moving(&larynx, &|_, point| Vec2::new(0.0, 3.0) * depth(point)),
        ),
        mode(Group::Larynx, "Epiglottis, leaning back (designed)", moving(&[Epiglottis], &leaning)),
    ]
}

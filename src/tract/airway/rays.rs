//! A fan of rays across the airway: level up the pharynx, round the bend, then upright along the mouth.
//!
//! Traced articulators overlap, leave gaps, run either way and go on round nose and chin. What a
//! ray hits depends on none of that.

use std::f64::consts::FRAC_PI_2;

use kurbo::{Point, Vec2};

/// Rays in the bend. The others lie 1 mm apart.
const BEND_RAYS: usize = 56;

pub struct Rays {
    centre: Point,
    /// Each ray's origin and direction, from the glottis on.
    rays: Vec<(Point, Vec2)>,
    pub level_rays: usize,
    level_step_mm: f64,
}

impl Rays {
    pub fn new(centre: Point, glottis_y_mm: f64, front_x_mm: f64) -> Self {
        let depth_mm = (centre.y - glottis_y_mm).clamp(1.0, 200.0);
        let level_rays = depth_mm.round() as usize;
        let level_step_mm = depth_mm / level_rays as f64;
        let level = (0..level_rays).map(|k| {
            (centre - Vec2::new(0.0, depth_mm - k as f64 * level_step_mm), Vec2::new(1.0, 0.0))
        });
        let bend = (0..BEND_RAYS)
            .map(|k| (centre, Vec2::from_angle(FRAC_PI_2 * k as f64 / BEND_RAYS as f64)));
        let upright_rays = (centre.x - front_x_mm).clamp(1.0, 200.0) as usize;
        let upright =
            (0..=upright_rays).map(|k| (centre - Vec2::new(k as f64, 0.0), Vec2::new(0.0, 1.0)));
        Self { centre, rays: level.chain(bend).chain(upright).collect(), level_rays, level_step_mm }
    }

    pub fn count(&self) -> usize {
        self.rays.len()
    }

    /// The first upright ray.
    pub fn mouth_start(&self) -> usize {
        self.level_rays + BEND_RAYS
    }

    /// The ray that points this far up from level.
    pub fn at_degrees(&self, degrees: f64) -> usize {
        self.level_rays + (BEND_RAYS as f64 * degrees / 90.0) as usize
    }

    /// The upright ray nearest to an x.
    pub fn at_x(&self, x_mm: f64) -> usize {
        (self.mouth_start() + (self.centre.x - x_mm).round().max(0.0) as usize)
            .min(self.count() - 1)
    }

    pub fn point(&self, ray: usize, reach_mm: f64) -> Point {
        self.rays[ray].0 + self.rays[ray].1 * reach_mm
    }

    /// Calls `hit` with each ray that the curve crosses, and how far along it.
    pub fn cast(&self, curve: &[Point], mut hit: impl FnMut(usize, f64)) {
        let (level, mouth) = (self.level_rays as f64, self.mouth_start() as f64);
        let in_bend =
            |offset: Vec2| level + offset.atan2().clamp(-0.1, 2.0) * BEND_RAYS as f64 / FRAC_PI_2;
        for pair in curve.windows(2) {
            let (a, b) = (pair[0] - self.centre, pair[1] - self.centre);
            // Each family: the rays that the ends lie on, its own rays, and how far back they reach.
            let mut try_family =
                |[from, to]: [f64; 2], family: std::ops::Range<usize>, least_mm: f64| {
                    let first = (from.min(to) - 1e-9).ceil().max(family.start as f64) as usize;
                    let end = ((from.max(to) + 1e-9).floor() + 1.0).clamp(0.0, family.end as f64)
                        as usize;
                    for ray in first..end {
                        let (origin, direction) = self.rays[ray];
                        let reach_mm = (pair[0] - origin).cross(b - a) / direction.cross(b - a);
                        if reach_mm > least_mm && reach_mm.is_finite() {
                            hit(ray, reach_mm);
                        }
                    }
                };
            try_family(
                [a, b].map(|end| level + end.y / self.level_step_mm),
                0..self.level_rays,
                -12.0,
            );
            try_family([a, b].map(|end| mouth - end.x), self.mouth_start()..self.count(), -30.0);
            if a.x.max(b.x) > 0.0 && a.y.max(b.y) >= 0.0 {
                try_family([a, b].map(in_bend), self.level_rays..self.mouth_start(), 0.0);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_ray_hits_a_square_corner_at_its_known_distance() {
        let rays = Rays::new(Point::ZERO, -40.0, -50.0);
        let mut reaches = vec![None; rays.count()];
        let corner = [(30.0, -90.0), (30.0, 30.0), (-90.0, 30.0)].map(Point::from);
        rays.cast(&corner, |ray, reach_mm| reaches[ray] = Some(reach_mm));
        for (ray, reach_mm) in reaches.into_iter().enumerate() {
            let hit = rays.point(ray, reach_mm.unwrap());
            assert!((hit.x.max(hit.y) - 30.0).abs() < 1e-9, "ray {ray} hits {hit}");
        }
    }
}

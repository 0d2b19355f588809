//! Eight-lane arithmetic that gives the same bits on every platform.
//!
//! `wide`'s own `exp` and `reduce_add` fuse or reorder operations to suit the processor. A particle
//! filter turns a last-bit difference into another set of survivors, so these do neither.

pub use wide::f32x8 as Lanes;
use wide::i32x8;

pub const LANES: usize = 8;

/// Exponents are raised to this, so that products of results stay clear of slow subnormals.
const LOWEST_EXPONENT: f32 = -60.0;
/// Adding 1.5·2²³ rounds to a whole number and leaves it in the low bits.
const ROUNDER: f32 = 12_582_912.0;

/// eˣ for x from −60 to 80, with a relative error under 10⁻⁵.
#[inline(always)]
pub fn exp(x: Lanes) -> Lanes {
    let x = x.fast_max(Lanes::splat(LOWEST_EXPONENT));
    let rounded = x * std::f32::consts::LOG2_E + ROUNDER;
    let r = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series =
        ((((r * (1.0 / 120.0) + 1.0 / 24.0) * r + 1.0 / 6.0) * r + 0.5) * r + 1.0) * r + 1.0;
    let power_of_two: i32x8 = bytemuck::cast::<_, i32x8>(rounded) << 23;
    bytemuck::cast(bytemuck::cast::<_, i32x8>(series) + power_of_two)
}

/// The cosine and sine of 2π·`turns`, to 10⁻⁵.
pub fn cos_sin_of_turns(turns: Lanes) -> [Lanes; 2] {
    // Series at a quarter of the angle, which is then doubled twice.
    let x = (turns - ((turns + ROUNDER) - ROUNDER)) * std::f32::consts::FRAC_PI_2;
    let square = x * x;
    let sin = (((square * (-1.0 / 5040.0) + 1.0 / 120.0) * square - 1.0 / 6.0) * square + 1.0) * x;
    let cos = (((square * (1.0 / 40320.0) - 1.0 / 720.0) * square + 1.0 / 24.0) * square - 0.5)
        * square
        + 1.0;
    let doubled = |[cos, sin]: [Lanes; 2]| [cos * cos - sin * sin, cos * sin * 2.0];
    doubled(doubled([cos, sin]))
}

#[inline(always)]
pub fn sum(lanes: Lanes) -> f32 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    ((a + e) + (b + f)) + ((c + g) + (d + h))
}

#[inline(always)]
pub fn positive_part(x: Lanes) -> Lanes {
    if cfg!(target_arch = "wasm32") {
        // The same bits, in one instruction where the float form compiles to two.
        bytemuck::cast(bytemuck::cast::<_, i32x8>(x).max(i32x8::ZERO))
    } else {
        x.fast_max(Lanes::ZERO)
    }
}

#[inline(always)]
pub fn from_fn(mut lane: impl FnMut(usize) -> f32) -> Lanes {
    Lanes::from_array([lane(0), lane(1), lane(2), lane(3), lane(4), lane(5), lane(6), lane(7)])
}

/// Up to eight values; the other lanes are zero.
#[inline(always)]
pub fn load(values: &[f32]) -> Lanes {
    match values.first_chunk() {
        Some(&full) => Lanes::from_array(full),
        None => from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)),
    }
}

pub fn total(values: &[f32]) -> f32 {
    sum(values.chunks(LANES).fold(Lanes::ZERO, |total, chunk| total + load(chunk)))
}

pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_lanes, a_rest), (b_lanes, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let products =
        a_lanes.iter().zip(b_lanes).map(|(&a, &b)| Lanes::from_array(a) * Lanes::from_array(b));
    let rest: f32 = a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum();
    sum(products.fold(Lanes::ZERO, |total, product| total + product)) + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_is_accurate_over_its_range() {
        for step in -6000..8000 {
            let x = step as f32 / 100.0;
            let ratio = f64::from(exp(Lanes::splat(x)).to_array()[3]) / libm::exp(x.into());
            assert!((ratio - 1.0).abs() < 1e-5, "exp({x}) is off by {ratio}");
        }
    }

    #[test]
    fn cosine_and_sine_are_accurate_over_several_turns() {
        for turns in (-3000..3000).map(|step| step as f32 / 1000.0) {
            let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(turns));
            let found =
                cos_sin_of_turns(Lanes::splat(turns)).map(|lanes| f64::from(lanes.to_array()[5]));
            assert!((found[0] - cos).abs().max((found[1] - sin).abs()) < 1e-5, "{turns}");
        }
    }

    #[test]
    fn dot_includes_what_does_not_fill_the_lanes() {
        let series: Vec<f32> = (1..=11).map(|k| k as f32).collect();
        assert_eq!(dot(&series, &series), 506.0);
    }
}

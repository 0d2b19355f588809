//! Numbers as people type and read them.

/// A finite number with a decimal point or a decimal comma.
pub fn parse_decimal(text: &str) -> Option<f64> {
    let plain = text.trim().replace(',', ".").replace('−', "-");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether the text could mean either thousands or thousandths, as `4,000` and `4.000` do.
pub fn could_be_thousands(text: &str) -> bool {
    text.trim().split_once([',', '.']).is_some_and(|(whole, rest)| {
        let digits = whole.bytes().chain(rest.bytes()).all(|byte| byte.is_ascii_digit());
        digits && (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3
    })
}

/// The number with `digits` significant digits, and never in exponent form.
pub fn significant(number: f64, digits: usize) -> String {
    let magnitude = if number == 0.0 { 0.0 } else { libm::log10(number.abs()).floor() };
    let decimals = (digits as f64 - 1.0 - magnitude).clamp(0.0, 9.0) as usize;
    format!("{number:.decimals$}")
}

/// `1 frame`, `2 frames`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_decimal_mark_is_read_and_non_numbers_are_not() {
        assert_eq!(parse_decimal(" 1,5 "), Some(1.5));
        assert_eq!(parse_decimal("−2.5e1"), Some(-25.0));
        for text in ["", "NaN", "inf", "1,234.5", "3 px"] {
            assert_eq!(parse_decimal(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_group_of_three_digits_is_ambiguous() {
        assert!(could_be_thousands("4,000") && could_be_thousands("20.000"));
        assert!(!["0,045", "4000", "4000.125", "4,5"].into_iter().any(could_be_thousands));
    }

    #[test]
    fn significant_digits_follow_the_magnitude() {
        assert_eq!(significant(0.030_912, 3), "0.0309");
        assert_eq!(significant(1234.6, 3), "1235");
    }
}

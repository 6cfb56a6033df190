//! Interval arithmetic over arbitrary-precision rationals.
//!
//! Float odds are fast, and are all that a truncated tail allows. Propagating their error bounds
//! shows whether they are precise enough to decide an expectation.

use std::cmp::Ordering;

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::program::{DecimalFormat, Fault, Op, Rounding, Value};

const MAX_FRACTION_LENGTH: usize = 40;

#[derive(Clone)]
pub struct RationalInterval {
    low: RBig,
    high: RBig,
}

impl RationalInterval {
    pub fn exact(number: RBig) -> Self {
        Self { low: number.clone(), high: number }
    }

    pub fn from_value(number: &Value) -> Self {
        let (numerator, denominator) = number.as_ratio().into_raw();
        Self::exact(RBig::from_parts_signed(numerator.into(), denominator.into()))
    }

    pub fn from_bounds(low: f64, high: f64) -> Self {
        let [low, high] = [low, high].map(|end| RBig::try_from(end).unwrap_or_default());
        Self { low, high }
    }

    /// Whether [`apply`](Self::apply) supports the operation.
    pub fn can_apply(op: &Op) -> bool {
        use Op::{Abs, Add, Divide, Max, Min, Multiply, Negate, Round, Subtract};
        matches!(op, Add | Subtract | Multiply | Divide | Negate | Abs | Min | Max | Round(_))
    }

    pub fn apply(op: &Op, operands: &[Self]) -> Result<Self, Fault> {
        let (x, y) = (&operands[0], &operands[operands.len() - 1]);
        let pick = |pick: fn(RBig, RBig) -> RBig| {
            let both = |best: Self, next| best.combine(next, |x, y| pick(x.clone(), y.clone()));
            operands.iter().fold(x.clone(), both)
        };
        Ok(match op {
            Op::Add => x.combine(y, |x, y| x + y),
            Op::Subtract => x.combine(y, |x, y| x - y),
            Op::Multiply => x.combine(y, |x, y| x * y),
            Op::Divide if y.contains_zero() => return Err(Fault::DivideByZero),
            Op::Divide => x.combine(y, |x, y| x / y),
            Op::Min => pick(RBig::min),
            Op::Max => pick(RBig::max),
            Op::Round(rounding) => x.map(|x| round(x, *rounding).into()),
            Op::Negate => x.map(|x| -x),
            _ => {
                let magnitude = x.map(|x| x.clone().max(-x));
                if x.contains_zero() { Self { low: RBig::ZERO, ..magnitude } } else { magnitude }
            }
        })
    }

    /// For an operation whose extrema lie at the endpoints of its operands.
    fn combine(&self, other: &Self, op: impl Fn(&RBig, &RBig) -> RBig) -> Self {
        let first = self.map(|x| op(x, &other.low));
        if other.is_exact() {
            return first;
        }
        let second = self.map(|x| op(x, &other.high));
        Self { low: first.low.min(second.low), high: first.high.max(second.high) }
    }

    fn map(&self, op: impl Fn(&RBig) -> RBig) -> Self {
        let (x, y) = (op(&self.low), op(&self.high));
        if x <= y { Self { low: x, high: y } } else { Self { low: y, high: x } }
    }

    fn contains_zero(&self) -> bool {
        self.low <= RBig::ZERO && RBig::ZERO <= self.high
    }

    pub fn is_exact(&self) -> bool {
        self.low == self.high
    }

    /// Overlapping intervals compare as equal.
    pub fn compare(&self, other: &Self) -> Ordering {
        match (self.high < other.low, other.high < self.low) {
            (true, _) => Ordering::Less,
            (_, true) => Ordering::Greater,
            _ => Ordering::Equal,
        }
    }

    /// The number as an ordinary value, if it is exact and fits in one.
    pub fn to_value(&self) -> Option<Value> {
        let exact = Some(&self.low).filter(|_| self.is_exact())?;
        let numerator = exact.numerator().try_into().ok()?;
        Some(Value::number((numerator, exact.denominator().try_into().ok()?).into()))
    }

    /// Each endpoint, rounded to these digits and formatted: `55.6%`.
    pub fn to_digits(&self, digits: DecimalFormat) -> [String; 2] {
        [&self.low, &self.high].map(|end| format_digits(end, digits))
    }

    /// `3`, `721/1296 (about 0.556327)` or `about 4.200000`. As a percentage, `99%` or
    /// `721/1296 (about 55.6327%)`. A fraction that is too long to read is left out.
    pub fn render(&self, is_percentage: bool) -> String {
        let midpoint = (&self.low + &self.high) / RBig::from(2);
        let (scale, unit) = if is_percentage { (100, "%") } else { (1, "") };
        let scaled = &midpoint * RBig::from(scale);
        let shortfall = (RBig::from(scale) - &scaled).to_f64().value();
        let digits = DecimalFormat { decimals: if is_percentage { 4 } else { 6 }, is_percentage };
        let about = match scaled.to_f64().value() {
            size if size != 0.0 && !(1e-4..1e30).contains(&size.abs()) => {
                format!("{size:.3e}{unit}")
            }
            _ if is_percentage && midpoint < RBig::ONE && shortfall < 1e-4 => match shortfall {
                0.0 => "100%, but less".into(),
                _ => format!("100% less {shortfall:.3e}%"),
            },
            _ => format_digits(&midpoint, digits),
        };
        let fraction = Some(&midpoint).filter(|_| self.is_exact()).map(RBig::to_string);
        match fraction.filter(|fraction| fraction.len() <= MAX_FRACTION_LENGTH) {
            Some(_) if scaled.is_int() => format!("{scaled}{unit}"),
            Some(fraction) => format!("{fraction} (about {about})"),
            None => format!("about {about}"),
        }
    }
}

fn round(number: &RBig, rounding: Rounding) -> IBig {
    match rounding {
        Rounding::Floor => number.floor(),
        Rounding::TowardsZero => number.trunc(),
        Rounding::Ceil => number.ceil(),
        Rounding::Nearest => (number + RBig::from_parts(IBig::ONE, 2_u8.into())).floor(),
    }
}

fn format_digits(
    number: &RBig,
    DecimalFormat { decimals, is_percentage }: DecimalFormat,
) -> String {
    let (shift, unit) = if is_percentage { (decimals + 2, "%") } else { (decimals, "") };
    let units = round(&(number * UBig::from(10_u8).pow(shift)), Rounding::Nearest);
    let sign = if units < IBig::ZERO { "-" } else { "" };
    let digits = units.unsigned_abs().to_string();
    let digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    format!("{sign}{whole}{}{fraction}{unit}", if decimals == 0 { "" } else { "." })
}

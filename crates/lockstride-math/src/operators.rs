//! The arithmetic operators of every type, each with its assigning form.

use core::iter::Sum;
use core::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use crate::integer::divide_rounded;
use crate::{Angle, Fx, GameTime, Vec2};

macro_rules! operators {
    ($trait:ident::$method:ident, $assign_trait:ident::$assign:ident:
     $(|$a:ident: $left:ty, $b:ident: $right:ty| $result:expr;)*) => {$(
        impl $trait<$right> for $left {
            type Output = Self;

            #[inline]
            fn $method(self, $b: $right) -> Self {
                let $a = self;
                $result
            }
        }

        impl $assign_trait<$right> for $left {
            #[inline]
            fn $assign(&mut self, other: $right) {
                *self = $trait::$method(*self, other);
            }
        }
    )*};
}

operators! { Add::add, AddAssign::add_assign:
    |a: Fx, b: Fx| a.saturating_add(b);
    |a: Vec2, b: Vec2| Vec2::new(a.x + b.x, a.y + b.y);
    |a: Angle, b: Angle| Angle::from_raw(a.raw().wrapping_add(b.raw()));
    |a: GameTime, b: GameTime| GameTime::from_nanos(a.as_nanos().saturating_add(b.as_nanos()));
}

operators! { Sub::sub, SubAssign::sub_assign:
    |a: Fx, b: Fx| a.saturating_sub(b);
    |a: Vec2, b: Vec2| Vec2::new(a.x - b.x, a.y - b.y);
    |a: Angle, b: Angle| Angle::from_raw(a.raw().wrapping_sub(b.raw()));
    |a: GameTime, b: GameTime| GameTime::from_nanos(a.as_nanos().saturating_sub(b.as_nanos()));
}

operators! { Mul::mul, MulAssign::mul_assign:
    |a: Fx, b: Fx| a.saturating_mul(b);
    |a: Fx, b: i32| Fx::from_raw(a.raw().saturating_mul(b.into()));
    |a: Vec2, b: Fx| Vec2::new(a.x * b, a.y * b);
    |a: Vec2, b: i32| Vec2::new(a.x * b, a.y * b);
    |a: Angle, b: i32| Angle::from_raw(a.raw().wrapping_mul(b));
    |a: GameTime, b: u32| GameTime::from_nanos(a.as_nanos().saturating_mul(b.into()));
}

operators! { Div::div, DivAssign::div_assign:
    |a: Fx, b: Fx| a.saturating_div(b);
    |a: Fx, b: i32| Fx::saturated(divide_rounded(a.raw().into(), b.into()));
    |a: Vec2, b: Fx| Vec2::new(a.x / b, a.y / b);
    |a: Vec2, b: i32| Vec2::new(a.x / b, a.y / b);
}

// The remainder has the sign of `a`, and is `a` itself for a zero divisor.
operators! { Rem::rem, RemAssign::rem_assign:
    |a: Fx, b: Fx| a.raw().checked_rem(b.raw()).map_or(a, Fx::from_raw);
}

macro_rules! negation_and_sum {
    ($(|$a:ident: $type:ty| $negated:expr;)*) => {$(
        impl Neg for $type {
            type Output = Self;

            #[inline]
            fn neg(self) -> Self {
                let $a = self;
                $negated
            }
        }

        impl Sum for $type {
            fn sum<I: Iterator<Item = Self>>(values: I) -> Self {
                values.fold(Self::ZERO, Add::add)
            }
        }

        impl<'a> Sum<&'a Self> for $type {
            fn sum<I: Iterator<Item = &'a Self>>(values: I) -> Self {
                values.copied().sum()
            }
        }
    )*};
}

negation_and_sum! {
    |a: Fx| a.negated();
    |a: Vec2| Vec2::new(-a.x, -a.y);
    |a: Angle| Angle::from_raw(a.raw().wrapping_neg());
}

impl Mul<Vec2> for Fx {
    type Output = Vec2;

    #[inline]
    fn mul(self, vector: Vec2) -> Vec2 {
        vector * self
    }
}

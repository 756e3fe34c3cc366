//! Deterministic fixed-point maths, random numbers and game time.

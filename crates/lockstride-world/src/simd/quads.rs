//! What the instruction sets with four lanes a register share.

/// Implements the methods of `Backend` that only rearrange two registers, given `transpose` and
/// the types `$register` and `[$register; 2]` behind `Self`.
macro_rules! two_registers {
    ($register:ty) => {
        #[inline(always)]
        fn from_array(values: [i32; LANES]) -> Self {
            // SAFETY: the same size, and all bits are valid in both.
            Self(unsafe { transmute::<[i32; LANES], [$register; 2]>(values) })
        }

        #[inline(always)]
        fn to_array(self) -> [i32; LANES] {
            // SAFETY: the same size, and all bits are valid in both.
            unsafe { transmute::<[$register; 2], [i32; LANES]>(self.0) }
        }

        #[inline(always)]
        fn from_rows(rows: [&[i32; 4]; LANES]) -> [Self; 4] {
            let rows = rows.map(|row| *row);
            // SAFETY: the same size, and all bits are valid in both.
            let [low, high] = unsafe { transmute::<[[i32; 4]; LANES], [[$register; 4]; 2]>(rows) };
            let (low, high) = (transpose(low), transpose(high));
            std::array::from_fn(|word| Self([low[word], high[word]]))
        }

        #[inline(always)]
        fn to_rows(columns: [Self; 4]) -> [[i32; 4]; LANES] {
            let rows = [0, 1].map(|half| transpose(columns.map(|column| column.0[half])));
            // SAFETY: the same size, and all bits are valid in both.
            unsafe { transmute::<[[$register; 4]; 2], [[i32; 4]; LANES]>(rows) }
        }

        #[inline(always)]
        fn accumulate(total: &mut [i32; 4], row: &[i32; 4]) {
            // SAFETY: the same size, and all bits are valid in both.
            unsafe {
                let [a, b] = transmute::<[[i32; 4]; 2], [$register; 2]>([*total, *row]);
                *total = transmute::<$register, [i32; 4]>(accumulate(a, b));
            }
        }
    };
}
pub(super) use two_registers;

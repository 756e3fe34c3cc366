//! The bytes of a packed column: a `u32` count, and then blocks of 64 values.
//!
//! A block is a byte, perhaps a mask, and values. The byte says how many bytes each value keeps, as a
//! signed little-endian number. If it has [`MASKED`], 64 bits follow, lowest first, and only the
//! values whose bits are set: the others repeat the one before, or 0. The last block is filled up with
//! its last value.

/// The most values. A few bytes stand for many, so this bounds what one column of a file can ask for.
pub(super) const MAX_LEN: usize = 1 << 22;
const BLOCK: usize = 64;
const MASKED: u8 = 0x80;
/// A block with more changes is quicker to write whole.
const MOST_CHANGES: u32 = 20;

/// Packs `values` of `size` bytes each, in a buffer that is kept from one call to the next.
pub(super) fn pack<'a>(values: &[u8], size: usize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
    let count = values.len() / size;
    // A whole value is written even where a part of it is kept.
    let room = 4 + count.div_ceil(BLOCK) * (1 + 8 + BLOCK * size) + size;
    buffer.resize(room.max(buffer.len()), 0);
    let (head, blocks) = buffer.split_at_mut(4);
    head.copy_from_slice(&(count as u32).to_le_bytes());
    let len = match size {
        1 => of_i8::pack(values.as_chunks().0, blocks),
        2 => of_i16::pack(values.as_chunks().0, blocks),
        4 => of_i32::pack(values.as_chunks().0, blocks),
        8 => of_i64::pack(values.as_chunks().0, blocks),
        _ => of_i128::pack(values.as_chunks().0, blocks),
    };
    &buffer[..4 + len]
}

/// A bit for each flag, which is 0 or 1.
#[inline]
fn to_bits(flags: &[u8; BLOCK]) -> u64 {
    let eight =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rfold(0, |bits, flags| bits << 8 | eight(flags))
}

macro_rules! packers {
    ($($module:ident: $type:ty;)*) => {$(
        mod $module {
            use super::*;

            const SIZE: usize = size_of::<$type>();
            type Value = [u8; SIZE];

            /// Gives the length written.
            pub(super) fn pack(values: &[Value], output: &mut [u8]) -> usize {
                let (mut len, mut last) = (0, [0; SIZE]);
                let (blocks, rest) = values.as_chunks();
                let filled = rest.last().map(|end| std::array::from_fn(|at| *rest.get(at).unwrap_or(end)));
                for block in blocks.iter().chain(&filled) {
                    len += pack_block(block, last, &mut output[len..]);
                    last = block[BLOCK - 1];
                }
                len
            }

            #[inline]
            fn pack_block(block: &[Value; BLOCK], last: Value, output: &mut [u8]) -> usize {
                let number = <$type>::from_le_bytes;
                let output = &mut output[..1 + 8 + (BLOCK + 1) * SIZE];
                if block.iter().fold(0, |bits, &it| bits | (number(it) ^ number(last))) == 0 {
                    output[..9].copy_from_slice(&[MASKED | 1, 0, 0, 0, 0, 0, 0, 0, 0]);
                    return 9;
                }
                // Each bit is set where a value's differs from the next lower one: above them is only the sign.
                let edges = block.iter().fold(0, |bits, &it| bits | (number(it) ^ number(it) << 1));
                let width = (<$type>::BITS - edges.leading_zeros()).div_ceil(8).max(1).next_power_of_two() as usize;
                let mut differs = [u8::from(block[0] != last); BLOCK];
                for at in 1..BLOCK {
                    differs[at] = u8::from(number(block[at]) != number(block[at - 1]));
                }
                let mut changes = to_bits(&differs);
                if changes.count_ones() > MOST_CHANGES {
                    output[0] = width as u8;
                    match width {
                        _ if width == SIZE => output[1..][..BLOCK * SIZE].copy_from_slice(block.as_flattened()),
                        1 => narrow::<1>(block, &mut output[1..]),
                        2 => narrow::<2>(block, &mut output[1..]),
                        4 => narrow::<4>(block, &mut output[1..]),
                        _ => narrow::<8>(block, &mut output[1..]),
                    }
                    return 1 + BLOCK * width;
                }
                output[0] = MASKED | width as u8;
                output[1..9].copy_from_slice(&changes.to_le_bytes());
                let mut len = 9;
                while changes != 0 {
                    output[len..][..SIZE].copy_from_slice(&block[changes.trailing_zeros() as usize]);
                    (len, changes) = (len + width, changes & (changes - 1));
                }
                len
            }

            #[inline]
            fn narrow<const WIDTH: usize>(block: &[Value; BLOCK], output: &mut [u8]) {
                for (kept, &value) in output[..BLOCK * WIDTH].as_chunks_mut::<WIDTH>().0.iter_mut().zip(block) {
                    let wide = <$type>::from_le_bytes(value) as i64;
                    kept.copy_from_slice(&wide.to_le_bytes()[..WIDTH]);
                }
            }
        }
    )*};
}

packers! {
    of_i8: i8;
    of_i16: i16;
    of_i32: i32;
    of_i64: i64;
    of_i128: i128;
}

/// The values again. A block takes at least 9 bytes, which bounds what any bytes can ask for.
pub(crate) fn unpack(packed: &[u8], size: usize) -> Option<Vec<u8>> {
    let (count, mut rest) = packed.split_first_chunk()?;
    let (count, mut values, mut last) = (u32::from_le_bytes(*count) as usize, Vec::new(), [0; 16]);
    if count > MAX_LEN {
        return None;
    }
    for _ in 0..count.div_ceil(BLOCK) {
        let head = *rest.split_off_first()?;
        let width = Some(usize::from(head & !MASKED)).filter(|it| (1..=size).contains(it))?;
        let changes = match head & MASKED {
            0 => u64::MAX,
            _ => u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?),
        };
        for at in 0..BLOCK {
            if changes >> at & 1 == 1 {
                let kept = rest.split_off(..width)?;
                last = [(kept[width - 1] as i8 >> 7) as u8; 16];
                last[..width].copy_from_slice(kept);
            }
            values.extend_from_slice(&last[..size]);
        }
    }
    values.truncate(count * size);
    rest.is_empty().then_some(values)
}

//! Columns that a snapshot packs.

use std::fmt::Debug;

use lockstride_math::{Fx, Rng, Vec2};
use lockstride_state::{Column, Element, Id, Listing, Packed, diff, snapshot};

use crate::{damaged, reread};

fn packed<T>(values: impl IntoIterator<Item = T>) -> Packed<T> {
    Column::from_iter(values).into()
}

fn assert_round_trips<T: Element + PartialEq + Debug>(value_of: impl Fn(i64) -> T) {
    let mut rng = Rng::new(1);
    for len in [0, 1, 63, 64, 65, 200, 1000] {
        for (bits, one_in) in
            [1, 7, 8, 9, 16, 17, 32, 33, 63].into_iter().zip([1, 2, 9, 200].into_iter().cycle())
        {
            let mut last = 0;
            let column = packed((0..len).map(|_| {
                if rng.odds(1, one_in) {
                    last = rng.next_u64() as i64 >> (64 - bits);
                }
                value_of(last)
            }));
            assert_eq!(reread::<Packed<T>>(&column).unwrap(), column);
            assert!(Listing::of(&column).unwrap() == Listing::of(&*column).unwrap());
        }
    }
}

#[test]
fn every_type_and_width_reads_back_and_is_listed_as_a_plain_column() {
    assert_round_trips(|it| it & 1 == 1);
    assert_round_trips(|it| it as u8);
    assert_round_trips(|it| it as i16);
    assert_round_trips(|it| it as u32);
    assert_round_trips(|it| it as u64);
    assert_round_trips(Fx::from_raw);
    assert_round_trips(|it| Id::<()>::from_bits(it as u64));
    assert_round_trips(|it| Vec2::new(Fx::from_raw(it), Fx::from_raw(it >> 9)));
}

#[test]
fn its_stored_bytes_never_change() {
    let column = packed((0..70).map(|at| if at < 64 { at - 3 } else { 300 + at / 68 }));
    let first = (0..64).map(|at: i32| (at - 3) as u8);
    let last = [0x82, 0x11, 0, 0, 0, 0, 0, 0, 0, 44, 1, 45, 1];
    let expected: Vec<_> = [82, 70, 0, 0, 0, 1].into_iter().chain(first).chain(last).collect();
    assert_eq!(snapshot::to_vec::<Packed<i32>>(&column).unwrap(), expected);
}

#[test]
fn a_difference_is_named_by_its_index() {
    let (before, mut after) = (packed([7_u32; 500]), packed([7_u32; 500]));
    after[317] = 8;
    let found = diff(&Listing::of(&before).unwrap(), &Listing::of(&after).unwrap(), 9);
    assert!(found.iter().map(|it| it.path()).eq(["[317]"]));
}

#[test]
fn damaged_bytes_are_refused_or_give_a_bounded_column() {
    let bytes = snapshot::to_vec(&packed((0..300_i64).map(|it| it / 7 * it.min(130)))).unwrap();
    let read: Vec<_> = damaged(&bytes, 3000).map(|it| snapshot::read::<Packed<i64>>(&it)).collect();
    assert!(read.iter().flatten().all(|column| column.len() < 8 * bytes.len()));
    assert!(read.iter().any(Result::is_ok) && read.iter().any(Result::is_err));
    assert!(snapshot::read::<Packed<u64>>(&[4, 0xff, 0xff, 0xff, 0xff]).is_err());
}

#[test]
fn one_that_is_too_long_is_neither_written_nor_read() {
    let count = (1 << 22) + 64;
    let error = snapshot::to_vec(&packed(vec![0_u8; count])).unwrap_err();
    assert!(error.to_string().contains("over 4,194,304 values"), "{error}");
    let blocks = [0x81, 0, 0, 0, 0, 0, 0, 0, 0].repeat(count / 64);
    let bytes = Column::from([&(count as u32).to_le_bytes()[..], &blocks].concat());
    assert!(reread::<Packed<u64>>(&bytes).unwrap_err().to_string().contains("too long"));
}

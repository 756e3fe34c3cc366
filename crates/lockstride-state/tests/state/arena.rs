//! Ids, arenas and columns.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;

use lockstride_math::{Angle, Fx, GameTime, Rng, Vec2};
use lockstride_state::{Arena, Column, Element, Id, Ids, Listing, diff, snapshot};

use crate::reread;

#[test]
fn an_arena_behaves_as_a_map_whose_keys_never_repeat() {
    let mut rng = Rng::new(1);
    let (mut arena, mut model, mut given) = (Arena::new(), BTreeMap::new(), Vec::new());
    let mut most = 0;
    for value in 0..3000 {
        match (rng.range(0..40), rng.choose(&given[given.len().saturating_sub(60)..])) {
            (0, _) => {
                arena.retain(|_, value| *value % 3 != 0);
                model.retain(|_, value| *value % 3 != 0);
            }
            (..20, Some(id)) => assert_eq!(arena.remove(*id), model.remove(id)),
            _ => {
                given.push(arena.insert(value));
                model.insert(given[given.len() - 1], value);
            }
        }
        most = most.max(model.len());
        assert_eq!(arena.len(), model.len());
    }
    assert!(arena.iter().eq(model.iter().map(|(id, value)| (*id, value))));
    assert!((&mut arena).into_iter().rev().eq(model.iter_mut().rev().map(|(id, it)| (*id, it))));
    assert!(given.iter().all(|id| arena.get(*id) == model.get(id)));
    assert_eq!(BTreeSet::from_iter(&given).len(), given.len());
    assert_eq!(arena.as_ref().slot_count(), most, "freed slots are reused first");
}

#[test]
fn delete_snapshot_restore_create_gives_the_same_ids() {
    let mut rng = Rng::new(2);
    let (mut original, mut restored) = (Arena::new(), Arena::new());
    for _ in 0..1000 {
        if let Some(id) = original.id_at(rng.range(0..12)) {
            original.remove(id);
            restored.remove(id);
        }
        restored = reread(&restored).unwrap();
        if rng.odds(1, 2) {
            assert_eq!(restored.insert(0u8), original.insert(0u8));
        }
    }
    assert_eq!(restored, original);
}

#[test]
fn made_up_ids_name_nothing() {
    let mut arena = Arena::from_iter([1, 2]);
    let (dead, live) = (arena.id_at(0).unwrap(), arena.id_at(1).unwrap());
    arena.remove(dead);
    for id in [dead, Id::NONE, Id::new(0, 0), Id::new(1, 2), Id::new(2, 1), Id::from_bits(u64::MAX)]
    {
        assert_eq!(arena.remove(id), None);
        assert_eq!(arena.get_pair_mut(live, id), None);
    }
    assert_eq!(arena.get_pair_mut(live, live), None);
    let other = arena.insert(3);
    assert_eq!(arena.get_pair_mut(live, other), Some((&mut 2, &mut 3)));
}

fn stored_ids(slots: &[u32], generation: u32, free: [&[u32]; 2]) -> impl serde::Serialize {
    let column = |values: &[u32]| Column::from(values.to_vec());
    (column(slots), generation, free.map(column))
}

#[test]
fn a_snapshot_that_contradicts_itself_is_refused() {
    assert_eq!(reread::<Ids<()>>(&stored_ids(&[1, 0], 1, [&[], &[1]])).unwrap().len(), 1);
    let cases = [
        (stored_ids(&[1, 0], 1, [&[], &[]]), "free list"),
        (stored_ids(&[1, 0], 1, [&[0], &[]]), "free list"),
        (stored_ids(&[1, 0], 1, [&[9], &[]]), "free list"),
        (stored_ids(&[0, 0], 1, [&[1], &[1]]), "free list"),
        (stored_ids(&[2], 1, [&[], &[]]), "newer"),
        (stored_ids(&[], 0, [&[], &[]]), "newer"),
    ];
    for (stored, cause) in cases {
        assert!(reread::<Ids<()>>(&stored).unwrap_err().to_string().contains(cause));
    }
    for values in [vec![], vec![None], vec![Some(1u8), None]] {
        let error = reread::<Arena<u8>>(&(stored_ids(&[1], 1, [&[], &[]]), values)).unwrap_err();
        assert!(error.to_string().contains("don't match its ids"), "{error}");
    }
}

#[test]
fn slots_are_retired_once_generations_run_out() {
    let mut ids: Ids<()> = reread(&stored_ids(&[], u32::MAX, [&[], &[]])).unwrap();
    let first = ids.insert();
    ids.remove(first);
    assert_eq!((ids.insert().index(), ids.contains(first), ids.len()), (1, false, 1));
}

/// A column must come back whole, and show its values as they show outside a column.
#[track_caller]
fn check_column<T: Element + Debug + PartialEq>(a: T, b: T) {
    let column = Column::from(vec![a, b]);
    assert_eq!(snapshot::to_vec(&column).unwrap().len(), 1 + 2 * size_of::<T>());
    assert_eq!(reread::<Column<T>>(&column).unwrap(), column);
    let json = serde_json::to_string(&column).unwrap();
    assert_eq!(serde_json::from_str::<Vec<T>>(&json).unwrap(), [a, b]);
    assert_eq!(serde_json::from_str::<Column<T>>(&json).unwrap(), column);

    let plain = [vec![a, b], vec![b, b, a]];
    let bulk = plain.clone().map(|values| Listing::of(&Column::from(values)).unwrap());
    let plain = plain.map(|values| Listing::of(&values).unwrap());
    assert_eq!(diff(&bulk[0], &bulk[1], 9), diff(&plain[0], &plain[1], 9));
}

#[test]
fn columns_hold_every_kind_of_element() {
    check_column(false, true);
    check_column(1, u8::MAX);
    check_column(1, u16::MAX);
    check_column(1, u32::MAX);
    check_column(1, u64::MAX);
    check_column(1, i8::MIN);
    check_column(1, i16::MIN);
    check_column(1, i32::MIN);
    check_column(1, i64::MIN);
    check_column(Fx::HALF, Fx::MIN);
    check_column(Vec2::X, -Vec2::Y);
    check_column(Angle::QUARTER_TURN, Angle::HALF_TURN);
    check_column(GameTime::from_secs(1), GameTime::MAX);
    check_column(Id::<()>::new(1, 2), Id::NONE);
}

#[test]
fn a_column_refuses_bytes_that_are_no_values() {
    assert!(reread::<Column<u32>>(&Column::from(vec![0u8; 7])).is_err());
    assert!(reread::<Column<bool>>(&Column::from(vec![2u8])).is_err());
    assert!(reread::<Column<Fx>>(&Column::from(vec![i64::MIN])).is_err());
    assert!(reread::<Column<Vec2>>(&Column::from(vec![0, i64::MIN])).is_err());
}

#[test]
fn clone_from_keeps_the_allocation() {
    let (mut column, source) = (Column::from(vec![0; 100]), Column::from(vec![7; 50]));
    let before = column.as_ptr();
    column.clone_from(&source);
    assert_eq!((column.as_ptr(), &column), (before, &source));

    let (mut arena, mut source) = (Arena::from_iter(0..100), Arena::from_iter(0..50));
    source.retain(|_, value| *value < 40);
    source.insert(1);
    let first = |arena: &Arena<i32>| arena.values().next().map(std::ptr::from_ref);
    let before = first(&arena);
    arena.clone_from(&source);
    assert_eq!((first(&arena), &arena), (before, &source));
}

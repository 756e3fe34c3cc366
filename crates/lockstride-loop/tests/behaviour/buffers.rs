//! Double buffers, for a whole world and for single fields.

use lockstride_loop::{Buffered, DoubleBuffer, Flipper};
use proptest::prelude::*;

use crate::seeded;

#[test]
fn writes_show_only_after_the_swap() {
    let mut world = DoubleBuffer::new(1);
    *world.split_stale().1 = 2;
    assert_eq!(world.current(), &1);
    world.swap();
    assert_eq!((world.previous(), world.current()), (&1, &2));
}

#[test]
fn a_swap_moves_nothing() {
    let mut world = DoubleBuffer::new([0_u8; 4096]);
    let (current, next) = world.split_stale();
    let (current, next) = (current.as_ptr(), next.as_ptr());
    world.swap();
    assert_eq!((world.previous().as_ptr(), world.current().as_ptr()), (current, next));
}

#[test]
fn the_back_buffer_is_stale_unless_copied_forward() {
    let mut world = DoubleBuffer::new([0, 0]);
    world.split_copied().1[0] = 1;
    world.swap();
    assert_eq!(world.clone().split_stale().1, &[0, 0]);

    world.split_copied().1[1] = 2;
    assert_eq!(world.split_copied().1, &[1, 2], "a second split keeps the first one's writes");
}

#[test]
fn neither_a_stale_nor_a_half_written_state_can_be_read() {
    let mut world = DoubleBuffer::new(1);
    *world.split_stale().1 = 2;
    assert_eq!(world.previous(), &1);
    world.swap();
    world.swap();
    assert_eq!(world.current(), &2);

    world.reset(9);
    assert_eq!((world.previous(), world.current()), (&9, &9));
}

#[test]
fn buffered_fields_make_the_order_of_updates_irrelevant() {
    for order in [[0, 1, 2], [2, 1, 0], [1, 2, 0]] {
        let mut flipper = Flipper::new();
        let mut has_ball = [true, false, false].map(Buffered::new);
        for player in order {
            let passed = *has_ball[(player + 2) % 3].get(&flipper);
            has_ball[player].set(&flipper, passed);
        }
        flipper.flip();
        assert_eq!(has_ball.map(|field| *field.get(&flipper)), [false, true, false]);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn buffered_fields_act_as_if_every_flip_copied_them_all_also_across_snapshots(
        actions in proptest::collection::vec((0..4_u8, 0..3_usize, 0..100_u32), 0..100),
    ) {
        let (mut flipper, mut fields) = (Flipper::new(), [0; 3].map(Buffered::new));
        let (mut current, mut next) = ([0; 3], [0; 3]);
        for (action, field, value) in actions {
            match action {
                0 => {
                    flipper.flip();
                    current = next;
                }
                1 => {
                    fields[field].set(&flipper, value);
                    next[field] = value;
                }
                2 => {
                    *fields[field].next_mut(&flipper) += value;
                    next[field] += value;
                }
                _ => {
                    let snapshot = postcard::to_allocvec(&(&flipper, &fields)).unwrap();
                    (flipper, fields) = postcard::from_bytes(&snapshot).unwrap();
                }
            }
            prop_assert_eq!(fields.each_ref().map(|field| *field.get(&flipper)), current);
        }
    }
}

#[test]
fn the_stored_layout_of_a_buffered_field_is_pinned() {
    let (mut flipper, mut field) = (Flipper::new(), Buffered::new(7_u8));
    flipper.flip();
    field.set(&flipper, 9);
    assert_eq!(postcard::to_allocvec(&(flipper, field)).unwrap(), [1, 7, 9, 2]);
}

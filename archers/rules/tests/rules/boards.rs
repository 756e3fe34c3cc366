//! Maps with starts and pieces of their own.

use archers_rules::{Board, Kind, Setup};
use lockstride::world::map::Map;
use lockstride::{Seat, Session, fx};

use crate::field::{EAST, Field, WEST, at};

/// Two rooms with a door between them.
fn board() -> Board {
    let pieces = vec![
        (WEST, Kind::Keep, at(10, 10)),
        (EAST, Kind::Keep, at(54, 22)),
        (WEST, Kind::Tower, at(21, 11)),
        (WEST, Kind::Wall, at(21, 11)),
        (WEST, Kind::Wall, at(21, 13)),
        (WEST, Kind::Wall, at(31, 1)),
        (EAST, Kind::Knight, at(40, 4)),
    ];
    Board { map: Map::from_fn(64, 32, |x, y| x != 31 || y == 16).unwrap(), pieces }
}

#[test]
fn keeps_stand_at_the_starts_with_their_armies_and_pieces() {
    let field = Field::new(Setup::on(board(), 401));
    assert_eq!([WEST, EAST].map(|seat| field.side(seat).site()), [at(10, 10), at(54, 22)]);
    assert_eq!([WEST, EAST].map(|seat| field.side(seat).soldiers()), [201, 201]);
    assert!(field.battle().units().all(|unit| (unit.at.x < fx!(31)) == (unit.seat == WEST)));
    assert_eq!([Kind::Tower, Kind::Wall].map(|kind| field.all(WEST, kind).len()), [1, 1]);
    let alone = Field::of(Session::builder().seats(1), Setup::on(board(), 0));
    assert_eq!(alone.battle().soldiers(), 0);
}

#[test]
fn a_board_with_more_towers_than_a_seat_may_have_is_refused() {
    let mut board = board();
    board.pieces.extend((0..32).map(|it| (WEST, Kind::Tower, at(1 + it % 8 * 2, 21 + it / 8 * 2))));
    assert!(Setup::on(board, 0).check(2).unwrap_err().to_string().contains("32 towers"));
}

#[test]
fn a_board_that_does_not_suit_the_match_is_refused_with_the_cause() {
    let error = |piece: Option<_>, soldiers, seats| {
        let mut board = board();
        board.pieces.extend(piece);
        Setup::on(board, soldiers).check(seats).unwrap_err().to_string()
    };
    let third = |site| Some((Seat::new(2), Kind::Keep, site));
    assert!(error(None, 0, 3).contains("no start for seat 2"));
    assert!(error(third(at(30, 8)), 0, 3).contains("at 30,8, needs 6 x 6 open cells"));
    assert!(error(third(at(12, 12)), 0, 3).contains("seat 2, at 12,12"));
    assert!(error(third(at(-1, 8)), 0, 2).contains("off the map"));
    assert!(error(None, 2000, 2).contains("1000 units a side don't fit"));
}

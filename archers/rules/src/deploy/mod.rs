//! Setting out keeps and armies on any map.
//!
//! The battlefield is the roomiest part of the map's largest region. It is cut like a cake into
//! wedges of equal area. Each army lines up a little behind its wedge's borders, with its keep at the rear.

mod ground;

use std::cmp::Reverse;
use std::collections::VecDeque;

use lockstride::world::Visibility;
use lockstride::world::map::Map;
use lockstride::{Fx, Rng, Seat, SetupError, Vec2, fx};

use self::ground::{Cell, Grid, distance_squared, neighbours};
use crate::kind::team_of;
use crate::{Battle, Kind, Setup, Side, keeps};

/// The cells that a keep takes from its army's ground.
const KEEP_CELLS: usize = (2 * keeps::HALF_SIDE as usize).pow(2);
/// The battlefield has this many cells for each soldier, and at least so many for each seat.
const CELLS_PER_SOLDIER: usize = 4;
const CELLS_PER_SEAT: usize = 8000;
/// Armies start this many cells behind the borders, where they have the room.
const NO_MANS_LAND: u16 = 12;
/// Soldiers in one square of this many cells get neighbouring ids, which keeps orders short.
const COMPANY_SIDE: i16 = 16;
/// A deep army stands in several lines, each about this many cells deep.
const LINE_DEPTH: usize = 12;
/// The kinds from the front of a line to its rear, in hundredths.
const RANKS: [(Kind, usize); 3] = [(Kind::Pikeman, 35), (Kind::Archer, 50), (Kind::Knight, 15)];
/// They may all stand on one spot, where each looks at every other.
const MAX_PLACED: usize = 5000;
const FOG_SQUARE: u8 = 2;
const STARTING_GOLD: Fx = fx!(200);

impl Setup {
    /// Says why a match of so many seats can't start from this, without starting it.
    pub fn check(&self, seats: u8) -> Result<(), SetupError> {
        survey(self, seats).map(drop)
    }
}

/// What holds for any map and seats, and is quick to check.
pub(crate) fn check_limits(setup: &Setup) -> Result<(), SetupError> {
    let counts = [
        (setup.soldiers as usize, "in the armies", Setup::MAX_SOLDIERS as usize),
        (setup.placed.len(), "placed by hand", MAX_PLACED),
    ];
    match counts.into_iter().find(|(count, _, most)| count > most) {
        Some((count, how, most)) => {
            Err(SetupError::new(format!("{count} soldiers are {how}, and the limit is {most}")))
        }
        None => Ok(()),
    }
}

/// Checks a setup, and gives the region to fight in.
fn survey(setup: &Setup, seats: u8) -> Result<Vec<Cell>, SetupError> {
    let refuse = |reason: String| Err(SetupError::new(reason));
    let wanted = u64::from(setup.soldiers) + setup.placed.len() as u64;
    if seats == 0 {
        return refuse("a battle needs a player".into());
    }
    if let Some((seat, kind, _)) =
        setup.placed.iter().find(|(seat, kind, _)| seat.number() >= seats || !kind.is_soldier())
    {
        return refuse(format!("can't place a {kind:?} for {seat} in a match of {seats} players"));
    }
    let region = ground::largest_region(&setup.map);
    let Some(each) = (region.len() / usize::from(seats)).checked_sub(KEEP_CELLS) else {
        let cells = region.len();
        return refuse(format!(
            "the map has no room for {seats} players: its largest open area has {cells} cells, and each keep needs {KEEP_CELLS}"
        ));
    };
    let most = (each as u64 * u64::from(seats)).min(Setup::MAX_SOLDIERS.into());
    if wanted > most {
        return refuse(format!(
            "{wanted} units don't fit: this map has room for {most} with {seats} players"
        ));
    }
    check_limits(setup).map(|()| region)
}

pub(crate) fn deploy(
    battle: &mut Battle,
    setup: &Setup,
    seats: u8,
    rng: &mut Rng,
) -> Result<(), SetupError> {
    let (map, count, soldiers) = (&setup.map, usize::from(seats), setup.soldiers as usize);
    let region = survey(setup, seats)?;
    let size = (soldiers * CELLS_PER_SOLDIER).max(count * CELLS_PER_SEAT).min(region.len());
    let mut field = ground::battlefield(map, &region, size - size % count);
    let middle = centroid(&field);
    field.sort_by_cached_key(|&cell| bearing(middle, cell));
    let wedges: Vec<_> = field.chunks(field.len() / count).collect();
    let mut depths = depths(map, &wedges);

    for (seat, wedge) in (0..seats).map(Seat::new).zip(wedges) {
        found_keep(battle, seat, wedge, middle, &mut depths);
        let army = soldiers / count + usize::from(seat.index() < soldiers % count);
        for (cell, kind) in line_up(battle, wedge, army, middle, &mut depths) {
            let play = Fx::HALF - kind.traits().radius;
            let [x, y] = [(); 2].map(|()| Fx::HALF + rng.range(-play..=play));
            battle.spawn(seat, kind, corner(cell) + Vec2::new(x, y));
        }
    }
    for &(seat, kind, at) in &setup.placed {
        battle.spawn(seat, kind, at);
    }
    for seat in battle.seats().filter(|_| setup.has_fog) {
        let mut fog = Visibility::new(&battle.world, team_of(seat), FOG_SQUARE);
        fog.update(&battle.world);
        battle.sides[seat.index()].fog = Some(fog);
    }
    Ok(())
}

fn corner([x, y]: Cell) -> Vec2 {
    Vec2::from_ints(x.into(), y.into())
}

fn centroid(cells: &[Cell]) -> Cell {
    let sum = |axis: usize| cells.iter().map(|cell| i64::from(cell[axis])).sum::<i64>();
    [0, 1].map(|axis| (sum(axis) / cells.len() as i64) as i16)
}

/// From the bottom of the map round by its left, so that the first of two seats has the left half.
fn bearing(middle: Cell, cell: Cell) -> u32 {
    (corner(middle) - corner(cell)).perp().angle().raw().cast_unsigned()
}

/// Each cell's steps to the nearest border with another wedge.
fn depths(map: &Map, wedges: &[&[Cell]]) -> Grid<u16> {
    let mut owners = Grid::new(map, None);
    for (owner, wedge) in (0_u8..).zip(wedges) {
        wedge.iter().for_each(|&cell| *owners.at(cell) = Some(owner));
    }
    let (mut depths, mut queue) = (Grid::new(map, u16::MAX), VecDeque::new());
    for &cell in wedges.iter().copied().flatten() {
        let own = *owners.at(cell);
        if neighbours(map, cell).any(|next| owners.at(next).is_some_and(|it| Some(it) != own)) {
            *depths.at(cell) = 0;
            queue.push_back(cell);
        }
    }
    while let Some(cell) = queue.pop_front() {
        let depth = depths.at(cell).saturating_add(1);
        for next in neighbours(map, cell) {
            if owners.at(next).is_some() && depth < *depths.at(next) {
                *depths.at(next) = depth;
                queue.push_back(next);
            }
        }
    }
    depths
}

/// Builds the keep far behind the front. With no room to walk round one, it blocks no cells.
fn found_keep(
    battle: &mut Battle,
    seat: Seat,
    wedge: &[Cell],
    middle: Cell,
    depths: &mut Grid<u16>,
) {
    let terrain = battle.world.terrain();
    let has_room = |[x, y]: Cell, margin: i32| {
        let (x, y, half) = (i32::from(x), i32::from(y), keeps::HALF_SIDE + margin);
        (y - half..y + half).all(|y| (x - half..x + half).all(|x| !terrain.is_wall(x, y)))
    };
    let mut cells: Vec<_> = wedge.iter().map(|&cell| (Reverse(*depths.at(cell)), cell)).collect();
    cells.sort_unstable();
    // Within its own wedge, so that it takes no other army's ground.
    let inner =
        cells.iter().take_while(|(depth, _)| i32::from(depth.0) >= 2 * keeps::HALF_SIDE + 2);
    let roomy =
        [6, 1].into_iter().find_map(|margin| inner.clone().find(|it| has_room(it.1, margin)));
    let (site, gate) = match roomy {
        Some(&(_, cell)) => {
            let (site, way) = (corner(cell), corner(middle) - corner(cell));
            let out = Fx::from_int(keeps::HALF_SIDE) + Fx::HALF;
            let signed = |it: Fx| if it < Fx::ZERO { -out } else { out };
            battle.world.block(keeps::cells(site));
            (site, site + Vec2::new(signed(way.x), signed(way.y)))
        }
        None => {
            let site = corner(cells[0].1) + Vec2::splat(Fx::HALF);
            (site, site)
        }
    };
    battle.sides.push(Side { gold: STARTING_GOLD, ..Side::new(site, gate) });
    battle.spawn(seat, Kind::Keep, site);
}

/// A cell and a kind for each soldier of an army, company by company.
fn line_up(
    battle: &Battle,
    wedge: &[Cell],
    army: usize,
    middle: Cell,
    depths: &mut Grid<u16>,
) -> Vec<(Cell, Kind)> {
    let is_open = |&[x, y]: &Cell| !battle.world.terrain().is_wall(x.into(), y.into());
    let mut cells: Vec<_> = wedge.iter().copied().filter(is_open).collect();
    cells.sort_by_cached_key(|&cell| {
        let depth = *depths.at(cell);
        let remoteness = 4 * i32::from(depth) + distance_squared(cell, middle).isqrt();
        (NO_MANS_LAND.saturating_sub(depth), remoteness)
    });
    cells.truncate(army);
    cells.sort_by_key(|&cell| *depths.at(cell));
    let mut depth = |cell: Option<&Cell>| cell.map_or(0, |&cell| usize::from(*depths.at(cell)));
    let lines = 1 + (depth(cells.get(army / 2)) - depth(cells.first())) * 2 / LINE_DEPTH;
    let line = RANKS
        .iter()
        .flat_map(|&(kind, share)| std::iter::repeat_n(kind, (army * share).div_ceil(100 * lines)));
    let kinds = line.cycle();
    let mut soldiers: Vec<_> = cells.into_iter().zip(kinds).collect();
    soldiers.sort_unstable_by_key(|&([x, y], _)| (y / COMPANY_SIDE, x / COMPANY_SIDE, y, x));
    soldiers
}

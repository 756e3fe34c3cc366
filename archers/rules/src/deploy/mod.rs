//! Setting out keeps and armies on any map.
//!
//! The battlefield is the roomiest part of the map's largest region. It is cut like a cake into
//! wedges of equal area. Each army lines up a little behind its wedge's borders, with its keep at the rear.
//! A map with starts of its own has [camps] instead.

mod camps;
mod ground;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use lockstride::world::map::Map;
use lockstride::world::nav::Terrain;
use lockstride::world::{ClassId, Visibility};
use lockstride::{Fx, Rng, Seat, SetupError, Vec2, fx};

use self::camps::Camp;
use self::ground::{Cell, Grid, distance_squared, neighbours};
use crate::kind::team_of;
use crate::walls::{MAX_BLOCKS, MAX_TOWERS};
use crate::{Battle, Board, Ground, Kind, Setup, Side, keeps, walls};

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
        (setup.soldiers as usize, "soldiers are in the armies", Setup::MAX_SOLDIERS as usize),
        (setup.placed.len(), "soldiers are placed by hand", MAX_PLACED),
        (setup.pieces.len(), "pieces are on the map", Board::MAX_PIECES),
    ];
    match counts.into_iter().find(|(count, _, most)| count > most) {
        Some((count, how, most)) => {
            Err(SetupError::new(format!("{count} {how}, and the limit is {most}")))
        }
        None => check_pieces(setup),
    }
}

fn check_pieces(Setup { map, pieces, .. }: &Setup) -> Result<(), SetupError> {
    let far = Vec2::from_ints(map.width() as i32, map.height() as i32) - Vec2::splat(Fx::EPSILON);
    let mut built = BTreeMap::<Seat, [BTreeSet<[i32; 4]>; 2]>::new();
    for &(seat, kind, at) in pieces.iter() {
        if at != at.clamp(Vec2::ZERO, far) {
            return Err(SetupError::new(format!("a {kind:?} of {seat} is off the map")));
        }
        if kind == Kind::Champion {
            return Err(SetupError::new(format!(
                "{seat}'s champion can't be placed: he is called"
            )));
        }
        let [blocks, towers] = built.entry(seat).or_default();
        blocks.extend(kind.is_block().then(|| walls::cells(at)));
        towers.extend((kind == Kind::Tower).then(|| walls::cells(at)));
        if blocks.len() > MAX_BLOCKS as usize || towers.len() > MAX_TOWERS {
            return Err(SetupError::new(format!(
                "{seat} has more than {MAX_BLOCKS} blocks, or {MAX_TOWERS} towers"
            )));
        }
    }
    Ok(())
}

/// Where a match is set out.
enum Field {
    /// The largest open area, to be shared out.
    Region(Vec<Cell>),
    /// By seat, and the cell that they all face.
    Camps(Vec<Camp>, Cell),
}

/// Checks a setup, and gives the cells that soldiers can stand on, and where to set them out.
fn survey(setup: &Setup, seats: u8) -> Result<(Map, Field), SetupError> {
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
    if !setup.pieces.is_empty() {
        check_limits(setup)?;
    }
    let footing = footing(setup, seats)?;
    if let Some(starts) = starts(setup, seats)? {
        let middle = centroid(&starts);
        let armies: Vec<_> = (0..seats)
            .map(|seat| (starts[usize::from(seat)], army_of(setup, Seat::new(seat), seats)))
            .collect();
        return camps::pitch(&footing, &armies, middle)
            .map(|camps| (footing, Field::Camps(camps, middle)));
    }
    let region = ground::largest_region(&footing);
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
    check_limits(setup).map(|()| (footing, Field::Region(region)))
}

/// The map with its cliffs, and the walls and towers that stand on it, as walls.
fn footing(setup: &Setup, seats: u8) -> Result<Map, SetupError> {
    let (map, class) = (&setup.map, Ground::class_on(&setup.map));
    if class.is_none() && setup.pieces.is_empty() {
        return Ok(map.clone());
    }
    let mut terrain = Terrain::new(map);
    for (_, _, at) in pieces(setup, seats).filter(|it| matches!(it.1, Kind::Wall | Kind::Tower)) {
        terrain.block(walls::cells(at));
    }
    let terrain = class.map(|class| terrain.for_class(&class)).unwrap_or(terrain);
    Ok(Map::from_fn(map.width(), map.height(), |x, y| !terrain.is_wall(x as i32, y as i32))?)
}

/// By seat, if the map has any.
fn starts(setup: &Setup, seats: u8) -> Result<Option<Vec<Cell>>, SetupError> {
    let keeps = || setup.pieces.iter().filter(|piece| piece.1 == Kind::Keep);
    let start = |seat: Seat| match keeps().find(|keep| keep.0 == seat) {
        Some((_, _, at)) => Ok([at.x, at.y].map(|it| it.round().to_int() as i16)),
        None => Err(SetupError::new(format!(
            "the map has no start for {seat}, so not for {seats} players"
        ))),
    };
    keeps().next().map(|_| (0..seats).map(Seat::new).map(start).collect()).transpose()
}

fn pieces(setup: &Setup, seats: u8) -> impl Iterator<Item = (Seat, Kind, Vec2)> {
    setup.pieces.iter().copied().filter(move |piece| piece.0.number() < seats)
}

fn army_of(setup: &Setup, seat: Seat, seats: u8) -> usize {
    let (soldiers, count) = (setup.soldiers as usize, usize::from(seats));
    soldiers / count + usize::from(seat.index() < soldiers % count)
}

pub(crate) fn deploy(
    battle: &mut Battle,
    setup: &Setup,
    seats: u8,
    rng: &mut Rng,
) -> Result<(), SetupError> {
    match survey(setup, seats)? {
        (footing, Field::Region(region)) => share_out(battle, setup, seats, &footing, &region, rng),
        (_, Field::Camps(camps, middle)) => {
            for (seat, Camp { site, cells }) in (0..seats).map(Seat::new).zip(camps) {
                found_keep(battle, seat, site, Some(middle));
                let depth = |cell| distance_squared(cell, middle).isqrt() as u16;
                muster(battle, seat, rank(cells, depth), rng);
            }
        }
    }
    // Walls first, as a gate or a tower takes the place of one.
    let mut blocks: Vec<_> = pieces(setup, seats).filter(|piece| piece.1.is_block()).collect();
    blocks.sort_by_key(|piece| piece.1 != Kind::Wall);
    for (seat, kind, at) in blocks {
        battle.wall_blocks(at, at).for_each(|centre| battle.raise(seat, kind, centre));
    }
    let soldiers = pieces(setup, seats).filter(|piece| piece.1.is_soldier());
    for (seat, kind, at) in soldiers.chain(setup.placed.iter().copied()) {
        battle.spawn(seat, kind, at);
    }
    for seat in battle.seats().filter(|_| setup.has_fog) {
        let fog = Visibility::new(&battle.world, team_of(seat), FOG_SQUARE);
        let mut fog = if battle.class == ClassId::DEFAULT { fog } else { fog.blocked_by_terrain() };
        fog.update(&battle.world);
        battle.sides[seat.index()].fog = Some(fog);
    }
    Ok(())
}

fn share_out(
    battle: &mut Battle,
    setup: &Setup,
    seats: u8,
    map: &Map,
    region: &[Cell],
    rng: &mut Rng,
) {
    let (count, soldiers) = (usize::from(seats), setup.soldiers as usize);
    let size = (soldiers * CELLS_PER_SOLDIER).max(count * CELLS_PER_SEAT).min(region.len());
    let mut field = ground::battlefield(map, region, size - size % count);
    let middle = centroid(&field);
    field.sort_by_cached_key(|&cell| bearing(middle, cell));
    let wedges: Vec<_> = field.chunks(field.len() / count).collect();
    let mut depths = depths(map, &wedges);

    for (seat, wedge) in (0..seats).map(Seat::new).zip(wedges) {
        let (site, has_room) = keep_site(battle, map, wedge, &mut depths);
        found_keep(battle, seat, site, has_room.then_some(middle));
        let cells = line_up(battle, wedge, army_of(setup, seat, seats), middle, &mut depths);
        muster(battle, seat, rank(cells, |cell| *depths.at(cell)), rng);
    }
}

fn muster(battle: &mut Battle, seat: Seat, army: Vec<(Cell, Kind)>, rng: &mut Rng) {
    for (cell, kind) in army {
        let play = Fx::HALF - kind.traits().radius;
        let [x, y] = [(); 2].map(|()| Fx::HALF + rng.range(-play..=play));
        battle.spawn(seat, kind, corner(cell) + Vec2::new(x, y));
    }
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

/// A spot far behind the front, and whether there is room to walk round a keep there.
fn keep_site(battle: &Battle, map: &Map, wedge: &[Cell], depths: &mut Grid<u16>) -> (Cell, bool) {
    let terrain = battle.world.terrain();
    let has_room = |[x, y]: Cell, margin: i32| {
        let (x, y, half) = (i32::from(x), i32::from(y), keeps::HALF_SIDE + margin);
        (y - half..y + half)
            .all(|y| (x - half..x + half).all(|x| map.is_open(x, y) && !terrain.is_wall(x, y)))
    };
    let mut cells: Vec<_> = wedge.iter().map(|&cell| (Reverse(*depths.at(cell)), cell)).collect();
    cells.sort_unstable();
    // Within its own wedge, so that it takes no other army's ground.
    let inner =
        cells.iter().take_while(|(depth, _)| i32::from(depth.0) >= 2 * keeps::HALF_SIDE + 2);
    let roomy =
        [6, 1].into_iter().find_map(|margin| inner.clone().find(|it| has_room(it.1, margin)));
    roomy.map_or((cells[0].1, false), |&(_, cell)| (cell, true))
}

/// Its gate is on the side that it `faces`. One that faces nowhere has no room, and blocks no cells.
fn found_keep(battle: &mut Battle, seat: Seat, cell: Cell, faces: Option<Cell>) {
    let (site, gate) = match faces {
        Some(middle) => {
            let (site, way) = (corner(cell), corner(middle) - corner(cell));
            let out = Fx::from_int(keeps::HALF_SIDE) + Fx::HALF;
            let signed = |it: Fx| if it < Fx::ZERO { -out } else { out };
            battle.world.block(keeps::cells(site));
            (site, site + Vec2::new(signed(way.x), signed(way.y)))
        }
        None => {
            let site = corner(cell) + Vec2::splat(Fx::HALF);
            (site, site)
        }
    };
    battle.sides.push(Side { gold: STARTING_GOLD, ..Side::new(site, gate) });
    battle.spawn(seat, Kind::Keep, site);
}

/// The cells of an army, a little behind the front.
fn line_up(
    battle: &Battle,
    wedge: &[Cell],
    army: usize,
    middle: Cell,
    depths: &mut Grid<u16>,
) -> Vec<Cell> {
    let is_open = |&[x, y]: &Cell| !battle.world.terrain().is_wall(x.into(), y.into());
    let mut cells: Vec<_> = wedge.iter().copied().filter(is_open).collect();
    cells.sort_by_cached_key(|&cell| {
        let depth = *depths.at(cell);
        let remoteness = 4 * i32::from(depth) + distance_squared(cell, middle).isqrt();
        (NO_MANS_LAND.saturating_sub(depth), remoteness)
    });
    cells.truncate(army);
    cells
}

/// A kind for each cell by how far it is behind the front, company by company.
fn rank(mut cells: Vec<Cell>, mut depth_of: impl FnMut(Cell) -> u16) -> Vec<(Cell, Kind)> {
    let army = cells.len();
    cells.sort_by_key(|&cell| depth_of(cell));
    let mut depth = |cell: Option<&Cell>| cell.map_or(0, |&cell| usize::from(depth_of(cell)));
    let lines = 1 + (depth(cells.get(army / 2)) - depth(cells.first())) * 2 / LINE_DEPTH;
    let line = RANKS
        .iter()
        .flat_map(|&(kind, share)| std::iter::repeat_n(kind, (army * share).div_ceil(100 * lines)));
    let kinds = line.cycle();
    let mut soldiers: Vec<_> = cells.into_iter().zip(kinds).collect();
    soldiers.sort_unstable_by_key(|&([x, y], _)| (y / COMPANY_SIDE, x / COMPANY_SIDE, y, x));
    soldiers
}

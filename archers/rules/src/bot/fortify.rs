//! How a bot guards its keep: with a manned tower, and a gate in any wall that it has built.

use lockstride::world::Filter;
use lockstride::{Fx, Seat, Vec2, fx};

use crate::kind::{BUILDINGS, team_of};
use crate::{Battle, Kind, Order, UnitView, walls};

/// It minds what is this near its keep, and calls archers from there.
const HOME: Fx = fx!(48);
const TOWER_DISTANCE: Fx = fx!(10);

/// What is still to do, if it can be done now.
pub(super) fn next_step(battle: &Battle, seat: Seat, army: &[UnitView]) -> Option<Order> {
    let side = Some(&battle.sides[seat.index()]).filter(|side| side.keep.is_some())?;
    let (own, mut ids) = (Filter::ANY.team(team_of(seat)).layers(BUILDINGS), Vec::new());
    battle.world.units_in_circle(side.site, HOME, own, &mut ids);
    let all = |kind| ids.iter().filter_map(|&id| battle.unit(id)).filter(move |it| it.kind == kind);
    let erect = |kind: Kind, at| {
        let can_pay = side.gold >= Fx::from_int(kind.traits().cost as i32);
        (can_pay && battle.may_erect(seat, kind, at)).then_some(Order::Erect { kind, at })
    };

    let man_tower = || {
        let tower = all(Kind::Tower).find(|tower| battle.room_in(tower.id) > 0)?;
        let is_near = |it: &&UnitView| it.kind == Kind::Archer && it.at.is_within(side.site, HOME);
        let mut archers: Vec<_> = army.iter().filter(is_near).collect();
        archers.sort_by_cached_key(|it| it.at.distance_squared(tower.at));
        let units = battle.select(archers.iter().take(battle.room_in(tower.id)).map(|it| it.id));
        (!units.is_empty()).then_some(Order::Enter { units, tower: tower.id })
    };
    let open_wall = || {
        let nearest = all(Kind::Wall).min_by_key(|wall| wall.at.distance_squared(side.site))?;
        erect(Kind::Gate, nearest.at).filter(|_| all(Kind::Gate).next().is_none())
    };
    let build_tower = || {
        let spot = side.site + (side.gate - side.site).with_length(TOWER_DISTANCE);
        let centre = battle.wall_blocks(spot, spot).find(|&it| blocks_no_way(battle, seat, it))?;
        erect(Kind::Tower, centre).filter(|_| all(Kind::Tower).next().is_none())
    };
    man_tower().or_else(open_wall).or_else(build_tower)
}

/// Whether there is open ground all round a block.
fn blocks_no_way(battle: &Battle, seat: Seat, centre: Vec2) -> bool {
    let (terrain, [x0, y0, x1, y1]) = (battle.terrain_of(seat), walls::cells(centre));
    (y0 - 1..=y1).all(|y| (x0 - 1..=x1).all(|x| !terrain.is_wall(x, y)))
}

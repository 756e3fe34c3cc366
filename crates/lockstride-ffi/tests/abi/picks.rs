//! Small orders, and copying a state's native parts.

use std::ptr::null;

use lockstride_ffi::*;

use crate::calls::{bytes, get, items, list, ok, refused, share};
use crate::world::{SPAN, at, world_with};

fn resolve(
    groups: LsGroups,
    world: LsWorld,
    pick: &[u8],
    is_meant: impl Fn(&LsCandidate) -> bool,
) -> Vec<LsUnit> {
    let (data, len) = (pick.as_ptr(), pick.len());
    let mut asked: Vec<LsCandidate> = list!(ls_world_pick_candidates(world, data, len));
    asked.iter_mut().for_each(|it| it.is_meant = is_meant(it).into());
    let (mut units, mut count) = (null(), 0);
    ok!(ls_groups_resolve(
        groups,
        world,
        data,
        len,
        asked.as_ptr(),
        asked.len(),
        &mut units,
        &mut count
    ));
    items(units, count)
}

#[test]
fn a_gathered_group_makes_later_picks_short_and_is_saved_and_copied() {
    let _handles = share();
    let places: Vec<_> = (0..1500).map(|n| (1 + n * n / 7 % 5, 1 + n % 6)).collect();
    let (world, units) = world_with(&places);
    let chosen = units.iter().zip(&places).filter(|(_, at)| at.0 <= 2);
    let chosen: Vec<_> = chosen.map(|(&unit, _)| unit).collect();
    let groups = get!(ls_groups_create());
    let pick = |groups| bytes(get!(ls_groups_pick(groups, world, chosen.as_ptr(), chosen.len())));
    let long = pick(groups);

    let boxed = LsRegion { opposite: at(2, 8), number: 1, ..Default::default() };
    let circle = LsRegion { shape: LS_REGION_CIRCLE, radius: 20 * LS_FX_ONE, number: 2, ..boxed };
    let gather = bytes(get!(ls_groups_gather(groups, [circle, boxed].as_ptr(), 2)));
    assert_eq!(resolve(groups, world, &gather, |it| it.number == 1), chosen);
    let short = pick(groups);
    assert!(short.len() < 16 && long.len() > 32, "{} and {}", short.len(), long.len());

    let saved = bytes(get!(ls_groups_save(groups)));
    let (loaded, copied) =
        (get!(ls_groups_load(saved.as_ptr(), saved.len())), get!(ls_groups_create()));
    assert!(resolve(copied, world, &short, |_| true).is_empty());
    ok!(ls_groups_copy(copied, groups));
    for groups in [loaded, copied] {
        assert_eq!(resolve(groups, world, &short, |_| false), chosen);
    }
    let within = bytes(get!(ls_world_pick_within(world, &circle, 1)));
    assert_eq!(resolve(groups, world, &within, |_| true), units);
    let listed = bytes(get!(ls_world_pick_units(world, units.as_ptr(), 2)));
    assert_eq!(resolve(groups, world, &listed, |_| false), units[..2]);

    let mut lent = LsBytes::default();
    refused!(
        ls_groups_gather(groups, [boxed; 5].as_ptr(), 5, &mut lent),
        LS_ERROR_ARGUMENT,
        "limit is 4"
    );
    refused!(ls_groups_load(&9, 1, &mut 0), LS_ERROR_DATA, "groups");
    refused!(
        ls_groups_resolve(groups, world, &9, 1, null(), 0, &mut null(), &mut 0),
        LS_ERROR_DATA,
        "pick"
    );
}

#[test]
fn a_world_is_copied_either_way_and_is_then_drawn_from_where_it_was() {
    let _handles = share();
    let [(older, units), (newer, _)] = [world_with(&[(2, 2)]), world_with(&[(5, 5), (6, 6)])];
    let saved = |world| bytes(get!(ls_world_save(world)));
    ok!(ls_world_order(older, LS_ORDER_MOVE, units.as_ptr(), 1, at(6, 2), LS_NO_UNIT));
    for (to, from) in [(newer, older), (older, newer)] {
        let before = saved(from);
        ok!(ls_world_copy(to, from));
        assert_eq!(saved(to), before);
        (0..3).for_each(|_| ok!(ls_world_step(to, &SPAN)));
        assert!(saved(from) == before && saved(to) != before);
        let drawn =
            |world, alpha| -> Vec<LsFloat2> { list!(ls_world_blend_positions(world, alpha)) };
        assert_eq!(drawn(to, 0.0), drawn(from, 1.0));
    }
    refused!(ls_world_copy(older, older), LS_ERROR_ARGUMENT, "itself");
    refused!(ls_world_copy(older, get!(ls_groups_create())), LS_ERROR_HANDLE, "LsGroups");
}

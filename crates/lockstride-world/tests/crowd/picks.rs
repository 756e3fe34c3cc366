//! Orders that name thousands in a few bytes.

use std::collections::VecDeque;

use lockstride_math::{Rng, fx};
use lockstride_state::snapshot;
use lockstride_world::{ClassId, Groups, Pick, Region, Report, ReportKind, Target, UnitId};

use crate::yard::{SOLDIER, Yard, at};

fn scattered(rng: &mut Rng) -> Yard {
    let mut yard = Yard::open(64, 64);
    (0..1500).for_each(|_| _ = yard.add(rng.range(0..64), rng.range(0..64), SOLDIER));
    yard
}

#[test]
fn a_pick_reaches_just_the_selected_that_live_however_many_are_on_their_way() {
    for seed in 0..4 {
        let mut rng = Rng::new(seed);
        let (mut yard, mut groups) = (scattered(&mut rng), Groups::default());
        let (mut earlier, mut on_their_way) = (Vec::<Vec<UnitId>>::new(), VecDeque::new());
        let (mut whole_bytes, mut sent_bytes) = (0, 0);
        for round in 0..300 {
            let corner = at(rng.range(0..40), rng.range(0..40));
            let mut selected = Vec::new();
            if earlier.is_empty() || rng.odds(1, 8) {
                yard.units_in_box(
                    corner,
                    corner + at(24, 24),
                    lockstride_world::Filter::ANY,
                    &mut selected,
                );
                on_their_way.push_back((
                    groups.gather([(Region::Box(corner, corner + at(24, 24)), 0)]),
                    None,
                ));
                earlier.push(selected.clone());
            } else {
                selected
                    .clone_from(rng.choose(&earlier[earlier.len().saturating_sub(8)..]).unwrap());
                let gaps = if rng.odds(1, 6) { 50 } else { u32::MAX };
                selected.retain(|_| !rng.odds(1, gaps));
            }
            let pick = groups.pick(&yard, selected.iter().copied());
            whole_bytes +=
                snapshot::to_vec(&Pick::new(&yard, selected.iter().copied())).unwrap().len();
            sent_bytes += snapshot::to_vec(&pick).unwrap().len();
            on_their_way.push_back((pick, Some(selected)));

            let victim = yard.ids().id_at(rng.range(0..1500)).unwrap_or_default();
            yard.remove(victim);
            yard.add(rng.range(0..64), rng.range(0..64), SOLDIER);
            // The link is down for 40 rounds in each 100.
            while round % 100 < 60 && on_their_way.len() > 1 {
                let (pick, selected) = on_their_way.pop_front().unwrap();
                let pick = snapshot::read(&snapshot::to_vec(&pick).unwrap()).unwrap();
                let units = groups.resolve(&yard, &pick, |_, _| true);
                assert!(
                    selected
                        .is_none_or(|it| it.into_iter().filter(|&id| yard.contains(id)).eq(units))
                );
            }
        }
        assert!(sent_bytes * 2 < whole_bytes, "{sent_bytes} of {whole_bytes}");
        assert!(snapshot::to_vec(&groups).unwrap().len() < 24 * 250);
    }
}

#[test]
fn regions_take_whom_the_game_means_there_and_a_group_that_is_unknown_takes_nobody() {
    let (yard, mut groups) = (scattered(&mut Rng::new(1)), Groups::default());
    let regions =
        [(Region::Circle(at(20, 20), fx!(12)), 2), (Region::Box(at(64, 64), at(25, 20)), 3)];
    let is_meant = |id: UnitId, nth: u32| id.index().is_multiple_of(nth);
    let expected = yard.positions().filter(|&(id, spot)| {
        spot.is_within(at(20, 20), fx!(12)) && is_meant(id, 2)
            || spot.x >= fx!(25) && spot.y >= fx!(20) && is_meant(id, 3)
    });
    let expected: Vec<_> = expected.map(|(id, _)| id).collect();
    assert_eq!(groups.resolve(&yard, &Pick::within(regions), is_meant), expected);
    assert_eq!(groups, Groups::default());

    assert_eq!(groups.resolve(&yard, &groups.gather(regions), is_meant), expected);
    let pick = groups.pick(&yard, expected[1..].iter().copied());
    assert_eq!(Groups::default().resolve(&yard, &pick, is_meant), []);
    assert_eq!(groups.resolve(&yard, &pick, is_meant), expected[1..]);
}

#[test]
fn stored_picks_and_groups_never_change() {
    let (yard, mut groups) = (scattered(&mut Rng::new(1)), Groups::default());
    let regions = [(Region::Box(at(1, 2), at(30, 40)), 5), (Region::Circle(at(50, 50), fx!(6)), 7)];
    let gathered = groups.gather(regions);
    let units = groups.resolve(&yard, &gathered, |_, _| true);
    let picks =
        [gathered, groups.pick(&yard, units[2..].iter().copied()), Pick::new(&yard, [units[0]])];
    let bytes = snapshot::to_vec(&(&picks, &groups)).unwrap();
    assert_eq!(format!("{:016x}", snapshot::hash(&bytes)), "c9f45f72f53001db");
    assert_eq!(snapshot::read::<([Pick; 3], Groups)>(&bytes).unwrap(), (picks, groups));
}

#[test]
fn stored_targets_reports_and_classes_never_change() {
    let unit: UnitId = snapshot::read(&[5, 1]).unwrap();
    let targets: [Target; 3] = snapshot::read(&[0, 5, 1, 1, 2, 4, 6, 8, 2, 5, 1]).unwrap();
    assert_eq!(targets[..2], [Target::Unit(unit), Target::Area([1, 2, 3, 4])]);
    assert!(matches!(targets[2], Target::Structure(_)));
    let reports: [Report; 3] = snapshot::read(&[5, 1, 0, 5, 1, 1, 5, 1, 2]).unwrap();
    let kinds = [ReportKind::Arrived, ReportKind::PassedWaypoint, ReportKind::Blocked];
    assert_eq!(reports.map(|it| (it.unit, it.kind)), kinds.map(|kind| (unit, kind)));
    assert_eq!(snapshot::to_vec(&ClassId::new(3)).unwrap(), [3]);
}

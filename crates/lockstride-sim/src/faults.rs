//! The faults and the players' deeds that a random match suffers, and how each is undone.

use std::time::Duration;

use lockstride::testing::Link;
use lockstride::{Fx, Rng, SeatStatus};

use crate::{Table, link, millis};

/// Something that happens to a match.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Freeze(usize, Duration),
    Kill(usize),
    Rejoin(usize),
    TickCost(usize, Duration),
    SetLink(usize, Link),
    StopRelay,
    StartRelay,
    Pause(usize),
    Resume(usize),
    Speed(u32),
    Flood {
        peer: usize,
        notes: u32,
        bytes: usize,
    },
    Watch(Link),
    JoinLate(Link),
    Resign(usize),
    Leave(usize),
    Kick(usize),
    Corrupt(usize),
    /// The owner takes over every seat that is dropped.
    Adopt,
}

/// The faults of one match, by their time from its start.
pub(crate) struct Plan {
    pub(crate) faults: Vec<(Duration, Fault)>,
    /// This peer keeps its state and its seat throughout, so that there is a match to heal.
    keeper: usize,
    has_free_seat: bool,
}

pub(crate) fn random_link(rng: &mut Rng) -> Link {
    let mut pick = |values: &[u32]| *rng.choose(values).expect("some values");
    let round_trip = u64::from(pick(&[0, 10, 40, 100, 100, 200, 400]));
    let link = Link::default()
        .round_trip(millis(round_trip))
        .jitter(millis(round_trip * u64::from(pick(&[0, 0, 10, 40])) / 100))
        .loss_percent(Fx::from_int(pick(&[0, 0, 2, 2, 10, 20]) as i32))
        .burst(pick(&[1, 1, 1, 4]))
        .reorder_percent(Fx::from_int(pick(&[0, 0, 10]) as i32))
        .duplicate_percent(Fx::from_int(pick(&[0, 0, 10]) as i32));
    match pick(&[0, 0, 0, 0, 256, 2000]) {
        0 => link,
        kbps => link.bits_per_second(u64::from(kbps) * 1000),
    }
}

impl Plan {
    pub(crate) fn new(rng: &mut Rng, links: &[Link], has_free_seat: bool, time: Duration) -> Self {
        let keeper = rng.range(0..links.len() as u32) as usize;
        let mut plan = Self { faults: Vec::new(), keeper, has_free_seat };
        for _ in 0..rng.range(1..8) {
            let at = millis(rng.range(0..time.as_millis() as u64));
            plan.add(rng, links, at);
        }
        plan.faults.sort_by_key(|&(at, _)| at);
        plan
    }

    fn add(&mut self, rng: &mut Rng, links: &[Link], at: Duration) {
        let peer = rng.range(0..links.len() as u32) as usize;
        let longest = *rng.choose(&[300, 3000, 6000]).expect("some values");
        let length = millis(rng.range(10..longest));
        let is_keeper = peer == self.keeper;
        let (fault, undo) = match rng.range(0..25) {
            0..=1 => (Fault::Freeze(peer, length), None),
            2..=4 if !is_keeper => (Fault::Kill(peer), Some(Fault::Rejoin(peer))),
            2..=6 => (Fault::StopRelay, Some(Fault::StartRelay)),
            7..=8 => return self.add_lost_turns(rng, links, peer, at),
            9 => (Fault::TickCost(peer, millis(75)), Some(Fault::TickCost(peer, Duration::ZERO))),
            10 => (Fault::SetLink(peer, random_link(rng)), Some(Fault::SetLink(peer, links[peer]))),
            11 => (Fault::SetLink(peer, link("loss=100")), Some(Fault::SetLink(peer, links[peer]))),
            12 => (Fault::Pause(peer), Some(Fault::Resume(peer))),
            13 => (Fault::Speed(rng.range(50..300)), None),
            14 => (Fault::Flood { peer, notes: rng.range(1..400), bytes: 10 }, None),
            15 => (
                Fault::Flood {
                    peer,
                    notes: rng.range(1..4),
                    bytes: rng.range(0..20_000_u32) as usize,
                },
                None,
            ),
            16 if std::mem::take(&mut self.has_free_seat) => {
                (Fault::JoinLate(random_link(rng)), None)
            }
            17 if !is_keeper => (Fault::Resign(peer), None),
            18 if !is_keeper => (Fault::Leave(peer), None),
            19 if !is_keeper => (Fault::Kick(peer), None),
            20..=21 => (Fault::Corrupt(peer), None),
            22 => {
                let shrunk = links[peer].datagram_bytes(rng.range(256..1000_u32) as usize);
                self.faults.push((at, Fault::SetLink(peer, shrunk)));
                (Fault::Flood { peer, notes: 1, bytes: 2000 }, None)
            }
            23..=24 if !is_keeper => return self.add_adoption(rng, links, peer, at),
            _ => (Fault::Watch(random_link(rng)), None),
        };
        self.faults.push((at, fault));
        self.faults.extend(undo.map(|undo| (at + length, undo)));
    }

    /// A peer is away for longer than the short drop time-out, and finds its seat adopted.
    fn add_adoption(&mut self, rng: &mut Rng, links: &[Link], peer: usize, at: Duration) {
        let (fault, undo) = match rng.odds(1, 2) {
            true => (Fault::Kill(peer), Fault::Rejoin(peer)),
            false => (Fault::SetLink(peer, link("loss=100")), Fault::SetLink(peer, links[peer])),
        };
        let adoption = at + millis(rng.range(3000..4500));
        self.faults.push((at, fault));
        self.faults.push((adoption, Fault::Adopt));
        self.faults.push((adoption + millis(rng.range(0..3000)), undo));
    }

    /// The relay dies with turns that only one peer holds, and that peer sleeps through the rebuild.
    fn add_lost_turns(&mut self, rng: &mut Rng, links: &[Link], holder: usize, at: Duration) {
        let death = at + millis(rng.range(100..900));
        for (peer, &own) in links.iter().enumerate().filter(|&(peer, _)| peer != holder) {
            self.faults.push((at, Fault::SetLink(peer, link("loss=100"))));
            self.faults.push((death, Fault::SetLink(peer, own)));
        }
        self.faults.push((death, Fault::StartRelay));
        self.faults.push((death, Fault::Freeze(holder, millis(rng.range(3000..8000)))));
    }
}

impl Fault {
    /// Lets it happen, if it can. What a session refuses is no fault of the engine's.
    pub(crate) fn strike(self, table: &mut Table) {
        let is_running = |peer| table.rig.session(peer).is_some_and(|one| one.error().is_none());
        match self {
            Self::Freeze(peer, time) => table.rig.freeze(peer, time),
            Self::Kill(peer) if is_running(peer) => table.kill(peer),
            Self::Rejoin(peer) if table.rig.session(peer).is_none() => table.rejoin(peer),
            Self::TickCost(peer, cost) => table.rig.set_tick_cost(peer, cost),
            Self::SetLink(peer, link) => table.rig.set_link(peer, link),
            Self::StopRelay => table.rig.stop_relay(),
            Self::StartRelay => table.rig.start_relay(),
            Self::Pause(peer) if is_running(peer) => drop(table.session_mut(peer).pause()),
            Self::Resume(peer) if is_running(peer) => drop(table.session_mut(peer).resume()),
            Self::Speed(percent) => {
                as_owner(table, |table, owner| drop(table.session_mut(owner).set_speed(percent)));
            }
            Self::Flood { peer, notes, bytes } if is_running(peer) => {
                let _ = (0..notes).try_for_each(|_| table.send(peer, bytes));
            }
            Self::Watch(link) => drop(table.add(link, |builder, room| builder.watch(room))),
            Self::JoinLate(link) => drop(table.add(link, |builder, room| builder.join(room))),
            Self::Resign(peer) if is_running(peer) => {
                let session = table.session_mut(peer);
                let _ = session.seat().map(|seat| session.resign(seat));
            }
            Self::Leave(peer) if is_running(peer) => table.session_mut(peer).leave(),
            Self::Kick(peer) => as_owner(table, |table, owner| {
                drop(table.session_mut(owner).kick(lockstride::Seat::new(peer as u8)));
            }),
            Self::Adopt => as_owner(table, |table, owner| {
                let session = table.session_mut(owner);
                for seat in session.seats().iter().filter(|it| it.status == SeatStatus::Dropped) {
                    let _ = session.adopt(seat.seat);
                }
            }),
            // Three repairs are allowed, and each corruption may cause one.
            Self::Corrupt(peer) if is_running(peer) && table.corruptions.len() < 2 => {
                table.taint(peer, table.session(peer).tick());
            }
            _ => {}
        }
    }
}

fn as_owner(table: &mut Table, act: impl FnOnce(&mut Table, usize)) {
    let owns = |seat: &lockstride::SeatView<u8>| seat.is_owner && seat.is_local;
    let owner = table.sessions().find(|(_, session)| session.seats().iter().any(owns));
    if let Some((owner, _)) = owner {
        act(table, owner);
    }
}

//! The faults and the players' deeds that a random match suffers, and how each is undone.

use std::time::Duration;

use lockstride::testing::Link;
use lockstride::{Fx, Rng, SeatStatus};

use crate::{Death, Lie, Table, link, millis, seconds};

/// A relay waits longer than this for a second witness, before it lets a match be disputed.
const SHORT_ABSENCE: Duration = Duration::from_secs(60);

/// Something that happens to a match.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Fault {
    Freeze(usize, Duration),
    End(usize, Death),
    Rejoin(usize),
    TickCost(usize, Duration),
    SetLink(usize, Link),
    StopRelay,
    StartRelay,
    StartRelayWithWrongKeys,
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
    /// A peer turns prediction on if it is off, and off if it is on.
    SwitchPrediction(usize),
}

/// The faults of one match, by their time from its start.
pub(crate) struct Plan {
    pub(crate) faults: Vec<(Duration, Fault)>,
    /// The peer whose build lies.
    pub(crate) liar: Option<(usize, Lie)>,
    /// This peer is honest, and keeps its seat and its journal, so that there is a match to heal.
    pub(crate) keeper: usize,
    /// If a state is to go wrong, this peer stays too. With no other player left, a match is as a
    /// solo one, which nobody checks.
    pub(crate) witness: Option<usize>,
    pub(crate) has_free_seat: bool,
    is_free_seat_taken: bool,
    /// The peers that go for good, or for longer than a relay waits for them.
    pub(crate) absent: Vec<usize>,
    players: usize,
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
        let players = links.len();
        let keeper = rng.range(0..players as u32) as usize;
        let other = |rng: &mut Rng| (keeper + rng.range(1..players as u32) as usize) % players;
        let (goes_wrong, lies) = (rng.odds(1, 2), rng.odds(1, 4));
        let witness = goes_wrong.then(|| other(rng));
        let lie = Lie { from: rng.range(0..200), every: rng.odds(1, 2).then(|| rng.range(1..40)) };
        let liar = (goes_wrong && lies).then(|| (other(rng), lie));
        let (faults, absent) = (Vec::new(), Vec::new());
        let mut plan = Self {
            faults,
            liar,
            keeper,
            witness,
            has_free_seat,
            is_free_seat_taken: false,
            absent,
            players,
        };

        let mut times = Vec::new();
        for _ in 0..rng.range(1..8) {
            times.push(millis(rng.range(0..time.as_millis() as u64)));
            plan.add(rng, links, times[times.len() - 1]);
        }
        // Three repairs are allowed, and each corruption may cause one.
        for _ in 0..if goes_wrong && !lies { rng.range(1..3) } else { 0 } {
            let near = *rng.choose(&times).expect("some faults") + millis(rng.range(0..2000));
            let corrupt = Fault::Corrupt(rng.range(0..players as u32) as usize);
            plan.faults.push((near.saturating_sub(millis(700)), corrupt));
        }
        if rng.odds(1, 3) {
            let switch = Fault::SwitchPrediction(rng.range(0..players as u32) as usize);
            plan.faults.push((millis(rng.range(0..time.as_millis() as u64)), switch));
        }
        plan.faults.sort_by_key(|&(at, _)| at);
        plan
    }

    /// Whether an honest player may have to face a lying build without a second witness.
    pub(crate) fn may_be_disputed(&self) -> bool {
        let is_witness = |peer: &usize| {
            self.liar.is_none_or(|(liar, _)| liar != *peer) && !self.absent.contains(peer)
        };
        self.liar.is_some() && (0..self.players).filter(is_witness).count() < 2
    }

    fn add(&mut self, rng: &mut Rng, links: &[Link], at: Duration) {
        let peer = rng.range(0..links.len() as u32) as usize;
        let longest = *rng.choose(&[300, 3000, 6000]).expect("some values");
        let length = millis(rng.range(10..longest));
        let may_go = peer != self.keeper && Some(peer) != self.witness;
        let (fault, undo) = match rng.range(0..54) {
            0..=3 => (Fault::Freeze(peer, length), None),
            4..=13 => (Fault::End(peer, self.random_death(rng, peer)), Some(Fault::Rejoin(peer))),
            14..=18 => (Fault::StopRelay, Some(Fault::StartRelay)),
            19 => (Fault::StartRelayWithWrongKeys, Some(Fault::StartRelay)),
            20..=23 => return self.add_lost_turns(rng, links, peer, at),
            24..=25 => {
                (Fault::TickCost(peer, millis(75)), Some(Fault::TickCost(peer, Duration::ZERO)))
            }
            26..=27 => {
                (Fault::SetLink(peer, random_link(rng)), Some(Fault::SetLink(peer, links[peer])))
            }
            28..=29 => {
                (Fault::SetLink(peer, link("loss=100")), Some(Fault::SetLink(peer, links[peer])))
            }
            30..=31 => (Fault::Pause(peer), Some(Fault::Resume(peer))),
            32..=33 => (Fault::Speed(rng.range(50..300)), None),
            34..=35 => (Fault::Flood { peer, notes: rng.range(1..400), bytes: 10 }, None),
            36..=37 => {
                let bytes = rng.range(0..20_000_u32) as usize;
                (Fault::Flood { peer, notes: rng.range(1..4), bytes }, None)
            }
            38..=39
                if self.has_free_seat && !std::mem::replace(&mut self.is_free_seat_taken, true) =>
            {
                (Fault::JoinLate(random_link(rng)), None)
            }
            40 if peer != self.keeper => (Fault::Resign(peer), None),
            41..=44 if may_go => {
                self.absent.push(peer);
                (if rng.odds(1, 2) { Fault::Leave(peer) } else { Fault::Kick(peer) }, None)
            }
            45..=46 => {
                let shrunk = links[peer].datagram_bytes(rng.range(256..1000_u32) as usize);
                self.faults.push((at, Fault::SetLink(peer, shrunk)));
                (Fault::Flood { peer, notes: 1, bytes: 2000 }, None)
            }
            47..=49 if peer != self.keeper => return self.add_adoption(rng, links, peer, at),
            50..=51 => return self.add_blackout(rng, at),
            52 if rng.odds(1, 3) => return self.add_long_outage(rng, links, peer, at),
            _ => (Fault::Watch(random_link(rng)), None),
        };
        self.faults.push((at, fault));
        self.faults.extend(undo.map(|undo| (at + length, undo)));
    }

    pub(crate) fn random_death(&self, rng: &mut Rng, peer: usize) -> Death {
        let deaths = [Death::Killed, Death::Killed, Death::PowerCut, Death::Dropped, Death::Wiped];
        deaths[rng.range(0..if peer == self.keeper { 4 } else { 5 }) as usize]
    }

    /// A peer is away for longer than the short drop time-out, and finds its seat adopted.
    fn add_adoption(&mut self, rng: &mut Rng, links: &[Link], peer: usize, at: Duration) {
        let (fault, undo) = match rng.odds(1, 2) {
            true => (Fault::End(peer, self.random_death(rng, peer)), Fault::Rejoin(peer)),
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

    /// Every player's process ends at once, and often the relay's. Each comes back in its own time.
    fn add_blackout(&mut self, rng: &mut Rng, at: Duration) {
        for peer in 0..self.players {
            self.faults.push((at, Fault::End(peer, self.random_death(rng, peer))));
            self.faults.push((at + millis(rng.range(10..4000)), Fault::Rejoin(peer)));
        }
        if rng.odds(2, 3) {
            self.faults.push((at, Fault::StopRelay));
            self.faults.push((at + millis(rng.range(10..4000)), Fault::StartRelay));
        }
    }

    /// The relay or a peer is away for up to a few minutes.
    fn add_long_outage(&mut self, rng: &mut Rng, links: &[Link], peer: usize, at: Duration) {
        let length = seconds(rng.range(35..200));
        let (fault, undo) = match rng.range(0..4) {
            0 => (Fault::StopRelay, Fault::StartRelay),
            1 => (Fault::Freeze(peer, length), Fault::Freeze(peer, Duration::ZERO)),
            2 => (Fault::SetLink(peer, link("loss=100")), Fault::SetLink(peer, links[peer])),
            _ => (Fault::End(peer, self.random_death(rng, peer)), Fault::Rejoin(peer)),
        };
        if length > SHORT_ABSENCE && !matches!(fault, Fault::StopRelay) {
            self.absent.push(peer);
        }
        self.faults.push((at, fault));
        self.faults.push((at + length, undo));
    }
}

impl Fault {
    /// Lets it happen, if it can. What a session refuses is no fault of the engine's.
    pub(crate) fn strike(self, table: &mut Table) {
        let is_running = |peer| table.rig.session(peer).is_some_and(|one| one.error().is_none());
        match self {
            Self::Freeze(peer, time) => table.rig.freeze(peer, time),
            Self::End(peer, death) if is_running(peer) => table.end(peer, death),
            Self::Rejoin(peer) if table.rig.session(peer).is_none() => table.rejoin(peer),
            Self::TickCost(peer, cost) => table.rig.set_tick_cost(peer, cost),
            Self::SetLink(peer, link) => table.rig.set_link(peer, link),
            Self::StopRelay => table.rig.stop_relay(),
            Self::StartRelay => table.rig.start_relay(),
            Self::StartRelayWithWrongKeys => table.rig.start_relay_with_wrong_keys(),
            Self::Pause(peer) if is_running(peer) => drop(table.session_mut(peer).pause()),
            Self::Resume(peer) if is_running(peer) => drop(table.session_mut(peer).resume()),
            Self::Speed(percent) => {
                as_owner(table, |table, owner| drop(table.session_mut(owner).set_speed(percent)));
            }
            Self::Flood { peer, notes, bytes } if is_running(peer) => {
                let _ = (0..notes).try_for_each(|_| table.send(peer, bytes));
            }
            Self::Watch(link) => drop(table.watch(link)),
            Self::JoinLate(link) => drop(table.add(link, |builder, room| builder.join(room))),
            Self::Resign(peer) if is_running(peer) => {
                let session = table.session_mut(peer);
                if let Some(seat) = session.seat().filter(|&seat| session.resign(seat).is_ok()) {
                    table.diaries[peer].resigned = Some(seat);
                }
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
            Self::SwitchPrediction(peer) if is_running(peer) && peer < table.foresights.len() => {
                let session = table.session_mut(peer);
                session.set_predicting(!session.is_predicting());
            }
            Self::Corrupt(peer) if is_running(peer) && table.session(peer).current().is_some() => {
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

//! Stands a formation at its goal.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::march::{Footing, March, MarchId, Member, Stage};
use crate::ReportKind;
use crate::heading::{Bearing, Pose};
use crate::movement::orders::{Errand, Goal, Purpose, Task};
use crate::movement::pacing::Throttles;
use crate::movement::route::Body;
use crate::movement::state::State;
use crate::movement::traffic::LEVEL;
use crate::nav::geometry::{Area, Cell, onto};
use crate::scale::{CELL, NONE, Point, distance, distance_squared, is_within};
use crate::shape::{FARTHEST_SLOT, Formation};

/// Posts by the square that they are in, whose side is the formation's spacing.
struct Posts {
    spacing: i32,
    squares: BTreeMap<Cell, Vec<Point>>,
}

impl Posts {
    fn insert(&mut self, post: Point) {
        self.squares.entry(self.square(post)).or_default().push(post);
    }

    fn square(&self, post: Point) -> Cell {
        post.map(|it| it.div_euclid(self.spacing))
    }

    fn squares_round(&self, post: Point) -> impl Iterator<Item = Cell> + use<> {
        Area::at(self.square(post)).grown(1, 1).cells()
    }

    fn has_room_at(&self, post: Point) -> bool {
        let mut near = self.squares_round(post).filter_map(|it| self.squares.get(&it)).flatten();
        !near.any(|&other| is_within(post, other, self.spacing / 8 * 7))
    }
}

impl State {
    /// Where a formation's members would stand, in no relation to the order of `slots`.
    pub(crate) fn formation_places(
        &self,
        slots: &[usize],
        goal: Point,
        formation: &Formation,
    ) -> Vec<Point> {
        let march = self.muster(slots, goal, formation);
        let Some((marker, centre)) = self.marker(&march.members) else { return Vec::new() };
        let (body, from) = (Body::of(&self.units, marker), self.units.position(marker));
        let end = self.ground.walls_for(body).end(
            body,
            from,
            &Goal::point(Purpose::Move, goal, 0),
            &mut 0,
        );
        let heading = || Bearing::along([goal[0] - centre[0], goal[1] - centre[1]]);
        let pose = Pose::new(end.point, march.facing.unwrap_or_else(heading));
        self.posts_with_room(&march, body, pose).into_iter().map(|it| pose.point(it)).collect()
    }

    pub(super) fn begin_forming(
        &mut self,
        march: &mut March,
        body: Body,
        centre: Point,
        facing: Bearing,
    ) {
        let pose = Pose::new(centre, facing);
        let posts = self.posts_with_room(march, body, pose);
        for member in march.members.split_off(posts.len()) {
            self.fall_out(member.slot as usize);
        }
        for (member, post) in march.members.iter_mut().zip(posts) {
            member.post = post;
            member.footing = Footing::New;
        }
        march.stage = Stage::Forming { centre, facing };
        self.share_out_last_posts(march, pose);
    }

    fn share_out_last_posts(&self, march: &mut March, pose: Pose) {
        let place = |member: &Member| pose.offset(self.units.position(member.slot as usize));
        let places: Vec<_> = march.members.iter().map(place).collect();
        self.share_out_posts(march, &places);
    }

    /// The formation's posts that can be walked to from its middle, and for the others the free
    /// spots nearest to that. There are fewer if the ground has no room for all.
    fn posts_with_room(&self, march: &March, body: Body, pose: Pose) -> Vec<Point> {
        let (walls, spacing, count) =
            (self.ground.walls_for(body), march.spacing, march.members.len());
        let passes = |from: Point, to: Point| {
            let to = pose.point(to);
            to == onto(walls.terrain.bits(), to) && walls.passes(body, pose.point(from), to)
        };
        let (mut posts, hidden): (Vec<_>, Vec<_>) =
            march.members.iter().map(|it| it.post).partition(|&it| passes([0; 2], it));
        if hidden.is_empty() {
            return posts;
        }
        // Those behind a tree are reached by way of their neighbours.
        let [mut unreached, mut taken] =
            [(); 2].map(|()| Posts { spacing, squares: BTreeMap::new() });
        hidden.into_iter().for_each(|post| unreached.insert(post));
        let mut next = 0;
        while let Some(&from) = posts.get(next) {
            for square in unreached.squares_round(from) {
                if let Some(others) = unreached.squares.get_mut(&square) {
                    posts.extend(others.extract_if(.., |to| passes(from, *to)));
                }
            }
            taken.insert(from);
            next += 1;
        }

        if posts.is_empty() {
            posts.push([0; 2]);
            taken.insert([0; 2]);
        }
        let by_distance = |post: Point| Reverse((distance_squared(post, [0; 2]), post));
        let mut edge: BinaryHeap<_> = posts.iter().map(|&post| by_distance(post)).collect();
        while let Some(Reverse((_, from))) = edge.pop().filter(|_| posts.len() < count) {
            for [x, y] in [[-1, 0], [0, -1], [0, 1], [1, 0]] {
                let to = [from[0] + x * spacing, from[1] + y * spacing];
                let is_near = to.iter().all(|it| it.abs() <= FARTHEST_SLOT);
                if posts.len() < count && is_near && taken.has_room_at(to) && passes(from, to) {
                    posts.push(to);
                    taken.insert(to);
                    edge.push(by_distance(to));
                }
            }
        }
        posts
    }

    /// The `pace` is how far the slowest member walks in a tick.
    pub(super) fn form_up(&mut self, march: &mut March, pace: i32, throttles: &mut Throttles) {
        let Stage::Forming { centre, facing } = march.stage else { return };
        let (pose, spacing, period) =
            (Pose::new(centre, facing), march.spacing, self.look_period());
        if self.ticks.is_multiple_of(self.rate) {
            self.share_out_last_posts(march, pose);
        }
        let (reach, mut needs_way) = (march.extent().into_iter().max().unwrap_or(0), false);
        let farthest = self.farthest_from_post(march, pose);
        march.members.retain_mut(|member| {
            let slot = member.slot as usize;
            if !self.is_active(member) {
                member.footing = Footing::New;
                return true;
            }
            let (at, body) = (self.units.position(slot), Body::of(&self.units, slot));
            let post = onto(self.terrain().bits(), pose.point(member.post));
            if is_within(at, post, body.radius / 16) {
                self.take_post(slot, facing);
                return false;
            }
            if self.is_due_to_look(member, period) {
                member.footing = self.footing_towards(member, post, spacing);
                // The shared way leads to the middle, and is of no more use here.
                let is_there = || {
                    is_within(at, post, 4 * spacing)
                        || is_within(at, centre, 3 * spacing + CELL)
                        || self.units.tried[slot] >= LEVEL
                            && is_within(at, centre, reach)
                            && self.ground.walls_for(body).passes(body, at, centre)
                };
                if member.footing != Footing::Led && is_there() {
                    self.send_to_post(slot, post, facing);
                    return false;
                }
            }
            if member.footing == Footing::Led {
                self.lead(slot, post);
            } else {
                needs_way |= self.fall_out(slot);
            }
            // All get there at once, so that nobody has to pass those who stand already.
            let own = farthest
                .map_or(pace, |it| (i64::from(pace) * distance(at, post).min(it) / it) as i32);
            self.throttle(throttles, slot, own.max(pace / 8));
            true
        });
        if needs_way {
            self.ask_for_all(march);
        }
    }

    /// None while any has to go round something, which takes an unknown time.
    fn farthest_from_post(&self, march: &March, pose: Pose) -> Option<i64> {
        let mut active = march.members.iter().filter(|it| self.is_active(it));
        let squared = active.try_fold(1, |most: i64, member| {
            let own = distance_squared(
                self.units.position(member.slot as usize),
                pose.point(member.post),
            );
            matches!(member.footing, Footing::New | Footing::Led).then_some(most.max(own))
        });
        squared.map(i64::isqrt)
    }

    fn take_post(&mut self, slot: usize, facing: Bearing) {
        self.finish(slot, ReportKind::Arrived);
        if self.present_order(slot).is_none() {
            // It is nobody's mate now, so it steps aside for latecomers and goes back to its post.
            self.book.assign(&mut self.units, slot, NONE);
            self.face(slot, facing);
        }
    }

    /// Gives a member an order of its own.
    fn send_to_post(&mut self, slot: usize, post: Point, facing: Bearing) {
        let task = Task::March { goal: post, facing: Some(facing), march: MarchId::NONE };
        let errand = Errand { waypoints: self.goals(slot).1.into(), ..Errand::only(task) };
        self.dismiss(slot);
        self.start_all(&[slot], &errand, 0);
    }
}

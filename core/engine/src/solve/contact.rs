//! One contact patch: up to four points that push, and friction at their middle.
//!
//! Impulses λ are over the lighter body's mass, so they are speeds whatever the bodies weigh. With
//! s the speed at which a point's gap opens, and m the mass that it meets,
//!
//! ```text
//! s + softness·λ/m ≥ −gap/h                       while there is a gap
//! s + softness·λ/m ≥ recovery·overlap/h           in an overlap, up to a set speed
//! |λ_slide| ≤ μ·Σλᵢ,   |λ_twist| ≤ μ·Σλᵢ·rᵢ
//! ```
//!
//! After the bodies have moved, the points are solved again without recovery, which takes the
//! speed of the recovery out again and is where an impact bounces.

use super::clock::Clock;
use super::contact_rows::{Axis, Lever, Response};
use super::footing::{Footing, Outcome, friction_between};
use super::node::{Node, WORLD};
use crate::collide::found::Found;
use crate::model::twist::Twist;
use crate::tolerances::{
    CONTACT_MARGIN, CONTACT_RECOVERY, CONTACT_RECOVERY_SPEED, CONTACT_SOFTNESS, IMPACT_SPEED, LEAST_PATCH,
    MAX_IMPACT_SWEEPS, MAX_SWEEPS, RELEASE_SPEED, SWEEP_MISFIT, TOUCH_DISTANCE,
};
use crate::{Body, Fx, Vec3, Wide};

#[derive(Clone, Copy, Default)]
struct Point {
    lever: Lever,
    gap: Fx,
    /// How far it is from the middle.
    radius: Fx,
    /// How fast it closed as the substep began.
    approach: Fx,
}

#[derive(Clone, Copy)]
pub(super) struct Patch {
    /// Its place among the contacts that were found.
    pub found: usize,
    pub nodes: [u32; 2],
    /// The lighter body's.
    pub unit_mass: Wide,
    pub rounds: u32,
    count: usize,
    points: [Point; 4],
    normal: Axis,
    tangents: [(Axis, Lever); 2],
    twist: Lever,
    friction: Fx,
    restitution: Fx,
    /// Whether any point closes fast enough for an impact.
    is_fast: bool,
    /// The middle, from the first body's centre of mass.
    middle: Vec3,
    /// The sum of its pushes during this tick.
    push_sum: Fx,
}

impl Patch {
    /// `None` if the contact has ended, or neither body can be moved.
    pub fn new(
        index: usize,
        found: &Found,
        bodies: [&Body; 2],
        places: [u32; 2],
        nodes: &[Node],
    ) -> Option<Self> {
        let placed = found.geometry.as_ref()?;
        let nodes = [&nodes[places[0] as usize], &nodes[places[1] as usize]];
        let unit_mass = nodes.iter().filter(|node| node.is_movable()).map(|node| node.mass).min()?;
        let (response, manifold, cache) =
            (Response::new(nodes, unit_mass), &placed.manifold, &found.contact.cache);
        // A body without a node does not turn, so any centre will do for it.
        let center = |side: usize| {
            if places[side] == WORLD { bodies[side].pose.position } else { nodes[side].position }
        };
        let Footing { middle, origins: [to_first, to_second], levers } =
            Footing::new(placed, [center(0), center(1)]);
        let normal = response.axis(manifold.normal);
        let least_radius = bodies[0].reach.min(bodies[1].reach) * LEAST_PATCH;
        let mut points = [Point::default(); 4];
        for ((point, given), &push) in points.iter_mut().zip(manifold.points()).zip(&cache.pushes) {
            let arms = [
                (to_first + given.offset).cross(normal.direction),
                (to_second + given.offset).cross(normal.direction),
            ];
            let radius = if manifold.count > 1 { given.offset.distance(middle) } else { least_radius };
            *point = Point {
                lever: response.lever(arms, normal.mobility, push.max(Fx::ZERO)),
                gap: given.separation,
                radius,
                approach: Fx::ZERO,
            };
        }
        let across = normal.direction.perpendicular();
        let tangent = |direction: Vec3| {
            let axis = response.axis(direction);
            let arms = [levers[0].cross(direction), levers[1].cross(direction)];
            (axis, response.lever(arms, axis.mobility, cache.friction.dot(direction)))
        };
        let [a, b] = bodies.map(|body| &body.props);
        Some(Self {
            found: index,
            nodes: places,
            unit_mass,
            rounds: cache.rounds.into(),
            count: manifold.points().len(),
            points,
            normal,
            tangents: [tangent(across), tangent(normal.direction.cross(across))],
            twist: response.lever([normal.direction; 2], Fx::ZERO, cache.twist),
            friction: friction_between(bodies),
            restitution: a.restitution.max(b.restitution),
            is_fast: false,
            middle: levers[0],
            push_sum: Fx::ZERO,
        })
    }

    /// The sum of its points' last impulses.
    pub fn push(&self) -> Fx {
        self.points[..self.count].iter().map(|point| point.lever.impulse).sum()
    }

    /// Notes how fast the points close, and applies the last substep's impulses.
    pub fn warm_start(&mut self, velocities: &mut [Twist; 2], start: &[Twist; 2]) {
        let parting = self.normal.speed(start);
        let mut fastest = -Fx::MAX;
        for point in &mut self.points[..self.count] {
            point.approach = -(parting + point.lever.speed(start));
            fastest = fastest.max(point.approach);
        }
        self.is_fast = fastest > IMPACT_SPEED;
        if self.rounds > 1 && fastest < -RELEASE_SPEED {
            return self.forget_impulses();
        }
        self.points[..self.count].iter().for_each(|point| point.lever.turn(velocities, point.lever.impulse));
        self.normal.shift(velocities, self.push());
        for (axis, lever) in &self.tangents {
            axis.shift(velocities, lever.impulse);
            lever.turn(velocities, lever.impulse);
        }
        self.twist.turn(velocities, self.twist.impulse);
    }

    /// Stops the points from overlapping by the end of the substep, and eases overlaps apart.
    pub fn solve(&mut self, velocities: &mut [Twist; 2], clock: &Clock) {
        let softness = CONTACT_SOFTNESS.over(self.rounds);
        let goal = |point: &Point| match point.gap.times(clock.rate) {
            closing if closing > Fx::ZERO => Some((-closing, Fx::ZERO)),
            closing => Some(((-closing * CONTACT_RECOVERY).min(CONTACT_RECOVERY_SPEED), softness)),
        };
        for _ in 0..self.most_sweeps() {
            let is_settled = self.press(velocities, 0..self.count, goal);
            self.rub(velocities);
            if is_settled {
                return;
            }
        }
    }

    /// Follows the gaps through the substep.
    pub fn advance(&mut self, velocities: &[Twist; 2], clock: &Clock) {
        let parting = self.normal.speed(velocities);
        for point in &mut self.points[..self.count] {
            point.gap += (parting + point.lever.speed(velocities)) * clock.h;
        }
    }

    /// Brings the points that pushed to rest against each other, or bounces them.
    pub fn relax(&mut self, velocities: &mut [Twist; 2], clock: &Clock) {
        let goal = |point: &Point, restitution: Fx| {
            let target = match point.gap {
                gap if gap > TOUCH_DISTANCE && point.lever.impulse == Fx::ZERO => return None,
                gap if gap > TOUCH_DISTANCE => -gap.times(clock.rate),
                _ if point.approach > IMPACT_SPEED => point.approach * restitution,
                gap => -gap.max(Fx::ZERO).times(clock.rate),
            };
            Some((target, Fx::ZERO))
        };
        // The reverse of the order in `solve`. One order for both would set stacks circling.
        for _ in 0..self.most_sweeps() {
            self.rub(velocities);
            if self.press(velocities, (0..self.count).rev(), |point| goal(point, Fx::ZERO)) {
                break;
            }
        }
        if self.is_fast && self.is_bouncy() {
            let restitution = self.restitution;
            self.bounce(velocities, |point| goal(point, restitution));
        }
    }

    /// Parts points that have been stopped. Friction comes only after the push: if the push made up for
    /// what friction takes from the parting, a corner could leave with more energy than it brought.
    fn bounce(&mut self, velocities: &mut [Twist; 2], goal: impl Fn(&Point) -> Option<(Fx, Fx)>) {
        for _ in 0..MAX_IMPACT_SWEEPS {
            if self.press(velocities, 0..self.count, &goal) {
                break;
            }
        }
        (0..MAX_SWEEPS).for_each(|_| self.rub(velocities));
    }

    /// Bounces two movable bodies that would meet within the substep, on their own and before
    /// anything else is solved, and tells whether they did. A blow then runs along a row of bodies
    /// one after the other, where a joint solution would move the row as one.
    pub fn knock(&mut self, velocities: &mut [Twist; 2], clock: &Clock) -> bool {
        let parting = self.normal.speed(velocities);
        let meets = |point: &Point| {
            point.approach > IMPACT_SPEED && point.gap <= (point.approach * clock.h).min(CONTACT_MARGIN)
        };
        self.points[..self.count]
            .iter_mut()
            .for_each(|point| point.approach = -(parting + point.lever.speed(velocities)));
        if !self.points[..self.count].iter().any(meets) {
            return false;
        }
        let (mut blow, restitution) = (*self, self.restitution);
        blow.forget_impulses();
        for _ in 0..MAX_IMPACT_SWEEPS {
            let goal = |point: &Point| meets(point).then_some((Fx::ZERO, Fx::ZERO));
            let is_settled = blow.press(velocities, 0..self.count, goal);
            blow.rub(velocities);
            if is_settled {
                break;
            }
        }
        blow.bounce(velocities, |point| meets(point).then(|| (point.approach * restitution, Fx::ZERO)));
        self.push_sum += blow.push();
        true
    }

    pub fn is_bouncy(&self) -> bool {
        self.restitution > Fx::ZERO
    }

    /// Ends a substep. An impact's impulse is no guide to the next one's.
    pub fn finish(&mut self) {
        self.push_sum += self.push();
        if self.is_fast {
            self.forget_impulses();
        }
    }

    fn forget_impulses(&mut self) {
        let levers = self.points.iter_mut().map(|point| &mut point.lever);
        let levers = levers.chain(self.tangents.iter_mut().map(|(_, lever)| lever)).chain([&mut self.twist]);
        levers.for_each(|lever| lever.impulse = Fx::ZERO);
    }

    fn most_sweeps(&self) -> u32 {
        if self.is_fast { MAX_IMPACT_SWEEPS } else { MAX_SWEEPS }
    }

    /// Solves the points for the speed and the softness that `goal` gives each, and tells whether
    /// that changed them little.
    #[inline(always)]
    fn press(
        &mut self,
        velocities: &mut [Twist; 2],
        order: impl Iterator<Item = usize>,
        goal: impl Fn(&Point) -> Option<(Fx, Fx)>,
    ) -> bool {
        let (mut parting, mut added, mut is_settled) = (self.normal.speed(velocities), Fx::ZERO, true);
        for index in order {
            let Some((target, softness)) = goal(&self.points[index]) else { continue };
            let lever = &mut self.points[index].lever;
            let whole = lever.impulse + (target - parting - lever.speed(velocities)) * lever.mass;
            let whole = (whole - whole * softness).max(Fx::ZERO);
            let change = whole - core::mem::replace(&mut lever.impulse, whole);
            if change != Fx::ZERO {
                lever.turn(velocities, change);
                parting += self.normal.mobility * change;
                added += change;
                is_settled &= change.abs() <= SWEEP_MISFIT;
            }
        }
        if added != Fx::ZERO {
            self.normal.shift(velocities, added);
        }
        is_settled
    }

    fn rub(&mut self, velocities: &mut [Twist; 2]) {
        let grip: Wide = self.points[..self.count]
            .iter()
            .map(|point| Wide::product(point.lever.impulse, point.radius))
            .sum();
        let (most_slide, most_twist) = (self.push() * self.friction, grip.to_fx() * self.friction);
        let twist = &mut self.twist;
        if most_twist != Fx::ZERO || twist.impulse != Fx::ZERO {
            let whole =
                (twist.impulse - twist.speed(velocities) * twist.mass).max(-most_twist).min(most_twist);
            let change = whole - core::mem::replace(&mut twist.impulse, whole);
            twist.turn(velocities, change);
        }
        // One mass for both directions keeps a sliding body's friction opposite to its motion.
        let [first, second] = &self.tangents;
        let (least, most) = (first.1.mass.min(second.1.mass), first.1.mass.max(second.1.mass));
        let mass = if least == Fx::ZERO { most } else { least };
        let whole =
            Vec3::new(stopping(first, velocities, mass), stopping(second, velocities, mass), Fx::ZERO)
                .at_most(most_slide);
        for ((axis, lever), whole) in self.tangents.iter_mut().zip([whole.x, whole.y]) {
            let change = whole - core::mem::replace(&mut lever.impulse, whole);
            if change != Fx::ZERO {
                axis.shift(velocities, change);
                lever.turn(velocities, change);
            }
        }
    }

    /// The tick's result. `center` is where the first body's centre of mass has got to.
    pub fn outcome(&self, center: Vec3) -> Outcome {
        Outcome {
            gaps: self.points.map(|point| point.gap),
            impulse: self.unit_mass * self.push_sum,
            point: center + self.middle,
            pushes: self.points.map(|point| point.lever.impulse),
            friction: self.tangents.iter().map(|(axis, lever)| axis.direction * lever.impulse).sum(),
            twist: self.twist.impulse,
            rounds: self.rounds,
            drift: None,
        }
    }
}

/// The impulse that would stop the slip along a tangent.
#[inline(always)]
fn stopping((axis, lever): &(Axis, Lever), velocities: &[Twist; 2], mass: Fx) -> Fx {
    if lever.mass == Fx::ZERO {
        return Fx::ZERO;
    }
    lever.impulse - (axis.speed(velocities) + lever.speed(velocities)) * mass
}

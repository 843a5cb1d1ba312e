//! A hook and its loop, as the parts of a bearing. Side A is the hook.
//!
//! While they are drawn together, the point's rows are a spring and a damper with one cap:
//!
//! ```text
//! F = −k·gap − d·u,   |F| ≤ cap
//! ```
//!
//! Its first row lies along the force that is expected, and the other two are softened as much as
//! the cap weakens that. Once the points have passed near enough, the rows hold instead. An attached
//! particle needs none of this from the next tick on: a [`Tie`](crate::solve::tie::Tie) holds it.

use super::drive::Drive;
use super::part::{Demand, Line, Lines};
use super::side::Side;
use super::swivel::Swivel;
use crate::solve::clock::Clock;
use crate::solve::direct::Row;
use crate::solve::node::Node;
use crate::state::rigging::{Grip, PairId};
use crate::tolerances::DRIVING_SPEED;
use crate::{Fx, Motor, Seat, Vec3, Wide};

#[derive(Clone, Copy)]
pub(super) struct Clasp {
    pub id: PairId,
    pub is_attached: bool,
    attach_distance: Fx,
    spring: Drive,
    /// `None` if either is a particle.
    swivel: Option<Swivel>,
    /// From the loop to the hook, now and when the tick began, and its rate.
    gap: Vec3,
    first_gap: Vec3,
    rate: Vec3,
    /// The force that the spring and the damper would have without their cap.
    wanted: Vec3,
    /// The one direction in which they may pull, once a pass has gone beyond the cap.
    pinned: Option<Vec3>,
    /// The size of the point's impulse in the last substep.
    load: Wide,
    stiffness: Fx,
    damping: Fx,
}

impl Clasp {
    /// The sides have been measured.
    pub fn new(grip: &Grip, sides: &[Side; 2], nodes: &[Node], clock: &Clock) -> Self {
        let (props, gap) = (grip.props(), sides[0].pose.position - sides[1].pose.position);
        let (stiffness, damping) = (props.attract_stiffness, props.damping());
        let motor =
            Motor::Spring { target: Fx::ZERO, stiffness, damping, max_effort: props.attract_max_force };
        let inverse_mass = sides.iter().map(|side| side.inverse_inertia(nodes, None)).sum();
        let turns = matches!(grip.seats, [Seat::Body(..), Seat::Body(..)]);
        Self {
            id: grip.id,
            is_attached: grip.pair().is_attached(),
            attach_distance: props.attach_distance,
            spring: Drive::of(motor, inverse_mass, clock),
            swivel: turns.then(|| Swivel::new(props, sides, nodes)),
            gap,
            first_gap: gap,
            rate: Vec3::ZERO,
            wanted: Vec3::ZERO,
            pinned: None,
            load: Wide::from(grip.pair().force()) * clock.h,
            stiffness,
            damping,
        }
    }

    pub fn row_count(&self) -> usize {
        3 + self.swivel.as_ref().map_or(0, Swivel::row_count)
    }

    /// Tells whether the two have just attached. They do if they came near enough at any time since
    /// they were last measured, so that no speed carries a hook past its loop.
    pub fn measure(&mut self, sides @ [a, b]: &[Side; 2], nodes: &[Node]) -> bool {
        let before = core::mem::replace(&mut self.gap, a.pose.position - b.pose.position);
        if let Some(swivel) = &mut self.swivel {
            swivel.measure(sides, self.is_attached);
        }
        if self.is_attached {
            return false;
        }
        let [of_a, of_b] = [a, b].map(|side| nodes[side.node].velocity.at(side.lever));
        (self.rate, self.pinned) = (of_a - of_b, None);
        self.wanted = -Vec3::blend(self.gap, self.stiffness, self.rate, self.damping);
        let shift = self.gap - before;
        let share = (-before.wide_dot(shift) / shift.length_squared()).to_fx().clamp(Fx::ZERO, Fx::ONE);
        self.is_attached = (before + shift * share).length() <= self.attach_distance;
        self.is_attached
    }

    /// Its worst error that easing should take out, in metres or radians.
    pub fn error(&self) -> Fx {
        let swivel = self.swivel.as_ref().filter(|_| self.is_attached);
        swivel.map_or(Fx::ZERO, |swivel| swivel.error().max(self.gap.max_norm()))
    }

    /// Gives each row's line and demand. `closing` turns an error into the velocity that undoes it.
    pub fn parts(
        &self,
        lines: &Lines,
        clock: &Clock,
        closing: impl Fn(Vec3) -> Vec3,
        emit: &mut impl FnMut(Line, Demand),
    ) {
        let axes = Vec3::AXES.into_iter();
        match (&self.swivel, self.is_attached) {
            (Some(swivel), true) => {
                let closings = axes.zip(closing(self.gap).to_array());
                closings.for_each(|(axis, closing)| emit(lines.sliding(axis), Demand::Hold { closing }));
                swivel.holding_parts(lines, self.load, closing, emit);
            }
            (None, true) => {
                // Not a hold, since easing cannot move a particle.
                let still = Demand::Drive { speed: Fx::ZERO, give: Wide::ZERO, cap: Wide::MAX };
                axes.for_each(|axis| emit(lines.sliding(axis), still));
            }
            (swivel, false) => {
                self.spring_parts(lines, clock, emit);
                swivel.iter().for_each(|swivel| swivel.turning_parts(lines, clock, emit));
            }
        }
    }

    fn spring_parts(&self, lines: &Lines, clock: &Clock, emit: &mut impl FnMut(Line, Demand)) {
        let along = self.pinned.or(self.wanted.normalized()).unwrap_or(Vec3::Y);
        let across = along.perpendicular();
        let weakening = (Wide::from(self.wanted.dot(along)) * clock.h / self.spring.cap).to_fx().max(Fx::ONE);
        for (axis, is_across) in [(along, false), (across, true), (along.cross(across), true)] {
            let mut demand = self.spring.demand(self.gap.dot(axis), self.rate.dot(axis), [Fx::MAX; 2], clock);
            if let (Demand::Drive { give, cap, .. }, true) = (&mut demand, is_across) {
                (*give, *cap) = (*give * weakening, if self.pinned.is_some() { Wide::ZERO } else { *cap });
            }
            emit(lines.sliding(axis), demand);
        }
    }

    /// Takes the answer of a pass, and tells whether the spring kept to its cap.
    pub fn settle(&mut self, rows: &[Row], clock: &Clock) -> bool {
        let force: Vec3 =
            rows[..3].iter().map(|row| row.jacobian[0].linear * row.impulse.times(clock.rate).to_fx()).sum();
        let (load, cap) = (Wide::from(force.length()) * clock.h, self.spring.cap);
        self.load = load;
        let stands = self.is_attached || self.pinned.is_some() || load <= cap + cap.scaled(-10);
        if !stands {
            self.pinned = force.normalized();
        }
        stands
    }

    /// Whether this tick has drawn the two nearer, however slowly, so that they must not sleep.
    pub fn is_drawing(&self, clock: &Clock) -> bool {
        !self.is_attached
            && (self.first_gap.length() - self.gap.length()).times(clock.tick_rate) > DRIVING_SPEED
    }
}

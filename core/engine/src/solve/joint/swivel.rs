//! How a hook on a body may turn in a loop on another: a universal joint.
//!
//! The hook's frame is the loop's, turned by α about the loop's x and then by β about its own y. With
//! x the loop's and y the hook's, and u the hook's spin against the loop,
//!
//! ```text
//! twist   sin γ = −x·y = 0,   (x×y)·u = h·(u·x)·(u·y)/2 beyond the usual allowance
//! limits  |α| ≤ limit_x,   |β| ≤ limit_y
//! ```
//!
//! While the two are still drawn together, each row's torque is capped, as the force is.

use super::drive::Drive;
use super::part::{Demand, Line, Lines};
use super::side::Side;
use crate::solve::clock::Clock;
use crate::solve::node::Node;
use crate::tolerances::{HOOK_TURN_RATE, JOINT_PLAY};
use crate::{Fx, HookGroupProps, Mat3, Motor, Vec3, Wide, fx};

/// With a twist whose cosine is below this, α and β mean little, and wait for it to shrink.
const LEAST_SQUARENESS: Fx = fx!(0.5);
/// An attached hook with a greater error than this, in radians, has not got there by turning freely.
const SEATED_ERROR: Fx = fx!(0.1);

#[derive(Clone, Copy)]
pub(super) struct Swivel {
    limits: [Option<Fx>; 2],
    /// Friction's torque for each unit of force, in metres.
    rub: Fx,
    /// The greatest torque while it is drawn, and the inverse inertia that this has to stop.
    max_torque: Fx,
    inverse_inertia: Wide,
    /// The axes of α and β, and those angles where they are limited.
    axes: [Vec3; 2],
    angles: [Option<Fx>; 2],
    normal: Vec3,
    /// sin γ, but kept at ±1 beyond a right angle.
    twist: Fx,
}

impl Swivel {
    pub fn new(props: &HookGroupProps, sides: &[Side; 2], nodes: &[Node]) -> Self {
        let reaches = sides.iter().map(|side| side.reach(nodes)).filter(|&reach| reach > Fx::ZERO);
        let inverse_inertia =
            |axis| sides.iter().map(|side| side.inverse_inertia(nodes, Some(axis))).sum::<Wide>();
        Self {
            limits: [props.limit_x, props.limit_y],
            rub: props.friction * props.pin_radius,
            max_torque: props.attract_max_force * reaches.min().unwrap_or_default(),
            inverse_inertia: Vec3::AXES.map(inverse_inertia).into_iter().min().unwrap_or_default(),
            axes: [Vec3::X, Vec3::Y],
            angles: [None; 2],
            normal: Vec3::Z,
            twist: Fx::ZERO,
        }
    }

    pub fn row_count(&self) -> usize {
        1 + 2 * (self.limits.iter().flatten().count() + usize::from(self.rub > Fx::ZERO))
    }

    pub fn measure(&mut self, sides: &[Side; 2], is_attached: bool) {
        let [hook, ring] = sides.each_ref().map(|side| Mat3::from(side.pose.rotation).columns);
        let (x, y) = (ring[0], hook[1]);
        // The sines and cosines of α and β, each times cos γ.
        let mut turns = [[y.dot(ring[2]), y.dot(ring[1])], [x.dot(hook[2]), x.dot(hook[0])]];
        let across = x.cross(y);
        (self.axes, self.normal, self.twist) = ([x, y], across.normalized().unwrap_or(ring[2]), -x.dot(y));
        let is_square = across.dot(self.normal) >= LEAST_SQUARENESS;
        let limits = self.limits;
        let angles = |turns: [[Fx; 2]; 2]| {
            [0, 1].map(|at| limits[at].filter(|_| is_square).map(|_| turns[at][0].atan2(turns[at][1])))
        };
        self.angles = angles(turns);
        // Half a turn about both x and y is half a turn of twist, which is the shorter way back. A
        // hook that has swung there within its limits stays.
        let is_seated = is_attached && self.error() <= SEATED_ERROR;
        if turns.iter().all(|[_, cos]| *cos < Fx::ZERO) && !is_seated {
            turns = turns.map(|turn| turn.map(|part| -part));
            (self.normal, self.angles) = (-self.normal, angles(turns));
            self.twist = if self.twist < Fx::ZERO { -Fx::ONE } else { Fx::ONE };
        }
    }

    /// Its worst error, in radians.
    pub fn error(&self) -> Fx {
        self.stops().fold(self.twist.abs(), |worst, (_, gap)| worst.max(-gap))
    }

    /// For each end of each limit, the axis that leads away from it, and the gap to it.
    fn stops(&self) -> impl Iterator<Item = (Vec3, Fx)> {
        let ends = |at: usize| {
            let limit = self.limits[at]?;
            let [lower, upper] = self.angles[at].map_or([Fx::TAU; 2], |angle| [limit + angle, limit - angle]);
            Some([(self.axes[at], lower), (-self.axes[at], upper)])
        };
        (0..2).filter_map(ends).flatten()
    }

    fn twist_line(&self, lines: &Lines) -> Line {
        let mut line = lines.turning(self.normal);
        line.allowance += (lines.spin.dot(self.axes[0]) * lines.h * lines.spin.dot(self.axes[1])).half();
        line
    }

    /// The rows of an attached pair whose point bore the impulse `load`.
    pub fn holding_parts(
        &self,
        lines: &Lines,
        load: Wide,
        closing: impl Fn(Vec3) -> Vec3,
        emit: &mut impl FnMut(Line, Demand),
    ) {
        emit(self.twist_line(lines), Demand::Hold { closing: closing(Vec3::Z * self.twist).z });
        self.stops().for_each(|(axis, gap)| emit(lines.turning(axis), Demand::Stop { gap }));
        self.friction_parts(lines, load, emit);
    }

    /// The same rows while it is drawn, which turn it into its limits.
    pub fn turning_parts(&self, lines: &Lines, clock: &Clock, emit: &mut impl FnMut(Line, Demand)) {
        let motor =
            Motor::Position { target: Fx::ZERO, max_speed: HOOK_TURN_RATE, max_effort: self.max_torque };
        let servo = Drive::of(motor, self.inverse_inertia, clock);
        let back = |error| servo.demand(error, Fx::ZERO, [Fx::MAX; 2], clock);
        emit(self.twist_line(lines), back(self.twist));
        for (axis, gap) in self.stops() {
            let demand = if gap < -JOINT_PLAY { back(gap) } else { Demand::WeakStop { gap, cap: servo.cap } };
            emit(lines.turning(axis), demand);
        }
        self.friction_parts(lines, Wide::ZERO, emit);
    }

    fn friction_parts(&self, lines: &Lines, load: Wide, emit: &mut impl FnMut(Line, Demand)) {
        for axis in self.axes.into_iter().filter(|_| self.rub > Fx::ZERO) {
            emit(
                lines.turning(axis),
                Demand::Drive { speed: Fx::ZERO, give: Wide::ZERO, cap: load * self.rub },
            );
        }
    }
}

//! Measures a bearing that has a [`Special`], and gives its rows.

use tautline_base::limits::{MAX_SIZE, MAX_SPEED, MIN_SIZE};
use tautline_base::math::unsaturated::rotation_matrix;

use super::bearing::Bearing;
use super::gear::Meshed;
use super::lock::Lock;
use super::muscle::Muscle;
use super::part::{Demand, Line, Lines};
use super::special::Special;
use super::wheel::Wheel;
use crate::model::joint::{Coupling, Datum, Detail};
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, WORLD};
use crate::{Fx, JointKind, JointProps, Mat3, Pose, Vec3, Wide};

impl Bearing {
    /// Gives a new bearing what its kind or its motor adds. [`Joints`](super::Joints) sees to a gear.
    #[inline(never)]
    pub(super) fn specialise(
        &mut self,
        coupling: &Coupling,
        props: &JointProps,
        nodes: &[Node],
        clock: &Clock,
    ) {
        self.special = match (self.kind, coupling.datum) {
            (_, Some(Datum::Length(length))) => Some(Special::Distance {
                length: (!props.frees_distance()).then_some(length),
                passing: Fx::ZERO,
            }),
            (JointKind::Wheel, _) => {
                self.limits = None;
                Some(Special::Wheel(Wheel::new(props, coupling.reading.strut(), &self.sides, nodes, clock)))
            }
            (JointKind::Ball, _) => {
                self.sides.iter_mut().for_each(|side| side.measure(nodes, clock.h, false));
                props
                    .motor
                    .and_then(|motor| Muscle::new(motor, coupling, &self.sides, nodes, clock))
                    .map(Special::Muscle)
            }
            _ => None,
        };
    }

    /// Measures one whose sides have been measured, and tells whether that is all that it needs.
    #[inline(never)]
    pub(super) fn measure_special(&mut self, nodes: &[Node]) -> bool {
        let [a, b] = &mut self.sides;
        let gap = a.pose.position - b.pose.position;
        match &mut self.special {
            Some(Special::Distance { length, passing }) => {
                let parting = (nodes[a.node].velocity.at(a.lever) - nodes[b.node].velocity.at(b.lever))
                    .at_most(MAX_SPEED);
                self.axis = gap.normalized().or(parting.normalized()).unwrap_or(Vec3::Y);
                self.relative = Pose::from(Vec3::Z * self.axis.dot(gap));
                self.reading.rate = parting.dot(self.axis);
                *passing = (parting - self.axis * self.reading.rate).length();
                let error = length.map(|length| self.relative.position.z - length);
                self.point = Lock::along(
                    Mat3 { columns: [self.axis; 3] },
                    error.iter().len(),
                    Vec3::X * error.unwrap_or_default(),
                );
            }
            Some(Special::Wheel(wheel)) => {
                let parent = wheel.steer(b.pose.rotation);
                let axes @ Mat3 { columns: [up, forth, axle] } = rotation_matrix(parent);
                if b.node != WORLD {
                    b.lever += gap.shortened_into(MAX_SIZE.times(4));
                }
                wheel.measure(
                    up,
                    gap,
                    (nodes[a.node].velocity.at(a.lever) - nodes[b.node].velocity.at(b.lever))
                        .at_most(MAX_SPEED),
                );
                let (held, rise) = if wheel.is_sprung() { (2, Fx::ZERO) } else { (3, wheel.strut.offset) };
                self.point = Lock::along(
                    Mat3 { columns: [forth, axle, up] },
                    held,
                    Vec3::new(forth.dot(gap), axle.dot(gap), rise),
                );
                self.relative = Pose::new(Vec3::ZERO, parent.inverse() * a.pose.rotation);
                (self.alignment, self.axis) =
                    (Lock::alignment(JointKind::Hinge, axes, self.relative.rotation), axle);
                self.reading.rate = (a.turning.spin - b.turning.spin).dot(axle);
                self.reading.detail = Some(Detail::Wheel(wheel.strut));
            }
            Some(Special::Muscle(muscle)) => {
                muscle.measure(b.pose.rotation, b.pose.rotation.inverse() * a.pose.rotation);
                return false;
            }
            Some(Special::Gear(_)) | None => {}
        }
        true
    }

    /// All of its rows. A motor's come last.
    #[inline(never)]
    pub(super) fn special_parts(
        &self,
        special: &Special,
        clock: &Clock,
        closing: &dyn Fn(Vec3) -> Vec3,
        mut emit: &mut dyn FnMut(Line, Demand),
    ) {
        let glide = if let Special::Wheel(wheel) = special { wheel.glide() } else { Vec3::ZERO };
        let mut lines = Lines::new(&self.sides, glide, clock.h);
        match special {
            Special::Gear(gear) => {
                return emit(gear.line, Demand::Hold { closing: closing(Vec3::X * gear.error).x });
            }
            // Pivots that pass each other on straight lines part by u²·h²/2L.
            Special::Distance { passing, .. } => {
                let turn = (*passing * clock.h / self.relative.position.z.max(MIN_SIZE)).min(Fx::ONE);
                lines.sliding_allowance -= self.axis * (*passing * turn).half();
            }
            Special::Wheel(wheel) => {
                lines.turning_allowance += wheel.turning_allowance(self.sides[0].turning.spin, clock);
                wheel.parts(&lines, self.axis, clock, &mut emit);
            }
            Special::Muscle(_) => {}
        }
        self.point.parts(&lines, Lines::sliding, closing(self.point.error), &mut emit);
        self.later_parts(&lines, clock, closing, &mut emit);
        if let Special::Muscle(muscle) = special {
            muscle.parts(&lines, clock, &mut emit);
        }
    }

    /// The mass that keeps a body stable sideways under a distance joint's impulse times a substep.
    pub(super) fn swinging_mass(&self, load: Wide) -> Wide {
        if self.kind == JointKind::Distance {
            load / self.relative.position.z.max(MIN_SIZE).into()
        } else {
            Wide::ZERO
        }
    }

    pub(super) fn is_special_busy(&self) -> bool {
        match &self.special {
            Some(Special::Wheel(wheel)) => wheel.is_steering(),
            Some(Special::Muscle(muscle)) => {
                muscle.is_driving(self.sides[0].turning.spin - self.sides[1].turning.spin)
            }
            _ => false,
        }
    }

    /// A hinge or a slider, as a gear sees it.
    pub(super) fn meshed(&self, clock: &Clock) -> Meshed {
        let (line, screw) = match self.kind {
            JointKind::Slider => (
                Lines::new(&self.sides, self.axis * self.reading.rate, clock.h).sliding(self.axis),
                Twist::along(self.axis),
            ),
            _ => (
                Lines::of_turns(&self.sides, clock.h).turning(self.axis),
                Twist { linear: Vec3::ZERO, angular: self.axis },
            ),
        };
        Meshed {
            nodes: self.nodes(),
            travel: self.reading.travel,
            line,
            pivot: self.sides[0].pose.position,
            screw,
        }
    }
}

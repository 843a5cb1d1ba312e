//! A point's contact with a body or with another point, or its hold on an attachment that slides.

use core::ops::Range;

use super::friction::Friction;
use super::slide::Slider;
use super::{Kind, NONE, Point, Wires};
use crate::model::rope::Grasp;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::direct::primal::Stance;
use crate::solve::direct::primal::{Hold, Latch, Spring};
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::State;
use crate::tolerances::CONTACT_RECOVERY_SPEED;
use crate::{Attachment, AttachmentId, AttachmentKind, BodyId, Fx, Vec3, Wide, fx};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Other {
    Body(BodyId),
    /// A point of a wire.
    Rope(u32),
    Attachment(AttachmentId),
}

#[derive(Clone, Default)]
pub(super) struct Touch {
    pub point: u32,
    pub other: Other,
    /// The point's next touch.
    pub next: u32,
    /// The node of the body, and the same if that feels the rope.
    pub body: NodeIndex,
    pub felt: NodeIndex,
    /// The piece of the body that it last lay on in this tick.
    pub piece: u32,
    /// Towards the point, then along the rope and across it.
    pub normal: Vec3,
    pub axes: [Vec3; 2],
    /// The direction of the edge that the surface turns round, if it does.
    pub crease: Option<Vec3>,
    pub is_flat: bool,
    /// How fast the surface runs over its body.
    pub belt: Vec3,
    /// Whether its body has a coil, whose clamp steadies that body.
    pub is_on_coil: bool,
    /// Where the point touches, and what the surface curves round there.
    pub site: Vec3,
    pub hub: Vec3,
    pub gap: Fx,
    /// The least speed at which the point leaves, and the velocity with which it seeks its place.
    pub leaving: Fx,
    pub seeking: Vec3,
    /// It stands in for a bend that could not be added, and lasts one substep.
    pub is_passing: bool,
    /// Whether the rope runs through the point, and through the other point.
    pub slides: [bool; 2],
    pub friction: Friction,
    /// The mass that it must bear: that of its rig, or else what would weigh as much as the tension, which a winch, a
    /// bungee or a kinematic body can make far greater.
    pub borne: Wide,
    pub hold: Hold,
    pub springs: Range<usize>,
    /// Those of its springs' parts, and the first one's miss.
    pub bits: u64,
    pub miss: Fx,
    pub latch: Latch,
    pub stance: Stance,
    pub is_on_knot: bool,
    /// Whether something else pushes its point the opposite way.
    pub is_squeezed: bool,
    /// In the last solve: its impulse along the normal, which may be a pull, or else how fast it sank.
    pub impulse: Wide,
    pub sinking: Fx,
    /// What else that gave a knot or an attachment, as a part of the tick's mean force.
    pub side_force: Vec3,
    pub grasp: Grasp,
    /// The last known speed of slip in this substep. The grasp has the one foreseen for the next.
    pub slip: Fx,
    /// The last known impulse along the normal, or of an attachment in all.
    pub push: Wide,
    /// Its force on the point, averaged over the tick.
    pub force: Vec3,
    pub slide: Option<Slider>,
}

impl Other {
    pub fn body(self) -> Option<BodyId> {
        if let Self::Body(id) = self { Some(id) } else { None }
    }
}

impl Default for Other {
    fn default() -> Self {
        Self::Rope(NONE)
    }
}

impl Point {
    /// Its own, out of those of all wires.
    #[inline(always)]
    pub(super) fn touches_in<'a>(&self, all: &'a [Touch]) -> impl Iterator<Item = &'a Touch> + use<'a> {
        core::iter::successors(all.get(self.first_touch as usize), |touch| all.get(touch.next as usize))
    }
}

impl Touch {
    pub fn new(point: u32, other: Other, normal: Vec3, wires: &Wires, state: &State) -> Self {
        let props = |point| &state.ropes[wires.wire_of(point).id].props;
        let friction = match other {
            Other::Body(id) => Friction::on_body(props(point), state.bodies[id].props.friction),
            Other::Rope(other) => Friction::between(props(point), props(other)),
            Other::Attachment(_) => Friction::default(),
        };
        Self { point, other, normal, friction, next: NONE, piece: NONE, ..Self::default() }
    }

    pub fn of_slide(point: u32, id: AttachmentId, held: &Attachment, clock: &Clock) -> Self {
        Self {
            point,
            other: Other::Attachment(id),
            slide: Slider::of(held, clock),
            push: Wide::from(held.force.rough_length()) * clock.h,
            ..Self::default()
        }
    }

    /// Sets the gap, and from it how fast the point may close in or must leave.
    pub fn set_gap(&mut self, gap: Fx, hardness: Fx, clock: &Clock) {
        let recovery = (-gap * clock.stable_rate(hardness)).min(CONTACT_RECOVERY_SPEED);
        (self.gap, self.leaving) = (gap, if gap > Fx::ZERO { -gap.times(clock.rate) } else { recovery });
    }

    /// For a point that goes round a curve: takes the plane on which it will end the substep. Its edges pull as they will
    /// lie then, and would drag it back along the plane that it starts on.
    pub fn go_round(&mut self, velocity: Vec3, body: &Node, clock: &Clock) {
        let Some(crease) = self.crease else { return };
        let (onward, radius) =
            (crease.cross(self.normal), self.normal.dot(self.site - self.hub).max(Fx::ZERO));
        let travel = (onward.dot(velocity - body.velocity.at(self.hub - body.position)) * clock.h)
            .clamp(-radius.half(), radius.half());
        if let Some(normal) =
            (self.normal * radius + onward * travel).normalized().filter(|_| radius > Fx::ZERO)
        {
            self.leaving += (radius - radius * normal.dot(self.normal)).times(clock.rate);
            self.normal = normal;
        }
    }

    pub fn points(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.point), if let Other::Rope(other) = self.other { Some(other) } else { None }]
            .into_iter()
            .flatten()
    }

    /// Whether another thing pushes the same point the opposite way.
    #[inline]
    pub fn opposes(&self, other: &Self) -> bool {
        self.other != other.other && self.normal.dot(other.normal) < -Fx::ONE.half()
    }

    fn spring_count(&self) -> usize {
        3 + usize::from(self.slides[0]) + usize::from(self.slides[1] || self.slide.is_some())
    }

    pub fn is_stop(&self) -> bool {
        self.slide.is_some() || self.grasp.is_tense && (self.push > Wide::ZERO || self.stance == Stance::Acts)
    }

    /// For a stop on a body: the velocity that it has from being there, and the body's mass.
    pub fn holder(&self, own: Vec3, nodes: &[Node]) -> Option<(Vec3, Wide)> {
        let body = &nodes[self.body];
        let carried = body.start.at(self.hub - body.position);
        let slip = if self.slides[0] { Vec3::ZERO } else { self.axes[0] * self.axes[0].dot(own - carried) };
        // One that has yet to land would be held off the surface by its own legs, which would then do work on its load.
        let landing = self.normal * self.normal.dot(own - carried).max(self.leaving).min(Fx::ZERO);
        (!matches!(self.other, Other::Rope(_))).then_some((carried + slip + landing, nodes[self.felt].mass))
    }

    pub fn surface_velocity(&self, nodes: &[Node]) -> Vec3 {
        let body = &nodes[self.body];
        body.velocity.at(self.hub - body.position)
    }

    /// Raises a body's floor to bear the last known push, which turns it back like a spring.
    pub fn raise_floor(&self, nodes: &mut [Node], clock: &Clock) {
        if self.felt != WORLD && !self.is_on_coil {
            let body = &mut nodes[self.body];
            body.floor.moment += self.push * clock.h * (self.hub - body.position).rough_length();
        }
    }
}

impl Wires {
    /// Gives each touch its body, its axes and room for its springs, and lists it under its wire.
    pub(super) fn place_touches(&mut self, state: &State, bodies: &Bodies, clock: &Clock) {
        let mut touches = core::mem::take(&mut self.touches);
        for at in 0..self.list.len() {
            let (wire, first) = (&self.list[at], self.placed.len());
            if wire.is_settled {
                continue;
            }
            for point in wire.shaping(&self.edges) {
                let mut next = self.points[point].first_touch;
                let own = self.placed.len();
                while let Some(touch) = touches.get_mut(next as usize) {
                    self.placed.push(next);
                    next = touch.next;
                    touch.springs = self.spring_count..self.spring_count + touch.spring_count();
                    self.spring_count = touch.springs.end;
                    self.place_touch(touch, state, bodies, clock);
                }
                for &at in &self.placed[own..] {
                    let is_opposed = |&other: &u32| touches[at as usize].opposes(&touches[other as usize]);
                    touches[at as usize].is_squeezed = self.placed[own..].iter().any(is_opposed);
                }
            }
            self.list[at].touches = first..self.placed.len();
        }
        self.springs.resize(self.springs.len().max(self.spring_count), Spring::default());
        self.touches = touches;
    }

    #[inline]
    fn place_touch(&self, touch: &mut Touch, state: &State, bodies: &Bodies, clock: &Clock) {
        let is_felt = match touch.other {
            Other::Rope(_) => false,
            Other::Body(_) => state.ropes[self.wire_of(touch.point).id].props.push_bodies,
            Other::Attachment(id) => {
                touch.body = self.place_slide(touch, &state.attachments[id], state, bodies, clock);
                state.attachments[id].props.kind == AttachmentKind::Dynamic
            }
        };
        touch.felt = if is_felt { touch.body } else { WORLD };
        touch.is_on_knot = touch.points().any(|point| self.point(point).knot.is_some());
        if touch.slide.is_none() {
            self.orient(touch);
        }
    }
}

impl Wires {
    /// Lets the rope run through each bend by its first touch that can hold it in place.
    pub(super) fn choose_sliding(&mut self) {
        self.change_unsettled_points(|point| point.slides = false);
        let mut has_swapped = false;
        for at in 0..self.touches.len() {
            let Touch { point, other, .. } = self.touches[at];
            if self.wire_of(point).is_settled {
                continue;
            }
            let may_slide = |index: u32| {
                let Point { kind, slides, wire, along, .. } = *self.point(index);
                kind == Kind::Bend && !slides && !self.is_knotted(wire, [along; 2]) && !self.is_wedged(index)
            };
            let slides = match other {
                _ if self.touches[at].is_passing => [false; 2],
                Other::Attachment(_) => [true, false],
                Other::Body(_) => [may_slide(point), false],
                Other::Rope(other) => {
                    [point, other].map(|index| may_slide(index) && self.are_crossed(point, other))
                }
            };
            let touch = &mut self.touches[at];
            touch.slides = slides;
            touch
                .points()
                .zip(slides)
                .for_each(|(index, slides)| self.points[index as usize].slides |= slides);
            if let (Other::Rope(other), [false, true]) = (other, slides) {
                (touch.point, touch.other, touch.slides) = (other, Other::Rope(point), [true, false]);
                (touch.normal, touch.seeking, touch.force) = (-touch.normal, -touch.seeking, -touch.force);
                has_swapped = true;
            }
        }
        if has_swapped {
            self.list_touches();
        }
    }

    /// Whether a bend has a second touch that meets it head-on. It could not give way to that and keep its place.
    fn is_wedged(&self, point: u32) -> bool {
        let heading = || self.directions(point).into_iter().sum::<Vec3>().normalized().unwrap_or_default();
        self.touches_of(point).skip(1).any(|touch| touch.normal.dot(heading()).abs() > fx!(0.7))
    }

    /// The directions of a point's two edges. At an end both are that of its only one.
    pub(super) fn directions(&self, point: u32) -> [Vec3; 2] {
        let [behind, ahead] =
            self.point(point).edges.map(|at| self.edges.get(at as usize).map(|edge| edge.direction()));
        [behind.or(ahead), ahead.or(behind)].map(|direction| direction.unwrap_or(Vec3::X))
    }

    /// Whether two ropes are at over 30°, so that their meeting has a place on each.
    fn are_crossed(&self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|point| self.directions(point));
        let is_folded = |[behind, ahead]: [Vec3; 2]| behind.dot(ahead) < Fx::ZERO;
        is_folded(a) || is_folded(b) || (a[0] + a[1]).cross(b[0] + b[1]).length_squared() > Wide::ONE.times(4)
    }

    fn orient(&self, touch: &mut Touch) {
        let ([behind, ahead], normal) = (self.directions(touch.point), touch.normal);
        let heading = (behind + ahead).cross(normal);
        let across = heading.normalized().filter(|_| heading.max_norm() > fx!(0.001));
        let mut across = across.unwrap_or_else(|| normal.perpendicular());
        // A bend must stay on a sharp edge. On a round surface, any place across the rope will do as well.
        let is_sharp = || (touch.site - touch.hub).dot(normal) < self.wire_of(touch.point).radius.times(3);
        if let Some(crease) = touch.crease.filter(|_| touch.slides[0] && is_sharp()) {
            let crease = (crease - normal * crease.dot(normal)).normalized().unwrap_or(across);
            // A rope within 30° of a crease has no place on it: that would run along the rope like a cut through scissors.
            if crease.dot(across).abs() > fx!(0.5) {
                across = if crease.dot(across) < Fx::ZERO { -crease } else { crease };
            }
        }
        touch.axes = [normal.cross(across), across];
        touch.friction.wrap(0, [behind, ahead], normal);
        if let (Other::Rope(other), true) = (touch.other, touch.slides[1]) {
            touch.friction.wrap(1, self.directions(other), -normal);
        }
    }
}

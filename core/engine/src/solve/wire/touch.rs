//! A point's contact with a body or with another point, or its hold on an attachment that slides.
//!
//! | Row | At a point that stays in the rope | At a bend that slides |
//! |---|---|---|
//! | 0 | It does not sink in | The same |
//! | 1 | Friction along the rope | It keeps its place on the surface |
//! | 2 | Friction across the rope | The same, along the crease that it lies in |
//! | 3 | | Friction on σ |
//!
//! Where two bends cross, row 2 keeps the second's place too, and row 4 is friction on its σ.

use tautline_base::limits::MAX_SPEED;

use super::friction::Friction;
use super::reel::stoppable_speed;
use super::{Kind, NONE, Wires, sigma};
use crate::model::rope::Grasp;
use crate::model::twist::Twist;
use crate::solve::bodies::Bodies;
use crate::solve::clock::Clock;
use crate::solve::direct::Row;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::state::State;
use crate::tolerances::{CONTACT_RECOVERY_SPEED, PATH_SOFTNESS, RECOVERY, RECOVERY_SPEED, RIGID_SOFTNESS};
use crate::{Attachment, AttachmentId, AttachmentKind, BodyId, Fx, Slide, Target, Vec3, Wide, fx};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Other {
    Body(BodyId),
    /// A point of a wire.
    Rope(u32),
    Attachment(AttachmentId),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Touch {
    pub point: u32,
    pub other: Other,
    /// The point's next touch.
    pub next: u32,
    pub nodes: [NodeIndex; 2],
    /// The node of the body, even if that does not feel the rope.
    body: NodeIndex,
    /// Towards the point, then along the rope and across it.
    pub normal: Vec3,
    pub axes: [Vec3; 2],
    /// The direction of the edge that the surface turns round, if it does.
    pub crease: Option<Vec3>,
    pub is_flat: bool,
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
    pub inverse_mass: Wide,
    compliance: Wide,
    pub grasp: Grasp,
    /// The last known impulse along the normal, or of an attachment in all.
    pub push: Wide,
    /// Its force on the point, averaged over the tick.
    pub force: Vec3,
    /// For an attachment: the speeds between which it stays clear of its neighbours.
    free_speeds: [Fx; 2],
    drive: Option<Slide>,
}

impl Default for Other {
    fn default() -> Self {
        Self::Rope(NONE)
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
        Self { point, other, normal, friction, next: NONE, ..Self::default() }
    }

    pub fn of_slide(point: u32, id: AttachmentId, held: &Attachment, clock: &Clock) -> Self {
        Self {
            point,
            other: Other::Attachment(id),
            drive: held.props.slide,
            compliance: held.props.compliance.times(clock.rate).times(clock.rate),
            push: Wide::from(held.force.rough_length()) * clock.h,
            ..Self::default()
        }
    }

    /// Sets the gap, and from it how fast the point may close in or must leave.
    pub fn set_gap(&mut self, gap: Fx, hardness: Fx, clock: &Clock) {
        let recovery = (-gap * clock.stable_rate(hardness)).min(CONTACT_RECOVERY_SPEED);
        (self.gap, self.leaving) = (gap, if gap > Fx::ZERO { -gap.times(clock.rate) } else { recovery });
    }

    pub fn points(&self) -> impl Iterator<Item = u32> + use<> {
        [Some(self.point), if let Other::Rope(other) = self.other { Some(other) } else { None }]
            .into_iter()
            .flatten()
    }

    pub fn row_count(&self) -> u32 {
        3 + u32::from(self.slides[0]) + u32::from(self.slides[1] || self.drive.is_some())
    }

    pub fn is_stop(&self) -> bool {
        self.drive.is_some() || self.grasp.is_tense && self.push > Wide::ZERO
    }

    /// For a stop on a body: the velocity that it has from being there, and the body's mass.
    pub fn holder(&self, own: Vec3, nodes: &[Node]) -> Option<(Vec3, Wide)> {
        let body = &nodes[self.body];
        let carried = body.start.at(self.hub - body.position);
        let slip = if self.slides[0] { Vec3::ZERO } else { self.axes[0] * self.axes[0].dot(own - carried) };
        (!matches!(self.other, Other::Rope(_))).then_some((carried + slip, nodes[self.nodes[1]].mass))
    }

    pub fn surface_velocity(&self, nodes: &[Node]) -> Vec3 {
        let body = &nodes[self.body];
        body.velocity.at(self.hub - body.position)
    }

    /// Raises a body's floor to bear the last known push, which turns it back like a spring.
    pub fn raise_floor(&self, nodes: &mut [Node], clock: &Clock) {
        if !matches!(self.other, Other::Rope(_)) && self.nodes[1] != WORLD {
            let body = &mut nodes[self.body];
            body.floor.moment += self.push * clock.h * (self.hub - body.position).rough_length();
        }
    }

    /// Its rows of friction: along the rope, and across it or along the other rope.
    pub fn friction_rows(&self) -> [usize; 2] {
        [if self.slides[0] { 3 } else { 1 }, if self.slides[1] { 4 } else { 2 }]
    }

    pub fn settle(&mut self, rows: &[Row], nodes: &[Node], clock: &Clock) {
        if self.drive.is_some() {
            self.push = Row::rough_impulse(&rows[..3]);
            return;
        }
        self.push = rows[0].impulse;
        self.grasp.push = self.push.times(clock.rate).to_fx();
        let [along, across] = self.friction_rows().map(|at| rows[at].miss(nodes));
        self.grasp.slip = Vec3::new(along, across, Fx::ZERO).length().min(MAX_SPEED);
    }
}

impl Wires {
    /// Gives each touch its nodes and axes, once the points have theirs.
    pub(super) fn place_touches(&mut self, state: &State, bodies: &Bodies, clock: &Clock) {
        for at in 0..self.touches.len() {
            if self.wire_of(self.touches[at].point).is_settled {
                continue;
            }
            let mut touch = self.touches[at];
            let own = self.point(touch.point).node;
            (touch.body, touch.nodes) = match touch.other {
                Other::Rope(other) => (WORLD, [own, self.point(other).node]),
                Other::Body(id) => {
                    let is_felt = state.ropes[self.wire_of(touch.point).id].props.push_bodies;
                    (bodies.node_of(id), [own, if is_felt { bodies.node_of(id) } else { WORLD }])
                }
                Other::Attachment(id) => {
                    let body = self.place_slide(&mut touch, &state.attachments[id], state, bodies, clock);
                    let is_felt = state.attachments[id].props.kind == AttachmentKind::Dynamic;
                    (body, [own, if is_felt { body } else { WORLD }])
                }
            };
            if touch.drive.is_none() {
                self.orient(&mut touch);
            }
            self.touches[at] = touch;
        }
    }

    /// Finds where a sliding attachment's anchor is and how far it may slide, and gives its body's node.
    fn place_slide(
        &self,
        touch: &mut Touch,
        held: &Attachment,
        state: &State,
        bodies: &Bodies,
        clock: &Clock,
    ) -> NodeIndex {
        let (anchor, body) = match held.target {
            Target::Body(id) => {
                (bodies.present_pose(id, &state.bodies[id]).to_world(held.pins[0].anchor), bodies.node_of(id))
            }
            _ => (held.pins[0].anchor, WORLD),
        };
        let (point, margin) = (
            self.point(touch.point),
            held.actor.rope().map_or(Fx::ZERO, |id| state.ropes[id].slide_margin()),
        );
        let gap = clock.covering(anchor - point.position);
        touch.seeking =
            if touch.compliance > Wide::ZERO { gap } else { (gap * RECOVERY).at_most(RECOVERY_SPEED) };
        (touch.site, touch.hub, touch.normal, touch.axes) = (anchor, anchor, Vec3::X, [Vec3::Y, Vec3::Z]);
        touch.free_speeds = [0, 1].map(|side| {
            let mut barrier = self.point(point.beside[side]);
            while !barrier.is_barrier() {
                barrier = self.point(barrier.beside[side]);
            }
            let room = ((barrier.along - point.along).abs() - margin).max(Fx::ZERO);
            let room = if barrier.kind == Kind::Slide { room.half() } else { room };
            if side == 0 { -room } else { room }
        });
        body
    }
}

impl Wires {
    /// Lets the rope run through each bend by its first touch that can hold it in place.
    pub(super) fn choose_sliding(&mut self) {
        self.change_unsettled_points(|point| point.slides = false);
        for at in 0..self.touches.len() {
            let Touch { point, other, .. } = self.touches[at];
            if self.wire_of(point).is_settled {
                continue;
            }
            let may_slide = |index: u32| self.point(index).kind == Kind::Bend && !self.point(index).slides;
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
            }
        }
        self.list_touches();
    }

    /// The directions of a point's two edges. At an end both are that of its only one.
    pub(super) fn directions(&self, point: u32) -> [Vec3; 2] {
        let [behind, ahead] =
            self.point(point).edges.map(|at| self.edges.get(at as usize).map(|edge| edge.direction));
        [behind.or(ahead), ahead.or(behind)].map(|direction| direction.unwrap_or(Vec3::X))
    }

    /// Whether two ropes are at enough of an angle for their meeting to have a place on each.
    fn are_crossed(&self, a: u32, b: u32) -> bool {
        let [a, b] = [a, b].map(|point| self.directions(point));
        let is_folded = |[behind, ahead]: [Vec3; 2]| behind.dot(ahead) < Fx::ZERO;
        is_folded(a) || is_folded(b) || (a[0] + a[1]).cross(b[0] + b[1]).length_squared() > Wide::ONE
    }

    fn orient(&self, touch: &mut Touch) {
        let ([behind, ahead], normal) = (self.directions(touch.point), touch.normal);
        let heading = (behind + ahead).cross(normal);
        let across = heading.normalized().filter(|_| heading.max_norm() > fx!(0.001));
        let mut across = across.unwrap_or_else(|| normal.perpendicular());
        if let Some(crease) = touch.crease.filter(|_| touch.slides[0]) {
            let crease = (crease - normal * crease.dot(normal)).normalized().unwrap_or(across);
            // A rope that runs nearly along a crease has no place on it.
            if crease.dot(across).abs() > fx!(0.2) {
                across = if crease.dot(across) < Fx::ZERO { -crease } else { crease };
            }
        }
        touch.axes = [normal.cross(across), across];
        let other = if let Other::Rope(other) = touch.other { other } else { touch.point };
        touch.friction.wrap([[behind, ahead], self.directions(other)], touch.slides[1]);
    }

    pub(super) fn prepare_touch(&mut self, at: usize, rows: &mut [Row], nodes: &[Node], clock: &Clock) {
        let (touch, point) = (&self.touches[at], self.point(self.touches[at].point));
        let body = &nodes[touch.body];
        let [to_hub, to_site] = [touch.hub, touch.site].map(|place| place - body.position);
        let arc = if touch.body == WORLD { Vec3::ZERO } else { body.bend(to_hub, clock.h) };
        let rigid = touch.inverse_mass.scaled(RIGID_SOFTNESS);
        let row = |jacobian: [Twist; 2], target: Fx| {
            let unfelt = if touch.nodes[1] == WORLD { jacobian[1].dot(&body.velocity) } else { Fx::ZERO };
            let (nodes, target) = (touch.nodes, target - unfelt);
            Row { nodes, jacobian, target, compliance: rigid, bounds: Row::UNBOUNDED, ..Row::default() }
        };
        let on_body =
            |direction: Vec3, lever: Vec3| Twist { linear: -direction, angular: direction.cross(lever) };
        let of_place = |direction: Vec3, target: Fx| {
            let other = match touch.other {
                Other::Rope(other) => self.point(other).measure(-direction),
                _ => on_body(direction, to_hub),
            };
            row([point.measure(direction), other], target + direction.dot(arc))
        };
        let of_slip = |direction: Vec3| {
            let own = if touch.slides[0] { point.measure(direction) } else { Twist::along(direction) };
            let is_on_rope = matches!(touch.other, Other::Rope(_));
            row(
                [own, if is_on_rope { Twist::along(-direction) } else { on_body(direction, to_site) }],
                Fx::ZERO,
            )
        };
        let backwards = Twist { linear: Vec3::ZERO, angular: sigma(-Fx::ONE) };
        let seeking = |direction: Vec3| of_place(direction, touch.seeking.dot(direction));
        if let Some(drive) = touch.drive {
            for (row, axis) in rows.iter_mut().zip(Vec3::AXES) {
                *row = Row { compliance: touch.compliance.max(rigid), ..seeking(axis) };
            }
            let [behind, ahead] = touch.free_speeds;
            let speed = drive.speed.clamp(-stoppable_speed(-behind, clock), stoppable_speed(ahead, clock));
            let (most, slide) = (Wide::from(drive.max_force) * clock.h, [backwards, Twist::default()]);
            rows[3] = Row { bounds: [-most, most], ..row(slide, -speed) };
            rows[4] = match -behind < ahead {
                true => Row { bounds: [-Wide::MAX, Wide::ZERO], ..row(slide, -behind.times(clock.rate)) },
                false => Row { bounds: Row::ONE_WAY, ..row(slide, -ahead.times(clock.rate)) },
            };
            return;
        }
        rows[0] = Row {
            compliance: touch.inverse_mass.scaled(PATH_SOFTNESS),
            bounds: Row::ONE_WAY,
            // A contact that has just been run into is more likely to push than not.
            impulse: if touch.grasp.push < Fx::ZERO { Wide::from_bits(1) } else { touch.push },
            ..of_place(touch.normal, touch.leaving)
        };
        for (side, axis) in touch.axes.into_iter().enumerate() {
            rows[1 + side] = if touch.slides[side] { seeking(axis) } else { of_slip(axis) };
        }
        if touch.slides[0] {
            let heading = point.tangent.normalized().unwrap_or(touch.axes[0]);
            let turning = if touch.body == WORLD { Vec3::ZERO } else { heading.cross(to_site - to_hub) };
            rows[3] = row([backwards, Twist { linear: Vec3::ZERO, angular: turning }], Fx::ZERO);
        }
        if touch.slides[1] {
            rows[4] = row([Twist::default(), backwards], Fx::ZERO);
        }
        self.limit_friction(at, rows);
    }
}

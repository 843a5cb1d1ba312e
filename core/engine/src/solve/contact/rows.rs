//! A contact on a load path, as rows of a rig: one for each point, two for sliding and one for twisting.
//!
//! Friction's bounds come from the last known push, and a push that proves far off earns another pass. The first
//! sliding row lies along the slip, or along the friction if there is none. Across a slip of speed u the impulse
//! is bound·v/u, which keeps the whole against the motion as that turns.

use super::{ContactConstraint, ContactIndex, Contacts};
use crate::model::contact::Impulses;
use crate::model::twist::Twist;
use crate::solve::clock::Clock;
use crate::solve::constraint::Constraints;
use crate::solve::direct::Row;
use crate::solve::node::{Node, NodeIndex, WORLD};
use crate::store::Store;
use crate::tolerances::{
    CREEP_SPEED, LOADED_RECOVERY_SPEED, LOADED_SOFTNESS, RECOVERY, RIGID_SOFTNESS, SLIP_SPEED, TOUCH_DISTANCE,
};
use crate::{Fx, Rope, Vec3, Wide};

impl ContactConstraint {
    fn row(&self, direction: Vec3, offset: Vec3) -> Row {
        let side = |side: usize, linear: Vec3| match self.nodes[side] {
            WORLD => Twist::default(),
            _ => Twist { linear, angular: (self.patch.levers[side] + offset).cross(linear) },
        };
        Row { nodes: self.nodes, jacobian: [side(0, -direction), side(1, direction)], ..Row::default() }
    }

    /// The most friction that some impulses bear, for sliding and for twisting.
    fn grips(&self, impulses: &Impulses) -> [Fx; 2] {
        // If the push made up for what friction takes from a rebound, a corner could leave with more energy than it brought.
        if self.contact.cache.rebounds.is_some() {
            return [Fx::ZERO; 2];
        }
        let radius = |offset: Vec3| if self.patch.count > 1 { offset.length() } else { self.least_radius };
        let points = impulses.normal.into_iter().zip(self.patch.offsets).take(self.patch.count);
        let moment: Fx =
            points.filter(|&(push, _)| push > Fx::ZERO).map(|(push, offset)| push * radius(offset)).sum();
        [self.grip(impulses), moment * self.friction]
    }

    fn grip(&self, impulses: &Impulses) -> Fx {
        (impulses.push().max(Fx::ZERO) * self.friction).min(self.texture.most_friction)
    }

    fn prepare_pushes(&self, rows: &mut [Row], arc: Vec3, inverse_mass: Wide, clock: &Clock) {
        let (cache, normal) = (&self.contact.cache, self.patch.normal);
        for (at, row) in rows.iter_mut().enumerate() {
            let (gap, closing) = (self.patch.gaps[at], self.patch.gaps[at].times(clock.rate));
            let rebound = cache.rebounds.map_or(Fx::ZERO, |rebounds| rebounds[at]);
            let target = match gap {
                _ if gap <= TOUCH_DISTANCE && rebound > Fx::ZERO => rebound,
                _ if gap > Fx::ZERO => -closing,
                _ => (-closing * RECOVERY).min(LOADED_RECOVERY_SPEED),
            };
            let is_pushing =
                cache.impulses.normal[at] > Fx::ZERO || cache.impulses.push() == Fx::ZERO && self.is_impact;
            *row = Row {
                target: target - normal.dot(arc),
                compliance: inverse_mass.scaled(LOADED_SOFTNESS),
                bounds: Row::ONE_WAY,
                impulse: Wide::from_bits(is_pushing.into()),
                ..self.row(normal, self.patch.offsets[at])
            };
        }
    }

    fn prepare_friction(&self, rows: &mut [Row], arc: Vec3, nodes: &[Node], inverse_mass: Wide) {
        let (impulses, normal) = (&self.contact.cache.impulses, self.patch.normal);
        let flat = |vector: Vec3| vector - normal * normal.dot(vector);
        let (relative, [most, most_twist]) = (self.relative(nodes, |node| node.start), self.grips(impulses));
        let slip = flat(relative.linear + arc);
        let was_sliding = impulses.friction.length_squared() >= Wide::product(most, most - most.over(16));
        let slips = was_sliding && slip.max_norm() > SLIP_SPEED;
        let along = if slips { -slip } else { flat(impulses.friction) };
        let along = along.normalized().filter(|_| along.max_norm() > Fx::from_bits(1 << 12));
        let along = along.unwrap_or_else(|| normal.perpendicular());
        // Contacts that share a load then reach their limits together.
        let creeping = |bound: Wide| {
            inverse_mass
                .scaled(RIGID_SOFTNESS)
                .max(Wide::from(CREEP_SPEED) / bound.max(Wide::ONE.scaled(-40)))
        };
        let bound = Wide::product(self.unit_mass, most);
        let rigid = creeping(bound);
        let sliding = |direction: Vec3, compliance: Wide, impulse: Wide| Row {
            target: -direction.dot(arc),
            compliance,
            bounds: [-bound, bound],
            impulse,
            ..self.row(direction, Vec3::ZERO)
        };
        let give = if slips && most > Fx::ZERO { Wide::from(-slip.dot(along)) / bound } else { Wide::ZERO };
        rows[0] = sliding(along, rigid, if slips { bound } else { Wide::ZERO });
        rows[1] = sliding(normal.cross(along), rigid.max(give), Wide::ZERO);
        let bound = Wide::product(self.unit_mass, most_twist);
        rows[2] = Row {
            nodes: self.nodes,
            jacobian: [-normal, normal].map(|angular| Twist { linear: Vec3::ZERO, angular }),
            compliance: creeping(bound),
            bounds: [-bound, bound],
            impulse: Wide::product(self.unit_mass, impulses.twist + impulses.twist.over(16)),
            ..Row::default()
        };
    }
}

impl Constraints<ContactIndex> for Contacts {
    fn links(&self, _: &[Node]) -> impl Iterator<Item = (ContactIndex, [NodeIndex; 2], u32)> {
        let direct = self.iter().filter(|(_, contact)| contact.is_direct && !contact.has_ended());
        direct.map(|(at, contact)| {
            (at, contact.nodes, contact.patch.count as u32 + if contact.friction > Fx::ZERO { 3 } else { 0 })
        })
    }

    fn is_touching(&self, _: ContactIndex) -> bool {
        true
    }

    fn begin_substep(&mut self, at: ContactIndex, _: &Store<Rope>, nodes: &[Node], _: Wide, clock: &Clock) {
        let (contact, tracks) = self.with_tracks(at);
        contact.follow(nodes, tracks);
        contact.begin_substep(nodes, |node| node.start, clock);
    }

    fn prepare(
        &mut self,
        at: ContactIndex,
        rows: &mut [Row],
        nodes: &[Node],
        inverse_mass: Wide,
        clock: &Clock,
    ) {
        let contact = &self[at];
        let ((pushes, friction), arc) = (rows.split_at_mut(contact.patch.count), contact.bias(nodes, clock));
        contact.prepare_pushes(pushes, arc, inverse_mass, clock);
        if !friction.is_empty() {
            contact.prepare_friction(friction, arc, nodes, inverse_mass);
        }
    }

    fn read_impulses(&mut self, at: ContactIndex, rows: &[Row], _: &[Node], _: Wide, _: &Clock) -> bool {
        let contact = &mut self[at];
        let per_mass = Wide::ONE / contact.unit_mass.into();
        let own =
            |row: &Row| if row.impulse == Wide::ZERO { Fx::ZERO } else { (row.impulse * per_mass).to_fx() };
        let (pushes, friction) = rows.split_at(contact.patch.count);
        let mut impulses = Impulses::default();
        impulses.normal.iter_mut().zip(pushes).for_each(|(push, row)| *push = own(row));
        let [first, second, twist] = friction else {
            contact.contact.cache.impulses = impulses;
            return true;
        };
        let direction = |row: &Row| {
            if contact.nodes[1] == WORLD { -row.jacobian[0].linear } else { row.jacobian[1].linear }
        };
        impulses.friction = Vec3::blend(direction(first), own(first), direction(second), own(second));
        impulses.twist = own(twist);
        let was = core::mem::replace(&mut contact.contact.cache.impulses, impulses);
        let [was, is] = [was, impulses].map(|impulses| contact.grip(&impulses));
        let is_bounded = [first, second].iter().any(|row| row.impulse.abs() >= row.bounds[1]);
        let is_close = (is - was).abs() <= is.max(was).over(16) + SLIP_SPEED;
        is_close
            || contact.contact.cache.rebounds.is_some()
            || !is_bounded && impulses.friction.length_squared() <= Wide::product(is, is)
    }

    /// A contact that pulls on a body, as a link of a chain does, turns it back like a spring.
    fn raise_floors(&self, at: ContactIndex, nodes: &mut [Node], clock: &Clock) {
        let contact = &self[at];
        let stiffness = Wide::product(contact.unit_mass, contact.contact.cache.impulses.push()) * clock.h;
        for (side, outward) in [(0, contact.patch.normal), (1, -contact.patch.normal)] {
            let node = &mut nodes[contact.nodes[side]];
            let pull = -(contact.patch.levers[side] - contact.rolls()[side]).dot(outward);
            if node.is_movable() && pull > Fx::ZERO {
                node.floor.moment += stiffness * pull;
            }
        }
    }

    fn tally(&mut self, at: ContactIndex, _: &[Row], _: &Clock) {
        let contact = &mut self[at];
        let cache = &mut contact.contact.cache;
        contact.push_sum += cache.impulses.push();
        let arrival =
            |at: usize| if cache.impulses.normal[at] > Fx::ZERO { contact.rebounds[at] } else { Fx::ZERO };
        let arrivals = Some([0, 1, 2, 3].map(arrival)).filter(|arrivals| *arrivals != [Fx::ZERO; 4]);
        cache.rebounds = arrivals.filter(|_| cache.rebounds.is_none());
    }
}

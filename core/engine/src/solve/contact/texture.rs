//! How the surfaces of two bodies mix at a contact.

use tautline_base::limits::{MAX_FRICTION, MAX_SPEED};

use super::constraint::{ContactConstraint, Texture};
use crate::collide::patch::Tread;
use crate::solve::clock::Clock;
use crate::solve::node::{Node, WORLD};
use crate::tolerances::{SCRAMBLE_FRICTION, SCRAMBLE_SPEED};
use crate::{Body, Fx, Vec3};

/// The one rule by which frictions mix. Restitutions and rolling resistances mix as the greater.
#[inline]
fn geometric_mean(a: Fx, b: Fx) -> Fx {
    if a == b { a } else { (a * b).sqrt() }
}

impl ContactConstraint {
    #[inline]
    pub fn is_foot(&self) -> bool {
        matches!(self.patch.tread, Tread::Foot(_))
    }

    /// Takes its materials from its two bodies.
    #[inline(always)]
    pub(super) fn mix(&mut self, pair @ [a, b]: [&Body; 2], nodes: &[Node], clock: &Clock) {
        self.texture = Texture::NONE;
        if a.is_plain && b.is_plain && self.patch.tread == Tread::Plain {
            self.friction = geometric_mean(a.props.friction, b.props.friction);
            self.restitution = a.props.restitution.max(b.props.restitution);
        } else {
            self.mix_parts(pair, nodes, clock);
        }
    }

    #[inline(never)]
    fn mix_parts(&mut self, pair: [&Body; 2], nodes: &[Node], clock: &Clock) {
        let (normal, parts) = (self.patch.normal, self.patch.parts);
        let [a, b] = [0, 1].map(|side| pair[side].finish(parts[side]));
        let rotations = [0, 1].map(|side| match self.nodes[side] {
            WORLD => pair[side].pose.rotation,
            node => nodes[node].rotation,
        });
        let mut belts = [rotations[0] * a.surface_velocity, rotations[1] * b.surface_velocity];
        (self.friction, self.restitution) =
            (geometric_mean(a.friction, b.friction), a.restitution.max(b.restitution));
        match self.patch.tread {
            Tread::Plain => {
                let resistance = a.rolling_resistance.max(b.rolling_resistance);
                let radius =
                    |side: usize, outward| pair[side].rolling_radius(parts[side], rotations[side], outward);
                if resistance > Fx::ZERO {
                    self.texture.rolling_arm = resistance * radius(0, normal).max(radius(1, -normal));
                }
            }
            Tread::Slick => self.friction = Fx::ZERO,
            Tread::Foot(side) => {
                let (side, own) = (usize::from(side), pair[usize::from(side)]);
                let grip = own.props.character.unwrap_or_default().grip(own.props.mass);
                (self.friction, self.restitution, self.least_radius) = (MAX_FRICTION, Fx::ZERO, Fx::ZERO);
                (self.texture.most_friction, belts[side]) =
                    (grip / self.unit_mass * clock.h, -own.walk_velocity());
            }
            Tread::Scramble(side) => {
                (self.friction, self.restitution, self.least_radius) =
                    (SCRAMBLE_FRICTION, Fx::ZERO, Fx::ZERO);
                belts[usize::from(side)] = rotations[usize::from(side)] * Vec3::Y * -SCRAMBLE_SPEED;
            }
        }
        let belt = (belts[1] - belts[0]).at_most(MAX_SPEED);
        self.texture.belt = belt - normal * normal.dot(belt);
    }
}

//! Drops ghost contacts: those with edges and sides that lie flush in a surface made of several pieces.
//!
//! A contact with a flat face holds a body above that face's whole plane. So the body cannot reach a piece that lies
//! wholly under the plane, and any other normal that this piece gives comes from a seam. The test needs no
//! adjacency, so it serves separate bodies, parts of a compound and T-junctions in a mesh alike.

use alloc::vec::Vec;

use tautline_base::id::Id;
use tautline_base::math::unsaturated::LeanVector;

use super::broad_phase::Moving;
use super::patch::Found;
use crate::tolerances::{FLUSH, PARALLEL};
use crate::{BodyId, Fx, Vec3, fx};

/// A face that leans less than this cosine from a plane's normal is a slope in its own right.
const SLOPE: Fx = fx!(0.1);
/// The most planes that one contact is tested against, which keeps the cost linear.
const MOST_PLANES: usize = 16;

#[derive(Default)]
pub(crate) struct Seams {
    /// The [key](key_of) of each dynamic body with a contact that holds it above a plane.
    planes: Vec<u64>,
}

impl Seams {
    /// Takes the points from the new contacts that are ghosts, and then those contacts from the list.
    pub fn drop_ghosts<'a>(&mut self, found: &mut Vec<Found>, moving: impl Fn(BodyId) -> Moving<'a>) {
        self.planes.clear();
        self.planes.reserve(found.len());
        if !found.iter().any(|found| found.is_new) {
            return;
        }
        for (index, Found { contact, patch, .. }) in (0..).zip(found.iter()) {
            let Some(face) = patch.face.filter(|_| patch.count > 0) else { continue };
            // A loose body that is not yet touched could be knocked out of the way.
            if contact.is_touching || !moving(contact.bodies[face]).body.is_dynamic() {
                self.planes.push(key_of(contact.bodies[1 - face], index));
            }
        }
        self.planes.sort_unstable();
        let mut has_ghosts = false;
        for index in 0..found.len() {
            let own = &found[index];
            let is_hidden = |side: usize| {
                let key = key_of(own.contact.bodies[side], index as u32);
                let (before, after) = self.planes.split_at(self.planes.partition_point(|&plane| plane < key));
                let is_own = |plane: &&u64| (**plane ^ key) >> u32::BITS == 0;
                let before = before.iter().rev().take(MOST_PLANES / 2).take_while(is_own);
                let mut planes = before.chain(after.iter().take(MOST_PLANES / 2).take_while(is_own));
                planes.any(|&plane| plane != key && hides(&found[plane as u32 as usize], own, side, &moving))
            };
            if own.is_new && own.patch.count > 0 && (is_hidden(0) || is_hidden(1)) {
                (found[index].patch.count, has_ghosts) = (0, true);
            }
        }
        if has_ghosts {
            found.retain(|found| found.patch.count > 0 || found.contact.is_sensor);
        }
    }
}

/// One word that sorts by body, and then by contact.
fn key_of(body: BodyId, contact: u32) -> u64 {
    u64::from(body.key().slot) << u32::BITS | u64::from(contact)
}

/// Whether a plane keeps the body on one `side` of a contact from the piece on the other.
fn hides<'a>(plane: &Found, ghost: &Found, side: usize, moving: &impl Fn(BodyId) -> Moving<'a>) -> bool {
    let (Some(face), true) = (plane.patch.face, plane.patch.count > 0) else { return false };
    let outward = |normal: Vec3, from: usize| if from == 0 { normal } else { -normal };
    let up = outward(plane.patch.normal, face);
    let agreement = outward(ghost.patch.normal, 1 - side).lean_dot(up);
    if agreement > if ghost.patch.face == Some(1 - side) { SLOPE } else { PARALLEL } {
        return false;
    }
    // Heights are over the plane, which lies the gap below the body's own points.
    let (lever, gap) = (plane.patch.levers[1 - face], plane.patch.gaps[0]);
    let base = plane.contact.point + plane.patch.offsets[0] - up.lean_mul(gap);
    let obstacle = moving(ghost.contact.bodies[1 - side]);
    if (obstacle.center() + ghost.patch.levers[1 - side] - base).lean_dot(up)
        > FLUSH + ghost.patch.least_gap().min(Fx::ZERO).abs()
    {
        return false;
    }
    let body = moving(ghost.contact.bodies[side]);
    let extent = |moving: &Moving, part: u32, direction: Vec3| {
        let own =
            moving.body.collider().map(|shape| shape.extent_along(part, moving.pose.rotation, direction));
        (moving.pose.position - base).dot(direction) + own.unwrap_or_default()
    };
    let play = body.body.thickness.over(4);
    // A body that swings can dip under the plane, away from the points that hold it.
    let is_held = || {
        let radius = plane.patch.offsets.iter().map(|offset| offset.rough_length()).max().unwrap_or_default();
        (ghost.patch.levers[side] - lever).max_norm() <= radius + body.body.thickness.times(2)
    };
    extent(&obstacle, ghost.patch.parts[1 - side], up) <= FLUSH
        && extent(&body, ghost.patch.parts[side], -up) <= play
        && (body.swing <= play || is_held())
}

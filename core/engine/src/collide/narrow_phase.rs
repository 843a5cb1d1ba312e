//! The narrow phase: the contacts of one pair of bodies.
//!
//! Contacts are speculative (Catto, "Continuous Collision", GDC 2013). They are found along the way that the bodies
//! are heading, and push only once the gap has closed. That is why nothing has to be marked as fast.

use alloc::vec::Vec;

use tautline_geometry::{Manifold, Workspace, collide};

use super::broad_phase::Moving;
use super::patch::{Found, Patch};
use crate::model::contact::{ContactCache, Memory};
use crate::tolerances::{CONTACT_MARGIN, TOUCH_DISTANCE};
use crate::{BodyId, Contact, Fx, Vec3, Wide, fx};

#[derive(Default)]
pub(crate) struct NarrowPhase {
    manifolds: Vec<Manifold>,
    workspace: Workspace,
    /// Which of a pair's old contacts a new one has taken over.
    taken: Vec<bool>,
}

impl NarrowPhase {
    /// Appends a pair's contacts, warm-started from those that it had `before`, whose forces they keep.
    pub fn find(
        &mut self,
        pair: [BodyId; 2],
        [a, b]: [&Moving; 2],
        before: &[Contact],
        found: &mut Vec<Found>,
    ) {
        let is_sensor = a.body.props.sensor || b.body.props.sensor;
        self.find_manifolds([a, b], is_sensor);
        self.taken.clear();
        // These are the next tick's old ones.
        self.taken.reserve(self.manifolds.len());
        self.taken.resize(before.len(), false);
        for manifold in &self.manifolds {
            let mut patch = Patch::new(manifold, [a, b]);
            let point = [a, b][patch.carrier()].center() + patch.levers[patch.carrier()];
            let (mut cache, force) = inherit(manifold, point, before, &mut self.taken);
            if is_sensor {
                patch.count = 0;
            } else if manifold.lead == Vec3::ZERO {
                cache.memory = Memory::fresh(&patch, [a.body, b.body]);
            }
            let is_touching = is_sensor || before.iter().any(|contact| contact.is_touching);
            let contact = Contact {
                bodies: pair,
                is_sensor,
                is_touching,
                point,
                normal: manifold.normal,
                force,
                parts: manifold.parts,
                cache,
            };
            found.push(Found { contact, patch, is_new: true });
        }
    }

    /// For each of the contacts that the last pair had before, whether a new one has taken it over.
    pub fn taken(&self) -> &[bool] {
        &self.taken
    }

    fn find_manifolds(&mut self, [a, b]: [&Moving; 2], is_sensor: bool) {
        self.manifolds.clear();
        let (Some(shape_a), Some(shape_b)) = (a.body.collider(), b.body.collider()) else { return };
        let margin = if is_sensor { TOUCH_DISTANCE } else { CONTACT_MARGIN + a.swing + b.swing };
        let shift = a.shift - b.shift;
        let span = a.body.reach + b.body.reach + margin + shift.rough_length();
        if shape_a.is_solid()
            && shape_b.is_solid()
            && (b.center() - a.center()).length_squared() > Wide::product(span, span)
        {
            return;
        }
        collide(shape_a, &a.pose, shape_b, &b.pose, shift, margin, &mut self.workspace, &mut self.manifolds);
        if !(a.body.is_plain && b.body.is_plain) {
            self.manifolds.retain(|Manifold { parts, .. }| {
                a.body.part_layers(parts[0]).meet(b.body.part_layers(parts[1]))
            });
        }
        if is_sensor {
            self.manifolds.truncate(1);
        } else if self.manifolds.len() > 1 && shape_a.is_solid() && shape_b.is_solid() {
            unwedge(&mut self.manifolds, b.center() - a.center());
        }
    }
}

/// Compounds that lie deep in each other can have parts that push opposite ways and hold them
/// there. Then the deep ones all push along the line of their centres.
fn unwedge(manifolds: &mut Vec<Manifold>, apart: Vec3) {
    let nearer = |manifold: &Manifold, gap: Fx| manifold.points().iter().any(|point| point.separation < gap);
    let normals = |gap: Fx| {
        manifolds.iter().filter(move |manifold| nearer(manifold, gap)).map(|manifold| manifold.normal)
    };
    let is_opposed = |one: &Vec3| normals(TOUCH_DISTANCE).any(|other| one.dot(other) < fx!(-0.5));
    let Some(first) = normals(-CONTACT_MARGIN).find(is_opposed) else { return };
    let way = apart.normalized().unwrap_or(first);
    manifolds.retain(|manifold| nearer(manifold, -CONTACT_MARGIN));
    manifolds.iter_mut().for_each(|manifold| manifold.normal = way);
}

/// The impulses and the force of the old contact that is most like a manifold. Points are matched by feature, and
/// new ones share the load of those that are gone.
fn inherit(manifold: &Manifold, point: Vec3, before: &[Contact], taken: &mut [bool]) -> (ContactCache, Fx) {
    let features = manifold.points.map(|point| point.feature);
    let alike = before
        .iter()
        .zip(taken)
        .filter(|(old, taken)| !**taken && old.normal.dot(manifold.normal) > fx!(0.9));
    let Some((old, taken)) = alike.min_by_key(|(old, _)| (old.point - point).rough_length()) else {
        return (ContactCache { features, ..ContactCache::default() }, Fx::ZERO);
    };
    *taken = true;
    let (mut left, mut normal, mut is_heir) = (old.cache.impulses.normal, [Fx::ZERO; 4], [false; 4]);
    for (index, point) in manifold.points().iter().enumerate() {
        match old.cache.features.iter().position(|&feature| feature == point.feature) {
            Some(same) => normal[index] = core::mem::take(&mut left[same]),
            None => is_heir[index] = point.separation <= TOUCH_DISTANCE,
        }
    }
    let share = left.into_iter().sum::<Fx>().over(is_heir.into_iter().map(u32::from).sum());
    normal.iter_mut().zip(is_heir).filter(|&(_, is_heir)| is_heir).for_each(|(push, _)| *push = share);
    let rebounds = old.cache.rebounds.map(|rebounds| {
        let same = |feature: u32| old.cache.features.iter().position(|&other| other == feature);
        let least = rebounds.into_iter().filter(|&rebound| rebound > Fx::ZERO).min().unwrap_or_default();
        features.map(|feature| same(feature).map_or(least, |at| rebounds[at]))
    });
    let mut cache = ContactCache { features, rebounds, memory: Memory::default(), ..old.cache };
    cache.impulses.normal = normal;
    (cache, old.force)
}

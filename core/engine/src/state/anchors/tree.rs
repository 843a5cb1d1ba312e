//! Walks the trees, and keeps them trees. Nothing here recurses.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::iter;

use tautline_base::error::{Checked, Fault, require};
use tautline_base::id::Id;

use crate::model::anchor::{Anchor, Freedom, called};
use crate::model::sleep::Bond;
use crate::state::State;
use crate::store::indexed::Side;
use crate::{AnchorId, BodyId, BodyKind, Error};

impl State {
    /// The anchor of which a body is the follower.
    pub fn anchor_of(&self, body: BodyId) -> Option<(AnchorId, &Anchor)> {
        self.anchors.naming(body, Side::Subject).next()
    }

    /// The anchor that sets a body's pose.
    pub fn carrying(&self, body: BodyId) -> Option<(AnchorId, &Anchor)> {
        self.anchor_of(body).filter(|(_, anchor)| anchor.carries(&self.bodies))
    }

    /// The first body on the way to the root that is not itself carried.
    pub fn carrier(&self, body: BodyId) -> BodyId {
        iter::successors(Some(body), |&body| Some(self.carrying(body)?.1.leader)).last().unwrap_or(body)
    }

    /// A body, its leader, and so on to the root.
    pub fn lineage(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        iter::successors(Some(body), |&body| Some(self.anchor_of(body)?.1.leader))
    }

    /// A body and all below it, each just before its own followers.
    pub fn subtree(&self, body: BodyId) -> impl Iterator<Item = BodyId> {
        iter::successors(Some(body), move |&last| self.next_below(body, last, |_| true))
    }

    /// What follows `last` in a walk of the tree below `top`, depth first, along the anchors that are picked.
    pub(super) fn next_below(
        &self,
        top: BodyId,
        last: BodyId,
        picked: impl Fn(&Anchor) -> bool,
    ) -> Option<BodyId> {
        let picked = |(_, anchor): &(AnchorId, &Anchor)| picked(anchor);
        let sibling = |body| {
            let (id, anchor) = self.anchor_of(body)?;
            self.anchors.naming_after(id, anchor.leader, Side::Source).find(picked)
        };
        let next = self.anchors.naming(last, Side::Source).find(picked);
        let next = next.or_else(|| self.lineage(last).take_while(|&body| body != top).find_map(sibling));
        next.map(|(_, anchor)| anchor.follower)
    }

    /// Each body that a dynamic one carries, with that one. If they touched, it would push itself along.
    pub fn carried_by_dynamic(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let carries = |anchor: &Anchor| anchor.carries(&self.bodies);
        let tops =
            self.anchors.iter().filter(move |(_, top)| self.bodies[top.leader].is_dynamic() && carries(top));
        tops.flat_map(move |(_, top)| {
            let below = move |&last: &BodyId| self.next_below(top.follower, last, carries);
            iter::successors(Some(top.follower), below).map(|body| [body, top.leader])
        })
    }

    pub fn carrying_bonds(&self) -> impl Iterator<Item = Bond> {
        let carrying = self.anchors.iter().filter(|(_, anchor)| anchor.carries(&self.bodies));
        carrying.map(|(_, anchor)| Bond { carries: true, ..Bond::new(anchor.leader, anchor.follower) })
    }

    /// Checks an anchor against its follower, but not against the other anchors.
    pub(super) fn check_anchor(&self, anchor: &Anchor) -> Checked {
        anchor.check()?;
        require(self.bodies.get(anchor.leader).is_some(), "leader", "does not exist")?;
        let follower =
            self.bodies.get(anchor.follower).ok_or_else(|| Fault::new("follower", "does not exist"))?;
        let refuse = |cause: &str| {
            Err(Fault::new("follower", format!("is {}, which {cause}", self.body_called(anchor.follower))))
        };
        if follower.props.kind == BodyKind::Fixed {
            return refuse("is fixed; only a kinematic or dynamic body can follow");
        }
        for (id, control) in self.controls.naming(anchor.follower, Side::Subject) {
            if let Some(what) = control.props.effect.clash_with(Freedom::of(&anchor.props)) {
                return refuse(&format!(
                    "takes its {what} from the control {}",
                    called(id, &control.props.name)
                ));
            }
        }
        Ok(())
    }

    pub(super) fn refuse_second_leader(&self, anchor: &Anchor, first: &Anchor) -> Fault {
        let [follower, first, second] =
            [anchor.follower, first.leader, anchor.leader].map(|body| self.body_called(body));
        Fault::new("follower", format!("is {follower}, which follows {first} and cannot follow {second} too"))
    }

    /// Refuses a leader that is below its follower, or is the follower itself.
    pub(super) fn check_no_loop(&self, leader: BodyId, follower: BodyId) -> Checked {
        // The way up is no longer than the subtree is large, so the shorter walk settles it.
        if self.lineage(leader).zip(self.subtree(follower)).all(|(above, _)| above != follower) {
            return Ok(());
        }
        let between = self.lineage(leader).take_while(|&body| body != follower);
        let mut names: Vec<_> = between.map(|body| self.body_called(body)).collect();
        names.push(self.body_called(follower));
        names.reverse();
        Err(Fault::new("leader", format!("would close a loop: {} -> {}", names.join(" -> "), names[0])))
    }

    /// Checks decoded anchors.
    pub fn check_anchors(&self) -> Result<(), Error> {
        for (_, anchor) in self.anchors.iter() {
            self.check_anchor(anchor)
                .and_then(|()| anchor.check_coupling(&self.bodies))
                .map_err(|fault| fault.of("anchor", &anchor.props.name))?;
        }
        // Each walk towards a root stops at a body that a walk has passed, which must be an earlier one.
        let mut passed_by = vec![None; self.bodies.slot_count() as usize];
        for (id, anchor) in self.anchors.iter() {
            let refuse = |fault: Fault| Err(fault.of("anchor", &anchor.props.name));
            if let Some((_, first)) = self.anchor_of(anchor.follower).filter(|&(first, _)| first != id) {
                return refuse(self.refuse_second_leader(anchor, first));
            }
            let mut walkers =
                self.lineage(anchor.follower).map(|body| passed_by[body.key().slot as usize].replace(id));
            if walkers.find_map(|walker| walker) == Some(id) {
                return refuse(Fault::new("leader", "is on a loop"));
            }
        }
        Ok(())
    }

    fn body_called(&self, body: BodyId) -> String {
        called(body, &self.bodies[body].props.name)
    }
}

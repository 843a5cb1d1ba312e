//! Commands on anchors. Each one checks all that it needs before it changes anything.

use alloc::vec::Vec;

use tautline_base::error::Checked;

use crate::model::anchor::{Anchor, AnchorDef, AnchorProps};
use crate::model::body::Travel;
use crate::state::State;
use crate::{AnchorId, BodyId, Effect, Error, EventKind, Vec3};

fn blame(props: &AnchorProps, outcome: Checked) -> Result<(), Error> {
    outcome.map_err(|fault| fault.of("anchor", &props.name))
}

impl State {
    pub fn create_anchor(&mut self, def: &AnchorDef) -> Result<AnchorId, Error> {
        self.bodies.find(def.leader).and(self.bodies.find(def.follower))?;
        let mut anchor = Anchor::new(def, &self.bodies);
        blame(&def.props, self.check_anchor(&anchor))?;
        if let Some((_, first)) = self.anchor_of(def.follower) {
            blame(&def.props, Err(self.refuse_second_leader(&anchor, first)))?;
        }
        blame(&def.props, self.check_no_loop(def.leader, def.follower))?;
        // Turning that comes from a move or a control is not the follower's own.
        if self.bodies[def.follower].travel != Travel::None
            || self.steering(def.follower, Effect::turns).is_some()
        {
            anchor.spin = Vec3::ZERO;
        }
        let id = self.anchors.insert(anchor)?;
        self.settle_anchor(id);
        Ok(id)
    }

    pub fn retune_anchor(&mut self, id: AnchorId, props: &AnchorProps) -> Result<(), Error> {
        let mut anchor = self.anchors.find(id)?.clone();
        // Catching up at every change would let rounding wear a hinge's axis away.
        if anchor.props.leader_points.as_slice().len() != props.leader_points.as_slice().len() {
            anchor.catch_up(&self.bodies);
        }
        anchor.retune(props);
        blame(&self.anchors[id].props, self.check_anchor(&anchor))?;
        self.anchors[id] = anchor;
        self.settle_anchor(id);
        Ok(())
    }

    pub fn relead_anchor(&mut self, id: AnchorId, leader: BodyId) -> Result<(), Error> {
        let mut anchor = Anchor { leader, ..self.anchors.find(id)?.clone() };
        self.bodies.find(leader)?;
        blame(&anchor.props, self.check_no_loop(leader, anchor.follower))?;
        anchor.turn = anchor.present_turn(&self.bodies);
        self.wake_anchored(id);
        self.anchors.replace(id, anchor);
        self.settle_anchor(id);
        Ok(())
    }

    pub fn reroot(&mut self, body: BodyId) -> Result<(), Error> {
        self.bodies.find(body)?;
        let path = self.lineage(body).filter_map(|body| self.anchor_of(body));
        let reversed: Vec<_> = path.map(|(id, anchor)| (id, anchor.reversed(&self.bodies))).collect();
        reversed.iter().try_for_each(|(_, anchor)| blame(&anchor.props, self.check_anchor(anchor)))?;
        for (id, anchor) in reversed {
            if anchor.carries(&self.bodies) {
                self.bodies[anchor.follower].end_travel();
            }
            self.anchors.replace(id, anchor);
            self.renew_anchor(id);
        }
        self.subtree(body).collect::<Vec<_>>().into_iter().for_each(|body| _ = self.carry(body));
        Ok(())
    }

    pub fn remove_anchor(&mut self, id: AnchorId) -> Result<(), Error> {
        self.anchors.find(id)?;
        self.take_anchor(id);
        Ok(())
    }

    /// Removes one body's anchors, or all.
    pub fn clear_anchors(&mut self, body: Option<BodyId>) -> Result<(), Error> {
        let ids = match body {
            Some(body) => self.bodies.find(body).map(|_| self.anchors.around(body))?,
            None => self.anchors.iter().map(|(id, _)| id).collect(),
        };
        ids.into_iter().rev().for_each(|id| _ = self.take_anchor(id));
        Ok(())
    }

    pub fn enable_anchors(&mut self, enabled: bool) {
        let leaders = self.anchors.iter().map(|(_, anchor)| anchor.leader);
        let mut roots: Vec<_> = leaders.filter(|&body| self.anchor_of(body).is_none()).collect();
        roots.sort_unstable();
        roots.dedup();
        let bodies = roots.into_iter().flat_map(|root| self.subtree(root));
        let links: Vec<_> = bodies.filter_map(|body| Some((self.anchor_of(body)?.0, body))).collect();
        for (id, follower) in links {
            if self.anchors[id].props.enabled != enabled {
                self.anchors[id].props.enabled = enabled;
                self.renew_anchor(id);
            }
            self.carry(follower);
        }
    }

    /// Removes the anchors of a body that is about to go.
    pub fn lose_anchors(&mut self, body: BodyId) {
        for id in self.anchors.around(body) {
            let lost = self.take_anchor(id);
            self.header.raise(EventKind::AnchorLost(id), &lost.props.name, lost.props.tag);
        }
    }

    fn take_anchor(&mut self, id: AnchorId) -> Anchor {
        self.wake_anchored(id);
        self.anchors.take(id)
    }

    /// Acts on an anchor that is new or has changed.
    pub(super) fn settle_anchor(&mut self, id: AnchorId) {
        self.renew_anchor(id);
        let follower = self.anchors[id].follower;
        if self.carry(follower) {
            self.carry_followers(follower);
        }
    }

    fn renew_anchor(&mut self, id: AnchorId) {
        self.anchors[id].recouple(&self.bodies);
        self.wake_anchored(id);
    }

    fn wake_anchored(&mut self, id: AnchorId) {
        let Anchor { leader, follower, .. } = self.anchors[id];
        self.wake(follower);
        self.wake_source(leader);
    }
}

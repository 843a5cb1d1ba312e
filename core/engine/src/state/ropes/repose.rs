//! When a rope stands still: asleep from the start, under its sleep speed, or disabled.

use tautline_base::error::{Checked, require};

use crate::model::sleep::{ALONE, Rest};
use crate::state::State;
use crate::tolerances::FREE_SLEEP_SPEED;
use crate::{Error, Fx, Rope, RopeDef, RopeId, RopeProps, Vec3, Wide};

impl RopeDef {
    pub(crate) fn first_rest(&self) -> Checked<Rest> {
        let is_stopped = self.asleep || !self.props.enabled;
        let problem = "must be zero for a rope that starts asleep or disabled";
        require(!is_stopped || self.velocity == Vec3::ZERO, "velocity", problem)?;
        Ok(match (self.props.enabled, self.asleep) {
            (false, _) => Rest::Asleep(ALONE),
            (true, true) => Rest::DOZING,
            (true, false) => Rest::STIRRED,
        })
    }
}

impl Rope {
    /// Whether it is enabled and takes part in the next step.
    #[inline]
    pub(crate) fn is_awake(&self) -> bool {
        self.props.enabled && self.rest.is_awake()
    }

    pub(crate) fn halt(&mut self) {
        self.velocities.fill(Vec3::ZERO);
        self.bends.iter_mut().for_each(|bend| (bend.velocity, bend.slide) = (Vec3::ZERO, Fx::ZERO));
    }

    pub(crate) fn sleep_speed(&self) -> Fx {
        self.props.sleep_speed.unwrap_or(FREE_SLEEP_SPEED)
    }
}

impl State {
    pub fn retune_rope(&mut self, id: RopeId, props: &RopeProps) -> Result<(), Error> {
        let rope = self.ropes.find(id)?;
        props.check().map_err(|fault| fault.of("rope", &rope.props.name))?;
        if rope.props.enabled && !props.enabled {
            self.stop_rope(id);
        }
        let rope = &mut self.ropes[id];
        if let Some(spacing) = rope.segmentation.spacing.as_mut().filter(|_| props.mass != rope.props.mass) {
            spacing.density = Wide::from(props.mass) / rope.rest_length.into();
        }
        let grip = |props: &RopeProps| (props.friction, props.friction_pull, props.radius, props.subdivide);
        if grip(props) != grip(&rope.props) {
            rope.cache.runs.clear();
        }
        rope.props = props.clone();
        self.wake(id);
        Ok(())
    }

    /// Lets go of all that a rope bears, and takes its motion.
    fn stop_rope(&mut self, id: RopeId) {
        self.wake_around(id);
        let rope = &mut self.ropes[id];
        rope.halt();
        rope.touches.clear();
        rope.cache.forces.clear();
        rope.cache.runs.clear();
        rope.tensions.fill(Fx::ZERO);
        rope.cache.forget_spans();
        (rope.end_tensions, rope.rest) = ([Fx::ZERO; 2], Rest::Asleep(ALONE));
        self.attachments.change_mentioning(id, |held| {
            held.force = Vec3::ZERO;
            held.cache.clear();
        });
    }
}

//! Commands on controls, and the checks that keep two things from setting one pose.

use alloc::format;
use alloc::vec::Vec;

use tautline_base::error::{Checked, Fault, no_longer_than, require};
use tautline_base::limits::MAX_SPEED;

use super::State;
use crate::model::anchor::{Freedom, called};
use crate::model::control::{Control, ControlDef, ControlProps, Effect, Subject};
use crate::model::sleep::Member;
use crate::store::indexed::Side;
use crate::{
    BodyId, BodyKind, BodyProps, ControlId, Error, EventKind, Fx, GeometryView, Place, RopeId, Shape, Vec3,
};

fn blame(props: &ControlProps, outcome: Checked) -> Result<(), Error> {
    outcome.map_err(|fault| fault.of("control", &props.name))
}

/// What a target lacks for an effect.
fn lack(effect: &Effect, shape: Option<&Shape>) -> Option<&'static str> {
    let is_mesh =
        |shape: &Shape| shape.geometry().is_some_and(|data| matches!(data.view(), GeometryView::Mesh { .. }));
    match (effect, shape) {
        (Effect::Expel { .. }, Some(shape)) if is_mesh(shape) => {
            Some("a shape with an inside, unlike a mesh")
        }
        (_, None) if effect.needs_surface() => Some("a shape"),
        _ => None,
    }
}

impl State {
    /// Moves the stretches of a rope that controls act on. One that a cut parts keeps its first piece.
    pub fn shift_controls(&mut self, rope: RopeId, moved: impl Fn(Fx) -> (RopeId, Fx)) {
        let line = &self.ropes[rope];
        self.controls.change_mentioning(rope, |control| {
            let Subject::Rope(_, between) = control.subject else { return };
            let [a, b] = between.map(|place| line.distance_along(place).unwrap_or(line.rest_length));
            let [(piece, from), (other, to)] = [a.min(b), a.max(b)].map(&moved);
            let to = if other == piece { Place::At(to) } else { Place::End };
            control.subject = Subject::Rope(piece, [Place::At(from), to]);
        });
    }

    pub fn create_control(&mut self, def: &ControlDef) -> Result<ControlId, Error> {
        def.target.map(|target| self.bodies.find(target)).transpose()?;
        match def.subject {
            Subject::Body(body) => _ = self.bodies.find(body)?,
            Subject::Rope(rope, between) => {
                let rope = self.ropes.find(rope)?;
                blame(
                    &def.props,
                    between.iter().try_for_each(|&place| rope.along("between", place).map(drop)),
                )?;
            }
        }
        let ControlDef { props, subject, target } = def.clone();
        let control = Control { props, subject, target, own_velocity: Vec3::ZERO, count: 0, cache: () };
        blame(&def.props, self.check_control(None, &control).and_then(|()| self.check_pushable(&control)))?;
        let id = self.controls.insert(control)?;
        self.engage(id);
        Ok(id)
    }

    pub fn retune_control(&mut self, id: ControlId, props: &ControlProps) -> Result<(), Error> {
        let old = self.controls.find(id)?;
        let control = Control { props: props.clone(), ..old.clone() };
        blame(&old.props, self.check_control(Some(id), &control))?;
        if !matches!(old.props.effect, Effect::Push { .. }) {
            blame(&old.props, self.check_pushable(&control))?;
        }
        self.release(id);
        self.controls[id] = control;
        self.engage(id);
        Ok(())
    }

    pub fn remove_control(&mut self, id: ControlId) -> Result<(), Error> {
        self.controls.find(id)?;
        self.release(id);
        self.controls.take(id);
        Ok(())
    }

    /// The controls that act on something, and then those that go by it.
    pub(super) fn controls_on(&mut self, member: Member) -> Vec<ControlId> {
        match member {
            Member::Body(body) => self.controls.around(body),
            _ => self.controls.list_mentioning(member),
        }
    }

    /// Removes the controls that name something which is about to go.
    pub fn lose_controls(&mut self, member: impl Into<Member>) {
        for id in self.controls_on(member.into()) {
            self.release(id);
            let lost = self.controls.take(id);
            self.header.raise(EventKind::ControlLost(id), &lost.props.name, lost.props.tag);
        }
    }

    /// The control that is switched on and has a certain kind of effect on a body.
    pub fn steering(&self, body: BodyId, picked: impl Fn(&Effect) -> bool) -> Option<ControlId> {
        let mut controls = self.controls.naming(body, Side::Subject);
        controls.find(|(_, control)| control.props.enabled && picked(&control.props.effect)).map(|(id, _)| id)
    }

    /// Refuses to set a body's field if an effect that is picked would override that.
    pub fn check_unsteered(
        &self,
        body: BodyId,
        field: &'static str,
        picked: impl Fn(&Effect) -> bool,
    ) -> Checked {
        let Some(id) = self.steering(body, picked) else { return Ok(()) };
        Err(Fault::new(field, format!("is set by the control {}", called(id, &self.controls[id].props.name))))
    }

    /// Refuses properties with which a body would not suit the controls that name it.
    pub fn check_still_controllable(&self, body: BodyId, props: &BodyProps) -> Checked {
        let refuse = |field, id, control: &Control, need| {
            Err(Fault::new(
                field,
                format!("does not suit the control {}, which needs {need}", called(id, &control.props.name)),
            ))
        };
        for (id, control) in self.controls.naming(body, Side::Subject) {
            if control.props.effect.steers() && props.kind != BodyKind::Kinematic {
                return refuse("kind", id, control, "a kinematic body");
            }
        }
        for (id, control) in self.controls.naming(body, Side::Source) {
            if let Some(need) = lack(&control.props.effect, props.shape.as_ref()) {
                return refuse("shape", id, control, need);
            }
        }
        Ok(())
    }

    /// Checks decoded controls.
    pub fn check_controls(&self) -> Result<(), Error> {
        self.controls
            .iter()
            .try_for_each(|(id, control)| blame(&control.props, self.check_control(Some(id), control)))
    }

    fn check_control(&self, id: Option<ControlId>, control: &Control) -> Checked {
        let (effect, gone) = (&control.props.effect, |field| Fault::new(field, "does not exist"));
        control.props.name.check().and(effect.check())?;
        no_longer_than("velocity", control.own_velocity, MAX_SPEED)?;
        let target =
            control.target.map(|id| self.bodies.get(id).ok_or_else(|| gone("target"))).transpose()?;
        if let Some(need) = lack(effect, target.and_then(|body| body.props.shape.as_ref())) {
            return Err(Fault::new("target", format!("must be a body that has {need}")));
        }
        let body = match control.subject {
            Subject::Body(body) => body,
            Subject::Rope(rope, _) => {
                self.ropes.get(rope).ok_or_else(|| gone("rope"))?;
                return require(effect.needs_surface(), "effect", "acts on a body, not on a rope");
            }
        };
        let kind = self.bodies.get(body).ok_or_else(|| gone("body"))?.props.kind;
        require(control.target != Some(body), "target", "is the controlled body itself")?;
        match effect {
            Effect::Push { .. } => require(target.is_none(), "target", "means nothing to a push"),
            Effect::Expel { .. } => Err(Fault::new("effect", "acts on a rope, not on a body")),
            _ => require(kind == BodyKind::Kinematic, "body", "must be kinematic to be steered")
                .and_then(|()| self.check_unclaimed(id, body, effect)),
        }
    }

    /// Refuses to set what an anchor or another control sets, whether that is switched on or not.
    fn check_unclaimed(&self, id: Option<ControlId>, body: BodyId, effect: &Effect) -> Checked {
        let refuse = |what, kind, name| {
            Err(Fault::new("effect", format!("would set the body's {what}, which the {kind} {name} sets")))
        };
        if let Some((link, anchor)) = self.anchor_of(body)
            && let Some(what) = effect.clash_with(Freedom::of(&anchor.props))
        {
            return refuse(what, "anchor", called(link, &anchor.props.name));
        }
        for (other_id, other) in
            self.controls.naming(body, Side::Subject).filter(|&(other, _)| Some(other) != id)
        {
            let theirs = &other.props.effect;
            let clashes = [
                ("position", effect.moves() && theirs.moves()),
                ("rotation", effect.turns() && theirs.turns()),
            ];
            if let Some((what, _)) = clashes.into_iter().find(|&(_, clashes)| clashes) {
                return refuse(what, "control", called(other_id, &other.props.name));
            }
        }
        Ok(())
    }

    fn check_pushable(&self, control: &Control) -> Checked {
        let (Effect::Push { .. }, Some(body)) = (control.props.effect, control.body()) else { return Ok(()) };
        let is_pushable = self.bodies[self.carrier(body)].is_dynamic();
        require(is_pushable, "body", "must be dynamic, or be carried by a dynamic body, to be pushed")
    }

    /// Lets a control that is new or has changed take over.
    fn engage(&mut self, id: ControlId) {
        self.controls[id].count = 0;
        let Some((body, effect)) = self.wake_controlled(id) else { return };
        self.bodies[body].end_travel();
        self.stop_turning(body, &effect);
        self.controls[id].own_velocity =
            if effect.moves() && !effect.pins() { self.bodies[body].velocity } else { Vec3::ZERO };
    }

    /// Takes from a body the motion that a control gave it.
    fn release(&mut self, id: ControlId) {
        let Some((body, effect)) = self.wake_controlled(id) else { return };
        if effect.moves() {
            self.bodies[body].velocity = self.controls[id].own_velocity;
        }
        self.stop_turning(body, &effect);
    }

    fn stop_turning(&mut self, body: BodyId, effect: &Effect) {
        if !effect.turns() {
            return;
        }
        self.bodies[body].angular_velocity = Vec3::ZERO;
        if let Some((link, _)) = self.anchor_of(body) {
            self.anchors[link].spin = Vec3::ZERO;
            self.carry(body);
        }
    }

    /// Wakes what a control names, and gives the body that it steers, if any.
    fn wake_controlled(&mut self, id: ControlId) -> Option<(BodyId, Effect)> {
        let control = self.controls[id].clone();
        self.wake(control.member());
        control.target.into_iter().for_each(|target| self.wake_source(target));
        let effect = control.props.effect;
        Some((control.body().filter(|_| control.props.enabled && effect.steers())?, effect))
    }
}

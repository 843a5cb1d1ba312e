//! Watches a world that nothing drives for energy from nowhere.

use tautline_engine::internal::StateView;
use tautline_engine::{BodyKind, Fx, Vec3, Wide, World, fx};

use super::Check;
use super::report::Fault;

/// A world may gain what it takes to lift all its mass by this many metres, as contacts and ropes settle.
const LIFT: Fx = fx!(0.005);
/// It may also gain this share of the most kinetic energy that it has had.
const SHARE: Fx = fx!(0.005);

/// In joules and newtons.
#[derive(Default)]
struct Energy {
    kinetic: Wide,
    potential: Wide,
    weight: Wide,
}

impl Energy {
    fn of(world: &World) -> Self {
        let (gravity, mut energy) = (world.settings().gravity, Self::default());
        // A velocity is that of the last substep, so it belongs to the place halfway through that.
        let lag = StateView::of(world).substep().half();
        for (_, body) in world.bodies().filter(|(_, body)| body.props().kind == BodyKind::Dynamic) {
            let (props, (moments, axes)) = (body.props(), body.principal_inertia());
            energy.add(
                props.mass.into(),
                gravity * props.gravity_scale,
                body.center_of_mass() - body.velocity() * lag,
                body.velocity(),
            );
            let spin = (body.rotation() * axes).inverse() * body.angular_velocity();
            for (moment, rate) in moments.into_iter().zip(spin.to_array()) {
                energy.kinetic += moment * rate * rate.half();
            }
        }
        for (mass, position, velocity) in StateView::of(world).particles() {
            energy.add(mass, gravity, position - velocity * lag, velocity);
        }
        energy
    }

    fn add(&mut self, mass: Wide, gravity: Vec3, position: Vec3, velocity: Vec3) {
        self.kinetic += mass * velocity.dot(velocity).half();
        self.potential -= mass * gravity.dot(position);
        self.weight += mass * gravity.length();
    }
}

pub(super) struct Budget {
    start: Energy,
    most_kinetic: Wide,
}

impl Budget {
    pub fn of(world: &World) -> Self {
        let start = Energy::of(world);
        Self { most_kinetic: start.kinetic, start }
    }

    pub fn check(&mut self, tick: u64, world: &World) -> Result<(), Fault> {
        let now = Energy::of(world);
        let gain = (now.kinetic - self.start.kinetic) + (now.potential - self.start.potential);
        self.most_kinetic = self.most_kinetic.max(now.kinetic);
        let allowed = self.start.weight * LIFT + self.most_kinetic * SHARE;
        if gain <= allowed {
            return Ok(());
        }
        Err(Fault::new(
            Check::Energy,
            tick,
            "it has gained",
            format_args!(" {gain:.3} J, where {allowed:.3} J would pass"),
        ))
    }
}

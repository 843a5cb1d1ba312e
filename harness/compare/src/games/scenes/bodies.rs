//! The scenes whose cost is mostly that of bodies and joints.

use rapier3d::glamx::{DQuat, DVec3, dvec3};

use super::parts::{ON_ITS_SIDE, Scatter, block, capsule, on_a_floor, on_a_mesh, on_bumps};
use crate::games::plan::{Body, BodyRef, Freedom, Holder, Joint, Motor, Plan, Rope, Solid};

/// A part of a limb. Heights are above the soles.
struct Bone {
    mass: f64,
    solid: Solid,
    middle: f64,
    /// The height of the joint that it hangs from.
    top: f64,
    freedom: Freedom,
    limits: Option<[f64; 2]>,
}

fn leg() -> [Bone; 2] {
    let (hip, knee) = (Freedom::Ball { cone: Some(1.2) }, Freedom::Hinge);
    [
        Bone {
            mass: 8.0,
            solid: capsule(0.07, 0.15),
            middle: 0.69,
            top: 0.92,
            freedom: hip,
            limits: Some([-0.5, 0.5]),
        },
        Bone {
            mass: 4.0,
            solid: capsule(0.05, 0.17),
            middle: 0.25,
            top: 0.47,
            freedom: knee,
            limits: Some([-2.4, 0.0]),
        },
    ]
}

fn arm() -> [Bone; 2] {
    let (shoulder, elbow) = (Freedom::Ball { cone: Some(2.4) }, Freedom::Hinge);
    [
        Bone {
            mass: 2.5,
            solid: capsule(0.045, 0.11),
            middle: 1.33,
            top: 1.48,
            freedom: shoulder,
            limits: None,
        },
        Bone {
            mass: 1.5,
            solid: capsule(0.04, 0.12),
            middle: 1.01,
            top: 1.17,
            freedom: elbow,
            limits: Some([0.0, 2.5]),
        },
    ]
}

/// Ten bodies on nine joints, standing upright.
fn add_ragdoll(plan: &mut Plan, soles: DVec3) {
    let at = |height, aside| soles + dvec3(0.0, height, aside);
    let trunk = plan.body(Body::dynamic(36.0, block(0.11, 0.3, 0.17), at(1.22, 0.0)));
    let skull = plan.body(Body::dynamic(5.0, Solid::Ball { radius: 0.11 }, at(1.66, 0.0)));
    let neck = Joint::new(Freedom::Ball { cone: Some(0.6) }, [skull, trunk], at(1.54, 0.0), DVec3::Y);
    plan.joints.push(Joint { limits: Some([-1.0, 1.0]), ..neck });
    for (limb, aside) in [(leg(), -0.1), (arm(), -0.24), (leg(), 0.1), (arm(), 0.24)] {
        let mut parent = trunk;
        for Bone { mass, solid, middle, top, freedom, limits } in limb {
            let child = plan.body(Body::dynamic(mass, solid, at(middle, aside)));
            let axis = if matches!(freedom, Freedom::Hinge) { DVec3::Z } else { DVec3::NEG_Y };
            plan.joints.push(Joint { limits, ..Joint::new(freedom, [child, parent], at(top, aside), axis) });
            parent = child;
        }
    }
}

/// Four columns of four ragdolls collapse onto uneven ground.
pub fn ragdolls() -> Plan {
    let (mut plan, mut scatter) = (on_bumps(), Scatter::default());
    for y in [0.3, 2.2, 4.1, 6.0] {
        for x in [-6.0, -2.0, 2.0, 6.0] {
            add_ragdoll(&mut plan, dvec3(x + scatter.up_to(0.3), y, scatter.up_to(0.3)));
        }
    }
    plan
}

/// A wrecking ball of 2 t knocks down a wall of 210 boxes, with 20 at its base.
pub fn wrecking() -> Plan {
    let mut plan = on_a_floor();
    for width in (1..=20).rev() {
        for place in 0..width {
            let centre = dvec3(0.0, 20.5 - f64::from(width), f64::from(2 * place + 1 - width) / 2.0);
            plan.body(Body::dynamic(20.0, block(0.5, 0.5, 0.5), centre));
        }
    }
    let (jib, release) = (dvec3(-1.0, 26.0, 0.0), dvec3(-19.0, 17.0, 0.75));
    let ball = plan.body(Body::dynamic(2_000.0, Solid::Ball { radius: 1.2 }, release));
    plan.rope(Rope::new([jib, release], 32, 30.0), [Holder::World, Holder::Body(ball)].map(Some));
    plan
}

/// A bowl of 800 triangles is filled with 300 pieces of three shapes, which weigh from 2 to 40 kg.
pub fn rubble() -> Plan {
    let (mut plan, mut scatter) = (on_a_mesh(20, |x, z| 0.06 * (x * x + z * z)), Scatter::default());
    let solids = [block(0.25, 0.2, 0.3), Solid::Ball { radius: 0.25 }, capsule(0.15, 0.2)];
    for (piece, solid) in (0..300).zip(solids.into_iter().cycle()) {
        let [column, layer, row] = [piece % 6, piece / 36, piece / 6 % 6].map(f64::from);
        let position = dvec3(column - 2.5 + scatter.up_to(0.1), 1.5 + 0.9 * layer, row - 2.5);
        let rotation = DQuat::from_array([1.0; 4].map(|most| scatter.up_to(most))).normalize();
        plan.body(Body { rotation, ..Body::dynamic(scatter.within(2.0..40.0), solid, position) });
    }
    plan
}

/// Gives its chassis.
fn add_cart(plan: &mut Plan, centre: DVec3, motor: Option<Motor>) -> BodyRef {
    let chassis = plan.body(Body::dynamic(600.0, block(1.2, 0.15, 0.6), centre));
    for hub in [-0.9, 0.9].into_iter().flat_map(|x| [-0.8, 0.8].map(|z| centre + dvec3(x, -0.1, z))) {
        let wheel = Body::dynamic(20.0, Solid::Cylinder { radius: 0.4, half_height: 0.12 }, hub);
        let wheel = plan.body(Body { rotation: ON_ITS_SIDE, friction: 1.0, ..wheel });
        plan.joints.push(Joint { motor, ..Joint::new(Freedom::Hinge, [wheel, chassis], hub, DVec3::Z) });
    }
    chassis
}

/// Four vehicles with driven wheels cross uneven ground, each with a trailer on a rope.
pub fn carts() -> Plan {
    let (mut plan, mut scatter) = (on_bumps(), Scatter::default());
    for lane in [-9.0, -3.0, 3.0, 9.0] {
        let [front, back] = [-8.0, -13.0].map(|x| dvec3(x, 0.7, lane + scatter.up_to(0.5)));
        let driven = add_cart(&mut plan, front, Some(Motor { speed: -10.0, max_torque: 500.0 }));
        let trailer = add_cart(&mut plan, back, None);
        let towline = Rope::new([front - 1.2 * DVec3::X, back + 1.2 * DVec3::X], 12, 2.0);
        plan.tether(Rope { slack: 0.2, ..towline }, [driven, trailer]);
    }
    plan
}

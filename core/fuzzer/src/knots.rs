//! Roped worlds with a knot, which draws tight, may be locked, and is then disturbed.

use tautline_engine::{
    AttachmentDef, BodyDef, Error, Fx, JointDef, Place, Quat, RopeDef, Shape, Vec3, World, fx, vec3,
};

use super::Dice;

/// Where the knot is.
const MIDDLE: Vec3 = vec3!(0, 4, 0);
const LOAD: &str = "knotted";

pub(super) fn furnish(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    dice.pick(&[overhand, reef, hitch])(world, dice)
}

/// From when a knot could be locked, its load is swung or jerked, and things are thrown at it.
pub(super) fn play(world: &mut World, dice: &mut Dice) {
    let is_due = world.tick() > u64::from(world.settings().tick_rate) && dice.percent(2);
    let Some(load) = world.find_body(LOAD).filter(|_| is_due) else { return };
    let ((sine, cosine), speed) =
        ((dice.share() * Fx::TAU).sin_cos(), dice.pick(&[fx!(0.5), fx!(3), fx!(8)]));
    let (way, across) = (Vec3::new(cosine, Fx::ZERO, sine), Vec3::new(sine, Fx::ZERO, -cosine));
    let from = MIDDLE - way + Vec3::Y * (dice.share() - fx!(0.5));
    match dice.below(4) {
        0 => _ = world.set_velocity(load, way * speed.over(4)),
        1 => _ = world.set_velocity(load, Vec3::Y * dice.pick(&[speed, -speed]).over(4)),
        2 => {
            let ball = BodyDef::dynamic().shape(Shape::Sphere { radius: fx!(0.05) + dice.share().over(8) });
            _ = world.create_body(ball.position(from).velocity(way * speed.times(2)));
        }
        _ => _ = world.create_rope(RopeDef::through([from - across, from + across]).velocity(way * speed)),
    }
}

fn load(position: Vec3, dice: &mut Dice) -> BodyDef {
    let (mass, damping) = (dice.pick(&[fx!(2), fx!(100), fx!(5_000)]), dice.pick(&[fx!(2), fx!(8)]));
    BodyDef::dynamic().name(LOAD).position(position).mass(mass).linear_damping(damping)
}

/// A load draws an overhand knot tight.
fn overhand(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let size = fx!(0.04) + (dice.share() * dice.share()).over(25);
    let trefoil = (0..=40).map(|at| fx!(2.5) - fx!(0.125).times(at)).map(|turn| {
        let [(sine, cosine), twice, thrice] = [1, 2, 3].map(|count| turn.times(count).sin_cos());
        Vec3::new(cosine - twice.1.times(2) + fx!(3.2), -sine - twice.0.times(2), -thrice.0) * size
    });
    let [top, above, below, bottom] =
        [fx!(15), fx!(7), fx!(-7), fx!(-25)].map(|height| Vec3::Y * height * size);
    let points = [top, above].into_iter().chain(trefoil).chain([below, bottom]).map(|point| MIDDLE + point);
    let line =
        RopeDef::through(points).segments(20 + dice.below(40)).friction(dice.share()).static_start(true);
    let rope = world.create_rope(line)?;
    let load = load(MIDDLE + bottom, dice).velocity(dice.vector(fx!(2), Fx::ONE));
    let load = world.create_body(load)?;
    world.create_attachment(AttachmentDef::new(rope, Place::End).target(load)).map(drop)
}

/// A load hangs from two ropes that a loose reef knot joins. It holds or slips, as the friction falls out.
fn reef(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let side = [
        vec3!(0.025, 0.22, 0.028),
        vec3!(0.025, 0.12, 0.028),
        vec3!(0.035, 0.05, 0),
        vec3!(0.07, 0, -0.028),
        vec3!(0.11, -0.05, 0),
        vec3!(0.1, -0.12, 0.028),
        vec3!(0.055, -0.16, 0.028),
    ];
    let bight = side.into_iter().chain(side.into_iter().rev().map(|at| Vec3::new(-at.x, at.y, at.z)));
    let points = [vec3!(0.025, 1.5, 0)].into_iter().chain(bight).chain([vec3!(-0.125, 1, 0.028)]);
    let friction = dice.share();
    let upper = RopeDef::through(points.clone().map(|at| MIDDLE + at)).static_start(true);
    world.create_rope(upper.segments(4 + dice.below(30)).friction(friction))?;
    let lower = RopeDef::through(points.map(|at| MIDDLE + Vec3::new(at.x, -at.y, -at.z)));
    let lower = world.create_rope(lower.segments(4 + dice.below(30)).friction(friction))?;
    let load = world.create_body(load(MIDDLE + vec3!(0.025, -1.5, 0), dice))?;
    world.create_attachment(AttachmentDef::new(lower, Place::Start).target(load)).map(drop)
}

/// A load hangs from a clove hitch, on a bar that is fixed or that swings on a hinge.
fn hitch(world: &mut World, dice: &mut Dice) -> Result<(), Error> {
    let (radius, ramp) = (fx!(0.06) + dice.share().over(10), |degrees: i32, [from, to]: [i32; 2]| {
        (Fx::from_int(degrees - from) / Fx::from_int(to - from)).clamp(Fx::ZERO, Fx::ONE)
    });
    // Each half goes once round the bar, and then climbs over the ends to meet the other.
    let turn = |degrees: i32| {
        let (half, (sine, cosine)) =
            (degrees.min(720 - degrees), (Fx::from_int(degrees) * Fx::PI).over(180).sin_cos());
        let aside = (fx!(0.022) + fx!(0.058) * ramp(half, [20, 180])) * ramp(half, [360, 290]);
        let reach = radius + fx!(0.021) + fx!(0.042) * ramp(half, [250, 305]);
        MIDDLE + Vec3::new(reach * sine, reach * cosine, if degrees > 360 { -aside } else { aside })
    };
    let (bottom, tail) = (turn(-90) - Vec3::Y, turn(810) - Vec3::Y * (fx!(0.2) + dice.share()));
    let line = RopeDef::through([bottom].into_iter().chain((-90..=810).step_by(15).map(turn)).chain([tail]));
    let rope =
        world.create_rope(line.segments(20 + dice.below(40)).friction(fx!(0.3) + dice.share().half()))?;
    let (load, swings) = (load(bottom, dice), dice.percent(50));
    let bar = if swings { BodyDef::dynamic().mass(fx!(20)) } else { BodyDef::fixed() };
    let bar = bar.shape(Shape::Cylinder { radius, half_height: Fx::ONE }).position(MIDDLE).friction(Fx::ONE);
    let bar = world.create_body(bar.rotation(Quat::from_axis_angle(Vec3::X, Fx::FRAC_PI_2)))?;
    if swings {
        world.create_joint(JointDef::hinge(bar, MIDDLE + Vec3::Y, Vec3::Z))?;
    }
    let load = world.create_body(load)?;
    world.create_attachment(AttachmentDef::new(rope, Place::Start).target(load)).map(drop)
}

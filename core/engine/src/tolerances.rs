//! The solver's tuned values. Changing any of them changes results, and so the simulation revision.

use crate::{Fx, fx};

/// Substeps in a second, at least, unless a world sets its own count. The values below are tuned
/// for it.
pub const SUBSTEP_RATE: u32 = 240;
/// The same for a calm island: ropes and loads that touch nothing and in which nothing can snatch.
pub const CALM_SUBSTEP_RATE: u32 = 120;
/// The same for a smooth island: wires and loaded cloth that do not stretch, on bodies that have for so many seconds had less than this
/// acceleration, in m/s². What a long substep gets wrong grows with that.
pub const SMOOTH_SUBSTEP_RATE: u32 = 60;
pub const SMOOTH_TIME: Fx = fx!(0.2);
pub const SMOOTH_ACCELERATION: Fx = fx!(5);
/// For how long an island must have been calm to take that rate, in seconds.
pub const CALM_TIME: Fx = fx!(1);
/// Nothing in a calm island turns faster than this, in rad/s. To become calm it must stay under
/// half of it, so that it does not change pace back and forth.
pub const CALM_TURN_RATE: Fx = fx!(5);
/// Nor does a load hang on a span so short that it swings faster than this, in rad/s. Such a swing
/// would cross the turn rate twice in each period, and every change of pace errs a little.
pub const CALM_SWING_RATE: Fx = fx!(2.5);
/// No span that holds a load in a calm island is slacker than this share of its length, and its
/// ends part no faster than the speed, in m/s.
pub const CALM_SLACK: Fx = fx!(0.005);
pub const CALM_PARTING_SPEED: Fx = fx!(0.1);

/// Substeps are shortened so that a body on a joint or against anything turns no more than this in each, in radians.
pub const SUBSTEP_TURN: Fx = fx!(0.125);
/// They are shortened no further than leaves an island's members this many substeps in a second, all together.
pub const SPIN_BUDGET: u32 = 7_680;
/// They are also shortened so that no segment of a rope turns more than this in each, in radians.
pub const WHIP_TURN: Fx = fx!(0.25);
/// And so that the ends of a span that comes taut part by no more than this share of its length. The slack that the
/// last substep takes up is left over as stretch.
pub const SNATCH_STRAIN: Fx = fx!(0.005);
/// That goes no further than leaves an island this many substeps of a segment in a second. Each of its members,
/// and each segment of a wire, counts as so many segments.
pub const WHIP_BUDGET: u64 = 6_000_000;
pub const MEMBER_SEGMENTS: u32 = 200;
/// A wire that is near nothing but itself costs this much for a segment, and as much as a member for each contact.
pub const AIRBORNE_SEGMENTS: u32 = 24;
/// Whatever the budget, a fold runs along no more than so many segments of a wire in a substep. More tears it apart.
pub const FOLD_TRAVEL: Fx = fx!(1.5);

/// For how long an island must have been still to fall asleep, in seconds.
pub const SLEEP_TIME: Fx = fx!(0.5);
/// A body that touches another is still below this speed, in m/s.
pub const SLEEP_SPEED: Fx = fx!(0.01);
/// The same for all else, which has no friction to stop it. A swing is this slow for so long only
/// within 0.07° of hanging straight, so it never freezes at its top.
pub const FREE_SLEEP_SPEED: Fx = fx!(0.003);
/// An island stays awake while its energy grows by this share in a second, since it is starting to fall or to roll.
/// Speeds below the second, in m/s, are rounding.
pub const GATHERING_RATE: Fx = fx!(0.02);
pub const NOISE_SPEED: Fx = fx!(0.000001);
/// A rope with a sound starts moving above this speed, in m/s, unless its sleep speed is higher.
pub const AUDIBLE_SPEED: Fx = fx!(0.02);

/// How many gusts a rope draws in a second.
pub const GUST_RATE: u32 = 4;
/// A cloth's drag along its faces, as a share of that across them. It is what makes a flag stream.
pub const SKIN_DRAG: Fx = fx!(0.1);
/// Water lifts a rope with at most this many times its weight.
pub const ROPE_BUOYANCY: Fx = fx!(30);

/// The share of a position error that one substep removes. More rebounds, and less sags.
pub const RECOVERY: Fx = fx!(0.125);
/// The greatest speed at which an error is removed, in m/s. More flings a load on a rope that was
/// made too short.
pub const RECOVERY_SPEED: Fx = fx!(1.5);
/// How hard that speed is built up and run down, in m/s². It is below gravity, so that a load that
/// is drawn up stops without the rope going slack.
pub const RECOVERY_ACCELERATION: Fx = fx!(4);
/// A span that is being drawn in by more than this, in metres, also slows its ends again, so that
/// they do not drift on for good.
pub const DRAWN_EXCESS: Fx = fx!(0.0003);
/// Removing an error pulls no harder than a rig's mass times this, in m/s². It is the tension of a
/// rope that is too short and whose ends cannot give.
pub const RECOVERY_PULL: Fx = fx!(1000);
/// The least rate at which a chain sheds a large stretch, in 1/s.
pub const CHAIN_RECOVERY_RATE: Fx = fx!(2);
/// A holder whose move between two ticks stretches a segment by more than this, in metres, takes the span along.
/// Less takes the swing out of a rope that is led by setting a pose in each tick.
pub const TELEPORT_STRETCH: Fx = fx!(0.25);

/// A load path's compliance, as a power of two of its rig's inverse mass. It gives 0.02 mm under
/// the rig's weight. Any stiffer, and rounding decides how parallel slings share a load.
pub const PATH_SOFTNESS: i32 = -6;
/// The same for a rigid attachment. It only keeps redundant rows solvable.
pub const RIGID_SOFTNESS: i32 = -14;
/// The same for a rigid attachment that a later one overrules, and to which it must give way.
pub const OVERRULED_SOFTNESS: i32 = -6;
/// A chain's whole compliance, as a share of its inverse mass. It is soft next to the load path,
/// which leaves a heavy load to the path, and gives 0.1 mm under the chain's own weight. Twice as much lets a snatched rope
/// ring by over 1% of its length, and half as much lets a whip's tip overshoot.
pub const CHAIN_SOFTNESS: Fx = fx!(0.125);
/// The least share of a segment's own turning that its tension resists. It stills the waves that are too short for a
/// substep to follow. More damps a plucked line, and slows a folded chain.
pub const WAVE_LOSS: Fx = fx!(0.03125);
/// A spring pulls no harder than its rig's mass times this, in m/s², so that a body that is put
/// far from its attachment comes back without an explosion.
pub const SPRING_PULL: Fx = fx!(20_000);

/// The rate at which a rope sheds a stretch unless it is given another, in 1/s: [`RECOVERY`] at
/// [`SUBSTEP_RATE`].
pub const ROPE_STIFFNESS: Fx = fx!(30);
/// How far a rope may cut into a curve between two vertices, as a share of its radius. Less costs
/// more vertices in a wrap.
pub const ROPE_SLOP: Fx = fx!(0.1666);
/// The share of its radius that is kept clear of bodies even where contacts have failed, and the sweeps for each vertex
/// that a substep may spend on that.
pub const CORE_SHARE: Fx = fx!(0.375);
pub const FAILSAFE_SWEEPS: usize = 4;
/// Substeps are shortened so that a body comes at a rope by no more than this in each, in metres, up to
/// the speed, in m/s. A longer step throws short edges past each other.
pub const BLOW_TRAVEL: Fx = fx!(0.08);
pub const FOLLOWED_BLOW: Fx = fx!(250);
/// The most times that a substep is solved again for contacts that its wires have run into.
pub const SWEEP_ROUNDS: u32 = 4;
/// How fast a rope creeps over what holds it by all of its friction, in m/s.
pub const CREEP_SPEED: Fx = fx!(0.000001);
/// The speed that it is taken to have once that is not nearly enough, in m/s. Below it, the speed grows in each solve by
/// so many times the share by which friction is over its limit.
pub const BREAKAWAY_SPEED: Fx = fx!(0.001);
pub const BREAKAWAY_GAIN: u32 = 4;
/// An edge or a contact of a wire stays slack if it errs by less than this, in m/s. Many are just about
/// to act, and each that is tried costs a solve.
pub const WIRE_PIVOT_SLOP: Fx = fx!(0.0001);
/// The most that a wire's own dry friction slows a particle against its neighbours, in m/s². It stills a loop that rings
/// in a heap, and is too little to damp a wave that can be seen.
pub const INNER_FRICTION: Fx = fx!(0.05);
/// A contact between two edges has this compliance, as a power of two of the inverse mass that it bears. Any stiffer,
/// and edges that jam in a fold pull with far more than the rope's weight.
pub const BRUSH_SOFTNESS: i32 = -4;
/// It gets bends once both ropes bear so many times the load that makes a rope tense, and loses them below an eighth
/// of that. Bends that run through a whipping rope would stretch it.
pub const BENDING_LOADS: u32 = 4;
/// Ropes that slip along each other faster than this, in m/s, need as great a load to be knotted as to be pinched.
pub const DRAWING_SPEED: Fx = fx!(0.5);
/// How fast a wire may stretch and not be solved again, in lengths a second. Over [`ROPE_STIFFNESS`], it is the stretch left.
pub const STRAIN_RATE: Fx = fx!(0.06);
/// A rope takes up this much of a character's step as a strain, which it sheds gently. More of the step jerks the other end.
pub const CLIMBING_STRAIN: Fx = fx!(0.002);
/// An edge that lies on something spreads to this share of its length, at up to the speed, in m/s. So a rope that falls
/// end first coils, and one that is a little slack pushes nothing.
pub const SPREAD_SHARE: Fx = fx!(0.9375);
pub const SPREADING_SPEED: Fx = fx!(1);
/// The vertices of a knot are so many radii apart, for so many diameters to either side of each contact.
pub const KNOT_SPACING: Fx = fx!(1.5);
pub const KNOT_MARGIN: Fx = fx!(2);
/// Two loaded contacts between two ropes make a knot if they are within so many diameters on both.
pub const KNOT_REACH: u32 = 12;
/// A knot stays locked while its loads are within this share of those that it has held, and within so many radians. In a hitch
/// of two turns it is worth 0.01 of friction.
pub const LOCK_PLAY: Fx = fx!(0.125);
/// Those loads are smoothed over this time, in seconds, in which a load hardly starts to move. A knot that is locked askew
/// takes as long to line up, or it would drop its load.
pub const LOCK_TIME: Fx = fx!(0.0625);
/// The most contacts of one wire with ropes that are brushes and bear no load. Its others are nudges, solved in this many rounds.
pub const MOST_BRUSHES: u32 = 32;
pub const NUDGE_ROUNDS: u32 = 4;
/// It may have so many more for each of its edges that bear a load or a blow. Only ropes that overlap could need more.
pub const BRUSHES_PER_EDGE: u32 = 6;
/// The acceleration, in m/s², that turns a contact's force or a rope's tension into a mass that it bears.
pub const NOMINAL_GRAVITY: u32 = 10;
/// A rig that touches is not solved again for an error in its speeds of less than this, in m/s or rad/s.
pub const TOUCHING_MISFIT: Fx = fx!(0.005);
/// A rope bears a load if its tension would give its whole mass this acceleration, in m/s².
pub const TENSE_ACCELERATION: Fx = fx!(30);
/// A rope that turns by less than this on a dynamic body only grazes it, in radians. To steer its legs by that
/// body's motion would drag them along with it, and feed its swing.
pub const LEAST_STOP_TURN: Fx = fx!(0.04);
/// A turn is wound on a drum while its rope leaves it within this of the cone of friction, in radians, and until twice that.
pub const COIL_PLAY: Fx = fx!(0.005);
/// A vertex that is squeezed between two things goes no more than so many radii along them in a substep.
pub const SQUEEZED_TRAVEL: u32 = 16;
/// The most rope that a squeezed point stands for, in radii. A longer edge mostly lies outside the squeeze.
pub const SQUEEZED_LENGTH: u32 = 8;
/// A body that turns less than this in a substep, in radians, hardly overtakes what slides on it.
pub const LEAST_OVERTAKING_TURN: Fx = fx!(0.01);
/// The most contacts of one vertex.
pub const MOST_TOUCHES: usize = 4;

/// A cloth's folds are forces while their quickest ringing turns through no more than this in a substep, in radians.
pub const FOLD_TURN: Fx = fx!(1.3);
/// The springs that stand in for a cloth's threads give this strain where all its own length hangs. Less takes more stages.
pub const OWN_STRAIN: Fx = fx!(0.002);
/// A cloth whose springs bear their load with more strain than this is solved with struts.
pub const LOADED_STRAIN: Fx = fx!(0.009);
/// A loaded cloth's thread is as hard as gives it this strain under its tension. Harder threads stress each other.
pub const THREAD_STRAIN: Fx = fx!(0.0001);
/// A thread that is slack by less than this share of its length is held as it is, if it acts.
pub const THREAD_PLAY: Fx = fx!(0.0025);
/// A slack thread pushes as a spring that rings at this rate, in rad/s, and with so many times its cloth's bending
/// stiffness over its length squared.
pub const CRUMPLING_RATE: Fx = fx!(120);
pub const BUCKLING_LOAD: Fx = fx!(25);
/// An actor this near something gets a contact even if nothing moves them together, in metres.
pub const GRAZE_MARGIN: Fx = fx!(0.004);
/// The rate at which an actor's overlap is removed, in 1/s.
pub const GRAZE_RECOVERY_RATE: Fx = fx!(20);

/// The turn in a substep, in radians, beyond which a light body in a heavy load path is braked.
pub const FOLLOWED_TURN: Fx = fx!(0.25);

/// The most times that a substep solves a rig, each time from the last one's tensions, unless one
/// of its ropes asks for more.
pub const MAX_PASSES: u32 = 8;
/// A segment that was wrongly taken for taut or slack earns another pass if it is off by more
/// than this, in m/s, beyond 1/64 of its chain's greatest pull.
pub const CHAIN_MISFIT: Fx = fx!(0.02);
/// So does a pull that doubles or halves by more than this sideways stiffness, in particle masses
/// for each substep squared. From 1 on, stepping it explicitly is unstable.
pub const STRING_SURPRISE: Fx = fx!(0.125);
/// So does an allowance for motion on an arc that proves too great by this much, in m/s. The excess
/// would be a push from nowhere.
pub const ARC_MISFIT: Fx = fx!(0.02);
/// A segment this close to taut is solved as taut, in m/s. It keeps rounding from deciding.
pub const TAUT_MARGIN: Fx = fx!(0.0001);
/// A rig's budget for factoring again in a substep, in products: so many for each row, and some to spare.
pub const WORK_PER_ROW: u64 = 1_000;
pub const SPARE_WORK: u64 = 50_000;
/// The most rounds in which it then frees the rows that are wrongly held.
pub const CLOSING_ROUNDS: u32 = 24;
/// The budget of a rig that touches, in solves: so many for each of its passes, then so many that only close what is open.
/// A round that finds the first part spent gets a few of it back.
pub const SOLVES_PER_PASS: u32 = 2;
pub const CLOSING_SOLVES: u32 = 8;
pub const ROUND_SOLVES: u32 = 4;
/// Its contacts among ropes and actors may bring the products of blocks in a factorisation to so many for each vertex, or
/// to so many times what it takes without them. One towel on another takes about 150.
pub const FILL_PER_VERTEX: u64 = 512;
pub const FILL_GROWTH: u64 = 4;
/// One that is cut short seeks no speed at all if it would gain an eighth of its energy, and that of this speed, in m/s.
pub const FLINGING_SPEED: Fx = fx!(0.25);
/// Rounds without progress after which it moves one row at a time, which cannot cycle.
pub const PIVOT_PATIENCE: u32 = 3;

/// The cone of a ball joint that has limits and no cone of its own, in radians. A twist has no meaning
/// where the axes are opposed, and limits on it would fling the body there.
pub const TWIST_CONE: Fx = fx!(2.6);

/// A pose or a spin that a command gives a carried body may miss what its link allows by this much,
/// in metres, radians or as a share. It forgives a pose that has been through 32-bit floats.
pub const LINK_MISFIT: Fx = fx!(0.001);
/// A steered body ignores a shift up to this, in metres, so that rounding does not keep it awake.
pub const STEERED_SHIFT: Fx = fx!(1e-7);
/// The same for a turn, as the sine of half its angle.
pub const STEERED_TURN: Fx = fx!(2e-8);
/// The most faces of a hollow that an adhering point steps away from in a substep.
pub const ADHERE_ROUNDS: u32 = 4;

/// A joint's compliance, as a power of two of its rig's inverse mass. It gives 1 µm under the rig's
/// weight. Any stiffer, and a closed loop that is slightly out of true binds.
pub const JOINT_SOFTNESS: i32 = -10;
/// How much stiffer limits, motors and friction are, as a power of two. What they give under a load
/// is not taken back at once, since that would be a bounce.
pub const STOP_HARDNESS: i32 = 6;
/// How much stiffer a joint is than one of the next lower priority in its rig, as a power of two.
pub const PRIORITY_STEP: i32 = 8;
/// The same between a rig's highest and lowest priorities, at most. More would cost digits.
pub const PRIORITY_SPREAD: i32 = 24;
/// The greatest error that a joint takes back through its bodies' velocities, in metres or radians.
pub const JOINT_PLAY: Fx = fx!(0.0002);
/// A joint whose allowance for arcs proves off by more than this, in m/s, earns one more pass. More
/// lets a whipping chain gain energy.
pub const JOINT_ARC_MISFIT: Fx = fx!(0.0005);
/// A greater error is eased out at [`RECOVERY_SPEED`], plus this much of it in a second.
pub const EASING_RATE: Fx = fx!(2);
/// The most that easing turns a body in a substep, in radians. Its rows hold only for a small turn.
pub const EASING_TURN: Fx = fx!(0.05);
/// Easing that is slower than this, in m/s or rad/s, has done what it can, and lets a rig sleep.
pub const EASED_SPEED: Fx = fx!(0.002);
/// The most velocity that easing takes from a strained rig, as a multiple of its own.
pub const EASING_BRAKE: Fx = fx!(8);
/// The speed that a motor asks for at a limit, in rad/s or m/s. It is enough to stall the motor.
pub const MOTOR_PRESS: Fx = fx!(0.001);
/// A motor that makes less way than this, and than half its speed, has stalled.
pub const DRIVING_SPEED: Fx = fx!(0.00001);
/// A motor this close to its target has arrived, in radians or metres.
pub const ON_TARGET: Fx = fx!(0.0001);
/// Pairings of hooks whose total distances differ by no more than this are equally good, in metres.
/// It keeps rounding from deciding.
pub const PAIRING_TIE: Fx = fx!(1e-8);
/// The greatest speed at which a hook that is being drawn in is turned into its limits, in rad/s.
pub const HOOK_TURN_RATE: Fx = fx!(6);
/// A hooked particle closes its last gap at this speed, in m/s, plus the rate's share of the gap in a
/// second. Its rope follows, and would coast on after a faster end.
pub const SEATING_SPEED: Fx = fx!(0.02);
pub const SEATING_RATE: Fx = fx!(6);
/// How often contacts are found in a second, at least.
pub const CONTACT_RATE: u32 = 60;
/// Shapes this near get a contact even if nothing moves them together, in metres. Less lets a body
/// that is struck during a tick sink further into its neighbour.
pub const CONTACT_MARGIN: Fx = fx!(0.02);
/// Shapes this near touch, in metres, and they part again at five times the distance.
pub const TOUCH_DISTANCE: Fx = fx!(0.001);
/// A piece that rises less than this above a face's plane is flush with it, in metres.
pub const FLUSH: Fx = fx!(0.0005);
/// Normals with a greater cosine than this are the same.
pub const PARALLEL: Fx = fx!(0.9999999);
/// How far a blow is foreseen to carry a body in a tick, at most, in metres. More joins more islands.
pub const FORESEEN_BLOW: Fx = fx!(4);
/// The most times that a substep is solved again for what struck bodies run into.
pub const BLOW_ROUNDS: u32 = 3;
/// A body's contacts are found again once it has turned this far, in radians.
pub const FOLLOWED_SWING: Fx = fx!(0.25);
/// A contact's rows are kept until it is found again while its bodies are slower than this, in m/s and rad/s.
pub const SLOW_SPEED: Fx = fx!(0.25);
pub const SLOW_SPIN: Fx = fx!(1);
/// An island of more bodies than this is a crowd, which cannot afford to follow each body closely. Its rows are kept up to the spin,
/// in rad/s, and while a body uses up less than half its leeway.
pub const CROWD: usize = 32;
pub const CROWDED_SPIN: Fx = fx!(4);
/// A manifold is recycled until its bodies have moved this far against each other, in metres, or an eighth of the
/// thinner one's half thickness. Bodies at rest use that up in about so many ticks.
pub const MANIFOLD_LEEWAY: Fx = fx!(0.01);
pub const MANIFOLD_TICKS: u32 = 128;

/// A spring and a damper, whatever the mass that they act on.
#[derive(Clone, Copy)]
pub struct Spring {
    pub hertz: Fx,
    pub damping_ratio: Fx,
}

/// A contact that iterates. Stiffer or less damped keeps stacks rocking, and softer lets them sag.
pub const CONTACT_SPRING: Spring = Spring { hertz: fx!(43.5), damping_ratio: fx!(13.6) };
/// A joint that iterates.
pub const JOINT_SPRING: Spring = Spring { hertz: fx!(60), damping_ratio: fx!(10) };
/// The greatest speed at which an overlap is removed, in m/s.
pub const CONTACT_RECOVERY_SPEED: Fx = fx!(1);
/// A contact that closes faster than this is an impact and may bounce, in m/s.
pub const IMPACT_SPEED: Fx = fx!(0.5);
/// A contact's own rows are swept until no impulse changes by more than this, in m/s, or so many times.
pub const SWEEP_MISFIT: Fx = fx!(0.001);
pub const SWEEPS: u32 = 2;
/// The same for an impact, which no earlier impulse prepares. The misfit is that of a lone point.
pub const IMPACT_MISFIT: Fx = fx!(0.02);
pub const IMPACT_SWEEPS: u32 = 12;
/// The iterations that share a bounce among an island's constraints.
pub const BOUNCE_ITERATIONS: u32 = 4;
/// The most sweeps that pass blows along chains of bouncy bodies in a substep.
pub const CHAIN_SWEEPS: u32 = 32;
/// A body that bears fewer times its own weight than this gets one iteration for its contacts.
pub const LIGHT_BURDEN: Fx = fx!(8);
/// Any other gets one for each so many. Fewer leave a top-heavy stack rocking.
pub const BURDEN_PER_ITERATION: u32 = 3;
/// An island's budget of iterations in a substep: so many for each contact, and some to spare. None gets more than the last.
pub const ITERATIONS_PER_CONTACT: u32 = 4;
pub const SPARE_ITERATIONS: u32 = 512;
pub const MOST_ITERATIONS: u32 = 128;
/// A burdened contact that opens faster than this, in m/s, starts from no impulse.
pub const RELEASE_SPEED: Fx = fx!(0.05);
/// A lone point resists twisting as a patch of this share of the smaller body's reach would.
pub const LEAST_PATCH: Fx = fx!(0.03);

/// The greatest lever over a radius of gyration, and the greatest effective mass over the lighter body's, that lanes
/// hold. A contact with more is solved directly.
pub const MOST_ARM: Fx = fx!(7.9);
/// A body that bears more times its own weight than this is on a load path.
pub const HEAVY_BURDEN: Fx = fx!(64);
/// The same for a body of a rig, which does not iterate with its contacts.
pub const RIGGED_BURDEN: Fx = fx!(2);
/// So is one that is struck so hard that the ratio of the masses times a substep's travel is above this, in metres.
pub const CRUSH: Fx = fx!(0.5);
/// The most loops among the contacts of one rig. Each adds fill to its matrix.
pub const MOST_LOOPS: u32 = 8;
/// A direct contact's compliance, as a power of two of its rig's inverse mass. It shares a load among redundant points.
pub const LOADED_SOFTNESS: i32 = -7;
/// The greatest speed at which it removes an overlap, in m/s. Its bodies keep that speed.
pub const LOADED_RECOVERY_SPEED: Fx = fx!(0.1);
/// A direct contact that slips slower than this is taken to stick, in m/s.
pub const SLIP_SPEED: Fx = fx!(0.0001);
/// The most joints of a mechanism that iterates, and their iterations in a substep.
pub const MOST_ITERATED_JOINTS: u32 = 20;
pub const JOINT_ITERATIONS: u32 = 2;
/// It takes more, from its island's budget, while a joint is coming apart faster than this for each of the island's
/// constraints, or than the second, in m/s.
pub const JOINT_MISS: Fx = fx!(0.003);
pub const MOST_JOINT_MISS: Fx = fx!(0.25);
/// Its bodies have at least this radius of gyration, in metres, and no pivot further out than so many of those.
pub const LEAST_ITERATED_GYRATION: Fx = fx!(0.004);
pub const ITERATED_LEVER: Fx = fx!(32);
/// It is solved directly while a joint is further out of place than this, in metres and in radians.
pub const ITERATED_PLAY: [Fx; 2] = [fx!(0.05), fx!(0.6)];
/// It leaves out a limit that is further away than this, in radians or metres.
pub const ITERATED_REACH: Fx = fx!(0.4);

/// The force of a character's feet unless it is given another, over its mass, in m/s². It holds a partner who hangs.
pub const FOOT_GRIP: Fx = fx!(20);
/// A character that rises from its ground faster than this has left it, in m/s.
pub const LIFT_OFF_SPEED: Fx = fx!(0.1);
/// A character that is pulled against a ledge scrambles up it at this speed, in m/s, with this coefficient of friction.
pub const SCRAMBLE_SPEED: Fx = fx!(1);
pub const SCRAMBLE_FRICTION: Fx = fx!(2);
/// How fast a wheel is steered unless it is given another speed, in rad/s.
pub const STEERING_SPEED: Fx = fx!(4);
/// The share of the water that a body displaces which moves with it. It is exact for a ball.
pub const ADDED_MASS: Fx = fx!(0.5);

//! The solver's tuned values. Changing any of them changes results, and so the simulation revision.

use crate::{Fx, fx};

/// Substeps in a second, at least, unless a world sets its own count. The values below are tuned
/// for it.
pub const SUBSTEP_RATE: u32 = 240;
/// The same for a calm island: ropes and loads that touch nothing, and in which nothing can snatch.
pub const CALM_SUBSTEP_RATE: u32 = 120;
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

/// For how long an island must have been still to fall asleep, in seconds.
pub const SLEEP_TIME: Fx = fx!(0.5);
/// A body that touches another is still below this speed, in m/s.
pub const SLEEP_SPEED: Fx = fx!(0.01);
/// The same for all else, which has no friction to stop it. A swing is this slow for so long only
/// within 0.07° of hanging straight, so it never freezes at its top.
pub const FREE_SLEEP_SPEED: Fx = fx!(0.003);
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

/// A load path's compliance, as a power of two of its rig's inverse mass. It gives 0.02 mm under
/// the rig's weight. Any stiffer, and rounding decides how parallel slings share a load.
pub const PATH_SOFTNESS: i32 = -6;
/// The same for a rigid attachment. It only keeps redundant rows solvable.
pub const RIGID_SOFTNESS: i32 = -14;
/// The same for a rigid attachment that a later one overrules, and to which it must give way.
pub const OVERRULED_SOFTNESS: i32 = -6;
/// A chain's whole compliance, as a share of its inverse mass. It is soft next to the load path,
/// which leaves a heavy load to the path, and gives 0.2 mm under the chain's own weight.
pub const CHAIN_SOFTNESS: Fx = fx!(0.25);
/// A spring pulls no harder than its rig's mass times this, in m/s², so that a body that is put
/// far from its attachment comes back without an explosion.
pub const SPRING_PULL: Fx = fx!(20_000);

/// The rate at which a rope sheds a stretch unless it is given another, in 1/s: [`RECOVERY`] at
/// [`SUBSTEP_RATE`].
pub const ROPE_STIFFNESS: Fx = fx!(30);
/// How far a rope may cut into a curve between two vertices, as a share of its radius. Less costs
/// more vertices in a wrap.
pub const ROPE_SLOP: Fx = fx!(0.1666);
/// How far a wire's leg may stretch before its backstop holds it, in metres.
pub const BACKSTOP_PLAY: Fx = fx!(0.0005);
/// Substeps are shortened so that a body comes at a rope by no more than this in each, in metres, up to
/// the speed, in m/s. A longer step throws short edges past each other.
pub const BLOW_TRAVEL: Fx = fx!(0.08);
pub const FOLLOWED_BLOW: Fx = fx!(250);
/// The most times that a substep is solved again for contacts that its wires have run into.
pub const SWEEP_ROUNDS: u32 = 4;
/// Friction on a rope that is off by over a sixteenth earns another pass, if the error would change the
/// speed of its whole rig by this much, in m/s, or that of its own vertex by the next.
pub const FRICTION_MISFIT: Fx = fx!(0.0005);
pub const LOCAL_FRICTION_MISFIT: Fx = fx!(0.25);
/// How fast a rope creeps over what holds it by all of its friction, in m/s.
pub const CREEP_SPEED: Fx = fx!(0.000001);
/// The speed that it is taken to have once that is not enough, in m/s.
pub const BREAKAWAY_SPEED: Fx = fx!(0.001);
/// A wire's edge or contact is left slack if it errs by less than this, in m/s. It has many that are
/// just about to act, and each that is tried costs a round.
pub const WIRE_PIVOT_SLOP: Fx = fx!(0.0001);
/// The most exact contacts of one wire with ropes. Its others are brushes, solved in this many rounds.
pub const MOST_CROSSINGS: u32 = 8;
pub const BRUSH_ROUNDS: u32 = 4;
/// A rope bears a load if its tension would give its whole mass this acceleration, in m/s².
pub const TENSE_ACCELERATION: Fx = fx!(30);
/// A rope that turns by less than this on a dynamic body only grazes it, in radians. To steer its legs by that
/// body's motion would drag them along with it, and feed its swing.
pub const LEAST_STOP_TURN: Fx = fx!(0.04);
/// The most contacts of one vertex.
pub const MOST_TOUCHES: usize = 4;

/// The fewest steps that a cloth takes in a second. Its floors fall with the square of this.
pub const CLOTH_STEP_RATE: u32 = 1920;
/// The same for a soft body.
pub const SOFT_STEP_RATE: u32 = 480;
/// How far the bound on the fastest ringing of folds, and of tetrahedra, turns in a step, in radians.
/// All that acts on a particle must stay under 1.63 together, as a root of the sum of squares.
pub const FOLD_TURN: Fx = fx!(0.75);
pub const FLESH_TURN: Fx = fx!(1.45);
/// The most that a load multiplies the stiffness of a cloth's thread by.
pub const MOST_HARDENING: Fx = fx!(4_000_000);
/// A thread hardens above this elastic strain, and softens below a third of it. Less raises the floors.
pub const THREAD_STRAIN: Fx = fx!(0.004);
/// That strain is doubled once a cloth's floors are this share of its island's mass, and grows with their square.
pub const FLOOR_SHARE: Fx = fx!(0.3);
/// The same as [`THREAD_STRAIN`] for the spring by which a mesh's particle hangs on its knot, in metres.
pub const MOORING_STRETCH: Fx = fx!(0.005);
/// The most that such a spring adds to a floor, as a share of the rest of its island's mass. A floor arrives
/// at its knot's velocity, so more would add energy to a body that bounces.
pub const MOORING_FLOOR_SHARE: Fx = fx!(0.08);
/// How fast both soften, in 1/s, and after how many microseconds of too little load. To soften and
/// harden in each bounce of a load would keep it bouncing.
pub const SOFTENING_RATE: Fx = fx!(20);
pub const SOFTENING_DELAY: u32 = 600_000;
/// How fast a thread gives to its tension, in 1/s.
pub const GIVING_RATE: Fx = fx!(20);
/// How fast both draw in the stretch that hardening leaves over, in 1/s. That is work, and more tosses a load.
pub const DRAWING_RATE: Fx = fx!(2);
/// No thread hardens beyond what gives its island's whole mass this acceleration, in m/s².
pub const BORNE_ACCELERATION: Fx = fx!(200);
/// An actor this near a body gets a contact even if nothing moves them together, in metres.
pub const GRAZE_MARGIN: Fx = fx!(0.004);
/// The rate at which an actor's overlap with a body is removed, in 1/s.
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
/// Rounds in which the direct solver may both free and fix rows. After them it only fixes, which
/// must end.
pub const PIVOT_ROUNDS: u32 = 100;
/// The same for a rig with wires, whose rounds cost more. One that needs them all is a tangle that cannot
/// be met, and gets no further pass.
pub const WIRE_PIVOT_ROUNDS: u32 = 32;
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
/// The share of an overlap that one substep removes. More keeps stacks rocking.
pub const CONTACT_RECOVERY: Fx = fx!(0.04);
/// A contact's compliance, as a share of its own inverse mass. Less keeps stacks rocking, and more
/// lets them sag.
pub const CONTACT_SOFTNESS: Fx = fx!(0.03);
/// The greatest speed at which an overlap is removed, in m/s.
pub const CONTACT_RECOVERY_SPEED: Fx = fx!(1);
/// A contact that closes faster than this is an impact and may bounce, in m/s.
pub const IMPACT_SPEED: Fx = fx!(0.5);
/// A patch's points are solved in turn, again and again, until none changes by more than this, in
/// m/s, or for so many sweeps. Less care spins a box that lands flat.
pub const SWEEP_MISFIT: Fx = fx!(0.0003);
pub const MAX_SWEEPS: u32 = 6;
pub const MAX_IMPACT_SWEEPS: u32 = 48;
/// A body that bears fewer times its own weight than this gets one round for its contacts.
pub const LIGHT_BURDEN: u32 = 8;
/// Any other gets a round for each so many. Fewer rounds leave a top-heavy stack rocking.
pub const BURDEN_PER_ROUND: u32 = 3;
/// A burdened patch that opens faster than this, in m/s, starts from no impulse. Its rounds would
/// take back the last one so slowly that a squeezed body acted as a spring.
pub const RELEASE_SPEED: Fx = fx!(0.05);
/// A lone point resists twisting as a patch of this share of the smaller body's reach would.
pub const LEAST_PATCH: Fx = fx!(0.03);
/// A body of a pile that spins slower than this about each axis is turned once for the whole tick, in rad/s.
pub const GENTLE_SPIN: Fx = fx!(0.06);
/// A pile keeps a manifold until its bodies have moved this far, in metres, or a thousandth of the smaller one's
/// reach. It does so for at most so many ticks, and only below the speed along each axis, in m/s.
pub const MANIFOLD_LEEWAY: Fx = fx!(0.0005);
pub const MANIFOLD_TICKS: u32 = 128;
pub const RECALL_SPEED: Fx = fx!(0.05);
/// The most times that contacts have a rig solved again in a substep.
pub const MAX_RIG_ROUNDS: u32 = 16;
/// The most rounds that a contact gets in a substep.
pub const MAX_ROUNDS: u32 = 128;

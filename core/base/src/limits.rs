//! The stated limits. Input beyond them is refused, and motion is held inside them.

use crate::{Fx, Wide, fx, wide};

/// The greatest coordinate on any axis, in metres. What moves stops at it.
pub const MAX_COORDINATE: Fx = fx!(2_000_000);
/// The greatest speed of a body, and of a particle along any axis, in m/s.
pub const MAX_SPEED: Fx = fx!(1_000);
/// The greatest angular speed, in rad/s.
pub const MAX_ANGULAR_SPEED: Fx = fx!(500);
/// The greatest gravity, in m/s².
pub const MAX_GRAVITY: Fx = fx!(1_000);
/// The greatest magnitude of a body's gravity scale.
pub const MAX_GRAVITY_SCALE: Fx = fx!(100);
/// The greatest damping rate, in 1/s.
pub const MAX_DAMPING: Fx = fx!(1_000);
/// The greatest coefficient of friction.
pub const MAX_FRICTION: Fx = fx!(100);
/// The greatest coefficient of rolling resistance.
pub const MAX_ROLLING_RESISTANCE: Fx = fx!(10);
/// The steepest ground that a character may be able to stand on, in radians.
pub const MAX_SLOPE: Fx = fx!(1.4);
/// The greatest variation of a rope's wind.
pub const MAX_WIND_VARIATION: Fx = fx!(10);
/// The greatest density of water, in kg/m³.
pub const MAX_DENSITY: Fx = fx!(100_000);
/// The greatest sleep speed of a rope, in m/s.
pub const MAX_SLEEP_SPEED: Fx = fx!(10);

/// The least mass of a body or a whole rope, in kg.
pub const MIN_MASS: Fx = fx!(0.001);
/// The greatest mass of a body or a whole rope, in kg.
pub const MAX_MASS: Fx = fx!(10_000_000);
/// The least radius of gyration, √(inertia / mass), in metres.
pub const MIN_GYRATION: Fx = fx!(0.0001);
/// The least radius or half extent of a shape or a rope, in metres.
pub const MIN_SIZE: Fx = fx!(0.0005);
/// The greatest radius or half extent of a shape, and the greatest offset from a body, in metres.
pub const MAX_SIZE: Fx = fx!(10_000);
/// The least distance between an anchor's leader points, and from the third to the line of the
/// first two, in metres.
pub const MIN_ANCHOR_SPREAD: Fx = fx!(0.0001);
/// The greatest break force, in newtons. Force readouts saturate just above it.
pub const MAX_FORCE: Fx = fx!(2_000_000_000);
/// The greatest compliance, in m/N.
pub const MAX_COMPLIANCE: Wide = wide!(1_000);

/// The greatest magnitude of a joint's limit or of a motor's target, in radians or metres.
pub const MAX_TRAVEL: Fx = fx!(1_000_000);
/// The greatest magnitude of a gear's ratio.
pub const MAX_GEAR_RATIO: Fx = fx!(1_000);
/// The narrowest cone of a ball joint, in radians from its axis.
pub const MIN_CONE: Fx = fx!(0.01);
/// The widest cone of a ball joint, in radians from its axis.
pub const MAX_CONE: Fx = fx!(3);

/// The most points in a hook group or a loop group.
pub const MAX_GROUP_POINTS: u32 = 64;
/// The most labels of a hook or a loop.
pub const MAX_LABELS: u32 = 16;
/// The widest limit of a hook's turn in its loop, in radians each way.
pub const MAX_HOOK_LIMIT: Fx = fx!(3);

/// The least tick rate, in Hz.
pub const MIN_TICK_RATE: u32 = 10;
/// The greatest tick rate, in Hz.
pub const MAX_TICK_RATE: u32 = 1_000;
/// The most substeps in a tick.
pub const MAX_SUBSTEPS: u32 = 64;
/// The least that a rope's greatest time step can be, in seconds. [`MAX_SUBSTEPS`] holds too.
pub const MIN_TIME_STEP: Fx = fx!(0.0001);
/// The most solver iterations that a rope can ask for.
pub const MAX_SOLVER_ITERATIONS: u32 = 10_000;

/// The least rest length of a rope's segment, in metres.
pub const MIN_SEGMENT_LENGTH: Fx = fx!(0.001);
/// The greatest drawn or rest length of a rope, in metres.
pub const MAX_ROPE_LENGTH: Fx = fx!(10_000);
/// The most segments in a rope.
pub const MAX_SEGMENTS: u32 = 2_000;
/// The most vertices that contacts may add to one segment.
pub const MAX_SUBDIVISIONS: u32 = 256;
/// The least stiffness or contact hardness of a rope, in 1/s.
pub const MIN_RECOVERY_RATE: Fx = fx!(0.01);
/// The greatest stiffness or contact hardness of a rope, in 1/s.
pub const MAX_RECOVERY_RATE: Fx = fx!(120);
/// The least axial stiffness of a rope, in newtons.
pub const MIN_AXIAL_STIFFNESS: Fx = fx!(0.01);
/// The greatest bending stiffness of a rope, in N·m².
pub const MAX_BENDING_STIFFNESS: Fx = fx!(1_000_000);
/// The greatest speed of a winch or of a driven slide, in m/s.
pub const MAX_WINCH_SPEED: Fx = fx!(100);
/// The greatest distance between two places on ropes that are tied or joined, in metres.
pub const MAX_TIE_GAP: Fx = fx!(0.5);
/// The most points that a rope is drawn through.
pub const MAX_DRAWN_POINTS: u32 = 4_096;

/// The most segments in a rod.
pub const MAX_ROD_SEGMENTS: u32 = 500;
/// The least bend or twist stiffness of a rod, in N·m².
pub const MIN_ROD_STIFFNESS: Wide = wide!(1e-6);
/// The greatest stiffness of a rod, in N·m², and the greatest Young's modulus, in Pa.
pub const MAX_MODULUS: Wide = wide!(1e12);
/// The least Young's modulus, in Pa.
pub const MIN_YOUNG: Wide = wide!(1);
/// The greatest Poisson's ratio.
pub const MAX_POISSON: Fx = fx!(0.49);
/// The greatest damping ratio of a soft body.
pub const MAX_DAMPING_RATIO: Fx = fx!(10);
/// The least bend compliance of a cloth, in 1/(N·m).
pub const MIN_BEND_COMPLIANCE: Wide = wide!(1e-6);
/// The greatest bend compliance of a cloth, in 1/(N·m).
pub const MAX_BEND_COMPLIANCE: Wide = wide!(1e9);
/// The quickest that a soft body may ring, in rad/s. Its cost grows with that, and one that is stiffer for its mass and its
/// mesh is refused.
pub const MAX_FREQUENCY: u32 = 89_088;
/// The most particles in a cloth or a soft body. It may have 8 times as many triangles or tetrahedra.
pub const MAX_ACTOR_PARTICLES: u32 = 65_536;
/// The most named groups of one actor.
pub const MAX_PARTICLE_GROUPS: u32 = 256;
/// The longest edge of a cloth or a soft body, in metres. The shortest is [`MIN_SEGMENT_LENGTH`].
pub const MAX_EDGE_LENGTH: Fx = fx!(100);
/// How many times longer or shorter than the mean such an edge may be.
pub const MAX_EDGE_RATIO: u32 = 100;
/// How many times its least height the longest edge of a triangle or a tetrahedron may be.
pub const MAX_SLENDERNESS: u32 = 100;
/// The most particles that one attachment holds.
pub const MAX_HELD_PARTICLES: u32 = 4_096;

/// The most bodies in a world.
pub const MAX_BODIES: u32 = 100_000;
/// The most ropes in a world.
pub const MAX_ROPES: u32 = 10_000;
/// The most rods, cloths and soft bodies in a world, together.
pub const MAX_ACTORS: u32 = 10_000;
/// The most threads that a world steps on.
pub const MAX_THREADS: u32 = 64;
/// The most particles in a world.
pub const MAX_PARTICLES: u32 = 1_000_000;
/// The most attachments in a world.
pub const MAX_ATTACHMENTS: u32 = 50_000;
/// The most joints in a world.
pub const MAX_JOINTS: u32 = 100_000;
/// The most anchors in a world.
pub const MAX_ANCHORS: u32 = 50_000;
/// The most controls in a world.
pub const MAX_CONTROLS: u32 = 10_000;
/// The most areas of wind or water in a world.
pub const MAX_AREAS: u32 = 1_000;
/// The most hook groups in a world, and the most loop groups.
pub const MAX_GROUPS: u32 = 10_000;
/// The most bodies that a query's filter can skip at once.
pub const MAX_SKIPPED_BODIES: usize = 32;
/// The most sets of properties that the parts of one shape have between them.
pub const MAX_PART_PROPS: u32 = 4_096;
/// The most bytes in a name.
pub const MAX_NAME_BYTES: u32 = 255;
/// The most bytes in a portable snapshot.
pub const MAX_SNAPSHOT_BYTES: u32 = 1 << 28;
/// The most bytes in one record of a replay: a keyframe, a tick or a piece of geometry.
pub const MAX_RECORD_BYTES: u32 = MAX_SNAPSHOT_BYTES;
/// The most ticks that a sync test rolls back. ggrs keeps only 128 inputs for each player.
pub const MAX_CHECK_DISTANCE: u32 = 120;
/// The most players in a sync test.
pub const MAX_SYNC_TEST_PLAYERS: usize = 256;
/// The most players in a match.
pub const MAX_PLAYERS: usize = 8;
/// The most spectators that one player serves.
pub const MAX_SPECTATORS: usize = 64;
/// The most ticks that a player predicts. ggrs's 128 inputs must hold this and the input delay
/// twice, once for each end of a link.
pub const MAX_PREDICTION: u32 = 30;
/// The most ticks by which a player's input is delayed.
pub const MAX_INPUT_DELAY: u32 = 30;
/// The most bytes in one player's input for one tick of a match.
pub const MAX_INPUT_BYTES: usize = 64;
/// The most bytes in one of a match's packets, which any path on the internet carries whole.
pub const MAX_PACKET_BYTES: usize = 1200;
/// The most bytes in a scene file.
pub const MAX_SCENE_BYTES: u32 = 1 << 25;
/// The most bytes in an OBJ, glTF or GLB file that a scene names, and in a glTF's buffers together.
pub const MAX_MODEL_BYTES: u32 = 1 << 28;
/// The most corners of one face in an OBJ file: as many as fill a mesh with triangles.
pub const MAX_FACE_CORNERS: u32 = MAX_TRIANGLES + 2;

/// The most points that a hull is made from. A model file may have as many as a mesh.
pub const MAX_HULL_POINTS: u32 = 65_536;
/// The most corners of a hull. Points inside it, or on a face or an edge, do not count. The hull
/// of a model file is simplified to this many.
pub const MAX_HULL_VERTICES: u32 = 256;
/// The most parts in a compound.
pub const MAX_COMPOUND_PARTS: u32 = 1_024;
/// The most triangles in a mesh or a height field, which has two for each cell.
pub const MAX_TRIANGLES: u32 = 1 << 21;
/// The most vertices in a mesh.
pub const MAX_MESH_VERTICES: u32 = 3 * MAX_TRIANGLES;
/// How far below its lowest point a height field stays solid, in metres.
pub const HEIGHT_FIELD_DEPTH: Fx = fx!(10);

/// The most segments that a smooth rope is drawn with.
pub const MAX_DRAWN_SEGMENTS: u32 = 20_000;
/// The most sides of a drawn tube or round shape.
pub const MAX_DRAWN_SIDES: u32 = 256;
/// The most smoothing passes over a rope's bones.
pub const MAX_SMOOTHING_PASSES: u32 = 100;
/// The most vertices of a mesh that is repeated along a rope.
pub const MAX_SEGMENT_MESH_VERTICES: u32 = 65_536;

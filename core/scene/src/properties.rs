//! Each property, listed once for both its object's table and the `set` command.

use tautline_engine::{
    ActorProps, AnchorProps, AreaProps, AttachmentProps, BodyProps, ControlProps, HookGroupProps, JointProps,
    LoopGroupProps, RopeProps, Settings,
};

use super::error::Read;
use super::table::{Edits, Table};

/// What `set` can change. Each key is spelt as its field.
pub(super) trait Properties: Sized {
    fn edits(table: &mut Table<'_>) -> Read<Edits<Self>>;
}

macro_rules! properties {
    ($($type:ty: $($field:ident),+;)+) => {$(
        impl Properties for $type {
            fn edits(table: &mut Table<'_>) -> Read<Edits<Self>> {
                let mut edits = Edits::<Self>::new();
                $(edits.read(table, stringify!($field), |props| &mut props.$field)?;)+
                Ok(edits)
            }
        }
    )+};
}

properties! {
    Settings: gravity, tick_rate, substeps, sleep, wind;
    BodyProps: tag, kind, shape, mass, inertia, linear_damping, angular_damping, gravity_scale,
        lock_translation, lock_rotation, friction, restitution, collide, sensor, categories, mask,
        centre_of_mass, rolling_resistance, surface_velocity, character;
    RopeProps: tag, mass, radius, damping, wind, wind_variation, air_resistance, water_resistance, max_force,
        sleep_speed, enabled, solver_iterations, max_time_step, stiffness, axial_stiffness, collide, collide_self,
        categories, mask, ignore_attached, push_bodies, subdivide, max_subdivisions, contact_hardness, friction,
        friction_pull, shootable, start_winch, end_winch, bending_stiffness;
    ActorProps: tag, mass, radius, damping, wind, wind_variation, air_resistance, water_resistance, friction,
        collide, categories, mask, ignore_attached, max_time_step;
    AttachmentProps: tag, kind, compliance, break_force, order, slide, orientation;
    AnchorProps: tag, enabled, leader_points, follower_point;
    ControlProps: tag, enabled, effect;
    AreaProps: tag, medium, half_extents, position, rotation;
    JointProps: tag, limits, cone, max_friction, motor, break_force, break_torque, priority, collide, suspension,
        steering, steering_speed, brake, ratio;
    HookGroupProps: tag, enabled, hook, always_allow_unhooking, detach_force, prevent_crossing, attract_stiffness,
        attract_damping, attract_max_force, attach_distance, limit_x, limit_y, friction, pin_radius, breakage,
        snapback, display, display_size, out_of_range_color, in_range_color, attracting_color, attached_color,
        detachable_color;
    LoopGroupProps: tag, enabled, range, range_extension, display, display_size, show_range, out_of_range_color,
        in_range_color, attracting_color;
}

#nullable enable

namespace Tautline
{
    public sealed unsafe partial class World
    {
        public void SetVelocity(ulong body, TlVec3 velocity) => Check(Native.tl_set_velocity(Handle, body, velocity));
        public void SetAngularVelocity(ulong body, TlVec3 velocity) => Check(Native.tl_set_angular_velocity(Handle, body, velocity));
        public void ApplyImpulse(ulong body, TlVec3 impulse) => Check(Native.tl_apply_impulse(Handle, body, impulse, null));
        public void ApplyImpulse(ulong body, TlVec3 impulse, TlVec3 point) => Check(Native.tl_apply_impulse(Handle, body, impulse, &point));
        public void ApplyForce(ulong body, TlVec3 force) => Check(Native.tl_apply_force(Handle, body, force, null));
        public void ApplyForce(ulong body, TlVec3 force, TlVec3 point) => Check(Native.tl_apply_force(Handle, body, force, &point));
        public void ApplyTorque(ulong body, TlVec3 torque) => Check(Native.tl_apply_torque(Handle, body, torque));

        public void ApplyParticleImpulse(ulong id, int particle, TlVec3 impulse) =>
            Check(Native.tl_apply_particle_impulse(Handle, id, (uint)particle, impulse));

        public void MoveTo(ulong body, TlVec3 position, TlQuat rotation) => Check(Native.tl_move_to(Handle, body, position, rotation));
        public void Walk(ulong character, TlVec3 velocity) => Check(Native.tl_walk(Handle, character, velocity));
        public void Jump(ulong character, double speed) => Check(Native.tl_jump(Handle, character, speed));
        public void Winch(ulong rope, double speed, bool atEnd = false) => Check(Native.tl_winch(Handle, rope, atEnd, speed));
        public void Hook(ulong group, bool on) => Check(Native.tl_hook(Handle, group, on));

        /// <summary>Gives the piece beyond the cut.</summary>
        public ulong Cut(ulong rope, double along, string? newName = null)
        {
            ulong piece;
            fixed (byte* name = newName == null ? null : Utf8(newName)) Check(Native.tl_cut(Handle, rope, along, name, &piece));
            return piece;
        }
    }
}

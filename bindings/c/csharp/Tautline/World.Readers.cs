#nullable enable
using System;
using System.Text;

namespace Tautline
{
    // A span is valid until the next call of the method that gave it. Its array is reused, so a frame allocates nothing.
    public sealed unsafe partial class World
    {
        const int NameBytes = 256;

        byte[] bytes = Array.Empty<byte>();
        ulong[] ids = Array.Empty<ulong>();
        uint[] indices = Array.Empty<uint>();
        TlBodyPose[] poses = Array.Empty<TlBodyPose>();
        TlContact[] contacts = Array.Empty<TlContact>();
        TlEvent[] events = Array.Empty<TlEvent>();
        TlHit[] hits = Array.Empty<TlHit>();
        TlVec3[] points = Array.Empty<TlVec3>();
        TlVertex[] vertices = Array.Empty<TlVertex>();

        // The argument goes beside the lambda, since a closure would be allocated.
        delegate TlStatus Filler<T, A>(TlWorld* world, A argument, T* items, uint capacity, uint* count) where T : unmanaged;

        ReadOnlySpan<T> Fill<T, A>(ref T[] buffer, A argument, Filler<T, A> fill) where T : unmanaged
        {
            uint count;
            TlStatus status;
            do
            {
                fixed (T* items = buffer) status = fill(Handle, argument, items, (uint)buffer.Length, &count);
            } while (status == TlStatus.ShortBuffer && Grow(ref buffer, count));
            Check(status);
            return buffer.AsSpan(0, (int)count);
        }

        static bool Grow<T>(ref T[] buffer, uint count)
        {
            if (count <= buffer.Length) return false;
            buffer = new T[Math.Max(count, 2L * buffer.Length)];
            return true;
        }

        /// <summary>The object that has a name, or 0.</summary>
        public ulong Find(string name)
        {
            ulong id;
            fixed (byte* text = Utf8(name)) Check(Native.tl_find(Handle, text, &id));
            return id;
        }

        public string Name(ulong id)
        {
            uint count;
            byte* name = stackalloc byte[NameBytes];
            Check(Native.tl_name(Handle, id, name, NameBytes, &count));
            return Encoding.UTF8.GetString(name, (int)count - 1);
        }

        public string EventName(int index, bool ofOther = false)
        {
            uint count;
            byte* name = stackalloc byte[NameBytes];
            Check(Native.tl_event_name(Handle, (uint)index, ofOther, name, NameBytes, &count));
            return Encoding.UTF8.GetString(name, (int)count - 1);
        }

        public ReadOnlySpan<ulong> List(TlKind kind) =>
            Fill(ref ids, (uint)kind, static (world, kind, items, room, count) => Native.tl_list(world, kind, items, room, count));

        public ReadOnlySpan<TlBodyPose> Poses() =>
            Fill(ref poses, 0, static (world, _, items, room, count) => Native.tl_poses(world, items, room, count));

        public ReadOnlySpan<TlVec3> Points(ulong id) =>
            Fill(ref points, id, static (world, id, items, room, count) => Native.tl_points(world, id, items, room, count));

        public ReadOnlySpan<TlContact> Contacts() =>
            Fill(ref contacts, 0, static (world, _, items, room, count) => Native.tl_contacts(world, items, room, count));

        public ReadOnlySpan<TlEvent> Events() =>
            Fill(ref events, 0, static (world, _, items, room, count) => Native.tl_events(world, items, room, count));

        public TlBody Body(ulong id) { TlBody read; Check(Native.tl_body(Handle, id, &read)); return read; }
        public TlRope Rope(ulong id) { TlRope read; Check(Native.tl_rope(Handle, id, &read)); return read; }
        public TlJoint Joint(ulong id) { TlJoint read; Check(Native.tl_joint(Handle, id, &read)); return read; }
        public TlAttachment Attachment(ulong id) { TlAttachment read; Check(Native.tl_attachment(Handle, id, &read)); return read; }
        public TlArea Area(ulong id) { TlArea read; Check(Native.tl_area(Handle, id, &read)); return read; }
        public TlHookGroup HookGroup(ulong id) { TlHookGroup read; Check(Native.tl_hook_group(Handle, id, &read)); return read; }
        public ulong ShapeKey(ulong body) { ulong key; Check(Native.tl_shape_key(Handle, body, &key)); return key; }

        public void Mesh(ulong id, out ReadOnlySpan<TlVertex> meshVertices, out ReadOnlySpan<uint> meshIndices)
        {
            uint vertexCount, indexCount;
            TlStatus status;
            do
            {
                fixed (TlVertex* corners = vertices)
                fixed (uint* order = indices)
                    status = Native.tl_mesh(Handle, id, corners, (uint)vertices.Length, &vertexCount, order, (uint)indices.Length, &indexCount);
            } while (status == TlStatus.ShortBuffer && Grow(ref vertices, vertexCount) | Grow(ref indices, indexCount));
            Check(status);
            meshVertices = vertices.AsSpan(0, (int)vertexCount);
            meshIndices = indices.AsSpan(0, (int)indexCount);
        }

        public TlHit? CastRay(TlVec3 origin, TlVec3 direction, double maxDistance, TlFilter filter)
        {
            TlHit hit;
            Check(Native.tl_cast_ray(Handle, origin, direction, maxDistance, &filter, &hit));
            return hit.id == 0 ? null : hit;
        }

        public TlHit? CastShape(TlShape shape, TlVec3 direction, double maxDistance, TlFilter filter)
        {
            TlHit hit;
            Check(Native.tl_cast_shape(Handle, shape, direction, maxDistance, &filter, &hit));
            return hit.id == 0 ? null : hit;
        }

        public TlHit? Nearest(TlVec3 point, double maxDistance, TlFilter filter)
        {
            TlHit hit;
            Check(Native.tl_nearest(Handle, point, maxDistance, &filter, &hit));
            return hit.id == 0 ? null : hit;
        }

        public ReadOnlySpan<TlHit> Overlap(TlShape shape, TlFilter filter) =>
            Fill(ref hits, (shape, filter), static (world, query, items, room, count) =>
                Native.tl_overlap(world, query.shape, &query.filter, items, room, count));
    }
}

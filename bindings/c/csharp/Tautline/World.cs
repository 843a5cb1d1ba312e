#nullable enable
using System;
using System.Text;

namespace Tautline
{
    /// <summary>
    /// A world, for one thread at a time. Each method is the C function of its name, which
    /// <see cref="Native"/> documents, and throws a <see cref="TautlineException"/> if that fails.
    /// </summary>
    public sealed unsafe partial class World : IDisposable
    {
        TlWorld* pointer = Native.tl_world_create();

        /// <summary>Builds with the same revision can share a match.</summary>
        public static uint SimulationRevision => Native.tl_simulation_revision();

        TlWorld* Handle => pointer != null ? pointer : throw new ObjectDisposedException(nameof(World));

        ~World() => Native.tl_world_destroy(pointer);

        public void Dispose()
        {
            Native.tl_world_destroy(pointer);
            pointer = null;
            GC.SuppressFinalize(this);
        }

        /// <summary>Every call ends here, which keeps the finalizer from running during it.</summary>
        void Check(TlStatus status)
        {
            TautlineException.ThrowIfFailed(status);
            GC.KeepAlive(this);
        }

        static byte[] Utf8(string text) => text.IndexOf('\0') < 0
            ? Encoding.UTF8.GetBytes(text + "\0")
            : throw new ArgumentException("a text cannot hold the character U+0000");

        public void AddFile(string name, ReadOnlySpan<byte> content)
        {
            fixed (byte* text = Utf8(name), data = content) Check(Native.tl_add_file(Handle, text, data, (uint)content.Length));
        }

        public void OpenScene(string toml)
        {
            fixed (byte* text = Utf8(toml)) Check(Native.tl_open_scene(Handle, text));
        }

        public void OpenSceneFile(string path)
        {
            fixed (byte* text = Utf8(path)) Check(Native.tl_open_scene_file(Handle, text));
        }

        /// <summary>Applies a scene's tables now, all or none.</summary>
        public void Apply(string toml)
        {
            fixed (byte* text = Utf8(toml)) Check(Native.tl_apply(Handle, text));
        }

        public void Step() => Check(Native.tl_step(Handle));

        public ulong Tick { get { ulong tick; Check(Native.tl_tick(Handle, &tick)); return tick; } }
        public uint TickRate { get { uint rate; Check(Native.tl_tick_rate(Handle, &rate)); return rate; } }

        public TlHash Hash()
        {
            TlHash hash;
            Check(Native.tl_hash(Handle, &hash));
            return hash;
        }

        public void Save(int slot) => Check(Native.tl_save(Handle, (uint)slot));
        public void Load(int slot) => Check(Native.tl_load(Handle, (uint)slot));

        public byte[] SaveBytes(bool lean = false) =>
            Fill(ref bytes, lean, static (world, lean, items, room, count) => Native.tl_save_bytes(world, lean, items, room, count)).ToArray();

        public void LoadBytes(ReadOnlySpan<byte> snapshot)
        {
            fixed (byte* data = snapshot) Check(Native.tl_load_bytes(Handle, data, (uint)snapshot.Length));
        }

        public void StartRecording() => Check(Native.tl_record_start(Handle));
        public void StopRecording() => Check(Native.tl_record_stop(Handle));

        /// <summary>A whole replay, up to a tick or else the present. The recording goes on.</summary>
        public byte[] RecordedBytes(ulong lastTick = ulong.MaxValue) =>
            Fill(ref bytes, lastTick, static (world, tick, items, room, count) => Native.tl_record_bytes(world, tick, items, room, count)).ToArray();
    }
}

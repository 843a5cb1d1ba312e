#nullable enable
using System;

namespace Tautline
{
    public static unsafe class Replay
    {
        /// <summary>What a replay holds. This simulates nothing.</summary>
        public static TlReplayInfo Info(ReadOnlySpan<byte> replay) => Read(replay, false);

        /// <summary>The same, after simulating every tick and checking its hash.</summary>
        public static TlReplayInfo Verify(ReadOnlySpan<byte> replay) => Read(replay, true);

        static TlReplayInfo Read(ReadOnlySpan<byte> replay, bool verify)
        {
            TlReplayInfo info;
            fixed (byte* bytes = replay)
                TautlineException.ThrowIfFailed(Native.tl_read_replay(bytes, (uint)replay.Length, verify, &info));
            return info;
        }
    }
}

#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Tautline
{
    public partial struct TlVec3
    {
        public TlVec3(double x, double y, double z) => (this.x, this.y, this.z) = (x, y, z);

        public override string ToString() => FormattableString.Invariant($"({x}, {y}, {z})");
    }

    public partial struct TlQuat
    {
        public TlQuat(double x, double y, double z, double w) => (this.x, this.y, this.z, this.w) = (x, y, z, w);

        public static TlQuat Identity => new TlQuat(0, 0, 0, 1);
    }

    public partial struct TlHash : IEquatable<TlHash>
    {
        public bool Equals(TlHash other) => low == other.low && high == other.high;
        public override bool Equals(object? other) => other is TlHash hash && Equals(hash);
        public override int GetHashCode() => (int)low;
        public static bool operator ==(TlHash a, TlHash b) => a.Equals(b);
        public static bool operator !=(TlHash a, TlHash b) => !a.Equals(b);

        /// <summary>The 32 hexadecimal digits that every other host prints.</summary>
        public override string ToString() => $"{high:x16}{low:x16}";
    }

    public partial struct TlFilter
    {
        /// <summary>Every body that is no sensor.</summary>
        public static TlFilter Bodies => new TlFilter { mask = uint.MaxValue, bodies = true };
        public static TlFilter Ropes => new TlFilter { mask = uint.MaxValue, ropes = true };
        public static TlFilter Actors => new TlFilter { mask = uint.MaxValue, actors = true };
        public static TlFilter BodiesAndRopes => new TlFilter { mask = uint.MaxValue, bodies = true, ropes = true };
    }

    public unsafe partial struct TlEvent
    {
        /// <summary>Its name in a trace, such as <c>attachment_broke</c>.</summary>
        public string Kind
        {
            get { fixed (byte* text = kind) return Marshal.PtrToStringUTF8((IntPtr)text)!; }
        }

        /// <summary>Whether it is of a kind. Unlike <see cref="Kind"/>, this allocates nothing.</summary>
        public bool Is(string name)
        {
            int at = 0;
            while (at < name.Length && kind[at] != 0 && kind[at] == name[at]) at++;
            return at == name.Length && kind[at] == 0;
        }
    }

    /// <summary>The engine's own functions, which have the same bits on every machine.</summary>
    public static class Maths
    {
        public static double Sin(double radians) => Native.tl_sin(radians);
        public static double Cos(double radians) => Native.tl_cos(radians);
        public static double Sqrt(double value) => Native.tl_sqrt(value);
        public static double Atan2(double y, double x) => Native.tl_atan2(y, x);
    }
}

#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Tautline
{
    /// <summary>A call that failed. It has changed nothing, unless its status says so.</summary>
    public sealed class TautlineException : Exception
    {
        public TlStatus Status { get; }

        /// <summary>The line of the text at fault, from 1, or 0.</summary>
        public int Line { get; } = (int)Native.tl_error_line();

        public int Column { get; } = (int)Native.tl_error_column();

        unsafe TautlineException(TlStatus status) : base(Marshal.PtrToStringUTF8((IntPtr)Native.tl_error_message())) =>
            Status = status;

        internal static void ThrowIfFailed(TlStatus status)
        {
            if (status != TlStatus.Ok) throw new TautlineException(status);
        }
    }
}

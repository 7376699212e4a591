#if UNITY_2021_3_OR_NEWER
using System;
using Unity.Collections;
using Unity.Collections.LowLevel.Unsafe;

namespace Droves
{
    /// <summary>
    /// Each copies a column straight into a NativeArray, by id, and returns the number of agents. With
    /// a blend it reads the kept frame, and so works during a step.
    /// </summary>
    public static class NativeArrayReads
    {
        public static int Read(this Simulation sim, string kind, string column, NativeArray<float> into,
            float? blend = null)
        {
            return sim.ReadInto(kind, column, ColumnType.Float32, AddressOf(into), into.Length, blend);
        }

        public static int Read(this Simulation sim, string kind, string column, NativeArray<uint> into,
            float? blend = null)
        {
            return sim.ReadInto(kind, column, ColumnType.UInt32, AddressOf(into), into.Length, blend);
        }

        public static int Read(this Simulation sim, string kind, string column, NativeArray<ulong> into,
            float? blend = null)
        {
            return sim.ReadInto(kind, column, ColumnType.UInt64, AddressOf(into), into.Length, blend);
        }

        static unsafe IntPtr AddressOf<T>(NativeArray<T> array) where T : struct
        {
            return (IntPtr)array.GetUnsafePtr();
        }
    }
}
#endif

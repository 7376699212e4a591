// Reading and setting whole columns. None of it leaves garbage, once its arrays have grown.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Droves
{
    public sealed partial class Simulation
    {
        readonly List<GCHandle> pins = new List<GCHandle>();
        Native.Column[] columns = new Native.Column[1];

        public void Read(Frame frame)
        {
            frame.Resize(this, Count(frame.Kind));
            ReadArrays(frame, null);
        }

        /// <summary>Has every step keep a frame with these columns, for ReadFrame.</summary>
        public void KeepFrame(string kind, params string[] names)
        {
            try
            {
                IntPtr[] pinned = Array.ConvertAll(names, name => Pin(Name(name)));
                Check(Native.droves_keep_frame(sim, Name(kind), pinned, (UIntPtr)pinned.Length));
            }
            finally { Unpin(); }
        }

        public void KeepFrame(Frame frame) { KeepFrame(frame.Kind, frame.Names); }

        /// <summary>The number of agents in the kept frame.</summary>
        public int FrameCount(string kind) { return ReadColumns(kind, 0, true, 1, int.MaxValue); }

        /// <summary>Works during a step. The rows are always in order of id.</summary>
        public void ReadFrame(Frame frame, float blend = 1)
        {
            frame.Resize(this, FrameCount(frame.Kind));
            ReadArrays(frame, blend);
        }

        /// <summary>Reads one column into memory of your own, by id, and returns the number of agents.
        /// With a blend, it reads the kept frame.</summary>
        public int ReadInto(string kind, string name, ColumnType type, IntPtr data, int capacity,
            float? blend = null)
        {
            try
            {
                columns[0] = new Native.Column { Name = Pin(Name(name)), Data = data, Type = type };
                return ReadColumns(kind, 1, true, blend, capacity);
            }
            finally { Unpin(); }
        }

        /// <summary>Sets the first `count` of these agents. `values` has an array for each name, of
        /// float, double, uint or ulong.</summary>
        public void SetMany(string kind, ulong[] ids, int count, string[] names, Array[] values)
        {
            if (count < 0 || count > ids.Length) throw new ArgumentOutOfRangeException("count");
            if (names.Length != values.Length) throw new ArgumentException("each name needs an array");
            try
            {
                PinColumns(names, values, count);
                Check(Native.droves_set_many(sim, Name(kind), ids, (UIntPtr)count, columns,
                    (UIntPtr)names.Length));
            }
            finally { Unpin(); }
        }

        void ReadArrays(Frame frame, float? blend)
        {
            try
            {
                PinColumns(frame.Names, frame.Arrays, frame.Count);
                ReadColumns(frame.Kind, frame.Names.Length, frame.ById, blend, frame.Count);
            }
            finally { Unpin(); }
        }

        int ReadColumns(string kind, int count, bool byId, float? blend, int capacity)
        {
            UIntPtr rows;
            var room = (UIntPtr)checked((uint)capacity);
            Check(blend.HasValue
                ? Native.droves_read_frame(sim, Name(kind), columns, (UIntPtr)count, blend.Value, room, out rows)
                : Native.droves_read(sim, Name(kind), columns, (UIntPtr)count, byId ? 1 : 0, room, out rows));
            return Length(rows);
        }

        void PinColumns(string[] names, Array[] arrays, int rows)
        {
            if (columns.Length < names.Length) columns = new Native.Column[names.Length];
            for (int i = 0; i < names.Length; ++i)
            {
                if (arrays[i].Length < rows) throw new ArgumentException("'" + names[i] + "' has too few values");
                columns[i].Type = TypeOf(arrays[i]);
                columns[i].Name = Pin(Name(names[i]));
                columns[i].Data = Pin(arrays[i]);
            }
        }

        static ColumnType TypeOf(Array values)
        {
            Type type = values.GetType();
            if (type == typeof(float[])) return ColumnType.Float32;
            if (type == typeof(double[])) return ColumnType.Float64;
            if (type == typeof(uint[])) return ColumnType.UInt32;
            if (type == typeof(ulong[])) return ColumnType.UInt64;
            throw new ArgumentException("a column holds float, double, uint or ulong");
        }

        IntPtr Pin(Array array)
        {
            if (array == null) return IntPtr.Zero;
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }

        void Unpin()
        {
            for (int i = 0; i < pins.Count; ++i) pins[i].Free();
            pins.Clear();
        }
    }
}

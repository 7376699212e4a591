using System;
using System.Runtime.InteropServices;

namespace Droves
{
    /// <summary>
    /// A copy of some columns of one kind, which <see cref="Simulation.Read"/> fills. It can be drawn
    /// while the simulation steps. Read into the same one each time: it allocates only to grow.
    /// </summary>
    public sealed class Frame
    {
        readonly string[] names;
        readonly Array[] arrays;
        readonly byte[][] encodedNames;
        readonly Native.Column[] columns;
        readonly GCHandle[] pins;
        int capacity;

        public Frame(string kind, params string[] columnNames)
        {
            Kind = kind;
            names = (string[])columnNames.Clone();
            arrays = new Array[names.Length];
            encodedNames = Array.ConvertAll(names, Utf8.Encode);
            columns = new Native.Column[names.Length];
            pins = new GCHandle[2 * names.Length];
        }

        public string Kind { get; private set; }

        /// <summary>The number of agents. The arrays may be longer.</summary>
        public int Count { get; private set; }

        /// <summary>Sorts the rows. Otherwise their order differs between ticks and machines.</summary>
        public bool ById { get; set; }

        /// <summary>The next read may replace the array, as it may the two below.</summary>
        public float[] Floats(string name) { return Column<float>(name); }

        /// <summary>age, generation, action, action.status and dna.N.</summary>
        public uint[] UInts(string name) { return Column<uint>(name); }

        /// <summary>id, or a link, which is <see cref="Simulation.Nobody"/> if it is empty.</summary>
        public ulong[] Ids(string name = "id") { return Column<ulong>(name); }

        T[] Column<T>(string name)
        {
            int place = Array.IndexOf(names, name);
            if (place < 0) throw new ArgumentException("the frame has no column '" + name + "'");
            if (arrays[place] == null) return Array.Empty<T>();
            var values = arrays[place] as T[];
            if (values != null) return values;
            throw new ArgumentException("the type of '" + name + "' is " + columns[place].Type);
        }

        internal void Fill(Simulation simulation)
        {
            int count = simulation.Count(Kind);
            if (count > capacity || capacity == 0) Grow(simulation, count + count / 4 + 16);
            try
            {
                for (int i = 0; i < columns.Length; ++i)
                {
                    columns[i].Name = Pin(2 * i, encodedNames[i]);
                    columns[i].Data = Pin(2 * i + 1, arrays[i]);
                }
                Count = simulation.ReadColumns(Kind, columns, ById, capacity);
            }
            finally
            {
                for (int i = 0; i < pins.Length; ++i)
                {
                    if (pins[i].IsAllocated) pins[i].Free();
                }
            }
        }

        IntPtr Pin(int place, Array array)
        {
            pins[place] = GCHandle.Alloc(array, GCHandleType.Pinned);
            return pins[place].AddrOfPinnedObject();
        }

        void Grow(Simulation simulation, int length)
        {
            Count = capacity = 0;
            for (int i = 0; i < columns.Length; ++i)
            {
                ColumnType type = columns[i].Type = simulation.TypeOf(Kind, names[i]);
                arrays[i] = type == ColumnType.Float32 ? new float[length]
                    : type == ColumnType.UInt32 ? (Array)new uint[length] : new ulong[length];
            }
            capacity = length;
        }
    }
}

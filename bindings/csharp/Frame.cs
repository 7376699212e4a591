using System;

namespace Droves
{
    /// <summary>
    /// A copy of some columns of one kind, which <see cref="Simulation.Read"/> fills. It can be drawn
    /// while the simulation steps. Read into the same one each time: it allocates only to grow.
    /// </summary>
    public sealed class Frame
    {
        internal readonly string[] Names;
        internal readonly Array[] Arrays;
        int capacity;

        public Frame(string kind, params string[] columnNames)
        {
            Kind = kind;
            Names = (string[])columnNames.Clone();
            Arrays = new Array[Names.Length];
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
            int place = Array.IndexOf(Names, name);
            if (place < 0) throw new ArgumentException("the frame has no column '" + name + "'");
            if (Arrays[place] == null) return Array.Empty<T>();
            var values = Arrays[place] as T[];
            if (values != null) return values;
            throw new ArgumentException("'" + name + "' is a " + Arrays[place].GetType().Name);
        }

        internal void Resize(Simulation simulation, int count)
        {
            if (count > capacity || capacity == 0)
            {
                int length = count + count / 4 + 16;
                Count = capacity = 0;
                for (int i = 0; i < Names.Length; ++i)
                {
                    ColumnType type = simulation.TypeOf(Kind, Names[i]);
                    Arrays[i] = type == ColumnType.Float32 ? new float[length]
                        : type == ColumnType.UInt32 ? (Array)new uint[length] : new ulong[length];
                }
                capacity = length;
            }
            Count = count;
        }
    }
}

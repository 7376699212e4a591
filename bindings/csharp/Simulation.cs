using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Droves
{
    /// <summary>
    /// One running world. Each method is the function of its name in droves.h, which says what it
    /// does, and throws a <see cref="DrovesException"/> for an error. Use one thread at a time.
    /// </summary>
    public sealed partial class Simulation : IDisposable
    {
        public const ulong Nobody = ulong.MaxValue;

        enum NameList { Kinds = 1, Params, Vars, Metrics, Causes, Columns, Actions, Emits }

        readonly Handle sim;
        // So that the calls of a steady frame leave no garbage.
        readonly Dictionary<string, byte[]> encoded = new Dictionary<string, byte[]>();
        readonly Dictionary<long, string> decoded = new Dictionary<long, string>();

        /// <summary>An empty one, to be given options and then loaded or restored.</summary>
        public Simulation()
        {
            RequireLibrary();
            IntPtr made;
            Status status = Native.droves_create(out made);
            if (status != Status.Ok)
                throw new DrovesException(status, Utf8.Decode(Native.droves_status_text(status)));
            sim = new Handle(made);
        }

        public Simulation(string pathOrName, ulong seed = 1,
            IDictionary<string, double> parameters = null) : this()
        {
            Load(pathOrName, seed, parameters);
        }

        public static string Version { get { return Utf8.Decode(Native.droves_version()); } }

        public static uint RulesRevision { get { return Native.droves_rules_revision(); } }

        public void Dispose() { sim.Dispose(); }

        static void RequireLibrary()
        {
            uint version;
            try { version = Native.droves_api_version(); }
            catch (DllNotFoundException error)
            {
                throw new DrovesException(Status.MachineError,
                    "the native library, libdroves.so or droves.dll, cannot be loaded. In Unity it " +
                    "belongs in a Plugins folder. " + error.Message);
            }
            if (version >= Native.ApiVersion) return;
            throw new DrovesException(Status.MachineError,
                "the native library has version " + version + " of the interface, and this binding " +
                "needs " + Native.ApiVersion + ". Replace it, and restart any editor that has loaded it");
        }

        // ---- Loading ----

        /// <summary>If it is set, loads and updates take every file from it, and none from the disk.
        /// It returns null if there is no such file.</summary>
        public Func<string, byte[]> FileReader { get; set; }

        public void SetOption(Option option, ulong value)
        {
            Check(Native.droves_set_option(sim, option, value));
        }

        public void Load(string pathOrName, ulong seed = 1,
            IDictionary<string, double> parameters = null)
        {
            LoadWith(parameters, values =>
                Native.droves_load(sim, Utf8.Encode(pathOrName), seed, values.Items, values.Count));
        }

        public void LoadText(string text, ulong seed = 1,
            IDictionary<string, double> parameters = null, string file = null)
        {
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            LoadWith(parameters, values => Native.droves_load_text(sim, bytes, (UIntPtr)bytes.Length,
                Utf8.Encode(file), seed, values.Items, values.Count));
        }

        /// <summary>Returns what was dropped or started afresh, as does UpdateText.</summary>
        public string Update(string pathOrName, IDictionary<string, double> parameters = null)
        {
            IntPtr report = IntPtr.Zero;
            LoadWith(parameters, values => Native.droves_update(sim, Utf8.Encode(pathOrName),
                values.Items, values.Count, out report));
            return Kept(Utf8.Decode(report));
        }

        public string UpdateText(string text, IDictionary<string, double> parameters = null,
            string file = null)
        {
            IntPtr report = IntPtr.Zero;
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            LoadWith(parameters, values => Native.droves_update_text(sim, bytes, (UIntPtr)bytes.Length,
                Utf8.Encode(file), values.Items, values.Count, out report));
            return Kept(Utf8.Decode(report));
        }

        void LoadWith(IDictionary<string, double> parameters, Func<PinnedValues, Status> load)
        {
            decoded.Clear();
            using (var values = new PinnedValues(parameters))
            using (var files = new SuppliedFiles(sim, FileReader))
            {
                Status status = load(values);
                files.ThrowIfFailed();
                Check(status);
            }
        }

        public byte[] Save()
        {
            IntPtr bytes;
            UIntPtr size;
            Check(Native.droves_save(sim, out bytes, out size));
            return Kept(Utf8.Bytes(bytes, Length(size)));
        }

        public void Restore(byte[] snapshot)
        {
            decoded.Clear();
            Check(Native.droves_restore(sim, snapshot, (UIntPtr)snapshot.Length));
        }

        // ---- Stepping ----

        public void Step(int ticks = 1) { Check(Native.droves_step(sim, checked((uint)ticks))); }

        public void StepDays(int days) { Check(Native.droves_step_days(sim, checked((uint)days))); }

        /// <summary>Steps on a worker thread. Until Wait or Stop, inputs are queued, and only
        /// kept frames and names can be read.</summary>
        public void StepAsync(int ticks = 1)
        {
            Check(Native.droves_step_async(sim, checked((uint)ticks)));
        }

        /// <summary>Whether Wait would return at once.</summary>
        public bool Poll()
        {
            int done;
            Check(Native.droves_poll(sim, out done));
            return done != 0;
        }

        public void Wait() { Check(Native.droves_wait(sim)); }

        public void Stop() { Check(Native.droves_stop(sim)); }

        // ---- The scenario and the world ----

        public string[] Kinds() { return Names(NameList.Kinds); }

        public string[] Params() { return Names(NameList.Params); }

        public string[] Vars() { return Names(NameList.Vars); }

        public string[] Causes() { return Names(NameList.Causes); }
        public string[] Emits() { return Names(NameList.Emits); }

        public string[] Columns(string kind) { return Names(NameList.Columns, kind); }

        public string[] Actions(string kind) { return Names(NameList.Actions, kind); }

        /// <summary>Of a world var, if kind is null.</summary>
        public string[] Labels(string kind, string name)
        {
            IntPtr labels;
            UIntPtr count;
            Check(Native.droves_labels(sim, Name(kind), Name(name), out labels, out count));
            return Texts(labels, count);
        }

        public Shape ShapeOf(string kind)
        {
            int shape;
            Check(Native.droves_shape(sim, Name(kind), out shape));
            return (Shape)shape;
        }

        public WorldInfo GetWorld()
        {
            var world = new WorldInfo { Size = (uint)Marshal.SizeOf(typeof(WorldInfo)) };
            Check(Native.droves_get_world(sim, ref world));
            return world;
        }

        /// <summary>Null if the scenario has none.</summary>
        public TerrainMap GetTerrain()
        {
            var map = new Native.Terrain { Size = (uint)Marshal.SizeOf(typeof(Native.Terrain)) };
            Check(Native.droves_get_terrain(sim, ref map));
            int tiles = (int)(map.Columns * map.Rows);
            if (tiles == 0) return null;
            var heights = new short[tiles];
            Marshal.Copy(map.Heights, heights, 0, tiles);
            var starts = new int[map.StartCount];
            if (starts.Length != 0) Marshal.Copy(map.Starts, starts, 0, starts.Length);
            return Kept(new TerrainMap
            {
                Columns = (int)map.Columns,
                Rows = (int)map.Rows,
                Heights = Array.ConvertAll(heights, height => (height & 0xffff) / 65535f),
                Biomes = Utf8.Bytes(map.Biomes, tiles),
                Colors = Utf8.Bytes(map.Colors, 3 * tiles),
                Starts = starts,
            });
        }

        public double GetParam(string name)
        {
            double value;
            Check(Native.droves_get_param(sim, Name(name), out value));
            return value;
        }

        public double GetVar(string name)
        {
            double value;
            Check(Native.droves_get_var(sim, Name(name), out value));
            return value;
        }

        public Dictionary<string, double> GetMetrics()
        {
            string[] names = Names(NameList.Metrics);
            IntPtr values;
            UIntPtr count;
            Check(Native.droves_get_metrics(sim, out values, out count));
            var metrics = new Dictionary<string, double>();
            for (int i = 0; i < names.Length; ++i)
                metrics[names[i]] = BitConverter.Int64BitsToDouble(Marshal.ReadInt64(values, 8 * i));
            return Kept(metrics);
        }

        /// <summary>The command prints it as ToString("x16") does.</summary>
        public ulong Hash()
        {
            ulong hash;
            Check(Native.droves_hash(sim, out hash));
            return hash;
        }

        public uint OtherRevision()
        {
            uint revision;
            Check(Native.droves_other_revision(sim, out revision));
            return revision;
        }

        public string TakeWarnings()
        {
            IntPtr text;
            Check(Native.droves_take_warnings(sim, out text));
            return Kept(Utf8.Decode(text));
        }

        // ---- The map. With no kind, an answer is for a point on the terrain's own map. ----

        /// <summary>The bends, with both ends. Empty if there is no path. Fills and returns the list
        /// if one is given.</summary>
        public List<MapPoint> FindPath(MapPoint from, MapPoint to, string kind = null, ulong id = 0,
            List<MapPoint> into = null)
        {
            IntPtr bends;
            UIntPtr count;
            Check(Native.droves_find_path(sim, Name(kind), id, from.X, from.Y, to.X, to.Y, out bends,
                out count));
            var numbers = new float[2 * Length(count)];
            if (numbers.Length != 0) Marshal.Copy(bends, numbers, 0, numbers.Length);
            into = into ?? new List<MapPoint>();
            into.Clear();
            for (int i = 0; i < numbers.Length; i += 2) into.Add(new MapPoint(numbers[i], numbers[i + 1]));
            return Kept(into);
        }

        /// <summary>Whether the line meets an opaque tile. `end` is where, or else the far end.</summary>
        public bool CastRay(MapPoint from, MapPoint to, out MapPoint end)
        {
            int hit;
            Check(Native.droves_cast_ray(sim, from.X, from.Y, to.X, to.Y, out hit, out end));
            return hit != 0;
        }

        public bool IsBlocked(float x, float y, string kind = null, ulong id = 0)
        {
            int blocked;
            Check(Native.droves_is_blocked(sim, Name(kind), id, x, y, out blocked));
            return blocked != 0;
        }

        /// <summary>1 or 0 for each tile of GetTerrain.</summary>
        public byte[] GetBlocked(string kind = null, ulong id = 0)
        {
            IntPtr tiles;
            UIntPtr count;
            Check(Native.droves_get_blocked(sim, Name(kind), id, out tiles, out count));
            return Kept(Utf8.Bytes(tiles, Length(count)));
        }

        public void SetBlocked(float x, float y, bool blocked)
        {
            Check(Native.droves_set_blocked(sim, x, y, blocked ? 1 : 0));
        }

        /// <summary>Moves an agent, and slides it along any walls. Returns where it ends up.</summary>
        public MapPoint Slide(string kind, ulong id, float byX, float byY)
        {
            MapPoint end;
            Check(Native.droves_slide(sim, Name(kind), id, byX, byY, out end));
            return end;
        }

        /// <summary>The same, but during a step it is queued, where Slide would wait.</summary>
        public void QueueSlide(string kind, ulong id, float byX, float byY)
        {
            Check(Native.droves_slide(sim, Name(kind), id, byX, byY, IntPtr.Zero));
        }

        // ---- Reading agents ----

        public int Count(string kind)
        {
            UIntPtr count;
            Check(Native.droves_count(sim, Name(kind), out count));
            return Length(count);
        }

        public ColumnType TypeOf(string kind, string column)
        {
            ColumnType type;
            Check(Native.droves_column_type(sim, Name(kind), Name(column), out type));
            return type;
        }

        public double Get(string kind, ulong id, string name)
        {
            double value;
            Check(Native.droves_get(sim, Name(kind), id, Name(name), out value));
            return value;
        }

        public bool IsAlive(string kind, ulong id)
        {
            int alive;
            Check(Native.droves_is_alive(sim, Name(kind), id, out alive));
            return alive != 0;
        }

        /// <summary>Fills and returns the list if one is given, as do FindInBox and TakeEvents.</summary>
        public List<ulong> FindInCircle(string kind, float x, float y, float radius,
            List<ulong> into = null)
        {
            IntPtr ids;
            UIntPtr count;
            Check(Native.droves_find_in_circle(sim, Name(kind), x, y, radius, out ids, out count));
            return Ids(ids, count, into);
        }

        public List<ulong> FindInBox(string kind, float left, float top, float right, float bottom,
            List<ulong> into = null)
        {
            IntPtr ids;
            UIntPtr count;
            Check(Native.droves_find_in_box(sim, Name(kind), left, top, right, bottom, out ids,
                out count));
            return Ids(ids, count, into);
        }

        public string Explain(string kind, ulong id, bool json = false)
        {
            IntPtr text;
            Check(Native.droves_explain(sim, Name(kind), id, json ? 1 : 0, out text));
            return Kept(Utf8.Decode(text));
        }

        // ---- Inputs ----

        public void SetParam(string name, double value)
        {
            Check(Native.droves_set_param(sim, Name(name), value));
        }

        public void SetParams(IDictionary<string, double> parameters)
        {
            using (var values = new PinnedValues(parameters))
                Check(Native.droves_set_params(sim, values.Items, values.Count));
        }

        public void SetVar(string name, double value)
        {
            Check(Native.droves_set_var(sim, Name(name), value));
        }

        public void Reseed(ulong seed) { Check(Native.droves_reseed(sim, seed)); }

        public void Set(string kind, ulong id, string name, double value)
        {
            Check(Native.droves_set(sim, Name(kind), id, Name(name), value));
        }

        public void Move(string kind, ulong id, float x, float y)
        {
            Check(Native.droves_move(sim, Name(kind), id, x, y));
        }

        public void Order(string kind, ulong id, string action)
        {
            Check(Native.droves_order(sim, Name(kind), id, Name(action)));
        }

        public void OrderAt(string kind, ulong id, string action, string targetKind, ulong targetId)
        {
            Check(Native.droves_order_at(sim, Name(kind), id, Name(action), Name(targetKind), targetId));
        }

        public void EndAction(string kind, ulong id, string action, bool hasFinished = true)
        {
            Check(Native.droves_end_action(sim, Name(kind), id, Name(action), hasFinished ? 1 : 0));
        }

        /// <summary>During a step, it waits for that to end.</summary>
        public ulong Spawn(string kind, IDictionary<string, double> values = null, string dna = null)
        {
            ulong id;
            using (var given = new PinnedValues(values))
                Check(Native.droves_spawn(sim, Name(kind), given.Items, given.Count, Utf8.Encode(dna), out id));
            return id;
        }

        public void Kill(string kind, params ulong[] ids)
        {
            Check(Native.droves_kill(sim, Name(kind), ids, (UIntPtr)ids.Length));
        }

        public byte[] TakeInputs()
        {
            IntPtr bytes;
            UIntPtr size;
            Check(Native.droves_take_inputs(sim, out bytes, out size));
            return Kept(Utf8.Bytes(bytes, Length(size)));
        }

        public void PlayInputs(byte[] recording)
        {
            Check(Native.droves_play_inputs(sim, recording, (UIntPtr)recording.Length));
        }

        // ---- Events ----

        /// <summary>For all kinds and the world, if kind is null.</summary>
        public void Watch(string kind, EventTypes types)
        {
            Check(Native.droves_watch(sim, Name(kind), (uint)types));
        }

        public List<AgentEvent> TakeEvents(List<AgentEvent> into = null)
        {
            IntPtr events;
            UIntPtr count;
            Check(Native.droves_take_events(sim, out events, out count));
            into = into ?? new List<AgentEvent>();
            into.Clear();
            const int names = 40;  // Where a droves_event's two pointers begin.
            for (int i = 0; i < Length(count); ++i, events += names + 2 * IntPtr.Size)
            {
                into.Add(new AgentEvent
                {
                    Id = unchecked((ulong)Marshal.ReadInt64(events, 0)),
                    Type = (EventTypes)Marshal.ReadInt32(events, 8),
                    Tick = unchecked((uint)Marshal.ReadInt32(events, 12)),
                    X = new Word { Bits = Marshal.ReadInt32(events, 16) }.Real,
                    Y = new Word { Bits = Marshal.ReadInt32(events, 20) }.Real,
                    Outcome = (Outcome)Marshal.ReadInt32(events, 24),
                    Kind = Text(Marshal.ReadIntPtr(events, names)),
                    Name = Text(Marshal.ReadIntPtr(events, names + IntPtr.Size)),
                });
            }
            AddDetails(into);
            return Kept(into);
        }

        void AddDetails(List<AgentEvent> events)
        {
            IntPtr details;
            UIntPtr count;
            Check(Native.droves_event_details(sim, out details, out count));
            IntPtr kinds;
            Check(Native.droves_names(sim, (int)NameList.Kinds, null, out kinds, out count));
            const int size = 24;  // Of a droves_event_detail.
            for (int i = 0; i < events.Count; ++i, details += size)
            {
                AgentEvent whole = events[i];
                whole.Value = new Word { Bits = Marshal.ReadInt32(details, 16) }.Real;
                int kind = Marshal.ReadInt32(details, 20);
                if (kind != -1)
                {
                    whole.OtherKind = Text(Marshal.ReadIntPtr(kinds, kind * IntPtr.Size));
                    whole.OtherId = unchecked((ulong)Marshal.ReadInt64(details, 0));
                    whole.OtherX = new Word { Bits = Marshal.ReadInt32(details, 8) }.Real;
                    whole.OtherY = new Word { Bits = Marshal.ReadInt32(details, 12) }.Real;
                }
                events[i] = whole;
            }
        }

        [StructLayout(LayoutKind.Explicit)]
        struct Word
        {
            [FieldOffset(0)] public int Bits;
            [FieldOffset(0)] public float Real;
        }

        void Check(Status status)
        {
            if (status != Status.Ok)
                throw new DrovesException(status, Kept(Utf8.Decode(Native.droves_error(sim))));
        }

        /// <summary>Keeps the collector from freeing the simulation while a result is copied.</summary>
        T Kept<T>(T copy)
        {
            GC.KeepAlive(sim);
            return copy;
        }

        static int Length(UIntPtr size) { return checked((int)size.ToUInt64()); }

        byte[] Name(string name)
        {
            byte[] bytes = null;
            if (name != null && !encoded.TryGetValue(name, out bytes))
                encoded[name] = bytes = Utf8.Encode(name);
            return bytes;
        }

        /// <summary>One of the scenario's names, which stay where they are until a load.</summary>
        string Text(IntPtr name)
        {
            string text;
            if (!decoded.TryGetValue(name.ToInt64(), out text))
                decoded[name.ToInt64()] = text = Utf8.Decode(name);
            return text;
        }

        string[] Texts(IntPtr first, UIntPtr count)
        {
            var texts = new string[Length(count)];
            for (int i = 0; i < texts.Length; ++i)
                texts[i] = Text(Marshal.ReadIntPtr(first, i * IntPtr.Size));
            return Kept(texts);
        }

        string[] Names(NameList list, string kind = null)
        {
            IntPtr names;
            UIntPtr count;
            Check(Native.droves_names(sim, (int)list, Name(kind), out names, out count));
            return Texts(names, count);
        }

        List<ulong> Ids(IntPtr first, UIntPtr count, List<ulong> into)
        {
            into = into ?? new List<ulong>();
            into.Clear();
            for (int i = 0; i < Length(count); ++i, first += 8)
                into.Add(unchecked((ulong)Marshal.ReadInt64(first)));
            return Kept(into);
        }
    }
}

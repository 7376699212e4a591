// The constants and structs of droves.h.
using System;
using System.Runtime.InteropServices;

namespace Droves
{
    public enum Status
    {
        Ok, BadArgument, UnknownName, NoSuchAgent, BadInput, OutOfMemory, MachineError, NotLoaded,
        Busy, TooSmall, InternalError,
    }

    public enum Option
    {
        Backend = 1, Threads, MemoryLimit, RecordInputs, KeepHistory, CheckpointTicks,
    }

    public enum Backend { Auto, Cpu, Cuda, Ref, CudaOnHost }

    public enum Shape { Disc, Square, Triangle, Diamond }

    public enum ColumnType { Float32 = 1, UInt32, UInt64, Float64 }

    [Flags]
    public enum EventTypes : uint
    {
        None = 0, Born = 1, Died = 2, ActionBegan = 4, ActionEnded = 8, Emitted = 16,
    }

    /// <summary>How an action ended.</summary>
    public enum Outcome
    {
        None, Finished, Interrupted, NoTarget, WhenFailed, KeepFailed, NoSeat, LostClaim, LostKill,
        OutOfPatience,
    }

    /// <summary>A call failed. The simulation can still be used.</summary>
    public sealed class DrovesException : Exception
    {
        public DrovesException(Status status, string message) : base(message) { Status = status; }

        public Status Status { get; private set; }
    }

    public struct AgentEvent
    {
        public EventTypes Type;
        /// <summary>"world" if the world emitted it.</summary>
        public string Kind;
        public ulong Id;
        public uint Tick;
        public float X, Y;
        /// <summary>The cause of death, action or emitted name. Empty for a birth.</summary>
        public string Name;
        public Outcome Outcome;
        /// <summary>The killer, the target, or whoever was given to emit. Null for nobody.</summary>
        public string OtherKind;
        public ulong OtherId;
        public float OtherX, OtherY;
        /// <summary>Of an emitted event.</summary>
        public float Value;
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct WorldInfo
    {
        internal uint Size;
        public uint Tick, Day, SinceDawn, DayLength;
        int wraps;
        public float Width, Height;
        public ulong Seed;
        public float Light, Rain;
        public float GroundRed, GroundGreen, GroundBlue;
        public Backend Backend;

        public bool Wraps { get { return wraps != 0; } }
    }

    [StructLayout(LayoutKind.Sequential)]
    public struct MapPoint
    {
        public float X, Y;

        public MapPoint(float x, float y) { X = x; Y = y; }
    }

    /// <summary>Tiles that cover the world exactly, row by row from (0, 0).</summary>
    public sealed class TerrainMap
    {
        public int Columns, Rows;
        /// <summary>From 0 to 1.</summary>
        public float[] Heights;
        public byte[] Biomes;
        /// <summary>Red, green and blue for each tile.</summary>
        public byte[] Colors;
        /// <summary>A tile for each player.</summary>
        public int[] Starts;
    }
}

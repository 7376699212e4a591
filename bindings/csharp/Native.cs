// The functions of droves.h. Only blittable types cross, and the one callback is static, so that this
// needs neither unsafe code nor a runtime that compiles as it goes.
using System;
using System.Runtime.InteropServices;

namespace Droves
{
    internal sealed class Handle : SafeHandle
    {
        public Handle(IntPtr sim) : base(IntPtr.Zero, true) { SetHandle(sim); }

        public override bool IsInvalid { get { return handle == IntPtr.Zero; } }

        protected override bool ReleaseHandle()
        {
            Native.droves_destroy(handle);
            return true;
        }
    }

    internal static class Native
    {
        /// <summary>The DROVES_API_VERSION that these declarations follow.</summary>
        public const uint ApiVersion = 3;

        const string Library = "droves";
        const CallingConvention C = CallingConvention.Cdecl;

        [StructLayout(LayoutKind.Sequential)]
        public struct Value
        {
            public IntPtr Name;
            public double Number;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Column
        {
            public IntPtr Name;
            public IntPtr Data;
            public ColumnType Type;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Terrain
        {
            public uint Size, Columns, Rows, StartCount;
            public IntPtr Heights, Biomes, Colors, Starts;
        }

        [UnmanagedFunctionPointer(C)]
        public delegate int FileReader(IntPtr user, IntPtr path, out IntPtr bytes, out UIntPtr size);

        [DllImport(Library, CallingConvention = C)]
        public static extern uint droves_api_version();
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr droves_version();
        [DllImport(Library, CallingConvention = C)]
        public static extern uint droves_rules_revision();
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_other_revision(Handle sim, out uint revision);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr droves_status_text(Status status);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr droves_error(Handle sim);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_create(out IntPtr sim);
        [DllImport(Library, CallingConvention = C)]
        public static extern void droves_destroy(IntPtr sim);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_option(Handle sim, Option option, ulong value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_load(Handle sim, byte[] pathOrName, ulong seed,
            Value[] values, UIntPtr paramCount);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_load_text(Handle sim, byte[] text, UIntPtr size,
            byte[] file, ulong seed, Value[] values, UIntPtr paramCount);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_save(Handle sim, out IntPtr bytes, out UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_restore(Handle sim, byte[] bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_step(Handle sim, uint ticks);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_step_days(Handle sim, uint days);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_step_async(Handle sim, uint ticks);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_poll(Handle sim, out int done);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_wait(Handle sim);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_stop(Handle sim);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_names(Handle sim, int list, byte[] kind,
            out IntPtr names, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_labels(Handle sim, byte[] kind, byte[] name,
            out IntPtr labels, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_shape(Handle sim, byte[] kind, out int shape);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get_world(Handle sim, ref WorldInfo world);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get_terrain(Handle sim, ref Terrain terrain);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get_param(Handle sim, byte[] name, out double value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get_var(Handle sim, byte[] name, out double value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get_metrics(Handle sim, out IntPtr values,
            out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_hash(Handle sim, out ulong hash);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_take_warnings(Handle sim, out IntPtr text);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_count(Handle sim, byte[] kind, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_column_type(Handle sim, byte[] kind, byte[] name,
            out ColumnType type);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_read(Handle sim, byte[] kind, Column[] columns,
            UIntPtr columnCount, int order, UIntPtr capacity, out UIntPtr rows);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get(Handle sim, byte[] kind, ulong id, byte[] name,
            out double value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_is_alive(Handle sim, byte[] kind, ulong id,
            out int alive);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_find_in_circle(Handle sim, byte[] kind, float x,
            float y, float radius, out IntPtr ids, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_find_in_box(Handle sim, byte[] kind, float left,
            float top, float right, float bottom, out IntPtr ids, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_find_path(Handle sim, byte[] kind, ulong id, float fromX,
            float fromY, float toX, float toY, out IntPtr bends, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_cast_ray(Handle sim, float fromX, float fromY, float toX,
            float toY, out int hit, out MapPoint end);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_is_blocked(Handle sim, byte[] kind, ulong id, float x,
            float y, out int blocked);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_get_blocked(Handle sim, byte[] kind, ulong id,
            out IntPtr tiles, out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_blocked(Handle sim, float x, float y, int blocked);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_slide(Handle sim, byte[] kind, ulong id, float byX,
            float byY, out MapPoint end);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_explain(Handle sim, byte[] kind, ulong id, int format,
            out IntPtr text);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_param(Handle sim, byte[] name, double value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_params(Handle sim, Value[] values, UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_var(Handle sim, byte[] name, double value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_reseed(Handle sim, ulong seed);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set(Handle sim, byte[] kind, ulong id, byte[] name,
            double value);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_move(Handle sim, byte[] kind, ulong id, float x,
            float y);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_order(Handle sim, byte[] kind, ulong id, byte[] action);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_spawn(Handle sim, byte[] kind, Value[] values,
            UIntPtr count, byte[] dna, out ulong id);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_kill(Handle sim, byte[] kind, ulong[] ids,
            UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_take_inputs(Handle sim, out IntPtr bytes,
            out UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_play_inputs(Handle sim, byte[] bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_watch(Handle sim, byte[] kind, uint types);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_take_events(Handle sim, out IntPtr events,
            out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_event_details(Handle sim, out IntPtr details,
            out UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_file_reader(Handle sim, FileReader reader,
            IntPtr user);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_update(Handle sim, byte[] pathOrName, Value[] values,
            UIntPtr paramCount, out IntPtr report);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_update_text(Handle sim, byte[] text, UIntPtr size,
            byte[] file, Value[] values, UIntPtr paramCount, out IntPtr report);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_keep_frame(Handle sim, byte[] kind, IntPtr[] names,
            UIntPtr count);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_read_frame(Handle sim, byte[] kind, Column[] columns,
            UIntPtr columnCount, float blend, UIntPtr capacity, out UIntPtr rows);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_set_many(Handle sim, byte[] kind, ulong[] ids,
            UIntPtr count, Column[] columns, UIntPtr columnCount);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_order_at(Handle sim, byte[] kind, ulong id, byte[] action,
            byte[] targetKind, ulong targetId);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_end_action(Handle sim, byte[] kind, ulong id,
            byte[] action, int hasFinished);
        [DllImport(Library, CallingConvention = C)]
        public static extern Status droves_slide(Handle sim, byte[] kind, ulong id, float byX,
            float byY, IntPtr end);
    }
}

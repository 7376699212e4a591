using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Droves
{
    /// <summary>Lends a delegate to the library as its file reader, for one load or update.</summary>
    internal sealed class SuppliedFiles : IDisposable
    {
        static readonly Native.FileReader Callback = Supply;

        readonly Handle sim;
        readonly Func<string, byte[]> reader;
        GCHandle self;
        GCHandle lastFile;
        ExceptionDispatchInfo failure;

        /// <summary>With no reader, files come from the disk.</summary>
        public SuppliedFiles(Handle sim, Func<string, byte[]> reader)
        {
            this.sim = sim;
            this.reader = reader;
            if (reader == null) return;
            self = GCHandle.Alloc(this);
            Native.droves_set_file_reader(sim, Callback, GCHandle.ToIntPtr(self));
        }

        /// <summary>Throws what the reader threw, which could not pass through the library.</summary>
        public void ThrowIfFailed()
        {
            if (failure != null) failure.Throw();
        }

        public void Dispose()
        {
            if (reader == null) return;
            Native.droves_set_file_reader(sim, null, IntPtr.Zero);
            self.Free();
            if (lastFile.IsAllocated) lastFile.Free();
        }

        [MonoPInvokeCallback(typeof(Native.FileReader))]
        static int Supply(IntPtr user, IntPtr path, out IntPtr bytes, out UIntPtr size)
        {
            var files = (SuppliedFiles)GCHandle.FromIntPtr(user).Target;
            bytes = IntPtr.Zero;
            size = UIntPtr.Zero;
            try
            {
                byte[] contents = files.reader(Utf8.Decode(path));
                if (contents == null) return 0;
                if (files.lastFile.IsAllocated) files.lastFile.Free();
                files.lastFile = GCHandle.Alloc(contents, GCHandleType.Pinned);
                bytes = files.lastFile.AddrOfPinnedObject();
                size = (UIntPtr)contents.Length;
                return 1;
            }
            catch (Exception error)
            {
                files.failure = ExceptionDispatchInfo.Capture(error);
                return 0;
            }
        }

        /// <summary>Compilers that work ahead of time, such as IL2CPP, go by this name alone.</summary>
        [AttributeUsage(AttributeTargets.Method)]
        sealed class MonoPInvokeCallbackAttribute : Attribute
        {
            public MonoPInvokeCallbackAttribute(Type type) { }
        }
    }
}

// Text and arrays across the border.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Droves
{
    internal static class Utf8
    {
        /// <summary>Null stays null, for the library to refuse or accept.</summary>
        public static byte[] Encode(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("a name cannot hold a zero");
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        public static string Decode(IntPtr text)
        {
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) ++length;
            return Encoding.UTF8.GetString(Bytes(text, length));
        }

        public static byte[] Bytes(IntPtr first, int count)
        {
            var bytes = new byte[count];
            if (count != 0) Marshal.Copy(first, bytes, 0, count);
            return bytes;
        }
    }

    /// <summary>Names with values, held still for one call.</summary>
    internal sealed class PinnedValues : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        public PinnedValues(IDictionary<string, double> values)
        {
            var names = new List<byte[]>();
            Items = new Native.Value[values == null ? 0 : values.Count];
            foreach (var pair in values ?? new Dictionary<string, double>())
            {
                Items[names.Count].Number = pair.Value;
                names.Add(Utf8.Encode(pair.Key));
            }
            foreach (byte[] name in names) pins.Add(GCHandle.Alloc(name, GCHandleType.Pinned));
            for (int i = 0; i < pins.Count; ++i) Items[i].Name = pins[i].AddrOfPinnedObject();
        }

        public Native.Value[] Items { get; private set; }

        public UIntPtr Count { get { return (UIntPtr)Items.Length; } }

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
        }
    }
}

// Test doubles for the little of Unity that the package uses, so that its code can run without it.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace UnityEngine
{
    public class Object { }

    public class ScriptableObject : Object
    {
        public static T CreateInstance<T>() where T : ScriptableObject, new() { return new T(); }
    }

    public class MonoBehaviour : Object
    {
        public Transform transform = new Transform();
    }

    public class Transform
    {
        public Vector3 position;
    }

    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    public static class Gizmos
    {
        public static readonly List<Vector3> Drawn = new List<Vector3>();
        public static void DrawSphere(Vector3 center, float radius) { Drawn.Add(center); }
    }

    public static class Time
    {
        public static float time = 0.01f, fixedTime = 0, fixedDeltaTime = 0.02f;
    }

    public static class Mathf
    {
        public static float Clamp01(float value) { return Math.Max(0, Math.Min(1, value)); }
    }

    public sealed class SerializeField : Attribute { }
    public sealed class HideInInspector : Attribute { }

    // Unity's own, with which no name of the binding's may clash.
    public class Terrain { }
}

namespace Unity.Entities
{
    public class World { }
}

namespace Unity.Collections
{
    public enum Allocator { Persistent }

    public unsafe struct NativeArray<T> where T : struct
    {
        internal IntPtr Memory;
        public int Length;

        public NativeArray(int length, Allocator allocator)
        {
            Length = length;
            Memory = Marshal.AllocHGlobal(length * Marshal.SizeOf(typeof(T)));
        }

        public T this[int i] { get { return Marshal.PtrToStructure<T>(Memory + i * Marshal.SizeOf(typeof(T))); } }

        public void Dispose() { Marshal.FreeHGlobal(Memory); }
    }
}

namespace Unity.Collections.LowLevel.Unsafe
{
    public static class NativeArrayUnsafeUtility
    {
        public static unsafe void* GetUnsafePtr<T>(this NativeArray<T> array) where T : struct
        {
            return (void*)array.Memory;
        }
    }
}

namespace UnityEditor.AssetImporters
{
    public sealed class ScriptedImporterAttribute : Attribute
    {
        public ScriptedImporterAttribute(int version, string extension) { }
    }

    public abstract class ScriptedImporter
    {
        public abstract void OnImportAsset(AssetImportContext context);
    }

    public class AssetImportContext
    {
        public string assetPath;
        public UnityEngine.Object mainObject;

        public void DependsOnSourceAsset(string path) { Console.WriteLine("depends on " + path); }
        public void LogImportWarning(string message) { Console.WriteLine("warning " + message); }
        public void AddObjectToAsset(string name, UnityEngine.Object added) { }
        public void SetMainObject(UnityEngine.Object main) { mainObject = main; }
    }
}

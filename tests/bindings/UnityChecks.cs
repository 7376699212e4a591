// UnityChecks.exe FILE   imports a scenario, deletes its folder, and plays the sample on it
using System;
using System.IO;
using System.Linq;
using System.Reflection;
using Droves;
using Unity.Entities;
using UnityEditor.AssetImporters;
using UnityEngine;

static class UnityChecks
{
    static Action Message(Village village, string name)
    {
        MethodInfo method = typeof(Village).GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic);
        return (Action)Delegate.CreateDelegate(typeof(Action), village, method);
    }

    static void Main(string[] arguments)
    {
        Console.WriteLine(typeof(World).Namespace + " " + typeof(Terrain).Namespace);
        var context = new AssetImportContext { assetPath = arguments[0] };
        new Droves.Editor.ScenarioImporter().OnImportAsset(context);
        Directory.Delete(Path.GetDirectoryName(arguments[0]), true);

        var village = new Village { scenario = (ScenarioAsset)context.mainObject };
        village.transform.position = new Vector3(30, 0, 30);
        Action fixedUpdate = Message(village, "FixedUpdate"), update = Message(village, "Update");
        Message(village, "OnEnable")();
        long before = 0;
        for (int frame = 0; frame < 300; ++frame)
        {
            if (frame == 100) before = GC.GetAllocatedBytesForCurrentThread();
            fixedUpdate();
            update();
        }
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Message(village, "OnDrawGizmos")();
        Message(village, "OnDisable")();
        int near = Gizmos.Drawn.Count(at => (at.x - 30) * (at.x - 30) + (at.z - 30) * (at.z - 30) < 36);
        Console.WriteLine("garbage " + garbage + ", drawn " + Gizmos.Drawn.Count + ", near " + near);
    }
}

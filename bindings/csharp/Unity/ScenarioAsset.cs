#if UNITY_2021_3_OR_NEWER
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Droves
{
    /// <summary>A .toml file in a Unity project, with every file that it extends or names.</summary>
    public sealed class ScenarioAsset : ScriptableObject
    {
        [Serializable]
        struct PackedFile
        {
            public string Path;
            public byte[] Bytes;
        }

        [SerializeField] string path;
        [SerializeField, HideInInspector] List<PackedFile> files = new List<PackedFile>();

        /// <summary>Loads the scenario from `source`, and keeps each file that it reads. Returns its
        /// warnings.</summary>
        public string Pack(string scenarioPath, Func<string, byte[]> source)
        {
            path = scenarioPath;
            files.Clear();
            using (var sim = new Simulation())
            {
                sim.FileReader = name =>
                {
                    byte[] bytes = source(name);
                    if (bytes != null && Find(name) == null)
                        files.Add(new PackedFile { Path = name, Bytes = bytes });
                    return bytes;
                };
                sim.Load(path);
                return sim.TakeWarnings();
            }
        }

        public void LoadInto(Simulation sim, ulong seed = 1, IDictionary<string, double> parameters = null)
        {
            WithFiles(sim, () => sim.Load(path, seed, parameters));
        }

        /// <summary>Carries a running or restored world over to this scenario. Returns what was
        /// dropped or started afresh.</summary>
        public string CarryOver(Simulation sim, IDictionary<string, double> parameters = null)
        {
            string report = null;
            WithFiles(sim, () => report = sim.Update(path, parameters));
            return report;
        }

        byte[] Find(string name) { return files.Find(file => file.Path == name).Bytes; }

        void WithFiles(Simulation sim, Action load)
        {
            Func<string, byte[]> earlier = sim.FileReader;
            sim.FileReader = Find;
            try { load(); }
            finally { sim.FileReader = earlier; }
        }
    }
}
#endif

#if UNITY_EDITOR && UNITY_2021_3_OR_NEWER
using System.IO;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Droves.Editor
{
    /// <summary>Makes a <see cref="ScenarioAsset"/> of each .toml file, and again whenever a file that
    /// it names changes.</summary>
    [ScriptedImporter(1, "toml")]
    public sealed class ScenarioImporter : ScriptedImporter
    {
        public override void OnImportAsset(AssetImportContext context)
        {
            var asset = ScriptableObject.CreateInstance<ScenarioAsset>();
            try
            {
                string warnings = asset.Pack(context.assetPath, path =>
                {
                    if (path != context.assetPath) context.DependsOnSourceAsset(path);
                    return File.Exists(path) ? File.ReadAllBytes(path) : null;
                });
                if (warnings != "") context.LogImportWarning(warnings);
            }
            catch (DrovesException error)
            {
                // It may be only a part of a scenario, which others extend.
                context.LogImportWarning(error.Message);
            }
            context.AddObjectToAsset("scenario", asset);
            context.SetMainObject(asset);
        }
    }
}
#endif

using Droves;
using Unity.Collections;
using UnityEngine;

/// <summary>
/// Steps a scenario on a worker thread, draws its villagers as gizmos, and has them follow this
/// object. Give it village.toml, press Play, and drag the object about in the Scene view.
/// </summary>
public class Village : MonoBehaviour
{
    public ScenarioAsset scenario;

    Simulation sim;
    NativeArray<float> x, y;
    int count;

    void OnEnable()
    {
        sim = new Simulation();
        scenario.LoadInto(sim);
        sim.KeepFrame("villager");
        int most = (int)sim.GetParam("villagers");
        x = new NativeArray<float>(most, Allocator.Persistent);
        y = new NativeArray<float>(most, Allocator.Persistent);
    }

    void OnDisable()
    {
        sim.Dispose();
        x.Dispose();
        y.Dispose();
        count = 0;
    }

    void FixedUpdate()
    {
        sim.Wait();
        sim.StepAsync();
    }

    // A step is under way here, so the input is queued, and the frame is the one that was kept.
    void Update()
    {
        sim.Move("player", 0, transform.position.x, transform.position.z);
        float blend = Mathf.Clamp01((Time.time - Time.fixedTime) / Time.fixedDeltaTime);
        count = sim.Read("villager", "x", x, blend);
        sim.Read("villager", "y", y, blend);
    }

    void OnDrawGizmos()
    {
        for (int i = 0; i < count; ++i) Gizmos.DrawSphere(new Vector3(x[i], 0, y[i]), 0.4f);
    }
}

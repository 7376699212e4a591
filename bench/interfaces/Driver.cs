// The work of driver.c through the C# binding, with the same arguments and output.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.InteropServices;
using Droves;

static class Driver
{
    const int Rounds = 10;
    const int Calls = 100;

    static Simulation sim;

    // The runtime's own processor time is in steps of ten milliseconds.
    [DllImport("libc")]
    static extern long clock();

    static void Print(string name, double microseconds)
    {
        Console.WriteLine(name + " " + (microseconds / 1e6).ToString(CultureInfo.InvariantCulture));
    }

    // The first round is left out, because it compiles the binding's methods.
    static void Time(string name, Action task, Action before = null)
    {
        double microseconds = 0;
        for (int round = 0; round < Rounds; ++round)
        {
            sim.Step();
            if (before != null) before();
            long start = clock();
            task();
            if (round != 0) microseconds += clock() - start;
        }
        Print(name, microseconds / (Rounds - 1));
    }

    static void TimeTasks(string kind, string var)
    {
        var frame = new Frame(kind, "id", "x", "y") { ById = true };
        var found = new List<ulong>();
        var events = new List<AgentEvent>();
        byte[] snapshot = null;
        Action read = () => sim.Read(frame);
        Action save = () => snapshot = sim.Save();
        Action step = () => sim.Step();
        Action stepWithEvents = () => { sim.Step(); sim.TakeEvents(events); };
        Time("read", read);
        Time("find", () => { for (int i = 0; i < Calls; ++i) sim.FindInCircle(kind, i, i, 10, found); });
        Time("metrics", () => sim.GetMetrics());
        Time("explain", () => sim.Explain(kind, frame.Ids()[0]), read);
        Time("hash", () => sim.Hash());
        Time("save", save);
        Time("restore", () => sim.Restore(snapshot), save);
        Time("set", () =>
        {
            ulong[] ids = frame.Ids();
            for (int i = 0; i < Calls; ++i) sim.Set(kind, ids[i % frame.Count], var, 50);
        }, read);
        Time("spawn", () => { for (int i = 0; i < Calls; ++i) sim.Spawn(kind); });
        Time("tick", step, step);
        sim.Watch(kind, EventTypes.ActionBegan | EventTypes.ActionEnded);
        Time("events", stepWithEvents, stepWithEvents);
    }

    static void Main(string[] words)
    {
        var parameters = new Dictionary<string, double>();
        parameters[words[1]] = double.Parse(words[2], CultureInfo.InvariantCulture);
        long begun = clock();
        using (sim = new Simulation(words[0], 1, parameters))
        {
            long loaded = clock();
            for (int tick = int.Parse(words[3]); tick > 0; --tick) sim.Step();
            long stepped = clock();
            Print("load", loaded - begun);
            Print("step", stepped - loaded);
            TimeTasks(words[4], words[5]);
            Console.WriteLine(sim.Hash().ToString("x16"));
        }
    }
}

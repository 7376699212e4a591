// Checks.exe hash SCENARIO SEED TICKS   prints the hash
// Checks.exe create                     prints why a simulation cannot be made
// Checks.exe pasture FILE               uses all of the binding, against values worked by hand
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Droves;

static class Checks
{
    static int failures;

    static void Expect(object actual, object expected)
    {
        var items = actual as System.Collections.IEnumerable;
        string text = items == null || actual is string
            ? Convert.ToString(actual, System.Globalization.CultureInfo.InvariantCulture)
            : string.Join(" ", items.Cast<object>());
        if (text == expected.ToString()) return;
        Console.WriteLine("expected " + expected + ", not " + text);
        ++failures;
    }

    static string FailureOf(Action call)
    {
        try { call(); }
        catch (DrovesException error) { return error.Status + ": " + error.Message; }
        catch (Exception error) { return error.GetType().Name; }
        return "nothing";
    }

    static void Describes(Simulation sim)
    {
        Expect(sim.Kinds(), "barn cow fly");
        Expect(sim.Params(), "brood gain side");
        Expect(sim.Vars(), "gold graves mood");
        Expect(sim.Causes(), "burst killed");
        Expect(sim.Actions("cow"), "bolt graze");
        Expect(sim.Columns("fly").Take(3), "id x y");
        Expect(sim.Labels(null, "mood"), "calm cross");
        Expect(sim.ShapeOf("cow"), Shape.Square);
        Expect(sim.GetTerrain() == null, true);
        Expect(sim.TakeWarnings() != null, true);
        Expect(Simulation.RulesRevision > 1, true);
        Expect(sim.OtherRevision(), 0);
    }

    static void TakesInputs(Simulation sim)
    {
        sim.Watch("cow", EventTypes.Born | EventTypes.Died | EventTypes.ActionEnded);
        sim.SetParams(new Dictionary<string, double> { { "gain", 2 } });
        sim.SetParam("brood", 10);
        sim.SetVar("gold", 12);
        sim.Reseed(ulong.MaxValue);
        sim.Set("cow", 0, "home", 0);
        sim.Move("cow", 1, 77, 20);
        sim.Order("cow", 1, "bolt");
        sim.Kill("cow", 2, 3);
        sim.StepAsync(2);
        Expect(FailureOf(() => sim.Hash()).Substring(0, 4), "Busy");
        while (!sim.Poll()) System.Threading.Thread.Yield();
        sim.Wait();
        Expect(sim.Spawn("cow", new Dictionary<string, double> { { "x", 1 }, { "y", 2 } }, "TTTT"), 4);
        Expect(sim.TakeEvents().Select(e => $"{e.Tick},{e.Type},{e.Kind}{e.Id},{e.Name},{e.Outcome},{e.X},{e.Y}"),
            "0,Died,cow2,killed,None,30,20 0,Died,cow3,killed,None,40,20 " +
            "1,ActionEnded,cow1,bolt,Finished,77,30 2,Born,cow4,,None,1,2");
    }

    static void Reads(Simulation sim)
    {
        WorldInfo world = sim.GetWorld();
        Expect(new object[] { world.Tick, world.DayLength, world.Wraps, world.Height, world.Seed, world.Backend },
            "2 10 True 50 18446744073709551615 Cpu");
        Expect(new[] { sim.GetParam("gain"), sim.GetVar("gold"), sim.Get("cow", 0, "feed") }, "2 12 11");
        Expect(sim.GetMetrics()["milk"], 4);
        Expect(sim.FindInCircle("cow", 76, 30, 2), "1");
        Expect(sim.FindInBox("cow", 0, 0, 10, 20), "0 4");
        Expect(sim.IsAlive("cow", 2), false);
        Expect(sim.Explain("cow", 0).Split(':')[0], "cow");
        Expect(sim.Explain("cow", 0, true)[0], "{");

        var cows = new Frame("cow", "id", "x", "age", "home") { ById = true };
        sim.Read(cows);
        Expect(cows.Ids().Take(cows.Count), "0 1 4");
        Expect(cows.Floats("x").Take(3), "10 77 1");
        Expect(cows.UInts("age").Take(3), "2 2 0");
        Expect(cows.Ids("home").Take(2), "0 " + Simulation.Nobody);
        Expect(FailureOf(() => cows.Floats("id")), "ArgumentException");
    }

    static void LeavesNoGarbageInASteadyFrame(Simulation sim)
    {
        var flies = new Frame("fly", "id", "x");
        var events = new List<AgentEvent>();
        var near = new List<ulong>();
        sim.Read(flies);
        sim.StepDays(1);
        sim.SetParam("brood", 0);
        Action frame = () =>
        {
            sim.Move("cow", 1, 5, 5);
            sim.Step();
            sim.Read(flies);
            sim.TakeEvents(events);
            sim.FindInCircle("cow", 5, 5, 1, near);
            sim.GetWorld();
        };
        frame();
        Expect(flies.Count, 100);
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 20; ++i) frame();
        Expect(GC.GetAllocatedBytesForCurrentThread() - before, 0);
    }

    static void UsesTheMap(Simulation sim)
    {
        MapPoint west = new MapPoint(4.5f, 0.5f), east = new MapPoint(6.5f, 0.5f), end;
        Expect(sim.FindPath(west, east).Select(bend => (int)bend.Y), "0 7 7 0");
        Expect(sim.CastRay(west, east, out end), true);
        Expect(end.X, 5);
        sim.SetBlocked(5.5f, 7.5f, true);
        Expect(sim.FindPath(west, east, "dog").Count, 0);
        Expect(sim.IsBlocked(5.5f, 7.5f) && !sim.IsBlocked(5.5f, 7.5f, "gull"), true);
        Expect(sim.GetBlocked().Count(tile => tile == 1), 8);
        Expect(Math.Round(100 * sim.Slide("player", 0, 3, 2).X), 475);
    }

    static void FitsAGamesLoop(Simulation sim, string folder)
    {
        sim.FileReader = path => path == "a/guards.toml" ? File.ReadAllBytes(folder + "/guards.toml") : null;
        sim.Load("a/guards.toml");
        var guards = new Frame("guard", "y", "target.bat");
        sim.KeepFrame(guards);
        sim.Watch("bat", EventTypes.Died);
        sim.OrderAt("guard", 0, "hunt", "bat", 1);
        sim.Step();
        sim.StepAsync(3);
        sim.ReadFrame(guards, 0.5f);
        Expect(new object[] { guards.Count, guards.Floats("y")[0], guards.Ids("target.bat")[0] }, "1 15 1");
        sim.SetMany("bat", new ulong[] { 0, 1, 7 }, 2, new[] { "x" }, new Array[] { new double[] { 3, 4 } });
        sim.QueueSlide("rat", 0, 1, 0);
        sim.Order("guard", 0, "wave");
        sim.Wait();
        Expect(new[] { sim.Get("bat", 0, "x"), sim.Get("rat", 0, "x") }, "3 16");
        Expect(sim.TakeEvents().Select(e => $"{e.Kind}{e.Id},{e.OtherKind}{e.OtherId}"), "bat1,guard0");
        sim.Step(4);
        sim.EndAction("guard", 0, "wave");
        sim.Step();
        Expect(sim.Update("a/guards.toml"), "");
        Expect(sim.UpdateText("extends = 'guards.toml'\nkinds.guard.vars.pay.updated = '7 * waves'", null, "a/b"),
            "'pay' of 'guard' is new, and has its updated value\n");
        Expect(sim.Get("guard", 0, "pay"), 7);
        sim.FileReader = path => { throw new IOException(); };
        Expect(FailureOf(() => sim.Load("a/guards.toml")), "IOException");
        sim.FileReader = null;
    }

    static void Pasture(string file)
    {
        var sim = new Simulation(file);
        sim.SetOption(Option.RecordInputs, 1);
        Describes(sim);
        TakesInputs(sim);
        Reads(sim);
        using (var other = new Simulation())
        {
            other.LoadText(File.ReadAllText(file));
            other.PlayInputs(sim.TakeInputs());
            other.Step(2);
            Expect(other.Hash(), sim.Hash());
            LeavesNoGarbageInASteadyFrame(sim);
            other.Restore(sim.Save());
            other.Stop();
            Expect(other.Hash(), sim.Hash());
            other.Load(Path.Combine(Path.GetDirectoryName(file), "yard.toml"));
            UsesTheMap(other);
            other.Load(Path.Combine(Path.GetDirectoryName(file), "range.toml"));
            other.Watch(null, EventTypes.Emitted);
            other.Step(3);
            Expect(other.TakeEvents().Select(e => $"{e.Kind},{e.Name},{e.OtherKind},{e.OtherX},{e.OtherY},{2 * e.Value}"),
                "archer,aim,rat,15,10,0 archer,shot,rat,15,10,13 rat,fell,,0,0,0 " +
                "archer,aim,bat,10,30,0 world,census,,0,0,2");
            FitsAGamesLoop(other, Path.GetDirectoryName(file));
            other.Load("island");
            TerrainMap map = other.GetTerrain();
            Expect(map.Colors.Length, 3 * map.Columns * map.Rows);
            Expect(map.Heights.Min() >= 0 && map.Heights.Max() > 0.5 && map.Heights.Max() <= 1, true);
        }
        Expect(FailureOf(() => sim.Move("cow", 2, 0, 0)), "NoSuchAgent: cow 2 is not alive");
        Expect(FailureOf(() => sim.Count("k\u00fche")).Split(';')[0], "UnknownName: the scenario has no kind 'k\u00fche'");
        Expect(FailureOf(() => sim.Count(null)), "BadArgument: 'kind' is null");
        Expect(FailureOf(() => sim.Step(-1)), "OverflowException");
        sim.StepAsync(int.MaxValue);
        sim.Dispose();
        Expect(FailureOf(() => sim.Step()), "ObjectDisposedException");
    }

    static int Main(string[] arguments)
    {
        if (arguments[0] == "pasture")
        {
            Pasture(arguments[1]);
            return failures;
        }
        if (arguments[0] == "create")
        {
            Console.WriteLine(FailureOf(() => new Simulation()));
            return 0;
        }
        using (var sim = new Simulation(arguments[1], ulong.Parse(arguments[2])))
        {
            sim.Step(int.Parse(arguments[3]));
            Console.WriteLine(sim.Hash().ToString("x16"));
        }
        return 0;
    }
}

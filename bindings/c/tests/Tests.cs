// Tests the class, and then runs each scene that is named through rollbacks to its golden replay.
using System;
using System.IO;
using System.Runtime.CompilerServices;
using Tautline;

static class Program
{
    const string Hoist = @"
        [[body]]
        name = 'floor'
        kind = 'fixed'
        position = [0, -1, 0]
        shape = { type = 'box', half_extents = [20, 1, 20] }
        [[body]]
        name = 'caisse à outils'
        tag = 7
        position = [5, 0.5, 0]
        mass = 10
        shape = { type = 'box', half_extents = [0.5, 0.5, 0.5] }
        [[body]]
        name = 'load'
        position = [0, 1, 0]
        mass = 100
        [[rope]]
        name = 'line'
        points = [[0, 5, 0], [0, 1, 0]]
        static_start = true
        [[attachment]]
        name = 'eye'
        actor = 'line'
        particles = 'end'
        target = 'load'";

    static void Check(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"the check on line {line} failed");
    }

    static bool Near(double value, double wanted, double within) => Math.Abs(value - wanted) <= within;

    static E Throws<E>(Action action) where E : Exception
    {
        try { action(); } catch (E error) { return error; }
        throw new Exception($"there was no {typeof(E).Name}");
    }

    static World Open(string scene)
    {
        var world = new World();
        world.OpenScene(scene);
        return world;
    }

    static void StructsCrossWhole()
    {
        using var world = Open(Hoist);
        ulong line = world.Find("line"), crate = world.Find("caisse à outils");
        world.Winch(line, -1);
        while (world.Tick < world.TickRate) world.Step();
        Check(Near(world.Rope(line).rest_length, 3, 1e-4) && Near(world.Attachment(world.Find("eye")).force, 981, 10));
        Check(world.Body(crate) is { mass: 10, tag: 7, kind: TlBodyKind.Dynamic, is_sensor: false });
        Check(world.Name(crate) == "caisse à outils" && world.List(TlKind.Body).Length == 3);
        Check(Near(world.Poses()[2].position.y, 2, 0.01) && world.Points(line)[0].y == 5);
        Check(Near(world.Contacts()[0].force, 98.1, 1));

        TlVec3 side = new(-3, 3.5, 0), along = new(1, 0, 0);
        Check(world.CastRay(side, along, double.PositiveInfinity, TlFilter.Bodies) == null);
        Check(world.CastRay(side, along, 9, TlFilter.Ropes) is { } hit && Near(hit.along, 1.5, 0.01));
        var ball = new TlShape { position = side, rotation = TlQuat.Identity, size = along, kind = (uint)TlShapeKind.Sphere };
        Check(world.CastShape(ball, along, 9, TlFilter.BodiesAndRopes) is { } cast && Near(cast.distance, 1.98, 0.01));
        Check(world.Nearest(side, 9, TlFilter.Ropes)?.id == line);
        ball.position = new TlVec3(5, 1.5, 0);
        Check(world.Overlap(ball, TlFilter.Bodies).Length == 1);
        world.Mesh(crate, out var vertices, out var indices);
        Check(vertices.Length == 24 && indices.Length == 36 && world.ShapeKey(crate) != 0);

        ulong piece = world.Cut(line, 1, "tail");
        world.Step();
        var cut = world.Events()[0];
        Check(cut.Is("rope_cut") && !cut.Is("rope") && cut.Kind == "rope_cut" && cut.other == piece);
        Check(world.EventName(0, ofOther: true) == "tail");
        Check(Maths.Sqrt(6.25) == 2.5 && Near(Maths.Atan2(Maths.Sin(1), Maths.Cos(1)), 1, 1e-9));
    }

    static void PushesFollowNewton()
    {
        using var world = Open("[world]\ngravity = [0, 0, 0]\n[[body]]\nname = 'a'\nmass = 10\n[[body]]\nname = 'b'\nkind = 'kinematic'");
        ulong a = world.Find("a"), b = world.Find("b");
        world.SetVelocity(a, new(1, 0, 0));
        world.SetAngularVelocity(a, new(0, 0, 1));
        world.ApplyImpulse(a, new(0, 10, 0), new(0.25, 0, 0));
        world.ApplyForce(a, new(0, 0, 600));
        world.ApplyTorque(a, new(0, 0, 30));
        world.MoveTo(b, new(0, 0.5, 0), TlQuat.Identity);
        world.Step();
        var body = world.Body(a);
        Check(Near(body.velocity.x + body.velocity.y + body.velocity.z, 3, 1e-5) && Near(body.angular_velocity.z, 4, 1e-5));
        Check(world.Body(b).position.y == 0.5);
    }

    static void ACharacterWalksAndJumps()
    {
        using var world = Open(Hoist);
        world.Apply("[[body]]\nname = 'hero'\nposition = [-9, 0.9, 0]\nmass = 80\ncharacter = {}\n" +
            "shape = { type = 'capsule', radius = 0.3, half_height = 0.6 }");
        ulong hero = world.Find("hero");
        world.Walk(hero, new(0, 0, 2));
        while (world.Tick < 60) world.Step();
        Check(Near(world.Body(hero).velocity.z, 2, 0.02) && world.Body(hero).ground == world.Find("floor"));
        world.Jump(hero, 5);
        while (world.Tick < 75) world.Step();
        Check(Near(world.Body(hero).velocity.y, 5 - 9.81 / 4, 0.2));
    }

    static void MistakesThrow()
    {
        var world = Open(Hoist);
        Check(Throws<TautlineException>(() => world.Apply("[[body]]\n  mas = 3")) is { Status: TlStatus.BadText, Line: 2, Column: 3 });
        ulong load = world.Find("load");
        world.Apply("[[command]]\ndo = 'remove'\nname = 'load'");
        Check(Throws<TautlineException>(() => world.Body(load)) is { Status: TlStatus.Missing, Message: "body#2.0 does not exist" });
        Check(Throws<TautlineException>(() => world.Points(load)).Status == TlStatus.Invalid);
        Check(Throws<TautlineException>(() => world.Save(-1)).Status == TlStatus.Invalid);
        Check(Throws<TautlineException>(() => world.LoadBytes(new byte[3])).Status == TlStatus.BadBytes);
        Throws<ArgumentException>(() => world.Apply("[[body]]\0mass = 3"));
        world.Dispose();
        world.Dispose();
        Throws<ObjectDisposedException>(world.Step);
    }

    static void AFrameMakesNoGarbage()
    {
        using World world = Open(Hoist), other = new();
        ulong line = world.Find("line"), load = world.Find("load");
        world.StartRecording();
        world.Save(0);
        long before = 0;
        for (int frame = 0; frame < 20; frame++)
        {
            if (frame == 10) before = GC.GetAllocatedBytesForCurrentThread();
            world.Load(0);
            world.ApplyForce(load, new(1, 0, 0));
            world.Step();
            Check(world.Hash() != default && world.Poses().Length + world.Points(line).Length + world.Events().Length > 0);
        }
        Check(GC.GetAllocatedBytesForCurrentThread() == before);
        other.LoadBytes(world.SaveBytes());
        Check(other.Hash() == Replay.Verify(world.RecordedBytes()).last_hash);
    }

    static void RunSample(string scene)
    {
        byte[] golden = File.ReadAllBytes(Path.ChangeExtension(scene, "replay"));
        var info = Replay.Info(golden);
        using var world = new World();
        world.OpenSceneFile(scene);
        world.StartRecording();
        void AdvanceTo(ulong tick)
        {
            while (world.Tick < tick)
            {
                world.Save((int)(world.Tick % 8));
                world.Step();
            }
        }
        for (ulong tick = 16; tick < info.last_tick; tick += 16)
        {
            AdvanceTo(tick);
            world.Apply("[world]\ngravity = [3, 1, 0]");
            try { world.Step(); } catch (TautlineException error) when (error.Status == TlStatus.Skipped) { }
            world.Load((int)((tick - 4) % 8));
        }
        AdvanceTo(info.last_tick);
        Console.WriteLine($"{scene}: {world.Hash()}");
        Check(world.Hash() == info.last_hash && golden.AsSpan().SequenceEqual(world.RecordedBytes()));
    }

    static void Main(string[] scenes)
    {
        StructsCrossWhole();
        PushesFollowNewton();
        ACharacterWalksAndJumps();
        MistakesThrow();
        AFrameMakesNoGarbage();
        Console.WriteLine("the class's tests pass");
        Check(scenes.Length > 0);
        foreach (string scene in scenes) RunSample(scene);
    }
}

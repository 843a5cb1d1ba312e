// frame.rs in C#.
using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;
using Tautline;

const int Ticks = 360, Slots = 9;
var dashes = MemoryMarshal.Cast<byte, TlVec3>(File.ReadAllBytes("dashes.bin")).ToArray();
using var world = new World();
world.OpenSceneFile("chained.toml");
ulong[] bodies = world.List(TlKind.Body).ToArray(), ropes = world.List(TlKind.Rope).ToArray();
world.Save(Slots);
for (int pass = 0; pass < 2; pass++)
{
    world.Load(Slots);
    world.Save(0);
    var clock = Stopwatch.StartNew();
    for (int frame = 0; frame < Ticks; frame++)
    {
        int first = Math.Max(0, frame - (Slots - 1));
        world.Load(first % Slots);
        for (int tick = first; tick <= frame; tick++)
        {
            if (tick % 25 == 10)
                for (int at = 0; at < 4; at++) world.SetVelocity(bodies[at + 1], dashes[4 * (tick / 25) + at]);
            world.Step();
            world.Save((tick + 1) % Slots);
            world.Hash();
        }
        world.Poses();
        foreach (ulong rope in ropes) world.Points(rope);
    }
    Console.WriteLine($"{clock.Elapsed.TotalMilliseconds * 1e3 / Ticks} {world.Hash()}");
}

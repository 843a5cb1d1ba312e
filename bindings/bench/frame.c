// frame.rs in C. A call that fails shows as a wrong hash.
#include <stdio.h>
#include <tautline.h>
#include <time.h>

enum { TICKS = 360, SLOTS = 9 };

static double micros(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

int main(void) {
    static TlVec3 dashes[14][4], points[1024];
    TlWorld *world = tl_world_create();
    FILE *file = fopen("dashes.bin", "rb");
    if (!file || fread(dashes, sizeof dashes, 1, file) != 1 || tl_open_scene_file(world, "chained.toml")) return 1;
    TlId bodies[5], ropes[3];
    TlBodyPose poses[5];
    TlHash hash;
    uint32_t count;
    tl_list(world, TL_KIND_BODY, bodies, 5, &count);
    tl_list(world, TL_KIND_ROPE, ropes, 3, &count);
    tl_save(world, SLOTS);
    for (int pass = 0; pass < 2; pass++) {
        tl_load(world, SLOTS);
        tl_save(world, 0);
        double began = micros();
        for (int frame = 0; frame < TICKS; frame++) {
            int first = frame < SLOTS ? 0 : frame - (SLOTS - 1);
            tl_load(world, first % SLOTS);
            for (int tick = first; tick <= frame; tick++) {
                if (tick % 25 == 10)
                    for (int at = 0; at < 4; at++) tl_set_velocity(world, bodies[at + 1], dashes[tick / 25][at]);
                tl_step(world);
                tl_save(world, (tick + 1) % SLOTS);
                tl_hash(world, &hash);
            }
            if (tl_poses(world, poses, 5, &count)) return 1;
            for (int at = 0; at < 3; at++)
                if (tl_points(world, ropes[at], points, 1024, &count)) return 1;
        }
        printf("%f %016llx%016llx\n", (micros() - began) / TICKS, (unsigned long long)hash.high, (unsigned long long)hash.low);
    }
    tl_world_destroy(world);
}

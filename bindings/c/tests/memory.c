// Counts allocations through AddressSanitizer, which also reports whatever is left at the end.
#include "check.h"

size_t __sanitizer_get_current_allocated_bytes(void);
int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void *, size_t), void (*)(const volatile void *));

static long allocations;

static void count(const volatile void *memory, size_t size) { (void)memory, (void)size, allocations++; }
static void ignore(const volatile void *memory) { (void)memory; }

static void frames(TlWorld *world, TlId load, int count) {
    TlBodyPose poses[3];
    TlVec3 points[64];
    uint32_t found;
    for (int frame = 0; frame < count; frame++) {
        OK(tl_load(world, 0));
        if (frame % 100 != 0) continue;
        OK(tl_apply_force(world, load, V(10, 0, 0), NULL));
        OK(tl_step(world));
        OK(tl_save(world, 1));
        hash_of(world);
        OK(tl_poses(world, poses, 3, &found));
        OK(tl_points(world, find(world, "line"), points, 64, &found));
    }
}

int main(void) {
    __sanitizer_install_malloc_and_free_hooks(count, ignore);
    TlWorld *world = open_scene(HOIST);
    CHECK(allocations > 0);
    TlId load = find(world, "load");
    run(world, 5);
    OK(tl_save(world, 0));

    frames(world, load, 5000);
    long before = allocations;
    frames(world, load, 100000);
    long made = allocations - before;
    printf("100,000 restores from a slot: %ld allocations\n", made);
    CHECK(made == 0);

    uint8_t bytes[8192];
    uint32_t size;
    OK(tl_save_bytes(world, false, bytes, sizeof bytes, &size));
    OK(tl_record_start(world));
    size_t held = 0;
    for (int restore = -1000; restore < 100000; restore++) {
        if (restore == 0) held = __sanitizer_get_current_allocated_bytes();
        OK(tl_load_bytes(world, bytes, size));
        if (restore % 100 == 0) OK(tl_step(world));
    }
    long growth = (long)(__sanitizer_get_current_allocated_bytes() - held);
    printf("100,000 restores from bytes, while recording: %ld bytes more\n", growth);
    CHECK(growth <= 0);
    tl_world_destroy(world);
}

// Runs each scene that is named through rollbacks, and must record its golden replay byte for byte.
#include "check.h"

static Bytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    Bytes bytes = {NULL, (uint32_t)ftell(file)};
    bytes.data = malloc(bytes.size);
    rewind(file);
    CHECK(fread(bytes.data, 1, bytes.size, file) == bytes.size);
    fclose(file);
    return bytes;
}

static void advance(TlWorld *world, uint64_t tick) {
    OK(tl_save(world, tick % 8));
    OK(tl_step(world));
}

static void run_sample(const char *scene) {
    char path[4096];
    snprintf(path, sizeof path, "%.*s.replay", (int)(strlen(scene) - strlen(".toml")), scene);
    Bytes golden = read_file(path);
    TlReplayInfo info;
    OK(tl_read_replay(golden.data, golden.size, false, &info));

    TlWorld *world = tl_world_create();
    OK(tl_open_scene_file(world, scene));
    OK(tl_record_start(world));
    for (uint64_t tick = 0; tick < info.last_tick; tick++) {
        advance(world, tick);
        if (tick % 16 != 15) continue;
        // A wrong guess, and then the last four ticks again.
        OK(tl_apply(world, "[world]\ngravity = [3, 1, 0]\n[[body]]\nshape = { type = 'sphere', radius = 1 }"));
        TlStatus guessed = tl_step(world);
        CHECK(guessed == TL_STATUS_OK || guessed == TL_STATUS_SKIPPED);
        OK(tl_load(world, (tick - 3) % 8));
        for (uint64_t again = tick - 3; again <= tick; again++) advance(world, again);
    }
    TlHash hash = hash_of(world);
    printf("%s: %016llx%016llx\n", scene, (unsigned long long)hash.high, (unsigned long long)hash.low);
    CHECK(same(hash, info.last_hash));
    Bytes replay = replay_of(world, UINT64_MAX);
    CHECK(replay.size == golden.size && memcmp(replay.data, golden.data, golden.size) == 0);
    free(replay.data);
    free(golden.data);
    tl_world_destroy(world);
}

int main(int count, char **scenes) {
    CHECK(count > 1);
    for (int at = 1; at < count; at++) run_sample(scenes[at]);
}

// What the C tests share.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tautline.h>

static inline void check(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: not so: %s\nthe last error: %s\n", file, line, what, tl_error_message());
    exit(1);
}

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define OK(call) CHECK((call) == TL_STATUS_OK)
#define FAILS(call, status, words) CHECK((call) == TL_STATUS_##status && strstr(tl_error_message(), words))
#define NEAR(value, wanted, within) CHECK(fabs((value) - (wanted)) <= (within))
#define V(x, y, z) ((TlVec3){x, y, z})

typedef struct {
    uint8_t *data;
    uint32_t size;
} Bytes;

static inline bool same(TlHash a, TlHash b) { return a.low == b.low && a.high == b.high; }

static inline TlHash hash_of(const TlWorld *world) {
    TlHash hash;
    OK(tl_hash(world, &hash));
    return hash;
}

static inline TlId find(TlWorld *world, const char *name) {
    TlId id;
    OK(tl_find(world, name, &id));
    return id;
}

static inline TlWorld *open_scene(const char *text) {
    TlWorld *world = tl_world_create();
    OK(tl_open_scene(world, text));
    return world;
}

static inline void run(TlWorld *world, int ticks) {
    while (ticks--) OK(tl_step(world));
}

// In a buffer of the exact size, so that the sanitizer sees a copy that runs over.
static inline Bytes replay_of(TlWorld *world, uint64_t last_tick) {
    Bytes replay;
    FAILS(tl_record_bytes(world, last_tick, NULL, 0, &replay.size), SHORT_BUFFER, "needs");
    replay.data = malloc(replay.size);
    OK(tl_record_bytes(world, last_tick, replay.data, replay.size, &replay.size));
    return replay;
}

// 100 kg hang on 4 m of rope, 1 m above a floor on which a crate stands.
#define HOIST                                                                                                 \
    "[[body]]\nname = 'floor'\nkind = 'fixed'\nposition = [0, -1, 0]\n"                                       \
    "shape = { type = 'box', half_extents = [20, 1, 20] }\n"                                                  \
    "[[body]]\nname = 'crate'\ntag = 7\nposition = [5, 0.5, 0]\nmass = 10\n"                                  \
    "shape = { type = 'box', half_extents = [0.5, 0.5, 0.5] }\n"                                              \
    "[[body]]\nname = 'load'\nposition = [0, 1, 0]\nmass = 100\n"                                             \
    "[[rope]]\nname = 'line'\ntag = 9\npoints = [[0, 5, 0], [0, 1, 0]]\nsegments = 8\nstatic_start = true\n"  \
    "[[attachment]]\nname = 'eye'\nactor = 'line'\nparticles = 'end'\ntarget = 'load'\n"

// Each function's results, and what it does with bad input.
#include "check.h"

static const TlQuat UNTURNED = {0, 0, 0, 1};

static TlBody body_of(TlWorld *world, const char *name) {
    TlBody body;
    OK(tl_body(world, find(world, name), &body));
    return body;
}

static void numbers_cross_exactly(void) {
    TlWorld *world = open_scene("[[body]]\nname = 'lift'\nkind = 'kinematic'\nposition = [1999999, 0, 0]");
    TlVec3 far = {1999999 + 0x1p-32, -0x1p-32, 0.5};
    OK(tl_move_to(world, find(world, "lift"), far, UNTURNED));
    run(world, 1);
    TlVec3 back = body_of(world, "lift").position;
    CHECK(back.x == far.x && back.y == far.y && back.z == far.z);
    NEAR(tl_sin(1), sin(1), 1e-9);
    NEAR(tl_cos(-40), cos(-40), 1e-9);
    NEAR(tl_atan2(1, -2), atan2(1, -2), 1e-9);
    CHECK(tl_sqrt(6.25) == 2.5 && isnan(tl_sin(INFINITY)) && isnan(tl_atan2(1, NAN)) && isnan(tl_sqrt(1e10)));
    CHECK(tl_simulation_revision() >= 2);
    tl_world_destroy(world);
}

static void pushes_follow_newton(void) {
    // A body with no shape turns like a ball of 0.5 m radius, so this one's inertia is 1.
    TlWorld *world = open_scene("[world]\ngravity = [0, 0, 0]\ntick_rate = 50\n[[body]]\nname = 'a'\nmass = 10\n"
                                "[[rope]]\nname = 'line'\npoints = [[0, 9, 0], [2, 9, 0]]\nsegments = 2");
    TlId body = find(world, "a");
    uint32_t rate, count;
    OK(tl_tick_rate(world, &rate));
    OK(tl_set_velocity(world, body, V(1, 0, 0)));
    OK(tl_set_angular_velocity(world, body, V(0, 0, 1)));
    OK(tl_apply_impulse(world, body, V(20, 0, 0), NULL));
    OK(tl_apply_impulse(world, body, V(0, 10, 0), &V(0.25, 0, 0)));
    OK(tl_apply_force(world, body, V(0, 0, 500), NULL));
    OK(tl_apply_torque(world, body, V(0, 0, 25)));
    OK(tl_apply_particle_impulse(world, find(world, "line"), 1, V(0, 0, 0.1)));
    run(world, 1);
    TlBody now = body_of(world, "a");
    CHECK(rate == 50 && now.mass == 10 && now.kind == TL_BODY_KIND_DYNAMIC);
    NEAR(now.velocity.x, 3, 1e-6);
    NEAR(now.velocity.y, 1, 1e-6);
    NEAR(now.velocity.z, 1, 1e-6);
    NEAR(now.angular_velocity.z, 1 + 2.5 + 0.5, 1e-5);
    TlVec3 points[3];
    OK(tl_points(world, find(world, "line"), points, 3, &count));
    CHECK(points[1].z > 1e-3 && points[1].z > points[0].z);
    tl_world_destroy(world);
}

static void a_rope_is_winched_read_and_cut(void) {
    TlWorld *world = open_scene(HOIST);
    TlId line = find(world, "line"), piece, ids[4];
    OK(tl_winch(world, line, false, -1));
    run(world, 60);
    TlRope rope;
    TlAttachment eye;
    TlContact contact;
    uint32_t count;
    OK(tl_rope(world, line, &rope));
    OK(tl_attachment(world, find(world, "eye"), &eye));
    OK(tl_contacts(world, &contact, 1, &count));
    NEAR(rope.rest_length, 3, 1e-4);
    NEAR(rope.end_tension, 981, 10);
    NEAR(eye.force, 981, 10);
    NEAR(body_of(world, "load").position.y, 2, 0.01);
    NEAR(contact.force, 98.1, 1);
    CHECK(count == 1 && contact.body_a == find(world, "floor") && contact.normal.y > 0.999);

    OK(tl_save(world, 0));
    TlHash keys[2];
    for (int pass = 0; pass < 2; pass++) {
        OK(tl_load(world, 0));
        OK(tl_cut(world, line, 1, "tail \xc3\xa9", &piece));
        run(world, 1);
        TlEvent event;
        char name[256];
        OK(tl_events(world, &event, 1, &count));
        CHECK(count == 1 && !strcmp(event.kind, "rope_cut") && event.object == line && event.other == piece && event.tag == 9);
        OK(tl_event_name(world, 0, true, name, sizeof name, &count));
        CHECK(!strcmp(name, "tail \xc3\xa9") && count == 8 && find(world, name) == piece);
        FAILS(tl_event_name(world, 1, false, name, sizeof name, &count), MISSING, "event 1");
        keys[pass] = event.key;
    }
    CHECK(same(keys[0], keys[1]));
    OK(tl_list(world, TL_KIND_ROPE, ids, 4, &count));
    CHECK(count == 2 && ids[0] == line && ids[1] == piece && piece >> 56 == TL_KIND_ROPE);
    tl_world_destroy(world);
}

static void a_character_walks_and_jumps(void) {
    TlWorld *world = open_scene(HOIST "[[body]]\nname = 'hero'\nposition = [-9, 0.9, 0]\nmass = 80\ncharacter = {}\n"
                                      "shape = { type = 'capsule', radius = 0.3, half_height = 0.6 }");
    TlId hero = find(world, "hero");
    OK(tl_walk(world, hero, V(0, 0, 2)));
    run(world, 60);
    NEAR(body_of(world, "hero").velocity.z, 2, 0.02);
    CHECK(body_of(world, "hero").ground == find(world, "floor"));
    OK(tl_jump(world, hero, 5));
    run(world, 15);
    NEAR(body_of(world, "hero").velocity.y, 5 - 9.81 / 4, 0.2);
    CHECK(body_of(world, "hero").ground == 0);
    FAILS(tl_jump(world, find(world, "crate"), 5), INVALID, "character");
    tl_world_destroy(world);
}

static void a_landing_has_its_place_and_speed(void) {
    TlWorld *world = open_scene("[world]\ngravity = [0, 0, 0]\n[[body]]\nkind = 'fixed'\nshape = { type = 'box', half_extents = [9, 1, 9] }\n"
                                "[[body]]\nposition = [2, 2, 0]\nvelocity = [0, -4, 0]\nshape = { type = 'sphere', radius = 0.5 }");
    TlEvent event;
    uint32_t count = 0;
    for (int tick = 0; tick < 30 && count == 0; tick++) {
        run(world, 1);
        OK(tl_events(world, &event, 1, &count));
    }
    CHECK(count == 1 && !strcmp(event.kind, "touched") && event.touch.normal.y > 0.999);
    NEAR(event.touch.point.x, 2, 0.01);
    NEAR(event.touch.speed, 4, 0.1);
    tl_world_destroy(world);
}

static void hooks_and_joints_are_read(void) {
    TlWorld *world = open_scene(
        "[world]\ngravity = [0, 0, 0]\n[[body]]\nname = 'a'\n[[body]]\nname = 'b'\nposition = [0.1, 0, 0]\n"
        "[[hook_group]]\nname = 'hooks'\npoints = [{ body = 'a' }]\n"
        "[[loop_group]]\nname = 'loops'\nrange = 1\npoints = [{ body = 'b' }]\n"
        "[[body]]\nname = 'wheel'\nposition = [9, 0, 0]\nangular_velocity = [0, 0.5, 0]\n"
        "[[joint]]\nname = 'axle'\ntype = 'hinge'\nbody_a = 'wheel'\npivot = [9, 0, 0]\naxis = [0, 1, 0]");
    OK(tl_hook(world, find(world, "hooks"), true));
    run(world, 120);
    TlHookGroup group;
    TlJoint joint;
    OK(tl_hook_group(world, find(world, "hooks"), &group));
    OK(tl_joint(world, find(world, "axle"), &joint));
    CHECK(group.state == TL_HOOK_STATE_HOOKED && group.target == find(world, "loops"));
    NEAR(joint.angle, 1, 1e-3);
    tl_world_destroy(world);
}

static void queries_find_bodies_and_ropes(void) {
    TlWorld *world = open_scene(HOIST);
    TlId crate = find(world, "crate"), line = find(world, "line");
    TlFilter all = {.mask = UINT32_MAX, .bodies = true, .ropes = true};
    TlHit hit, hits[3];
    uint32_t count;
    OK(tl_cast_ray(world, V(5, 9, 0), V(0, -2, 0), INFINITY, NULL, &hit));
    CHECK(hit.id == crate && hit.tag == 7 && hit.distance == 8 && hit.normal.y == 1);
    OK(tl_cast_ray(world, V(-3, 3.5, 0), V(1, 0, 0), 10, NULL, &hit));
    CHECK(hit.id == 0);
    OK(tl_cast_ray(world, V(-3, 3.5, 0), V(1, 0, 0), 10, &all, &hit));
    CHECK(hit.id == line);
    NEAR(hit.along, 1.5, 1e-6);
    TlShape ball = {V(5, 9, 0), UNTURNED, V(0.25, 0, 0), TL_SHAPE_KIND_SPHERE};
    all.skip = crate;
    OK(tl_cast_shape(world, ball, V(0, -1, 0), 20, &all, &hit));
    CHECK(hit.id == find(world, "floor"));
    NEAR(hit.distance, 8.75, 1e-3);
    OK(tl_nearest(world, V(1, 3, 0), 10, &all, &hit));
    CHECK(hit.id == line);
    NEAR(hit.distance, 0.98, 1e-6);
    all.skip = 0;
    TlShape box = {V(2, 2.75, 0), UNTURNED, V(4, 2, 1), TL_SHAPE_KIND_BOX};
    OK(tl_overlap(world, box, &all, hits, 3, &count));
    CHECK(count == 2 && hits[0].id == line && hits[1].id == crate);
    box.kind = 77;
    FAILS(tl_overlap(world, box, &all, hits, 3, &count), INVALID, "77");
    FAILS(tl_cast_ray(world, V(0, 0, 0), V(0, 0, 0), 1, NULL, &hit), INVALID, "direction");
    FAILS(tl_cast_ray(world, V(0, 0, 0), V(1, 0, 0), NAN, NULL, &hit), INVALID, "max_distance");
    tl_world_destroy(world);
}

static void queries_find_actors(void) {
    TlWorld *world = open_scene("[[cloth]]\nname = 'sheet'\ncorner = [0, 2, 0]\nu = [2, 0, 0]\nv = [0, 0, 2]\n"
                                "resolution = [3, 3]");
    TlId sheet = find(world, "sheet");
    TlFilter actors = {.mask = UINT32_MAX, .actors = true};
    TlVec3 above = V(1.1, 5, 0.9), down = V(0, -1, 0);
    TlShape ball = {above, UNTURNED, V(0.5, 0, 0), TL_SHAPE_KIND_SPHERE};
    TlHit hit;
    uint32_t count;
    OK(tl_cast_ray(world, above, down, 9, &actors, &hit));
    CHECK(hit.id == sheet && hit.particle == 4);
    NEAR(hit.distance, 3, 0.05);
    OK(tl_cast_shape(world, ball, down, 9, &actors, &hit));
    NEAR(hit.distance, 2.5, 0.05);
    OK(tl_nearest(world, above, 9, &actors, &hit));
    NEAR(hit.distance, 3, 0.05);
    ball.position.y = 2.25;
    OK(tl_overlap(world, ball, &actors, &hit, 1, &count));
    CHECK(count == 1 && hit.id == sheet);
    actors.skip = sheet;
    OK(tl_cast_ray(world, above, down, 9, &actors, &hit));
    CHECK(hit.id == 0);
    tl_world_destroy(world);
}

static void meshes_have_their_objects_size(void) {
    TlWorld *world = open_scene(HOIST);
    TlVertex vertices[256];
    uint32_t indices[1024], vertex_count, index_count;
    FAILS(tl_mesh(world, find(world, "crate"), NULL, 0, &vertex_count, NULL, 0, &index_count), SHORT_BUFFER, "24");
    CHECK(vertex_count == 24 && index_count == 36);
    OK(tl_mesh(world, find(world, "line"), vertices, 256, &vertex_count, indices, 1024, &index_count));
    CHECK(index_count > 0);
    for (uint32_t at = 0; at < index_count; at++) {
        CHECK(indices[at] < vertex_count);
        const float *point = vertices[indices[at]].position;
        CHECK(hypot(point[0], point[2]) < 0.0201 && point[1] > 0.99 && point[1] < 5.01);
    }
    uint64_t before, after, none;
    OK(tl_shape_key(world, find(world, "crate"), &before));
    OK(tl_apply(world, "[[command]]\ndo = 'set'\nname = 'crate'\nshape = { type = 'sphere', radius = 1 }"));
    OK(tl_shape_key(world, find(world, "crate"), &after));
    OK(tl_shape_key(world, find(world, "load"), &none));
    CHECK(before != after && none == 0);
    tl_world_destroy(world);
}

static void text_applies_whole_or_not_at_all(void) {
    TlWorld *world = open_scene(HOIST);
    run(world, 3);
    TlHash before = hash_of(world);
    FAILS(tl_apply(world, "[[body]]\nname = 'x'\n  mas = 3"), BAD_TEXT, "did you mean `mass`");
    CHECK(tl_error_line() == 3 && tl_error_column() == 3);
    FAILS(tl_apply(world, "[[command]]\ndo = 'remove'\nname = 'crat'"), BAD_TEXT, "did you mean `crate`");
    FAILS(tl_apply(world, "[[rope]]\nname = 'crate'"), BAD_TEXT, "already has");
    FAILS(tl_apply(world, "[[command]]\ntick = 9\ndo = 'remove'\nname = 'crate'"), BAD_TEXT, "applies now");
    FAILS(tl_apply(world, "[[body]]\nspawn_tick = 9"), BAD_TEXT, "applies now");
    FAILS(tl_apply(world, "[[command]]\ndo = 'force'\nbody = 'crate'\nforce = [1, 0, 0]\nticks = 2"), BAD_TEXT, "ticks");
    FAILS(tl_apply(world, "[[body]]\n[[command]]\ndo = 'cut'\nrope = 'line'\nat = 50"), BAD_TEXT, "`at`");
    FAILS(tl_apply(world, "[[attachment]]\nactor = 'line'\nparticles = 3\nposition = [1, 3, 0]\ncompliance = -1"), BAD_TEXT, "compliance");
    FAILS(tl_apply(world, "[[command]]\ndo = 'remove'\nname = 'body#1.5'"), BAD_TEXT, "has that name");
    FAILS(tl_apply(world, "name = '\xff'"), BAD_TEXT, "UTF-8");
    FAILS(tl_open_scene(world, "[[body]"), BAD_TEXT, "line 1");
    FAILS(tl_open_scene_file(world, "no such scene.toml"), BAD_TEXT, "cannot be read");
    CHECK(same(before, hash_of(world)));

    OK(tl_apply(world, "[[cloth]]\nname = 'flag'\nu = [1, 0, 0]\nv = [0, 1, 0]\nresolution = [2, 3]"));
    OK(tl_apply(world, "[[command]]\ndo = 'set'\nname = 'flag'\nbend_compliance = 5"));
    TlVec3 points[6];
    uint32_t count;
    OK(tl_points(world, find(world, "flag"), points, 6, &count));
    CHECK(count == 6 && points[5].x == 1 && points[5].y == 1);
    OK(tl_apply(world, "[[command]]\ndo = 'remove'\nname = 'body#1.0'"));
    CHECK(find(world, "crate") == 0);
    tl_world_destroy(world);
}

static void bad_arguments_give_a_status(void) {
    TlWorld *world = open_scene(HOIST);
    TlId crate = find(world, "crate"), id;
    OK(tl_apply(world, "[[command]]\ndo = 'remove'\nname = 'crate'"));
    OK(tl_apply(world, "[[body]]\nname = 'in its slot'"));
    TlHash before = hash_of(world);
    TlBody body;
    TlBodyPose poses[3] = {{0}};
    uint32_t count;
    char name[4];
    FAILS(tl_step(NULL), NULL, "world");
    FAILS(tl_hash(world, NULL), NULL, "hash");
    FAILS(tl_apply(world, NULL), NULL, "text");
    FAILS(tl_find(world, NULL, &id), NULL, "name");
    FAILS(tl_poses(world, NULL, 3, &count), NULL, "buffer");
    FAILS(tl_poses(world, poses, 3, NULL), NULL, "count");
    FAILS(tl_load_bytes(world, NULL, 9), NULL, "bytes");
    FAILS(tl_body(world, crate, &body), MISSING, "body#1.0");
    FAILS(tl_set_velocity(world, crate, V(1, 0, 0)), MISSING, "does not exist");
    FAILS(tl_name(world, UINT64_MAX, name, 4, &count), INVALID, "not the id");
    FAILS(tl_body(world, 0, &body), INVALID, "any body");
    FAILS(tl_winch(world, find(world, "load"), false, 1), INVALID, "any rope");
    FAILS(tl_apply_force(world, find(world, "load"), V(NAN, 0, 0), NULL), INVALID, "not finite");
    FAILS(tl_set_velocity(world, find(world, "load"), V(1e300, 0, 0)), INVALID, "out of range");
    FAILS(tl_list(world, 99, &id, 1, &count), INVALID, "99");
    FAILS(tl_poses(world, poses, 2, &count), SHORT_BUFFER, "needs 3");
    CHECK(count == 3 && poses[0].id == 0);
    FAILS(tl_name(world, find(world, "load"), name, 4, &count), SHORT_BUFFER, "needs 5");
    FAILS(tl_load(world, 3), MISSING, "empty");
    FAILS(tl_save(world, TL_MAX_SLOTS), INVALID, "slot");
    FAILS(tl_load_bytes(world, (const uint8_t *)"TAUTSNAP, but not really one", 28), BAD_BYTES, "damaged");
    FAILS(tl_read_replay(NULL, 0, false, &(TlReplayInfo){0}), BAD_BYTES, "replay");
    FAILS(tl_record_bytes(world, 0, NULL, 0, &count), INVALID, "not being recorded");
    CHECK(same(before, hash_of(world)) && tl_error_line() == 0);
    tl_world_destroy(world);
    tl_world_destroy(NULL);
}

static void a_refused_command_of_the_scene_does_not_stop_the_step(void) {
    TlWorld *world = open_scene(HOIST "[[command]]\ntick = 0\ndo = 'remove'\nname = 'crate'");
    OK(tl_apply(world, "[[command]]\ndo = 'remove'\nname = 'crate'"));
    FAILS(tl_step(world), SKIPPED, "crate");
    uint64_t tick;
    OK(tl_tick(world, &tick));
    CHECK(tick == 1);
    tl_world_destroy(world);
}

static const char ROCK[] = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";
static const char A_ROCK[] = "[[body]]\nname = 'rock'\nposition = [9, 3, 0]\nshape = { type = 'hull', file = './art/rock.obj' }";

static void bytes_carry_a_world_to_another(void) {
    TlWorld *world = open_scene(HOIST), *other = tl_world_create();
    FAILS(tl_apply(world, A_ROCK), BAD_TEXT, "not among the files");
    OK(tl_add_file(world, "art\\rock.obj", (const uint8_t *)ROCK, sizeof ROCK - 1));
    OK(tl_apply(world, A_ROCK));
    run(world, 10);
    uint8_t whole[8192], lean[8192];
    uint32_t whole_size, lean_size;
    OK(tl_save_bytes(world, false, whole, sizeof whole, &whole_size));
    OK(tl_save_bytes(world, true, lean, sizeof lean, &lean_size));
    CHECK(lean_size < whole_size);
    FAILS(tl_load_bytes(other, lean, lean_size), BAD_BYTES, "geometry");
    OK(tl_load_bytes(other, whole, whole_size));
    OK(tl_apply(world, "[[command]]\ndo = 'remove'\nname = 'rock'"));
    OK(tl_load_bytes(world, lean, lean_size));
    run(world, 10);
    run(other, 10);
    CHECK(same(hash_of(world), hash_of(other)));
    tl_world_destroy(world);
    tl_world_destroy(other);
}

static void verify(TlWorld *world, uint64_t until, uint64_t first_tick, uint64_t last_tick, TlHash hash) {
    Bytes replay = replay_of(world, until);
    TlReplayInfo info;
    OK(tl_read_replay(replay.data, replay.size, true, &info));
    CHECK(info.first_tick == first_tick && info.last_tick == last_tick && same(info.last_hash, hash));
    FAILS(tl_read_replay(replay.data, replay.size - 1, true, &info), BAD_BYTES, "cut");
    free(replay.data);
}

static void a_recording_follows_loads(void) {
    TlWorld *world = open_scene(HOIST);
    TlId load = find(world, "load");
    OK(tl_add_file(world, "art/rock.obj", (const uint8_t *)ROCK, sizeof ROCK - 1));
    run(world, 585);
    OK(tl_save(world, 0));
    run(world, 5);
    OK(tl_record_start(world));
    FAILS(tl_record_start(world), INVALID, "already");
    FAILS(tl_open_scene(world, HOIST), INVALID, "stop it first");
    run(world, 3);

    // Back to before the start, and a save between a tick's commands, twice over.
    OK(tl_load(world, 0));
    run(world, 10);
    TlHash at_595 = hash_of(world);
    OK(tl_apply(world, A_ROCK));
    OK(tl_save(world, 1));
    OK(tl_apply_impulse(world, load, V(900, 0, 0), NULL));
    run(world, 10);
    OK(tl_save(world, 2));
    OK(tl_load(world, 1));
    OK(tl_apply_impulse(world, load, V(0, 0, 50), NULL));
    OK(tl_save(world, 1));
    OK(tl_load(world, 1));
    run(world, 10);
    OK(tl_save(world, 3));
    TlHash at_605 = hash_of(world);
    verify(world, UINT64_MAX, 585, 605, at_605);
    verify(world, 595, 585, 595, at_595);

    // A future that was abandoned is refused, and one that was only undone is not.
    FAILS(tl_load(world, 2), INVALID, "does not follow");
    OK(tl_load(world, 0));
    run(world, 2);
    OK(tl_load(world, 3));
    verify(world, UINT64_MAX, 585, 605, at_605);
    OK(tl_record_stop(world));
    OK(tl_load(world, 2));
    tl_world_destroy(world);
}

int main(void) {
    numbers_cross_exactly();
    pushes_follow_newton();
    a_rope_is_winched_read_and_cut();
    a_character_walks_and_jumps();
    a_landing_has_its_place_and_speed();
    hooks_and_joints_are_read();
    queries_find_bodies_and_ropes();
    queries_find_actors();
    meshes_have_their_objects_size();
    text_applies_whole_or_not_at_all();
    bad_arguments_give_a_status();
    a_refused_command_of_the_scene_does_not_stop_the_step();
    bytes_carry_a_world_to_another();
    a_recording_follows_loads();
    puts("the interface's tests pass");
}

//! Bad actors get errors that name the cause, and scenes say what calls do.

use tautline::scene::Scene;
use tautline::{
    ActorDef, AnchoringPoint, AttachmentDef, LoopGroupDef, Material, Place, Pose, Quat, RopeDef, Slide, Vec3,
    World, fx, vec3, wide,
};

fn square() -> Vec<Vec3> {
    vec![Vec3::ZERO, Vec3::X, Vec3::Z, vec3!(1, 0, 1)]
}

fn grid() -> ActorDef {
    ActorDef::cloth_grid(Vec3::ZERO, [Vec3::X, Vec3::Z], [3, 3])
}

#[test]
fn a_bad_actor_is_refused_by_name_and_changes_nothing() {
    let block = |counts| ActorDef::soft_box(Vec3::ZERO, vec3!(1, 1, 1), counts);
    let in_line = vec![Vec3::ZERO, Vec3::X, Vec3::Z, vec3!(2, 0, 0)];
    let cases = [
        (
            ActorDef::cloth_mesh(square(), vec![[0, 1, 2], [1, 2, 4]]),
            "triangle 1, [1, 2, 4], which names point 4",
        ),
        (
            ActorDef::cloth_mesh(square(), vec![[0, 1, 2], [1, 3, 3]]),
            "triangle 1, [1, 3, 3], which is degenerate",
        ),
        (
            ActorDef::cloth_mesh(in_line, vec![[0, 1, 2], [0, 1, 3]]),
            "triangle 1, [0, 1, 3], which is degenerate",
        ),
        (
            ActorDef::cloth_mesh(square(), vec![[0, 1, 2], [1, 2, 3], [2, 1, 0]]),
            "triangle 2, [2, 1, 0], which repeats",
        ),
        (ActorDef::cloth_mesh(square(), vec![[0, 1, 2]]), "point 3, which is in no triangle"),
        (ActorDef::cloth_mesh(square(), vec![]), "`triangles` is empty"),
        (
            ActorDef::soft_mesh(square(), vec![[0, 1, 2, 3]]),
            "tetrahedron 0, [0, 1, 2, 3], which is degenerate",
        ),
        (
            ActorDef::soft_mesh(square(), vec![[0, 1, 2, 9]]),
            "tetrahedron 0, [0, 1, 2, 9], which names point 9",
        ),
        (ActorDef::cloth_grid(Vec3::ZERO, [Vec3::X, vec3!(3, 0, 0)], [2, 2]), "which is degenerate"),
        (block([2, 1, 2]), "`resolution` must be at least 2"),
        (block([u32::MAX; 3]), "may give 65536 at most"),
        (block([3; 3]).material(Material::soft_body(wide!(2e11), fx!(0.3))), "`young` is too stiff"),
        (block([3; 3]).material(Material::soft_body(wide!(1e4), fx!(0.5))), "`poisson` is 0.5"),
        (grid().material(Material::ROD), "`material` is that of another kind"),
        (grid().group("hem", [9]), "\"hem\" with particle 9, but the last is 8"),
        (grid().group("hem", [0]).group("hem", [1]), "\"hem\" twice"),
        (ActorDef::rod([Vec3::ZERO, Vec3::X], 501), "`segments` is 501"),
        (ActorDef::rod([Vec3::ZERO, Vec3::X, Vec3::ZERO], 1), "double back"),
    ];
    for (def, wanted) in cases {
        let mut world = World::default();
        let error = world.create_actor(def.name("thing")).unwrap_err().to_string();
        assert!(error.contains(wanted) && error.contains("\"thing\""), "{error}");
        assert_eq!(world.hash(), World::default().hash());
    }
}

#[test]
fn the_stiffness_that_a_refusal_names_is_accepted() {
    let block = |young| {
        ActorDef::soft_box(Vec3::ZERO, vec3!(1, 1, 1), [3; 3]).material(Material::soft_body(young, fx!(0.3)))
    };
    let error = World::default().create_actor(block(wide!(2e11))).unwrap_err().to_string();
    let most: tautline::Wide =
        error.split("at most ").nth(1).unwrap().split(';').next().unwrap().parse().unwrap();
    assert!(World::default().create_actor(block(most * fx!(0.999))).is_ok());
    assert!(World::default().create_actor(block(most * fx!(1.001))).is_err());
}

#[test]
fn an_attachment_that_makes_no_sense_for_its_actor_is_refused() {
    let mut world = World::default();
    let cloth = world.create_actor(grid().group("hem", 0..3)).unwrap();
    let rod = world.create_actor(ActorDef::rod([Vec3::ZERO, Vec3::Y], 4)).unwrap();
    let rope = world.create_rope(RopeDef::through([Vec3::ZERO, Vec3::X])).unwrap();
    let cases = [
        (AttachmentDef::named_group(cloth, "top"), "the group \"top\", but the groups are [\"hem\"]"),
        (AttachmentDef::new(cloth, Place::Particle(9)), "the last is 8"),
        (AttachmentDef::new(cloth, Place::At(fx!(1))), "by index or by group"),
        (AttachmentDef::new(cloth, Place::Start).orientation(true), "attach two rows"),
        (AttachmentDef::new(rope, Place::Start).orientation(true), "needs a rod or a soft body"),
        (AttachmentDef::new(rod, Place::End).orientation(true).target(rope), "the world, a body or a rod"),
        (AttachmentDef::new(rod, Place::End).slide(Slide::FREE), "`slide` needs a rope"),
        (AttachmentDef::new(cloth, Place::End).target(cloth), "to itself"),
    ];
    for (def, wanted) in cases {
        let error = world.create_attachment(def).unwrap_err().to_string();
        assert!(error.contains(wanted), "{error}");
    }
}

#[test]
fn every_key_and_command_does_what_its_call_does() {
    let scene = Scene::parse(
        "[[rod]]\nname = 'r'\npoints = [[0, 0, 0], [0, 2, 0]]\nsegments = 4\ntension = 0.25\nbend_stiffness = 3
         twist_stiffness = 4\nmax_force = 5\ntag = 6\nmass = 7\nradius = 0.5\ndamping = 8\nwind = [1, 0, 0]
         wind_variation = 2\nair_resistance = 3\nwater_resistance = 4\nfriction = 5\ncollide = false\ncategories = 6
         mask = 7\nignore_attached = false\nmax_time_step = 0.5\nvelocity = [0, 1, 0]
         [[cloth]]\nname = 'c'\nu = [1, 0, 0]\nv = [0, 0, 1]\nresolution = [3, 3]\ngroups = { top = [2], hem = [0, 1] }
         stretch_compliance = 0.5\nbend_compliance = 2
         [[cloth]]\npoints = [[0, 0, 0], [1, 0, 0], [0, 0, 1]]\ntriangles = [[0, 1, 2]]
         [[soft_body]]\nname = 's'\nposition = [0, 1, 0]\nrotation = [1, 0, 0, 0]\nhalf_extents = [1, 1, 1]
         resolution = [2, 3, 2]\nyoung = 500\npoisson = 0.25\ndamping_ratio = 3
         [[soft_body]]\npoints = [[0, 0, 0], [1, 0, 0], [0, 0, 1], [0, 1, 0]]\ntetrahedra = [[0, 1, 2, 3]]
         [[attachment]]\nactor = 'c'\nparticles = { group = 'hem' }\ntarget = 'r'\ntarget_particle = 'end'
         [[attachment]]\nactor = 's'\nparticles = 3\ntarget = 'r'\norientation = true
         [[loop_group]]\npoints = [{ actor = 'c', particle = 4 }]
         [[command]]\ntick = 0\ndo = 'impulse'\nactor = 's'\nparticle = 1\nimpulse = [1, 0, 0]
         [[command]]\ntick = 0\ndo = 'set_particle'\nactor = 'c'\nparticle = 'end'\nposition = [2, 0, 2]
         [[command]]\ntick = 0\ndo = 'set'\nname = 's'\ndamping_ratio = 0.25\nmass = 2",
    );
    let (scene, mut world) = (scene.unwrap(), World::default());
    let material =
        Material::Rod { bend_stiffness: wide!(3), twist_stiffness: wide!(4), max_force: Some(fx!(5)) };
    let def = ActorDef::stressed_rod([Vec3::ZERO, vec3!(0, 2, 0)], 4, fx!(0.25)).name("r").material(material);
    let def = def.tag(6).mass(fx!(7)).radius(fx!(0.5)).damping(fx!(8)).wind(Vec3::X).wind_variation(fx!(2));
    let def =
        def.air_resistance(fx!(3)).water_resistance(fx!(4)).friction(fx!(5)).collide(false).categories(6);
    let rod = world
        .create_actor(def.mask(7).ignore_attached(false).max_time_step(fx!(0.5)).velocity(Vec3::Y))
        .unwrap();
    let def = grid()
        .name("c")
        .group("hem", [0, 1])
        .group("top", [2])
        .material(Material::cloth(wide!(0.5), wide!(2)));
    let cloth = world.create_actor(def).unwrap();
    world.create_actor(ActorDef::cloth_mesh(square()[..3].into(), vec![[0, 1, 2]])).unwrap();
    let pose = Pose::new(Vec3::Y, Quat::new(fx!(1), fx!(0), fx!(0), fx!(0)));
    let def = ActorDef::soft_box(pose, vec3!(1, 1, 1), [2, 3, 2])
        .name("s")
        .material(Material::soft_body(wide!(500), fx!(0.25)));
    let soft = world.create_actor(def).unwrap();
    world
        .create_actor(ActorDef::soft_mesh(vec![Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::Y], vec![[0, 1, 2, 3]]))
        .unwrap();
    world.create_attachment(AttachmentDef::named_group(cloth, "hem").target((rod, Place::End))).unwrap();
    world
        .create_attachment(AttachmentDef::new(soft, Place::Particle(3)).target(rod).orientation(true))
        .unwrap();
    world
        .create_loop_group(LoopGroupDef::new([AnchoringPoint::on_actor(cloth, Place::Particle(4))]))
        .unwrap();
    world.apply_particle_impulse(soft, Place::Particle(1), Vec3::X).unwrap();
    world.set_particle_position(cloth, Place::End, vec3!(2, 0, 2)).unwrap();
    world.retune_actor(soft, |props| props.mass = fx!(2)).unwrap();

    let mut played = scene.world();
    assert!(
        matches!(played[soft].props().material, Material::SoftBody { damping_ratio, .. } if damping_ratio == fx!(3))
    );
    scene.apply_due(&mut played).unwrap();
    assert_eq!(tautline::diff::worlds(&played, &world), []);
}

#[test]
fn a_scene_names_the_line_and_the_key_of_a_bad_mesh() {
    let cases = [
        ("[[cloth]]\npoints = [[0, 0, 0], [1, 0, 0], [0, 0, 1]]\ntriangles = [[0, 1, 3]]", "triangle 0"),
        ("[[cloth]]\npoints = [[0, 0, 0]]", "needs `triangles`"),
        ("[[cloth]]\ntriangles = []\nresolution = [3, 3]", "`resolution` cannot be given with `triangles`"),
        (
            "[[soft_body]]\ntetrahedra = []\nposition = [0, 1, 0]",
            "`position` cannot be given with `tetrahedra`",
        ),
        ("[[soft_body]]\nhalf_extents = [1, 1, 1]\nbend_stiffness = 1", "unknown key `bend_stiffness`"),
    ];
    for (text, wanted) in cases {
        let error = Scene::parse(text).err().unwrap().to_string();
        assert!(error.contains(wanted) && error.contains(&text.lines().count().to_string()), "{error}");
    }
}

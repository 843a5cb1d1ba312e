use tautline::scene::Scene;
use tautline::{AttachmentDef, Place, RopeDef, RopeEnd, Shot, Slide, Vec3, Winch, World, fx, limits, vec3};

const LINE: &str = "[[rope]]\nname = 'line'\npoints = [[0, 0, 0], [4, 0, 0]]\n";

fn scene(more: &str) -> Result<Scene, String> {
    Scene::parse(&format!("{LINE}{more}")).map_err(|error| error.to_string())
}

fn line() -> RopeDef {
    RopeDef::through([Vec3::ZERO, vec3!(4, 0, 0)]).name("line")
}

#[test]
fn every_key_and_command_does_what_its_call_does() {
    let scene = scene(
        "stiffness = 5\naxial_stiffness = 6\ncollide = false\ncollide_self = false\ncategories = 2\nmask = 3
         ignore_attached = false\npush_bodies = false\nsubdivide = false\nmax_subdivisions = 4\ncontact_hardness = 7
         friction = 0.25\nfriction_pull = 2\nend_winch = { speed = 1, max_force = 2, min_length = 3, max_length = 9 }
         [[attachment]]\nactor = 'line'\nparticles = { at = 0.3 }\nslide = { speed = -1 }
         [[command]]\ntick = 0\ndo = 'winch'\nrope = 'line'\nend = 'end'\nspeed = -2
         [[command]]\ntick = 0\ndo = 'cut'\nrope = 'line'\nat = 1.5\nnew_name = 'tail'
         [[command]]\ntick = 0\ndo = 'set'\nname = 'tail'\nshootable = false
         [[command]]\ntick = 0\ndo = 'shoot'\norigin = [1, 0, -1]\ndirection = [0, 0, 1]\nimpulse = 3\nnew_name = 'bit'",
    );
    let (scene, mut world) = (scene.unwrap(), World::default());
    let def = line()
        .stiffness(fx!(5))
        .axial_stiffness(fx!(6))
        .collide(false)
        .collide_self(false)
        .categories(2)
        .mask(3);
    let def = def.ignore_attached(false).push_bodies(false).subdivide(false).max_subdivisions(4);
    let def = def.contact_hardness(fx!(7)).friction(fx!(0.25)).friction_pull(fx!(2));
    let winch = Winch::default().speed(fx!(1)).max_force(fx!(2)).min_length(fx!(3)).max_length(fx!(9));
    let rope = world.create_rope(def.end_winch(winch)).unwrap();
    assert_eq!(world[rope].props(), scene.world()[rope].props());
    world.winch(rope, RopeEnd::End, fx!(-2)).unwrap();
    let grip = AttachmentDef::new(rope, Place::At(fx!(0.3))).slide(Slide::driven(fx!(-1), limits::MAX_FORCE));
    world.create_attachment(grip).unwrap();
    let tail = world.cut(rope, Place::At(fx!(1.5)), "tail").unwrap();
    world.retune_rope(tail, |props| props.shootable = false).unwrap();
    world.shoot(Shot::new(vec3!(1, 0, -1), Vec3::Z, fx!(10), fx!(3)).new_name("bit")).unwrap();

    let mut played = scene.world();
    scene.apply_due(&mut played).unwrap();
    assert_eq!((played.ropes().count(), played.hash()), (3, world.hash()));
}

#[test]
fn a_cut_is_checked_on_loading_unless_a_winch_may_have_paid_out() {
    let cut = "[[command]]\ntick = 120\ndo = 'cut'\nrope = 'line'\nat = 5\n";
    assert!(scene(cut).err().unwrap().contains("`at` asks for 5 m along a rope of 4 m"));
    let scene =
        scene(&format!("{cut}[[command]]\ntick = 0\ndo = 'winch'\nrope = 'line'\nspeed = 1")).unwrap();
    let mut world = scene.world();
    for _ in 0..121 {
        scene.apply_due(&mut world).unwrap();
        world.step();
    }
    assert_eq!(world.ropes().count(), 2);
}

#[test]
fn mistakes_name_their_key() {
    for (text, cause) in [
        (
            "[[command]]\ntick = 1\ndo = 'cut'\nrope = 'line'\nat = 1\nnew_name = 'line'",
            "`new_name` is \"line\", but",
        ),
        ("[[command]]\ntick = 1\ndo = 'winch'\nrope = 'line'", "needs `speed`"),
        ("[[command]]\ntick = 1\ndo = 'winch'\nrope = 'line'\nspeed = 1\nend = 'top'", "`end` cannot be"),
        ("[[command]]\ntick = 1\ndo = 'shoot'\norigin = [0, 0, 0]\ndirection = [0, 0, 0]", "`direction`"),
        ("start_winch = { sped = 1 }", "did you mean `speed`"),
        ("max_subdivisions = 0", "`max_subdivisions`"),
    ] {
        let error = scene(text).err().unwrap();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_block_whose_cheeks_graze_its_falls_does_not_rock_itself_up() {
    let scene = Scene::parse(include_str!("../../../replays/tackle.toml")).unwrap();
    let mut world = scene.world();
    let block = world.find_body("block").unwrap();
    let mut fastest = |ticks: u32| {
        let step = |_| {
            scene.apply_due(&mut world).unwrap();
            world.step();
            world[block].angular_velocity().z.abs()
        };
        (0..ticks).map(step).max().unwrap()
    };
    // The winch has stopped by the end of the first stretch, and each later one is two swings.
    let [_, early, _, late] = [420, 110, 110, 110].map(&mut fastest);
    assert!(fx!(0.001) < late && late < early, "{early} rad/s, and then {late}");
}

#[test]
fn shots_take_no_room_for_pieces_that_nothing_uses() {
    let shot = |index| {
        format!(
            "[[command]]\ntick = 0\ndo = \"shoot\"\norigin = [0, 0, 0]\ndirection = [0, 1, 0]\nnew_name = \"p{index}\"\n"
        )
    };
    let shots: String = (0..=tautline::limits::MAX_ROPES).map(shot).collect();
    let remove = |name| format!("[[command]]\ntick = 1\ndo = \"remove\"\nname = \"{name}\"\n");
    assert!(Scene::parse(&(shots + &remove("p7"))).is_ok());
    let twice = Scene::parse(&(shot(0) + &remove("p0") + &remove("p0")));
    assert!(twice.unwrap_err().to_string().contains("is gone by tick 1"));
}

const SLING: &str = "[[rope]]\nname = 'sling'\npoints = [[4, 2, 0], [4, 0, 0]]\n";

#[test]
fn ties_and_joins_do_what_their_calls_do() {
    let scene = scene(&format!(
        "{SLING}[[command]]\ntick = 0\ndo = 'tie'\nrope = 'sling'\nonto = 'line'\nat = 3.9\nslip_force = 7\nnew_name = 'hitch'
         [[command]]\ntick = 0\ndo = 'tie'\nrope = 'line'\nplace = {{ at = 1.1 }}\nat = 1.5\nslip_force = 8
         [[command]]\ntick = 0\ndo = 'untie'\ntie = 'hitch'
         [[command]]\ntick = 0\ndo = 'join'\nrope = 'line'\nother = 'sling'\nother_end = 'end'"
    ));
    let (scene, mut world) = (scene.unwrap(), World::default());
    let rope = world.create_rope(line()).unwrap();
    let sling = world.create_rope(RopeDef::through([vec3!(4, 2, 0), vec3!(4, 0, 0)]).name("sling")).unwrap();
    let hitch = world.tie(sling, Place::End, rope, Place::At(fx!(3.9)), fx!(7)).unwrap();
    world.tie(rope, Place::At(fx!(1.1)), rope, Place::At(fx!(1.5)), fx!(8)).unwrap();
    world.untie(hitch).unwrap();
    world.join(rope, RopeEnd::End, sling, RopeEnd::End).unwrap();

    let mut played = scene.world();
    scene.apply_due(&mut played).unwrap();
    assert_eq!((played.ropes().count(), played.attachments().count(), played.hash()), (1, 1, world.hash()));
}

#[test]
fn ties_and_joins_are_checked_on_loading_but_for_what_depends_on_the_motion() {
    let command = |keys: &str| format!("[[command]]\ntick = 9\nrope = 'line'\n{keys}\n");
    let join = command("do = 'join'\nother = 'sling'");
    for (text, cause) in [
        (command("do = 'tie'\nat = 1"), "`slip_force`"),
        (command("do = 'tie'\nat = 5\nslip_force = 1"), "`at` asks for 5 m"),
        (command("do = 'tie'\nat = 1\nslip_force = 1\nonto = 'slnig'"), "did you mean"),
        (command("do = 'join'\nother = 'line'"), "itself"),
        (format!("{join}[[command]]\ntick = 10\ndo = 'remove'\nname = 'sling'"), "sling"),
    ] {
        let error = scene(&format!("{SLING}{text}")).err().unwrap();
        assert!(error.contains(cause), "{error}");
    }
    // The ends are 2 m apart, and both winches could pay out 10 km.
    let scene =
        scene(&format!("start_winch = {{ speed = 1 }}\n{SLING}end_winch = {{ speed = 1 }}\n{join}")).unwrap();
    let mut world = scene.world();
    (0..9).for_each(|_| world.step());
    assert!(scene.apply_due(&mut world).unwrap_err().to_string().contains("may be 0.5 m at most"));
}

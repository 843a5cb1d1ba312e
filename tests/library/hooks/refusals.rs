//! Bad groups and commands.

use glam::DVec3;
use tautline::{AnchoringPoint, Breakage, Error, HookGroupDef, LoopGroupDef, Place, Snapback, fx};

use super::{origin, point, post};
use crate::rig::{Rig, line};

#[test]
fn each_refusal_names_its_cause_and_changes_nothing() {
    let mut rig = Rig::space(60);
    let (base, gone) = (rig.add(post(DVec3::ZERO)), rig.add(post(DVec3::ZERO)));
    let rope = rig.lay(line([DVec3::ZERO, DVec3::X], 4));
    let group = rig.hooks(HookGroupDef::new([origin(base), origin(gone)]).name("sling"));
    rig.remove_body(gone).unwrap();
    let (before, lost) = (rig.hash(), rig[group].points()[1].clone());
    let refused = |result: Result<(), Error>, words: &str| {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message:?} should hold {words:?}");
    };
    let bad_points = [
        (vec![], "`points` is empty"),
        (vec![origin(base); 65], "`points` has 65, but may have 64"),
        (vec![origin(base), origin(gone)], "point 1, whose `body` does not exist"),
        (vec![lost], "point 0, whose `body` or `rope` was removed"),
        (vec![AnchoringPoint::on_rope(rope, Place::Particle(5))], "asks for particle 5, but the last is 4"),
        (vec![point(base, DVec3::X * 1e5)], "whose `position` is"),
        (vec![origin(base).label("")], "whose `labels` must each have from 1"),
        (vec![(0..17).fold(origin(base), |point, _| point.label("a"))], "whose `labels` has 17"),
    ];
    for (points, words) in bad_points {
        refused(rig.create_hook_group(HookGroupDef::new(points.clone())).map(drop), words);
        refused(rig.create_loop_group(LoopGroupDef::new(points)).map(drop), words);
    }
    let (hooks, loops) =
        (|| HookGroupDef::new([origin(base)]), || LoopGroupDef::new([origin(base)]).name("lugs"));
    let bad_hooks = [
        (hooks().default_point(origin(gone)), "`default_point` is not valid: `body` does not exist"),
        (hooks().attract_stiffness(fx!(-1)), "`attract_stiffness` is -1"),
        (hooks().attract_damping(fx!(-1)), "`attract_damping` is -1"),
        (hooks().attract_max_force(fx!(-1)), "`attract_max_force` is -1"),
        (hooks().attach_distance(fx!(0)), "`attach_distance` is 0"),
        (hooks().detach_force(fx!(-1)), "`detach_force` is -1"),
        (hooks().limit_x(fx!(45)), "`limit_x` is 45"),
        (hooks().limit_y(fx!(-1)), "`limit_y` is -1"),
        (hooks().friction(fx!(-1)), "`friction` is -1"),
        (hooks().pin_radius(fx!(0)), "`pin_radius` is 0"),
        (hooks().breakage(Breakage::new(fx!(-1), 1)), "`max_tension` is -1"),
        (hooks().breakage(Breakage::new(fx!(1), 0)), "`after_count` must be 1 or more"),
        (hooks().snapback(Snapback::new(fx!(-1), fx!(1))), "`scale` is -1"),
    ];
    bad_hooks.into_iter().for_each(|(def, words)| refused(rig.create_hook_group(def).map(drop), words));
    refused(rig.create_loop_group(loops().range(fx!(-1))).map(drop), "loop_group \"lugs\": `range` is -1");
    refused(rig.create_loop_group(loops().range_extension(fx!(-1))).map(drop), "`range_extension` is -1");
    refused(rig.break_hook(group, 2), "hook_group \"sling\": `point` is 2, but the last is 1");
    refused(
        rig.retune_hook_group(group, |props| (props.hook, props.display_size) = (true, fx!(0))),
        "`display_size`",
    );
    assert_eq!(rig.hash(), before);
    rig.remove_hook_group(group).unwrap();
    refused(rig.hook(group, true), "does not exist");
}

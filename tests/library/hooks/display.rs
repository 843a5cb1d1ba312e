//! The markers.

use glam::DVec3;
use tautline::MarkerState::{Attached, Attracting, Detachable, InRange, OutOfRange};
use tautline::{HookGroupDef, LoopGroupDef, Marker, fx, vec3};

use super::{origin, point, post};
use crate::rig::{Rig, vector, weight};

#[test]
fn markers_go_through_the_five_states_in_their_groups_colours() {
    let mut rig = Rig::space(60);
    let (body, base) = (rig.add(weight(100.0, DVec3::X * 2.0)), rig.add(post(DVec3::ZERO)));
    let hooks = rig.hooks(HookGroupDef::new([origin(body)]));
    let loops = rig.loops(LoopGroupDef::new([origin(base), point(base, -DVec3::X)]));
    rig.retune_hook_group(hooks, |props| {
        [props.out_of_range_color, props.in_range_color, props.attracting_color] = [[1; 4], [2; 4], [3; 4]];
        [props.attached_color, props.detachable_color] = [[4; 4], [5; 4]];
    })
    .unwrap();
    rig.retune_loop_group(loops, |props| {
        [props.out_of_range_color, props.in_range_color, props.attracting_color] = [[6; 4], [7; 4], [8; 4]];
    })
    .unwrap();
    let shown = |rig: &mut Rig| {
        rig.step();
        let markers = rig.hook_markers(hooks).chain(rig.loop_markers(loops));
        markers.map(|marker| (marker.state, marker.color[0])).collect::<Vec<_>>()
    };
    assert_eq!(shown(&mut rig), [vec![(OutOfRange, 1); 2], vec![(OutOfRange, 6); 3]].concat());
    rig.retune_loop_group(loops, |props| props.range = fx!(3)).unwrap();
    assert_eq!(shown(&mut rig), [vec![(InRange, 2); 2], vec![(InRange, 7); 3]].concat());
    rig.hook(hooks, true).unwrap();
    assert_eq!(
        shown(&mut rig),
        [(Attracting, 3), (Attracting, 3), (Attracting, 8), (Attracting, 8), (InRange, 7)]
    );
    rig.run(2.0);
    assert_eq!(shown(&mut rig), [(Detachable, 5), (Detachable, 5), (InRange, 7)]);
    rig.apply_force(body, vector(DVec3::X * 100.0)).unwrap();
    assert_eq!(shown(&mut rig), [(Attached, 4), (Attached, 4), (InRange, 7)]);
}

#[test]
fn markers_have_their_points_places_and_sizes_and_can_be_switched_off() {
    let mut rig = Rig::space(60);
    let base = rig.add(post(DVec3::Y));
    let points = [DVec3::X, DVec3::Z].map(|position| point(base, position));
    let (hooks, loops) =
        (rig.hooks(HookGroupDef::new(points.clone())), rig.loops(LoopGroupDef::new(points).range(fx!(3))));
    rig.retune_hook_group(hooks, |props| props.display_size = fx!(0.2)).unwrap();
    rig.retune_loop_group(loops, |props| props.display_size = fx!(0.2)).unwrap();
    let place = |marker: Marker| (marker.point, marker.position, marker.size);
    let mut wanted = [(None, vec3!(0.5, 1, 0.5)), (Some(0), vec3!(1, 1, 0)), (Some(1), vec3!(0, 1, 1))]
        .map(|(point, position)| (point, position, fx!(0.2)));
    assert!(rig.hook_markers(hooks).map(place).eq(wanted) && rig.loop_markers(loops).map(place).eq(wanted));
    assert_eq!(rig.point_position(&rig[hooks].points()[1]), Some(wanted[2].1));

    rig.retune_loop_group(loops, |props| props.show_range = true).unwrap();
    wanted[0].2 = fx!(3);
    assert!(rig.loop_markers(loops).map(place).eq(wanted));

    for (display, enabled) in [(false, true), (true, false)] {
        rig.retune_hook_group(hooks, |props| (props.display, props.enabled) = (display, enabled)).unwrap();
        rig.retune_loop_group(loops, |props| (props.display, props.enabled) = (display, enabled)).unwrap();
        assert_eq!(rig.hook_markers(hooks).chain(rig.loop_markers(loops)).count(), 0);
    }
}

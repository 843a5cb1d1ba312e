use tautline::Shape;
use tautline::draw::{Mesh, RopeDrawing, SegmentMesh, Style};

use crate::{allocations, yard};

#[test]
fn drawing_a_rope_allocates_nothing_once_warm() {
    let link = SegmentMesh::new(Mesh::of_shape(&Shape::Sphere { radius: 1.into() }, 6).unwrap());
    let (smooth, bones) = (Style::default().smooth(true), Style::default().use_bones(true));
    for style in
        [Style::default(), smooth.clone(), smooth.use_bones(true), bones.clone(), bones.segment_mesh(link)]
    {
        let (mut world, _) = yard().unwrap();
        let flex = world.find_rope("flex").unwrap();
        let (mut drawing, mut mesh) = (RopeDrawing::new(style).unwrap(), Mesh::default());
        for tick in 0..6 {
            let before = world[flex].clone();
            world.step();
            let count = allocations(|| {
                drawing.update_between(&before, &world[flex], 0.5);
                drawing.pose_into(&mut mesh);
            });
            assert!(tick < 2 || count == 0, "{count} allocations at tick {tick}");
        }
    }
}

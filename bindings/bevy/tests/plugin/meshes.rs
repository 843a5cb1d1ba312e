//! Colliders from meshes, and meshes and lines from the world.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use bevy_tautline::prelude::*;

use crate::{TICK, ball, headless, physics, run_to};

fn app() -> App {
    let mut app = headless(TICK);
    app.add_plugins((AssetPlugin::default(), PhysicsPlugin::default())).init_asset::<Mesh>();
    app
}

fn flat(topology: PrimitiveTopology) -> Mesh {
    let corners =
        vec![[-1f32, 1., -1.], [-1., 1., 1.], [0., 1., -1.], [0., 1., 1.], [1., 1., -1.], [1., 1., 1.]];
    Mesh::new(topology, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, corners)
}

#[test]
fn a_ball_rests_on_the_top_of_each_kind_of_mesh() {
    let cube = Mesh::from(Cuboid::new(2.0, 2.0, 2.0));
    for shape in [
        cube.to_hull(),
        cube.to_triangle_mesh(),
        cube.clone().with_duplicated_vertices().to_triangle_mesh(),
        Mesh::from(Cylinder::new(1.0, 2.0)).to_triangle_mesh(),
        flat(PrimitiveTopology::TriangleStrip).to_triangle_mesh(),
    ] {
        let mut app = app();
        app.world_mut().spawn(Body::new(BodyDef::fixed().shape(shape.unwrap())));
        let ball = app.world_mut().spawn(Body::new(ball().position(vec3!(0.1, 1.3, 0.3)))).id();
        run_to(&mut app, 30);
        let height = app.world().get::<Transform>(ball).unwrap().translation.y;
        assert!((height - 1.2).abs() < 0.01, "{height}");
    }
    let sphere = Sphere::new(1.0).mesh().uv(16, 9);
    assert!(sphere.to_hull().is_ok() && sphere.to_triangle_mesh().is_ok());
    assert!(
        flat(PrimitiveTopology::LineList)
            .to_triangle_mesh()
            .unwrap_err()
            .to_string()
            .contains("no triangles")
    );
}

#[test]
fn a_rope_mesh_follows_both_pieces_of_a_cut_rope_which_go_with_their_entity() {
    let mut app = app();
    let rope = RopeDef::through([FxVec3::ZERO, vec3!(0, -2, 0)]).segments(4).static_start(true);
    let entity = app
        .world_mut()
        .spawn((Rope::new(rope), RopeMesh::default(), Transform::from_xyz(0.0, 9.0, 0.0)))
        .id();
    let heights = |app: &App| {
        let mesh =
            app.world().resource::<Assets<Mesh>>().get(app.world().get::<Mesh3d>(entity).unwrap()).unwrap();
        let all = mesh
            .attribute(Mesh::ATTRIBUTE_POSITION)
            .unwrap()
            .as_float3()
            .unwrap()
            .iter()
            .map(|it| it[1] + 9.0);
        [all.clone().fold(f32::MAX, f32::min), all.fold(f32::MIN, f32::max)]
    };
    run_to(&mut app, 5);
    assert!(Vec2::from(heights(&app)).distance(Vec2::new(-2.0, 0.0)) < 0.01, "{:?}", heights(&app));
    let id = app.world().get::<RopeHandle>(entity).unwrap().id();
    let piece = app.world_mut().resource_mut::<Physics>().cut(id, Place::At(fx!(1)), "").unwrap();
    run_to(&mut app, 35);
    // The piece has fallen for about half a second.
    let [bottom, top] = heights(&app);
    assert!((-3.3..-2.8).contains(&bottom) && top.abs() < 0.01, "{bottom} {top}");
    assert_eq!(physics(&app).entity(piece), Some(entity));
    app.world_mut().despawn(entity);
    run_to(&mut app, 36);
    assert_eq!(physics(&app).ropes().count(), 0);
}

#[test]
fn gizmos_outline_a_body_where_it_is() {
    let mut app = app();
    app.add_plugins((bevy::mesh::MeshPlugin, bevy::gizmos::GizmoPlugin, PhysicsGizmoPlugin));
    app.world_mut()
        .spawn(Body::new(BodyDef::fixed().shape(Shape::Sphere { radius: fx!(2) }).position(vec3!(9, 0, 0))));
    run_to(&mut app, 2);
    let gizmos = app.world().resource::<Assets<GizmoAsset>>();
    let ends: Vec<_> = gizmos.iter().flat_map(|(_, gizmo)| gizmo.buffer().list_positions.to_vec()).collect();
    assert!(
        ends.len() > 24 && ends.iter().all(|end| (end.distance(Vec3::X * 9.0) - 2.0).abs() < 1e-3),
        "{ends:?}"
    );
}

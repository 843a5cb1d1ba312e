//! The camera, the sun's shadow map and the shaders.

use macroquad::miniquad::{BlendFactor, BlendState, BlendValue, Equation};
use macroquad::prelude::*;

use super::canvas::Canvas;
use super::moment::float;
use crate::Failure;

pub const EYE: tautline::Vec3 = tautline::vec3!(0, 20.5, 24);
/// The way to the sun. It is high, so that a shadow shows where a load will land.
const SUN: Vec3 = vec3(-0.33, 0.87, 0.37);

pub fn camera() -> Camera3D {
    // A narrow window sees more above and below, and never less to the sides.
    let widening = (16.0 / 9.0 * screen_height() / screen_width()).max(1.0);
    Camera3D {
        position: float(EYE),
        target: vec3(0.0, 5.0, -2.5),
        up: Vec3::Y,
        fovy: 2.0 * (0.315 * widening).atan(),
        z_near: 5.0,
        z_far: 200.0,
        ..Default::default()
    }
}

pub struct Renderer {
    sun: Camera3D,
    shadow_map: Texture2D,
    depth: Material,
    solid: Material,
    water: Material,
    glow: Material,
}

impl Renderer {
    pub fn new() -> Result<Self, Failure> {
        let size = ((screen_width() * 1.5) as u32).next_power_of_two().min(4_096);
        let target = render_target_ex(size, size, RenderTargetParams { sample_count: 1, depth: true });
        // A depth is packed into two channels, which must not be blended.
        target.texture.set_filter(FilterMode::Nearest);
        let middle = vec3(0.0, 0.0, -9.0);
        Ok(Self {
            shadow_map: target.texture.clone(),
            sun: Camera3D {
                position: middle + SUN * 50.0,
                target: middle,
                up: -Vec3::Z,
                fovy: 56.0,
                projection: Projection::Orthographics,
                render_target: Some(target),
                z_near: 10.0,
                z_far: 90.0,
                ..Default::default()
            },
            depth: material(include_str!("shaders/depth.frag"), false)?,
            solid: material(include_str!("shaders/solid.frag"), false)?,
            water: material(include_str!("shaders/water.frag"), true)?,
            glow: material("void main() { gl_FragColor = color; }", true)?,
        })
    }

    pub fn draw(&self, solids: [&Canvas; 2], glows: &Canvas, wakes: [Vec4; 2]) {
        let camera = camera();
        for material in [&self.depth, &self.solid, &self.water] {
            material.set_uniform("SunMatrix", self.sun.matrix());
            material.set_uniform("Sun", SUN.normalize());
            material.set_uniform("Eye", camera.position);
            material.set_uniform("ShadowSize", self.shadow_map.width());
            material.set_uniform("Seconds", (get_time() % 3_600.0) as f32);
            material.set_uniform("Wake0", wakes[0]);
            material.set_uniform("Wake1", wakes[1]);
        }
        set_camera(&self.sun);
        clear_background(WHITE);
        gl_use_material(&self.depth);
        solids.iter().for_each(|canvas| canvas.submit());

        set_camera(&camera);
        clear_background(Color::new(0.03, 0.2, 0.28, 1.0));
        self.solid.set_texture("ShadowMap", self.shadow_map.clone());
        gl_use_material(&self.solid);
        solids.iter().for_each(|canvas| canvas.submit());
        self.water.set_texture("ShadowMap", self.shadow_map.clone());
        gl_use_material(&self.water);
        draw_plane(vec3(0.0, 0.0, 18.0), vec2(120.0, 21.0), None, WHITE);
        gl_use_material(&self.glow);
        glows.submit();

        gl_use_default_material();
        set_default_camera();
    }
}

fn material(fragment: &str, is_translucent: bool) -> Result<Material, Failure> {
    let fragment = [include_str!("shaders/common.frag"), fragment].concat();
    let (alpha, rest) = (BlendValue::SourceAlpha, BlendFactor::OneMinusValue(BlendValue::SourceAlpha));
    let uniforms = [
        ("SunMatrix", UniformType::Mat4),
        ("Sun", UniformType::Float3),
        ("Eye", UniformType::Float3),
        ("ShadowSize", UniformType::Float1),
        ("Seconds", UniformType::Float1),
        ("Wake0", UniformType::Float4),
        ("Wake1", UniformType::Float4),
    ];
    let params = MaterialParams {
        pipeline_params: PipelineParams {
            depth_test: Comparison::LessOrEqual,
            depth_write: true,
            color_blend: is_translucent
                .then(|| BlendState::new(Equation::Add, BlendFactor::Value(alpha), rest)),
            ..Default::default()
        },
        uniforms: uniforms.map(|(name, kind)| UniformDesc::new(name, kind)).into(),
        textures: vec!["ShadowMap".into()],
    };
    let source = ShaderSource::Glsl { vertex: include_str!("shaders/common.vert"), fragment: &fragment };
    load_material(source, params)
        .map_err(|error| format!("the graphics driver refused a shader: {error}").into())
}

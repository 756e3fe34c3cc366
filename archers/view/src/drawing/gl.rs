//! The two draw calls: a triangle for the ground, and one list of points for all that is on it.
//!
//! Points, because software GL draws them several times faster than instanced quads. But a driver
//! has a largest point, 64 pixels on an M1, so a frame with a larger sprite is drawn as triangles.

#![allow(unsafe_code, reason = "every call of GL is unsafe")]

use std::mem::offset_of;
use std::sync::{Arc, OnceLock};

use archers_picture::{Atlas, Lens, Sprite, Surface};
use eframe::egui::{PaintCallbackInfo, TextureId};
use eframe::egui_glow::{Painter, ShaderVersion};
use eframe::glow::{self, HasContext};

/// GL drops a point whose middle is outside the viewport, so that reaches this far beyond the view.
const OVERSCAN: i32 = 128;
/// A sprite's fields, in the order of their locations: name, components, type and offset.
const ATTRIBUTES: [(&str, i32, u32, usize); 3] = [
    ("a_at", 2, glow::FLOAT, offset_of!(Sprite, at)),
    ("a_tile_and_side", 2, glow::UNSIGNED_SHORT, offset_of!(Sprite, tile)),
    ("a_colour", 4, glow::UNSIGNED_BYTE, offset_of!(Sprite, colour)),
];
const SAMPLERS: [&str; 3] = ["u_ground", "u_grain", "u_sheet"];

/// One frame to draw.
pub(super) struct Job {
    /// In pixels.
    pub(super) lens: Lens,
    pub(super) cells: [f32; 2],
    pub(super) surface: Surface,
    pub(super) seconds: f32,
    /// For the `SAMPLERS`.
    pub(super) textures: [TextureId; 3],
    pub(super) sprites: Arc<Vec<Sprite>>,
}

/// Makes its GL objects when it first draws. They last as long as the context.
#[derive(Default)]
pub(super) struct Renderer(OnceLock<Result<Objects, String>>);

struct Objects {
    /// By `Surface`.
    grounds: [glow::Program; 4],
    sprites: glow::Program,
    large_sprites: glow::Program,
    /// In pixels.
    largest_point: f32,
    triangle: Vertices,
    points: Vertices,
}

struct Vertices {
    array: glow::VertexArray,
    buffer: glow::Buffer,
}

impl Renderer {
    pub(super) fn draw(&self, painter: &Painter, info: &PaintCallbackInfo, job: &Job) {
        if let Ok(objects) = self.0.get_or_init(|| Objects::new(painter.gl())) {
            objects.draw(painter, info, job);
        }
    }

    /// Why it can't draw.
    pub(super) fn error(&self) -> Option<&String> {
        self.0.get()?.as_ref().err()
    }
}

impl Objects {
    fn new(gl: &glow::Context) -> Result<Self, String> {
        let ground = |surface: &str| {
            link(gl, &format!("#define {surface}\n{}", include_str!("ground.glsl")))
        };
        let floats = [
            ("TILE", Atlas::TILE as f32),
            ("COLUMNS", Atlas::COLUMNS as f32),
            ("SOLDIERS", Atlas::SOLDIERS.into()),
            ("GLOW", Atlas::GLOW),
        ];
        let floats = floats.map(|(name, value)| format!("const float {name} = {value:?};\n"));
        let colours = [("STEEL", Atlas::STEEL), ("LEATHER", Atlas::LEATHER)].map(
            |(name, [red, green, blue])| {
                format!("const vec3 {name} = vec3({red:?}, {green:?}, {blue:?});\n")
            },
        );
        let sprites = floats.concat() + &colours.concat() + include_str!("sprites.glsl");
        let objects = Self {
            grounds: [
                ground("PLAIN")?,
                ground("WATER")?,
                ground("ROCK")?,
                ground("WATER\n#define ROCK")?,
            ],
            sprites: link(gl, &sprites)?,
            large_sprites: link(gl, &format!("#define TRIANGLES\n{sprites}"))?,
            largest_point: largest_point(gl),
            triangle: Vertices::new(gl)?,
            points: Vertices::new(gl)?,
        };
        let corners = [[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]];
        objects.triangle.fill(gl, &corners.map(|at| Sprite { at, ..Sprite::default() }));
        Ok(objects)
    }

    fn draw(&self, painter: &Painter, info: &PaintCallbackInfo, job: &Job) {
        let (gl, view, lens) = (painter.gl(), info.viewport_in_pixels(), job.lens);
        let (width, height) = (view.width_px + 2 * OVERSCAN, view.height_px + 2 * OVERSCAN);
        let corners = corners(&job.sprites, self.largest_point);
        let (sprites, mode, vertices) = match &corners {
            Some(corners) => (self.large_sprites, glow::TRIANGLES, corners),
            None => (self.sprites, glow::POINTS, &*job.sprites),
        };
        let [first, last] = [[0.0; 2], lens.size].map(|corner| lens.to_map(corner));
        // SAFETY: egui calls this with its context current, and the objects were made in it. Each call
        // draws only as many vertices as its buffer holds. egui restores its own state afterwards.
        unsafe {
            for (unit, &texture) in (0..).zip(&job.textures) {
                gl.active_texture(glow::TEXTURE0 + unit);
                gl.bind_texture(glow::TEXTURE_2D, painter.texture(texture));
            }
            let set = |program, name, [a, b, c, d]: [f32; 4]| {
                gl.uniform_4_f32(gl.get_uniform_location(program, name).as_ref(), a, b, c, d);
            };

            let program = self.grounds[job.surface as usize];
            gl.disable(glow::BLEND);
            gl.use_program(Some(program));
            set(program, "u_corners", [first[0], last[1], last[0], first[1]]);
            set(program, "u_scene", [job.cells[0], job.cells[1], lens.zoom, job.seconds]);
            gl.bind_vertex_array(Some(self.triangle.array));
            gl.draw_arrays(glow::TRIANGLES, 0, 3);

            gl.enable(glow::BLEND);
            if !gl.version().is_embedded {
                gl.enable(glow::PROGRAM_POINT_SIZE);
            }
            gl.viewport(view.left_px - OVERSCAN, view.from_bottom_px - OVERSCAN, width, height);
            gl.use_program(Some(sprites));
            set(sprites, "u_view", [OVERSCAN, OVERSCAN, width, height].map(|it| it as f32));
            self.points.fill(gl, vertices);
            gl.draw_arrays(mode, 0, vertices.len() as i32);
        }
    }
}

impl Vertices {
    fn new(gl: &glow::Context) -> Result<Self, String> {
        // SAFETY: the context is current, and each attribute lies within a `Sprite`.
        unsafe {
            let (array, buffer) = (gl.create_vertex_array()?, gl.create_buffer()?);
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            for (location, (_, components, kind, offset)) in (0..).zip(ATTRIBUTES) {
                let (is_share, stride) = (kind == glow::UNSIGNED_BYTE, size_of::<Sprite>() as i32);
                gl.enable_vertex_attrib_array(location);
                gl.vertex_attrib_pointer_f32(
                    location,
                    components,
                    kind,
                    is_share,
                    stride,
                    offset as i32,
                );
            }
            Ok(Self { array, buffer })
        }
    }

    /// Replaces the vertices, and leaves them bound.
    fn fill(&self, gl: &glow::Context, sprites: &[Sprite]) {
        const _: () = assert!(size_of::<Sprite>() == 16);
        // SAFETY: a `Sprite` is `repr(C)` and its fields take all 16 bytes, so each byte is initialised.
        // The context is current, and GL copies the bytes before it returns.
        unsafe {
            let bytes = std::slice::from_raw_parts(sprites.as_ptr().cast(), size_of_val(sprites));
            gl.bind_vertex_array(Some(self.array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
        }
    }
}

/// If any sprite is too large for a point, each once for every corner of two triangles.
fn corners(sprites: &[Sprite], largest_point: f32) -> Option<Vec<Sprite>> {
    let largest = sprites.iter().map(|sprite| sprite.side).max()?;
    let is_too_large = f32::from(largest) / 16.0 > largest_point;
    is_too_large.then(|| sprites.iter().flat_map(|&sprite| [sprite; 6]).collect())
}

fn largest_point(gl: &glow::Context) -> f32 {
    let name = if gl.version().is_embedded {
        glow::ALIASED_POINT_SIZE_RANGE
    } else {
        glow::POINT_SIZE_RANGE
    };
    let mut range = [0.0; 2];
    // SAFETY: the context is current, and both names give two numbers.
    unsafe { gl.get_parameter_f32_slice(name, &mut range) };
    range[1]
}

/// `source` holds both stages, and `VERTEX` is defined for the first.
fn link(gl: &glow::Context, source: &str) -> Result<glow::Program, String> {
    let version = ShaderVersion::get(gl).version_declaration();
    // SAFETY: the context is current, and every object that is named has just been made in it.
    unsafe {
        let program = gl.create_program()?;
        for (stage, name) in [(glow::VERTEX_SHADER, "VERTEX"), (glow::FRAGMENT_SHADER, "FRAGMENT")]
        {
            let shader = gl.create_shader(stage)?;
            gl.shader_source(
                shader,
                &format!("{version}#define {name}\nprecision highp float;\n{source}"),
            );
            gl.compile_shader(shader);
            if !gl.get_shader_compile_status(shader) {
                return Err(gl.get_shader_info_log(shader));
            }
            gl.attach_shader(program, shader);
            gl.delete_shader(shader);
        }
        for (location, (name, ..)) in (0..).zip(ATTRIBUTES) {
            gl.bind_attrib_location(program, location, name);
        }
        gl.link_program(program);
        if !gl.get_program_link_status(program) {
            return Err(gl.get_program_info_log(program));
        }
        gl.use_program(Some(program));
        for (unit, name) in (0..).zip(SAMPLERS) {
            gl.uniform_1_i32(gl.get_uniform_location(program, name).as_ref(), unit);
        }
        Ok(program)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_sprite_over_the_drivers_limit_has_all_drawn_as_triangles_in_their_order() {
        let sprites = [64, 65, 3].map(|pixels| Sprite { side: 16 * pixels, ..Sprite::default() });
        assert_eq!(corners(&sprites, 65.0), None);
        assert_eq!(corners(&sprites, 64.0).unwrap(), sprites.map(|it| [it; 6]).concat());
    }
}

//! Paints the ground, the sprites and the fog, and keeps the textures that they need.

mod gl;

use std::sync::{Arc, LazyLock};

use archers_picture::{Atlas, Composer, Image, Scene, Terrain};
use archers_rules::Side;
use eframe::egui::{
    Align2, Color32, ColorImage, Context, FontId, Id, PaintCallback, Painter, Pos2, Rect,
    TextureFilter, TextureHandle, TextureOptions, TextureWrapMode, Ui, pos2,
};
use eframe::egui_glow::CallbackFn;
use lockstride::world::{UnitId, Visibility};

use self::gl::{Job, Renderer};
use crate::camera::Camera;

pub(crate) static ATLAS: LazyLock<Atlas> = LazyLock::new(Atlas::draw);

/// What all battlefields of a window share. It lives as long as egui does.
struct Shared {
    sheet: TextureHandle,
    grain: TextureHandle,
    renderer: Renderer,
}

pub(crate) struct Drawing {
    shared: Arc<Shared>,
    terrain: Terrain,
    composer: Composer,
    ground: TextureHandle,
    overview: TextureHandle,
    /// With what it was drawn from.
    fog: Option<(Visibility, TextureHandle)>,
}

impl Drawing {
    pub(crate) fn new(ctx: &Context, scene: &Scene) -> Self {
        let terrain = Terrain::new(scene.setup.map(), scene.current);
        Self {
            shared: Shared::of(ctx),
            ground: upload(ctx, &terrain.ground, TextureOptions::LINEAR_MIRRORED_REPEAT),
            overview: upload(ctx, &terrain.overview, TextureOptions::LINEAR),
            terrain,
            composer: Composer::default(),
            fog: None,
        }
    }

    pub(crate) fn paint(&mut self, ui: &Ui, scene: &Scene, camera: &Camera, selected: &[UnitId]) {
        let (rect, lens) = (camera.rect(), camera.lens().scaled(ui.pixels_per_point()));
        let job = Job {
            lens,
            cells: camera.cells().into(),
            surface: self.terrain.surface,
            seconds: (ui.input(|input| input.time) % 1000.0) as f32,
            textures: [&self.ground, &self.shared.grain, &self.shared.sheet].map(TextureHandle::id),
            sprites: self.composer.prepare(scene, &self.terrain, lens, selected),
        };
        let shared = Arc::clone(&self.shared);
        let callback =
            CallbackFn::new(move |info, painter| shared.renderer.draw(painter, &info, &job));
        ui.painter().add(PaintCallback { rect, callback: Arc::new(callback) });
        if let Some(error) = self.shared.renderer.error() {
            let text =
                format!("The battle can't be drawn: it needs OpenGL 3.1 or WebGL 2.\n{error}");
            let colour = ui.visuals().error_fg_color;
            ui.painter().text(
                rect.center(),
                Align2::CENTER_CENTER,
                text,
                FontId::default(),
                colour,
            );
        }

        let visibility = scene.side().and_then(Side::fog);
        self.fog.take_if(|(drawn, _)| Some(&*drawn) != visibility);
        if let Some(visibility) = visibility {
            let (_, fog) = self.fog.get_or_insert_with(|| {
                let image = archers_picture::fog(visibility, scene.setup.map());
                (visibility.clone(), upload(ui.ctx(), &image, TextureOptions::LINEAR))
            });
            let share =
                |corner| (Pos2::from(camera.to_map(corner)).to_vec2() / camera.cells()).to_pos2();
            let part = Rect::from_min_max(share(rect.min), share(rect.max));
            ui.painter().image(fog.id(), rect, part, Color32::WHITE);
        }
    }

    /// The whole map and its fog, in `rect`.
    pub(crate) fn paint_overview(&self, painter: &Painter, rect: Rect) {
        paint_whole(painter, &self.overview, rect);
        if let Some((_, fog)) = &self.fog {
            paint_whole(painter, fog, rect);
        }
    }
}

impl Shared {
    fn of(ctx: &Context) -> Arc<Self> {
        let id = Id::unique("archers-view");
        ctx.data(|data| data.get_temp(id)).unwrap_or_else(|| {
            let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Nearest));
            let repeating = TextureOptions { wrap_mode: TextureWrapMode::Repeat, ..options };

            let shared = Arc::new(Self {
                sheet: upload(ctx, ATLAS.image(), options),
                grain: upload(ctx, &archers_picture::grain(), repeating),
                renderer: Renderer::default(),
            });
            ctx.data_mut(|data| data.insert_temp(id, Arc::clone(&shared)));
            shared
        })
    }
}

/// Makes a texture of exactly these bytes.
pub(crate) fn upload(ctx: &Context, image: &Image, options: TextureOptions) -> TextureHandle {
    let mut copy = ColorImage::filled(image.size, Color32::TRANSPARENT);
    copy.as_raw_mut().copy_from_slice(image.pixels.as_flattened());
    ctx.load_texture("battlefield", copy, options)
}

pub(crate) fn paint_whole(painter: &Painter, texture: &TextureHandle, rect: Rect) {
    let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
    painter.image(texture.id(), rect, whole, Color32::WHITE);
}

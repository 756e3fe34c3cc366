//! The form that chooses a match's map, armies and fog.

use archers_rules::{Board, Landscape, Setup};
use archers_view::MapPreview;
use eframe::egui::{Label, RichText, Ui};
use lockstride::world::map::Map;

use crate::home::Home;
use crate::platform::{NamedMap, Wanted};
use crate::{file_field, theme, widgets, words};

const ARMY_SIZES: [u32; 6] = [200, 1000, 4000, 10_000, 30_000, 100_000];
const PREVIEW_SIDE: f32 = 152.0;

pub(crate) struct Planner {
    /// None for the file's map.
    landscape: Option<Landscape>,
    file: Option<NamedMap>,
    soldiers: u32,
    has_fog: bool,
    seats: u8,
    /// What these choices make, once it has been asked for.
    made: Option<Made>,
    path: String,
    preview: MapPreview,
}

/// What the player may change.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Freedom {
    All,
    /// In a room that was opened to spectators because it had no fog.
    AllButFog,
    Nothing,
}

struct Made {
    map: Option<Map>,
    setup: Result<Setup, String>,
}

impl Default for Planner {
    fn default() -> Self {
        Self {
            landscape: Some(Landscape::Meadow),
            file: None,
            soldiers: 10_000,
            has_fog: false,
            seats: 2,
            made: None,
            path: String::new(),
            preview: MapPreview::default(),
        }
    }
}

impl Planner {
    pub(crate) fn seats(&self) -> u8 {
        self.seats
    }

    pub(crate) fn set_seats(&mut self, seats: u8) {
        (self.seats, self.made) = (seats, None);
    }

    /// The setup, or why no match can start from it.
    pub(crate) fn setup(&mut self) -> Result<Setup, String> {
        self.make().setup.clone()
    }

    /// Makes the armies smaller, if only smaller ones fit.
    pub(crate) fn take_map(&mut self, map: NamedMap) {
        let fits = |&size: &u32| Setup::on(map.board.clone(), size).check(self.seats).is_ok();
        let smaller = ARMY_SIZES.into_iter().rev().filter(|&size| size < self.soldiers);
        self.soldiers =
            std::iter::once(self.soldiers).chain(smaller).find(fits).unwrap_or(self.soldiers);
        (self.landscape, self.file, self.made) = (None, Some(map), None);
    }

    /// Shows a room's setup, whoever made it.
    pub(crate) fn adopt(&mut self, setup: &Setup, seats: u8) {
        let map = setup.map();
        let is_made_by = |landscape: &Landscape| {
            map.width() == Landscape::side_for(setup.soldiers())
                && landscape.map(map.width()).is_ok_and(|it| it.digest() == map.digest())
        };
        if self.made.as_ref().and_then(|made| made.map.as_ref()) != Some(map) {
            self.landscape = Landscape::ALL.into_iter().find(is_made_by);
        }
        if self.landscape.is_none()
            && self.file.as_ref().is_none_or(|file| file.board != setup.board())
        {
            self.file = Some(NamedMap { name: "The room's own map".into(), board: setup.board() });
        }
        (self.soldiers, self.has_fog, self.seats) = (setup.soldiers(), setup.has_fog(), seats);
        self.made = Some(self.checked(map.clone(), setup.clone()));
    }

    /// Shows the form beside the map, with `more` lines below. It says whether a choice has changed.
    pub(crate) fn show(
        &mut self,
        ui: &mut Ui,
        home: &mut Home,
        freedom: Freedom,
        more: impl FnOnce(&mut Ui, &mut Home),
    ) -> bool {
        let mut has_changed = false;
        ui.horizontal_top(|ui| {
            ui.vertical(|ui| {
                ui.set_width(ui.available_width() - PREVIEW_SIDE - 20.0);
                has_changed = ui
                    .add_enabled_ui(freedom != Freedom::Nothing, |ui| {
                        self.show_choices(ui, home, freedom)
                    })
                    .inner;
                more(ui, home);
            });
            self.made.take_if(|_| has_changed);
            ui.add_space(12.0);
            ui.vertical(|ui| self.show_map(ui));
        });
        if let Err(problem) = &self.make().setup {
            ui.colored_label(theme::BAD, words::sentence(problem));
        }
        has_changed
    }

    fn show_choices(&mut self, ui: &mut Ui, home: &mut Home, freedom: Freedom) -> bool {
        let built = Landscape::ALL.map(|it| (Some(it), words::capitalised(it.name())));
        let maps = built.into_iter().chain(self.file.as_ref().map(|_| (None, "File".into())));
        let mut has_changed =
            widgets::row(ui, "Map", |ui| widgets::choice(ui, &mut self.landscape, maps));
        if ui.is_enabled() {
            let hint = "a .tmx, .tmj, .png or .map";
            widgets::row(ui, "", |ui| {
                file_field::show(ui, home, &mut self.path, hint, Wanted::Map)
            });
        }
        let sizes = ARMY_SIZES.map(|size| (size, words::count(size)));
        has_changed |=
            widgets::row(ui, "Soldiers", |ui| widgets::choice(ui, &mut self.soldiers, sizes));
        let fog = [(false, "No fog"), (true, "Fog of war")];
        has_changed
            | widgets::row(ui, "Sight", |ui| {
                if freedom == Freedom::AllButFog {
                    widgets::note(ui, "No fog, as this room lets spectators in.");
                    return false;
                }
                widgets::choice(ui, &mut self.has_fog, fog)
            })
    }

    fn show_map(&mut self, ui: &mut Ui) {
        let Some(map) = self.make().map.clone() else { return };
        ui.set_width(PREVIEW_SIDE);
        self.preview.show(ui, &map, PREVIEW_SIDE);
        ui.spacing_mut().item_spacing.y = 2.0;
        if let Some(file) = self.file.as_ref().filter(|_| self.landscape.is_none()) {
            ui.add(Label::new(RichText::new(&file.name).size(13.0)).truncate());
        }
        widgets::note(ui, format!("{} × {} cells", map.width(), map.height()));
        let each = words::count(self.soldiers / u32::from(self.seats.max(1)));
        widgets::note(ui, format!("{each} soldiers a side"));
    }

    fn make(&mut self) -> &Made {
        let made = self.made.take().unwrap_or_else(|| {
            let board = match (self.landscape, &self.file) {
                (None, Some(file)) => Ok(file.board.clone()),
                (landscape, _) => landscape
                    .unwrap_or(Landscape::Meadow)
                    .map(Landscape::side_for(self.soldiers))
                    .map(Board::from),
            };
            match board {
                Ok(board) => self
                    .checked(board.map.clone(), Setup::on(board, self.soldiers).fog(self.has_fog)),
                Err(error) => Made { map: None, setup: Err(error.to_string()) },
            }
        });
        self.made.insert(made)
    }

    fn checked(&self, map: Map, setup: Setup) -> Made {
        let setup = setup.check(self.seats).map(|()| setup).map_err(|error| error.to_string());
        Made { map: Some(map), setup }
    }
}

//! The menu: its column of choices, and which page is open beside it.

mod finding;
mod hosting;
mod pages;
mod rejoining;
mod replays;

use eframe::egui::{
    Align2, Button, Color32, Key, Mesh, Rect, RichText, Ui, UiBuilder, ViewportCommand, vec2,
};

use self::finding::Finding;
use self::hosting::Hosting;
use self::rejoining::Rejoining;
use self::replays::Replays;
use crate::go::{Go, Saved};
use crate::home::Home;
use crate::planner::Planner;
use crate::platform::{CAN_HOST, NamedMap};
use crate::venue::{Arrangement, Opening, Plan};
use crate::{theme, widgets};

const COLUMN_WIDTH: f32 = 300.0;
const MARGIN: f32 = 56.0;
const PAGE_WIDTH: f32 = 720.0;

pub(crate) struct Menu {
    page: Option<Page>,
    planner: Planner,
    arrangement: Arrangement,
    finding: Finding,
    hosting: Hosting,
    invite: String,
    replays: Replays,
    rejoining: Rejoining,
    save: Option<Saved>,
}

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Skirmish,
    Find,
    Host,
    Join,
    Watch,
    Replays,
    HostSave,
    Unfinished,
}

impl Page {
    /// Those that the column has an entry for.
    const ALL: [Self; 6] =
        [Self::Skirmish, Self::Find, Self::Host, Self::Join, Self::Watch, Self::Replays];

    fn title(self) -> &'static str {
        match self {
            Self::Skirmish => "Custom skirmish",
            Self::Find => "Find a match",
            Self::Host => "Host a match",
            Self::Join => "Join a match",
            Self::Watch => "Watch a match",
            Self::Replays => "Replays",
            Self::HostSave => "Host from here",
            Self::Unfinished => "Unfinished matches",
        }
    }
}

impl Menu {
    pub(crate) fn new(home: &Home) -> Self {
        Self {
            page: None,
            planner: Planner::default(),
            arrangement: Arrangement::default(),
            finding: Finding::new(home),
            hosting: Hosting::new(home),
            invite: String::new(),
            replays: Replays::default(),
            rejoining: Rejoining::default(),
            save: None,
        }
    }

    /// For when a match starts or ends. What the player has chosen and typed stays.
    pub(crate) fn reset(&mut self) {
        self.rejoining = Rejoining::default();
        self.finding.reset();
        self.replays.refresh();
    }

    pub(crate) fn page_name(&self) -> &'static str {
        self.page.map_or("menu", Page::title)
    }

    fn skirmish(&mut self) -> Result<Plan, String> {
        let opening = Opening::Fresh { setup: self.planner.setup()?, seats: self.planner.seats() };
        Ok(Plan::Skirmish(opening, self.arrangement))
    }

    pub(crate) fn take_save(&mut self, saved: Saved) {
        (self.page, self.save) = (Some(Page::HostSave), Some(saved));
    }

    pub(crate) fn take_map(&mut self, map: NamedMap) {
        self.planner.take_map(map);
        self.page = self.page.filter(|&page| page == Page::Host).or(Some(Page::Skirmish));
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Go> {
        let screen = ui.max_rect();
        shade(ui, screen);
        let (column, rest) =
            screen.split_left_right_at_x(screen.left() + COLUMN_WIDTH + 2.0 * MARGIN);
        let inside = UiBuilder::new().max_rect(column.shrink2(vec2(MARGIN, 0.0)));
        let mut plan = ui.scope_builder(inside, |ui| self.show_column(ui, home)).inner;
        if let Some(page) = self.page {
            plan = plan.or(widgets::page(ui, page.title(), rest, PAGE_WIDTH, |ui| {
                ui.heading(page.title());
                ui.add_space(6.0);
                self.show_page(page, ui, home)
            }));
        }
        if widgets::hotkey(ui, &[Key::Escape]) {
            self.page = None;
        }
        plan.map(Go::play)
    }

    fn show_column(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Plan> {
        let mut plan = None;
        ui.add_space((ui.available_height() - 646.0).max(0.0) / 2.0);
        ui.label(RichText::new("ARCHERS").size(56.0).extra_letter_spacing(8.5).color(theme::GOLD));
        ui.label(RichText::new("Armies of thousands, in lockstep").size(19.0));
        ui.add_space(30.0);
        if entry(ui, "Skirmish", 54.0, true) {
            plan = home.check(self.skirmish());
        }
        for page in Page::ALL {
            if entry(ui, page.title(), 38.0, self.page == Some(page)) {
                (self.page, home.problem) = (Some(page).filter(|_| self.page != Some(page)), None);
                self.replays.refresh();
            }
        }
        if CAN_HOST && entry(ui, "Quit", 38.0, false) {
            home.store_profile();
            ui.ctx().send_viewport_cmd(ViewportCommand::Close);
        }
        ui.add_space(8.0);
        let (rejoins, asks_for_all) = self.rejoining.show_last(ui, home);
        if asks_for_all {
            self.page = Some(Page::Unfinished);
        }
        plan = plan.or(rejoins);
        if self.page.is_none() {
            home.show_problem(ui);
        }
        let foot = ui.max_rect().left_bottom() - vec2(0.0, 16.0);
        let credit = concat!("The sample game of Lockstride ", env!("CARGO_PKG_VERSION"));
        let font = eframe::egui::FontId::proportional(12.0);
        ui.painter().text(foot, Align2::LEFT_BOTTOM, credit, font, theme::MUTED);
        plan
    }
}

fn entry(ui: &mut Ui, text: &str, height: f32, is_lit: bool) -> bool {
    let label = RichText::new(text).size(height / 4.0 + 8.0);
    let button =
        Button::new(label).right_text("").selected(is_lit).min_size(vec2(COLUMN_WIDTH, height));
    ui.spacing_mut().button_padding.x = 18.0;
    widgets::named(ui, text, button).clicked()
}

/// Darkens the battle towards the left, so that the column can be read.
fn shade(ui: &Ui, screen: Rect) {
    let mut mesh = Mesh::default();
    let stops = [(0.0, 0.94), (COLUMN_WIDTH + MARGIN, 0.86), (560.0, 0.3), (760.0, 0.0)];
    for (x, opacity) in stops {
        let colour = Color32::TRANSPARENT.lerp_to_gamma(theme::INK, opacity);
        mesh.colored_vertex(screen.left_top() + vec2(x, 0.0), colour);
        mesh.colored_vertex(screen.left_bottom() + vec2(x, 0.0), colour);
    }
    (0..2 * stops.len() as u32 - 2).for_each(|at| mesh.add_triangle(at, at + 1, at + 2));
    ui.painter().add(mesh);
}

//! The page for playing strangers: a relay's list of matches, and a quick match.

use std::task::Poll;
use std::time::Duration;

use eframe::egui::{Align, Label, Layout, ScrollArea, Ui};
use lockstride::matchmaking::{ListedRoom, RoomList, RoomPage};
use lockstride::net::RelayUrl;

use crate::home::Home;
use crate::venue::Plan;
use crate::{theme, widgets, words};

const REFRESH: Duration = Duration::from_secs(5);
const LIST_HEIGHT: f32 = 240.0;

pub(super) struct Finding {
    /// As it is typed. Nothing connects to it before the player asks.
    relay: String,
    search: Option<Search>,
}

struct Search {
    relay: RelayUrl,
    list: RoomList,
    /// The last that has come, or why none has.
    page: Option<Result<RoomPage, String>>,
    /// None while a page is on its way.
    came_at: Option<Duration>,
    is_first_page: bool,
}

impl Finding {
    pub(super) fn new(home: &Home) -> Self {
        Self { relay: home.relay.clone().unwrap_or_default(), search: None }
    }

    pub(super) fn reset(&mut self) {
        self.search = None;
    }

    pub(super) fn has_relay(&self) -> bool {
        !self.relay.trim().is_empty()
    }

    pub(super) fn quick_match(&self, home: &mut Home) -> Option<Plan> {
        home.check(self.relay.parse()).map(Plan::Quick)
    }

    pub(super) fn show(&mut self, ui: &mut Ui, home: &mut Home) -> Option<Plan> {
        let is_asked = widgets::row(ui, "Relay", |ui| {
            widgets::from_right(ui, |ui| {
                let is_clicked = widgets::button(ui, "List").clicked();
                let hint = "The URL that `lockstride relay` printed";
                widgets::is_entered(&widgets::field(ui, &mut self.relay, hint, 2048)) || is_clicked
            })
        });
        let is_own = home.relay.as_ref() == Some(&self.relay) && home.problem.is_none();
        if is_asked || (is_own && self.search.is_none()) {
            home.problem = None;
            self.search = Search::open(&self.relay, home);
        }
        let shown = theme::well().show(ui, |ui| {
            ui.set_min_size([ui.available_width(), LIST_HEIGHT].into());
            let Some(search) = &mut self.search else {
                ui.weak("Give a relay's URL to see its matches.");
                return None;
            };
            search.update(Duration::from_secs_f64(ui.input(|input| input.time)));
            ScrollArea::vertical().max_height(LIST_HEIGHT).show(ui, |ui| search.show(ui)).inner
        });
        widgets::note(ui, "A quick match is one against one, with whoever else asks for one.");
        shown.inner
    }
}

impl Search {
    fn open(url: &str, home: &mut Home) -> Option<Self> {
        let relay: RelayUrl = home.check(url.parse())?;
        let list = home.check(home.storage.builder().list_rooms(&relay))?;
        Some(Self { relay, list, page: None, came_at: None, is_first_page: true })
    }

    fn update(&mut self, now: Duration) {
        match self.came_at {
            Some(at) if self.is_first_page && now >= at + REFRESH => {
                self.list.refresh();
                self.came_at = None;
            }
            Some(_) => {}
            None => {
                if let Poll::Ready(page) = self.list.poll(now) {
                    self.page = Some(page.cloned().map_err(words::sentence));
                    self.came_at = Some(now);
                }
            }
        }
    }

    fn show(&mut self, ui: &mut Ui) -> Option<Plan> {
        let mut plan = None;
        match &self.page {
            None => drop(ui.weak("Asking the relay…")),
            Some(Err(problem)) => drop(ui.colored_label(theme::BAD, problem)),
            Some(Ok(page)) if page.rooms.is_empty() => drop(ui.weak("No match has a free seat.")),
            Some(Ok(page)) => {
                for room in page.rooms.iter().filter(|room| show_room(ui, room)) {
                    plan = Some(Plan::Join(self.relay.clone().with_room(&room.name).to_string()));
                }
                if page.has_more && widgets::button(ui, "More").clicked() && self.list.next_page() {
                    (self.came_at, self.is_first_page) = (None, false);
                }
            }
        }
        plan
    }
}

/// Says whether the player has chosen it.
fn show_room(ui: &mut Ui, room: &ListedRoom) -> bool {
    let title = match room.properties.get("host").map(String::as_str) {
        None => "A quick match".into(),
        Some("") => room.name.clone(),
        Some(host) => format!("{host}'s match"),
    };
    widgets::from_right(ui, |ui| {
        let join = ui.add_enabled_ui(!room.has_password, |ui| widgets::button(ui, "Join")).inner;
        widgets::note(ui, format!("{} of {} players", room.players, room.seats));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(title).truncate());
        });
        join.on_disabled_hover_text("It has a password.").clicked()
    })
}

//! What outlasts a screen: the player's choices, their files and the battlefield.

use std::fmt::Display;

use archers_view::Battlefield;
use eframe::egui::{DroppedFileHandle, Ui};
use lockstride::Smoothing;

use crate::platform::{self, Opened, Pending, Storage, Wanted};
use crate::predicting::Predicting;
use crate::stored::{self, Profile};
use crate::takeover::Takeover;
use crate::{theme, words};

pub(crate) struct Home {
    pub(crate) profile: Profile,
    pub(crate) storage: Storage,
    pub(crate) field: Battlefield,
    /// The relay that rooms are offered on.
    pub(crate) relay: Option<String>,
    pub(crate) autopilot: bool,
    pub(crate) smoothing: Smoothing,
    pub(crate) predicting: Predicting,
    pub(crate) takeover: Takeover,
    /// What last went wrong, as a sentence.
    pub(crate) problem: Option<String>,
    /// None if the stored profile must stay as it is, because a newer game wrote it.
    stored_profile: Option<Profile>,
    opening: Option<Pending<Result<Opened, String>>>,
}

impl Home {
    pub(crate) fn new(
        storage: Storage,
        name: Option<String>,
        relay: Option<String>,
        autopilot: bool,
    ) -> Self {
        let text = storage.profile().unwrap_or_default();
        let stored: Profile = stored::read(&text).unwrap_or_default();
        let mut home = Self {
            profile: Profile {
                name: name.unwrap_or_else(|| stored.name.clone()),
                ..stored.clone()
            },
            stored_profile: (!stored::is_newer(&text)).then_some(stored),
            storage,
            field: Battlefield::default(),
            relay,
            autopilot,
            smoothing: Smoothing::default(),
            predicting: Predicting::default(),
            takeover: Takeover::default(),
            problem: None,
            opening: None,
        };
        // A page takes the name out of its address, so a reload has only this.
        home.store_profile();
        home
    }

    pub(crate) fn store_profile(&mut self) {
        if let Some(stored) = self.stored_profile.as_mut().filter(|it| **it != self.profile) {
            stored.clone_from(&self.profile);
            self.storage.store_profile(&stored::write(stored));
        }
    }

    pub(crate) fn complain(&mut self, problem: impl Display) {
        self.problem = Some(words::sentence(problem));
    }

    /// Complains if a request has failed.
    pub(crate) fn check<T>(&mut self, result: Result<T, impl Display>) -> Option<T> {
        result.map_err(|error| self.complain(error)).ok()
    }

    pub(crate) fn show_problem(&self, ui: &mut Ui) {
        if self.is_opening() {
            ui.weak("Reading the file…");
        } else if let Some(problem) = &self.problem {
            ui.colored_label(theme::BAD, problem);
        }
    }

    pub(crate) fn is_opening(&self) -> bool {
        self.opening.is_some()
    }

    pub(crate) fn open(&mut self, file: Pending<Result<Opened, String>>) {
        (self.opening, self.problem) = (Some(file), None);
    }

    pub(crate) fn open_dropped(&mut self, file: DroppedFileHandle) {
        let is_replay =
            file.path().extension().is_some_and(|it| it.eq_ignore_ascii_case("lockstride"));
        self.open(platform::open_dropped(
            file,
            if is_replay { Wanted::Replay } else { Wanted::Map },
        ));
    }

    /// The file that has just been read.
    pub(crate) fn opened_file(&mut self) -> Option<Opened> {
        let read = self.opening.as_ref()?.take()?;
        self.opening = None;
        self.check(read)
    }
}

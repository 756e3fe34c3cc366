//! The choice of where a new room is: nothing listens beyond this machine unless the player says so.

use eframe::egui::{DragValue, Ui};
use lockstride::net::RelayUrl;

use crate::home::Home;
use crate::platform::CAN_HOST;
use crate::venue::{Site, Watching};
use crate::widgets;

pub(super) struct Hosting {
    reach: Reach,
    port: u16,
    advertised: String,
    relay: String,
    room: String,
    is_listed: bool,
    pub(super) watching: Watching,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    ThisMachine,
    OtherMachines,
    Internet,
    Relay,
}

impl Hosting {
    pub(super) fn new(home: &Home) -> Self {
        Self {
            reach: if CAN_HOST && home.relay.is_none() { Reach::ThisMachine } else { Reach::Relay },
            port: 7451,
            advertised: String::new(),
            relay: home.relay.clone().unwrap_or_default(),
            room: String::new(),
            is_listed: false,
            watching: Watching::default(),
        }
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        let spectators = [
            (Watching::WithoutFog, "Only without fog"),
            (Watching::Always, "Always"),
            (Watching::Never, "Never"),
        ];
        widgets::row(ui, "Watching", |ui| {
            widgets::choice(ui, &mut self.watching, spectators);
            ui.add_space(5.0);
            widgets::note(ui, "Spectators see through the fog.");
        });
        let reaches = [
            (Reach::ThisMachine, "This machine only"),
            (Reach::OtherMachines, "Other machines too"),
            (Reach::Internet, "Friends on the internet"),
            (Reach::Relay, "On a relay"),
        ];
        if CAN_HOST {
            widgets::row(ui, "Where", |ui| widgets::choice(ui, &mut self.reach, reaches));
        }
        let note = match self.reach {
            Reach::ThisMachine => "Only another window or a bot on this machine can join.",
            Reach::OtherMachines => {
                widgets::row(ui, "Port", |ui| {
                    ui.add(DragValue::new(&mut self.port).range(1..=u16::MAX));
                    let hint = "Your address for the invite, if you are behind a router";
                    widgets::field(ui, &mut self.advertised, hint, 260);
                });
                "This opens the port, for UDP and TCP, to anyone who can reach this machine."
            }
            Reach::Internet => "This asks your router to open a port, for as long as you host.",
            Reach::Relay => {
                let hint = "The URL that `lockstride relay` printed";
                widgets::row(ui, "Relay", |ui| widgets::field(ui, &mut self.relay, hint, 2048));
                let hint = "A name, or none for a secret one";
                widgets::row(ui, "Room", |ui| widgets::field(ui, &mut self.room, hint, 64));
                let listings = [(false, "By invite"), (true, "On the relay's list")];
                widgets::row(ui, "Joining", |ui| {
                    widgets::choice(ui, &mut self.is_listed, listings)
                });
                "The relay carries the match, so nobody has to be reachable."
            }
        };
        widgets::row(ui, "", |ui| widgets::note(ui, note));
    }

    /// A room on a relay may outlast its maker, so the next one gets another name.
    pub(super) fn take_site(&mut self) -> Result<Site, String> {
        let here = |address, advertised| Site::Here { address, advertised, maps_port: false };
        Ok(match self.reach {
            Reach::ThisMachine => here("127.0.0.1:0".into(), String::new()),
            Reach::OtherMachines => here(format!("0.0.0.0:{}", self.port), self.advertised.clone()),
            Reach::Internet => Site::Here {
                address: "0.0.0.0:0".into(),
                advertised: String::new(),
                maps_port: true,
            },
            Reach::Relay => {
                let relay = self.relay.parse::<RelayUrl>().map_err(|error| error.to_string())?;
                let url = match std::mem::take(&mut self.room).trim() {
                    "" => relay.with_secret_room(),
                    room => relay.with_room(room),
                };
                Site::Relay { url, is_listed: self.is_listed }
            }
        })
    }
}

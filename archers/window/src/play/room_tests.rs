//! What a stranger with the invite is offered, in a room on loopback.

use archers_rules::{Landscape, Setup};
use lockstride::{Pacing, Refusal, Session, SessionError};
use tempfile::TempDir;
use web_time::Instant;

use super::screen::Screen;
use super::*;
use crate::platform::Storage;
use crate::venue::{Plan, Room, Site, Watching};

struct Window {
    play: Play,
    home: Home,
    screen: Screen,
    clock: Instant,
    _folder: TempDir,
}

impl Window {
    fn open(plan: Plan) -> Self {
        let folder = TempDir::new().unwrap();
        let mut home = Home::new(Storage::at(folder.path()), None, None, false);
        let play = Play::new(Venue::open(plan, &mut home).unwrap());
        Self { play, home, screen: Screen::default(), clock: Instant::now(), _folder: folder }
    }

    fn host(watching: Watching, has_fog: bool) -> Self {
        let setup = Setup::new(Landscape::Meadow.map(96).unwrap(), 100).fog(has_fog);
        let site = Site::Here {
            address: "127.0.0.1:0".into(),
            advertised: String::new(),
            maps_port: false,
        };
        let opening = Opening::Fresh { setup, seats: 2 };
        let mut host = Self::open(Plan::Host(Room {
            site,
            opening,
            pacing: Pacing::Realtime,
            watching,
            has_fog,
        }));
        host.until(None, |it| it.status() == Status::Lobby && it.setup().is_some());
        host
    }

    /// Another window, once it has been let in or refused.
    fn visited(&mut self, plan: Plan) -> Self {
        let mut guest = Self::open(plan);
        guest.until(Some(self), |it| it.status() != Status::Connecting);
        guest
    }

    #[track_caller]
    fn until(
        &mut self,
        mut other: Option<&mut Self>,
        is_reached: impl Fn(&Session<archers_rules::Battle>) -> bool,
    ) {
        while !is_reached(self.play.venue.session()) {
            assert!(self.clock.elapsed().as_secs() < 30, "{:?}", self.play.venue.session());
            std::thread::sleep(Duration::from_millis(5));
            for window in [Some(&mut *self), other.as_deref_mut()].into_iter().flatten() {
                window.play.update(window.clock.elapsed(), &window.home);
            }
        }
    }

    fn invite(&self) -> String {
        self.play.venue.session().invite().unwrap().into()
    }

    fn shows(&mut self, text: &str) -> bool {
        self.screen.shows(&mut self.play, &mut self.home, text)
    }
}

#[test]
fn nobody_watches_a_match_with_fog_unless_its_host_says_so() {
    for (watching, has_fog, is_let_in, offers_fog) in [
        (Watching::default(), true, false, true),
        (Watching::default(), false, true, false),
        (Watching::Always, true, true, true),
        (Watching::Never, false, false, true),
    ] {
        let mut host = Window::host(watching, has_fog);
        let guest = host.visited(Plan::Watch(host.invite()));
        let error = guest.play.venue.session().error();
        assert!(error.is_none_or(|it| it.to_string().contains("no spectators")), "{error:?}");
        assert_eq!((error.is_none(), host.shows("Fog of war")), (is_let_in, offers_fog));
    }
}

#[test]
fn a_started_room_can_be_watched_by_a_button_or_by_a_spectators_link() {
    let mut host = Window::host(Watching::default(), false);
    host.play.venue.session_mut().start().unwrap();
    host.until(None, |it| it.tick() > 0);
    let mut late = host.visited(Plan::Join(host.invite()));
    let error = late.play.venue.session().error();
    assert!(matches!(error, Some(SessionError::Refused(Refusal::AlreadyStarted))), "{error:?}");
    let Some(Go::Play(plan)) = late.screen.press(&mut late.play, &mut late.home, "Watch") else {
        panic!("the button leads nowhere");
    };
    for plan in [*plan, Plan::Join(host.invite() + "?watch=")] {
        let mut guest = host.visited(plan);
        guest.until(Some(&mut host), |it| it.tick() > 0);
        assert!(guest.play.venue.is_watching() && guest.play.venue.session().seat().is_none());
    }
}

#[test]
fn a_wrong_key_is_not_put_down_to_a_host_that_has_stopped() {
    let mut host = Window::host(Watching::default(), false);
    let mut invite = host.invite();
    let key = invite.find("/key/").unwrap() + 5;
    invite.replace_range(key..key + 64, &"0".repeat(64));
    let mut guest = host.visited(Plan::Join(invite));
    assert!(guest.shows("its key is not the one in the invite") && !guest.shows("still running"));
}

#[test]
fn a_name_from_a_link_is_remembered() {
    let folder = TempDir::new().unwrap();
    let name = |given| Home::new(Storage::at(folder.path()), given, None, false).profile.name;
    assert_eq!([name(Some("Ada".into())), name(None)], ["Ada", "Ada"]);
}

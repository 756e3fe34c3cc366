//! Archers in a browser: what `page/page.js` calls to start the same window as on the desktop.

#![cfg(target_family = "wasm")]

use archers_window::{App, Follower, Launch, Observer, Options};
use eframe::{WebGlContextOption, WebOptions, WebRunner};
use js_sys::Function;
use lockstride::net::{HiddenFrames, RelayUrl};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, Url, UrlSearchParams};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = history, js_name = replaceState)]
    fn replace_state(state: JsValue, title: &str, link: &str) -> Result<(), JsValue>;
}

/// Runs the game in `canvas`. `link` is the page's address, and `relay` that of the relay which served it.
/// `probe` is told the window's state.
///
/// # Errors
/// If the browser can't draw it.
#[wasm_bindgen]
pub async fn start(
    canvas: HtmlCanvasElement,
    link: String,
    relay: String,
    probe: Option<Function>,
) -> Result<(), JsValue> {
    let options = Options { probe: probe.map(observer), ..options(&link, &relay)? };
    let web_options =
        WebOptions { webgl_context_option: WebGlContextOption::WebGl2, ..WebOptions::default() };
    let make: eframe::AppCreator = Box::new(|creation| Ok(Box::new(App::new(creation, options))));
    let runner = WebRunner::new();
    runner.start(canvas, web_options, make).await?;
    // They last as long as the page.
    std::mem::forget(HiddenFrames::start(move || {
        if let Some(mut app) = runner.app_mut::<App>() {
            app.advance();
        }
    }));
    Ok(())
}

/// A relay shows the page at its own URL, and with a room that is an invite.
fn options(link: &str, relay: &str) -> Result<Options, JsValue> {
    let (query, url) = (Url::new(link)?.search_params(), link.parse::<RelayUrl>().ok());
    let launch = match url.as_ref().filter(|url| url.room().is_some()).map(RelayUrl::to_string) {
        Some(invite) if query.has("watch") => Launch::Watch(invite),
        Some(invite) => Launch::Join(invite),
        None => Launch::Menu,
    };
    let relay = relay.parse().ok().or(url).map(|url| url.with_room("").to_string());
    Ok(Options {
        launch,
        name: query.get("name"),
        autopilot: query.has("autopilot"),
        follower: relay.clone().map(|relay| address_bar(relay, query)),
        relay,
        ..Options::default()
    })
}

/// Keeps the room's invite in the address bar, to be copied, and so that a reload returns to it.
fn address_bar(relay: String, query: UrlSearchParams) -> Follower {
    query.delete("name");
    Box::new(move |launch| {
        query.delete("watch");
        if matches!(launch, Launch::Watch(_)) {
            query.set("watch", "");
        }
        let query = String::from(query.to_string());
        let mark = if query.is_empty() { "" } else { "?" };
        let show = |link| replace_state(JsValue::NULL, "", &format!("{link}{mark}{query}"));
        // A browser refuses another relay's invite there.
        let _ = match &launch {
            Launch::Join(invite) | Launch::Watch(invite) => show(invite).or_else(|_| show(&relay)),
            _ => show(&relay),
        };
    })
}

fn observer(probe: Function) -> Observer {
    Box::new(move |report| drop(probe.call1(&JsValue::NULL, &report.into())))
}

//! The manual's Rust code as doctests. They are here because a published crate can't read files
//! outside its own folder.

#[cfg(test)]
mod excerpts;
#[cfg(test)]
mod tests;

macro_rules! pages {
    ($($name:ident: $path:literal,)*) => {
        $(
            #[cfg(doctest)]
            #[doc = include_str!(concat!("../../../", $path))]
            mod $name {}
        )*

        #[cfg(test)]
        const COMPILED: &[&str] = &[$($path),*];
    };
}

pages! {
    readme: "README.md",
    browser: "docs/browser.md",
    compatibility: "docs/compatibility.md",
    desyncs: "docs/desyncs.md",
    determinism: "docs/determinism.md",
    formations: "docs/formations.md",
    hosting: "docs/hosting.md",
    layouts: "docs/layouts.md",
    limits: "docs/limits.md",
    game_loop: "docs/loop.md",
    loop_reference: "docs/loop-reference.md",
    maths_and_state: "docs/maths-and-state.md",
    matchmaking: "docs/matchmaking.md",
    migration: "docs/migration.md",
    pacing: "docs/pacing.md",
    paths: "docs/paths.md",
        platforms: "docs/platforms.md",
    prediction: "docs/prediction.md",
    referees: "docs/referees.md",
    relay: "docs/relay.md",
    replays: "docs/replays.md",
    security: "docs/security.md",
    journals: "docs/journals.md",
    sessions: "docs/sessions.md",
    session_reference: "docs/session-reference.md",
    sight: "docs/sight.md",
    structures: "docs/structures.md",
    terrain: "docs/terrain.md",
    testing: "docs/testing.md",
    tickets: "docs/tickets.md",
    tiled: "docs/tiled.md",
    world: "docs/world.md",
}

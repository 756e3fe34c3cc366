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
    desyncs: "docs/desyncs.md",
    determinism: "docs/determinism.md",
    game_loop: "docs/loop.md",
    pacing: "docs/pacing.md",
    paths: "docs/paths.md",
    sessions: "docs/sessions.md",
    replays: "docs/replays.md",
    world: "docs/world.md",
}

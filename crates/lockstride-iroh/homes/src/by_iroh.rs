//! Hosting and joining through iroh, as the manual shows it.

use anyhow::Result;
use lockstride::{Game, Route, Session, SessionBuilder};
use lockstride_iroh::Node;

pub(crate) fn host<G: Game>(
    builder: SessionBuilder<G>,
    node: &Node,
    setup: G::Setup,
) -> Result<Session<G>> {
    let session = builder.migration(node.clone()).host_on(node.listener(), setup)?;
    Ok(session)
}

pub(crate) fn join<G: Game>(
    builder: SessionBuilder<G>,
    node: &Node,
    invite: &str,
) -> Result<Session<G>> {
    let route = Route::new(node.transport(&invite.parse()?), "");
    let session = builder.migration(node.clone()).join(route)?;
    Ok(session)
}

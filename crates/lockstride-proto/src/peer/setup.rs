//! The setup that a peer holds, and whether its players agree to start with it.

use crate::wire::{Blob, BlobInfo};

pub(super) struct Setup {
    held: Option<Blob>,
    /// One that is here, and becomes the setup if the room names it.
    proposed: Option<Blob>,
    /// So does the one from its journal.
    recovered: Option<Blob>,
    consent: Consent,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Consent {
    Withheld,
    ToThisSetup,
    ToAnySetup,
}

impl Setup {
    pub(super) fn new(proposed: Option<Blob>, is_always_ready: bool) -> Self {
        let consent = if is_always_ready { Consent::ToAnySetup } else { Consent::Withheld };
        Self { held: None, proposed, recovered: None, consent }
    }

    pub(super) fn held(&self) -> Option<&Blob> {
        self.held.as_ref()
    }

    pub(super) fn holds(&self, wanted: BlobInfo) -> bool {
        self.held.as_ref().is_some_and(|setup| setup.info == wanted)
    }

    pub(super) fn propose(&mut self, setup: Blob) {
        self.proposed = Some(setup);
    }

    pub(super) fn recover(&mut self, setup: Blob) {
        self.recovered = Some(setup);
    }

    /// Whether it has one from its journal, and no room has named one since.
    pub(super) fn has_recovered(&self) -> bool {
        self.recovered.is_some()
    }

    /// The room's setup, if it has just become this peer's.
    pub(super) fn adopt(&mut self, wanted: BlobInfo) -> Option<Blob> {
        let is_wanted = |setup: &mut Blob| setup.info == wanted;
        let recovered = self.recovered.take().take_if(is_wanted);
        let setup = self.proposed.take_if(is_wanted).or(recovered)?;
        self.held = Some(setup.clone());
        Some(setup)
    }

    pub(super) fn is_ready(&self) -> bool {
        self.consent != Consent::Withheld
    }

    pub(super) fn set_ready(&mut self, ready: bool) {
        if !ready {
            self.consent = Consent::Withheld;
        } else if self.consent == Consent::Withheld {
            self.consent = Consent::ToThisSetup;
        }
    }

    /// Whoever agreed to one setup has yet to agree to another.
    pub(super) fn note_replaced(&mut self) {
        if self.consent == Consent::ToThisSetup {
            self.consent = Consent::Withheld;
        }
    }
}
